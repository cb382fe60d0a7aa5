"""A figure that two tables give is the same in both.

A report uses one label in many tables of different scope, and gives one row several names. So two cells are taken for
one figure by the rest of their rows and tables, which must agree. Figures that a later report restates are one warning
for each table.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from decimal import Decimal
from functools import cached_property

from msgspec.structs import replace

from swarm.roles.aligner.comparisons import as_one, conflict, is_cut_short, is_restated, value_witnesses, within
from swarm.roles.aligner.entities import same_entity
from swarm.roles.aligner.figures import AlignerFigure, agree
from swarm.roles.aligner.groups import MAX_READINGS, Group, periods_match, slips_in
from swarm.roles.aligner.messages import describe, twin_rows
from swarm.roles.aligner.overlap import rival_cells
from swarm.roles.aligner.scope import TaskScope
from swarm.roles.aligner.series import Pairs, TimeSeries
from swarm.roles.aligner.typos import has_same_digits
from swarm.roles.rules.rule import Example, Rule
from swarm.state.checks import Check, Witnesses
from swarm.state.interval import significant_digits, size_gap
from swarm.state.severity import score_of
from swarm.state.text.labels import loose_terms

_FEW = 6
_TABLES = """
| Balance sheet | 2024 | 2023 |
|---|---|---|
| Inventories | 7,286 | 6,331 |
| Receivables | 9,114 | 8,870 |

