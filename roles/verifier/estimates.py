"""Finds the estimates in a table that have an interval, in their own cell or in the next columns."""

from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple

from swarm.roles.verifier.series import Series, SeriesFigure, SeriesItem
from swarm.state.interval import Interval, exactly
from swarm.state.lang import patterns

words = patterns("tables")
said = patterns("relations")

_ASIDE = Decimal("0.05")  # Of an interval's width. The estimates of some methods lie a little to one side.


class Estimate(NamedTuple):
    item: SeriesItem
    track: int
    point: SeriesFigure
    ends: tuple[SeriesFigure, ...]  # One range, or its two ends.
    low: Interval
    high: Interval

    @property
    def figures(self) -> tuple[int, ...]:
        return tuple(sorted(term.index for term in (self.point, *self.ends)))

    @property
    def is_inside(self) -> bool:
        return self.low.low <= self.point.interval.high and self.point.interval.low <= self.high.high

    def middle(self, *, geometric: bool) -> Interval | None:
        if not geometric:
            return (self.low + self.high).over(exactly(2))
        product = self.low.times(self.high)
        return Interval(product.low.sqrt(), product.value.sqrt(), product.high.sqrt()) if self.low.low > 0 else None

    def off_centre(self, *, geometric: bool) -> Decimal:
        """By which part of its width, beyond rounding."""
        middle, width = self.middle(geometric=geometric), self.high.value - self.low.value
        return max(middle.gap(self.point.interval), Decimal(0)) / width if middle and width > 0 else Decimal(1)

    def is_centred(self, *, geometric: bool) -> bool:
        return self.off_centre(geometric=geometric) <= _ASIDE


def estimates_in(series: Series) -> Iterator[Estimate]:
    labels = [track.label for track in series.tracks]
    named = [bool(words.interval.search(label)) for label in labels]
    split = [t for t in range(1, len(labels) - 1) if said.lower.search(labels[t]) and said.upper.search(labels[t + 1])]
    for item in series.items:
        for track, terms in item.compound.items():
            *before, ends = terms
            point = before[0] if before else None
            if not before and named[track] and not named[track - 1]:
                point = item.terms.get(track - 1)
            about = f"{labels[track]} {item.label} {series.context}"
            if not point or ends.value_to is None or said.count_and_range.search(about):
                continue
            # A count may have the interval of its percentage.
            if ends.percent <= point.percent and point.scale == ends.scale and "whole" not in {t.part for t in terms}:
                low, high = (Interval.around(end, ends.step) for end in sorted((ends.value, ends.value_to)))
                yield Estimate(item, track - (not before), point, (ends,), low, high)
        for track in split:
            point, low_end, high_end = (item.terms.get(t) for t in (track - 1, track, track + 1))
            if point and low_end and high_end and (named[track] or named[track + 1]):
                yield Estimate(item, track - 1, point, (low_end, high_end), low_end.interval, high_end.interval)
