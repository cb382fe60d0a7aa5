"""The prompt that asks the verifier's model whether a quote supports each proposal."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

import msgspec

from swarm.roles.models.prompts import Ask
from swarm.state.passage import Passage

_OBJECTIONS = {
    "supported": None,
    "unsupported": "The verifier found that the quote does not support it.",
    "unit_unclear": "The verifier found its unit unclear.",
    "basis_unclear": "The verifier found its basis unclear.",
}


@dataclass(frozen=True, kw_only=True)
class ReviewItem:
    quote: str
    number: str | None  # None for a statement.
    subject: str | None
    period: str | None = None
    basis: str | None = None
    fields: dict[str, str] | None = None


def ask(passage: Passage, items: Sequence[ReviewItem]) -> Ask:
    return Ask(
        prompt="judge",
        language=passage.language,
        variables={"headings": passage.headings, "items": dict(zip(_keys(len(items)), items, strict=True))},
        reply=reply_type(len(items), on_wire=False),
        wire=reply_type(len(items), on_wire=True),
    )


def objections(reply: msgspec.Struct) -> dict[int, str]:
    """By the item's index. A word that is no verdict is no support."""
    words = ("_".join(word.lower().split()) for word in msgspec.structs.astuple(reply))
    found = (_OBJECTIONS.get(word, _OBJECTIONS["unsupported"]) for word in words)
    return {index: objection for index, objection in enumerate(found) if objection}


def _keys(count: int) -> list[str]:
    return [f"item{number}" for number in range(1, count + 1)]


@lru_cache(maxsize=64)
def reply_type(count: int, *, on_wire: bool) -> type[msgspec.Struct]:
    verdict = Literal[*_OBJECTIONS] if on_wire else str
    return msgspec.defstruct("Verdicts", [(key, verdict) for key in _keys(count)])
