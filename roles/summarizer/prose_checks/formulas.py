"""Evaluates derived figures. Only a few formulas are allowed, so that none can be built to give any number."""

import re
from collections.abc import Mapping
from decimal import Decimal
from typing import Literal

from msgspec import Struct

from swarm.roles.summarizer.prose_checks.parser import Unsupported
from swarm.roles.summarizer.prose_checks.subjects import same_subject
from swarm.roles.summarizer.prose_checks.times import are_alike
from swarm.state.facts import Fact
from swarm.state.precompiled import compiled
from swarm.state.text.normal_form import fold
from swarm.state.text.quantities import RATIO_UNITS

MAX_TERMS = 6
_ID = compiled(r"F[0-9]{1,3}")
_SIGNS = str.maketrans("×÷–", "*/-", " ")
_HUNDRED = compiled(r"\A100\*|\*100%?\Z")
_SHAPES = {  # Each fact is a letter, in order of appearance.
    "difference": r"a-b",
    "sum": r"a(?:\+[b-f])+",
    "share": r"a/b|\(a(?:\+[b-f])+\)/[c-g]",
    "over b": r"\(a-b\)/b|\(?a/b\)?-1|1-\(?a/b\)?",
    "over a": r"\(a-b\)/a",
}


class Derived(Struct, frozen=True):
    kind: Literal["change", "gap", "sum", "share"]  # A change is over time, and a gap is between two subjects.
    facts: tuple[Fact, ...]  # The one that it is said of comes first.
    value: Decimal
    unit: str | None
    template: str  # The formula, with a place for each of `facts`.


def derive(formula: str, given: Mapping[str, Fact]) -> list[Derived]:
    """What the formula comes to, in each unit that it can be stated in."""
    text = _HUNDRED.sub("", fold(formula).text.translate(_SIGNS).upper().partition("=")[0])
    ids = list(dict.fromkeys(_ID.findall(text)))
    if not 2 <= len(ids) <= MAX_TERMS or not set(ids) <= given.keys():
        raise Unsupported("a formula must use two or more of the given fact ids")
    text = _ID.sub(lambda found: "abcdef"[ids.index(found[0])], text)
    forms = (text, text[1:-1]) if text[0] + text[-1] == "()" else (text,)
    kind = next((kind for kind, form in _SHAPES.items() if any(re.fullmatch(form, text) for text in forms)), None)
    if kind is None or (kind in ("sum", "share") and len(re.findall("[a-f]", text)) > len(ids)):
        raise Unsupported("a formula must have the form A-B, A+B, A/B*100 or (A-B)/B*100")
    facts = tuple(given[name] for name in ids)
    _require_comparable(facts)
    if kind in ("sum", "share"):
        return _sum(facts) if kind == "sum" else _share(facts)
    a, b = facts
    if kind == "over a" or (kind == "difference" and (a.period or "") < (b.period or "")):
        a, b = b, a
    is_change = not _coincide(a, b)
    difference = _value(a) - _value(b)
    if kind == "difference":
        unit = "pp" if a.unit == "%" else a.unit
        found = [(difference, unit, "{} − {}"), *([(difference * 100, "bps", "({} − {}) × 100")] * (unit == "pp"))]
    elif _value(b) <= 0 or (is_change and (a.period or "") < (b.period or "")):
        raise Unsupported("growth must be divided by the earlier value, which must be positive")
    else:
        found = [(difference / _value(b) * 100, "%", "({0} − {1}) / {1} × 100")]
    return [Derived("change" if is_change else "gap", (a, b), *item) for item in found]


def _require_comparable(facts: tuple[Fact, ...]) -> None:
    first = facts[0]
    if any(fact.value is None or fact.value_to is not None or fact.bound not in (None, "about") for fact in facts):
        raise Unsupported("a formula cannot use a range, a limit or a statement")
    if any(fact.unit != first.unit for fact in facts):
        raise Unsupported("the facts of a formula must have one unit")
    if any(fact.meaning.direction == "fall" for fact in facts):
        raise Unsupported("a formula cannot use a decrease")
    over_time = all(same_subject(first, f) and are_alike(first, f) for f in facts)
    if over_time and len({fact.period for fact in facts}) == len(facts):
        return
    if not all(_coincide(first, fact) and not (fact is not first and same_subject(first, fact)) for fact in facts):
        raise Unsupported("the facts of a formula must have one period, or one subject in periods of equal length")


def _sum(facts: tuple[Fact, ...]) -> list[Derived]:
    if facts[0].unit in RATIO_UNITS and not _coincide(*facts[:2]):
        raise Unsupported("rates of different periods do not add up")
    return [Derived("sum", facts, sum(map(_value, facts), Decimal()), facts[0].unit, " + ".join(["{}"] * len(facts)))]


def _share(facts: tuple[Fact, ...]) -> list[Derived]:
    *parts, whole = facts
    if _value(whole) <= 0:
        raise Unsupported("a share needs a positive base")
    ratio = sum(map(_value, parts), Decimal()) / _value(whole)
    template = "{} / {}" if len(parts) == 1 else f"({' + '.join(['{}'] * len(parts))}) / {{}}"
    return [
        Derived("share", facts, ratio * 100, "%", f"{template} × 100"),
        Derived("share", facts, ratio, "times", template),
    ]


def _coincide(a: Fact, b: Fact) -> bool:
    first, second = a.meaning.period, b.meaning.period
    return first.is_same(second) if first and second else first is second


def _value(fact: Fact) -> Decimal:
    assert fact.value is not None
    return fact.value
