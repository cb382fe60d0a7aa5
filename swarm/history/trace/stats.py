"""Statistics over many tasks. Only those that called a model or met trouble have their logs read, one at a time."""

from collections import defaultdict
from collections.abc import Callable, Container, Iterator
from datetime import datetime

import msgspec

from swarm.bus.ports import Bus
from swarm.history.trace.schema import SCHEMA, Attempt, JobTrace
from swarm.history.trace.totals import Totals
from swarm.protocol import STATUS_KEYS, Malformed, TaskStatus
from swarm.runtime.records import Records
from swarm.runtime.task_index import Indexes

UNKNOWN_TOOL = "(no such tool)"  # A model can make up any number of names.
ORDERS: dict[str, Callable[[Totals], tuple[object, ...]]] = {
    "failures": lambda row: (row.failed, sum(row.failures.values()), row.cost or 0, row.tokens, row.run_seconds),
    "timeouts": lambda row: (row.timeouts, row.failed, row.run_seconds),
    "cost": lambda row: (row.cost or 0, row.tokens, row.run_seconds),
    "time": lambda row: (row.run_seconds,),
}


class Example(msgspec.Struct, frozen=True):
    created: str  # Of the task.
    task_id: str
    job: str


class Row(Totals, kw_only=True):
    name: str
    last_failure: Example | None = None


class Stats(msgspec.Struct, kw_only=True):
    schema: int = SCHEMA
    since: datetime | None
    tasks: int = 0
    stops: dict[str, int] = {}  # A task that has not stopped counts under its state.
    roles: list[Row] = []
    models: list[Row] = []
    tools: list[Row] = []
    damaged: dict[str, str] = {}  # By task, why it is left out.


async def stats(bus: Bus, since: datetime | None, order: str, *, is_local: bool) -> Stats:
    found, tables = Stats(since=since), defaultdict[str, dict[str, Row]](dict)
    records, indexes = Records(bus, local=is_local), await Indexes.on(bus)
    for task_id, stored in (await bus.keys.items(STATUS_KEYS)).items():
        try:
            status = await records.as_it_stands(stored)
            is_old = since and status.created and datetime.fromisoformat(status.created) < since
        except (Malformed, ValueError) as error:
            found.damaged[task_id] = f"Its status cannot be read: {error}."
            continue
        if is_old:
            continue
        if (index := indexes.of(status)) and index.times is not None:
            _count(status, found)
            for role, (time, held) in index.times.items():
                tables["roles"].setdefault(role, Row(name=role)).add_done(time, held)
        else:
            await _add(bus, status, found, tables)
    found.stops = dict(sorted(found.stops.items(), key=lambda item: -item[1]))
    found.roles, found.models, found.tools = (
        sorted(tables[name].values(), key=ORDERS[order], reverse=True) for name in ("roles", "models", "tools")
    )
    return found


async def _add(bus: Bus, status: TaskStatus, found: Stats, tables: dict[str, dict[str, Row]]) -> None:
    from swarm.history.trace.loader import load  # Slow to import, and the index often spares it.

    loaded = await load(bus, status, texts=False)
    if loaded.damage:
        found.damaged[status.task_id] = loaded.damage
        return
    _count(status, found)
    if loaded.tracer is None:
        return
    for job in loaded.tracer.jobs.values():
        for table, name, attempts in _shares(job, loaded.tracer.run.research.tools):
            row = tables[table].setdefault(name, Row(name=name))
            before = row.failed, sum(row.failures.values())
            row.add(job, attempts)
            is_later = not row.last_failure or row.last_failure.created <= (status.created or "")
            if is_later and before != (row.failed, sum(row.failures.values())):
                row.last_failure = Example(status.created or "", status.task_id, job.id)


def _count(status: TaskStatus, found: Stats) -> None:
    found.tasks += 1
    ending = str(status.stop or status.state)
    found.stops[ending] = found.stops.get(ending, 0) + 1


def _shares(job: JobTrace, tools: Container[str]) -> Iterator[tuple[str, str, list[Attempt] | None]]:
    yield "roles", job.role, None
    for model in dict.fromkeys(attempt.model for attempt in job.attempts if attempt.model):
        yield "models", model, [attempt for attempt in job.attempts if attempt.model == model]
    if job.action:
        yield "tools", job.action.tool if job.action.tool in tools else UNKNOWN_TOOL, None
