"""`--verify`: checks a task's log, the blobs that it names, and its stored status and result."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import msgspec
from msgspec.structs import replace

from swarm.bus.ports import Bus, MissingBlob, sha256
from swarm.coordinator import events as ev
from swarm.coordinator import research_events as rev
from swarm.coordinator.task_state import Run, apply
from swarm.history.trace.hash_chain import Problem, first_break
from swarm.history.trace.loader import INCONSISTENT, Ending, log_login, opening
from swarm.history.trace.schema import SCHEMA
from swarm.playbooks import fields, outcome
from swarm.protocol import Done, Files, Malformed, TaskStatus, decode
from swarm.runtime.task_log import LogEntry, LogError, TaskLog
from swarm.state.checks import Finding, PlacedCheck
from swarm.state.result import Result

# Without the findings and the wording of gaps, which a later version may derive otherwise from the same log.
_COMPARED: dict[str, Callable[[Result], object]] = {
    "stop": lambda result: (result.stop, result.rounds, result.completeness),
    "facts": lambda result: result.facts,
    "pending": lambda result: result.pending,
    "checks": lambda result: (result.checks, result.numbers),
    "gaps": lambda result: [gap.kind for gap in result.gaps],
    "answer": lambda result: result.answer and replace(result.answer, doubts=()),
    "fields": lambda result: result.fields,
    "cited": lambda result: result.cited,
    "usage": lambda result: result.usage,
    "sources": lambda result: [(s.id, s.name, s.location, s.against) for s in result.sources],
    "actions": lambda result: result.actions,
    "tie-out": lambda result: [replace(row, finding=None) for row in result.tie_out],
}


class Verification(msgspec.Struct, kw_only=True):
    schema: int = SCHEMA
    task_id: str
    intact: bool = False
    entries: int = 0  # These three count what was checked.
    texts: int = 0
    blobs: int = 0
    head: str | None = None  # The last entry's hash.
    result_checked: bool = False
    problems: list[Problem] = []


async def verify(bus: Bus, status: TaskStatus, *, is_local: bool) -> Verification:
    """The status and the result are read before the log, so that a task that runs is never behind them."""
    task_id, found = status.task_id, Verification(task_id=status.task_id)
    done = await bus.notices.kept(f"done.{task_id}")
    with log_login():
        broken = first_break(await bus.logs.read(task_id), is_numbered=is_local)
    try:
        run = None if broken else await _check_entries(bus, found)
    except LogError as error:
        broken = Problem("unreadable", found.entries + 1, str(error))
    except INCONSISTENT:
        number = found.entries + 1
        broken = Problem("inconsistent", number, f"Entry {number} does not follow from those before it.")
    if broken:
        found.problems.append(broken)
    elif run is None or run.retries <= status.retries:  # Otherwise a retry has overtaken the status and the result.
        try:
            await _check_ending(bus, run, status, done, found)
        except (MissingBlob, Malformed) as error:
            found.problems.append(Problem("result", None, f"The stored result cannot be read: {error}"))
    found.intact = not found.problems
    return found


async def _check_entries(bus: Bus, found: Verification) -> Run | None:
    log, run, texts, blobs = TaskLog(bus, found.task_id), None, set[str](), dict[str, tuple[int, str]]()
    async for entry in log.entries():
        texts.update(name for name, text in entry.texts.items() if sha256(bytes(text)) == name)
        for name, what in _named_texts(entry):
            if name not in texts:
                found.problems.append(Problem("text", entry.number, f"The {what} is missing or altered."))
        run = run or Run(found.task_id, opening(entry))
        for event in entry.events:
            apply(run, event)
            for name, what in _named_blobs(event):
                blobs.setdefault(name, (entry.number, what))
        found.entries = entry.number
    # A client in a fleet may name a file that it never uploaded. That task's reader has said so.
    absent = (
        {run.source(job.about).blob for job, why in run.failed.values() if _lacked(job.role, why.code)} if run else ()
    )
    for name, (number, what) in blobs.items():
        try:
            await bus.blobs.get(found.task_id, name)
            found.blobs += 1
        except MissingBlob:
            if name not in absent:
                found.problems.append(Problem("blob", number, f"The {what} is missing or altered (blob {name})."))
    found.texts, found.head = len(texts), log.head or None
    return run


def _lacked(role: str, code: str) -> bool:
    return (role, code) == ("reader", "bad_input")


def _named_texts(entry: LogEntry) -> Iterator[tuple[str, str]]:
    for event in entry.events:
        if isinstance(event, ev.CallSent):
            yield event.request, f"prompt of {event.job}"
        elif isinstance(event, ev.CallEnded):
            if event.record.charge.cached:
                yield event.record.request, f"prompt of {event.job}"
            if event.record.reply:
                yield event.record.reply, f"reply to {event.job}"


def _named_blobs(event: ev.Event) -> Iterator[tuple[str, str]]:
    match event:
        case ev.TaskOpened():
            yield from ((source.blob, f"file of source {source.id}") for source in event.sources if source.blob)
        case ev.SourceRead():
            yield event.blob, f"text of source {event.source}"
        case rev.ActionEnded() if event.output and event.output.blob:
            yield event.output.blob, f"output of {event.action}"
        case ev.JobDone():
            for verdict in event.verdicts:
                yield from _named_blobs(verdict)


async def _check_ending(bus: Bus, run: Run | None, status: TaskStatus, done: bytes | None, found: Verification) -> None:
    """A chain that is cut at its end is still a chain, so only what is stored beside it can show the cut."""
    error = decode(done, Ending).error if done else None
    if error and error.code == "internal":
        return  # The coordinator ended the task without a word in its log.
    if run is None:
        is_cut = status.state != "queued"
    else:
        has_ended = bool(done) or status.state == "finished"
        is_behind = run.retries < status.retries or run.jobs_done < status.jobs.done or run.round < status.round
        is_cut = is_behind or (has_ended and not run.is_finished)
    if is_cut:
        message = (
            f"The log is cut short: it has {found.entries:,} entries, and the task's status or result goes further."
        )
        found.problems.append(Problem("cut_short", found.entries + 1, message))
    elif run and done:
        found.result_checked = True
        if differing := await _differences(bus, run, status, done):
            message = f"The stored result does not follow from the log. It differs in: {', '.join(differing)}."
            found.problems.append(Problem("result", None, message))


async def _differences(bus: Bus, run: Run, status: TaskStatus, done: bytes) -> list[str]:
    blobs, derived = decode(done, Done), outcome.result(run)
    data = await bus.blobs.get(run.task_id, blobs.blob)
    stored, files = decode(data, Result), decode(await bus.blobs.get(run.task_id, blobs.files), Files)
    same = {name: part(stored) == part(derived) for name, part in _COMPARED.items()}
    if fields.predates_links(run):  # The code that chose its fields' facts and its answer is gone.
        same |= {"stop": (stored.stop, stored.rounds) == (derived.stop, derived.rounds)}
        same |= dict.fromkeys(("fields", "answer", "gaps"), True)
    same["findings"] = _account_for(stored.findings, outcome.all_checks(run))
    same["report"] = bool(run.report and run.report.markdown == files.report)
    same["source texts"] = files.documents == {source: read.blob for source, read in run.read.items()}
    listed = status.stop, status.facts, status.findings, status.completeness
    ended = stored.stop, len(stored.facts), len(stored.findings), stored.completeness
    same["status"] = status.state != "finished" or listed == ended
    same["done message"] = _is_excerpt(decode(done, dict[str, Any]), decode(data, dict[str, Any]))
    return [name for name, is_same in same.items() if not is_same]


def _account_for(findings: Sequence[Finding], checks: Sequence[PlacedCheck]) -> bool:
    """However they are grouped: each failed check has a finding as severe, and findings cite only such checks."""
    failed = [(c.check.severity, {at for places in c.places for at in places}) for c in checks if not c.check.passed]
    cited = {(severity, e.place) for f in findings for e in f.evidence for severity in (f.severity, "warning")}
    failing = {(severity, at) for worst, places in failed for at in places for severity in (worst, "warning")}
    return (
        all(any((severity, at) in cited for at in places) for severity, places in failed)
        and all(("warning", e.place) in failing for f in findings for e in f.evidence)
        and all(any((f.severity, e.place) in failing for e in f.evidence) for f in findings)
    )


def _is_excerpt(done: dict[str, Any], whole: dict[str, Any]) -> bool:
    """The message repeats the result, with its lists cut to fit."""
    shared = ((done[name], whole[name]) for name in done.keys() & whole.keys())
    return all(a == (b[: len(a)] if isinstance(a, list) and isinstance(b, list) else b) for a, b in shared)
