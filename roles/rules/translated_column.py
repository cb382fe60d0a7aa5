"""A column that gives another in a second currency does so at one rate in every row."""

from collections.abc import Iterator

from swarm.roles.rules.rule import Example, Rule
from swarm.roles.verifier.messages import like, printed, rounded, stated_as
from swarm.roles.verifier.precision import translations
from swarm.roles.verifier.scope import Scope
from swarm.state.checks import Check, failed
from swarm.state.lang.messages import text

_STOCK = """
| Inventories | Millions of yen | Thousands of U.S. dollars |
|---|---|---|
| Finished goods | 45,118 | 360,944 |
| Work in process | 13,902 | {} |
| Raw materials | 9,467 | 75,736 |
| Supplies | 2,210 | 17,680 |
"""


def check(scope: Scope) -> Iterator[Check]:
    for series in scope.series:
        for original, track, rate in translations(series) if series.noun == "row" else ():
            pairs = [
                (item, first, second, abs(first.interval).times(rate))
                for item in series.items
                if (first := item.terms.get(original)) and (second := item.terms.get(track))
                if first.value and second.value and not (first.percent or first.step < 1 or first.per_share)
            ]
            held = sum(due.meets(abs(second.interval)) for _, _, second, due in pairs)
            for item, first, second, due in pairs:
                figures = first.index, second.index
                if due.meets(abs(second.interval)):
                    yield Check(kind="ratio", passed=True, figures=figures)
                    continue
                shown, mark = rounded(due.value, second), scope.unit.decimal_mark
                start = stated_as(series, item.label, track, second)
                message = text("translated", start=start, original=printed(first), due=like(shown, second, mark))
                back = abs(second.interval).over(rate)
                mends = {
                    first.index: back and back.signed_like(first.value) * first.scale,
                    second.index: due.signed_like(second.value) * second.scale,
                }
                witnesses = {
                    "holds_in_rows": held,
                    "fails_elsewhere": len(pairs) - held - 1,
                    "slight_miss": due.meets(abs(second.interval), due.value / 100),
                }
                yield failed("ratio", figures, message, witnesses, stated=second.index, mends=mends)


RULE = Rule(table=check, examples=(Example(_STOCK, "111,216", "121,116"),))
