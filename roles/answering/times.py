"""The time that a question asks about."""

import re
from dataclasses import dataclass

from swarm.state.document import Span
from swarm.state.text.folding import any_of
from swarm.state.text.quantities.english import MONTH_STEM, SMALL
from swarm.state.text.times import ORDINALS, find_periods

_COUNTS = {word: n for word, n in SMALL.items() if 2 <= n <= 10}
_COUNTS |= {word: n for n, word in enumerate("二三四五六七八九十", 2)} | {"两": 2, "一": 1}
_COUNT = rf"(?P<count>[0-9]{{1,2}}|{any_of(_COUNTS)})"
_FORM = r"10-?[QK]|quarterly report|annual report|report|filing|release|statement"
_SPAN = (
    rf"(?:(?:fiscal|financial|reporting|reported|full|quarterly|calendar) )*(?:quarter|year|period|month|one|{_FORM})"
)
_LENGTHS = {
    3: re.compile(r"quarter|10-?Q|qoq|季|环比", re.IGNORECASE),
    12: re.compile(r"year|annual|10-?K|年", re.IGNORECASE),
    1: re.compile("month|月", re.IGNORECASE),
}
# The more specific first. Each is cut out of the question once it has been seen.
_PHRASES = {
    "recent": rf"(?:last|past|previous|recent|latest) {_COUNT} {_SPAN}s"
    rf"|(?:最?近|过去){_COUNT.replace('count', 'han')}个?(?:年|季度|月)",
    "year before": rf"(?:same|corresponding|comparable) {_SPAN} (?:of |in |from )?(?:the |a )?"
    r"(?:(?:last|prior|previous) (?:fiscal )?year|year (?:ago|earlier|before))"
    r"|(?:a |one )?year[- ](?:ago|earlier|before)"
    r"|year[- ](?:over|on)[- ]year|yoy|(?:上年|去年)同期|同比",
    "series": rf"over (?:the )?time|historical(?:ly)?|(?:each|every|per|by) (?:of the(?:se)? )?{_SPAN}s?"
    rf"|(?:previous|prior|preceding|earlier|past|recent|other|these|those|reported|several) {_SPAN}s"
    r"|(?:across|over|between|through(?:out)?) (?:the |all )?(?:quarters|years|periods|months)"
    r"|from (?:quarter to quarter|year to year)|trend(?:s|ed|ing)?"
    r"|历年|各年度?|每年|逐年|各季度|每个?季度|近几?年来?|趋势|走势",
    "last year": r"last (?:fiscal |financial )?year|去年",
    "before": rf"(?:previous|prior|preceding) {_SPAN}|(?:quarter|period|month) before|sequential(?:ly)?|qoq"
    r"|quarter[- ](?:over|on)[- ]quarter|[上前]一?个?(?:季度|年度?|期|月)|环比",
    "latest": rf"(?:most recent(?:ly)?|latest|last|current|this|newest|recent|past) {_SPAN}|most recent(?:ly)?|latest"
    r"|currently|now|today|(?:最近|最新)的?一?个?(?:季度|年度?|期|月)?|本季度?|本年度?|今年|本期|本?报告期内?|目前|当前",
    "to date": r"year[- ]to[- ]date|ytd|(?:first )?(?:six|nine)[- ]months?(?: period)?|年初至今",
    "quarter": rf"q(?P<digit>[1-4])|(?P<word>{any_of(ORDINALS)})[- ](?:fiscal )?quarter|第?(?P<han>[1-4一二三四])季度",
}
_PATTERNS = {kind: re.compile(rf"(?<![a-z])(?:{said})(?![a-z])", re.IGNORECASE) for kind, said in _PHRASES.items()}
_UP_TO = re.compile(r" ?(?:to|through|until|till|[-–—~至到]) ?", re.IGNORECASE)
_FROM = re.compile(r"(?:\b(?:since|after)(?: the)? |自从?)$", re.IGNORECASE)
_BETWEEN = re.compile(r"\bbetween(?: the)? $", re.IGNORECASE)
_IN_A_NAME = re.compile(r"\b(?:due|maturing|expiring)(?: in)? $", re.IGNORECASE)
_HAN_YEARS = re.compile(r"(?<![0-9])((?:19|20)[0-9]{2})(?=[-–—~至到和与、](?:19|20)[0-9]{2}年)")
_LOWER_MONTH = re.compile(rf"\b{MONTH_STEM}[a-z]*(?=\.? [0-9])")


