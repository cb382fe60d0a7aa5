"""One figure is not stated with the same digits at two scales, such as million and billion.

Both scales must be printed. A table under the wrong caption is one finding, however many of its figures are repeated.
"""

from collections import defaultdict
from collections.abc import Iterator

from swarm.roles.aligner.comparisons import as_one, conflict
from swarm.roles.aligner.groups import slips_in
from swarm.roles.aligner.messages import unit_slip
from swarm.roles.aligner.scope import TaskScope
from swarm.roles.rules.rule import Example, Rule
from swarm.state.checks import Check
from swarm.state.interval import significant_digits

_RESULTS = """
Freight revenue was $48.3 {} in 2024.

| (in thousands) | 2024 | 2023 |
|---|---|---|
| Freight revenue | $48,315 | $43,102 |
"""


def check(scope: TaskScope) -> Iterator[Check]:
    by_tables: defaultdict[frozenset[tuple[str, str]], list[Check]] = defaultdict(list)
    for group in scope.groups:
        for a, b, factor in slips_in(group):
            are_cells = a.in_table and b.in_table
            witnesses = {
                "same_digits": min(significant_digits(a.claim), significant_digits(b.claim)) - 1,
                "same_meaning": a.terms == b.terms,
                # A caption's scale is for money, and may have been lent to a count that it excepts.
                "scale_unsure": (a.in_table or b.in_table) and not (a.claim.unit or b.claim.unit),
            }
            found = conflict([[a], [b]], unit_slip(a, b, factor), witnesses, "unit")
            if are_cells:
                by_tables[frozenset((a.table, b.table))].append(found)
            else:
                yield found
    yield from (as_one(found, scope.sightings) for found in by_tables.values())


RULE = Rule(task=check, examples=(Example(_RESULTS, "million", "billion"),))
