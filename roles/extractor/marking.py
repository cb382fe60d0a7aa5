"""A sentence with each quantity and each mention of time replaced by one character, for patterns to work on."""

import re
from dataclasses import dataclass
from itertools import compress

from swarm.state.document import Span
from swarm.state.text.folding import any_of, fold, has_han
from swarm.state.text.quantities import Quantity
from swarm.state.text.quantities.bounds import closing_bound
from swarm.state.text.quantities.english import MONTHS
from swarm.state.text.quantities.lookalikes import MONTH
from swarm.state.text.times import HAN_PART, ORDINALS, find_periods, han_part, period_of, shifted

TIME = "\ue001"

_MONTHS = "|".join(rf"{month}(?![a-z])" for month in MONTHS)
_LEAD = re.compile(
    r"(?:\b(?P<link>(?:as )?compared (?:to|with)|versus|vs\.?|against|than(?: in)?|from|over|since|by|through|until"
    r"|before|after|due(?: in)?|(?:in|for|during|at|on|as of|as at)(?: both| each of)?) )?"
    r"(?:(?:the )?(?:end|close) of |(?:fiscal )?year[- ]end )?(?:\bthe )?(?:(?:same|corresponding) \w+ (?:of|in) )?"
    r"(?:(?:fiscal )?years )?\Z",
    re.IGNORECASE,
)
_HAN_LEAD = re.compile("(?:(?P<link>(?<![同环占])比|较|与)|截至|截止|在|于)?\\Z")
_COMPARING = re.compile("compared|as compared|versus|vs|against|than|from|over|since|比|较|与")
_DEADLINE = re.compile("by|through|until|before|after|due")
_UNDATED = re.compile(
    r"\b(?:(?P<before>(?:(?:same|corresponding|comparable) (?:period|quarter) (?:of |in )?(?:the )?)?"
    r"(?:(?:last|prior|previous|preceding)[- ](?:fiscal |financial )?year(?:'s)?|(?:a )?year[- ](?:ago|earlier|before))"
    r"(?: period| quarter)?)|(?P<next>next (?:fiscal )?year)"
    r"|(?P<same>year[- ](?:over|on)[- ]year|yoy|(?:this|the current) (?:period|quarter)|(?<=the )period\b)"
    r"|(?P<year>annual(?! (?:rate|report|meeting))|(?:this|current|that|full)[- ](?:fiscal )?year"
    r"|(?<=the )(?:fiscal )?year(?![- ](?:to|end))|year[- ]end(?! ?[0-9]))"
    rf"|(?P<part>{any_of(ORDINALS)}[- ](?:fiscal )?(?:quarter|half)|Q[1-4]|H[12]|(?-i:{MONTH})(?! ?[0-9]))"
    r"|(?P<quarter_of>(?<=the )quarter|quarterly)"
    r"|(?P<unknown>(?:last|next|previous|prior) (?:quarter|month|week)|year[- ]to[- ]date|to date"
    rf"|first \w+ months|\w+ months ended|(?-i:{MONTH}) [0-9]{{1,2}}))(?!\w)",
    re.IGNORECASE,
)
# Every match of the above has one of these, which are quicker to look for.
_UNDATED_CUE = re.compile(rf"year|yoy|period|annual|quarter|half|month|week|date|q[1-4]|h[12]|{_MONTHS}")
_HAN_UNDATED = re.compile(
    rf"(?P<before>(?:上年|去年)(?:同期|度)?)(?P<closing>年?[末底])?|(?P<next>明年)|(?P<same>本?报告期[内末]?|本期|期末)"
    rf"|(?P<year>全年|本年度?|今年|当年)(?!末)|(?P<unknown>年初|期初|上月|上季度?)|(?<![0-9])(?=[^末底])本?{HAN_PART}"
)
# A name, a base year or a starting point dates no figure.
_YEAR_AS_NAME = re.compile(
    r" (?:[A-Z][a-z]+ ){0,3}(?:Plan|Notes|Program|Act|Facility|Agreement)\b| (?:prices|dollars)\b(?=[,.)])"
    r"|(?:不变|可比)价|价格?计算|为基[期数]|开始|起(?!草)"
)
_TIMES = re.compile(rf"{TIME}(?:(?:,| and|, and) {TIME})*(?:'s)?")
_NOTE_MARK = re.compile(r"\[[0-9]{1,3}\]|[*†‡®™“”\"•▪◦●\ue000-\uf8ff]")


