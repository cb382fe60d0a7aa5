"""Parses the periods of a question, including relative ones such as "latest" or "over time"."""

import re

from msgspec import Struct

from swarm.roles.research.answers.vocabulary import PACK, PATTERNS
from swarm.state.document import Span
from swarm.state.lang import lexicon
from swarm.state.period import Period, year_named
from swarm.state.precompiled import compiled
from swarm.state.text.language import language_of
from swarm.state.text.normal_form import blanked
from swarm.state.text.notation import Notation
from swarm.state.text.quantities.numerals import count_in
from swarm.state.text.times import Time, find_periods, find_times

_PHRASES = ("recent", "year_on_year", "series", "one_before", "latest", "to_date")  # The more specific first.
_LENGTHS = {n: compiled(PACK.source(key), re.I) for n, key in ((3, "quarterly"), (12, "yearly"), (1, "monthly"))}
_UP_TO = compiled(rf" ?(?:{PACK.source('up_to')}|[-–—~]) ?", re.IGNORECASE)
_SINCE, _BETWEEN, _DUE = (compiled(f"{PACK.source(key)}$", re.I) for key in ("since", "between", "before_a_due_date"))
_FISCAL = compiled(PACK.source("fiscal"), re.IGNORECASE)
_LOWER_MONTH = compiled(rf"{lexicon('time').whole('months')}(?=\.? [0-9])")
_ANY_YEAR = year_named(2000)


class Asked(Struct, frozen=True):
    """One period. With neither `period` nor `quarter` it is the latest."""

    said: str
    period: Period | None = None
    quarter: int | None = None  # Of no year in particular.
    months: int | None = None


class When(Struct, frozen=True):
    periods: tuple[Asked, ...]
    before: tuple[Asked, ...]  # Each lies `months` before the first period, or one period if that is None.
    series: bool  # Other periods are wanted too.
    between: bool  # Those from the first period to the last, or to the latest if there is only one.
    reach: int | None  # Those of this many months up to the latest.
    months: int | None  # The length that a series should have.
    to_date: bool
    fiscal: bool  # Years are as the source's text counts them, and not as its name does.


def when_of(question: str) -> tuple[When, str]:
    """With the rest of the question, which must be folded."""
    notation = Notation(language=language_of(question))
    text = _LOWER_MONTH.sub(lambda month: month[0].title(), question)
    named = [
        (span, period) for span, period in find_periods(text, None, notation) if not _DUE.search(text, 0, span.start)
    ]
    times = find_times(text, notation)
    earlier = [time.span for time in times if time.relation == "before"]
    rest = blanked(text, [*(span for span, _ in named), *earlier])
    found: dict[str, list[str]] = {}
    for kind in _PHRASES:
        spans = [Span(*said.span()) for said in getattr(PATTERNS, kind).finditer(rest)]
        found[kind], rest = [span.of(text) for span in spans], blanked(rest, spans)
    quarters = [time for time in times if "quarter" in time.groups and time.span.of(rest) == time.span.of(text)]
    rest = blanked(rest, [time.span for time in quarters])

    periods = _with_quarters([Asked(span.of(text), period) for span, period in named], quarters, text)
    if not periods:
        periods = [Asked(said, months=_length(said)) for said in found["latest"][:1]]
    before = [Asked(said, months=_length(said)) for said in found["one_before"]]
    before += [Asked(said, months=12) for said in found["year_on_year"]]
    for said in (span.of(text) for span in earlier):
        is_latest = not periods and PATTERNS.last_year.fullmatch(said)
        (periods if is_latest else before).append(Asked(said, months=12 if _LENGTHS[12].search(said) else None))
    series = [*found["recent"], *found["series"]]
    months = next(filter(None, map(_length, series)), None)
    reach = next((count_in(said, notation.language) * (months or 12) for said in found["recent"]), None)
    between = bool(named) and _is_range(text, [span for span, _ in named])
    is_fiscal = _FISCAL.search(question) is not None
    when = When(tuple(periods), tuple(before), bool(series), between, reach, months, bool(found["to_date"]), is_fiscal)
    return when, " ".join(rest.split())


def _is_range(text: str, spans: list[Span]) -> bool:
    if len(spans) == 1:
        return bool(_SINCE.search(text, 0, spans[0].start) or PATTERNS.onwards.match(text, spans[0].end))
    return bool(_UP_TO.fullmatch(text, spans[0].end, spans[1].start) or _BETWEEN.search(text, 0, spans[0].start))


def _with_quarters(periods: list[Asked], bare: list[Time], text: str) -> list[Asked]:
    """In "Q1 and Q2 2023" both are of 2023, and "the first quarter" with "in 2023" is not that whole year."""
    named = [asked.period for asked in periods if asked.period]
    if not bare or not all(period.is_named for period in named):
        return periods  # "The first quarter ended July 1, 2023" is one period.
    year = named[0].whole_year if named else None
    quarters = [
        Asked(time.span.of(text), period) if year else Asked(time.span.of(text), quarter=period.end.month // 3)
        for time in bare
        if (period := time.resolve(year or _ANY_YEAR))
    ]
    return [*quarters, *(asked for asked in periods if asked.period != year)]


def _length(said: str) -> int | None:
    return next((months for months, pattern in _LENGTHS.items() if pattern.search(said)), None)
