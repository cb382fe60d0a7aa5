"""Describes the further numbers of a cell: the share in "30 (25.0)", the deviation in "4.2 ± 0.3"."""

import re
from typing import NamedTuple

from swarm.state.document import Span
from swarm.state.lang import patterns
from swarm.state.lang.messages import say
from swarm.state.meaning import Label
from swarm.state.text.quantities import Quantity

words = patterns("tables")


class CellPart(NamedTuple):
    qualifier: Label | None = None
    percent_sign: Span | None = None  # That makes it a share of the cell's count.
    is_like_main: bool = False  # It is in the scale and the unit of the cell's first number.
    is_sure: bool = True


def describe(text: str, quantity: Quantity, main: Quantity, around: list[Span], language: str) -> CellPart:
    """`around` has the row's label, the column's headers, the section and the captions, nearest first."""

    def find(pattern: re.Pattern[str]) -> Span | None:
        found = (pattern.search(text, span.start, span.end) for span in around)
        return next((Span(*said.span()) for said in found if said), None)

    def named(span: Span | None, otherwise: str) -> Label:
        return Label(f"({span.of(text) if span else say(language, otherwise)})", "qualifier", span or quantity.span)

    if quantity.unit == "%" and main.unit != "%":
        return CellPart()
    if quantity.part == "whole" or (quantity.part == "high" and main.unit == "%"):
        return CellPart(named(None, "out_of"))
    if quantity.value_to is not None:
        span = find(words.interval)
        return CellPart(named(span, "interval"), is_like_main=True, is_sure=bool(span))
    if quantity.part == "spread":
        return CellPart(named(find(words.spread), "plus_minus"), is_like_main=True)
    # The nearest words win: a row "Age, mean (SD)" may stand in a table of counts.
    for span in around:
        if spread := words.spread.search(text, span.start, span.end):
            return CellPart(named(Span(*spread.span()), "plus_minus"), is_like_main=True)
        if (
            (both := words.count_and_share.search(text, span.start, span.end))
            and main.step >= 1
            and quantity.value <= 100
        ):
            sign = words.percent_sign.search(text, *both.span())
            return CellPart(percent_sign=Span(*sign.span()) if sign else None)
        if words.share_and_count.search(text, span.start, span.end):
            return CellPart(named(None, "count"))
    return CellPart(named(None, "count" if main.unit == "%" and quantity.step == 1 else "in_brackets"), is_sure=False)
