"""The date and period parser, which also finds relative times such as "last year".

The forms are in each pack's `time.toml`. They say what they found by the names of their groups, and a name may have a
suffix such as `_b`, so that one form can have it twice:

    year, short          four digits or two           second     the other half of 2022/23, or the month of 2023-12
    month, day           by name or number            a, b       of a date such as 03/04/2023
    quarter, half        by name or number            first      the month that a range starts in, with first_year
    count, length        months up to the date        weeks      the count is of weeks
    first_months         from the start of the year   quarters   the same in quarters
    closing              the last day of it           calendar   its months may go by the name of a quarter or a half
    just_before          the quarter or month before

A form with no year has one of the groups of `Relation`, or else names a part of the year that is being spoken of.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache, lru_cache
from typing import Literal, get_args

from swarm.state.document import Span
from swarm.state.lang import lexicon
from swarm.state.period import Period, ending, parse, year_end
from swarm.state.precompiled import compiled
from swarm.state.text.normal_form import fold
from swarm.state.text.notation import PLAIN, Notation
from swarm.state.text.quantities import scan
from swarm.state.text.quantities.numerals import number_words

Relation = Literal["before", "next", "same", "this_year", "this_quarter", "opening", "unknown"]

_Groups = Mapping[str, str]
_WEEKS_IN_MONTHS = {12: 3, 13: 3, 14: 3, 26: 6, 27: 6, 39: 9, 40: 9, 52: 12, 53: 12}
_CALENDAR_PARTS = {(1, 12): "", (1, 6): "-H1", (7, 12): "-H2"} | {(3 * n - 2, 3 * n): f"-Q{n}" for n in range(1, 5)}
_FORMS = ("dates", "split_years", "parts", "numeric", "years")
_SUFFIX = compiled(r"_[b-z]$")
_FOUR_DIGITS = compiled("(?=((?:19|20)[0-9]{2}))")
_MAY_HAVE_YEAR = compiled(r"[0-9][0-9]|[^\x00-\u33ff]{4}")
_SLASHED = compiled(r"(?<![0-9/-])0?([0-9]{1,2})[-/]0?([0-9]{1,2})[-/][0-9]{2}")
_REACH = 60


@dataclass(frozen=True, slots=True)
class Time:
    """A mention of time."""

    span: Span
    period: Period | None = None  # If it names its year.
    relation: Relation | None = None
    groups: _Groups = field(default_factory=dict, compare=False)
    start: int = 0  # Of the preposition before it, or else its own.
    comparing: str = ""  # The words that make it what a change is measured from, as in "compared to 2022".
    deadline: bool = False

    @property
    def relative(self) -> bool:
        """Whether it counts from another period, as "last year" does."""
        return self.relation in ("before", "same")

    @property
    def is_closing(self) -> bool:
        """Whether it is the end of a period, and so dates a balance."""
        if self.period:
            return self.period == year_end(self.period.year)
        return "closing" in self.groups

    def resolve(self, context: Period | None) -> Period | None:
        """Its period, in a passage that is about the period `context`."""
        if self.period or context is None:
            return self.period
        match self.relation:
            case "before":
                return year_end(context.year - 1) if self.is_closing else context.shifted(-1)
            case "next":
                return context.whole_year.shifted(1)
            case "same":
                return context
            case "this_year":
                return context if context.grain == "year" else context.whole_year
            case "this_quarter":
                return context if context.months == 3 else None
            case None:
                return _Spelling({**self.groups, "year": str(context.year)}, PLAIN).period()
        return None


class _Grammar:
    def __init__(self, language: str) -> None:
        self._words = words = lexicon("time", language)
        self.cues = {name: compiled(words.source(f"{name}_cue")) for name in (*_FORMS[:-1], "relative")}
        self.joined = compiled(words.source("and"), re.IGNORECASE)
        self.is_year, self.heads_column, self.as_name = (
            compiled(words.source(key)) for key in ("surely_a_year", "unit_of_column", "year_as_name")
        )
        self.in_name = compiled(words.source("before_a_name") + r"\Z")
        self.looks_back, self.looks_ahead = (compiled(words.source(key), re.I) for key in ("looks_back", "looks_ahead"))
        self.leads = [compiled(source + r"\Z", re.IGNORECASE) for source in words.each("lead")]
        self._forms: dict[str, list[re.Pattern[str]]] = {}

    def forms(self, name: str, lowered: str) -> list[re.Pattern[str]]:
        """Those that may match. They are compiled on first use, since most texts need few of them."""
        if name in self.cues and not self.cues[name].search(lowered):
            return []
        if name not in self._forms:
            self._forms[name] = [compiled(source, re.IGNORECASE) for source in self._words.each(name)]
        return self._forms[name]


_grammar = cache(_Grammar)


@cache
def _values() -> dict[str, int]:
    words = lexicon("time")
    return {word: int(n) for key in ("months", "ordinals", "halves") for word, n in words.spellings(key).items()}


def find_periods(text: str, within: Span | None = None, notation: Notation = PLAIN) -> list[tuple[Span, Period]]:
    """The periods in `text[within]`, or in all of it, that name their year, in order. Spans count in `text`."""
    start = within.start if within else 0
    found = _periods(within.of(text) if within else text, notation)
    return [(Span(start + span.start, start + span.end), period) for span, period in found]


def period_of(text: str, notation: Notation = PLAIN) -> Period | None:
    """The one period that a header names; None if it names none, or several."""
    periods = list(dict.fromkeys(period for _, period in _periods(text, notation)))
    return periods[0] if len(periods) == 1 else None


def find_times(text: str, notation: Notation = PLAIN) -> list[Time]:
    """Every mention of time in folded text, in order, with or without a year. A year that is a name is none."""
    grammar = _grammar(notation.language)
    times = [
        Time(span, period)
        for span, period in _periods(text, notation)
        if not grammar.as_name.match(text, span.end)
        if not grammar.in_name.search(text[max(0, span.start - _REACH) : span.start])
    ]
    taken = bytearray(len(text))
    for span, _ in _periods(text, notation):
        taken[span.start : span.end] = b"\1" * (span.end - span.start)
    for pattern in grammar.forms("relative", text.lower()):
        for found in pattern.finditer(text):
            if found[0] and not any(taken[found.start() : found.end()]):
                taken[found.start() : found.end()] = b"\1" * len(found[0])
                groups = _groups(found)
                relation = next((name for name in get_args(Relation) if name in groups), None)
                times.append(Time(Span(*found.span()), None, relation, groups))
    times.sort(key=lambda time: time.span)
    return [_led(time, text, times[n - 1].span.end if n else 0, grammar) for n, time in enumerate(times)]


def _led(time: Time, text: str, floor: int, grammar: _Grammar) -> Time:
    leads = (lead.search(text, max(floor, time.span.start - _REACH), time.span.start) for lead in grammar.leads)
    lead = min(filter(None, leads), key=re.Match.start)  # Every part of one is optional.
    groups = _groups(lead)
    comparing = groups.get("comparing", "").lower()
    return Time(time.span, time.period, time.relation, time.groups, lead.start(), comparing, "deadline" in groups)


def is_ambiguous(period: Period, notation: Notation) -> bool:
    """Whether it was written as 03/04/2023 is, in a source that does not show whether the day comes first."""
    found = _SLASHED.search(period.name) if notation.day_first is None else None
    return bool(found and found[1] != found[2] and max(int(found[1]), int(found[2])) <= 12)


def supports(text: str, period: Period, notation: Notation = PLAIN) -> bool:
    """Whether the text names the period's year, or names its neighbour and has words such as "last year"."""
    return str(period.year) in text or period.year in _years_in(text, notation)


