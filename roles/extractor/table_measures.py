"""Finds the scale and unit of a cell in its row, its column or the table's caption.

The nearest words win. Words that stand over the whole table are about its money, so they are not lent to
percentages, counts or per-share amounts, and to numbers of shares only on the caption's own terms.
"""

import re
from decimal import Decimal
from enum import Enum, auto

from msgspec import Struct

from swarm.roles.extractor.context import above
from swarm.roles.extractor.table_labels import clean_label, header_label, is_scale_note, row_label
from swarm.roles.extractor.table_rows import RowName
from swarm.state.document import Span, Unit
from swarm.state.lang import patterns
from swarm.state.precompiled import compiled
from swarm.state.table import Block, BodyLine, CellFigure
from swarm.state.text.currencies import MONEY, is_currency
from swarm.state.text.quantities import RATIO_UNITS, Quantity, find_scale, find_unit, unit_of
from swarm.state.text.quantities.vocabulary import DURATIONS

words = patterns("tables")

_CENT = Decimal("0.01")
_NO_RATIO = 10_000  # A figure of this size is no percentage, whatever its header says.
_HABIT = 3  # Signed amounts in a row which show that the table signs them all.
_NOTE_REACH = 120  # Characters on either side of a scale in which its exceptions are looked for.
_ASIDE_WITH_FIGURE = compiled(r"\([^()\d]{0,80}\d[^()]{0,80}\)|[$€£]\s?\d.*")
_BRACKETED = compiled(r"[(（][^()（）]{1,120}[)）]")
_WORD_BEFORE = compiled(r"\S* ?$")
_DIGIT_BEFORE = compiled(r"\d ?$")
_DIGIT_AFTER = compiled(r" ?[\d.]*[1-9]")


class MeasureKind(Enum):
    AMOUNT = auto()
    PER_SHARE = auto()
    SHARES = auto()
    COUNT = auto()
    PERCENT = auto()


class CellUnit(Struct, frozen=True):
    """What one label, header or caption says of the figures under it."""

    kind: MeasureKind = MeasureKind.AMOUNT
    scale: Span | None = None
    share_scale: Span | None = None
    unit: Span | None = None
    ratio: bool = False  # The unit is a percentage or the like.


