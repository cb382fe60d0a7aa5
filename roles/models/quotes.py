"""The shape of a statement that a model quotes from a passage."""

from typing import cast, get_args

import msgspec

from swarm.state.facts import Confidence
from swarm.state.statements import Proposal


class Quoted(msgspec.Struct, frozen=True):
    quote: str
    subject: str | None = None
    confidence: str | float | None = None

    def proposal(self, fields: dict[str, str] | None = None) -> Proposal:
        said = str(self.confidence).lower()
        return Proposal(
            quote=self.quote,
            subject=" ".join((self.subject or "").split()),
            confidence=cast(Confidence, said) if said in get_args(Confidence) else "low",
            fields=fields or {},
        )


class QuotedOnWire(msgspec.Struct, frozen=True):
    quote: str
    subject: str
    confidence: Confidence
