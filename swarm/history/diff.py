"""Compares two results: the facts, findings and gaps that appeared, vanished or changed."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from typing import Generic, TypeVar

import msgspec

from swarm.coordinator import events as ev
from swarm.coordinator.call_lifecycle import UNSTARTED
from swarm.state.checks import Finding
from swarm.state.facts import Fact
from swarm.state.phrases import percent
from swarm.state.result import Gap, Result
from swarm.state.text.tokens import normalise

T = TypeVar("T")
_TIMES = ("at", "accessed")


class Changes(msgspec.Struct, Generic[T], frozen=True, kw_only=True):
    appeared: tuple[T, ...] = ()
    vanished: tuple[T, ...] = ()
    changed: tuple[tuple[T, T], ...] = ()  # Before and after. They are in neither list above.

    def __len__(self) -> int:
        return len(self.appeared) + len(self.vanished) + len(self.changed)


class Shift(msgspec.Struct, Generic[T], frozen=True):
    name: str
    before: T
    after: T


class Differences(msgspec.Struct, frozen=True, kw_only=True):
    schema: int = 1
    same: bool
    outcome: tuple[Shift[str | None], ...]
    facts: Changes[Fact]
    findings: Changes[Finding]
    gaps: Changes[Gap]
    failures: tuple[Shift[int], ...]  # The types whose count differs.
    other: tuple[str, ...] = ()  # In a replay: the other parts of the result that differ, and "report".
    unrecorded: tuple[str, ...] = ()  # In a replay: the jobs that asked for what the recording lacks.


def between(
    before: Result, after: Result, logs: tuple[Iterable[ev.Event], Iterable[ev.Event]] = ((), ())
) -> Differences:
    """`logs` add the failures of calls, which a result does not show once a retry has succeeded."""
    facts = _changes(before.facts, after.facts, same=[lambda fact: fact.id], alike=[_label, _spot])
    findings = _changes(before.findings, after.findings, same=[_verdict, _figures], alike=[lambda finding: finding.id])
    gaps = _changes(before.gaps, after.gaps, same=[lambda gap: gap.message], alike=[])
    old, new = (Counter(_failures(result, log)) for result, log in zip((before, after), logs, strict=True))
    failures = tuple(Shift(name, old[name], new[name]) for name in sorted(old | new) if old[name] != new[name])
    pairs = zip(_outcome(before).items(), _outcome(after).values(), strict=True)
    outcome = tuple(Shift(name, was, now) for (name, was), now in pairs if was != now)
    same = not (facts or findings or gaps or failures or outcome)
    return Differences(same=same, outcome=outcome, facts=facts, findings=findings, gaps=gaps, failures=failures)


def other_parts(before: Result, after: Result) -> list[str]:
    """All that differs between two runs of one task, but for the times of day."""
    return [
        name
        for name in Result.__struct_fields__
        if (old := getattr(before, name)) != (new := getattr(after, name))
        and _timeless(msgspec.to_builtins(old)) != _timeless(msgspec.to_builtins(new))
    ]


def _changes(
    before: Sequence[T],
    after: Sequence[T],
    *,
    same: Sequence[Callable[[T], Hashable]],
    alike: Sequence[Callable[[T], Hashable]],
) -> Changes[T]:
    """Items are paired off by each key in turn. `alike` pairs only where its key leaves no doubt."""
    old, new, changed = dict(enumerate(before)), dict(enumerate(after)), list[tuple[T, T]]()
    for key in (*same, *alike):
        olds, news = _grouped(old, key), _grouped(new, key)
        for value, indexes in olds.items():
            if key in same or (value is not None and len(indexes) == len(news[value]) == 1):
                pairs = [(old.pop(a), new.pop(b)) for a, b in zip(indexes, news[value], strict=False)]
                changed += pairs * (key in alike)
    return Changes(appeared=tuple(new.values()), vanished=tuple(old.values()), changed=tuple(changed))


def _grouped(items: dict[int, T], key: Callable[[T], Hashable]) -> defaultdict[Hashable, list[int]]:
    groups: defaultdict[Hashable, list[int]] = defaultdict(list)
    for index, item in items.items():
        groups[key(item)].append(index)
    return groups


def _label(fact: Fact) -> Hashable:
    """Another value under the same label."""
    if fact.subject is None or fact.value is None:
        return None
    return fact.entity, normalise(fact.meaning.own_subject or fact.subject), fact.period, fact.basis, fact.unit


def _spot(fact: Fact) -> Hashable:
    """Another label on the same words."""
    first = fact.evidence[0]
    return first.text, first.quote, first.source, first.start


def _verdict(finding: Finding) -> Hashable:
    return finding.id, finding.severity


def _figures(finding: Finding) -> Hashable:
    """For a result whose ids were made another way."""
    return finding.kind, finding.severity, tuple((e.text, e.quote) for e in finding.evidence)


def _outcome(result: Result) -> dict[str, str | None]:
    answer = " ".join(filter(None, (result.answer.value, result.answer.unit))) if result.answer else None
    return {"stop": result.stop, "completeness": percent(result.completeness), "answer": answer}


def _failures(result: Result, log: Iterable[ev.Event]) -> Iterator[str]:
    yield from [f"task {result.error.code}"] if result.error else []
    yield from (f"gap {gap.kind}" for gap in result.gaps)
    yield from (f"pending {item.reason}" for item in result.pending)
    yield from (f"sub-question {field.error}" for field in result.fields if field.error)
    yield from (f"tool {action.tool} {action.error}" for action in result.actions if action.error)
    for event in log:
        if isinstance(event, ev.CallEnded) and event.record.status not in (ev.ANSWERED, UNSTARTED):
            yield f"call {event.record.role} {event.record.status}"
        elif isinstance(event, ev.JobFailed) and event.retry_at is None and event.role != "researcher":
            yield f"job {event.role} {event.failure.code}"


def _timeless(value: object) -> object:
    if isinstance(value, dict):
        return {key: _timeless(item) for key, item in value.items() if key not in _TIMES}
    return [_timeless(item) for item in value] if isinstance(value, list | tuple) else value