@lru_cache(maxsize=8)
def _years_in(text: str, notation: Notation) -> frozenset[int]:
    folded, grammar = fold(text).text, _grammar(notation.language)
    years = set(map(int, _FOUR_DIGITS.findall(folded)))
    # A cell is read by itself, so that the end of its text is the end of a form.
    years.update(period.year for part in re.split(r"[\n|]", text) for _, period in _periods(part.strip(), notation))
    offsets = [
        0,
        *([-1] if grammar.looks_back.search(folded) else []),
        *([1] if grammar.looks_ahead.search(folded) else []),
    ]
    return frozenset(year + offset for year in years for offset in offsets)


def _periods(text: str, notation: Notation) -> tuple[tuple[Span, Period], ...]:
    if not _MAY_HAVE_YEAR.search(text):
        return ()
    return _remembered(text, notation) if len(text) <= 4 * _REACH else _search(text, notation)


def _search(text: str, notation: Notation) -> tuple[tuple[Span, Period], ...]:
    folded, grammar = fold(text), _grammar(notation.language)
    said, lowered = folded.text, folded.text.lower()
    taken = bytearray(len(said))
    found: list[tuple[int, int, Period]] = []
    for pattern in (form for name in _FORMS for form in grammar.forms(name, lowered)):
        for match in pattern.finditer(said):
            if not any(taken[match.start() : match.end()]) and (period := _Spelling(_groups(match), notation).period()):
                taken[match.start() : match.end()] = b"\1" * len(match[0])
                found.append((*match.span(), period))
    found = _carry_shapes(sorted(found), said, grammar)
    spans = (
        (folded.span(start, end), period) for start, end, period in found if _is_no_amount(said, start, end, notation)
    )
    return tuple((span, period.called(span.of(text))) for span, period in spans)


_remembered = lru_cache(maxsize=4096)(_search)


def _groups(found: re.Match[str]) -> dict[str, str]:
    return {_SUFFIX.sub("", name): said for name, said in found.groupdict().items() if said is not None}


def _carry_shapes(found: list[tuple[int, int, Period]], text: str, grammar: _Grammar) -> list[tuple[int, int, Period]]:
    """In "three months ended June 30, 2023 and 2022", the second period is three months too."""
    for n in range(1, len(found)):
        (_, last_end, last), (start, end, period) = found[n - 1], found[n]
        if not grammar.joined.fullmatch(text, last_end, start):
            continue
        if text[start:end].isdigit() and period.year != last.year:
            found[n] = start, end, last.shifted(period.year - last.year)
        elif (
            period.is_day
            and not last.is_day
            and (last.has_day or (last.is_year and last.end.month == period.end.month))
        ):
            length = f"{last.weeks}W" if last.grain == "weeks" else f"{last.months}M"
            found[n] = start, end, (ending(period, 12) if last.is_year else parse(f"{period}/{length}")) or period
    return found


