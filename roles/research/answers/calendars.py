"""Maps each source's fiscal periods to one timeline, so that "2023-Q3" can match "three months ended July 1".

A named year or quarter is fiscal, so where it lies depends on its source. A file's name may count differently again:
"2023 Q3.pdf" may hold what its text calls the third quarter of fiscal 2024.
"""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from msgspec import Struct

from swarm.state.facts import Sighting, by_source
from swarm.state.fiscal import year_names
from swarm.state.meaning import FORECAST
from swarm.state.period import FIRST_MONTH_NAMED_BY_END, FIRST_SURE_MONTH, Period, parse
from swarm.state.precompiled import compiled
from swarm.state.text.times import find_periods

_FAIR_SHARE = 4  # A report is about its latest period that has a quarter as many figures as its commonest.
_MANY = 50  # Figures, which it takes to outvote a stray date.
_TELLING = 500  # A figure of fewer steps than this may equal another by chance.
_ENOUGH = 3
_FEW = 10  # Figures, which may be a forecast's or a comparison's.
_SEAMS = compiled(r"_|\.(?=[a-z]{2,4}\b)|(?<=[a-z]{3})(?=[0-9])|(?<=[0-9])(?=q[1-4])", re.IGNORECASE)


class Moment(NamedTuple):
    end: int  # Months from the year 0 to the nearest end of a month.
    months: int  # 0 for a day.


class Calendar(Struct, frozen=True):
    """Shifts are the months by which a source's named periods end later than the calendar's."""

    shift: int
    filed_shift: int | None  # By the quarter in its name.
    end: int | None  # Of the period that it reports on.
    moments: frozenset[Moment]
    is_dated: bool  # Its own dates tell its shift.
    open_year: int | None  # The end of the year that an interim report covers a part of.
    is_guessed: bool  # Nothing shows what it calls a year that ends early in the calendar.

    def moment(self, period: Period) -> Moment:
        return moment_of(period, self.shift)


@lru_cache(maxsize=4096)
def moment_of(period: Period, shift: int = 0) -> Moment:
    end, months = (
        (parse(period.code) or period).end,
        period.months or 0,
    )  # By the calendar, as the shift counts from it.
    if period.is_named:
        return Moment(12 * end.year + end.month + shift, months)
    return Moment(12 * end.year + end.month - (end.day < 15), months)


def calendars_of(sightings: Sequence[Sighting], names: Mapping[str, str]) -> dict[str, Calendar]:
    """By source, for one owner. A source with no dates has the fiscal year of the others, if they agree on one."""
    sources = by_source(sightings)
    calendars = {source: _calendar(names.get(source, ""), found, 0) for source, found in sources.items()}
    shifts = {calendar.shift for calendar in calendars.values() if calendar.is_dated}
    if len(shifts) == 1 and (shift := shifts.pop()):
        undated = [source for source, calendar in calendars.items() if not calendar.is_dated]
        calendars |= {source: _calendar(names.get(source, ""), sources[source], shift) for source in undated}
    return calendars


def _calendar(name: str, sightings: Sequence[Sighting], assumed: int) -> Calendar:
    meanings = [s.claim.meaning for s in sightings if FORECAST not in s.claim.meaning.basis]
    periods = Counter(filter(None, (meaning.stated_period for meaning in meanings)))
    periods = periods or Counter(filter(None, (meaning.period for meaning in meanings)))
    dated, named = Counter[Moment](), Counter[Moment]()
    for period, count in periods.items():
        (named if period.is_named else dated)[moment_of(period)] += count
    filed = _filed_quarter(name)
    reported = _reported_end(dated, named)
    last_day = reported or (_main_end(dated) if dated.total() * 20 >= named.total() else None)
    shift, is_guessed = (assumed, True) if last_day is None else _shift(last_day, dated, named, filed, sightings)
    if last_day is not None and (shown := _shown_shift(last_day, sightings)) is not None:
        shift, is_guessed = shown, False
    moments = dated + Counter({Moment(end + shift, months): count for (end, months), count in named.items()})
    end = reported or _main_end(moments)
    if end is None and (in_name := _periods_in(name)):
        end = moment_of(in_name[0]).end
    filed_shift = None if filed is None or end is None else end - filed
    # A name that is over a year off the text, or between its quarters, names something else.
    is_plausible = filed_shift is not None and abs(filed_shift) < 12 and (filed_shift - shift) % 3 == 0
    filed_shift = filed_shift if is_plausible else None
    open_year = reported + (shift - reported) % 12 if reported and (shift - reported) % 12 else None
    return Calendar(shift, filed_shift, end, frozenset(moments), last_day is not None, open_year, is_guessed)


