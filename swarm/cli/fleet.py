"""Declares `swarm coordinator`, `worker`, `workers`, `pause` and `up`."""

from typing import Annotated

from typer import Option

from swarm.cli.options import Concurrency, File, Json, MaxTokens, Model, NoCache, Port, Profile, Sets, with_flags


def coordinator(
    metrics_port: Port = None,
    model: Model = None,
    max_tokens: MaxTokens = None,
    concurrency: Concurrency = None,
    no_cache: NoCache = False,
    profile: Profile = None,
    file: File = None,
    sets: Sets = None,
) -> None:
    """Run one of the fleet's coordinators."""
    from swarm.cli.handlers import daemons

    overrides = with_flags(sets, model, max_tokens, concurrency, no_cache)
    daemons.coordinator(lambda: daemons.load_config(profile, file, overrides), metrics_port)


def worker(
    role: Annotated[
        str,
        Option(
            metavar="NAME[,NAME...]|all",
            help="reader, extractor, verifier, aligner, summarizer, planner, researcher, or your own",
        ),
    ],
    metrics_port: Port = None,
    profile: Profile = None,
    file: File = None,
    sets: Sets = None,
) -> None:
    """Serve one or more roles for the fleet."""
    from swarm.cli.handlers import daemons

    daemons.worker(lambda: daemons.load_config(profile, file, with_flags(sets)), role, metrics_port)


def workers(json: Json = False, file: File = None, sets: Sets = None) -> None:
    """List the fleet's live workers and coordinators."""
    from swarm.cli.handlers import daemons, fleet

    fleet.workers(daemons.load_config(None, file, sets or []).settings, json=json)


def pause(
    off: Annotated[bool, Option("--off", help="Let them go again.")] = False, file: File = None, sets: Sets = None
) -> None:
    """Hold the fleet's calls to models. Work in code goes on."""
    from swarm.cli.handlers import daemons, fleet

    fleet.pause(daemons.load_config(None, file, sets or []).settings, off=off)


def up(
    port: Annotated[int | None, Option(min=1, max=65535, metavar="N", help="[default: NATS_URL's, or 4222]")] = None,
    metrics_port: Annotated[
        int | None, Option(min=1, max=65530, metavar="N", help="The coordinator's; each role takes one of the next.")
    ] = None,
    model: Model = None,
    max_tokens: MaxTokens = None,
    concurrency: Concurrency = None,
    no_cache: NoCache = False,
    profile: Profile = None,
    file: File = None,
    sets: Sets = None,
) -> None:
    """Start nats-server on loopback with a login, a coordinator and a process per role. Ctrl-C stops them."""
    from swarm.cli.handlers.daemons import load_config
    from swarm.cli.handlers.up import run_fleet

    options = [*(["--profile", profile] if profile else ()), *(["--config", str(file)] if file else ())]
    overrides = with_flags(sets, model, max_tokens, concurrency, no_cache)
    options += [word for item in overrides for word in ("--set", item)]
    run_fleet(load_config(profile, file, overrides).settings, port, metrics_port, options)
