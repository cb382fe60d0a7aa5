"""The scale and unit that a figure borrows from its row, its column or the table's caption.

The nearest words win. Words that stand over the whole table are about its money, so they are not lent to
percentages, counts or per-share amounts, and to numbers of shares only on the caption's own terms.
"""

import re
from dataclasses import dataclass
from enum import Enum, auto

from swarm.roles.extractor import table_words as words
from swarm.roles.extractor.table_labels import clean_label, header_label, is_scale_note, row_label
from swarm.roles.extractor.table_layout import Block, Figure, Line
from swarm.roles.extractor.table_rows import RowName
from swarm.state.document import Span, Unit
from swarm.state.fields import RATIO_UNITS
from swarm.state.text.currencies import is_currency
from swarm.state.text.quantities import Quantity, find_scale, find_unit, unit_of

_HABIT = 3  # Signed amounts in a row which show that the table signs them all.
_NOTE_REACH = 120  # Characters on either side of a scale in which its exceptions are looked for.
_ASIDE_WITH_FIGURE = re.compile(r"\([^()\d]{0,80}\d[^()]{0,80}\)|[$€£]\s?\d.*")
_BRACKETED = re.compile(r"[(（][^()（）]{1,120}[)）]")
_DIGIT_BEFORE = re.compile(r"\d ?$")
_DIGIT_AFTER = re.compile(r" ?[\d.]*[1-9]")


class Kind(Enum):
    AMOUNT = auto()
    PER_SHARE = auto()
    SHARES = auto()
    COUNT = auto()
    PERCENT = auto()


@dataclass(frozen=True, slots=True)
class Measure:
    """What one label, header or caption says of the figures under it."""

    kind: Kind = Kind.AMOUNT
    scale: Span | None = None
    share_scale: Span | None = None
    unit: Span | None = None
    ratio: bool = False  # The unit is a percentage or the like.


