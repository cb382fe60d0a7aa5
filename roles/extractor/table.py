"""Extracts a candidate for each figure of a table, labelled from its row, its column and the captions."""

from collections.abc import Iterator
from decimal import Decimal

from msgspec.structs import replace

from swarm.roles.extractor import context
from swarm.roles.extractor.table_cells import describe
from swarm.roles.extractor.table_columns import ColumnName, has_only_units, name_columns, repeats_a_unit
from swarm.roles.extractor.table_labels import bare_name, basis_of, says_nothing
from swarm.roles.extractor.table_measures import Lender
from swarm.roles.extractor.table_openings import carried_forward
from swarm.roles.extractor.table_periods import inherited_period, lone_time
from swarm.roles.extractor.table_rows import RowName, name_rows
from swarm.roles.extractor.table_text import numbers_in_text
from swarm.state.dictionary import dictionary_with
from swarm.state.document import Span, Unit
from swarm.state.facts import Candidate, Confidence, weakest
from swarm.state.lang import UNKNOWN, patterns
from swarm.state.meaning import Label, Meaning
from swarm.state.table import Block, BodyLine, CellFigure, blocks_of
from swarm.state.text.currencies import MONEY
from swarm.state.text.labels import says_no_more
from swarm.state.text.quantities import Quantity, find_unit, scale_of, unit_of
from swarm.state.text.times import is_ambiguous, supports

words = patterns("tables")

_MAX_CORNER = 80
_MAX_CODE = 8  # Characters of a header such as "F19", which may be a period that was not understood.


def table_candidates(unit: Unit) -> list[Candidate]:
    """In reading order."""
    tables: list[_Table] = []
    for block in blocks_of(unit):
        tables.append(_Table(unit, block, tables[-1].columns if tables else []))
    found = [candidate for table in tables for candidate in table.candidates()]
    return sorted([*found, *numbers_in_text(unit, found)], key=lambda candidate: candidate.span.start)


