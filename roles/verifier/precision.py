"""Adjusts a table's rounding intervals: wider for rounded or translated figures, and exact for counts."""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import islice

from swarm.roles.verifier.series import Series, SeriesFigure, SeriesItem
from swarm.state.document import Unit
from swarm.state.interval import Interval
from swarm.state.lang import patterns
from swarm.state.text.currencies import is_currency

words = patterns("tables")
said = patterns("relations")

_BASES = tuple(map(Decimal, (1000, 100, 50, 10, 5)))
_MIN_ROUND = 8  # So many counts are not all multiples of five by chance.
_MIN_TRANSLATED = 3
_SAMPLE = 60


def widen(series: Series, unit: Unit) -> None:
    """Give the terms of a series of rows the rounding that their source declares, or that they show."""
    terms = [term for item in series.items for term in item.terms.values()]
    _round_counts(terms, is_declared=unit.notation.rounding == "rounded" or bool(said.estimate.search(series.context)))
    if unit.notation.rounding == "truncated" or patterns("source").truncated.search(series.context):
        for term in terms:
            term.play *= 2
    # A translated column has the rounding of its original, at the same rate.
    for original, track, rate in list(translations(series)):
        for item in series.items:
            if (first := item.terms.get(original)) and (second := item.terms.get(track)) and not second.percent:
                second.play += rate.value * first.play * (rate.value * first.step > second.step)


def _round_counts(terms: Sequence[SeriesFigure], *, is_declared: bool) -> None:
    """Statisticians round counts to 5 or 100. Round sums of money are more often a budget, which adds up exactly."""
    counts = [term for term in terms if term.value and term.step == 1 and not term.percent]
    if len(counts) < _MIN_ROUND or not (is_declared or not any(is_currency(term.unit) for term in counts)):
        return
    if base := next((base for base in _BASES if not any(term.value % base for term in counts)), None):
        for term in counts:
            term.play = base


def translations(series: Series) -> Iterator[tuple[int, int, Interval]]:
    """Each column that is an earlier one in another currency: the two tracks, and the rate between them as printed."""
    for track in range(1, len(series.tracks)):
        for original in range(track - 1, max(-1, track - 4), -1):
            if rate := _rate(series, original, track):
                yield original, track, rate
                break


def _rate(series: Series, original: int, track: int) -> Interval | None:
    both = ((a, b) for item in series.items if (a := item.terms.get(original)) and (b := item.terms.get(track)))
    pairs = [(a, b) for a, b in islice(both, _SAMPLE) if abs(a.value) > 20 * a.step and not (a.percent or a.per_share)]
    if len(pairs) < _MIN_TRANSLATED or not any(a.unit != b.unit and is_currency(b.unit) and a.unit for a, b in pairs):
        return None
    rates = [rate for a, b in pairs if (rate := _loosely(b).over(_loosely(a)))]
    middle = sorted(rates, key=lambda rate: rate.value)[len(rates) // 2]
    alike = [rate for rate in rates if rate.meets(middle)]
    return min(alike, key=lambda rate: rate.width) if 4 * len(alike) >= 3 * len(rates) else None


def _loosely(term: SeriesFigure) -> Interval:
    return abs(Interval.around(term.value, 2 * term.step))


def is_exact(series: Series, total: SeriesItem, track: int, terms: Sequence[SeriesFigure], unit: Unit) -> bool:
    """People and things are counted, and an invoice is added up as it is printed."""
    about = f"{series.context} {total.label} {series.tracks[track].label}"
    if unit.notation.rounding or said.estimate.search(about) or any(t.scale != 1 or t.percent for t in terms):
        return False
    if all(term.step == term.play == 1 and not is_currency(term.unit) for term in terms):
        return bool(said.counted.search(about)) and not words.percent.search(f"{about} {series.head}")
    heads = f"{about} {series.head} {unit.text[: unit.body.start]}"
    return all(term.play <= Decimal("0.01") for term in terms) and bool(said.invoice.search(heads))
