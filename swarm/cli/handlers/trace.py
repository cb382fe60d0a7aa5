"""`swarm trace`."""

from collections.abc import Awaitable, Callable, Iterable
from functools import partial
from typing import TypeVar

import typer

from swarm.bus.ports import Bus
from swarm.cli.display import say
from swarm.cli.handlers.tasks import ask
from swarm.cli.handlers.trace_output import say_lines, say_totals, say_view
from swarm.cli.options import Exit
from swarm.client import Client, bus_of, is_local
from swarm.errors import SwarmError
from swarm.history.trace import details, integrity, loader
from swarm.history.trace.fact import fact_view
from swarm.history.trace.job import job_view
from swarm.history.trace.lines import escaped
from swarm.history.trace.schema import Trace, View
from swarm.history.trace.tree import Tree, head_lines
from swarm.protocol import TaskStatus
from swarm.runtime.progress import stage

T = TypeVar("T")


def tree(client: Client, task_id: str, *, whole: bool, json: bool) -> None:
    async def view(bus: Bus, status: TaskStatus) -> tuple[Trace, TaskStatus]:
        return await loader.trace(bus, status, in_full=json), status

    trace, status = _read(client, task_id, view)
    if json:
        say_view(trace)
    else:
        drawn = Tree(trace, whole=whole)
        head = head_lines(trace, None if trace.state == "finished" else stage(status), whole=whole)
        say_lines([*head, *[""] * bool(drawn.lines), *drawn.lines])
        if trace.by_role:
            say_totals("ROLE", trace.by_role)
            say("", f"`swarm trace {task_id} --job J` shows one job.{' --all lists every job.' * drawn.is_folded}")
    _check(trace)


def job(client: Client, task_id: str, job_id: str, *, whole: bool, json: bool) -> None:
    view = _read(client, task_id, partial(job_view, job_id=job_id))
    _show(view, details.job_lines(view, whole=whole), json=json)
    _check(view)


def fact(client: Client, task_id: str, fact_id: str, *, whole: bool, json: bool) -> None:
    view = _read(client, task_id, partial(fact_view, wanted=fact_id))
    _show(view, details.fact_lines(view, whole=whole), json=json)
    _check(view)


def verify(client: Client, task_id: str, *, json: bool) -> None:
    found = _read(client, task_id, partial(integrity.verify, is_local=is_local(client)))
    _show(found, details.verification_lines(found), json=json)
    if not found.intact:
        raise typer.Exit(Exit.FINDING)


def _read(client: Client, task_id: str, view: Callable[[Bus, TaskStatus], Awaitable[T]]) -> T:
    async def work() -> T:
        return await view(bus_of(client), await client.status(task_id))

    return ask(client, work)


def _check(view: View) -> None:
    if view.damage:
        way_on = f"Only what comes before is shown. `swarm trace {view.task_id} --verify` says more."
        raise SwarmError(escaped(f"{view.damage} {way_on}"))


def _show(view: object, lines: Iterable[str], *, json: bool) -> None:
    say_view(view) if json else say_lines(lines)
