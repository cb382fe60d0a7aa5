"""Extracts the numbers in a table's labels and text cells."""

from collections import defaultdict
from collections.abc import Iterator

from msgspec.structs import replace

from swarm.roles.extractor import context
from swarm.roles.extractor.prose import Prose
from swarm.roles.extractor.table_labels import MAX_LABEL, bare_name
from swarm.roles.extractor.table_measures import own_share_scale
from swarm.state.amounts import amounts_in_words
from swarm.state.document import Cell, Row, Span, Unit
from swarm.state.facts import Candidate
from swarm.state.lang import UNKNOWN, patterns
from swarm.state.meaning import Label
from swarm.state.period import Period
from swarm.state.text.currencies import MONEY
from swarm.state.text.labels import says_no_more
from swarm.state.text.quantities import scale_of


def numbers_in_text(unit: Unit, figures: list[Candidate]) -> Iterator[Candidate]:
    """Each is read as prose, under its row's label. `figures` are the candidates for the table's figures."""
    if unit.notation.language == UNKNOWN:
        return
    periods: defaultdict[int, dict[Period, None]] = defaultdict(dict)  # Of each row's figures, from left to right.
    scaled: dict[int, Span] = {}  # By row: where the scale of its figures stands.
    for figure in figures:
        if figure.cell and figure.scale_from and figure.claim.unit in MONEY:
            scaled.setdefault(figure.cell[0], figure.scale_from)
        if figure.cell and (period := figure.claim.meaning.stated_period):
            periods[figure.cell[0]][period] = None
    prose = None
    for index, row in enumerate(unit.rows):
        for position, cell in enumerate(row.cells):
            if spans := {quantity.span for quantity in amounts_in_words(unit, cell)}:
                prose = prose or Prose(unit)
                found = [candidate for candidate in prose.candidates(cell.span) if candidate.span in spans]
                # "Net of allowances of $120 and $110" follows the order of the columns.
                dates = list(periods[index]) if len(periods[index]) == len(found) and cell.role == "stub" else []
                for n, candidate in enumerate(found):
                    labelled = _labelled(unit, row, cell, candidate, dates[n] if dates else None)
                    yield replace(_scaled(unit, cell, labelled, scaled.get(index)), cell=(index, position))


def _scaled(unit: Unit, cell: Cell, candidate: Candidate, scale_from: Span | None) -> Candidate:
    """The allowance of "Receivables, net of allowances of $120" is counted as the row's figures are."""
    claim, text, words = candidate.claim, unit.text, patterns("tables")
    if cell.role != "stub" or claim.step > 1 or candidate.text[-1] not in "0123456789)":
        return candidate
    is_aside = words.scaled_aside.search(text, cell.span.start, candidate.span.start)
    if not claim.unit and words.share_word.search(text, candidate.span.end, cell.span.end):
        scale_from = own_share_scale(unit)
    elif claim.unit not in MONEY or words.per_share.search(cell.span.of(text)) or not is_aside:
        return candidate
    if not (scale_from and (scale := scale_of(scale_from.of(text), unit.notation))):
        return candidate
    scaled = replace(claim, value=claim.value * scale, step=claim.step * scale)
    return replace(candidate, claim=scaled, scale_from=scale_from)


def _labelled(unit: Unit, row: Row, cell: Cell, candidate: Candidate, period: Period | None) -> Candidate:
    meaning = candidate.claim.meaning
    named = cell if cell.role in ("header", "corner") or row.cells[0] is cell else row.cells[0]
    before = named.span.of(unit.text)[: min(MAX_LABEL, candidate.span.start - named.span.start)]
    name = bare_name(before.partition("(")[0] if named is cell else before)
    around = [
        *context.topics(unit)[-1:],
        *([Label(name, "caption", named.span)] if name and not name[-1].isdigit() else []),
    ]
    own = [label for label in meaning.dimensions if label.role != "caption"]
    said = meaning.measure.text if meaning.measure else ""
    around = [
        label for label in around if not (says_no_more(label.text, said) or (said and label.text.startswith(said)))
    ]
    meaning = replace(
        meaning, measure=meaning.measure or (around.pop() if around else None), dimensions=(*around, *own)
    )
    if period and not meaning.stated_period:
        meaning = replace(meaning, period=period, period_span=None, period_is_assumed=False)
    return replace(candidate, claim=candidate.claim.meant(meaning, "low"), quote=row.span)
