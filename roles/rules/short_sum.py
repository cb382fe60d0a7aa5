"""In a workbook, a SUM leaves out no figure above or before it, and has the same range as the SUMs beside it.

A range is often left short when a row is inserted. Subtotals, "of which" rows, rates and years in a header are not part
of a run, nor are figures that another total counts. A sum whose label names only a part is left alone.
"""

from collections.abc import Iterator

from swarm.roles.rules.rule import Example, Rule
from swarm.roles.verifier.scope import Scope
from swarm.roles.verifier.sheet_cells import reference
from swarm.roles.verifier.sum_ranges import RangeSum, range_sums
from swarm.state.checks import Check, failed
from swarm.state.formulas import FORMULA, Range
from swarm.state.lang import patterns
from swarm.state.lang.messages import text
from swarm.state.text.labels import pieces_of

words = patterns("tables")

_COSTS = """
| Costs | 2024 | 2023 |
|---|---|---|
| Rent | 1,310 | 1,205 |
| Wages | 4,520 | 4,310 |
| Travel | 275 | 240 |
| Insurance | 96 | 88 |
| Total | {} | =SUM(C2:C5) |
"""


def check(scope: Scope) -> Iterator[Check]:
    values = {number.place: number.value for _, _, number in scope.unit.held or ()}
    for found in range_sums(scope.sheet_cells):
        cell, (due, witnesses) = found.cell, _due(found, scope)
        own, wanted = (set(range(low, high + 1)) for low, high in (found.own, due))
        left_out, extra = ([n for n in sorted(ns) if values.get(found.at(n))] for ns in (wanted - own, own - wanted))
        parts = [found.line[n] for n in sorted(wanted) if n in found.line]
        figures = tuple(sorted(one.term.index for one in (cell, *parts)))
        value = cell.held.value + sum(values[found.at(n)] * (1 if n in wanted else -1) for n in left_out + extra)
        if not cell.shows(value):
            cells = left_out or extra
            message = text(
                "short_sum" if not extra else "other_sum",
                start=cell.opening(),
                cell=reference(cell.held.place),
                own=reference(*map(found.at, found.own)),
                due=reference(*map(found.at, due)),
                left_out=", ".join(reference(found.at(n)) for n in cells[:3]) + ", …" * (len(cells) > 3),
                **cell.miss(value, scope.unit.decimal_mark),
            )
            yield failed(FORMULA, figures, message, witnesses, stated=cell.term.index, mends=cell.mends(value))
        elif found.run == found.own and len(parts) > 1 and cell.shows(sum(part.held.value for part in parts)):
            yield Check(kind=FORMULA, passed=True, figures=figures)


def _due(found: RangeSum, scope: Scope) -> tuple[Range, dict[str, int]]:
    """The range that it should have, and what says so."""
    own, run, label = found.own, found.run, found.cell.labels[found.axis]
    if any(
        words.partial_sum.search(name) for name in (label, found.cell.labels[1 - found.axis] * (own != found.usual))
    ):
        return own, {}
    near = int(found.cell.held.place[found.axis] > own[1])  # The index of the end that faces the total.
    whole = [*own]
    if found.axis == 0 and _names_the_whole(found):
        whole = [*run]
    elif words.bare_total.fullmatch(label) or _names_a_measure(found, scope):
        # A run may open with what is no part of it, such as the revenue above the costs, or last year's figure.
        whole[near] = run[near]
    # Where most of the sums are short, the one that reaches further is right.
    for other in found.rivals:
        if run[0] <= other[0] <= own[0] and own[1] <= other[1] <= run[1]:
            whole = [min(whole[0], other[0]), max(whole[1], other[1])] if other[near] != own[near] else whole
            whole = [*other] if not found.usual and whole == [*own] else whole
    if (whole[0], whole[1]) != own:
        due = max(whole[0], min(found.line)), whole[1]  # Without a header that the range takes in.
        return due, {"sum_stops_short": 1, "sums_beside_differ": due in found.rivals or due == found.usual}
    if (usual := found.usual) and usual != own:
        is_longer = own[0] <= usual[0] and usual[1] <= own[1] and found.are_parts(own)
        if not (is_longer and (own[1 - near] == usual[1 - near] or (found.axis == 0 and _names_the_whole(found)))):
            return usual, {"sums_beside_differ": 1}
    return own, {}


def _rest(label: str) -> str | None:
    """What a total's label says besides. None for another label."""
    return words.total.sub("", label).strip(" :") if words.total.search(label) else None


def _names_the_whole(found: RangeSum) -> bool:
    """A plain "Total", or "Total costs" under the heading "Costs"."""
    label, first = found.cell.labels[0], found.line.get(found.run[0])
    if words.bare_total.fullmatch(label):
        return not words.subtotal.search(label)
    if not first or not (rest := _rest(label)):
        return False
    return set(pieces_of(rest)) <= set(pieces_of(first.series.items[first.item].section or ""))


def _names_a_measure(found: RangeSum, scope: Scope) -> bool:
    """ "Total sales" is of all its rows, while "Total fruit" may be of some."""
    if not (rest := _rest(found.cell.labels[found.axis])):
        return False
    around = f"{found.cell.series.context} {found.cell.labels[1 - found.axis]}"
    is_known = words.whole_measure.fullmatch(rest) or scope.dictionary.entry(rest)
    return bool(is_known) or set(pieces_of(rest)) <= set(pieces_of(around))


RULE = Rule(table=check, examples=(Example(_COSTS, "=SUM(B2:B5)", "=SUM(B2:B4)", is_workbook=True),))