class Lender:
    """Lends to the figures of one block, which it must be shown from the top down."""

    def __init__(self, unit: Unit, block: Block) -> None:
        self._text = text = unit.text
        self._lanes = [_measure(text, header.cells[::-1], header_label(text, header)) for header in block.headers]
        captions = [piece.span for piece in reversed(unit.pieces[:-1]) if piece.kind != "title"]
        notes = [
            line.labels[0] for line in block.lines[:3] if not line.figures and is_scale_note(row_label(text, line))
        ]
        self._table = _measure(text, [*notes, *block.corner, *captions], "", whole_table=True)
        self._sections: dict[int, Measure] = {}
        self._currencies: dict[int, Span] = {}  # By lane: the last currency sign.
        self._heads: dict[int, tuple[Line | None, Quantity]] = {}  # By lane: the figure whose "%" may hold below it.
        self._head_rows: dict[int, Kind] = {}  # By lane. A row that says "percentage" has its "%" for itself alone.
        self._signed: dict[int, int | None] = {}  # By lane: how many amounts it has, while every one has its sign.
        self._signs_all: dict[int, bool] = {}  # By lane: its first two figures both have a "%", so none goes without.
        self._row = self._section = Measure()
        self._section_line: Line | None = None

    def enter(self, line: Line, name: RowName) -> None:
        text = self._text
        self._row = _measure(text, line.labels, name.label, in_label=True)
        if line.unit_cell:
            own = _measure(text, [line.unit_cell], "")
            self._row = Measure(Kind.COUNT, own.scale, own.scale, own.unit, own.ratio)
        self._section_line = section = name.section
        if section and section.index not in self._sections:
            self._sections[section.index] = _measure(text, section.labels, row_label(text, section), in_label=True)
        self._section = self._sections[section.index] if section else Measure()

    def lend(self, lane: int, figure: Figure) -> tuple[Span | None, Span | None]:
        """Where the figure's scale and its unit stand, if it does not print them itself."""
        quantity = figure.quantity
        near = (self._row, self._lanes[lane], self._section)
        percent_sign = self._follow_signs(lane, quantity)
        if quantity.unit in RATIO_UNITS:
            return None, None
        kind = self._kind(near, quantity)
        if not quantity.unit:
            named = next((measure for measure in near if measure.unit), None)
            if ratio := next((m.unit for m in near[:2] if m.ratio), None) or (named and named.ratio and named.unit):
                return None, ratio
            kinds = (Kind.PERCENT,) if self._head_rows[lane] is Kind.PERCENT else (Kind.AMOUNT, Kind.PERCENT)
            if percent_sign and not named and kind in kinds:
                return None, percent_sign
        if self._lacks_the_usual_sign(lane, quantity) and kind is Kind.AMOUNT:
            kind = Kind.COUNT
        scale = None if quantity.scaled else self._scale(kind, near)
        return scale, None if quantity.unit else self._unit(kind, near, lane)

    def _follow_signs(self, lane: int, quantity: Quantity) -> Span | None:
        """Note the figure's own sign, and return the "%" at the head of its column if that still holds."""
        section, head = self._heads.get(lane, (None, None))
        if head is None or (section is not self._section_line and (quantity.unit or lane in self._currencies)):
            self._heads[lane] = section, head = self._section_line, quantity
            self._head_rows[lane] = self._row.kind
        if quantity.unit and quantity.unit not in RATIO_UNITS:
            self._heads[lane] = self._section_line, quantity
            if is_currency(quantity.unit) and not quantity.scaled and (sign := self._sign(quantity)):
                self._currencies[lane] = sign
            return None
        if head is not quantity:
            self._signs_all.setdefault(lane, head.unit == quantity.unit == "%")
        alike = (quantity.step == head.step or not quantity.value) and not self._signs_all.get(lane)
        return self._sign(head) if head.unit == "%" and alike and abs(quantity.value) < 1000 else None

    def _lacks_the_usual_sign(self, lane: int, quantity: Quantity) -> bool:
        """Where every amount has its currency sign, a small bare number is no amount."""
        count = self._signed.get(lane, 0)
        if count is None:
            return False
        if quantity.unit:
            self._signed[lane] = count + 1
            return False
        _, head = self._heads[lane]
        lacks = count >= _HABIT and quantity.step == 1 and 0 < quantity.value < 1000 and head.step < 1
        if not lacks and quantity.value:
            self._signed[lane] = None
        return lacks

    def _sign(self, quantity: Quantity) -> Span | None:
        found = re.search(r"%|％|[A-Z]{0,3}[$€£¥￥₹]|[A-Z]{3}", quantity.span.of(self._text))
        if not found or unit_of(found[0]) != quantity.unit:
            return None
        return Span(quantity.span.start + found.start(), quantity.span.start + found.end())

    def _kind(self, near: tuple[Measure, ...], quantity: Quantity) -> Kind:
        for measure in near:
            if measure.kind is Kind.PER_SHARE:
                # "Earnings per share" also heads the income and the share counts from which it is worked out.
                cents = quantity.step < 1 or not quantity.value or measure is not self._section
                if cents and (abs(quantity.value) < 1000 or quantity.step < 1):
                    return Kind.PER_SHARE
            elif measure.kind is not Kind.AMOUNT and not is_currency(quantity.unit):
                return measure.kind
        return Kind.AMOUNT

    def _scale(self, kind: Kind, near: tuple[Measure, ...]) -> Span | None:
        if kind is Kind.AMOUNT:
            own_unit = self._row.unit and not is_currency(unit_of(self._row.unit.of(self._text)))
            return self._row.scale if own_unit else next((m.scale for m in (*near, self._table) if m.scale), None)
        # A scale beside the words that say what is counted is meant for it.
        own = next((m.share_scale or m.scale for m in near if m.scale and (m is self._row or m.kind is kind)), None)
        if kind is Kind.SHARES:
            return own or next((m.share_scale for m in (*near, self._table) if m.scale), None)
        return own if kind is Kind.COUNT else None

    def _unit(self, kind: Kind, near: tuple[Measure, ...], lane: int) -> Span | None:
        if kind not in (Kind.AMOUNT, Kind.PER_SHARE):
            own = next((m.unit for m in near if m.unit and (m is self._row or m.kind is kind)), None)
            return own if own and (self._row.unit or not is_currency(unit_of(own.of(self._text)))) else None
        named = next((measure.unit for measure in near if measure.unit), None)
        return named or self._currencies.get(lane) or self._table.unit


