"""What a model's words must satisfy before they label a fact. Each rule gives the reason why not, or None.

A model may choose among the source's words and periods, and may say more than code's label did. It may not bring a
word or a number of its own, or overrule what the grammar of the sentence made certain.
"""

import re
from collections.abc import Collection
from functools import lru_cache

from swarm.state.document import Span
from swarm.state.facts import Claim
from swarm.state.text.folding import HAN, listed
from swarm.state.text.labels import terms_of
from swarm.state.text.quantities import scan
from swarm.state.text.quantities.english import FUNCTION_WORDS
from swarm.state.text.tokens import normalise

LONGEST = 120
_TOKEN = re.compile(rf"[{HAN}]|\d+(?:\.\d+)*|[^\W\d_{HAN}]+")
_DIGITS = re.compile(r"\d+")
_STEM = 5
# Words that say what kind of figure it is, or only join the others.
_SUPPLIED = listed("change growth total number count share of in for and to from on at per 变 动 化 增 长 速 的 数")
_NO_THING = FUNCTION_WORDS - listed("other all on over under")


@lru_cache(maxsize=1024)  # A proposal passes the gate before its verifier and again after it.
def unsupported(label: str, context: str) -> str | None:
    if len(label) > LONGEST or not (own := _TOKEN.findall(normalise(label))):
        return "A label must be a few words."
    if own[0] in _NO_THING or own[-1] in _NO_THING:
        return "A label must name a thing."
    if _amounts(label) or foreign_number(label, context):
        return "A label must hold no amount, and no number that the text around it lacks."
    tokens = _TOKEN.findall(normalise(context))
    if (unknown := set(own).difference(_SUPPLIED, tokens)) and set(map(_stem, unknown)).difference(map(_stem, tokens)):
        return "The label has a word that the text around it lacks."
    return None


def foreign_number(label: str, context: str) -> bool:
    if len(label) > 10 * LONGEST:
        return True
    if (digits := set(_DIGITS.findall(label))) and not digits <= set(_DIGITS.findall(context)):
        return True
    return any(part not in context for part in (*filter(str.isnumeric, label), *_amounts(label)))


def misfit(new: Claim, old: Claim, context: str, periods: Collection[str]) -> str | None:
    """`old` is code's claim for the same number."""
    if new.period != old.period:
        if new.period not in periods:
            return "The period is not one that the text names."
        if old.period and old.confidence == "high":
            return f"The sentence dates this number {old.period}."
    if new.subject == old.subject:
        return None
    if reason := unsupported(new.subject or "", context):
        return reason
    if old.subject and old.confidence == "high" and not says_no_more(old.subject, new.subject or ""):
        return f'The sentence says that this number is "{old.subject}".'
    if old.subject and old.confidence == "medium" and not _tokens(old.subject) & _tokens(new.subject or ""):
        return f'The sentence suggests that this number is "{old.subject}".'
    return None


def says_no_more(label: str, other: str) -> bool:
    """Whether every word of weight in `label` is in `other` too."""
    said = terms_of(other)
    return all(term in said or (not term.isascii() and any(term in run for run in said)) for term in terms_of(label))


def _tokens(label: str) -> set[str]:
    return {_stem(token) for token in _TOKEN.findall(normalise(label)) if token not in _SUPPLIED}


def _amounts(label: str) -> list[str]:
    return [found.span.of(label) for found in scan(label, Span(0, len(label)), ".")]


def _stem(token: str) -> str:
    return token.removesuffix("s")[:_STEM] if token.isalpha() else token
