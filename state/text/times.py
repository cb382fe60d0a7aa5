"""The periods that a text names, each in one spelling that starts with its four-digit year.

    2023            a calendar or fiscal year        2023-07         a month
    2023-Q3         a quarter                        2023-07-01      a day, or a balance on that day
    2023-H1         a half                           2023-07-01/9M   the nine months that ended on that day

A year that ends from June to December is named after the year in which it ends. One that ends earlier is named after
either year, depending on who reports it, so it keeps its date: 2024-02-03/12M.
"""

import re
from calendar import monthrange
from collections.abc import Callable
from functools import lru_cache

from swarm.state.document import Span
from swarm.state.text.folding import any_of, fold
from swarm.state.text.quantities import chinese, english, scan
from swarm.state.text.quantities.lookalikes import MONTH
from swarm.state.text.quantities.numerals import ENGLISH, from_english

ORDINALS = {"first": 1, "second": 2, "third": 3, "fourth": 4, "1st": 1, "2nd": 2, "3rd": 3, "4th": 4}
_HAN_NUMBERS = {word: n for n, word in enumerate([*"一二三四五六七八九十", "十一", "十二"], 1)}
_WEEKS_IN_MONTHS = {12: 3, 13: 3, 14: 3, 26: 6, 27: 6, 39: 9, 40: 9, 52: 12, 53: 12}
_FIRST_MONTH_NAMED_BY_END = 6

_YEAR = r"(?<![0-9$€£¥])(?<![0-9][.,])(?P<year>(?:19|20)[0-9]{2})(?![0-9%]|[.,][0-9]{1,3}(?![0-9]))"
_FISCAL = r"(?:(?:the )?(?:fiscal|financial|calendar|full)[- ](?:year )?|[FC]Y ?)"
_ANY_YEAR = rf"(?:{_FISCAL}?{_YEAR}|(?:FY ?'?|fiscal '?|')(?P<short>[0-9]{{2}})(?![0-9]))"
_TAIL_YEAR = rf"(?:,? (?:of |in |for )?|[-/]?)(?:{_ANY_YEAR}|(?<=[QH1-4])(?P<glued>[0-9]{{2}})(?![0-9]))"
_ORDINAL = any_of(ORDINALS)
_DAY = r"(?<![0-9])(?:3[01]|[12][0-9]|0?[1-9])(?![0-9])"
_DATE = (
    rf"(?:(?P<day_first>{_DAY})(?:st|nd|rd|th)?(?: of |[- ])?)?(?P<month>(?-i:{MONTH}))"
    rf"(?: ?(?P<day>{_DAY})(?:st|nd|rd|th)?)?(?: ?,)?[- ]?(?:of )?(?P<year>(?:19|20)[0-9]{{2}})(?![0-9])"
)
_LENGTH = (
    rf"\b(?:(?P<count>[0-9]{{1,2}}|{ENGLISH})[- ](?P<of>month|week)s?(?: periods?)?"
    rf"|(?:fiscal |financial )?(?P<named>half[- ]year|year|quarter|quarterly period|month)s?)"
    r" (?:ended|ending|end|to)(?: on| as of)?[:,]? "
)
_HAN_YEAR = r"(?<![0-9])(?P<year>(?:19|20)[0-9]{2}|[一二][〇零九][〇零一二三四五六七八九]{2})(?:年度?|财年)"
_HAN_MONTH = "(?:1[0-2]|0?[1-9]|十[一二]?|[一二三四五六七八九])"
HAN_PART = (
    rf"(?:第?(?P<quarter>[1-4一二三四])季度?(?P<close>末)?|前(?P<quarters>[二两三])季度|(?P<half>[上下])半年|(?P<interim>半年度)"
    rf"|(?P<first>{_HAN_MONTH})月?[-–—~至](?P<last>{_HAN_MONTH})月份?"
    rf"|(?P<month>{_HAN_MONTH})月(?:(?P<day>[0-3]?[0-9])日|(?P<month_end>[末底])|份)?|(?P<year_end>年?[末底]))"
)
_AND = re.compile(r",? (?:and|or|vs\.?|versus) |, | ", re.IGNORECASE)
_UNIT_OF_COLUMN = re.compile(
    r" (?:(?:[A-Z]{0,3}[$€£¥]|[A-Z]{3}) ?'?(?i:000|m|bn|millions?|billions?)\b|(?:[A-Z]{0,3}[$€£¥]|%|[A-Z]{3}|Shares)$)"
)
# The commonest cases, which need no parser.
_SURELY_A_YEAR = re.compile(
    r"(?:(?<=\b[Ii]n )|(?<=\bof ))[0-9]{4}(?:[,.;](?: |$)| (?:and (?!(?i:a|one)[- ])|compared |was |were |the ))"
)
_EARLIER = re.compile(
    r"(?:last|prior|previous|preceding)[- ](?:fiscal |financial )?year|year[- ](?:ago|earlier|before)"
    r"|上年|去年|同比|上期|期初|年初",
    re.IGNORECASE,
)
_LATER = re.compile(r"(?:next|following|coming) (?:fiscal |financial )?year|明年|下年", re.IGNORECASE)
_YEARS = re.compile(
    r"(?=((?:19|20)[0-9]{2}))|(?:FY ?|fiscal |'|Q[1-4]|[1-4]Q|H[12]|[12]H)([0-9]{2})(?![0-9])"
    r"|([一二][〇零九][〇零一二三四五六七八九]{2})",
    re.IGNORECASE,
)
_SPELLED_DAY = re.compile("[0-9]{4}-[0-9]{2}-[0-9]{2}")
_SPELLED_PART = re.compile("([0-9]{4})(?:-Q([1-4])|-H([12]))?")
_PLAIN_YEAR = re.compile("(?:19|20)[0-9]{2}")
_MAY_BE_YEAR = re.compile("[0-9][0-9]|[一二][〇零九]")


