"""The shares of one whole, in a column, add up to 100."""

from collections.abc import Iterator
from decimal import Decimal

from swarm.roles.rules.rule import Example, Rule
from swarm.roles.verifier.lines import Series, Term
from swarm.roles.verifier.scope import Scope
from swarm.roles.verifier.percentages import is_share
from swarm.roles.verifier.wording import like
from swarm.state.checks import Check, Witnesses, failed
from swarm.state.interval import exactly, total
from swarm.state.lang import patterns
from swarm.state.lang.messages import text

words = patterns("tables")
said = patterns("relations")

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
            figures, gap = tuple(term.figure for term in columns[track]), _gap(terms)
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


def _is_flat(series: Series) -> bool:
    items = series.items[:-1]
    nested = (words.total.search(item.label) or words.of_which.match(item.label) or not item.label for item in items)
    even = len({item.indent for item in items}) == 1 and not any(item.section for item in series.items[1:])
    return len(items) > 1 and even and not any(nested)


def _gap(terms: list[Term]) -> Decimal:
    return sum((term.value for term in terms), Decimal(-100))


def _failure(scope: Scope, column: str, terms: list[Term], figures: tuple[int, ...], witnesses: Witnesses) -> Check:
    gap, mark = _gap(terms), scope.unit.decimal_mark
    added, points = like(100 + gap, terms[0], mark, "%"), like(abs(gap), terms[0], mark, "")
    message = text("shares_under" if column else "shares_sum", count=len(terms), column=column, total=added, gap=points)
    return failed(
        "share", figures, message, witnesses, mends={term.figure: term.interval - exactly(gap) for term in terms}
    )


RULE = Rule(table=check, examples=(Example(_OWNERS, "35%", "42%"),))