def _kind_of(label: str, *, in_label: bool) -> Kind:
    label = clean_label(_ASIDE_WITH_FIGURE.sub("", label))
    label = words.EXCEPT.split(label, maxsplit=1)[0]
    if not in_label and words.SHARES_COLUMN.search(label):
        return Kind.SHARES  # A row of "Treasury shares" is money, but a column is a count.
    for pattern, kind in (
        (words.SHARES, Kind.SHARES),
        (words.PER_SHARE, Kind.PER_SHARE),
        (words.PERCENT, Kind.PERCENT),
        (words.COUNT, Kind.COUNT),
    ):
        if pattern.search(label):
            return kind
    return Kind.AMOUNT


def _measure(text: str, spans: list[Span], label: str, *, in_label: bool = False, whole_table: bool = False) -> Measure:
    scale = share_scale = unit = None
    for span in spans:
        if not scale:
            scale, share_scale = _scales(text, span)
        if not unit:
            unit = _unit_in(
                text, span, loosely=not (in_label or whole_table) or span.end - span.start < 3, whole_table=whole_table
            )
    ratio = bool(unit and unit_of(unit.of(text)) in RATIO_UNITS)
    return Measure(_kind_of(label, in_label=in_label), scale, share_scale, unit, ratio)


def _unit_in(text: str, span: Span, *, loosely: bool, whole_table: bool) -> Span | None:
    """In a row label or a caption, a unit counts only where it is set apart as one."""
    found = find_unit(text, span)
    if not found:
        return None
    at, unit = found
    if _DIGIT_BEFORE.search(text, max(span.start, at.start - 2), at.start) and unit in RATIO_UNITS:
        return None  # The "%" of "4.5% notes".
    if _DIGIT_AFTER.match(text, at.end, span.end):
        return None  # The "$" of "$0.01 par value".
    if loosely:
        return at
    bracketed = any(Span(*aside.span()).holds(at) for aside in _BRACKETED.finditer(text, span.start, span.end))
    before = text[span.start : at.start]
    if whole_table:
        short = span.end - span.start <= 40
        if unit in RATIO_UNITS:
            return at if (bracketed or short) and not (words.EXCEPT.search(before) or find_scale(text, span)) else None
        return at if bracketed or short or "单位" in before else None
    return at if bracketed or (unit == "%" and at.end - at.start == 1) else None


def _scales(text: str, span: Span) -> tuple[Span | None, Span | None]:
    """The scale of amounts and the scale of shares in a note such as "(in millions, shares in thousands)"."""
    first = find_scale(text, span)
    if not first:
        return None, None
    at = first[0]
    before = text[max(span.start, at.start - _NOTE_REACH) : at.start].rpartition("(")[2]
    reach = Span(at.end, min(span.end, at.end + _NOTE_REACH))
    if second := find_scale(text, reach):
        if words.SHARE_WORD.search(text, at.end, reach.end):
            return at, second[0]
        if words.SHARE_WORD.search(before):
            return second[0], at
    after = reach.of(text).partition(")")[0]
    excepted = words.EXCEPT.search(after) and words.SHARE_WORD.search(after)
    only_money = words.MONEY_WORD.search(before[-20:] + at.of(text)) and not words.SHARE_WORD.search(before)
    return at, None if excepted or (only_money and not words.PER_SHARE.search(after)) else at
