"""A count with a percentage, as in "30 (25.0)" or "54/120 (45%)", is that percentage of its base.

The base stands in the cell, in a header's "n = 120" or in the caption, or it is the sum of the categories in the same
section or row. Answers that are missing make a base smaller, so a percentage that fits a smaller base is doubted only
where the categories beside it show the base.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import NamedTuple

from swarm.roles.rules.rule import Example, Rule
from swarm.roles.verifier.counts import Count, Size, column_sizes, counts_in, sections_of, size_in
from swarm.roles.verifier.messages import like, rounded, stated_as
from swarm.roles.verifier.passages.comparisons import SPELLED_OUT, share_check
from swarm.roles.verifier.passages.sentences import forms_of
from swarm.roles.verifier.scope import Scope
from swarm.roles.verifier.series import Series
from swarm.state.checks import Check, Witnesses, failed
from swarm.state.interval import Interval, exactly, total
from swarm.state.lang import patterns
from swarm.state.lang.messages import text

said = patterns("relations")

_MAX_CATEGORIES = 30
_EVENTS = """
| Event, n (%) | Drug (n = 120) | Placebo (n = 120) |
|---|---|---|
| Headache | 30 ({}) | 24 (20.0) |
| Nausea | 18 (15.0) | 12 (10.0) |
| Rash | 6 (5.0) | 3 (2.5) |
"""


class _Base(NamedTuple):
    size: Size
    holds: int  # The other counts that fit it.
    misses: int
    is_closed: bool  # The categories add up to it, so that no answer can be missing.


def in_table(scope: Scope) -> Iterator[Check]:
    for series in scope.series:
        if series.noun == "row" and (counts := list(counts_in(series))):
            yield from _checks(counts, series, scope)


def in_passage(scope: Scope) -> Iterator[Check]:
    for sentence in scope.sentences:
        at = {figure.at: figure for figure in sentence.figures}
        for pattern in forms_of(sentence, "fractions") if "P" in sentence.text else ():
            for found in pattern.finditer(sentence.text):
                share, part, base = (at[found.start(name)] for name in ("share", "part", "base"))
                if part.claim.step == base.claim.step == 1 and part.value <= base.value:
                    is_loose = "loosely" in pattern.groupindex
                    yield from share_check(share, part, base, {**SPELLED_OUT, "smaller_base": is_loose})


def _checks(counts: list[Count], series: Series, scope: Scope) -> Iterator[Check]:
    bases = _bases(counts, series, scope)
    for count in counts:
        options = bases[id(count)]
        if fitting := next((base for base in options if _fits(count, base.size.value)), None):
            if count.count.value and (fitting.holds or count.whole):
                yield Check(kind="share", passed=True, figures=_figures(count, fitting.size))
        elif options and not any(_fits(count, base.size.value, cut=True) for base in options):
            base = max(options, key=lambda base: (base.is_closed, base.holds - base.misses))
            if count.whole or base.holds > base.misses:
                yield _failure(count, base, series, scope)


def _bases(counts: list[Count], series: Series, scope: Scope) -> dict[int, list[_Base]]:
    """For each count, by its identity, the bases that it may have."""
    sizes, sections = column_sizes(series, scope), sections_of(series.items)
    captions = (size_in(piece.span, scope) for piece in scope.unit.pieces[:-1] if piece.kind == "caption")
    overall = next(filter(None, captions), None)
    columns: defaultdict[int, list[Count]] = defaultdict(list)
    groups: defaultdict[object, list[Count]] = defaultdict(list)
    bases: defaultdict[int, list[_Base]] = defaultdict(list)
    fractions = [count for count in counts if count.whole]
    right = sum(_fits(count, count.whole.value) for count in fractions if count.whole)
    for count in counts:
        if whole := count.whole:
            size = Size(whole.value, whole.text, whole.index)
            bases[id(count)].append(_Base(size, right, len(fractions) - right - 1, True))
        elif count.percent.value < 100:
            columns[count.track].append(count)
            groups[count.track, sections[count.row]].append(count)
            groups[count.row].append(count)
    for track, column in columns.items():
        for size in filter(None, (sizes.get(track), overall, _common(column))):
            holds = sum(_fits(count, size.value) for count in column)
            for count in column:
                own = _fits(count, size.value)
                bases[id(count)].append(_Base(size, holds - own, len(column) - holds - (not own), False))
    for group in groups.values():
        for count, size in _closed(group, sizes) if 1 < len(group) <= _MAX_CATEGORIES else ():
            bases[id(count)].append(_Base(size, len(group) - 1, 0, True))
    return bases


def _closed(group: Sequence[Count], sizes: dict[int, Size]) -> Iterator[tuple[Count, Size]]:
    """The base of categories that leave nobody out: all of them fit it but for one count, or one percentage."""
    added = sum((count.count.value for count in group), Decimal(0))
    stated = sizes.get(group[0].track) if group[0].track == group[1].track else None
    options = [stated if stated and stated.value == added else _worked_out(added)]
    if total(count.percent.interval for count in group).meets(exactly(100)):
        options += filter(None, (stated, _common(group)))
    for size in options:
        if sum(not _fits(count, size.value) for count in group) <= 1 and any(count.count.value for count in group[1:]):
            yield from ((count, size) for count in group)
            return


def _common(counts: Sequence[Count]) -> Size | None:
    """The one base that most of them fit, where none is stated."""
    largest = sorted((count for count in counts if count.percent.value > 0), key=lambda count: -count.count.value)[:3]
    ranges = [(exactly(count.count.value * 100)).over(count.percent.interval) for count in largest]
    whole = (round(found.value) + off for found in ranges if found for off in (0, -1, 1, -2, 2))
    fitted = {base: sum(_fits(count, Decimal(base)) for count in counts[:_MAX_CATEGORIES]) for base in whole}
    best = max(fitted, key=fitted.__getitem__, default=0)
    return _worked_out(Decimal(best)) if fitted.get(best, 0) > 1 else None


def _worked_out(value: Decimal) -> Size:
    return Size(value, f"{value:,f}", None)


def _fits(count: Count, base: Decimal, *, cut: bool = False) -> bool:
    """With `cut`, also if it was cut off, or nudged so that the percentages add up."""
    slack = count.percent.step * cut
    return base > 0 and count.percent.interval.meets(exactly(100 * count.count.value / base), slack)


def _figures(count: Count, size: Size) -> tuple[int, ...]:
    return tuple(sorted({count.count.index, count.percent.index, *[f for f in [size.figure] if f is not None]}))


def _failure(count: Count, base: _Base, series: Series, scope: Scope) -> Check:
    part, percent, size, mark = count.count, count.percent, base.size, scope.unit.decimal_mark
    exact = 100 * part.value / (size.value or 1)
    shown = rounded(exact, percent)
    message = text(
        "cell_share",
        start=stated_as(series, series.items[count.row].label, count.track, percent),
        division=f"{part.text} / {size.text}",
        share=like(shown, percent, mark, "%"),
        gap=like(abs(shown - percent.value), percent, mark, ""),
    )
    witnesses: Witnesses = {
        "spelled_out": bool(count.whole),
        "closed_list": base.is_closed and not count.whole,
        "holds_in_rows": base.holds,
        "fails_elsewhere": base.misses,
        "smaller_base": exact < percent.value and not base.is_closed,
        "other_base": not base.is_closed,
        "nearly_holds": abs(exact - percent.value) <= 3 * percent.step,
        "weighted": bool(said.weighted.search(f"{series.context} {series.head}")),
    }
    mends = {
        percent.index: Interval.around(exact, percent.step),
        part.index: percent.interval * (size.value / 100) if size.value else None,
    }
    if count.whole:
        mends[count.whole.index] = exactly(100 * part.value).over(percent.interval)
    return failed("share", _figures(count, size), message, witnesses, stated=percent.index, mends=mends)


RULE = Rule(
    table=in_table,
    passage=in_passage,
    examples=(Example(_EVENTS, "25.0", "15.0"), Example("In all, 150/240 ({}%) patients recovered.", "62.5", "52.5")),
)
