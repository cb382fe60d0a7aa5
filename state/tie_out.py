"""Selects a tie-out's checks that concern the draft, and gives each of its figures a status.

A check of the rule `tie-out` has the draft's figure first, and the sources' after it. If it passed, its message is the
formula that gives the draft's figure, if it takes one. `against` holds the ids of the sources, and all else is draft.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set

from msgspec.structs import replace

from swarm.state.checks import TIE_OUT, Check, Finding, PlacedCheck
from swarm.state.culprits import REPEATS
from swarm.state.facts import Place, Sighting
from swarm.state.interval import may_be_equal
from swarm.state.lang.messages import ReportLanguage
from swarm.state.result import TieOutRow, TieOutStatus
from swarm.state.store import reading_order


def draft_checks(
    checks: Sequence[PlacedCheck], sightings: Mapping[Place, Sighting], against: Set[str]
) -> list[PlacedCheck]:
    """In their order, and then one for each figure of a passage or table that was copied from a source."""
    copies = dict(_copies(sightings, against))
    kept = [
        own
        for placed in checks
        if (own := _of_draft(placed, against)) and not (own.check.rule == TIE_OUT and own.places[0][0] in copies)
    ]
    copied = Check(kind="conflict", passed=True, figures=(0, 1), rule=TIE_OUT)
    kept += [PlacedCheck(check=copied, places=((copy,), (original,))) for copy, original in copies.items()]
    matched = {place for place, placed in _deciding(kept).items() if placed.check.passed}
    return [placed for placed in kept if not _is_among_sources(placed, matched, sightings, against)]


def rows(
    checks: Sequence[PlacedCheck],
    findings: Sequence[Finding],
    sightings: Mapping[Place, Sighting],
    against: Set[str],
    language: ReportLanguage,
) -> Iterator[TieOutRow]:
    """From weighed checks, in reading order."""
    deciding = _deciding(checks)
    blaming = {finding.culprit.place: finding for finding in reversed(findings) if finding.culprit}
    cited = {f.id: [e.place for e in f.evidence if e.source in against] for f in findings}
    citing = {e.place: f for f in reversed(findings) if cited[f.id] for e in f.evidence}
    for place in sorted((place for place in sightings if place[0] not in against), key=reading_order):
        finding, formula = blaming.get(place), None
        status: TieOutStatus
        if placed := deciding.get(place):
            check, held = placed.check, [at for figure in placed.places[1:] for at in figure]
            if check.passed:
                status, formula = "matched", (language == "zh" and check.chinese) or check.message or None
            else:
                status, finding = "different", finding or citing.get(place)
        else:
            held = cited[finding.id] if finding else []
            status = "different" if held else "not_found"
        yield TieOutRow(
            evidence=sightings[place].evidence,
            status=status,
            against=tuple(sightings[at].evidence for at in held),
            formula=formula,
            fact=sightings[place].fact,
            finding=finding.id if finding else None,
        )


def _deciding(checks: Iterable[PlacedCheck]) -> dict[Place, PlacedCheck]:
    """For each figure of the draft that has tie-out checks: the first that failed, or else the first."""
    own = sorted((placed for placed in checks if placed.check.rule == TIE_OUT), key=lambda placed: placed.check.passed)
    return {place: placed for placed in reversed(own) for place in placed.places[0]}


def _of_draft(placed: PlacedCheck, against: Set[str]) -> PlacedCheck | None:
    """A figure that stands in both counts as the draft's, and no change to a source's figure mends the check."""
    own = [tuple(place for place in at if place[0] not in against) for at in placed.places]
    if not any(own):
        return None
    drafted = {figure for figure, at in zip(placed.check.figures, own, strict=True) if at}
    return PlacedCheck(
        check=replace(placed.check, mends=tuple(pair for pair in placed.check.mends if pair[0] in drafted)),
        places=tuple(mine or at for mine, at in zip(own, placed.places, strict=True)),
    )


def _copies(sightings: Mapping[Place, Sighting], against: Set[str]) -> Iterator[tuple[Place, Place]]:
    """Each figure of the draft whose unit stands in a source too, with its first place there."""
    shared = {s.unit for place, s in sightings.items() if place[0] not in against}
    shared &= {s.unit for place, s in sightings.items() if place[0] in against}
    alike: defaultdict[object, list[Place]] = defaultdict(list)
    for place in sorted((place for place, s in sightings.items() if s.unit in shared), key=reading_order):
        found = sightings[place]
        alike[found.unit, found.cell, found.evidence.quote, found.evidence.text].append(place)
    for places in alike.values():
        if originals := [place for place in places if place[0] in against]:
            each = min(Counter(source for source, _ in originals).values())  # A sentence may print a number twice.
            copies = (place for place in places if place[0] not in against)
            yield from ((copy, originals[number % each]) for number, copy in enumerate(copies))


def _is_among_sources(
    placed: PlacedCheck, matched: Set[Place], sightings: Mapping[Place, Sighting], against: Set[str]
) -> bool:
    """Whether the draft only repeats one side of a conflict that the sources have without it."""
    if placed.check.passed or placed.check.kind not in REPEATS:
        return False
    own = [place for place in placed.all_places if place[0] not in against]
    first = sightings[own[0]].claim
    is_one_side = all(at in matched and may_be_equal(first, sightings[at].claim, signless=True) for at in own)
    return is_one_side and len(own) < len(placed.all_places)
