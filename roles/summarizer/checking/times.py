"""The periods that a sentence names, and whether they are a fact's."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from swarm.state.document import Span
from swarm.state.facts import Fact
from swarm.state.text.folding import any_of
from swarm.state.text.quantities import english
from swarm.state.text.quantities.lookalikes import MONTH
from swarm.state.text.times import ORDINALS, find_periods, same_period

_NUMBERS = english.SMALL | ORDINALS | {word: n for n, word in enumerate([*"一二三四五六七八九十", "十一", "十二"], 1)}
_NUMBERS |= {"上": 1, "下": 2}
_N = rf"(?:[0-9]{{1,2}}|{any_of(_NUMBERS)})"
_PART = re.compile(
    rf"(?<![A-Za-z0-9])(?:Q(?P<Q>[1-4])|H(?P<H>[12])|(?P<Q_>{any_of(ORDINALS)})[- ](?:fiscal )?quarter"
    rf"|(?P<H_>first|second)[- ]half|(?:first )?(?P<M>{_N})[- ]months?|(?P<W>{_N})[- ]weeks?)(?![A-Za-z0-9])"
    rf"|(?<![0-9])(?:第?(?P<Q__>{_N})季度|(?P<H__>[上下])半年|(?P<M_>{_N})个月|(?P<W_>{_N})周|(?P<m>{_N})月份?)"
    rf"|(?P<m_>(?-i:{MONTH}))",
    re.IGNORECASE,
)
_QUARTERLY = re.compile(r"(?i:\bquarter)|季度")


@dataclass(frozen=True)
class Time:
    span: Span
    period: str | None = None
    part: str | None = None  # One that is named without its year, spelled as a period ends: "-Q4", "/9M" or "-07".


def times_in(text: str, figures: Sequence[Span], facts: Sequence[Fact]) -> list[Time]:
    times = [Time(span, period) for span, period in find_periods(text, Span(0, len(text)))]
    times = [time for time in times if not any(figure.holds(time.span) for figure in figures)]
    for time in _parts(text):
        is_duration = time.span in figures and not any(names(time, fact, text) for fact in facts)
        if not is_duration and not any(t.span.start < time.span.end and time.span.start < t.span.end for t in times):
            times.append(time)
    return sorted(times, key=lambda time: time.span.start)


def names(time: Time, fact: Fact, text: str) -> bool:
    """Whether this mention can stand for the fact's period. A year alone cannot stand for one of its quarters."""
    if fact.value is None:
        quote = fact.evidence[0].quote
        return any((said.period, said.part) == (time.period, time.part) for said in times_in(quote, (), ()))
    period = fact.period or ""
    if time.period is None:
        return _has_part(period, time.part or "")
    printed = time.span.of(text)
    # "The year ended June 30, 2023" is spelled "2023", which says nothing for the 30.
    numbers = {int(digits) for digits in re.findall(r"[0-9]+", f"{period} {period[2:4]}")}
    if printed.isascii() and not {int(digits) for digits in re.findall(r"[0-9]+", printed)} <= numbers:
        return same_period(time.period, period) and printed.casefold() in fact.evidence[0].quote.casefold()
    if same_period(time.period, period):
        return True
    end, _, length = period.partition("/")
    if time.period not in (end, end[:7], end[:4]):
        return False
    if length == "12M" or (not length and len(end) == len("2023-07-01")):
        return True
    is_quarter = length == "3M" and bool(_QUARTERLY.search(text))
    return is_quarter or any(
        _has_part(period, p.part or "") and (not length or "/" in (p.part or "")) for p in _parts(text)
    )


def shape(period: str | None) -> str:
    """Its length, in a spelling of no other use. Only periods of one length can be compared."""
    end, _, length = (period or "").partition("/")
    return length.replace("12M", "dddd") or re.sub("[0-9]", "d", end)


def _has_part(period: str, part: str) -> bool:
    return period.endswith(part) or period[4:].startswith(part)


def _parts(text: str) -> Iterator[Time]:
    for found in _PART.finditer(text):
        group = found.lastgroup or ""
        word = found[group].lower().rstrip(".")
        n = _NUMBERS.get(word) or english.MONTHS.get(word) or (int(word) if word.isdigit() else 0)
        spelled = {"Q": f"-Q{n}", "H": f"-H{n}", "M": f"/{n}M", "W": f"/{n}W", "m": f"-{n:02}"}
        yield Time(Span(*found.span()), part=spelled[group[0]])
