"""Reads the subject, period and basis from each column's header."""

from msgspec import Struct

from swarm.roles.extractor.table_labels import (
    EDGES,
    MAX_LABEL,
    bare_name,
    basis_of,
    clean_label,
    header_label,
    says_nothing,
    without,
)
from swarm.roles.extractor.table_periods import part_of_year, relative_period, short_months
from swarm.state.document import Span, Unit
from swarm.state.lang import patterns
from swarm.state.meaning import PARENT
from swarm.state.period import Period
from swarm.state.precompiled import compiled
from swarm.state.table import Block, Header, is_unit_heading
from swarm.state.text.quantities import find_scale, find_unit, scale_of
from swarm.state.text.times import find_periods, period_of

words, _SOURCE = patterns("tables"), patterns("source")

_MODEL = compiled(r"[1-9]\d\d")  # A header may be a product's number.


class ColumnName(Struct):
    qualifier: str
    span: Span | None  # Of its lowest header.
    period: Period | None
    bases: tuple[str, ...]
    change: bool
    certain: bool
    base_period: Period | None = None

    @property
    def plain_change(self) -> bool:
        """Whether the header says only "Change", "% increase (decrease)" or the like."""
        return self.change and says_nothing(words.change.sub("", words.percent.sub("", self.qualifier)))


def name_columns(unit: Unit, block: Block, inherited: Period | None) -> list[ColumnName]:
    text, notation = unit.text, unit.notation
    corner = [clean_label(span.of(text)[:MAX_LABEL]) for span in block.corner]
    lead_in = next(
        (bare_name(cell) for cell in corner if words.period_part.search(cell) and not period_of(cell, notation)), ""
    )
    columns = [_name_column(unit, header, lead_in) for header in block.headers]
    labels = [header_label(text, header) for header in block.headers]
    is_schedule = any(map(words.thereafter.search, labels))
    months = short_months(labels, notation)
    for column, label in zip(columns, labels, strict=True):
        if is_schedule and column.period:
            column.qualifier, column.period = str(column.period.year), None
        elif not (column.period or column.change):
            said = column.qualifier or label
            period = months.get(label) or part_of_year(said, inherited, notation) or relative_period(said, unit, block)
            column.qualifier, column.period = ("", period) if period else (column.qualifier, None)
    _tell_group_from_parent(columns)
    _date_changes(columns)
    return columns


def has_only_units(unit: Unit, block: Block) -> bool:
    cells = [span.of(unit.text) for header in block.headers for span in header.cells]
    return bool(cells) and all(is_unit_heading(cell, unit.notation) for cell in cells)


def repeats_a_unit(unit: Unit, block: Block) -> bool:
    """Two columns that are headed only "%" differ by something that the header leaves out."""
    labels = [header_label(unit.text, header) for header in block.headers]
    return len(set(labels)) < len(labels) and has_only_units(unit, block)


def _tell_group_from_parent(columns: list[ColumnName]) -> None:
    """Beside the group's columns, those of "the Company" are the parent's own."""
    if any(_SOURCE.parent_column.fullmatch(column.qualifier) for column in columns):
        is_told = any(_SOURCE.group_column.fullmatch(column.qualifier) or not column.qualifier for column in columns)
        for column in columns:
            if is_told and _SOURCE.parent_column.fullmatch(column.qualifier):
                column.qualifier, column.bases = "", (*column.bases, PARENT)
    for column in columns:
        if _SOURCE.group_column.fullmatch(column.qualifier):
            column.qualifier = ""


def _date_changes(columns: list[ColumnName]) -> None:
    """A change belongs to the later of the periods that it compares, which stand just before it."""
    before: list[Period] = []
    for number, column in enumerate(columns):
        if not column.change:
            before = ([] if number and columns[number - 1].change else before) + (
                [column.period] if column.period else []
            )
        elif not column.period and 0 < len(set(before[-3:])) <= 2:
            column.period = max(before[-3:])
            column.base_period = min(before[-3:]) if len(set(before[-3:])) > 1 else None


def _name_column(unit: Unit, header: Header, lead_in: str) -> ColumnName:
    notation = unit.notation
    cells = [bare_name(span.of(unit.text)[:MAX_LABEL], notation) for span in header.cells]
    # In "Quarters ended March 31," over "Net income" over "2023", the year completes the date.
    if (
        len(cells) > 2
        and cells[-1].isdigit()
        and words.period_lead.search(cells[0])
        and not period_of(cells[0], notation)
    ):
        cells = [cells[0], cells[-1], *cells[1:-1]]
    label = " ".join(filter(None, cells))
    periods = find_periods(label, None, notation)
    if not periods:  # A year may be lost in its neighbours, as it is in "2023 Shares issued".
        periods = [
            (Span(at := label.find(cell), at + len(cell)), p)
            for cell in cells
            if cell.isdigit() and (p := period_of(cell))
        ]
    distinct = list(dict.fromkeys(period for _, period in periods))
    period, base = distinct[0] if len(distinct) == 1 else None, None
    if period and lead_in and not words.period_part.search(label):
        own = periods[0][0].of(label)  # A heading for several columns may stand between the two.
        period = period_of(f"{lead_in} {own if own.isdigit() else label}", notation) or period
    change = bool(words.change_column.search(label))
    if len(distinct) > 1:
        change = change or bool(words.change.search(label))
        if change:
            period, base = max(distinct), min(distinct)
        elif len({other.year for other in distinct}) == 1:  # "2023" over "Q1 2023".
            period = min(distinct, key=lambda other: other.months or 0)
    rest = without(label, [span for span, _ in periods]) if period else label
    rest = words.bases.sub("", rest).replace("()", "").replace("（）", "")
    for find in (find_scale, find_unit):
        if (found := find(rest, None, notation)) and not (
            words.share_of.search(rest) or (found[0].of(rest).istitle() and len(rest) > 3 and find is find_unit)
        ):
            rest = without(rest, [found[0]])
    rest = words.period_lead.sub("", rest).replace(" )", ")").replace("()", "").strip(EDGES)
    is_empty = (says_nothing(rest) and not (words.band.search(rest) or _MODEL.fullmatch(rest))) or bool(
        scale_of(rest) and len(rest) < 6
    )
    bases = tuple(filter(None, [basis_of(label)]))
    span = header.cells[-1] if header.cells else None
    return ColumnName("" if is_empty else " ".join(rest.split()), span, period, bases, change, header.certain, base)
