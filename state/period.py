"""`Period`, the time that a figure belongs to. Each has one code, which `result.json` shows:

    2023            a calendar or fiscal year        2023-07         a month
    2023-Q3         a quarter                        2023-07-01      a day, or a balance on that day
    2023-H1         a half                           2023-07-01/9M   the nine months that ended on that day

A year that ends from June to December is named after the year in which it ends. One that ends earlier is named after
either year, depending on who reports it, so it keeps its date: 2024-02-03/12M.
"""

from calendar import monthrange
from datetime import date, timedelta
from functools import lru_cache, total_ordering
from typing import Literal

import msgspec
from msgspec.structs import replace

from swarm.state.precompiled import compiled

Grain = Literal["day", "month", "quarter", "half", "year", "months", "weeks"]

FIRST_MONTH_NAMED_BY_END = 6
FIRST_SURE_MONTH = 3  # Only years that end in January or February are commonly named after their start.
_GRAINS: dict[int, Grain] = {1: "month", 3: "quarter", 6: "half", 12: "year"}
_DAYS_IN_MONTH = 30.44
_CODE = compiled(
    r"(?P<year>[12][0-9]{3})(?:-(?P<kind>[QH])(?P<part>[1-4])|-(?P<month>[0-9]{2})(?:-(?P<day>[0-9]{2}))?)?"
    r"(?:/(?P<count>[1-9][0-9]?)(?P<of>[MW]))?"
)


@total_ordering
class Period(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True, gc=False):
    """Two are equal if their codes are, whatever their sources call them. They sort by year, and then by code."""

    code: str
    grain: Grain
    year: int  # That it is named after, or in which it ends.
    start: date  # These two follow the calendar, unless the source tells when its fiscal year ends.
    end: date
    name: str = ""  # The source's own words for it.

    def __str__(self) -> str:
        return self.code

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Period) and self.code == other.code

    def __hash__(self) -> int:
        return hash(self.code)

    def __lt__(self, other: "Period") -> bool:
        return self.code < other.code

    @property
    def months(self) -> int | None:
        """How long it is. None for a day."""
        return None if self.is_day else round(((self.end - self.start).days + 1) / _DAYS_IN_MONTH)

    @property
    def weeks(self) -> int:
        return ((self.end - self.start).days + 1) // 7

    @property
    def is_day(self) -> bool:
        return self.grain == "day"

    @property
    def is_named(self) -> bool:
        """Whether it is a year or a part of one with no date, which may be fiscal."""
        return not _parts(self.code)["month"]

    @property
    def is_year(self) -> bool:
        """Whether it is a year with no date."""
        return self.grain == "year" and self.is_named

    @property
    def has_day(self) -> bool:
        """Whether the source gives the day on which it ends."""
        return bool(_parts(self.code)["day"])

    @property
    def part(self) -> int | None:
        """Which quarter or half of its year it is named as."""
        return int(part) if (part := _parts(self.code)["part"]) else None

    @property
    def ends_early(self) -> bool:
        """Whether it is or ends on a day from January to May, so that its year may go by the name of the one before."""
        return self.has_day and self.end.month < FIRST_MONTH_NAMED_BY_END

    @property
    def whole_year(self) -> "Period":
        return year_named(self.year)

    @property
    def last_day(self) -> "Period":
        return day_of(self.end)

    def shifted(self, years: int) -> "Period":
        """The same part of another year."""
        code = f"{self.year + years}{self.code.removeprefix(str(self.year))}"
        return (parse(code) or parse(code.replace("-02-29", "-02-28")) or self) if years else self

    def called(self, name: str) -> "Period":
        return replace(self, name=name)

    def in_year_ending(self, month: int | None) -> "Period":
        """With the dates that its name has in a fiscal year that ends in that month."""
        if not (month and FIRST_SURE_MONTH <= month < 12 and self.is_named):
            return self
        plain = parse(self.code) or self
        start, end = (_month_end(day.year, day.month + month - 12) for day in (plain.start, plain.end))
        return replace(self, start=start.replace(day=1), end=end)

    def is_same(self, other: "Period") -> bool:
        """Whether two codes certainly mean one period. A quarter may be fiscal, so it never equals dated months."""
        return self == other or (self.grain == other.grain == "year" and self.by_its_end == other.by_its_end)

    @property
    def by_its_end(self) -> "Period":
        """One period for twelve months and the day that they end on, and for a year and 31 December."""
        if not (self.has_day and self.grain in ("day", "year")):
            return self
        return self.whole_year if (self.end.month, self.end.day) == (12, 31) else self.last_day

    def ends_in(self, other: "Period") -> bool:
        """Whether `other` is this period, or names the year, the month or the day in which it ends."""
        if self == other or other.is_year:
            return self.year == other.year
        is_dated = self.has_day if other.is_day else other.grain == "month" and not self.is_named
        return is_dated and other.start <= self.end <= other.end

    def may_be(self, other: "Period") -> bool:
        """A day, a fiscal year and the twelve months to that day all go by the year."""
        if self.year != other.year:
            return False
        if self.part and other.part:
            return self == other
        if not (self.is_named or other.is_named):
            is_open = "day" in (self.grain, other.grain)
            return self.end.month == other.end.month and (self.months == other.months or is_open)
        return (self.months or 12) == (other.months or 12)


