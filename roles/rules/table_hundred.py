"""The shares of one whole, down a column or along a row, add up to 100."""

from collections import defaultdict
from collections.abc import Iterator
from decimal import Decimal

from swarm.roles.rules.rule import Example, Rule
from swarm.roles.verifier.counts import sections_of
from swarm.roles.verifier.messages import like
from swarm.roles.verifier.percentages import is_share
from swarm.roles.verifier.scope import Scope
from swarm.roles.verifier.series import Series, SeriesFigure, SeriesItem
from swarm.state.checks import Check, Witnesses, failed
from swarm.state.interval import exactly, total
from swarm.state.lang import patterns
from swarm.state.lang.messages import text

words = patterns("tables")
said = patterns("relations")

_MIN_ALIKE = 3
_MAX_CATEGORIES, _MAX_ROWS = 20, 200
_NEAR = 20  # Points. Shares that miss by more are a selection, or overlap.
_OWNERS = """
| Channel | Share |
|---|---|
| Shops | 48% |
| Online | {} |
| Trade | 17% |
| Total | 100% |
"""


def check(scope: Scope) -> Iterator[Check]:
    for series in scope.series:
        if series.noun == "row":
            yield from _like_the_others(_sections(series), scope)
            yield from _like_the_others(_rows(series), scope)
        if series.noun != "row" or not _is_flat(series):
            continue
        last = series.items[-1]
        closed = not last.label or bool(words.total.search(last.label))
        columns = {}
        for track in range(len(series.tracks)):
            terms = [item.terms[track] for item in series.items if track in item.terms]
            if len(terms) == len(series.items) and is_share(series, track) and (not closed or terms[-1].value == 100):
                columns[track] = terms
        parts = {track: terms[:-1] if closed else terms for track, terms in columns.items()}
        held = [track for track in parts if total(term.interval for term in parts[track]).meets(exactly(100))]
        if closed and held:
            continue  # The check of totals has these.
        for track, terms in parts.items():
            figures, gap = tuple(term.index for term in columns[track]), _gap(terms)
            named = any(said.part_of_whole.search(label) for label in (series.tracks[track].label, series.context))
            named = named and not said.stake.search(f"{series.tracks[track].label} {series.context}")
            if track in held:
                if named or len(held) > 1:
                    yield Check(kind="share", passed=True, figures=figures)
            elif abs(gap) > _NEAR or any(abs(gap - times * t.value) <= t.step for t in terms for times in (1, 2)):
                continue  # The excess may be a part of another row, or a deduction.
            elif closed or (named and (gap > 0 or held)):
                witnesses = {
                    "called_total": closed,
                    "holds_in_columns": len(held),
                    "fails_elsewhere": len(parts) - len(held) - 1,
                    "open_list": not closed,
                    "nearly_holds": abs(gap) <= sum(term.play for term in terms),
                }
                if gap > 0 or not words.selection.search(series.context):
                    yield _failure(scope, series.tracks[track].label, terms, figures, witnesses)


def _sections(series: Series) -> list[tuple[str, list[SeriesFigure]]]:
    """The percentages of each group of categories, column by column."""
    groups: defaultdict[tuple[int, int], list[SeriesFigure]] = defaultdict(list)
    for item, section in zip(series.items, sections_of(series.items), strict=True):
        for track, term in _percentages(item, series).items():
            groups[track, section].append(term)
    return [(series.tracks[track].label, terms) for (track, _), terms in groups.items()]


def _rows(series: Series) -> list[tuple[str, list[SeriesFigure]]]:
    return [(item.label, list(_percentages(item, series).values())) for item in series.items[:_MAX_ROWS]]


def _percentages(item: SeriesItem, series: Series) -> dict[int, SeriesFigure]:
    terms = ((track, term) for track, term in item.terms.items() if not series.tracks[track].change)
    return {track: term for track, term in terms if term.unit == "%" and 0 <= term.value < 100}


def _like_the_others(groups: list[tuple[str, list[SeriesFigure]]], scope: Scope) -> Iterator[Check]:
    """No label says that they are all the parts of a whole, but in nearly all the other groups they are."""
    groups = [(name, terms) for name, terms in groups if 1 < len(terms) <= _MAX_CATEGORIES]
    holding = [total(term.interval for term in terms).meets(exactly(100)) for _, terms in groups]
    if sum(holding) < max(_MIN_ALIKE, 0.7 * len(groups)):
        return
    for (name, terms), holds in zip(groups, holding, strict=True):
        figures, gap = tuple(term.index for term in terms), _gap(terms)
        if holds:
            yield Check(kind="share", passed=True, figures=figures)
        elif abs(gap) <= _NEAR and not any(abs(gap - term.value) <= term.step for term in terms):
            witnesses = {
                "holds_in_rows": sum(holding),
                "fails_elsewhere": len(groups) - sum(holding) - 1,
                "may_be_missing": gap < 0,
                "nearly_holds": abs(gap) <= sum(term.play for term in terms),
            }
            yield _failure(scope, name, terms, figures, witnesses)


def _is_flat(series: Series) -> bool:
    items = series.items[:-1]
    nested = (words.total.search(item.label) or words.of_which.match(item.label) or not item.label for item in items)
    even = len({item.indent for item in items}) == 1 and not any(item.section for item in series.items[1:])
    return len(items) > 1 and even and not any(nested)


def _gap(terms: list[SeriesFigure]) -> Decimal:
    return sum((term.value for term in terms), Decimal(-100))


def _failure(
    scope: Scope, column: str, terms: list[SeriesFigure], figures: tuple[int, ...], witnesses: Witnesses
) -> Check:
    gap, mark = _gap(terms), scope.unit.decimal_mark
    added, points = like(100 + gap, terms[0], mark, "%"), like(abs(gap), terms[0], mark, "")
    message = text("shares_under" if column else "shares_sum", count=len(terms), column=column, total=added, gap=points)
    return failed(
        "share", figures, message, witnesses, mends={term.index: term.interval - exactly(gap) for term in terms}
    )


RULE = Rule(table=check, examples=(Example(_OWNERS, "35%", "42%"),))
