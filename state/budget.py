"""The budget ledger: what a task has spent on models, and what is reserved for calls in flight.

A call is sent only if its worst case fits beside everything that is spent or held. So the sum stays within every
limit in whatever order the calls end, and even if none of them is ever heard of again.
"""

from collections import defaultdict
from collections.abc import Iterable
from decimal import Decimal
from enum import Enum, auto

import msgspec

from swarm.state.calls import Tokens
from swarm.state.result import RoleUsage, Usage


class Amount(msgspec.Struct, frozen=True, array_like=True):
    tokens: int = 0
    cost: Decimal = Decimal(0)

    def __add__(self, other: "Amount") -> "Amount":
        return Amount(self.tokens + other.tokens, self.cost + other.cost)

    def __sub__(self, other: "Amount") -> "Amount":
        return Amount(self.tokens - other.tokens, self.cost - other.cost)


class Charge(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    """What one attempt counts as."""

    calls: int = 0  # 1 if a request may have reached the provider.
    cached: int = 0
    tokens: Tokens = Tokens()
    unconfirmed: int = 0  # The whole allowance, if nobody knows what the call used.
    cost: Decimal | None = None  # None if the model has no prices.

    @property
    def amount(self) -> Amount:
        return Amount(self.tokens.total + self.unconfirmed, self.cost or Decimal(0))


class Limit(msgspec.Struct, frozen=True):
    setting: str  # Its name, for the message when it runs out.
    role: str | None = None  # None for the whole task.
    tokens: int | None = None
    cost: Decimal | None = None

    def allows(self, amount: Amount) -> bool:
        return (self.tokens is None or amount.tokens <= self.tokens) and (self.cost is None or amount.cost <= self.cost)


class Fit(Enum):
    NOW = auto()
    LATER = auto()  # Perhaps, once the calls in flight are settled.
    NEVER = auto()


class Ledger:
    def __init__(self) -> None:
        self.spent: defaultdict[str | None, Amount] = defaultdict(Amount)  # By role, and under None in all.
        self.held: defaultdict[str | None, Amount] = defaultdict(Amount)
        self._usage: dict[tuple[str, str], RoleUsage] = {}

    def fit(self, wanted: Amount, limits: Iterable[Limit]) -> tuple[Fit, Limit | None]:
        found: tuple[Fit, Limit | None] = Fit.NOW, None
        for limit in limits:
            if not limit.allows(self.spent[limit.role] + wanted):
                return Fit.NEVER, limit
            if not limit.allows(self.spent[limit.role] + self.held[limit.role] + wanted):
                found = Fit.LATER, limit
        return found

    def hold(self, role: str, allowance: Amount) -> None:
        for key in (role, None):
            self.held[key] += allowance

    def settle(self, role: str, model: str, allowance: Amount, charge: Charge) -> None:
        for key in (role, None):
            self.held[key] -= allowance
            self.spent[key] += charge.amount
        before = self._usage.get((role, model)) or RoleUsage(role=role, model=model)
        self._usage[role, model] = RoleUsage(
            role=role,
            model=model,
            calls=before.calls + charge.calls,
            cached_calls=before.cached_calls + charge.cached,
            input_tokens=before.input_tokens + charge.tokens.input,
            output_tokens=before.output_tokens + charge.tokens.output,
            unconfirmed_tokens=before.unconfirmed_tokens + charge.unconfirmed,
            cost=None if charge.cost is None else charge.cost + (before.cost or 0),
        )

    def usage(self) -> Usage:
        return total([self._usage[key] for key in sorted(self._usage)])


def total(rows: list[RoleUsage]) -> Usage:
    """The cost is known only if every model has prices."""
    costs = [row.cost for row in rows if row.cost is not None]
    return Usage(
        calls=sum(row.calls for row in rows),
        cached_calls=sum(row.cached_calls for row in rows),
        input_tokens=sum(row.input_tokens for row in rows),
        output_tokens=sum(row.output_tokens for row in rows),
        unconfirmed_tokens=sum(row.unconfirmed_tokens for row in rows),
        cost=sum(costs, Decimal(0)) if rows and len(costs) == len(rows) else None,
        by_role=tuple(rows),
    )
