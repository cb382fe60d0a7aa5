"""How facts, places and counts are put into words, in the report and in the terminal."""

import re
from collections import defaultdict
from collections.abc import Iterable

from swarm.state.facts import Evidence, Fact
from swarm.state.result import Result

MOST_PAGES = 6
# Control characters can drive a terminal, and direction overrides can make a figure read backwards.
_INVISIBLE = re.compile(r"[\s\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]+")


def one_line(text: str) -> str:
    return _INVISIBLE.sub(" ", text).strip()


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def severities(result: Result) -> str:
    errors = sum(finding.severity == "error" for finding in result.findings)
    return f"{count(errors, 'error')}, {count(len(result.findings) - errors, 'warning')}"


def percent(share: float) -> str:
    return f"{round(share * 100, 2):g}%"


def amount(fact: Fact) -> str:
    """The exact value, such as "about 4,200,000 USD"."""
    digits = " to ".join(f"{value:,f}" for value in (fact.value, fact.value_to) if value is not None)
    unit = "%" if fact.unit == "%" else f" {fact.unit}" if fact.unit else ""
    return f"{fact.bound.replace('_', ' ')} {digits}{unit}" if fact.bound else f"{digits}{unit}"


def period(spelled: str | None) -> str:
    """Such as "9 months to 2023-07-01" for 2023-07-01/9M. The other spellings read well as they are."""
    if span := re.fullmatch(r"(.+)/(\d+)([MW])", spelled or ""):
        return f"{span[2]} {'months' if span[3] == 'M' else 'weeks'} to {span[1]}"
    return spelled or ""


def label(fact: Fact) -> str:
    subject = fact.subject or "(no label)"
    return f"{subject} ({fact.basis})" if fact.basis and fact.basis.casefold() not in subject.casefold() else subject


def citation(evidence: Iterable[Evidence]) -> str:
    """Such as "[S1] pp. 2, 5; [S2]"."""
    pages: defaultdict[str, set[int]] = defaultdict(set)
    for item in evidence:
        pages[item.source].update([item.page] if item.page else [])
    return "; ".join(f"[{source}]{_pages(sorted(numbers))}" for source, numbers in pages.items())


def _pages(numbers: list[int]) -> str:
    listed = ", ".join(map(str, numbers[:MOST_PAGES])) + (", …" if len(numbers) > MOST_PAGES else "")
    return f" {'p.' if len(numbers) == 1 else 'pp.'} {listed}" if numbers else ""