@lru_cache(maxsize=4096)
def _parts(code: str) -> dict[str, str | None]:
    found = _CODE.fullmatch(code)
    return found.groupdict() if found else {}


@lru_cache(maxsize=4096)
def parse(code: str | None) -> Period | None:
    """None if it is no code, or names a day that does not exist."""
    if not (code and (parts := _parts(code))):
        return None
    year, part, month, day, count = (int(parts[key] or 0) for key in ("year", "part", "month", "day", "count"))
    size = {"Q": 3, "H": 6}.get(parts["kind"] or "", 1 if month else 12)
    last = month if parts["month"] else part * size or (count if parts["of"] == "M" else 0) or 12
    if not 1 <= last <= 12 or (parts["day"] and not 1 <= day <= monthrange(year, month)[1]):
        return None
    end = date(year, last, day) if day else _month_end(year, last)
    if parts["of"] == "W":
        return Period(code=code, grain="weeks", year=year, start=end - timedelta(weeks=count, days=-1), end=end)
    if day and not count:
        return Period(code=code, grain="day", year=year, start=end, end=end)
    size = count or size
    before = _month_end(year, last - size)
    before = before if end == _month_end(year, last) else before.replace(day=min(day, before.day))
    return Period(code=code, grain=_GRAINS.get(size, "months"), year=year, start=before + timedelta(1), end=end)


def _month_end(year: int, month: int) -> date:
    """`month` may lie before 1 or after 12."""
    year, month = year + (month - 1) // 12, (month - 1) % 12 + 1
    return date(year, month, monthrange(year, month)[1])


def _known(code: str) -> Period:
    period = parse(code)
    assert period, code
    return period


def year_named(year: int) -> Period:
    return _known(str(year))


def day_of(day: date) -> Period:
    return _known(day.isoformat())


def year_end(year: int) -> Period:
    return day_of(date(year, 12, 31))


def ending(end: Period, months: int) -> Period | None:
    """So many months up to a day or a month. Twelve that end late in the calendar go by their year."""
    if months == 12 and end.end.month >= FIRST_MONTH_NAMED_BY_END:
        return replace(end.whole_year, start=_known(f"{end}/12M").start, end=end.end)
    return parse(f"{end}/{months}M")


def between(opening: Period | None, closing: Period) -> Period:
    """The period from one balance to the next. Where that cannot be told, it is taken for a year."""
    if not closing.is_day:
        return closing.whole_year
    months = 12
    if opening and opening.is_day and opening < closing:
        months = round((closing.end - opening.end).days / _DAYS_IN_MONTH)
    return ending(closing, months) or closing