class Lender:
    """Lends to the figures of one block, which it must be shown from the top down."""

    def __init__(self, unit: Unit, block: Block) -> None:
        self._source = unit
        self._text = text = unit.text
        self._columns = [
            _measure(self._source, header.cells[::-1], header_label(text, header)) for header in block.headers
        ]
        notes = [
            line.labels[0] for line in block.lines[:3] if not line.figures and is_scale_note(row_label(text, line))
        ]
        own = [*notes, *block.corner, *above(unit, "caption", "heading")]
        self._table = _measure(unit, own, "", whole_table=True)
        # A scale that was written for other tables is one of money.
        if not self._table.unit or is_currency(unit_of(self._table.unit.of(text), unit.notation)) or self._table.ratio:
            self._table = _measure(unit, [*own, *above(unit, "default")], "", whole_table=True)
        self._sections: dict[int, CellUnit] = {}
        self._currencies: dict[int, Span] = {}  # By column: the last currency sign.
        self._heads: dict[
            int, tuple[BodyLine | None, Quantity]
        ] = {}  # By column: the figure whose "%" may hold below it.
        self._head_rows: dict[
            int, MeasureKind
        ] = {}  # By column. A row that says "percentage" has its "%" for itself alone.
        self._signed: dict[int, int | None] = {}  # By column: how many amounts it has, while every one has its sign.
        self._signs_all: dict[int, bool] = {}  # By column: its first two figures both have a "%", so none goes without.
        self._last_kinds: dict[int, MeasureKind] = {}  # By column.
        self._coarse: set[int] = set()  # The columns with an amount that shows no cents.
        self._row = self._section = CellUnit()
        self._section_line: BodyLine | None = None

    def enter(self, line: BodyLine, name: RowName) -> None:
        text = self._text
        self._row = _measure(self._source, line.labels, name.label, in_label=True)
        if line.unit_cell:
            own = _measure(self._source, [line.unit_cell], "")
            self._row = CellUnit(MeasureKind.COUNT, own.scale, own.scale, own.unit, own.ratio)
        self._section_line = section = name.section
        if section and section.index not in self._sections:
            self._sections[section.index] = _measure(
                self._source, section.labels, row_label(text, section), in_label=True
            )
        self._section = self._sections[section.index] if section else CellUnit()

    def lend(self, column: int, figure: CellFigure) -> tuple[Span | None, Span | None]:
        """Where the figure's scale and its unit stand, if it does not print them itself."""
        quantity = figure.quantity
        near = (self._row, self._columns[column], self._section)
        percent_sign = self._follow_signs(column, quantity)
        if quantity.unit in RATIO_UNITS:
            return None, None
        kind = self._kind(near, quantity)
        if not quantity.unit and abs(quantity.value) < _NO_RATIO:
            named = next((measure for measure in near if measure.unit), None)
            if ratio := next((m.unit for m in near[:2] if m.ratio), None) or (named and named.ratio and named.unit):
                return None, ratio
            kinds = (
                (MeasureKind.PERCENT,)
                if self._head_rows[column] is MeasureKind.PERCENT
                else (MeasureKind.AMOUNT, MeasureKind.PERCENT)
            )
            if percent_sign and not named and kind in kinds:
                return None, percent_sign
        if self._lacks_the_usual_sign(column, quantity) and kind is MeasureKind.AMOUNT:
            kind = MeasureKind.COUNT
        kind = self._after_per_share(column, quantity, kind)
        scale = None if quantity.scaled else self._scale(kind, near)
        unit = None if quantity.unit else self._unit(kind, near, column)
        is_ratio = unit and unit_of(unit.of(self._text), self._source.notation) in RATIO_UNITS
        return scale, None if is_ratio and abs(quantity.value) >= _NO_RATIO else unit

    def _after_per_share(self, column: int, quantity: Quantity, kind: MeasureKind) -> MeasureKind:
        """Under whole amounts, the cents that follow a figure per share are the items that adjust it."""
        last = self._last_kinds.get(column)
        if (
            kind is MeasureKind.AMOUNT
            and quantity.step == _CENT
            and last is MeasureKind.PER_SHARE
            and column in self._coarse
        ):
            kind = MeasureKind.PER_SHARE
        if quantity.value:
            self._last_kinds[column] = kind
            if kind is MeasureKind.AMOUNT and quantity.step > _CENT:
                self._coarse.add(column)
        return kind

    def _follow_signs(self, column: int, quantity: Quantity) -> Span | None:
        """Note the figure's own sign, and return the "%" at the head of its column if that still holds."""
        section, head = self._heads.get(column, (None, None))
        if head is None or (section is not self._section_line and (quantity.unit or column in self._currencies)):
            self._heads[column] = section, head = self._section_line, quantity
            self._head_rows[column] = self._row.kind
        if quantity.unit and quantity.unit not in RATIO_UNITS:
            self._heads[column] = self._section_line, quantity
            if is_currency(quantity.unit) and not quantity.scaled and (sign := self._sign(quantity)):
                self._currencies[column] = sign
            return None
        if head is not quantity:
            self._signs_all.setdefault(column, head.unit == quantity.unit == "%")
        alike = (quantity.step == head.step or not quantity.value) and not self._signs_all.get(column)
        return self._sign(head) if head.unit == "%" and alike and abs(quantity.value) < 1000 else None

    def _lacks_the_usual_sign(self, column: int, quantity: Quantity) -> bool:
        """Where every amount has its currency sign, a small bare number is no amount."""
        count = self._signed.get(column, 0)
        if count is None:
            return False
        if quantity.unit:
            self._signed[column] = count + 1
            return False
        _, head = self._heads[column]
        lacks = count >= _HABIT and quantity.step == 1 and 0 < quantity.value < 1000 and head.step < 1
        if not lacks and quantity.value:
            self._signed[column] = None
        return lacks

    def _sign(self, quantity: Quantity) -> Span | None:
        found = re.search(r"%|％|[A-Z]{0,3}[$€£¥￥₹]|[A-Z]{3}", quantity.span.of(self._text))
        if not found or unit_of(found[0], self._source.notation) != quantity.unit:
            return None
        return Span(quantity.span.start + found.start(), quantity.span.start + found.end())

    def _kind(self, near: tuple[CellUnit, ...], quantity: Quantity) -> MeasureKind:
        for measure in near:
            if measure.kind is MeasureKind.PER_SHARE:
                # "Earnings per share" also heads the income and the share counts from which it is worked out.
                cents = quantity.step < 1 or not quantity.value or measure is not self._section
                if cents and (abs(quantity.value) < 1000 or quantity.step < 1):
                    return MeasureKind.PER_SHARE
            elif measure.kind is not MeasureKind.AMOUNT and not is_currency(quantity.unit):
                return measure.kind
        return MeasureKind.AMOUNT

    def _scale(self, kind: MeasureKind, near: tuple[CellUnit, ...]) -> Span | None:
        if kind is MeasureKind.AMOUNT:
            own_unit = self._row.unit and not is_currency(unit_of(self._row.unit.of(self._text), self._source.notation))
            return self._row.scale if own_unit else next((m.scale for m in (*near, self._table) if m.scale), None)
        # A scale beside the words that say what is counted is meant for it.
        own = next((m.share_scale or m.scale for m in near if m.scale and (m is self._row or m.kind is kind)), None)
        if kind is MeasureKind.SHARES:
            return own or next((m.share_scale for m in (*near, self._table) if m.scale), None)
        return own if kind is MeasureKind.COUNT else None

    def _unit(self, kind: MeasureKind, near: tuple[CellUnit, ...], column: int) -> Span | None:
        if kind not in (MeasureKind.AMOUNT, MeasureKind.PER_SHARE):
            own = next((m.unit for m in near if m.unit and (m is self._row or m.kind is kind)), None)
            return (
                own
                if own and (self._row.unit or not is_currency(unit_of(own.of(self._text), self._source.notation)))
                else None
            )
        named = next((measure.unit for measure in near if measure.unit), None)
        return named or self._currencies.get(column) or self._table.unit or self._only_currency()

    def _only_currency(self) -> Span | None:
        """A column whose first figure is a dash has no sign, though it is in the scale of those that have."""
        signs = {span.of(self._text): span for span in self._currencies.values()}
        return signs.popitem()[1] if len(signs) == 1 < len(self._currencies) and self._table.scale else None


