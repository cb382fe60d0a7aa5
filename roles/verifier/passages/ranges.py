"""The rounding intervals of a passage's numbers."""

from collections.abc import Iterable
from decimal import Decimal

from swarm.state.interval import Interval, total
from swarm.state.text.clauses import SentenceFigure

_THOUSAND = Decimal(1000)


def range_of(figure: SentenceFigure) -> Interval:
    """Basis points count as hundredths of a point."""
    claim, found = figure.claim, Interval.of(figure.claim)
    if claim.step == 1 and abs(claim.value) > 10 * _THOUSAND and not claim.value % _THOUSAND:
        wide = Interval.around(claim.value, _THOUSAND)  # "$211,000" is in thousands.
        found = Interval(min(found.low, wide.low), claim.value, max(found.high, wide.high))
    return found * Decimal("0.01") if claim.unit == "bps" else found


def total_of(figures: Iterable[SentenceFigure]) -> Interval:
    return total(map(range_of, figures))
