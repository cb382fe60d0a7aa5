"""Total assets equal liabilities plus equity."""

from collections.abc import Iterator

from swarm.roles.rules.rule import Example, Rule
from swarm.roles.verifier.messages import like, printed, stated_as
from swarm.roles.verifier.scope import Scope
from swarm.roles.verifier.sum_checks import checks_of
from swarm.roles.verifier.sums import Part, add_up
from swarm.state.checks import Check, failed
from swarm.state.lang import patterns
from swarm.state.lang.messages import text

said = patterns("relations")
_SHEET = """
| | 2024 | 2023 |
|---|---|---|
| Total assets | 8,412 | 7,906 |
| Total liabilities and equity | {} | 7,906 |
"""


def check(scope: Scope) -> Iterator[Check]:
    mark = scope.unit.decimal_mark
    for series in scope.series:
        assets, both, liabilities, equity = (
            [item for item in series.items if name.fullmatch(item.label)]
            for name in (said.assets, said.both_claims, said.liabilities, said.equity)
        )
        if len(assets) != 1:
            continue
        tracks = [t for t, term in assets[0].terms.items() if not (term.percent or series.tracks[t].change)]
        if len(both) == 1:
            for track in filter(both[0].terms.__contains__, tracks):
                left, right = assets[0].terms[track], both[0].terms[track]
                figures, gap = (left.index, right.index), abs(abs(left.value) - abs(right.value))
                if abs(left.interval).meets(abs(right.interval)):
                    yield Check(kind="sum", passed=True, figures=figures)
                    continue
                start, by = stated_as(series, both[0].label, track, right), like(gap, right, mark)
                message = text("unbalanced", start=start, name=assets[0].label, value=printed(left), gap=by)
                witnesses = {"known_formula": 1, "called_total": 1, "nearly_holds": gap <= 2 * right.play}
                mends = {a.index: b.interval.signed_like(a.value) * a.scale for a, b in ((left, right), (right, left))}
                yield failed("sum", figures, message, witnesses, stated=right.index, mends=mends)
        elif len(liabilities) == len(equity) == 1:
            tracks = [track for track in tracks if track in liabilities[0].terms and track in equity[0].terms]
            found = add_up(assets[0], [Part(liabilities[0]), Part(equity[0])], series.tracks, tracks)
            # Minority interests may stand outside both, and in some years only.
            if found.held and len(found.missed) <= 1:
                found.is_known = True
                yield from checks_of(found, series, scope)


RULE = Rule(table=check, examples=(Example(_SHEET, "8,412", "8,142"),))
