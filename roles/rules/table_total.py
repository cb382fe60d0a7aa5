"""A total is the sum of its parts, down a column or along a row.

The total may be labelled or not, and stand after its parts or before them. Subtotals are added once, and costs that are
printed without a sign are subtracted. Prices, rates and averages are not summed, nor are "of which" rows. Counts of
people or things, and the lines of an invoice, must add up exactly.
"""

from collections.abc import Iterator

from swarm.roles.rules.rule import Example, Rule
from swarm.roles.verifier.scope import Scope
from swarm.roles.verifier.sum_checks import checks_of, is_roll_forward
from swarm.state.checks import Check

_REGIONS = """
| | 2024 | 2023 |
|---|---|---|
| Coast | 1,310 | 1,205 |
| Inland | 452 | 431 |
| Total sales | {} | 1,636 |
"""
_OFFICES = """
| Office | Employees |
|---|---|
| Leeds | 41 |
| Ghent | 37 |
| Turin | 22 |
| Porto | 18 |
| Total | {} |
"""


def check(scope: Scope) -> Iterator[Check]:
    for series, found in scope.sums:
        if not is_roll_forward(found):
            yield from checks_of(found, series, scope)


RULE = Rule(table=check, examples=(Example(_REGIONS, "1,762", "1,726"), Example(_OFFICES, "118", "120")))
