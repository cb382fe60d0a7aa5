"""Parses the number in a ground truth or an answer, and compares two of them."""

import re
from dataclasses import dataclass, replace
from decimal import Decimal

from swarm.roles.research.answer_checks import MAX_ERROR, amounts
from swarm.state.document import Span
from swarm.state.facts import Bound, Fact
from swarm.state.lang import UNSPACED, lexicon
from swarm.state.text.normal_form import fold
from swarm.state.text.quantities import RATIO_UNITS, Quantity, numerals, read_cell, scale_of
from swarm.state.text.quantities.bounds import closing_bound

MAX_LENGTH = 200
_PLAIN = re.compile(r"[-+]?(0|[1-9][0-9]*)(\.[0-9]+)?([eE][-+]?[0-9]{1,2})?")
_NUMBERS = lexicon("numbers", UNSPACED)
_CHINESE = re.compile(f"({_NUMBERS.source('minus')}?)({_NUMBERS.source('in_characters')})")
_LIST = re.compile(r"[0-9],(?![0-9]{3}(?![0-9]))(?![0-9]{2},)")  # "1,5" and "3, 4" are two numbers each.


@dataclass(frozen=True, slots=True)
class AnswerFigure:
    value: Decimal
    step: Decimal  # The last printed place.
    value_to: Decimal | None = None
    bound: Bound | None = None
    unit: str | None = None
    scaled: bool = False
    before: str = ""  # The words around it, which the parser did not take in.
    after: str = ""

    def as_asked(self, question: str) -> list["AnswerFigure"]:
        """To "how many million?", 4.2 is also 4.2 million."""
        if self.scaled or self.unit in RATIO_UNITS or (scale := scale_of(question)) is None:
            return [self]
        value_to = self.value_to and self.value_to * scale
        return [self, replace(self, value=self.value * scale, step=self.step * scale, value_to=value_to, scaled=True)]


def of_fact(fact: Fact) -> AnswerFigure | None:
    return None if fact.value is None else AnswerFigure(fact.value, Decimal(0), fact.value_to, fact.bound, fact.unit)


def of_quantity(found: Quantity) -> AnswerFigure:
    return AnswerFigure(found.value, found.step, found.value_to, found.bound, found.unit, found.scaled)


def read_amount(text: str) -> AnswerFigure | None:
    """None unless the text has exactly one number or range."""
    text = fold(text).text.strip().rstrip(".。")
    if len(text) > MAX_LENGTH or _LIST.search(text):
        return None
    if _PLAIN.fullmatch(text):
        return AnswerFigure(Decimal(text), Decimal(1).scaleb(int(Decimal(text).as_tuple().exponent)))
    if (bare := _CHINESE.fullmatch(text)) and (numeral := numerals.number_words(UNSPACED).from_characters(bare[2])):
        return AnswerFigure(-numeral[0] if bare[1] else numeral[0], numeral[1])
    # A cell may be a lone dash, which is no answer, or end in a note's mark, which may be a second guess.
    cell = read_cell(text, Span(0, len(text))) if re.search("[0-9]", text) else None
    found = [cell] if cell and cell.span.end == len(text) else amounts(text)
    if len(found) != 1:
        return None
    before, after = text[: found[0].span.start], text[found[0].span.end :]
    if re.search("[0-9]", before + after):
        return None
    if found[0].bound and (bound := closing_bound(before)):
        before = before[: bound.start()]
    return replace(of_quantity(found[0]), before=before.strip(), after=after.strip())


def difference(truth: AnswerFigure, said: AnswerFigure, tolerance: float | None) -> str | None:
    """What sets `said` apart, if anything. With no `tolerance` it must be equal, and otherwise it may round to it."""
    if truth.unit and said.unit != truth.unit and (said.unit or truth.unit in RATIO_UNITS):
        return "unit"
    if {truth.bound, said.bound} - {None, "about"} and truth.bound != said.bound:
        return "bound"
    if (truth.value_to is None) != (said.value_to is None):
        return "range"
    for wanted, got in ((truth.value, said.value), (truth.value_to, said.value_to)):
        if wanted is not None and got is not None and not _is_near(wanted, truth.step, got, tolerance):
            digits = [value.normalize().as_tuple().digits for value in (wanted, got)]
            return "sign" if wanted == -got else "scale" if digits[0] == digits[1] else "value"
    return None


def _is_near(wanted: Decimal, step: Decimal, got: Decimal, tolerance: float | None) -> bool:
    if tolerance is None:
        return wanted == got
    off = abs(got - wanted)
    rounds = off < step / 2 or (off == step / 2 and abs(got) < abs(wanted))
    return (rounds and off <= abs(wanted) * MAX_ERROR) or off <= abs(wanted) * Decimal(str(tolerance))
