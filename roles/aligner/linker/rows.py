"""Presents a draft's table rows as sentences, so that a tie-out can link its cells."""

from collections import defaultdict
from collections.abc import Iterator

from swarm.roles.aligner.figures import AlignerFigure
from swarm.roles.aligner.linker.line_index import LineIndex, TableLine
from swarm.roles.aligner.linker.phrases import MAX_FIGURES, NumberPhrase
from swarm.roles.aligner.linker.words import name_in
from swarm.state.text.clauses import NumberLink, SentenceFigure
from swarm.state.text.labels import Terms


def rows_in(lines: LineIndex) -> Iterator[list[NumberPhrase]]:
    rows: defaultdict[object, list[tuple[AlignerFigure, TableLine]]] = defaultdict(list)
    for line in lines.all:
        for cell in line.cells:
            rows[line.table, cell.row_index].append((cell, line))
    for row in rows.values():
        row.sort(key=lambda pair: pair[0].index)
        for start in range(0, len(row), MAX_FIGURES):
            part = row[start : start + MAX_FIGURES]
            said = frozenset().union(*(line.terms for _, line in part))
            yield [_phrase(cell, line, place, said) for place, (cell, line) in enumerate(part)]


def _phrase(cell: AlignerFigure, line: TableLine, place: int, said: Terms) -> NumberPhrase:
    zones: defaultdict[str, Terms] = defaultdict(frozenset)
    zones.update(dict.fromkeys(("clause", "lead", "head", "before"), line.label))
    zones.update(tail=line.columns, after=line.columns, subject=line.label | line.columns, sentence=said)
    zones.update(scope=line.sections, headings=name_in(*line.heading[-2:]))
    return NumberPhrase(
        cell.index,
        cell.sighting,
        cell.claim,
        figure=SentenceFigure(cell.index, "A", cell.claim, cell.sighting.evidence.text),
        link=NumberLink("change" if cell.is_change else "other" if place else "new", "", bool(place), bool(place)),
        run=0,
        place=place,
        clause=line.words,
        lead="",
        tail="",
        zones=zones,
        entries={line.entry} if line.entry else set(),
        headings=line.heading,
        has_scale=line.has_scale,
        years=frozenset([cell.period.year] if cell.period else []),
        compares=False,
        other_basis=False,
    )
