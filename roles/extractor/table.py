"""Candidates from a table: one for each figure, labelled from its row and column, and one for each number in text."""

import re
from collections.abc import Iterator
from decimal import Decimal

from msgspec.structs import replace

from swarm.roles.extractor import table_words as words
from swarm.roles.extractor.table_labels import LaneName, name_lanes, scope_of, topic_of
from swarm.roles.extractor.table_layout import Block, blocks_of
from swarm.roles.extractor.table_measures import Lender
from swarm.roles.extractor.table_openings import carried_forward
from swarm.roles.extractor.table_periods import inherited_period
from swarm.roles.extractor.table_rows import RowName, name_rows
from swarm.state.document import Span, Unit
from swarm.state.facts import Candidate, Confidence, weakest
from swarm.state.text.folding import has_han
from swarm.state.text.quantities import Quantity, read_cell, scale_of, scan, unit_of

_SPREADSHEET_ERROR = re.compile(r"#[A-Z]+/0!|Err: ?[0-9]{3}")
_SENTENCE = 60  # A header cell with more characters than this is a sentence, and its numbers are quantities.


def table_candidates(unit: Unit) -> list[Candidate]:
    """In reading order."""
    blocks = blocks_of(unit)
    found = [candidate for block in blocks for candidate in _figures(unit, block)]
    found += _numbers_in_text(unit, blocks, {candidate.cell for candidate in found})
    return sorted(found, key=lambda candidate: candidate.span.start)


def _figures(unit: Unit, block: Block) -> Iterator[Candidate]:
    text = unit.text
    topic, scope = topic_of(unit), scope_of(unit)
    inherited = inherited_period(unit, block)
    lanes = name_lanes(unit, block, inherited)
    rows = name_rows(text, block, topic, inherited)
    defaults = [None if lane.change or words.OTHER_TIME.search(lane.qualifier) else inherited for lane in lanes]
    carried = carried_forward(text, block, rows, lanes)
    lender = Lender(unit, block)
    for line in block.lines:
        if not line.figures:
            continue
        row, quote = rows[line.index], unit.rows[line.index].span
        lender.enter(line, row)
        for number, figure in line.figures.items():
            lane, quantity = lanes[number], figure.quantity
            scale_from, unit_from = lender.lend(number, figure)
            scale = (scale_from and scale_of(scale_from.of(text))) or Decimal(1)
            subject = _subject(row, lane, topic)
            period = lane.period or row.period or defaults[number]
            doubts: list[Confidence] = [
                "medium" if lane.qualifier and row.subject and row.confidence == "low" else row.confidence
            ]
            if row.in_dated_section and lane.period and lane.period != row.period:
                period = row.period
                doubts.append("low")
            if closing := carried.get((line.index, number)):
                subject, period = _subject(closing[0], lane, topic), closing[1]
            if period and not (lane.period or row.period):
                doubts.append("medium")
            if not (row.subject or lane.qualifier):
                doubts.append("medium")
            if not (subject and lane.certain):
                doubts.append("low")
            claim = replace(
                quantity.claim(scale),
                unit=unit_of(unit_from.of(text)) if unit_from else quantity.unit,
                subject=subject,
                period=period,
                basis=", ".join(filter(None, (scope, lane.basis or row.basis))) or None,
                confidence=weakest(*doubts),
            )
            yield Candidate(
                claim=claim,
                span=quantity.span,
                text=quantity.span.of(text),
                quote=quote,
                scale_from=scale_from,
                unit_from=unit_from,
                cell=figure.position,
            )


def _subject(row: RowName, lane: LaneName, topic: str) -> str | None:
    subject = row.dated if row.dated and lane.period else row.subject
    if not subject:
        return lane.qualifier or (topic if row.period else "") or None
    if lane.change and lane.plain_change:
        return subject + ("变动" if has_han(subject) else " change")
    if lane.qualifier and not row.section and words.GENERIC.fullmatch(row.label) and not row.dated:
        return f"{lane.qualifier}: {row.label}"
    return subject if lane.qualifier.lower() in subject.lower() else f"{subject} ({lane.qualifier})"


def _numbers_in_text(unit: Unit, blocks: list[Block], taken: set[tuple[int, int] | None]) -> Iterator[Candidate]:
    body = {line.index for block in blocks for line in block.lines}
    for index, row in enumerate(unit.rows):
        header = bool(blocks) and index not in body
        for position, cell in enumerate(row.cells):
            if (index, position) in taken or (header and cell.span.end - cell.span.start <= _SENTENCE):
                continue
            if _SPREADSHEET_ERROR.fullmatch(cell.span.of(unit.text)):
                continue
            quantities = scan(unit.text, cell.span, unit.decimal_mark)
            if quantities and read_cell(unit.text, cell.span, unit.decimal_mark) is None:
                for quantity in quantities:
                    yield _unlabelled(unit.text, quantity, row.span, (index, position))


def _unlabelled(text: str, quantity: Quantity, quote: Span, cell: tuple[int, int]) -> Candidate:
    claim = replace(quantity.claim(), confidence="low")
    return Candidate(claim=claim, span=quantity.span, text=quantity.span.of(text), quote=quote, cell=cell)
