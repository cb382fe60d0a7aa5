"""Groups add up to their total: the "n =" of each arm to that of all, in a header or a sentence.

A mean or a percentage for all is that of the groups, weighted by their sizes. Categories that add up to the size of
their column are agreed. Those that fall short are left alone, since answers may be missing.
"""

from collections import defaultdict
from collections.abc import Iterator
from decimal import Decimal
from math import log10

from swarm.roles.rules.rule import Example, Rule
from swarm.roles.verifier.counts import Size, column_sizes, sections_of
from swarm.roles.verifier.messages import like, rounded, stated_as
from swarm.roles.verifier.passages.comparisons import SPELLED_OUT, sum_check
from swarm.roles.verifier.passages.sentences import forms_of
from swarm.roles.verifier.scope import Scope
from swarm.roles.verifier.series import Series, SeriesFigure, SeriesItem
from swarm.state.checks import Check, failed
from swarm.state.interval import Interval, exactly, total
from swarm.state.lang import patterns
from swarm.state.lang.messages import text

said = patterns("relations")

_MAX_GROUPS = 8
_ARMS = """
| | All (n = {}) | Drug (n = 130) | Placebo (n = 110) |
|---|---|---|---|
| Age, years | 54.2 | 55.1 | 53.1 |
"""


def in_table(scope: Scope) -> Iterator[Check]:
    for series in scope.series:
        if series.noun != "row" or not (sizes := column_sizes(series, scope)):
            continue
        yield from _categories(series, sizes)
        overall = [track for track in sizes if said.all_groups.match(series.tracks[track].label)]
        if len(overall) == 1 and 2 < len(sizes) <= _MAX_GROUPS:
            whole = sizes.pop(overall[0])
            for groups in _divisions(sizes, whole):
                yield from _sizes(whole, list(groups.values()))
                yield from _pooled(series, overall[0], groups, scope)


def in_passage(scope: Scope) -> Iterator[Check]:
    for sentence in scope.sentences:
        for pattern in forms_of(sentence, "groups") if len(sentence.figures) > 2 else ():
            for found in pattern.finditer(sentence.text):
                whole, *parts = (f for f in sentence.figures if found.start() <= f.at < found.end() and f.kind == "A")
                if all(f.claim.step == 1 and not f.claim.bound and f.value <= whole.value for f in (whole, *parts)):
                    is_plain = not said.overlap.search(sentence.text) and whole.claim.unit in {
                        None,
                        parts[0].claim.unit,
                    }
                    witnesses = {**SPELLED_OUT, "exact_counts": 1, "closed_list": 1} if is_plain else None
                    yield from sum_check(whole, parts, witnesses, exact=True)


def _divisions(sizes: dict[int, Size], whole: Size) -> Iterator[dict[int, Size]]:
    """A table may divide its sample in several ways, side by side: by sex, and then by age."""
    run: dict[int, Size] = {}
    is_first = True
    for track, size in sorted(sizes.items()):
        run[track] = size
        if sum(size.value for size in run.values()) == whole.value:
            yield run
            run, is_first = {}, False
    if is_first and whole.value / 2 < sum(size.value for size in run.values()) < whole.value * Decimal("1.5"):
        yield run


def _sizes(whole: Size, groups: list[Size]) -> Iterator[Check]:
    figures = {size.figure: size for size in (whole, *groups) if size.figure is not None}
    gap = whole.value - sum(size.value for size in groups)
    if len(figures) <= len(groups):
        return
    if not gap:
        yield Check(kind="sum", passed=True, figures=tuple(sorted(figures)))
        return
    parts = " + ".join(size.text for size in groups)
    message = text("group_sizes", whole=whole.text, parts=parts, computed=f"{whole.value - gap:,f}", gap=abs(gap))
    mends = {figure: exactly(size.value + (-gap if size is whole else gap)) for figure, size in figures.items()}
    witnesses = {"called_total": 1, "exact_counts": 1, "may_be_missing": 0 < 20 * gap < whole.value}
    yield failed("sum", sorted(figures), message, witnesses, stated=whole.figure, mends=mends)


def _categories(series: Series, sizes: dict[int, Size]) -> Iterator[Check]:
    sections: defaultdict[tuple[int, int], list[SeriesFigure]] = defaultdict(list)
    for item, section in zip(series.items, sections_of(series.items), strict=True):
        for track in sizes.keys() & item.terms.keys():
            sections[track, section].append(item.terms[track])
    for (track, _), terms in sections.items():
        size, is_counted = sizes[track], all(term.step == 1 and not term.percent for term in terms)
        if is_counted and len(terms) > 1 and sum(term.value for term in terms) == size.value > 0:
            figures = {term.index for term in terms} | ({size.figure} if size.figure is not None else set())
            yield Check(kind="sum", passed=True, figures=tuple(sorted(figures)))


def _pooled(series: Series, overall: int, groups: dict[int, Size], scope: Scope) -> Iterator[Check]:
    everyone = sum(size.value for size in groups.values())
    shares = [size.value / everyone for size in groups.values() if size.value > 0]
    tested = []
    for item in series.items if len(shares) == len(groups) else ():
        terms = [term for track in (overall, *groups) if (term := _mean(item, track))]
        if len(terms) == len(groups) + 1 and not said.median.search(item.label):
            pooled = total(term.interval * share for term, share in zip(terms[1:], shares, strict=True))
            tested.append((item, terms, pooled, pooled.gap(terms[0].interval)))
    held = [terms for _, terms, _, gap in tested if gap <= 0]
    digits = sum(log10(1 + abs(terms[1].value - terms[2].value) / terms[0].step) for terms in held)
    for item, (stated, *terms), pooled, gap in tested:
        figures = tuple(sorted(term.index for term in (stated, *terms)))
        if gap <= 0:
            yield Check(kind="share", passed=True, figures=figures)
        elif gap > stated.step and 2 * len(held) > len(tested):
            mark, due = scope.unit.decimal_mark, rounded(pooled.value, stated)
            start = stated_as(series, item.label, overall, stated)
            message = text(
                "pooled", start=start, due=like(due, stated, mark), gap=like(abs(due - stated.value), stated, mark, "")
            )
            miss = Interval.around(stated.value - pooled.value, pooled.width + stated.step)
            mends = {term.index: term.interval + miss * (1 / share) for term, share in zip(terms, shares, strict=True)}
            values = [term.value for term in terms]
            witnesses = {
                "holds_in_rows": len(held),
                "many_digits": int(digits / 2),
                "fails_elsewhere": len(tested) - len(held) - 1,
                "may_be_missing": min(values) <= stated.value <= max(values),
                "nearly_holds": gap <= 3 * stated.step,
            }
            yield failed(
                "share", figures, message, witnesses, stated=stated.index, mends=mends | {stated.index: pooled}
            )


def _mean(item: SeriesItem, track: int) -> SeriesFigure | None:
    """A cell's first number, unless it is a count."""
    term = item.terms.get(track) or next(iter(item.compound.get(track, ())), None)
    return term if term and term.value_to is None and term.scale == 1 and (term.percent or term.step < 1) else None


RULE = Rule(
    table=in_table,
    passage=in_passage,
    examples=(
        Example(_ARMS, "240", "270"),
        Example("The trial enrolled {} patients (women, n = 130; men, n = 110).", "240", "250"),
        Example("{} patients had serious events: two on placebo and three on the drug.", "Five", "Six"),
    ),
)
