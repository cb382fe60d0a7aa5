"""The parts that a passage lists after "of which" or "consisting of" fit into their whole.

A closed list adds up to it, as the usual partitions of Chinese statistics do. An open one is doubted only for a plain
typing error or a slight excess.
"""

from collections.abc import Iterator
from decimal import Decimal

from swarm.roles.rules.rule import Example, Rule
from swarm.roles.verifier.passages.comparisons import SPELLED_OUT, failed_in_text, like, named, sum_check
from swarm.roles.verifier.passages.lists import (
    Breakdown,
    items_of,
    paragraphs_of,
    spaced_breakdowns,
    unspaced_breakdowns,
)
from swarm.roles.verifier.passages.partitions import partitions_in
from swarm.roles.verifier.passages.ranges import range_of, total_of
from swarm.roles.verifier.scope import Scope
from swarm.state.checks import Check
from swarm.state.interval import is_mistyping
from swarm.state.lang.messages import text
from swarm.state.text.clauses import SentenceFigure

_CLEAR = 90  # Last places. A smaller remainder looks like a typing error too often by chance.
_JUST_OVER = Decimal("1.02")  # Parts that overlap seldom come this close to their whole.
_OVER = Decimal("1.25")  # The same, for parts that are worded alike.


def check(scope: Scope) -> Iterator[Check]:
    breakdowns = list(spaced_breakdowns(scope.sentences))
    for paragraph in paragraphs_of(scope.sentences):
        items = items_of(paragraph)
        known = list(partitions_in(items))
        taken = {breakdown.parts[0].index for breakdown in known if breakdown.is_exhaustive}
        breakdowns += known + [found for found in unspaced_breakdowns(items) if found.parts[0].index not in taken]
    yield from dict.fromkeys(check for breakdown in breakdowns for check in _checks(breakdown))


def _checks(breakdown: Breakdown) -> Iterator[Check]:
    whole, parts = breakdown.wholes[0], breakdown.parts
    for count in range(len(parts), len(parts) - 1 if breakdown.is_exhaustive else 1, -1):
        total = total_of(parts[:count])
        for other in breakdown.wholes:
            # The further the reading is from the plainest one, the more digits must bear it out.
            is_plain = other is whole and count == len(parts)
            if total.meets(range_of(other)) and (is_plain or other.value > 100 * (total.high - total.low)):
                yield from sum_check(other, parts[:count], None)
                return
    total, room = total_of(parts), range_of(whole)
    is_over = total.low > room.high
    if breakdown.is_exhaustive or (breakdown.is_disjoint and is_over and len(parts) > 1):
        yield from sum_check(whole, parts, {**SPELLED_OUT, "closed_list": breakdown.is_exhaustive})
    elif breakdown.is_bounded and range_of(part := parts[0]).low > room.high:
        gap, name = like(part.value - whole.value, whole), named("a_part", "of", whole)
        words = text("part_over_whole", name=name, part=part.text, whole=whole.text, gap=gap)
        witnesses = {**SPELLED_OUT, "far_off": part.value > 2 * whole.value, "one_term": len(parts) == 1}
        yield failed_in_text("sum", [(whole, None), (part, None)], None, witnesses, words)
    elif len(parts) > 1 and breakdown.is_bounded:
        is_just_over = is_over and total.value < whole.value * (_OVER if breakdown.is_alike else _JUST_OVER)
        if is_just_over or _is_typo(whole, parts):
            yield from sum_check(whole, parts, {**SPELLED_OUT, "open_list": 1})


def _is_typo(whole: SentenceFigure, parts: list[SentenceFigure]) -> bool:
    """Whether one wrong digit, or two swapped, would make the sum exact."""
    gap = whole.value - sum(part.value for part in parts)
    for figure, right in [(whole, whole.value - gap), *((part, part.value + gap) for part in parts)]:
        step = figure.claim.step
        printed, wanted = f"{figure.value / step:.0f}", f"{right / step:.0f}"
        is_telling = not (right % step or abs(gap) < _CLEAR * step or printed.endswith("00"))
        if is_telling and is_mistyping(printed, wanted):
            return True
    return False


RULE = Rule(
    passage=check,
    examples=(
        Example("Debt was $48 million, consisting of $30 million of bonds and ${} million of loans.", "18", "28"),
    ),
)
