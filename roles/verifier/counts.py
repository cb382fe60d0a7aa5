"""Parses the counts, percentages and sample sizes in a table of people or cases."""

from collections.abc import Iterator
from decimal import Decimal

from msgspec import Struct

from swarm.roles.verifier.scope import Scope
from swarm.roles.verifier.series import Series, SeriesFigure, SeriesItem
from swarm.state.document import Span
from swarm.state.lang import patterns
from swarm.state.text.quantities import scan

words = patterns("tables")
said = patterns("relations")


class Size(Struct, frozen=True):
    """The N of a group."""

    value: Decimal
    text: str
    figure: int | None  # None if it stands outside the table, as in a caption.


class Count(Struct, frozen=True):
    row: int
    track: int
    count: SeriesFigure
    percent: SeriesFigure
    whole: SeriesFigure | None = None  # As in "54/120".


def counts_in(series: Series) -> Iterator[Count]:
    """In one cell, or in a column of counts and the column of percentages after it."""
    labels = [track.label for track in series.tracks]
    paired = {t for t in range(len(labels) - 1) if said.percent_column.search(labels[t + 1]) and "%" not in labels[t]}
    for row, item in enumerate(series.items):
        for track in {*item.compound, *paired.intersection(item.terms)}:
            terms = item.compound.get(track) or [item.terms[track]]
            if track in paired and not any(term.percent for term in terms) and track + 1 in item.terms:
                is_named = len(terms) > 1 or said.counted.search(labels[track])
                terms = [*terms, item.terms[track + 1]] if is_named else []
                numbers, percents = terms[:-1], terms[-1:]
            else:
                numbers, percents = ([t for t in terms if t.percent is is_percent] for is_percent in (False, True))
                is_fraction = len(terms) == 3 and not percents and terms[1].part == "whole" and terms[2].part == "low"
                numbers, percents = (terms[:2], terms[2:]) if is_fraction else (numbers, percents)
            is_counted = all(term.step == term.scale == 1 and term.value >= 0 and not term.unit for term in numbers)
            has_form = len(numbers) == 1 or (len(numbers) == 2 and numbers[1].part in ("whole", "high"))
            if is_counted and has_form and len(percents) == 1 and all(t.value_to is None for t in terms):
                yield Count(row, track, numbers[0], percents[0], *numbers[1:])


def column_sizes(series: Series, scope: Scope) -> dict[int, Size]:
    """By track: from its header, or else from a row that is called N."""
    sizes: dict[int, Size] = {}
    for item in series.items[:3]:
        if said.size_row.fullmatch(item.label):
            sizes |= {t: Size(term.value, term.text, term.index) for t, term in item.terms.items() if term.step == 1}
    for track, header in enumerate(series.block.headers if series.block else ()):
        if size := next(filter(None, (size_in(span, scope) for span in reversed(header.cells))), None):
            sizes[track] = size
    return sizes


def size_in(span: Span, scope: Scope) -> Size | None:
    """That of "Placebo (n = 120)", if the words give just one."""
    text = scope.unit.text
    starts = [found.end() for found in words.sample_size.finditer(text, span.start, span.end)]
    found = scan(text, Span(starts[0], span.end), scope.unit.notation)[:1] if len(starts) == 1 else []
    if not found or found[0].span.start != starts[0] or found[0].step != 1 or found[0].is_vague:
        return None
    return Size(found[0].value, found[0].span.of(text), scope.at.get(found[0].span))


def sections_of(items: list[SeriesItem]) -> list[int]:
    """For each row, the number of the group of categories that it belongs to."""
    numbers, number = [], 0
    for row, item in enumerate(items):
        before = items[row - 1]
        opens = item.section is not None or item.names > min(before.names, items[(row + 1) % len(items)].names)
        number += opens or item.indent != before.indent
        numbers.append(number)
    return numbers