def find_periods(text: str, within: Span | None = None) -> list[tuple[Span, str]]:
    """The periods in `text[within]`, or in all of it, that name their year, in order. Spans count in `text`."""
    folded = fold(text, within)
    if not (_MAY_BE_YEAR.search(folded.text) and (_PLAIN_YEAR.search(folded.text) or _YEARS.search(folded.text))):
        return []
    taken = bytearray(len(folded.text))
    found: list[tuple[int, int, str]] = []
    lowered = folded.text.lower()
    for pattern, spell in (form for cue, forms in _FORMS if cue.search(lowered) for form in forms):
        for match in pattern.finditer(folded.text):
            if not any(taken[match.start() : match.end()]) and (period := spell(match)):
                taken[match.start() : match.end()] = b"\1" * len(match[0])
                found.append((*match.span(), period))
    found = _carry_shapes(sorted(found), folded.text)
    return [(folded.span(start, end), period) for start, end, period in found if _is_no_amount(folded.text, start, end)]


@lru_cache(maxsize=4096)
def period_of(text: str) -> str | None:
    """The one period that a header names; None if it names none, or several."""
    periods = {period for _, period in find_periods(text)}
    return periods.pop() if len(periods) == 1 else None


def supports(text: str, period: str) -> bool:
    """Whether the text names the period's year, or names its neighbour and has words such as "last year"."""
    if _PLAIN_YEAR.match(period) and period[:4] in text:
        return True
    return period[:4] in _years_in(text)


def same_period(a: str, b: str) -> bool:
    """Whether two spellings certainly mean one period. A quarter may be fiscal, so it never equals dated months."""
    return a == b or (a.removesuffix("-12-31/12M") == b.removesuffix("-12-31/12M"))


def months_in(period: str) -> int | None:
    """How long it is. None for a day."""
    if length := period.partition("/")[2]:
        return int(length[:-1]) if length[-1] == "M" else round(int(length[:-1]) / 4.35)
    return {"": 12, "Q": 3, "H": 6}.get(period[5:6], 1 if len(period) == len("2023-07") else None)


def is_day(period: str) -> bool:
    return _SPELLED_DAY.fullmatch(period) is not None


def last_day(period: str) -> str | None:
    """Of a dated period, or by the calendar of a year, a half or a quarter."""
    if dated := _SPELLED_DAY.match(period):
        return dated[0]
    if not (found := _SPELLED_PART.fullmatch(period)):
        return None
    year, quarter, half = found.groups()
    return _month_end(year, 3 * int(quarter) if quarter else 6 * int(half or 2))


def by_its_end(period: str | None) -> str:
    """One spelling for twelve months and the day that they end on, and for a year and 31 December."""
    return (period or "").removesuffix("/12M").removesuffix("-12-31")


