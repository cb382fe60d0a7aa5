"""One timeline for all sources, on which "2023-Q3" and "three months ended July 1, 2023" can be the same period.

A named year or quarter is fiscal, so where it lies depends on its source. A file's name may count differently again:
"2023 Q3.pdf" may hold what its text calls the third quarter of fiscal 2024.
"""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from swarm.state.facts import Sighting, by_source
from swarm.state.fiscal import year_names
from swarm.state.text.times import find_periods, months_in

_FAIR_SHARE = 4  # A report is about its latest period that has a quarter as many figures as its commonest.
_LAST_EARLY_MONTH = 5
_SEAMS = re.compile(r"_|\.(?=[a-z]{2,4}\b)|(?<=[a-z]{3})(?=[0-9])|(?<=[0-9])(?=q[1-4])", re.IGNORECASE)
_PARTS = re.compile(r"([0-9]{4})(?:-([QH])([1-4])|-([0-9]{2})(?:-([0-9]{2}))?)?(/.*)?")


class Moment(NamedTuple):
    end: int  # Months from the year 0 to the nearest end of a month.
    months: int  # 0 for a day.


@dataclass(frozen=True)
class Calendar:
    """Shifts are the months by which a source's named periods end later than the calendar's."""

    shift: int
    filed_shift: int | None  # By the quarter in its name.
    end: int | None  # Of the period that it reports on.
    moments: frozenset[Moment]
    is_dated: bool  # Its own dates tell its shift.

    def moment(self, period: str) -> Moment:
        return moment_of(period, self.shift)


@lru_cache(maxsize=4096)
def moment_of(period: str, shift: int = 0) -> Moment:
    if not (found := _PARTS.fullmatch(period)):
        return Moment(12 * int(period[:4]) + 12 + shift, 12)
    year, kind, number, month, day, _ = found.groups()
    months = months_in(period) or 0
    if month:
        return Moment(12 * int(year) + int(month) - (day is not None and int(day) < 15), months)
    return Moment(12 * int(year) + (int(number) * months if kind else months) + shift, months)


def is_named(period: str) -> bool:
    """Whether it is a year or a part of one, and has no date."""
    return not period[5:7].isdigit()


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
    periods = Counter(s.claim.period for s in sightings if s.claim.period and s.claim.basis != "forecast")
    dated, named = Counter[Moment](), Counter[Moment]()
    for period, count in periods.items():
        (named if is_named(period) else dated)[moment_of(period)] += count
    filed = _filed_quarter(name)
    last_day = _main_end(dated) if dated.total() * 20 >= named.total() else None
    shift = assumed if last_day is None else _shift(last_day, dated, named, filed, sightings)
    moments = dated + Counter({Moment(end + shift, months): count for (end, months), count in named.items()})
    end = _main_end(moments)
    if end is None and (in_name := _periods_in(name)):
        end = moment_of(in_name[0]).end
    filed_shift = None if filed is None or end is None else end - filed
    # A name that is over a year off the text, or between its quarters, names something else.
    is_plausible = filed_shift is not None and abs(filed_shift) < 12 and (filed_shift - shift) % 3 == 0
    return Calendar(shift, filed_shift if is_plausible else None, end, frozenset(moments), last_day is not None)


def _periods_in(name: str) -> list[str]:
    spaced = _SEAMS.sub(" ", name)
    return [period for _, period in find_periods(spaced)]


def _filed_quarter(name: str) -> int | None:
    return next((moment_of(period).end for period in _periods_in(name) if period[5:6] == "Q"), None)


def _main_end(moments: Counter[Moment]) -> int | None:
    ends = Counter[int]()
    for moment, count in moments.items():
        ends[moment.end] += count
    most = max(ends.values(), default=0)
    return max((end for end, count in ends.items() if count * _FAIR_SHARE >= most), default=None)


def _shift(
    last_day: int, dated: Counter[Moment], named: Counter[Moment], filed: int | None, sightings: Sequence[Sighting]
) -> int:
    month = _year_end(last_day, dated, named, filed) % 12
    if not 0 < month <= _LAST_EARLY_MONTH:
        return month and month - 12
    # Such a year is named after its start or after its end. Only the source can tell.
    for day, year in next(iter(year_names(sightings).values()), {}).items():
        return month if year < day[:4] else month - 12

    def current(shift: int) -> int:
        return sum(count for (end, months), count in named.items() if 0 <= end + shift - last_day < months)

    return month if current(month) > current(month - 12) else month - 12


def _year_end(last_day: int, dated: Counter[Moment], named: Counter[Moment], filed: int | None) -> int:
    """The end of some fiscal year."""
    if to_date := next((months for months in (9, 6) if dated[Moment(last_day, months)]), None):
        return last_day - to_date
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
