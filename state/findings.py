"""From all of a task's checks to its findings.

A wrong number fails every check that it takes part in, so failed checks that share a number become one finding.
They merge around that one number and not from link to link: two mistakes in one table stay two findings.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from decimal import Decimal
from heapq import heapify, heappop, heappush

from swarm.state.checks import Finding, PlacedCheck
from swarm.state.facts import Place, Sighting
from swarm.state.identity import finding_ids
from swarm.state.store import reading_order
from swarm.state.telling import Telling

MOST_NUMBERS = 40  # A finding cites further checks only up to this, or it would point at nothing.
_DERIVED = ("change", "share")  # These are often computed from the very figure that is wrong, so they vouch for none.


def findings(
    checks: Sequence[PlacedCheck],
    sightings: Mapping[Place, Sighting],
    telling: Telling | None = None,
    by_code: Mapping[Place, Sighting] | None = None,
) -> list[Finding]:
    """Errors first, then warnings, each in reading order. Ids rest on `by_code`, so a model's labels change none."""
    failed = [placed for placed in checks if not placed.check.passed]
    vouched = Counter(
        place
        for placed in checks
        if placed.check.passed and placed.check.kind not in _DERIVED
        for place in _places([placed])
    )
    groups = list(_groups(failed, vouched, sightings))
    named = zip(groups, finding_ids(groups, by_code or sightings), strict=True)
    found = [_finding(group, ids, sightings, vouched, telling or Telling()) for group, ids in named]
    found.sort(key=lambda f: (f.severity != "error", [reading_order(e.place) for e in f.evidence], f.message))
    return found


def _places(group: Iterable[PlacedCheck]) -> list[Place]:
    return list(dict.fromkeys(place for placed in group for figure in placed.places for place in figure))


def _groups(
    failed: list[PlacedCheck], vouched: Counter[Place], sightings: Mapping[Place, Sighting]
) -> Iterator[list[PlacedCheck]]:
    failing: defaultdict[Place, list[int]] = defaultdict(list)
    for index, placed in enumerate(failed):
        for place in _places([placed]):
            failing[place].append(index)
    taken: set[int] = set()
    misses = [_miss(placed, sightings) for placed in failed]

    def suspicion(place: Place) -> tuple[int, int, int, Decimal, object, Place]:
        """The likeliest culprit fails the most checks and passes the fewest, and they all miss by the same amount.

        Its value settles a tie before its place does, so that moving a section regroups nothing.
        """
        amounts = len({misses[index] for index in failing[place]} - {None})
        value = abs(sightings[place].claim.value)
        return -len(failing[place]), vouched[place], max(amounts, 1), value, reading_order(place), place

    suspects = list(map(suspicion, failing))
    heapify(suspects)
    while suspects:
        count, *_, place = heappop(suspects)
        group = failing[place] = [index for index in failing[place] if index not in taken]
        if len(group) == -count:
            taken.update(group)
            yield [failed[index] for index in group]
        elif group:  # Some of its checks are explained by now, so it waits its turn again.
            heappush(suspects, suspicion(place))


def _miss(placed: PlacedCheck, sightings: Mapping[Place, Sighting]) -> Decimal | None:
    """By how much a plain sum or a repeat is off."""
    check, values = placed.check, [sightings[at[0]].claim.value for at in placed.places]
    if check.kind == "conflict":
        return max(map(abs, values)) - min(map(abs, values))
    if check.kind == "sum" and check.stated in check.figures:
        return abs(sum(values) - 2 * values[check.figures.index(check.stated)])
    return None


def _finding(
    group: list[PlacedCheck],
    ids: tuple[str, str],
    sightings: Mapping[Place, Sighting],
    vouched: Counter[Place],
    telling: Telling,
) -> Finding:
    def rank(placed: PlacedCheck) -> tuple[bool, ...]:
        check = placed.check
        return check.severity != "error", len(placed.places) > MOST_NUMBERS, check.kind not in ("unit", "sum")

    lead, *others = sorted(group, key=rank)
    shown = [lead]
    for placed in others:
        if len(_places([*shown, placed])) <= MOST_NUMBERS:
            shown.append(placed)
    cited = [sightings[place] for place in sorted(_places(shown), key=reading_order)]
    culprit = _culprit(group, sightings, vouched) if lead.check.severity == "error" else None
    said = dict.fromkeys(telling.of(placed, sightings) for placed in shown)
    message, *also = said
    return Finding(
        id=ids[0],
        twin_id=ids[1],
        kind=lead.check.kind,
        severity=lead.check.severity,
        message=telling.blaming(message, culprit.evidence, len(group)) if culprit else message,
        evidence=tuple(sighting.evidence for sighting in cited),
        culprit=culprit.evidence if culprit else None,
        also=tuple(also),
    )


def _culprit(group: list[PlacedCheck], sightings: Mapping[Place, Sighting], vouched: Counter[Place]) -> Sighting | None:
    """The one number that is in every failed check, or the one of those that no passed check bears out."""
    counts = Counter(place for placed in group for place in {figure[0] for figure in placed.places})
    shared = [place for place, count in counts.items() if count == len(group)]
    doubted = shared if len(shared) == 1 else [place for place in shared if not vouched[place]]
    # A dash or a zero is in few checks because it adds nothing, not because it is doubtful.
    return sightings[doubted[0]] if len(doubted) == 1 < len(counts) and sightings[doubted[0]].claim.value else None
