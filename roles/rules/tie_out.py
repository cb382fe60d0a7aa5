"""Each figure of a draft stands in one of the sources that the draft is held against.

It applies only to [a tie-out](../tie-out.md). A source must have the same value within rounding, in the same unit.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from decimal import Decimal

from swarm.roles.aligner.scope import TaskScope
from swarm.roles.rules.rule import Rule
from swarm.state.checks import Check
from swarm.state.interval import may_be_equal


def check(scope: TaskScope) -> Iterator[Check]:
    by_unit: defaultdict[str | None, list[tuple[Decimal, int]]] = defaultdict(list)
    for index, sighting in enumerate(scope.sightings):
        if sighting.evidence.source in scope.against:
            by_unit[sighting.claim.unit].append((sighting.claim.value, index))
    in_order = {unit: sorted(values) for unit, values in by_unit.items()}
    for index, sighting in enumerate(scope.sightings):
        if sighting.evidence.source not in scope.against and (values := in_order.get(sighting.claim.unit)):
            at = bisect_left(values, (sighting.claim.value, 0))
            for _, other in reversed(values[max(0, at - 1) : at + 1]):
                if may_be_equal(sighting.claim, scope.sightings[other].claim):
                    yield Check(kind="conflict", passed=True, figures=(index, other))
                    break


RULE = Rule(task=check, examples=())
