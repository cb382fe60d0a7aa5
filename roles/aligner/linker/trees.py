"""Evaluates the boosted decision trees in trees.json, which benchmarks/accuracy/fit.py writes."""

from collections.abc import Callable, Mapping
from functools import cache, cached_property
from operator import itemgetter
from pathlib import Path
from typing import Any

import msgspec

from swarm.state.precompiled import made_from

PATH = Path(__file__).with_name("trees.json")
_FIRST, _HOPELESS = 24, -4.5  # Most options are so unlikely after this many trees that the rest are spared.


class Trees(msgspec.Struct, frozen=True, dict=True):
    features: list[str]
    bias: float
    trees: list[Any]  # A leaf's score, or a feature's index, a threshold, and the trees for at most that and for more.

    @cached_property
    def score(self) -> Callable[[Mapping[str, float]], float]:
        """Log odds. The trees are written out as one function, which is four times as fast as walking them."""
        code = made_from(source := self._source(), lambda: compile(source, PATH.name, "exec"))
        names: dict[str, Any] = {"values": itemgetter(*self.features)}
        exec(code, names)
        return names["score"]  # type: ignore[no-any-return]

    def _source(self) -> str:
        steps = [f"total += {_expression(tree)}" for tree in self.trees]
        steps.insert(_FIRST + 1, f"if total < {_HOPELESS}: return total")
        variables = "".join(f"x{index}, " for index in range(len(self.features)))
        head = "def score(features):", f"{variables} = map(float, values(features))", f"total = {self.bias}"
        return "\n    ".join([*head, *steps, "return total"])


def _expression(node: Any) -> str:
    if not isinstance(node, list):
        return str(float(node))
    return f"({_expression(node[2])} if x{node[0]:d} <= {float(node[1])} else {_expression(node[3])})"


class Fitted(msgspec.Struct, frozen=True):
    options: Trees
    echoes: Trees
    doubt: Trees


@cache
def fitted_trees() -> Fitted:
    return msgspec.json.decode(PATH.read_bytes(), type=Fitted)
