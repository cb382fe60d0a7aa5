"""From all of a task's checks to its findings.

A wrong number fails every check that it takes part in, so failed checks that share a number become one finding.
They merge around that one number and not from link to link: two mistakes in one table stay two findings.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from heapq import heapify, heappop, heappush

import msgspec
import xxhash

from swarm.state.checks import Finding, PlacedCheck
from swarm.state.facts import Place, Sighting
from swarm.state.store import reading_order

_SPELLED_OUT = 2  # Further checks that a finding shows. The rest are counted.


def findings(checks: Sequence[PlacedCheck], sightings: Mapping[Place, Sighting]) -> list[Finding]:
    """Errors first, then warnings, each in reading order."""
    failed = [placed for placed in checks if not placed.check.passed]
    vouched = Counter(place for placed in checks if placed.check.passed for place in _places(placed))
    found = [_finding(group, sightings) for group in _groups(failed, vouched)]
    found.sort(key=lambda f: (f.severity != "error", [reading_order(e.place) for e in f.evidence], f.message))
    return list(_numbered(found))


def _places(placed: PlacedCheck) -> list[Place]:
    return list(dict.fromkeys(place for figure in placed.places for place in figure))


def _groups(failed: list[PlacedCheck], vouched: Counter[Place]) -> Iterator[list[PlacedCheck]]:
    failing: defaultdict[Place, list[int]] = defaultdict(list)
    for index, placed in enumerate(failed):
        for place in _places(placed):
            failing[place].append(index)
    taken: set[int] = set()
    # The likeliest culprit fails the most checks and passes the fewest.
    suspects = [(-len(indexes), vouched[place], reading_order(place), place) for place, indexes in failing.items()]
    heapify(suspects)
    while suspects:
        count, passes, order, place = heappop(suspects)
        group = failing[place] = [index for index in failing[place] if index not in taken]
        if len(group) == -count:
            taken.update(group)
            yield [failed[index] for index in group]
        elif group:  # Some of its checks are explained by now, so it waits its turn again.
            heappush(suspects, (-len(group), passes, order, place))


def _finding(group: list[PlacedCheck], sightings: Mapping[Place, Sighting]) -> Finding:
    lead = min(group, key=lambda placed: (placed.check.severity != "error", placed.check.kind != "sum")).check
    counts = Counter(place for placed in group for place in _places(placed))
    cited = [sightings[place] for place in sorted(counts, key=reading_order)]
    shared = {sightings[place].evidence.text for place, count in counts.items() if count == len(group)}
    others = [said for said in dict.fromkeys(placed.check.message for placed in group) if said != lead.message]
    content = sorted({(s.evidence.text, s.claim.subject or "", s.claim.period or "") for s in cited})
    return Finding(
        id=xxhash.xxh3_64_hexdigest(msgspec.json.encode([lead.kind, content])),
        kind=lead.kind,
        severity=lead.severity,
        message=_message(lead.message, others, shared.pop() if len(shared) == 1 else None),
        evidence=tuple(sighting.evidence for sighting in cited),
    )


def _message(lead: str, others: list[str], culprit: str | None) -> str:
    sentences = [lead, *(f"Also, {said[:1].lower()}{said[1:]}" for said in others[:_SPELLED_OUT])]
    if (more := len(others) - _SPELLED_OUT) > 0:
        sentences.append("One more check fails." if more == 1 else f"{more} more checks fail.")
    if others and culprit:
        sentences.append(f"The only number in {'both' if len(others) == 1 else 'all of them'} is {culprit}.")
    return " ".join(sentences)


def _numbered(found: list[Finding]) -> Iterator[Finding]:
    """The same mistake made twice has the same content, yet each finding needs an id of its own."""
    seen: Counter[str] = Counter()
    for finding in found:
        seen[finding.id] += 1
        yield (
            finding
            if seen[finding.id] == 1
            else msgspec.structs.replace(finding, id=f"{finding.id}-{seen[finding.id]}")
        )
