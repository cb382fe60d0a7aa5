"""`swarm diff`: loads two results and prints their differences."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from swarm.bus.ports import Denied
from swarm.cli.display import gap_line, say, say_json
from swarm.cli.handlers.results import finished, saved_result
from swarm.cli.handlers.tasks import ask, client_for
from swarm.cli.options import Exit
from swarm.client import Client, bus_of
from swarm.coordinator.events import Event
from swarm.history.diff import Changes, Differences, between
from swarm.runtime.backend import public_errors
from swarm.runtime.task_log import TaskLog
from swarm.state.checks import Finding
from swarm.state.facts import Fact
from swarm.state.phrases import amount, citation, count, label, one_line, period
from swarm.state.result import Result

T = TypeVar("T")
MAX_LISTED = 20
INDENT = " " * 10


def compare(
    before: str,
    after: str,
    local: bool | None,
    file: Path | None,
    sets: list[str] | None,
    *,
    everything: bool,
    json: bool,
) -> Exit:
    def find(name: str) -> tuple[Result, list[Event] | None]:
        if saved := saved_result(name):
            return saved, None
        client = client_for(name, local, file, sets)
        return ask(client, lambda: _stored(client, name))

    (old, old_log), (new, new_log) = find(before), find(after)
    found = between(old, new, (old_log, new_log) if old_log and new_log else ((), ()))
    if json:
        say_json(found)
    else:
        say(*lines(found, everything=everything))
    return verdict(found)


def verdict(found: Differences) -> Exit:
    return Exit.GOAL_MET if found.same else Exit.FINDING


def lines(found: Differences, *, everything: bool = False) -> Iterator[str]:
    if found.same:
        yield "Same      no fact, finding or failure differs"
        return
    most = None if everything else MAX_LISTED
    for shift in found.outcome:
        yield f"Outcome   {shift.name}: {one_line(shift.before or 'none')} -> {one_line(shift.after or 'none')}"
    yield from _section("Findings", found.findings, _finding, most)
    yield from _section("Facts", found.facts, _fact, most)
    yield from _section("Gaps", found.gaps, lambda gap: one_line(gap_line(gap)), most)
    yield f"Failures  {'' if found.failures else 'the same'}".rstrip()
    for failure in found.failures:
        sign = "+" if not failure.before else "-" if not failure.after else "~"
        yield f"{INDENT}{sign} {one_line(failure.name)}: {failure.before:,} -> {failure.after:,}"
    if found.other:
        yield f"Also      these differ: {', '.join(found.other)}"
    if jobs := found.unrecorded:
        named = ", ".join(jobs[:5]) + ", …" * (len(jobs) > 5)
        yield f"Missing   {count(len(jobs), 'job')} asked for what the recording lacks: {named}"
        yield f"{INDENT}--live puts the new requests to the model."


def _section(title: str, changes: Changes[T], word: Callable[[T], str], most: int | None) -> Iterator[str]:
    kinds = {
        "appeared": [f"+ {word(item)}" for item in changes.appeared[:most]],
        "vanished": [f"- {word(item)}" for item in changes.vanished[:most]],
        "changed": [f"~ {word(old)}\n{INDENT}  -> {word(new)}" for old, new in changes.changed[:most]],
    }
    totals = {kind: len(getattr(changes, kind)) for kind in kinds}
    yield f"{title:<10}{', '.join(f'{total:,} {kind}' for kind, total in totals.items() if total) or 'the same'}"
    for kind, listed in kinds.items():
        yield from (INDENT + line for line in listed)
        if more := totals[kind] - len(listed):
            yield f"{INDENT}… and {more:,} more {kind}; --json has all, as has `swarm diff --all`"


def _fact(fact: Fact) -> str:
    about = ", ".join(filter(None, (fact.entity, label(fact), period(fact.period))))
    return one_line(f"{about}{f': {amount(fact)}' * (fact.value is not None)} {citation(fact.evidence[:1])}")


def _finding(finding: Finding) -> str:
    return one_line(f"{finding.severity}: {finding.message}")


async def _stored(client: Client, task_id: str) -> tuple[Result, list[Event] | None]:
    """Without its log, for a login that may not read that."""
    result, events = await finished(client, task_id), None
    with public_errors(), suppress(Denied):
        events = await TaskLog(bus_of(client), task_id).read()
    return result, events