def ends_early(period: str) -> bool:
    """Whether it is or ends on a day from January to May, so that its year may go by the name of the one before."""
    return len(period) >= len("2023-01-28") and int(period[5:7]) < _FIRST_MONTH_NAMED_BY_END


def period_between(opening: str, closing: str) -> str:
    """The period from one balance to the next. Where that cannot be told, it is taken for a year."""
    if len(closing) != len("2023-01-28") or "/" in closing:
        return closing[:4]
    months = 12
    if len(opening) == len(closing) and opening < closing:
        years, more, days = (int(b) - int(a) for a, b in zip(opening.split("-"), closing.split("-"), strict=True))
        months = round(12 * years + more + days / 30)
    if months == 0:
        return closing
    return closing[:4] if months == 12 and not ends_early(closing) else f"{closing}/{months}M"


def shifted(period: str, years: int) -> str:
    """The same part of another year."""
    return f"{int(period[:4]) + years}{period[4:]}".replace("-02-29", "-02-28" if years else "-02-29")


def han_part(year: str, found: re.Match[str]) -> str | None:
    """The period that a match of `HAN_PART` names within a year."""
    if found["quarter"]:
        quarter = _han_number(found["quarter"])
        return _month_end(year, 3 * quarter) if found["close"] else f"{year}-Q{quarter}"
    if found["quarters"]:
        return f"{year}-09-30/9M" if found["quarters"] == "三" else f"{year}-H1"
    if found["half"] or found["interim"]:
        return f"{year}-H{2 if found['half'] == '下' else 1}"
    if found["first"]:
        first, last = _han_number(found["first"]), _han_number(found["last"])
        named = {(1, 12): "", (1, 6): "-H1", (7, 12): "-H2"} | {(3 * n - 2, 3 * n): f"-Q{n}" for n in range(1, 5)}
        if (first, last) in named:
            return year + named[first, last]
        return f"{_month_end(year, last)}/{last - first + 1}M" if first < last else None
    if found["month"]:
        month = _han_number(found["month"])
        return _month_end(year, month) if found["month_end"] else _date(year, month, found["day"])
    return f"{year}-12-31" if found["year_end"] else year


@lru_cache(maxsize=8)
def _years_in(text: str) -> frozenset[str]:
    folded = fold(text).text
    years = {
        int(full or han.translate(chinese.TO_DIGITS) or _century(short)) for full, short, han in _YEARS.findall(folded)
    }
    offsets = [0, *([-1] if _EARLIER.search(folded) else []), *([1] if _LATER.search(folded) else [])]
    return frozenset(str(year + offset) for year in years for offset in offsets)


def _carry_shapes(found: list[tuple[int, int, str]], text: str) -> list[tuple[int, int, str]]:
    """In "three months ended June 30, 2023 and 2022", the second period is three months too."""
    for n in range(1, len(found)):
        (first, last_end, last), (start, end, period) = found[n - 1], found[n]
        if not _AND.fullmatch(text, last_end, start) or text[last_end:start] == " ":
            continue
        if text[start:end].isdigit() and period != last[:4]:
            found[n] = start, end, shifted(last, int(period) - int(last[:4]))
        elif len(period) == len("2023-07-01") and "/" not in period:
            if "/" in last:
                found[n] = start, end, f"{period}/{last.partition('/')[2]}"
            elif len(last) == 4 and re.search(MONTH, text[first:last_end]):
                found[n] = start, end, period[:4]
    return found


def _is_no_amount(text: str, start: int, end: int) -> bool:
    """Four digits alone may be "2000 tonnes", but "2019 £m" heads a column."""
    if not text[start:end].isdigit() or _UNIT_OF_COLUMN.match(text, end) or _SURELY_A_YEAR.match(text, start):
        return True
    around = Span(max(0, start - 12), min(len(text), end + 16))
    return not any(quantity.span.holds(Span(start, end)) for quantity in scan(text, around, "."))


def _century(short: str) -> str:
    return f"{19 if int(short) >= 70 else 20}{short}"


def _year(found: re.Match[str]) -> str:
    groups = found.groupdict()
    return (groups["year"] or _century(groups.get("short") or groups["glued"])).translate(chinese.TO_DIGITS)


def _han_number(printed: str) -> int:
    return _HAN_NUMBERS.get(printed) or int(printed)


