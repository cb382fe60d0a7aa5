"""Evaluates the boosted decision trees in trees.json, which benchmarks/accuracy/fit.py writes."""

from collections.abc import Mapping
from functools import cache
from operator import itemgetter
from pathlib import Path
from typing import Any

import msgspec

PATH = Path(__file__).with_name("trees.json")
_FIRST, _HOPELESS = 24, -4.5  # Most options are so unlikely after this many trees that the rest are spared.


class Trees(msgspec.Struct, frozen=True):
    features: list[str]
    bias: float
    trees: list[Any]  # A leaf's score, or a feature's index, a threshold, and the trees for at most that and for more.

    def score(self, features: Mapping[str, float]) -> float:
        """Log odds."""
        values, score = itemgetter(*self.features)(features), self.bias
        for count, node in enumerate(self.trees):
            while type(node) is list:
                node = node[2] if values[node[0]] <= node[1] else node[3]
            score += node
            if count == _FIRST and score < _HOPELESS:
                break
        return score


class Fitted(msgspec.Struct, frozen=True):
    options: Trees
    echoes: Trees
    doubt: Trees


@cache
def fitted_trees() -> Fitted:
    return msgspec.json.decode(PATH.read_bytes(), type=Fitted)
