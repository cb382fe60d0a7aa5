"""Divides the fleet's rate limits and daily budget among coordinators, through one shared table of grants.

Each coordinator records its grant, which is never less than it has in flight, and takes more only from what no other
holds. So the sum stays within each limit, and a lone coordinator has all of it. Calls outlive the coordinator that sent
them. So a dead one's grant stays until live coordinators hold all its shards, and have counted its calls as their own.

Each coordinator reserves part of the daily budget in advance. What it had reserved when it died counts as spent.
"""

import math
from collections.abc import Mapping, Set
from decimal import Decimal

import msgspec
from msgspec.structs import replace

from swarm.config.settings import Fleet
from swarm.state.budget import Amount, Limit

NOTHING = Amount()


class Grant(msgspec.Struct, frozen=True, kw_only=True):
    shards: tuple[int, ...] = ()  # Those that it holds and has loaded.
    wanted: dict[str, int] = {}
    granted: dict[str, int] = {}


class GrantTable(msgspec.Struct, frozen=True, kw_only=True):
    schema: int = 1
    lines: dict[str, Grant] = {}
    day: str = ""
    drawn: Amount = NOTHING


def reshare(
    sheet: GrantTable, me: str, line: Grant, live: Set[str], caps: Mapping[str, int], used: Mapping[str, int], turn: int
) -> tuple[GrantTable, dict[str, int]]:
    """The sheet with `line` as mine, and what I may use once it is stored. `turn` settles ties, and should move on."""
    lines = sheet.lines | {me: line}
    living = sorted(name for name in lines if name in live or name == me)
    covered = {shard for name in living for shard in lines[name].shards}
    lines = {name: kept for name, kept in lines.items() if name in living or not covered.issuperset(kept.shards)}
    order = living[turn % len(living) :] + living[: turn % len(living)]
    allowed = {}
    for limit, cap in caps.items():
        free = cap - sum(other.granted.get(limit, 0) for name, other in lines.items() if name != me)
        fair = _fair(cap, {name: lines[name].wanted.get(limit, 0) for name in order})[me]
        allowed[limit] = max(0, min(free, fair))
    lines[me] = replace(line, granted={limit: max(share, used.get(limit, 0)) for limit, share in allowed.items()})
    return replace(sheet, lines=lines), allowed


def _fair(cap: int, wanted: dict[str, int]) -> dict[str, int]:
    """Small wishes are met in full, large ones alike, and what nobody wants is spread over all."""
    shares, left = {}, cap
    for done, name in enumerate(sorted(wanted, key=wanted.__getitem__)):
        shares[name] = min(wanted[name], math.ceil(left / (len(wanted) - done)))
        left -= shares[name]
    spare, odd = divmod(left, len(shares))
    return {name: shares[name] + spare + (rank < odd) for rank, name in enumerate(sorted(shares))}


def quota_of_shards(shards: int, live: Set[str], me: str) -> int:
    names = sorted({me, *live})
    each, odd = divmod(shards, len(names))
    return each + (names.index(me) < odd)


class DailyReserve:
    """What this coordinator has drawn from the day's ceiling and not spent."""

    def __init__(self, fleet: Fleet, calls: int) -> None:
        cost = None if fleet.daily_cost is None else Decimal(str(fleet.daily_cost))
        self.limit = Limit("fleet.daily_tokens or fleet.daily_cost", tokens=fleet.daily_tokens, cost=cost)
        self.day = ""
        self.left = NOTHING
        self.is_dry = False  # The ceiling had nothing more to give when it was last asked.
        self._calls = calls  # For how many it draws at once.
        self._asked = NOTHING  # The largest allowance since then.

    def covers(self, allowance: Amount) -> bool:
        self._asked = Amount(max(self._asked.tokens, allowance.tokens), max(self._asked.cost, allowance.cost))
        return _within(allowance, self.left)

    def plan(self, sheet: GrantTable, day: str) -> tuple[GrantTable, Amount, Amount]:
        """The sheet to store, what to add to `left` if it is stored, and what to put back if it is not."""
        if day > sheet.day:
            sheet = replace(sheet, day=day, drawn=NOTHING)
        if self.day != sheet.day:
            self.day, self.left = sheet.day, NOTHING
        asked, self._asked = self._asked, NOTHING
        others, before = sheet.drawn - self.left, self.left
        goal = Amount(asked.tokens * self._calls, asked.cost * self._calls)
        goal = Amount(
            goal.tokens if self.limit.tokens is None else min(goal.tokens, self.limit.tokens - others.tokens),
            goal.cost if self.limit.cost is None else min(goal.cost, self.limit.cost - others.cost),
        )
        self.is_dry = asked != NOTHING and not _within(asked, goal)
        if not _within(asked, goal):
            goal = NOTHING  # Another coordinator may have a smaller call.
        self.left = Amount(min(goal.tokens, before.tokens), min(goal.cost, before.cost))
        return replace(sheet, drawn=others + goal), goal - self.left, before - self.left


def _within(amount: Amount, most: Amount) -> bool:
    return amount.tokens <= most.tokens and amount.cost <= most.cost
