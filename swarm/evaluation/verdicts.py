"""The verdict and cost of one attempt."""

from decimal import Decimal
from enum import StrEnum
from typing import NamedTuple

import msgspec


class Verdict(StrEnum):
    """A case has the first of these that any of its attempts has."""

    CORRECT = "correct"
    UNJUDGED = "unjudged"  # There is an answer, and nobody knows whether it is right.
    WRONG = "wrong"
    NO_ANSWER = "no_answer"  # It said less than it should have, and nothing wrong.
    FAILED = "failed"  # The task could not do its work.


class Spend(msgspec.Struct, frozen=True, kw_only=True):
    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    unconfirmed_tokens: int = 0
    cost: Decimal | None = None  # None if any call has no price.

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens + self.unconfirmed_tokens

    def __add__(self, other: "Spend") -> "Spend":
        costs = [spend.cost for spend in (self, other) if spend.calls]
        return Spend(
            calls=self.calls + other.calls,
            input_tokens=self.input_tokens + other.input_tokens,
            output_tokens=self.output_tokens + other.output_tokens,
            unconfirmed_tokens=self.unconfirmed_tokens + other.unconfirmed_tokens,
            cost=sum(filter(None, costs), Decimal(0)) if costs and None not in costs else None,
        )


class Judgement(NamedTuple):
    verdict: Verdict
    reason: str = ""
    spend: Spend = Spend()
