"""The prompt that asks the verifier's model whether a quote supports each proposal."""

from collections.abc import Sequence
from typing import Annotated, Literal

import msgspec

from swarm.config.models import Language
from swarm.roles.models.prompts import Ask

MAX_ITEMS = 64
TOKENS_PER_VERDICT = 22
_OBJECTIONS = {
    "supported": None,
    "unsupported": "The verifier found that the quote does not support it.",
    "unit_unclear": "The verifier found its unit unclear.",
    "basis_unclear": "The verifier found its basis unclear.",
}


class ReviewItem(msgspec.Struct, frozen=True, kw_only=True):
    quote: str
    number: str | None  # None for a statement.
    subject: str | None
    period: str | None = None
    basis: str | None = None
    fields: dict[str, str] | None = None
    heading: str = ""  # Where the items are of several passages.


class _Verdict(msgspec.Struct, frozen=True):
    id: str = ""
    verdict: str = ""


class Verdicts(msgspec.Struct, frozen=True):
    verdicts: tuple[_Verdict, ...]


class _VerdictOnWire(msgspec.Struct):
    id: Annotated[str, msgspec.Meta(pattern=r"^item[0-9]{1,2}$")]
    verdict: Literal["supported", "unsupported", "unit_unclear", "basis_unclear"]


class _VerdictsOnWire(msgspec.Struct):
    verdicts: Annotated[list[_VerdictOnWire], msgspec.Meta(max_length=MAX_ITEMS)]


def ask(items: Sequence[ReviewItem], headings: Sequence[str], language: Language) -> Ask:
    return Ask(
        prompt="judge",
        language=language,
        variables={"headings": headings, "items": {f"item{n}": item for n, item in enumerate(items, 1)}},
        reply=Verdicts,
        wire=_VerdictsOnWire,
        max_output_tokens=TOKENS_PER_VERDICT * (len(items) + 4),
    )


def objections(reply: Verdicts, count: int) -> list[str | None]:
    """For each item. A word that is no verdict is no support, and neither is silence."""
    words = {item.id.strip().lower(): "_".join(item.verdict.lower().split()) for item in reversed(reply.verdicts)}
    return [_OBJECTIONS.get(words.get(f"item{n}", ""), _OBJECTIONS["unsupported"]) for n in range(1, count + 1)]