def _is_no_amount(text: str, start: int, end: int, notation: Notation) -> bool:
    """Four digits alone may be "2000 tonnes", but "2019 £m" heads a column."""
    grammar = _grammar(notation.language)
    if not text[start:end].isdigit() or grammar.heads_column.match(text, end) or grammar.is_year.match(text, start):
        return True
    around = Span(max(0, start - 12), min(len(text), end + 16))
    return end - start == len(text) or not any(q.span.holds(Span(start, end)) for q in scan(text, around, notation))


class _Spelling:
    """From the groups of a form to its period, if they make one."""

    def __init__(self, groups: _Groups, notation: Notation) -> None:
        self._groups = groups
        self._notation = notation

    def period(self) -> Period | None:
        groups = self._groups
        year = self._year()
        if "second" in groups:
            second = int(groups["second"]) % 100
            is_split = second == (year + 1) % 100
            could_be_month = len(groups["second"]) == 2 and not groups.keys() & {"fiscal", "quarter", "half"}
            if could_be_month and 1 <= second <= 12 and (not is_split or self._notation.short_months):
                return parse(f"{year}-{second:02}")
            if not is_split:
                return None
            year += 1
        period = self._within(year)
        return period.last_day if period and "closing" in groups else period

    def _within(self, year: int) -> Period | None:
        groups = self._groups
        for name, letter in (("quarter", "Q"), ("half", "H")):
            if name in groups:
                return parse(f"{year}-{letter}{self._number(name)}")
        if months := self._number("first_months") or 3 * self._number("quarters"):
            return parse(f"{year}-H1" if months == 6 else f"{year}-09-30/9M" if "quarters" in groups else f"{year}/9M")
        month, day = (
            self._month_and_day() if "a" in groups else (self._number("month"), self._number("day", "day_first"))
        )
        if not groups.keys() & {"month", "a"}:
            return parse(str(year))
        end = parse(f"{year}-{month:02}-{day:02}" if day else f"{year}-{month:02}")
        if end and "first" in groups:
            return self._range(end)
        return self._ending(end) if end and groups.keys() & {"count", "length"} else end

    def _month_and_day(self) -> tuple[int, int]:
        """Where nothing tells which comes first, dots put the day first and slashes the month."""
        a, b = self._number("a"), self._number("b")
        if "short" in self._groups and self._groups["mark"] == "." and max(a, b) <= 12 and len(self._groups["a"]) < 2:
            return 0, 0  # 1.2.23 numbers a section.
        day_first = self._groups["mark"] == "." if self._notation.day_first is None else self._notation.day_first
        return (b, a) if a > 12 or (day_first and b <= 12) else (a, b)

    def _range(self, end: Period) -> Period | None:
        first, last = self._number("first"), end.end.month
        years = end.year - self._number("first_year") if "first_year" in self._groups else int(first > last)
        months = 12 * years + last - first + 1
        if "calendar" in self._groups and (first, last) in _CALENDAR_PARTS:
            return parse(f"{end.year}{_CALENDAR_PARTS[first, last]}")
        # From one balance to the next, or for a few days, is no run of whole months.
        if not 1 < months < 100 or self._number("first_day") > 1 or (years and not end.has_day and months > 12):
            return None
        # October to September is a rolling year, unless the source's own year ends then.
        is_rolling = last not in (12, self._notation.year_end)
        return parse(f"{end.last_day}/{months}M") if is_rolling else ending(end.last_day, months)

    def _ending(self, end: Period) -> Period | None:
        if "length" in self._groups:
            return ending(end, int(lexicon("time").spellings("lengths")[self._groups["length"].lower()]))
        count = self._number("count")
        if "weeks" in self._groups:
            return ending(end, _WEEKS_IN_MONTHS[count]) if count in _WEEKS_IN_MONTHS else parse(f"{end}/{count}W")
        # Twelve months to June may be the last four quarters of a company that reports by the calendar.
        return ending(end, count) if end.end.month == 12 else parse(f"{end}/{count}M")

    def _year(self) -> int:
        if "republic" in self._groups:  # Taiwan counts from 1912.
            return int(self._groups["republic"]) + 1911
        if "short" in self._groups:
            return (short := int(self._groups["short"])) + (1900 if short >= 70 else 2000)
        digits = number_words(self._notation.language).digits
        return int("".join(digits.get(character, character) for character in self._groups["year"]))

    def _number(self, *names: str) -> int:
        """0 if the form has none of these groups."""
        said = next((self._groups[name] for name in names if name in self._groups), "0").lower().rstrip(".")
        if said.isdigit():
            return int(said)
        return _values().get(said) or int(number_words(self._notation.language).from_words(said)[0])