def _kind_of(label: str, *, in_label: bool) -> MeasureKind:
    label = clean_label(_ASIDE_WITH_FIGURE.sub("", label))
    label = words.except_.split(label, maxsplit=1)[0]
    if in_label and words.several_measures.fullmatch(label):
        return MeasureKind.AMOUNT  # Each column says which of them it has.
    if not in_label and words.shares_column.search(label):
        return MeasureKind.SHARES  # A row of "Treasury shares" is money, but a column is a count.
    for pattern, kind in (
        (words.shares, MeasureKind.SHARES),
        (words.per_share, MeasureKind.PER_SHARE),
        (words.percent, MeasureKind.PERCENT),
        (words.count, MeasureKind.COUNT),
    ):
        if pattern.search(label):
            return kind
    return MeasureKind.AMOUNT


def _measure(
    source: Unit, spans: list[Span], label: str, *, in_label: bool = False, whole_table: bool = False
) -> CellUnit:
    scale = share_scale = unit = None
    for span in spans:
        if not scale:
            scale, share_scale = _scales(source, span)
        if not unit:
            unit = _unit_in(
                source,
                span,
                loosely=not (in_label or whole_table) or span.end - span.start < 3,
                whole_table=whole_table,
            )
    name, kind = unit and unit_of(unit.of(source.text), source.notation), _kind_of(label, in_label=in_label)
    is_physical = bool(name) and name not in MONEY and name not in RATIO_UNITS
    return CellUnit(MeasureKind.COUNT if is_physical and label else kind, scale, share_scale, unit, name in RATIO_UNITS)