@dataclass(frozen=True)
class Asked:
    """One period. With neither `period` nor `quarter` it is the latest."""

    said: str
    period: str | None = None
    quarter: int | None = None  # Of no year in particular.
    months: int | None = None


@dataclass(frozen=True)
class When:
    periods: tuple[Asked, ...]
    before: tuple[Asked, ...]  # Each lies `months` before the first period, or one period if that is None.
    series: bool  # Other periods are wanted too.
    between: bool  # Those from the first period to the last, or to the latest if there is only one.
    reach: int | None  # Those of this many months up to the latest.
    months: int | None  # The length that a series should have.
    to_date: bool
    fiscal: bool  # Years are as the source's text counts them, and not as its name does.


def when_of(question: str) -> tuple[When, str]:
    """With the rest of the question."""
    text = _LOWER_MONTH.sub(lambda month: month[0].title(), _HAN_YEARS.sub(r"\1年", question))
    named = [(s, p) for s, p in find_periods(text) if not _IN_A_NAME.search(text, 0, s.start)]
    periods = [Asked(span.of(text), period) for span, period in named]
    between = bool(named) and _is_range(text, [span for span, _ in named])
    for span, _ in reversed(named):
        text = f"{text[: span.start]} {text[span.end :]}"
    found: dict[str, list[re.Match[str]]] = {}
    for kind, pattern in _PATTERNS.items():
        found[kind], text = list(pattern.finditer(text)), pattern.sub(" ", text)

    periods = _with_quarters(periods, found["quarter"])
    if not periods:
        periods = [Asked(said[0], months=_length(said[0])) for said in found["latest"][:1]]
    before = [Asked(said[0], months=_length(said[0])) for said in found["before"]]
    before += [Asked(said[0], months=12) for said in found["year before"]]
    for said in found["last year"]:  # Alone it is the latest whole year.
        (before if periods else periods).append(Asked(said[0], months=12))
    spans = [said[0] for said in (*found["recent"], *found["series"])]
    months = next(filter(None, map(_length, spans)), None)
    reach = next((_number(said["count"] or said["han"]) * (months or 12) for said in found["recent"]), None)
    fiscal = re.search(r"fiscal|\bFY|财年", question, re.IGNORECASE) is not None
    when = When(tuple(periods), tuple(before), bool(spans), between, reach, months, bool(found["to date"]), fiscal)
    return when, text


def _is_range(text: str, spans: list[Span]) -> bool:
    if len(spans) == 1:
        return bool(_FROM.search(text, 0, spans[0].start)) or text.startswith("以来", spans[0].end)
    return bool(_UP_TO.fullmatch(text, spans[0].end, spans[1].start) or _BETWEEN.search(text, 0, spans[0].start))


def _with_quarters(periods: list[Asked], bare: list[re.Match[str]]) -> list[Asked]:
    """In "Q1 and Q2 2023" both are of 2023, and "the first quarter" with "in 2023" is not that whole year."""
    year = next((asked.period[:4] for asked in periods if asked.period), None)
    quarters = []
    for said in bare:
        number = ORDINALS[said["word"].lower()] if said["word"] else _number(said["digit"] or said["han"])
        quarters.append(Asked(said[0], f"{year}-Q{number}") if year else Asked(said[0], quarter=number))
    if bare and any(not asked.period or len(asked.period) > len("2023-Q1") for asked in periods):
        return periods  # "The first quarter ended July 1, 2023" is one period.
    return [*quarters, *(asked for asked in periods if not (quarters and asked.period == year))]


def _number(said: str) -> int:
    return _COUNTS.get(said.lower()) or int(said)


def _length(said: str) -> int | None:
    return next((months for months, pattern in _LENGTHS.items() if pattern.search(said)), None)
