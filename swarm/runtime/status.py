"""Publishes a task's status while it runs, and its result when it ends."""

from collections.abc import Set
from typing import Any, Self

import msgspec

from swarm.bus.ports import Bus, Conflict
from swarm.coordinator.task_state import Run
from swarm.playbooks.outcome import agreements
from swarm.playbooks.research import approvals
from swarm.protocol import MAX_QUESTION, OPEN_KEYS, STATUS_KEYS, Files, JobCounts, TaskStatus
from swarm.runtime.task_log import LogError
from swarm.state.convergence import Stop
from swarm.state.result import Result

WHOLE_BYTES = 64_000  # A result up to this size travels in its `done` message.
LEFT_OUT = ("facts", "cited", "pending", "tie_out", "unchecked_in_summary")
CUT_TO_FIT = ("sources", "fields", "findings", "pages", "gaps", "actions", "unread")


def status_of(run: Run, running: Set[str] = frozenset()) -> TaskStatus:
    """`running` holds the jobs that a worker lately sent a heartbeat for."""
    is_retrying = {job: entry.retrying for job, entry in run.open.items()}
    is_retrying |= {job: not call.sent for job, call in run.calls.open.items()}
    retrying = sum(is_retrying.values())
    at_work = sum(job in running and not waits for job, waits in is_retrying.items())
    unsent = len(run.waiting) + sum(map(len, run.calls.queued.values()))
    sources = run.opened.sources
    reading = sum(entry.job.role == "reader" for entry in run.open.values())
    reading += len(run.waiting) * (run.round == run.earlier_rounds)
    return TaskStatus(
        task_id=run.task_id,
        state="running",
        created=run.opened.at,
        digest=run.opened.digest,
        question=run.question[:MAX_QUESTION] or None,
        first_source=sources[0].name if sources else None,
        sources=len(sources),
        sources_done=len(sources) - reading,
        round=run.round,
        units=len(run.units),
        units_done=len(run.processed),
        facts=len(run.store.known) - run.store.superseded,
        pending=run.store.pending_count,
        jobs=JobCounts(
            queued=unsent + len(is_retrying) - at_work - retrying,
            running=at_work,
            retrying=retrying,
            done=run.jobs_done,
            failed=len(run.failed),
        ),
        calls=run.calls.ledger.usage().calls,
        tokens=run.calls.ledger.spent[None].tokens,
        retries=run.retries,
        approvals=approvals.waiting(run),
    )


def check_end(run: Run, status: TaskStatus) -> None:
    """Raises LogError if a finished task's log lacks its end. An internal error ends a task without one."""
    is_behind = run.retries < status.retries or (run.retries == status.retries and not run.is_finished)
    if status.state == "finished" and status.stop is not Stop.FAILED and is_behind:
        raise LogError(f"The log of task {run.task_id} is cut short: the task has finished, and its log has not.")


class StatusPublisher:
    """Each status replaces exactly the one that was last seen here, so a runner that was replaced cannot write."""

    def __init__(self, bus: Bus, stored: bytes | None) -> None:
        self._bus = bus
        self._stored = stored

    @classmethod
    async def of(cls, bus: Bus, task_id: str) -> Self:
        return cls(bus, await bus.keys.get(STATUS_KEYS, task_id))

    async def status(self, status: TaskStatus) -> None:
        data = msgspec.json.encode(status)
        if data != self._stored and not await self._bus.keys.swap(STATUS_KEYS, status.task_id, self._stored, data):
            raise Conflict(f"Another writer changed the status of {status.task_id}.")
        self._stored = data
        await self._bus.notices.broadcast(f"events.{status.task_id}", data)

    async def result(self, run: Run, result: Result, at: str) -> None:
        """Safe to repeat after a crash at any point. Whoever sees the `done` message finds all the rest in place."""
        status = msgspec.structs.replace(
            status_of(run),
            state="finished",
            ended=at,
            stop=result.stop,
            facts=len(result.facts),
            findings=len(result.findings),
            errors=sum(finding.severity == "error" for finding in result.findings),
            numbers=result.numbers.total,
            numbers_checked=result.numbers.checked,
            completeness=result.completeness,
            review=result.review,
        )
        await self.status(status)
        await publish_done(self._bus, run, result)
        await self._bus.guarded.delete(OPEN_KEYS, run.task_id)


def files_of(run: Run) -> Files:
    sent = {source.id: source.blob for source in run.opened.sources if source.id in run.read and source.blob}
    pdfs = {source: blob for source, blob in sent.items() if run.source(source).read_as.lower().endswith(".pdf")}
    return Files(
        report=run.report.markdown if run.report else "",
        config=run.opened.settings.as_yaml(),
        documents={source: read.blob for source, read in run.read.items()},
        pdfs=pdfs,
        originals={source: blob for source, blob in sent.items() if source not in pdfs},
        agreements=agreements(run),
        citations=run.report.citations if run.report else (),
        language=run.language,
        new_facts=tuple(run.new_facts_so_far),
        times=run.times,
    )


async def publish_done(bus: Bus, run: Run, result: Result, *, stored: bool = True) -> None:
    subject = f"done.{run.task_id}"
    if await bus.notices.kept(subject) is not None:
        return
    done: dict[str, Any] = msgspec.structs.asdict(result)
    done["counts"] = {name: len(done[name]) for name in (*CUT_TO_FIT, *LEFT_OUT)}
    whole = msgspec.json.encode(result)
    done |= {"digest": run.opened.digest, "whole": len(whole) <= min(bus.inline_bytes, WHOLE_BYTES)}
    if not done["whole"]:
        done = {name: value for name, value in done.items() if name not in LEFT_OUT}
        done |= {name: _first_that_fit(done[name], bus.inline_bytes // len(CUT_TO_FIT)) for name in CUT_TO_FIT}
    done["blob"] = await bus.blobs.put(run.task_id, whole) if stored else None
    done["files"] = await bus.blobs.put(run.task_id, msgspec.json.encode(files_of(run))) if stored else None
    await bus.notices.keep(subject, msgspec.json.encode(done))


def _first_that_fit(items: tuple[object, ...], room: int) -> tuple[object, ...]:
    for count, item in enumerate(items):
        room -= len(msgspec.json.encode(item)) + 1
        if room < 0:
            return items[:count]
    return items