@dataclass(frozen=True, slots=True)
class Time:
    """A mention of time, with the preposition before it."""

    period: str | None  # If it names its year.
    undated: re.Match[str] | None = None
    comparing: bool = False  # It is what a change is measured from, as in "compared to 2022".
    deadline: bool = False

    def resolve(self, context: str | None) -> str | None:
        """Its period, in a passage that is about the period `context`."""
        found = self.undated
        if found is None:
            return self.period
        groups = found.groupdict()
        if context is None or groups["unknown"]:
            return None
        if groups["before"]:
            return shifted(f"{context[:4]}-12-31" if groups.get("closing") else context, -1)
        if groups["next"]:
            return shifted(context[:4], 1)
        if groups["same"]:
            return context
        if groups["year"]:
            return context if context.endswith("/12M") else context[:4]
        if groups.get("quarter_of"):
            return context if "Q" in context or context.endswith("/3M") else None
        return period_of(f"{found[0]} {context[:4]}") if groups.get("part") else han_part(context[:4], found)

    @property
    def relative(self) -> bool:
        """Whether it counts from another period, as "last year" does."""
        return bool(self.undated and (self.undated["before"] or self.undated["same"]))


@dataclass(frozen=True, slots=True)
class Gap:
    """The text between two quantities, or between one and an end of its sentence."""

    text: str  # Folded, with TIME for each mention of time and without the words of a bound.
    times: tuple[Time, ...]

    @property
    def words(self) -> str:
        return without_times(self.text)

    def part(self, start: int, end: int | None = None) -> "Gap":
        text, skipped = self.text[start:end], self.text.count(TIME, 0, start)
        return Gap(text, self.times[skipped : skipped + text.count(TIME)])


def without_times(text: str) -> str:
    return " ".join(_TIMES.sub("", text).split()).replace(" ,", ",")


def gaps_around(text: str, sentence: Span, quantities: list[Quantity]) -> list[Gap]:
    """One more than there are quantities."""
    starts = [sentence.start, *(quantity.span.end for quantity in quantities)]
    gaps = []
    for start, quantity in zip(starts, [*quantities, None], strict=True):
        end = quantity.span.start if quantity else sentence.end
        plain = _NOTE_MARK.sub("", fold(text, Span(start, end)).text)
        if quantity and quantity.bound and (bound := closing_bound(plain)):
            is_verb = bound[1].lower().startswith(("exceed", "surpass"))
            plain = plain if is_verb else plain[: bound.start()]
        gaps.append(_marked(plain))
    return gaps


def _marked(text: str) -> Gap:
    mentions: list[tuple[int, int, str | None, re.Match[str] | None]] = [
        (span.start, span.end, period, None)
        for span, period in find_periods(text)
        if not _YEAR_AS_NAME.match(text, span.end)
    ]
    dated = bytearray(len(text))
    for start, end, *_ in mentions:
        dated[start:end] = b"\1" * (end - start)
    for pattern in compress((_UNDATED, _HAN_UNDATED), (_UNDATED_CUE.search(text.lower()), has_han(text))):
        mentions += [(*m.span(), None, m) for m in pattern.finditer(text) if not any(dated[m.start() : m.end()])]
    parts, times, position = [], [], 0
    for start, end, period, undated in sorted(mentions, key=lambda mention: mention[:2]):
        if start < position:
            continue
        lead = (_LEAD if text[start:end].isascii() else _HAN_LEAD).search(text, max(position, start - 60), start)
        assert lead is not None  # Every part of it is optional.
        link = (lead["link"] or "").lower()
        times.append(Time(period, undated, bool(_COMPARING.match(link)), bool(_DEADLINE.match(link))))
        parts += [text[position : lead.start()], TIME]
        position = end
    return Gap("".join(parts) + text[position:], tuple(times))
