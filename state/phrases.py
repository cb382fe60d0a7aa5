"""Shared formatting for reports, commands and traces: counts, facts, citations, tool calls and clipped text."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache
from typing import get_args

import msgspec

from swarm.state.checks import Agreement, Finding, Severity
from swarm.state.facts import Evidence, Fact
from swarm.state.lang import entries
from swarm.state.lang.messages import ReportLanguage, say
from swarm.state.meaning import DECREASE, FORECAST
from swarm.state.period import Period, parse
from swarm.state.places import where
from swarm.state.precompiled import compiled
from swarm.state.result import NumberCounts, Result

# Control characters can drive a terminal, and direction overrides can make a figure read backwards.
_INVISIBLE = compiled(r"[\s\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]+")


def one_line(text: str) -> str:
    return _INVISIBLE.sub(" ", text).strip()


def clip(text: str, most: int) -> str:
    """One line of at most so many characters."""
    return line if len(line := one_line(text)) <= most else f"{line[: most - 1]}…"


def tool_call(tool: str, arguments: Mapping[str, object], most: int = 200) -> str:
    """`most` bounds its arguments."""
    return f"{tool} {clip(msgspec.json.encode(arguments).decode(), most)}"


def count(number: int, noun: str, language: ReportLanguage = "en") -> str:
    if nouns := names("nouns", language):
        return f"{number:,} {nouns[noun]}"
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def severities(findings: Iterable[Finding], language: ReportLanguage = "en") -> str:
    """Of those that are not dismissed."""
    standing = Counter(finding.severity for finding in findings if not finding.is_dismissed)
    return say(language, "comma").join(count(standing[name], name, language) for name in get_args(Severity))


def tied(result: Result, language: ReportLanguage = "en") -> str:
    """Such as "12 figures: 10 matched, 1 different, 1 not found"."""
    return phrase("tie-out counts", language).format(
        count(len(result.tie_out), "figure", language), **result.tie_out_counts
    )


def share_of(part: int, whole: int) -> str:
    """Rounded down, so that only the whole is 100%."""
    return f"{100 * part // max(whole, 1)}%"


def checked(numbers: NumberCounts, language: ReportLanguage = "en") -> str:
    """Such as "24% of the numbers were checked (163 of 670)"."""
    counts = numbers.checked, numbers.total
    return phrase("checked", language).format(share_of(*counts), *counts)


def audit_title(result: Result, language: ReportLanguage, shown: Callable[[str], str] = one_line) -> str:
    """`shown` makes a user's or a source's words safe to show."""
    if result.question:
        return shown(result.question)
    own = result.audited_sources
    about = shown(own[0].title or own[0].name) if len(own) == 1 else count(len(own), "source", language)
    return phrase("tie-out title" if result.is_tie_out else "title", language).format(about)


def megabytes(size: int) -> str:
    return f"{size / 1e6:,.{int(size < 10_000_000)}f} MB"


def percent(share: float) -> str:
    return f"{round(share * 100, 2):g}%"


def amount(fact: Fact, language: ReportLanguage = "en") -> str:
    """The exact value, such as "about 4,200,000 USD". A statement has none."""
    if fact.value is None:
        return ""
    digits = phrase("range", language).join(f"{value:,f}" for value in (fact.value, fact.value_to) if value is not None)
    unit = "%" if fact.unit == "%" else f" {fact.unit}" if fact.unit else ""
    return f"{phrase(fact.bound, language)} {digits}{unit}" if fact.bound else f"{digits}{unit}"


@lru_cache(maxsize=1024)
def period(spelled: str | None, language: ReportLanguage = "en") -> str:
    """Such as "9 months to 2023-07-01" for 2023-07-01/9M. The other spellings read well as they are."""
    if (found := parse(spelled)) and (length := length_of(found, language)):
        return length.format(found.end if found.has_day else f"{found.end:%Y-%m}" if not found.is_named else found.year)
    return spelled or ""


def length_of(period: Period, language: ReportLanguage) -> str | None:
    """Such as "9 months to {}". None for a day, and for a period whose name says how long it is."""
    if period.is_day or period.is_year or period.part or (period.grain == "month" and not period.has_day):
        return None
    is_weeks = period.grain == "weeks"
    return phrase("W" if is_weeks else "M", language).format(period.weeks if is_weeks else period.months, "{}")


def label(fact: Fact, language: ReportLanguage = "en") -> str:
    subject = fact.statement or fact.subject or phrase("no label", language)
    basis = phrase(fact.basis, language) if fact.basis in (DECREASE, FORECAST) else fact.basis
    return f"{subject} ({basis})" if basis and basis.casefold() not in subject.casefold() else subject


def citation(evidence: Iterable[Evidence], language: ReportLanguage = "en") -> str:
    """Such as "[S1] pp. 2, 5; [S2]"."""
    by_source: defaultdict[str, list[Evidence]] = defaultdict(list)
    for item in evidence:
        by_source[item.source].append(item)
    return "; ".join(f"[{source}] {where(items, language)}".rstrip() for source, items in by_source.items())


def described(fact: Fact) -> str:
    """Such as "Revenue, 2024: 432,100,000 USD [S1] p. 2"."""
    about = ", ".join(filter(None, (fact.entity, label(fact), period(fact.period))))
    said = f'"{fact.statement}"' if fact.value is None else f"{about}: {amount(fact)}"
    return f"{said} {citation(fact.evidence[:1])}"


def phrase(key: str, language: ReportLanguage) -> str:
    """A word that is not listed, such as a new kind of finding, stays as it is."""
    found = entries(language, "report").get(key)
    return found if isinstance(found, str) else key


def names(key: str, language: ReportLanguage) -> Mapping[str, str]:
    """One of the file's tables. It is empty in a language that needs none."""
    return dict(entries(language, "report").get(key, {}))


def month_name(month: int, language: ReportLanguage) -> str:
    from babel.dates import get_month_names

    return str(get_month_names("abbreviated" if language == "zh" else "wide", locale=language)[month])


def kind_of(finding: Finding | Agreement, language: ReportLanguage) -> str:
    """With the code of its rule, by which it can be looked up or switched off."""
    return " · ".join(filter(None, (phrase(finding.kind, language), finding.rule)))
