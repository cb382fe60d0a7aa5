"""`swarm trace` and `swarm stats`. All output is escaped for the terminal."""

import re
import sys
from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from datetime import UTC, datetime, timedelta
from functools import partial
from typing import TypeVar

import msgspec
import typer

from swarm.bus.ports import Bus
from swarm.cli.display import note, say, say_table
from swarm.cli.handlers.tasks import ask
from swarm.cli.options import Exit
from swarm.client import Client, bus_of, is_local
from swarm.errors import SwarmError, UsageError
from swarm.history.trace import details, integrity, loader
from swarm.history.trace import stats as totalling
from swarm.history.trace.fact import fact_view
from swarm.history.trace.job import job_view
from swarm.history.trace.lines import columns, escaped, tallied
from swarm.history.trace.schema import Trace, View
from swarm.history.trace.totals import Totals
from swarm.history.trace.tree import Tree, head_lines
from swarm.protocol import TaskStatus
from swarm.runtime.progress import stage
from swarm.state.phrases import one_line

T = TypeVar("T")
_UNITS = {"m": "minutes", "h": "hours", "d": "days", "w": "weeks"}


def tree(client: Client, task_id: str, *, whole: bool, json: bool) -> None:
    async def view(bus: Bus, status: TaskStatus) -> tuple[Trace, TaskStatus]:
        return await loader.trace(bus, status, in_full=json), status

    trace, status = _read(client, task_id, view)
    if json:
        _say_json(trace)
    else:
        drawn = Tree(trace, whole=whole)
        head = head_lines(trace, None if trace.state == "finished" else stage(status), whole=whole)
        _say([*head, *[""] * bool(drawn.lines), *drawn.lines])
        if trace.by_role:
            _say_totals("ROLE", trace.by_role)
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


def stats(client: Client, since: str | None, order: str, *, json: bool) -> None:
    moment = None if since is None else _moment(since)
    found = ask(client, lambda: totalling.stats(bus_of(client), moment, order, is_local=is_local(client)))
    for task_id, damage in found.damaged.items():
        note(escaped(f"swarm: Task {task_id} is left out. {damage}"))
    if json:
        _say_json(found)
    elif not found.tasks:
        note("No tasks.")
    else:
        say(f"Tasks     {found.tasks:,}: {tallied(found.stops.items())}")
        for title, rows in {"ROLE": found.roles, "MODEL": found.models, "TOOL": found.tools}.items():
            _say_rows(title, rows)


def _say_rows(title: str, rows: Sequence[totalling.Row]) -> None:
    if rows:
        _say_totals(title, {row.name: row for row in rows})
    for row in rows:
        if last := row.last_failure:
            codes = one_line(tallied(row.failures.items()))
            _say([f"- {row.name}: {codes}. The last: swarm trace {last.task_id} --job {last.job}"])


def _say_totals(title: str, rows: Mapping[str, Totals]) -> None:
    with_calls = any(row.calls or row.cached_calls for row in rows.values())
    table = [{title: escaped(name)} | columns(row, with_calls=with_calls) for name, row in rows.items()]
    say("")
    say_table(list(table[0]), (list(row.values()) for row in table))


def _moment(text: str) -> datetime:
    try:
        if span := re.fullmatch(r"(\d+) ?([mhdw])", text.strip().lower()):
            return datetime.now(UTC) - timedelta(**{_UNITS[span[2]]: int(span[1])})
        moment = datetime.fromisoformat(text.strip())
    except (ValueError, OverflowError) as error:
        raise UsageError(
            f"--since takes a span such as 90m, 24h or 7d, or a date such as 2026-03-01, not {text!r}."
        ) from error
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def _read(client: Client, task_id: str, view: Callable[[Bus, TaskStatus], Awaitable[T]]) -> T:
    async def work() -> T:
        return await view(bus_of(client), await client.status(task_id))

    return ask(client, work)


def _check(view: View) -> None:
    if view.damage:
        way_on = f"Only what comes before is shown. `swarm trace {view.task_id} --verify` says more."
        raise SwarmError(escaped(f"{view.damage} {way_on}"))


def _show(view: object, lines: Iterable[str], *, json: bool) -> None:
    _say_json(view) if json else _say(lines)


def _say(lines: Iterable[str]) -> None:
    say(escaped("\n".join(lines)))


def _say_json(view: object) -> None:
    sys.stdout.buffer.write(f"{escaped(msgspec.json.encode(view).decode())}\n".encode())
    sys.stdout.flush()