| Working capital | 2024 | 2023 |
|---|---|---|
| Inventories | {} | 6,331 |
| Receivables | 9,114 | 8,870 |
"""


def check(scope: TaskScope) -> Iterator[Check]:
    if len({(s.evidence.source, s.unit) for s in scope.sightings if s.cell}) < 2:
        return
    tables = _Tables(scope)
    restated: defaultdict[frozenset[tuple[str, str]], list[Check]] = defaultdict(list)
    for group in scope.groups:
        if 1 < len(group.readings) <= MAX_READINGS and not any(slips_in(group)):
            for (a, b), found in tables.by_name(group):
                if scope.overlap.is_later_edition(a, b):
                    restated[frozenset((a.table, b.table))].append(found)
                else:
                    yield found
    yield from (as_one(found, scope.sightings) for found in restated.values())
    by_values: dict[object, list[Check]] = defaultdict(list)
    for found in (found for pairs in tables.twins for found in tables.by_numbers(pairs)):
        if found.passed:
            yield found
        else:
            by_values[frozenset(abs(scope.sightings[figure].claim.value) for figure in found.figures)].append(found)
    for alike in by_values.values():
        # A row that is printed five times differs five times from its stale copy, which is the cell that they share.
        shared = set.intersection(*(set(found.figures) for found in alike))
        best = max(alike, key=lambda found: score_of(found, "repeated-row"))
        yield best if shared else replace(best, witnesses=(*best.witnesses, ("both_repeated", 1)))


class _Tables:
    def __init__(self, scope: TaskScope) -> None:
        self._scope = scope
        self._series = TimeSeries(scope.sightings)
        entities = scope.entities
        self.twins = [
            pairs for pairs in self._series.twins() if same_entity(*(entities.get(m.source) for m in pairs[0]))
        ]

    def by_name(self, group: Group) -> Iterator[tuple[tuple[AlignerFigure, AlignerFigure], Check]]:
        """For each two values of one label, the two cells that speak most for a mistake."""
        overlap = self._scope.overlap
        reading_of = {mention: reading for reading in group.readings for mention in reading}
        best: dict[frozenset[int], tuple[float, tuple[AlignerFigure, AlignerFigure], Check]] = {}
        for a, b, same in rival_cells(group):
            if same or not self._may_conflict(a, b) or overlap.are_unrelated(a, b):
                continue
            readings = [reading_of[a], reading_of[b]]
            is_sure = a.terms == b.terms and a.claim.confidence == b.claim.confidence == "high"
            is_alone = len({mention.source for mention in group.mentions}) == len(group.mentions)
            witnesses = {
                **self._witnesses(a, b),
                "same_meaning": is_sure,
                "each_source_once": is_sure and is_alone and within(a, b, 3),
                "several_values": len(group.readings) - 2,
                "period_unsure": not periods_match(a, b),
                "no_period": not a.period,
                "later_report": overlap.is_later_edition(a, b),
            }
            if not (witnesses["row_agrees"] or periods_match(a, b)):
                continue  # A year may end on another day.
            # An accrual may part what was paid from what was booked.
            is_slight = size_gap(a.claim, b.claim) * 100 < abs(a.claim.value)
            witnesses["scope_unsure"] = is_slight and not (
                is_sure or witnesses["row_agrees"] or witnesses["tables_agree"]
            )
            # Among the many values of a row that each segment's table has, two may look alike by chance.
            looks_mistyped = witnesses["like_digits"] and len(group.readings) <= _FEW
            is_tied = witnesses["row_agrees"] or witnesses["tables_agree"] or looks_mistyped
            is_stated_twice = any({a.source, b.source} <= {m.source for m in reading} for reading in readings)
            # Two rows that differ in every period are of two segments, bases or companies.
            is_another_row = witnesses["row_differs"] and not (
                witnesses["row_agrees"] or is_alone or witnesses["later_report"]
            )
            if is_another_row or readings[0] is readings[1] or (witnesses["later_report"] and is_stated_twice):
                continue
            if (is_tied and (a.period or is_alone)) or (a.period and is_sure and len(group.readings) == 2):
                found = conflict(readings, describe([a, b]), witnesses)
                key, score = frozenset(map(id, readings)), score_of(found, "repeated-row")
                if key not in best or score > best[key][0]:
                    best[key] = score, (a, b), found
        return ((cells, found) for _, cells, found in best.values())

    def by_numbers(self, pairs: Pairs) -> Iterator[Check]:
        """Rows under two names that agree to the digit in some period."""
        differing = [(a, b) for a, b in pairs if not agree(a, b)]
        if not differing and len(pairs) > 1:
            yield from (Check(kind="conflict", passed=True, figures=(a.index, b.index)) for a, b in pairs)
        if len(differing) != 1:
            return
        [(a, b)] = differing
        days = {cell.period for cell in (a, b) if cell.period and cell.period.is_day}
        if a.source == b.source and len(days) < 2 and self._may_conflict(a, b) and a.subject != b.subject:
            names = [loose_terms(cell.subject) for cell in (a, b)]
            is_part = names[0] <= names[1] or names[1] <= names[0]
            witnesses = {**self._witnesses(a, b), "other_name": 1 + 2 * names[0].isdisjoint(names[1]) - is_part}
            yield conflict([[a], [b]], twin_rows(a, b), witnesses)

    def _may_conflict(self, a: AlignerFigure, b: AlignerFigure) -> bool:
        """The same digits at a scale that only one of them states are the same figure."""
        is_comparable = a.claim.basis == b.claim.basis or is_restated(a) != is_restated(b)
        is_apart = a.claim.value and b.claim.value and not is_cut_short(a, b) and not has_same_digits(a.claim, b.claim)
        return bool((a.period or a.source != b.source) and is_comparable and is_apart and within(a, b, 30))

    def _witnesses(self, a: AlignerFigure, b: AlignerFigure) -> Witnesses:
        rows, tables = self._scope.overlap.of_rows(a, b), self._scope.overlap.of_tables(a, b)
        others = self._series.other_periods(a, b)
        same = [x for x, y in others if agree(x, y)]
        agreed = max(rows.agreed, sum(significant_digits(cell.claim) > 1 for cell in same))
        # A sign that changes in this period alone shows that they are two things.
        signs = {(x.claim.value < 0) == (y.claim.value < 0) for x, y in [*others, (a, b)]}
        return {
            **value_witnesses(a, b),
            "row_agrees": agreed,
            "many_digits": sum(significant_digits(cell.claim) for cell in same) // 3,
            "row_differs": max(rows.differed - 1, len(others) - len(same)),
            "tables_agree": max(0, tables.agreed - agreed, self._twin_counts[frozenset((a.table, b.table))] - 1),
            "tables_differ": max(0, tables.differed - max(rows.differed, 1)),
            "opposite_signs": len(signs) > 1 or (signs == {False} and not same),
            "miss_is_printed": 2 * self._is_printed(a, b),
            "constant_row": bool(same) and any(abs(same[0].claim.value) == abs(cell.claim.value) for cell in (a, b)),
        }

    def _is_printed(self, a: AlignerFigure, b: AlignerFigure) -> bool:
        """Whether some table has the difference as a figure of its own, which one of the two leaves out."""
        gap, step = size_gap(a.claim, b.claim), max(a.claim.step, b.claim.step)
        tables = self._tables_with.get((a.source, gap), set())
        return bool(tables) and (gap >= 1000 * step or (gap >= 3 * step and not tables.isdisjoint((a.table, b.table))))

    @cached_property
    def _twin_counts(self) -> Counter[frozenset[tuple[str, str]]]:
        return Counter(frozenset(cell.table for cell in pairs[0]) for pairs in self.twins)

    @cached_property
    def _tables_with(self) -> dict[tuple[str, Decimal], set[tuple[str, str]]]:
        tables: defaultdict[tuple[str, Decimal], set[tuple[str, str]]] = defaultdict(set)
        for found in self._scope.sightings:
            tables[found.evidence.source, abs(found.claim.value)].add((found.evidence.source, found.unit))
        return tables


RULE = Rule(task=check, examples=(Example(_TABLES, "7,286", "7,826"),))