def _unit_in(source: Unit, span: Span, *, loosely: bool, whole_table: bool) -> Span | None:
    """In a row label or a caption, a unit counts only where it is set apart as one."""
    text = source.text
    found = _beside_its_scale(source, span) or find_unit(text, span, source.notation)
    if not found:
        return None
    at, unit = found
    if _DIGIT_BEFORE.search(text, max(span.start, at.start - 2), at.start) and unit in RATIO_UNITS:
        return None  # The "%" of "4.5% notes".
    if _DIGIT_AFTER.match(text, at.end, span.end):
        return None  # The "$" of "$0.01 par value".
    before = text[span.start : at.start]
    if unit in DURATIONS:  # "Additions in year" and a column "Month" count no time.
        return at if "(" in before[-4:] or before.endswith(", ") else None
    if unit == "%" and _is_one_of_two(text, span, at):
        return None
    if loosely or (unit not in MONEY and unit not in RATIO_UNITS and at != span and at.of(text).isascii()):
        return at
    bracketed = any(Span(*aside.span()).holds(at) for aside in _BRACKETED.finditer(text, span.start, span.end))
    if whole_table:
        short = span.end - span.start <= 40
        if unit in RATIO_UNITS:
            is_set_apart = bracketed or short or words.shares_caption.search(span.of(text))
            return at if is_set_apart and not (words.except_.search(before) or find_scale(text, span)) else None
        return at if bracketed or short or words.unit_follows.search(before) else None
    return at if bracketed or (unit == "%" and at.end - at.start == 1) else None


def _beside_its_scale(source: Unit, span: Span) -> tuple[Span, str] | None:
    """ "USD denominated, RMB million" counts in renminbi."""
    scale = find_scale(source.text, span, source.notation)
    word = scale and _WORD_BEFORE.search(source.text, span.start, scale[0].start)
    found = word and scale and find_unit(source.text, Span(word.start(), scale[0].end), source.notation)
    return found if found and is_currency(found[1]) else None


def _is_one_of_two(text: str, span: Span, sign: Span) -> bool:
    """The "%" of "n (%)" is for the number in brackets."""
    return any(
        found.start() <= sign.start < found.end()
        for found in words.count_and_share.finditer(text, span.start, span.end)
    )


def own_share_scale(unit: Unit) -> Span | None:
    """Where a caption gives numbers of shares a scale apart from that of the amounts."""
    found = (_scales(unit, span) for span in above(unit, "caption"))
    return next((shares for amounts, shares in found if shares != amounts), None)


def _scales(source: Unit, span: Span) -> tuple[Span | None, Span | None]:
    """The scale of amounts and the scale of shares in a note such as "(in millions, shares in thousands)"."""
    text, notation = source.text, source.notation
    first = find_scale(text, span, notation)
    if not first:
        return None, None
    at = first[0]
    before = text[max(span.start, at.start - _NOTE_REACH) : at.start].rpartition("(")[2]
    reach = Span(at.end, min(span.end, at.end + _NOTE_REACH))
    if second := find_scale(text, reach, notation):
        if words.share_word.search(text, at.end, reach.end):
            return at, second[0]
        if words.share_word.search(before):
            return second[0], at
    after = reach.of(text).partition(")")[0]
    excepted = words.except_.search(after) and words.share_word.search(after)
    only_money = words.money_word.search(before[-20:] + at.of(text)) and not words.share_word.search(before)
    return at, None if excepted or (only_money and not words.per_share.search(after)) else at