class _Table:
    def __init__(self, unit: Unit, block: Block, above: list[ColumnName]) -> None:
        self._unit = unit
        self._block = block
        self._topic = context.short_topic(unit)
        self._captions = self._captions_of()
        self._wholes = [replace(label, text=context.whole_of(label.text) or label.text) for label in self._captions]
        self._bases = context.bases_of(unit)
        self._caption_basis = self._basis_over_all()
        self._inherited = inherited_period(unit, block)
        period = self._inherited.period if self._inherited else None
        is_kept = len(above) == len(block.headers) and has_only_units(unit, block)
        self.columns = above if is_kept else name_columns(unit, block, period)
        self._rows = name_rows(unit, block, self._topic, period)
        self._carried = carried_forward(unit, block, self._rows, self.columns)
        self._defaults = context.above(unit, "default")
        self._report = self._assumed_period()
        self._outlook = context.outlook_basis(unit)

    def _assumed_period(self) -> context.Dated | None:
        """For a figure that nothing in or over the table dates. Columns with no header may well be periods."""
        if any(row.period for row in self._rows.values()) or sum(not h.cells for h in self._block.headers) > 1:
            return None
        if repeats_a_unit(self._unit, self._block):
            return None
        dated = [context.Dated(column.period, column.span) for column in self.columns if column.period]
        return max(dated, key=lambda found: found.period.end) if dated else context.report_period(self._unit)

    def _basis_over_all(self) -> str | None:
        """That of a short caption or corner, such as "Adjusted results"."""
        spans = [*self._block.corner, *context.above(self._unit, "caption")[:1]]
        names = (bare_name(span.of(self._unit.text)) for span in spans if span.end - span.start <= _MAX_CORNER)
        return next(
            (basis for name in names if not words.several_bases.search(name) and (basis := basis_of(name))), None
        )

    def _captions_of(self) -> list[Label]:
        unit, labels = self._unit, context.topics(self._unit)
        for span in self._block.corner[-2:]:
            name = context.topic_in(unit, span)
            if (
                name
                and len(name.text) <= _MAX_CORNER
                and not (words.stub_header.fullmatch(name.text) or dictionary_with().entry(name.text))
            ):
                labels.append(name)
        kept = [
            label
            for n, label in enumerate(labels)
            if not any(says_no_more(label.text, later.text) for later in labels[n + 1 :])
        ]
        return [
            label
            for n, label in enumerate(kept)
            if not any(says_no_more(label.text, earlier.text) for earlier in kept[:n])
        ]

    def candidates(self) -> Iterator[Candidate]:
        lender = Lender(self._unit, self._block)
        for line in self._block.lines:
            if line.figures:
                lender.enter(line, row := self._rows[line.index])
                captions = self._captions_for(row)
                for number, figure in line.figures.items():
                    meaning, confidence = self._meaning(line, self._beside(row, number, figure), number, captions)
                    lent = lender.lend(number, figure)
                    yield self._candidate(figure, figure.quantity, meaning, confidence, *lent)
                    for quantity in figure.others:
                        yield self._further(line, number, figure, quantity, meaning, confidence, lent)

    def _beside(self, row: RowName, number: int, figure: CellFigure) -> RowName:
        """A long list may be set in several pairs of columns, each with its own labels and the same header."""
        index, position = figure.position
        cell, column, first = self._unit.rows[index].cells[position - 1], self.columns[number], self.columns[0]
        is_repeat = number and column.qualifier and (column.qualifier, column.period) == (first.qualifier, first.period)
        name = bare_name(cell.span.of(self._unit.text)) if is_repeat and cell.role == "text" and not cell.series else ""
        return (
            RowName((Label(name, "row", cell.span),), name, confidence="medium")
            if name and not says_nothing(name)
            else row
        )

    def _captions_for(self, row: RowName) -> list[Label]:
        """Those that say something that the row does not."""
        said = " ".join(label.text for label in row.path)
        outer = [Label(row.outer.text, "caption", row.outer.span)] if row.outer else []
        return [label for label in (*self._wholes, *outer) if not says_no_more(label.text, said)]

    def _meaning(self, line: BodyLine, row: RowName, number: int, captions: list[Label]) -> tuple[Meaning, Confidence]:
        column = self.columns[number]
        doubts: list[Confidence] = [
            "medium" if column.qualifier and row.path and row.confidence == "low" else row.confidence
        ]
        period, dated_by = (
            (column.period, column.span) if column.period else (row.period, self._unit.rows[line.index].cells[0].span)
        )
        path = row.dated if row.dated and column.period else row.path
        if row.in_dated_section and column.period and column.period != row.period:
            period = row.period
            doubts.append("low")
        elif (
            row.period
            and column.period
            and column.period.is_year
            and row.period.year == column.period.year
            and not row.period.is_year
        ):
            period, path = row.period, row.path or row.dated
        if closing := self._carried.get((line.index, number)):
            path, period = closing[0].path, closing[1]
        is_assumed = False
        if not period and (words.thereafter.search(column.qualifier) or not self._is_other_time(column)):
            is_code = len(column.qualifier) <= _MAX_CODE and any(map(str.isdigit, column.qualifier))
            may_be_time = is_code and any(other.period for other in self.columns)
            dated = None if may_be_time and not column.change else self._inherited or self._report
            is_assumed = not self._inherited or column.change or bool(words.thereafter.search(column.qualifier))
            period, dated_by = dated or (None, None)
            doubts += ["medium"] * bool(period)
        if period and not supports(self._unit.text, period, self._unit.notation):
            period = None
        if (period and is_ambiguous(period, self._unit.notation)) or not (path or column.qualifier):
            doubts.append("medium")
        labels = self._labels(path, row, column, captions)
        measure = _measure_among(labels, self._unit)
        if not (measure and column.certain):
            doubts.append("low")
        meaning = Meaning(
            measure=measure,
            dimensions=tuple(label for label in labels if label is not measure),
            period=period and period.in_year_ending(self._unit.notation.year_end),
            period_span=dated_by if period else None,
            period_is_assumed=is_assumed and bool(period),
            kind="change" if column.change else "share" if words.share_of.search(column.qualifier) else "level",
            base_period=column.base_period,
            basis=tuple(
                sorted(
                    {*self._bases, *self._outlook, *(column.bases or filter(None, [row.basis or self._caption_basis]))}
                )
            ),
        )
        return meaning, weakest(*doubts)

    def _is_other_time(self, column: ColumnName) -> bool:
        return bool(words.other_time.search(column.qualifier) or lone_time(column.qualifier, self._unit.notation))

    def _is_only_column_in(self, path: tuple[Label, ...], name: str) -> bool:
        """A row that names several columns, as "EBIT and net income" does, still needs its column's name."""
        said = " ".join(label.text for label in path).lower()
        others = (column.qualifier for column in self.columns if column.qualifier not in ("", name))
        return name.lower() in said and not any(other.lower() in said for other in others)

    def _labels(self, path: tuple[Label, ...], row: RowName, column: ColumnName, captions: list[Label]) -> list[Label]:
        """With any label of a column that is to lead the subject first."""
        own = Label(column.qualifier, "column", column.span) if column.qualifier else None
        captions = [label for label in captions if not (own and says_no_more(label.text, own.text))]
        if not path:
            return [*captions, *filter(None, [own or (self._topic if row.period and not captions else None)])]
        if not own or column.plain_change or self._is_only_column_in(path, own.text):
            return [*captions, *path]
        if not row.section and words.generic.fullmatch(row.label) and not row.dated:
            if not says_nothing(row.label) or not captions:
                captions = [
                    *captions,
                    *(Label(label.text, "caption", label.span) for label in path[:-1] if not captions),
                ]
            return [*(captions or self._captions), Label(own.text, "section", own.span), path[-1]]
        return [*captions, *path, own]

    def _candidate(
        self,
        figure: CellFigure,
        quantity: Quantity,
        meaning: Meaning,
        confidence: Confidence,
        scale_from: Span | None,
        unit_from: Span | None,
    ) -> Candidate:
        text, notation = self._unit.text, self._unit.notation
        scale = (scale_from and scale_of(scale_from.of(text), notation)) or Decimal(1)
        if scale_from and any(piece.holds(scale_from) for piece in self._defaults):
            confidence = weakest(confidence, "medium")
        claim = quantity.claim(scale).meant(meaning, "low" if notation.language == UNKNOWN else confidence)
        return Candidate(
            claim=replace(claim, unit=unit_of(unit_from.of(text), notation)) if unit_from else claim,
            span=quantity.span,
            text=quantity.span.of(text),
            quote=self._unit.rows[figure.position[0]].span,
            scale_from=scale_from,
            unit_from=unit_from,
            cell=figure.position,
        )

    def _further(
        self, line: BodyLine, number: int, figure: CellFigure, quantity: Quantity, meaning: Meaning,
        confidence: Confidence,
        lent: tuple[Span | None, Span | None],
    ) -> Candidate:  # fmt: skip
        unit, section = self._unit, self._rows[line.index].section
        around = [*line.labels, *(section.labels if section else ()), *reversed(self._block.headers[number].cells)]
        around += [*self._block.corner, *context.above(unit, "caption")]
        part = describe(unit.text, quantity, figure.quantity, around, unit.notation.language)
        is_share = bool(part.percent_sign) or (quantity.unit == "%" and not part.qualifier)
        dimensions = (*meaning.dimensions, part.qualifier) if part.qualifier else meaning.dimensions
        meaning = replace(meaning, dimensions=dimensions, kind="share" if is_share else meaning.kind)
        scale_from, unit_from = lent if part.is_like_main else (None, part.percent_sign)
        sureness = confidence if part.is_sure else "low"
        return self._candidate(
            figure,
            quantity,
            meaning,
            sureness,
            None if quantity.unit else scale_from,
            None if quantity.unit else unit_from,
        )


def _measure_among(labels: list[Label], unit: Unit) -> Label | None:
    """The row, unless it only divides what a caption or a section measures, as a region divides the revenue."""
    path = [label for label in labels if label.role != "column"]
    if not path or all(label.role == "caption" for label in path):
        return labels[-1] if labels else None
    if dictionary_with().entry(path[-1].text):
        return path[-1]
    return next((label for label in reversed(path[:-1]) if _names_a_measure(label, unit)), path[-1])


def _names_a_measure(label: Label, unit: Unit) -> bool:
    if dictionary_with().entry(label.text):
        return True
    printed = label.span.of(unit.text) if label.span and label.role == "caption" else ""
    found = find_unit(printed, None, unit.notation)
    return bool(context.whole_of(bare_name(printed)) or (found and found[1] not in MONEY))
