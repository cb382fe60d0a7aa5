"""Groups a task's weighed checks into findings, one for each cause.

A wrong number fails every check that it takes part in, so those become one finding. They merge around that one number
and not from link to link: two mistakes in one table stay two findings. A mistake that is printed twice is one finding
with both places. Nothing here depends on the order of the sources.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set

from msgspec import Struct

from swarm.state.checks import Finding, PlacedCheck
from swarm.state.culprits import Suspect, Suspects
from swarm.state.facts import Place, Sighting
from swarm.state.finding_ids import mistake_id, twin_id
from swarm.state.finding_messages import FindingMessages, mend_of
from swarm.state.formulas import FORMULA
from swarm.state.severity import score_of
from swarm.state.store import reading_order

MAX_NUMBERS = 40  # A finding cites further checks only up to this, or it would point at nothing.
SURE = 0.75  # The probability from which a suspect is named as the culprit.


class _Cause(Struct):
    checks: list[PlacedCheck]  # The one that is told comes first.
    culprit: Suspect | None
    copies: list[PlacedCheck]  # The same mistake in other places.


def findings(
    checks: Sequence[PlacedCheck],
    sightings: Mapping[Place, Sighting],
    telling: FindingMessages | None = None,
    by_code: Mapping[Place, Sighting] | None = None,
    against: Set[str] = frozenset(),
) -> list[Finding]:
    """Errors first, then warnings, each in reading order. They rest on `by_code`, so a model's labels change none."""
    plain = by_code or sightings
    distinct: dict[str, _Cause] = {}
    by_culprit: dict[object, _Cause] = {}
    for cause in _causes(checks, plain, against):
        mistake, blamed = mistake_id(cause.checks, plain), _blamed(cause, plain)
        if first := distinct.get(mistake) or by_culprit.get(blamed):
            first.copies += cause.checks
        else:
            distinct[mistake] = cause
            by_culprit |= {blamed: cause} if blamed else {}
    found = [
        _finding(mistake, cause, sightings, plain, telling or FindingMessages()) for mistake, cause in distinct.items()
    ]
    found.sort(key=lambda f: (f.severity != "error", [reading_order(e.place) for e in f.evidence], f.message))
    return found


def _causes(checks: Sequence[PlacedCheck], sightings: Mapping[Place, Sighting], against: Set[str]) -> Iterator[_Cause]:
    """The check with the plainest suspect goes first, and takes all the others that this suspect is in."""
    suspects = Suspects(checks, sightings, against)
    failed = sorted((placed for placed in checks if not placed.check.passed), key=lambda p: _rank(p, sightings))
    failing: defaultdict[Place, list[int]] = defaultdict(list)
    for index, placed in enumerate(failed):
        for place in placed.all_places:
            failing[place].append(index)
    likeliest = list(map(suspects.likeliest, failed))
    left = set(range(len(failed)))
    for index in sorted(left, key=lambda n: (*_precedence(failed[n]), -round(likeliest[n][0].score, 6))):
        if index not in left:
            continue
        suspect, probability = likeliest[index]
        equals = (one for one in suspects.of(failed[index]) if abs(one.score - suspect.score) < 1e-6)
        suspect = max([suspect, *equals], key=lambda one: len(left.intersection(failing[one.places[0]])))
        taken = [n for n in dict.fromkeys(failing[suspect.places[0]]) if n in left]
        left.difference_update(taken)
        check = failed[index].check
        is_named = probability >= SURE and len(failed[index].places) > 1 and bool(check.mends or not check.rule)
        yield _Cause([failed[n] for n in taken], suspect if is_named else None, [])


def _precedence(placed: PlacedCheck) -> tuple[bool, bool]:
    """A formula shows the cause of a mistake, where other checks show only its effect."""
    return placed.check.severity != "error", placed.check.kind != FORMULA


def _rank(placed: PlacedCheck, sightings: Mapping[Place, Sighting]) -> tuple[object, ...]:
    """The most telling first, and then by content alone."""
    check = placed.check
    units = sorted((sightings[at[0]].unit, sightings[at[0]].cell or ()) for at in placed.places)
    telling = *_precedence(placed), len(placed.places) > MAX_NUMBERS, check.kind not in ("unit", "sum")
    return *telling, -round(score_of(check), 6), check.message, units


def _blamed(cause: _Cause, sightings: Mapping[Place, Sighting]) -> object:
    """Equal for one wrong figure that was copied into two tables and fails a different check in each."""
    if not (cause.culprit and cause.culprit.mend):
        return None
    claim = sightings[cause.culprit.places[0]].claim
    is_distinctive = abs(claim.value) >= 1000 * claim.step
    return (abs(claim.value), abs(cause.culprit.mend.value)) if is_distinctive else None


def _places(checks: Iterable[PlacedCheck]) -> set[Place]:
    return {place for placed in checks for place in placed.all_places}


def _finding(
    mistake: str,
    cause: _Cause,
    sightings: Mapping[Place, Sighting],
    plain: Mapping[Place, Sighting],
    telling: FindingMessages,
) -> Finding:
    lead, *others = cause.checks
    shown, cited = [lead], _places([lead])
    for placed in (*others, *cause.copies):
        if placed.check.message == lead.check.message or len(cited | _places([placed])) <= MAX_NUMBERS:
            shown.append(placed)
            cited |= _places([placed])
    alike: defaultdict[str, list[PlacedCheck]] = defaultdict(list)
    for placed in shown:
        alike[placed.check.message].append(placed)
    arithmetic, *also = (telling.arithmetic(same, sightings) for same in alike.values())
    culprit = sightings[cause.culprit.places[0]] if cause.culprit else None
    stated = (at[0] for figure, at in zip(lead.check.figures, lead.places, strict=False) if figure == lead.check.stated)
    return Finding(
        id=mistake,
        twin_id=twin_id(mistake, cause.checks, plain),
        kind=lead.check.kind,
        rule=lead.check.rule,
        severity=lead.check.severity,
        message=telling.message(arithmetic, lead.check, cause.culprit, culprit),
        arithmetic=arithmetic,
        evidence=tuple(sightings[place].evidence for place in sorted(cited, key=reading_order)),
        culprit=culprit.evidence if culprit else None,
        stated=next((sightings[place].evidence for place in stated), None),
        mend=mend_of(cause.culprit, culprit) if cause.culprit and culprit else None,
        also=tuple(also),
    )
