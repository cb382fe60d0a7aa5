"""Adds the witnesses that concern a whole table to its failed checks."""

from collections import Counter
from collections.abc import Iterator, Sequence
from decimal import Decimal

from msgspec.structs import replace

from swarm.roles.verifier.scope import Scope
from swarm.state.checks import Check, speaking


def with_table_witnesses(checks: Sequence[Check], scope: Scope) -> Iterator[Check]:
    failures = [check for check in checks if not check.passed]
    failing = Counter(figure for check in failures for figure in check.figures)
    is_unsure = bool(failures) and any(row.is_unsure for row in scope.unit.rows)
    misses = Counter(_miss(check, scope) for check in failures)
    for check in checks:
        if check.passed:
            yield check
            continue
        # The checks that its own most suspect number fails are the same mistake, and say nothing against the reading.
        related = max(failing[figure] for figure in check.figures)
        others, miss = len(failures) - related, _miss(check, scope)
        found = {
            "table_fails": others if 6 * others > len(checks) else 0,
            "same_miss": bool(miss) and misses[miss] > related,
            "unsure_layout": is_unsure,
        }
        yield replace(check, witnesses=(*check.witnesses, *speaking(found)))


def _miss(check: Check, scope: Scope) -> Decimal | None:
    if check.kind != "sum" or check.stated is None or not (mend := dict(check.mends).get(check.stated)):
        return None
    return abs(mend.value - scope.candidates[check.stated].claim.value)
