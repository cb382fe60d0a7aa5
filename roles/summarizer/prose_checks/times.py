"""Checks the periods that a sentence names."""

import re
from collections.abc import Iterator, Sequence

from swarm.roles.summarizer.prose_checks import words
from swarm.state.document import Span
from swarm.state.facts import Fact
from swarm.state.lang import DEFAULT
from swarm.state.period import Period, year_named
from swarm.state.precompiled import compiled
from swarm.state.text.quantities.numerals import count_in
from swarm.state.text.times import Time, find_periods, find_times

_PARTS = ("quarter", "half", "month", "quarters")
_LENGTHS = [compiled(source, re.IGNORECASE) for source in words.PACK.each("length")]
_QUARTERLY = words.anywhere("quarterly")
_ANY_YEAR = year_named(2000)


def times_in(text: str, figures: Sequence[Span], facts: Sequence[Fact]) -> list[Time]:
    """Periods, parts of a year such as "the third quarter", and lengths such as "nine months"."""
    times = [Time(span, period) for span, period in find_periods(text) if not any(f.holds(span) for f in figures)]
    for time in _parts(text):
        is_duration = time.span in figures and not any(names(time, fact, text) for fact in facts)
        if not is_duration and not any(t.span.start < time.span.end and time.span.start < t.span.end for t in times):
            times.append(time)
    return sorted(times, key=lambda time: time.span.start)


def meant(time: Time) -> Period | None:
    """A part of a year is put in one year, so that two of them can be compared."""
    return None if "count" in time.groups else time.resolve(_ANY_YEAR)


def names(time: Time, fact: Fact, text: str) -> bool:
    """Whether this mention can stand for the fact's period. A year alone cannot stand for one of its quarters."""
    if fact.value is None:
        quoted = times_in(fact.evidence[0].quote, (), ())
        return any(_identity(said) == _identity(time) for said in quoted)
    if not (period := fact.meaning.stated_period):
        return False
    if (said := time.period) is None:
        return _has_part(period, time)
    printed = time.span.of(text)
    # "The year ended June 30, 2023" has the code 2023, which says nothing for the 30.
    if printed.isascii() and not _numbers(printed) <= _numbers(period.code) | {period.year % 100}:
        return said.is_same(period) and printed.casefold() in fact.evidence[0].quote.casefold()
    if said.is_same(period):
        return True
    if not period.ends_in(said):
        return False
    if period.is_day or period.grain == "year":
        return True
    has_length = not period.part and (period.has_day or period.grain != "month")
    is_quarter = has_length and period.grain == "quarter" and bool(_QUARTERLY.search(text))
    return is_quarter or any(_has_part(period, p) and (not has_length or "count" in p.groups) for p in _parts(text))


def are_alike(a: Fact, b: Fact) -> bool:
    """Whether both are dated, by periods of one length. Only such figures can be compared over time."""
    first, second = a.meaning.stated_period, b.meaning.stated_period
    return bool(first and second and _shape(first) == _shape(second))


def _shape(period: Period) -> tuple[object, ...]:
    return period.grain, period.weeks if period.grain == "weeks" else period.months, bool(period.part)


def _identity(time: Time) -> tuple[object, ...]:
    return time.period, meant(time), time.groups.get("count"), "weeks" in time.groups


def _numbers(text: str) -> set[int]:
    return {int(digits) for digits in re.findall(r"[0-9]+", text)}


def _has_part(period: Period, time: Time) -> bool:
    if count := time.groups.get("count"):
        is_weeks = period.grain == "weeks"
        length = period.weeks if is_weeks else period.months
        return not period.part and is_weeks == ("weeks" in time.groups) and length == int(count)
    part = time.resolve(period.whole_year)
    return bool(part and period.ends_in(part))


def _parts(text: str) -> Iterator[Time]:
    for time in find_times(text):
        if not time.relation and time.groups.keys() & _PARTS:
            yield time
    for found in (found for pattern in _LENGTHS for found in pattern.finditer(text)):
        count = {"count": str(count_in(found["count"], DEFAULT))}
        yield Time(Span(*found.span()), groups=count | ({"weeks": found["weeks"]} if found["weeks"] else {}))
