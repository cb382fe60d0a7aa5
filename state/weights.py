"""The fitted weights in weights.toml, which is also the list of all witnesses.

Weights are log odds. A witness that speaks n times counts log2(1 + n) times its weight, up to `MAX_COUNT`.
"""

from collections.abc import Iterable
from functools import cache
from math import log2
from pathlib import Path

import msgspec

from swarm.state.precompiled import read_toml

PATH = Path(__file__).with_name("weights.toml")
MAX_COUNT = 7


class Weights(msgspec.Struct, frozen=True, kw_only=True):
    error: float  # The score that an error needs.
    warning: float
    rules: dict[str, float]  # The score of each rule's failed check before any witness.
    support: dict[str, float]  # Witnesses for a mistake in the report. None is below zero.
    doubts: dict[str, float]  # Witnesses for a mistake in the reading. None is above zero.
    bars: dict[str, float]  # Doubts that no support can answer, so that they leave at most a warning.
    by_rule: dict[str, dict[str, float]] = {}  # Where a witness weighs more or less for one rule.
    culprit: dict[str, float]  # For telling which number of a check is the wrong one.

    def of(self, rule: str | None, witness: str) -> float:
        """0 for a witness that only another version knows."""
        usual = self.support.get(witness) or self.doubts.get(witness) or self.bars.get(witness, 0.0)
        return self.by_rule.get(rule or "", {}).get(witness, usual)

    def score(self, rule: str, witnesses: Iterable[tuple[str, int]], odds: float) -> float:
        said = sum(self.of(rule, witness) * strength(count) for witness, count in witnesses)
        return self.rules.get(rule, 0.0) + self.of(rule, "link") * odds + said


def strength(count: int) -> float:
    return log2(1 + max(0, min(count, MAX_COUNT)))


@cache
def weights() -> Weights:
    return msgspec.convert(read_toml(PATH), Weights)
