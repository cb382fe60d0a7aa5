"""Scores a figure's period against those of a question."""

from collections.abc import Iterator, Mapping
from functools import cache

from msgspec import Struct

from swarm.roles.research.answers.asked_periods import Asked, When
from swarm.roles.research.answers.calendars import Calendar, Moment, moment_of
from swarm.state.period import Period

ASKED = 1.0
OF_A_SERIES = 0.85
TO_DATE = 0.7  # The year up to the quarter that was asked for, which is all that a cash flow statement has.
COMPARED = 0.69  # What the report on the period that was asked for sets beside it.
UNDATED = 0.6
ASIDE = 0.45  # Only for want of better, or to fill out a broad answer.
_WEEK = 7


class Target(Struct, frozen=True):
    said: str | None  # None if the question does not name it.
    ends: Mapping[str, int]  # By source.
    months: int | None  # None for any length.
    dated: Period | None = None  # If the question gives its date.


class PeriodScorer:
    """For the sources about one company or place."""

    def __init__(self, when: When, calendars: Mapping[str, Calendar], *, compares: bool) -> None:
        self._when, self._calendars = when, calendars
        self._is_open = when.series or not (when.periods or when.before)
        self.is_pointed = not self._is_open
        self._compares = compares or bool(when.before)
        self.is_comparing = self._is_open or self._compares
        self._last = self._latest(when.months) or self._latest(None)
        self.targets = list(self._targets())
        self.of = cache(self._of)

    def distance(self, source: str, period: Period | None) -> int:
        """In months, between its end and length and those that were asked for."""
        target = self.targets[0]
        if period is None or source not in target.ends:
            return 12
        end, months = self._calendars[source].moment(period)
        return abs(end - target.ends[source]) + abs(months - target.months if months and target.months else 0)

    def _of(self, source: str, period: Period | None) -> tuple[float, Target | None, Moment | None]:
        return *self._fit(source, period), self._calendars[source].moment(period) if period else None

    def _fit(self, source: str, period: Period | None) -> tuple[float, Target | None]:
        """0 if it is of no use. With the target that it states, if any."""
        calendar = self._calendars[source]
        is_home = any(target.ends.get(source) == calendar.end for target in self.targets)
        if period is None:
            return UNDATED if is_home or (self._is_open and not self._when.periods) else 0, None
        end, months = calendar.moment(period)
        if self._when.reach and end <= (self._last or end) - self._when.reach:
            return 0, None
        best: tuple[float, Target | None] = self._other(source, end, months, is_home), None
        for target in self.targets:
            fit = self.stating(target, source, period)
            if fit > best[0]:
                best = fit, target if fit >= TO_DATE else None
        return best

    def stating(self, target: Target, source: str, period: Period) -> float:
        end, months = self._calendars[source].moment(period)
        if (wanted := target.ends.get(source)) is None:
            return 0
        if (dated := target.dated) and not period.is_named:
            if dated.has_day:
                is_there = period.has_day and period.end == dated.end
            else:
                is_there = (period.year, period.end.month) == (dated.year, dated.end.month)
            if is_there and (not months or not target.months or months == target.months):
                return ASKED if months in (0, 3, target.months) else OF_A_SERIES
            if dated.has_day and not is_there:
                return 0
        # Twelve weeks that end in the middle of a month may be counted to either end of it.
        is_midway = period.has_day and abs(end - wanted) == 1 and abs(period.end.day - 15) < _WEEK and months > 1
        if end != wanted and not is_midway:
            return ASIDE if target.said and months and 0 < wanted - end <= (target.months or 0) - months else 0
        if self._when.to_date and months > 3:
            return ASKED
        if not months or months == target.months:
            return OF_A_SERIES if self._when.to_date and months else ASKED
        if not target.months:
            return OF_A_SERIES if months in (6, 9) else ASKED
        return TO_DATE if target.months == 3 and months in (6, 9) else ASIDE

    def _other(self, source: str, end: int, months: int, is_home: bool) -> float:
        when, calendar = self._when, self._calendars[source]
        lengths = {0, *(target.months for target in self.targets)}
        is_alike = months in lengths or (None in lengths and months not in (6, 9))
        ends = [target.ends[source] for target in self.targets if source in target.ends]
        if when.between and ends:
            is_within = min(ends) <= end and (len(ends) == 1 or end <= max(ends))
            return 0 if not is_within else OF_A_SERIES if is_alike else ASIDE
        if when.series and when.periods and when.periods[0].period and when.months and ends:
            # "By quarter in 2023" stays within that year.
            length = self.targets[0].months or 0
            if when.months < length:
                return ASKED if months in (0, when.months) and 0 <= ends[0] - end < length else 0
        if self._is_open:
            return (OF_A_SERIES if end != calendar.end else ASKED) if is_alike else ASIDE
        if self._compares and is_home and calendar.end is not None and end < calendar.end:
            return COMPARED if is_alike else ASIDE
        return 0

    def _targets(self) -> Iterator[Target]:
        when = self._when
        periods = when.periods
        if not periods and when.before:
            shortest = when.before[0].months if self._latest(3) is None or when.before[0].months != 12 else None
            periods = (Asked("", months=shortest),)
        targets = [self._target(asked) for asked in periods]
        yield from targets
        for asked in when.before:
            first = targets[0]
            back = asked.months or first.months or (3 if self._latest(3) == self._latest(None) else 12)
            yield Target(asked.said, {source: end - back for source, end in first.ends.items()}, first.months)
        if not targets:
            ends = {source: calendar.end for source, calendar in self._calendars.items() if calendar.end is not None}
            yield Target(None, ends, when.months)

    def _target(self, asked: Asked) -> Target:
        if asked.period:
            return self._named(asked.said, asked.period)
        if asked.quarter:
            ends = [
                end
                for calendar in self._calendars.values()
                for end, months in calendar.moments
                if months == 3 and (end - calendar.shift) % 12 == 3 * asked.quarter % 12
            ]
            return Target(asked.said, dict.fromkeys(self._calendars, max(ends)) if ends else {}, 3)
        latest = self._latest(asked.months)
        return Target(
            asked.said or None, {} if latest is None else dict.fromkeys(self._calendars, latest), asked.months
        )

    def _named(self, said: str, period: Period) -> Target:
        end, months = moment_of(period)
        if not period.is_named:
            return Target(said, dict.fromkeys(self._calendars, end), months, period)
        own = {source: end + calendar.shift for source, calendar in self._calendars.items()}
        filed = {
            source: own[source] if calendar.filed_shift is None else end + calendar.filed_shift
            for source, calendar in self._calendars.items()
        }
        readings = (own, filed) if self._when.fiscal else (filed, own)
        # A source that reports on the period says more than one that only compares with it.
        for is_there in (
            lambda calendar, end: calendar.end == end,
            lambda calendar, end: any(moment.end == end for moment in calendar.moments),
        ):
            for ends in readings[: 1 if self._when.fiscal else 2]:
                there = [
                    ends[source] for source, calendar in self._calendars.items() if is_there(calendar, ends[source])
                ]
                if there:  # Names may count differently from one file to the next, so one reading holds for all.
                    return Target(said, dict.fromkeys(self._calendars, max(there, key=there.count)), months)
        return Target(said, readings[0], months)

    def _latest(self, months: int | None) -> int | None:
        """The last end of a period of that length. Forecasts and due dates lie after their source's own end."""
        return max(
            (
                moment.end
                for calendar in self._calendars.values()
                for moment in calendar.moments
                if months in (None, moment.months) and moment.end <= (calendar.end or 0)
            ),
            default=None,
        )
