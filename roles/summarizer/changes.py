"""Finds the two figures that a stated change lies between."""

from collections import defaultdict
from collections.abc import Iterable
from decimal import Decimal
from itertools import product

from swarm.state.facts import Fact
from swarm.state.text.labels import terms_of

_MAX_TRIED = 12  # Figures on each side.


class ChangeBases:
    def __init__(self, facts: Iterable[Fact]) -> None:
        self._near: defaultdict[object, dict[str, Fact]] = defaultdict(dict)
        for fact in facts:
            if fact.value is not None and fact.meaning.kind != "change" and fact.meaning.period:
                for key in _keys(fact):
                    self._near[key][fact.id] = fact

    def of(self, change: Fact) -> tuple[Fact, Fact] | None:
        """The earlier and the later, from its own row or sentence if they are there. The arithmetic must hold."""
        own, base = change.meaning.period, change.meaning.base_period
        for key in _keys(change) if own else ():
            dated = [(fact, when) for fact in self._near[key].values() if (when := fact.meaning.period)]
            later = [fact for fact, when in dated if own and when.is_same(own)]
            earlier = [fact for fact, when in dated if own and (when.is_same(base) if base else when.end < own.end)]
            for old, new in product(earlier[:_MAX_TRIED], later[:_MAX_TRIED]):
                if _lies_between(change, old, new):
                    return old, new
        return None


def _keys(fact: Fact) -> list[object]:
    measure = fact.meaning.measure and terms_of(fact.meaning.measure.text)
    named = [(item.source, measure) for item in fact.evidence if measure]
    return list(dict.fromkeys([*((item.source, item.quote) for item in fact.evidence), *named]))


def _lies_between(change: Fact, old: Fact, new: Fact) -> bool:
    if change.value is None or not old.value or new.value is None or old.unit != new.unit:
        return False
    stated = -abs(change.value) if change.meaning.direction == "fall" else change.value
    actual = (new.value - old.value) * (100 / abs(old.value) if change.unit == "%" else 1)
    last_place = Decimal(1).scaleb(int(stated.normalize().as_tuple().exponent))
    return abs(actual - stated) <= (min(last_place, Decimal(1)) if change.unit == "%" else last_place) * Decimal("0.6")
