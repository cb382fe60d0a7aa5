"""The prompt that asks whether a source's own words explain a warning, and the check of the reply."""

import re
from collections.abc import Sequence
from typing import Annotated

import msgspec

from swarm.config.models import Language
from swarm.roles.aligner.linker.words import name_in
from swarm.roles.models.prompts import Ask
from swarm.state.facts import Sighting
from swarm.state.phrases import one_line

MAX_WARNINGS = 16
TOKENS_PER_WARNING = 50
_MAX_QUOTES = 6
_MAX_LENGTH = 120


class _Explanation(msgspec.Struct, frozen=True):
    id: str = ""
    words: str | None = None


class Explanations(msgspec.Struct, frozen=True):
    explanations: tuple[_Explanation, ...]


class _ExplanationOnWire(msgspec.Struct):
    id: Annotated[str, msgspec.Meta(pattern=r"^W[0-9]{1,2}$")]
    words: str


class _ExplanationsOnWire(msgspec.Struct):
    explanations: Annotated[list[_ExplanationOnWire], msgspec.Meta(max_length=MAX_WARNINGS)]


def ask(messages: Sequence[str], groups: Sequence[Sequence[Sighting]], language: Language) -> Ask:
    """Each message has a group: the numbers that it cites."""
    warnings = {
        f"W{n}": {"message": message, "quotes": _quotes(group)}
        for n, (message, group) in enumerate(zip(messages, groups, strict=True), 1)
    }
    return Ask(
        prompt="explain",
        language=language,
        variables={"warnings": warnings},
        reply=Explanations,
        wire=_ExplanationsOnWire,
        max_output_tokens=TOKENS_PER_WARNING * (len(warnings) + 2),
    )


def explained(groups: Sequence[Sequence[Sighting]], reply: Explanations) -> dict[int, str]:
    """By the warning's index: the words as its source prints them."""
    said = {item.id.strip().upper(): item.words or "" for item in reply.explanations}
    found = (_printed(said.get(f"W{n}", ""), group) for n, group in enumerate(groups, 1))
    return {index: words for index, words in enumerate(found) if words}


def _quotes(group: Sequence[Sighting]) -> list[str]:
    """A row is shown with the labels that it stands under."""
    quotes = (f"{one.claim.subject}: {one.evidence.text}" if one.cell else one.evidence.quote for one in group)
    return list(dict.fromkeys(map(one_line, quotes)))[:_MAX_QUOTES]


def _printed(words: str, group: Sequence[Sighting]) -> str | None:
    """Only words that set one side apart can explain a difference, and the numbers themselves do not."""
    words, quotes = one_line(words).strip(" .,;\"'“”。"), _quotes(group)
    terms = {term for term in name_in(words) if not term[0].isdigit()}
    if not terms or len(words) > _MAX_LENGTH or any(one_line(one.evidence.text) in words for one in group):
        return None
    if len(quotes) > 1 and all(terms <= name_in(quote) for quote in quotes):
        return None
    pattern = re.compile(rf"(?<![A-Za-z0-9]){re.escape(words)}(?![A-Za-z0-9])", re.IGNORECASE)
    return next((found[0] for quote in quotes if (found := pattern.search(quote))), None)
