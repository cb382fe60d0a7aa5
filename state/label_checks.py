"""Validates the labels that a model proposes. Each test returns an objection, or None.

A model may choose among the source's words and periods, and may say more than code's label did. It may not bring a
word or a number of its own, or overrule what the grammar of the sentence made certain.
"""

from collections.abc import Collection
from functools import lru_cache

from swarm.state.facts import Claim
from swarm.state.lang import lexicon
from swarm.state.precompiled import compiled
from swarm.state.text.labels import pieces_of, says_no_more
from swarm.state.text.quantities import scan
from swarm.state.text.tokens import FUNCTION_WORDS, tokens

MAX_LENGTH = 120

_DIGITS = compiled(r"\d+")
_NO_THING = FUNCTION_WORDS - lexicon("words").words("may_name")


@lru_cache(maxsize=1024)  # A proposal passes the gate before its verifier and again after it.
def unsupported(label: str, context: str) -> str | None:
    if len(label) > MAX_LENGTH or not (own := tokens(label)):
        return "A label must be a few words."
    if own[0] in _NO_THING or own[-1] in _NO_THING:
        return "A label must name a thing."
    if _amounts(label) or foreign_number(label, context):
        return "A label must hold no amount, and no number that the text around it lacks."
    if not set(pieces_of(label, supplied=False)) <= set(pieces_of(context)):
        return "The label has a word that the text around it lacks."
    return None


def foreign_number(label: str, context: str) -> bool:
    if len(label) > 10 * MAX_LENGTH:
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
    before, now = (set(pieces_of(claim.subject or "", supplied=False)) for claim in (old, new))
    if old.subject and old.confidence == "medium" and before.isdisjoint(now):
        return f'The sentence suggests that this number is "{old.subject}".'
    return None


def _amounts(label: str) -> list[str]:
    return [found.span.of(label) for found in scan(label)]