def _month_end(year: str, month: int) -> str:
    return f"{year}-{month:02}-{monthrange(int(year), month)[1]}"


def _date(year: str, month: int, day: str | None) -> str | None:
    if not 1 <= month <= 12 or (day and not 1 <= int(day) <= monthrange(int(year), month)[1]):
        return None
    return f"{year}-{month:02}-{int(day):02}" if day else f"{year}-{month:02}"


def _written_date(found: re.Match[str]) -> str | None:
    return _date(found["year"], english.MONTHS[found["month"].lower().rstrip(".")], found["day"] or found["day_first"])


def _numeric_date(found: re.Match[str]) -> str | None:
    """Which of 03/04/2023 is the month depends on the country: dots put the day first, slashes the month."""
    month, day = found["a"], found["b"]
    if int(month) > 12 or (found["mark"] == "." and int(day) <= 12):
        month, day = day, month
    return _date(found["year"], int(month), day)


def _ended(found: re.Match[str]) -> str | None:
    date = _written_date(found)
    if date is None:
        return None
    if found["named"]:
        named = found["named"].lower()
        length = f"{6 if 'half' in named else 12 if named == 'year' else 1 if named == 'month' else 3}M"
    else:
        count = int(found["count"] if found["count"].isdigit() else from_english(found["count"])[0])
        months = _WEEKS_IN_MONTHS.get(count) if found["of"].lower() == "week" else count
        length = f"{months}M" if months else f"{count}W"
    # Twelve months to June may be the last four quarters of a company that reports by the calendar.
    earliest = 12 if (found["of"] or "").lower() == "month" else _FIRST_MONTH_NAMED_BY_END
    return date[:4] if length == "12M" and int(date[5:7]) >= earliest else f"{date}/{length}"


def _part_of_year(found: re.Match[str]) -> str:
    part = found["part"].lower()
    if "nine" in part:
        return f"{_year(found)}/9M"
    number = next((n for word, n in ORDINALS.items() if word in part), None) or int(re.sub(r"\D", "", part))
    return f"{_year(found)}-{'Q' if 'q' in part else 'H'}{number}"


_PART = (
    rf"(?P<part>{_ORDINAL}[- ](?:fiscal )?quarter|(?:first|second|1st|2nd)[- ]half|first (?:six|nine) months"
    r"|Q[1-4]|[1-4]Q|H[12]|[12]H)"
)
_Spell = Callable[[re.Match[str]], str | None]
_ISO_DATE = r"(?<![0-9])(?P<year>(?:19|20)[0-9]{2})([-/.])(?P<month>[01]?[0-9])\2(?P<day>[0-3]?[0-9])(?![0-9])"
_NUMERIC_DATE = (
    r"(?<![0-9])(?P<a>[0-3]?[0-9])(?P<mark>[-/.])(?P<b>[0-3]?[0-9])(?P=mark)(?P<year>(?:19|20)[0-9]{2})(?![0-9])"
)
# The more specific first. Each group is under a cue that is quick to look for, and that all of its matches have.
_SPELLINGS: dict[str, dict[str, _Spell]] = {
    "年": {rf"{_HAN_YEAR}{HAN_PART}?": lambda found: han_part(_year(found), found)},
    rf"{any_of(english.MONTHS)}[-., ]*(?:of )?[0-9]": {_LENGTH + _DATE: _ended, _DATE: _written_date},
    "[-/.][0-9]{1,2}[-/.][0-9]": {
        _ISO_DATE: lambda found: _date(found["year"], int(found["month"]), found["day"]),
        _NUMERIC_DATE: _numeric_date,
    },
    "quarter|half|months|q[1-4]|h[12]|1[qh]|2[qh]|3q|4q": {
        rf"(?<![A-Za-z0-9]){_PART}{_TAIL_YEAR}": _part_of_year,
        rf"{_ANY_YEAR}(?:'s)?[- ]?{_PART}(?![A-Za-z0-9])": _part_of_year,
    },
    "": {rf"(?<![A-Za-z])(?=[tfc12']){_ANY_YEAR}": _year},
}
_FORMS = tuple(
    (re.compile(cue), [(re.compile(pattern, re.IGNORECASE | re.ASCII), spell) for pattern, spell in forms.items()])
    for cue, forms in _SPELLINGS.items()
)