def _periods_in(name: str) -> list[Period]:
    spaced = _SEAMS.sub(" ", name)
    return [period for _, period in find_periods(spaced)]


def _filed_quarter(name: str) -> int | None:
    return next(
        (moment_of(period).end for period in _periods_in(name) if period.part and period.grain == "quarter"), None
    )


def _reported_end(dated: Counter[Moment], named: Counter[Moment]) -> int | None:
    """Of a set of accounts, which also dates what happened or falls due after them."""
    flows = Counter({moment: count for moment, count in dated.items() if moment.months})
    if flows.total() * _FAIR_SHARE > max(named.total(), dated.total(), _MANY):
        return _main_end(flows)
    if dated.total() < _MANY or not _is_annual(dated, named):
        return None
    [(month, _)] = Counter(moment.end % 12 for moment in dated.elements()).most_common(1)
    return _main_end(Counter({moment: count for moment, count in dated.items() if moment.end % 12 == month}))


def _is_annual(dated: Counter[Moment], named: Counter[Moment]) -> bool:
    lengths = Counter(moment.months == 12 for moment in (dated + named).elements() if moment.months)
    return lengths[True] > max(_FAIR_SHARE * lengths[False], _MANY)


def _main_end(moments: Counter[Moment]) -> int | None:
    ends = Counter[int]()
    for moment, count in moments.items():
        ends[moment.end] += count
    most = max(ends.values(), default=0)
    return max((end for end, count in ends.items() if count * _FAIR_SHARE >= most), default=None)


def _shown_shift(last_day: int, sightings: Sequence[Sighting]) -> int | None:
    """Where a source gives the same figures under the date that it reports on and under that period's name."""
    telling = [
        (period, abs(s.claim.value))
        for s in sightings
        if (period := s.claim.meaning.stated_period) and abs(s.claim.value) >= _TELLING * s.claim.step
    ]
    dated = {(value, p.months) for p, value in telling if not p.is_named and moment_of(p).end == last_day}
    shown = {(last_day - moment_of(p).end, value) for p, value in telling if p.is_named and (value, p.months) in dated}
    votes = Counter(shift for shift, _ in shown if -12 < shift < FIRST_MONTH_NAMED_BY_END)
    shift, count = max(votes.items(), key=lambda vote: vote[::-1], default=(None, 0))
    return shift if count >= max(_ENOUGH, _FAIR_SHARE * (votes.total() - count)) else None


def _shift(
    last_day: int, dated: Counter[Moment], named: Counter[Moment], filed: int | None, sightings: Sequence[Sighting]
) -> tuple[int, bool]:
    """With whether it is a guess."""
    month = _year_end(last_day, dated, named, filed) % 12
    if not 0 < month < FIRST_MONTH_NAMED_BY_END:
        return month and month - 12, False
    # Such a year is named after its start or after its end. Only the source can tell.
    for day, year in next(iter(year_names(sightings).values()), {}).items():
        return month if year < day.year else month - 12, False

    def current(shift: int) -> int:
        return sum(count for (end, months), count in named.items() if 0 <= end + shift - last_day < months)

    by_start, by_end = current(month), current(month - 12)
    is_guessed = min(by_start, by_end) * 2 + _FEW > max(by_start, by_end)
    if is_guessed and month >= FIRST_SURE_MONTH:
        return month - 12, False
    return month if by_start > by_end else month - 12, is_guessed


def _year_end(last_day: int, dated: Counter[Moment], named: Counter[Moment], filed: int | None) -> int:
    """The end of some fiscal year."""
    if _is_annual(dated, named) and dated.total() >= _MANY:
        return last_day
    if to_date := next((months for months in (9, 6) if dated[Moment(last_day, months)]), None):
        return last_day - to_date
    if dated[Moment(last_day, 12)] * 2 > dated[Moment(last_day, 3)] > 0:
        return last_day  # A last quarter, with its year.
    parts = Counter({moment: count for moment, count in named.items() if moment.months < 12})
    # A balance sheet compares with the end of the year before.
    balances = Counter({back: dated[Moment(last_day - back, 0)] for back in (12, 3, 6, 9)})
    [(back, count)] = balances.most_common(1)
    if dated[Moment(last_day, 3)] or parts.total() * 2 > named.total():
        if count * _FAIR_SHARE > dated[Moment(last_day, 0)] > 0 and (back < 12 or not (parts or filed)):
            return last_day - back
        stated = max(parts, key=lambda moment: (parts[moment], moment), default=Moment(filed or 0, 0)).end
        if stated or not dated[Moment(last_day, 12)]:
            return stated and last_day - stated
    if dated[Moment(last_day, 12)]:
        return last_day
    year = _main_end(named)
    return last_day if year is not None and -7 < last_day - year <= 0 else 0
