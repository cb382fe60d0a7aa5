"""`swarm ls`, `status`, `facts`, `cancel` and `rm`."""

from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import TypeVar

import anyio
import msgspec

from swarm.cli.display import note, say, say_json, say_table
from swarm.client import Client
from swarm.config.loader import home
from swarm.errors import SwarmError
from swarm.protocol import TaskStatus
from swarm.runtime.progress import stage
from swarm.runtime.records import FactRecord, Query
from swarm.state.phrases import amount, count, label, one_line, percent, share_of
from swarm.state.result import Result

T = TypeVar("T")
DEFAULT_LIMIT = 100
CANCEL_SECONDS = 10.0


def client_for(task_id: str | None, local: bool | None, file: Path | None, sets: list[str] | None) -> Client:
    """Unless told where to look, a command about one task finds it on this machine even if NATS_URL is set."""
    if local is None and task_id is not None and _is_here(task_id, file, sets):
        local = True
    return Client(local=local, config=file, overrides=sets or ())


def warn_of_namesake(task_id: str, file: Path | None, sets: list[str] | None) -> None:
    if (home() / "swarm.db").exists() and _is_here(task_id, file, sets):
        note(f"swarm: A local task is named {task_id} too. Reach the new one with --fleet, and save it with --out.")


def _is_here(task_id: str, file: Path | None, sets: list[str] | None) -> bool:
    here = Client(local=True, config=file, overrides=sets or ())
    try:
        ask(here, lambda: here.status(task_id))
    except SwarmError:
        return False
    return True


def ls(client: Client, *, review: bool, json: bool) -> None:
    found = ask(client, lambda: client.tasks(review=review))
    if json:
        for item in found:
            say_json(item)
    elif found:
        header = ("ID", "CREATED (UTC)", "STATE", "COMPLETE", "CHECKED", "FACTS", "FINDINGS", "REVIEW", "SOURCES")
        say_table(header, map(_task_row, found))
    else:
        note("No tasks are marked for review." if review else "No tasks.")


def status(client: Client, task_id: str, *, json: bool) -> None:
    found = ask(client, lambda: client.status(task_id))
    if json:
        return say_json(found)
    jobs = ", ".join(f"{number:,} {name}" for name, number in msgspec.structs.asdict(found.jobs).items())
    lines = [f"Task      {task_id}: {_sources(found)}", f"State     {found.state}", f"Progress  {stage(found)}"]
    lines.append(f"Jobs      {jobs}")
    if found.stop:
        ending = f"{found.stop}, {percent(found.completeness or 0)} complete, {count(found.findings or 0, 'finding')}"
        lines.append(f"Stopped   {ending}{', marked for review' if found.review else ''}")
    return say(*lines)


def facts(client: Client, query: Query, task_id: str | None, limit: int | None, *, json: bool) -> None:
    most = limit or (None if json else DEFAULT_LIMIT)
    filters = msgspec.structs.asdict(query)
    found = ask(client, lambda: client.facts(**filters, task_id=task_id, limit=most and most + 1))
    if json:
        for record in found[:most]:
            item = record.fact or record.pending
            say_json({"task_id": record.task_id, "source_name": record.source_name} | msgspec.to_builtins(item))
    elif found:
        last = ("TEXT", "REASON") if query.pending else ("VALUE", "AS PRINTED", "ID")
        say_table(("TASK", "SOURCE", "PAGE", "SUBJECT", "PERIOD", *last), map(_fact_row, found[:most]))
    else:
        note("Nothing matches.")
    if most and len(found) > most:
        note(f"There are more than these {most:,}. Narrow the search, or raise --limit.")


def cancel(client: Client, task_id: str) -> None:
    async def work() -> Result | None:
        await client.cancel(task_id)
        with anyio.move_on_after(CANCEL_SECONDS):
            return await client.wait(task_id)
        return None

    if (result := ask(client, work)) is None:
        say(f"Asked to cancel {task_id}. It stops when its coordinator takes the request.")
    else:
        say(f"Task {task_id} ended as {result.stop}, with {count(len(result.facts), 'fact')}.")


def remove(client: Client, task_id: str) -> None:
    ask(client, lambda: client.remove(task_id))
    say(f"Removed {task_id}.")


def ask(client: Client, call: Callable[[], Awaitable[T]]) -> T:
    async def work() -> T:
        async with client:
            return await call()

    return anyio.run(work)


def _sources(status: TaskStatus) -> str:
    if status.question:
        return f'"{one_line(status.question)[:80]}"'
    return one_line(status.first_source or "") + (f" and {status.sources - 1:,} more" if status.sources > 1 else "")


def _task_row(status: TaskStatus) -> tuple[object, ...]:
    created = (status.created or "")[:16].replace("T", " ")
    complete = None if status.completeness is None else percent(status.completeness)
    checked = share_of(status.numbers_checked or 0, status.numbers) if status.numbers else None
    review = "review" if status.review else None
    state = status.stop or status.state
    return status.task_id, created, state, complete, checked, status.facts, status.findings, review, _sources(status)


def _fact_row(record: FactRecord) -> tuple[object, ...]:
    start = record.task_id, record.source_name
    if fact := record.fact:
        first = fact.evidence[0]
        return *start, first.page, label(fact)[:70], fact.period, amount(fact), first.text, fact.id[:8]
    assert record.pending
    item = record.pending
    return *start, item.page, (item.subject or "")[:70], item.period, item.text, f"{item.reason}: {item.message}"
