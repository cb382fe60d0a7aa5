"""The check that a row which another table repeats under another name is repeated rightly.

"Europe" in one table is "Europe: Net sales" in the next, and no list of words could know every such pair. The numbers
tell: the two agree to the digit in one period. Rows that merely coincide there differ freely elsewhere, so only a
difference that looks like a typing error is reported.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import combinations

from swarm.roles.aligner.entities import entities_of_sources, same_entity
from swarm.roles.aligner.likeness import digits, mistyped_digits
from swarm.roles.aligner.mentions import Mention
from swarm.roles.aligner.messages import twin_rows
from swarm.roles.aligner.wording import name_in
from swarm.state.checks import Check, Severity, failed
from swarm.state.facts import Sighting
from swarm.state.interval import size_gap
from swarm.state.period import Period
from swarm.state.work import AlignInput

_CROWD = 8  # Rows compared for one value, which keeps the work linear.
_LONGEST = 24  # Periods in a row.
_TELLING = 3  # Digits.
# Last places. Rows that differ by less, as cash with and without restricted cash do, may both be right.
_ADJUSTMENT = 10

_When = Period | None  # A day or twelve months go by their year.
_Series = dict[_When, Mention]


def check_twins(job: AlignInput) -> Iterator[Check]:
    if len({(s.evidence.source, s.unit) for s in job.sightings if s.cell}) < 2:
        return
    series = _series(job.sightings)
    entities = entities_of_sources(job.sightings)
    stated = Counter((s.evidence.source, abs(s.claim.value)) for s in job.sightings)
    by_value: defaultdict[tuple[_When, Decimal], list[int]] = defaultdict(list)
    for number, cells in enumerate(series):
        for when, cell in cells.items():
            if digits(cell.claim) >= _TELLING:
                by_value[when, abs(cell.claim.value)].append(number)
    for first, second in sorted({pair for found in by_value.values() for pair in combinations(found[:_CROWD], 2)}):
        pairs = [(cell, series[second][when]) for when, cell in series[first].items() if when in series[second]]
        a, b = pairs[0]
        if a.table != b.table and same_entity(entities.get(a.source), entities.get(b.source)):
            yield from _compared(pairs, stated)


def _series(sightings: Sequence[Sighting]) -> list[_Series]:
    """A table's cells for one subject, along a row or down a column. One that recurs for a period goes by its rows."""
    subjects: defaultdict[tuple[object, ...], list[Mention]] = defaultdict(list)
    for index, sighting in enumerate(sightings):
        claim = sighting.claim
        if sighting.cell and claim.subject and claim.period and claim.value and claim.unit != "%":
            cell = Mention(index, sighting, claim)
            subjects[cell.table, claim.subject, claim.basis].append(cell)
    found = []
    for cells in subjects.values():
        rows: defaultdict[int, list[Mention]] = defaultdict(list)
        is_one = len(set(map(_when, cells))) == len(cells)
        for cell in cells:
            rows[0 if is_one else cell.row_index].append(cell)
        for row in rows.values():
            if 1 < len(row) == len(by_period := {_when(cell): cell for cell in row}) <= _LONGEST:
                found.append(by_period)
    return found


def _when(cell: Mention) -> _When:
    period = cell.period
    return period.whole_year if period and (period.months or 12) == 12 else period


def _compared(pairs: list[tuple[Mention, Mention]], stated: Counter[tuple[str, Decimal]]) -> Iterator[Check]:
    same = [(a, b) for a, b in pairs if abs(a.claim.value) == abs(b.claim.value)]
    differing = [pair for pair in pairs if pair not in same]
    support = sum(digits(a.claim) for a, _ in same)
    if not differing and len(same) > 1:
        yield from (Check(kind="conflict", passed=True, figures=(a.index, b.index)) for a, b in same)
    if len(differing) != 1:
        return
    [(a, b)] = differing
    step = max(a.claim.step, b.claim.step)
    typed = mistyped_digits(a.claim.value, b.claim.value, step)
    # A typing error gives a value that stands nowhere else.
    alone = [cell for cell in (a, b) if stated[cell.source, abs(cell.claim.value)] == 1]
    is_far = size_gap(a.claim, b.claim) >= _ADJUSTMENT * step
    days = {cell.period for cell in (a, b) if cell.period and cell.period.is_day}
    is_comparable = a.source == b.source and a.claim.basis == b.claim.basis and len(days) < 2
    if typed >= _TELLING and typed + support >= 7 and alone and is_far and is_comparable:
        is_sure = typed > _TELLING and (len(same) > 1 or not name_in(a.subject).isdisjoint(name_in(b.subject)))
        severity: Severity = "error" if is_sure or typed > _TELLING + 1 else "warning"
        yield failed(
            "conflict", (a.index, b.index), twin_rows(a, b), severity, alone[0].index if len(alone) == 1 else None
        )
