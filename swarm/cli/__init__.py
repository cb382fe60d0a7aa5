"""The `swarm` command. The files here declare commands and options, and import `handlers` only when one runs."""

import atexit
import gc
import io
import logging
import os
import sys
from collections.abc import Callable
from typing import Annotated

import typer

from swarm.cli import approve, audit, decide, evaluation, fleet, mcp, memory, replay, serve, settings, tasks, trace
from swarm.cli.options import Exit
from swarm.errors import SwarmError, UsageError

COMMANDS: dict[str, Callable[..., None]] = {
    command.__name__: command
    for command in (
        *(audit.run, audit.submit, audit.resume, audit.retry),
        *(tasks.ls, tasks.status, tasks.facts, tasks.cancel, tasks.rm),
        *(settings.config, settings.doctor, approve.approve),
        *(fleet.coordinator, fleet.worker, fleet.workers, fleet.pause, fleet.up),
        *(decide.decide, serve.serve, mcp.mcp, trace.trace, trace.stats, replay.replay, replay.diff),
    )
} | {"eval": evaluation.evaluate}


def _show_version(is_asked: bool) -> None:
    if is_asked:
        from importlib.metadata import version

        typer.echo(f"factswarm {version('factswarm')}")
        raise typer.Exit


def _options(
    version: Annotated[
        bool, typer.Option("--version", help="Print the version.", callback=_show_version, is_eager=True)
    ] = False,
) -> None:
    pass


def application(only: str | None = None) -> typer.Typer:
    """With `only` that command, since each takes time to set up."""
    made = typer.Typer(
        help="Audit long reports: facts with exact sources, the numbers that contradict each other, and the gaps.",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
        callback=_options,
    )
    for name, command in COMMANDS.items():
        if only not in COMMANDS or name == only:
            made.command(name)(command)
    if only not in COMMANDS:
        made.add_typer(memory.app, name="memory")
    return made


def main() -> None:
    gc.set_threshold(200_000, 20, 100)  # By default the collector walks a large task's state again and again.
    atexit.register(gc.freeze)  # And once more on the way out.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # For a terminal whose encoding lacks a character.
    try:
        application(next(iter(sys.argv[1:]), None))(prog_name="swarm")
    except SwarmError as error:
        typer.echo(f"swarm: {error}", err=True)
        sys.exit(Exit.BAD_INPUT if isinstance(error, UsageError) else Exit.INTERNAL)
    except BrokenPipeError:
        os._exit(Exit.INTERNAL)  # The reader of our output is gone, so flushing it at exit would fail again.
    except Exception:
        logging.getLogger(__name__).exception("swarm: internal error")
        sys.exit(Exit.INTERNAL)
