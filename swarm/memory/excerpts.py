"""Cuts a unit out of its document with its position, and joins such excerpts into a new document."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from typing import Annotated

import msgspec
from msgspec import Meta

from swarm.state.document import Document, Origin, Placement, Unit

GAP = "\n\n"


class Mark(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """Where the source's text from `start` up to the next mark stands in the user's file."""

    start: int
    page: Annotated[int, Meta(le=1_000_000)] | None
    line: int | None
    sheet: str | None
    cell: str | None
    ocr: bool


class Excerpt(msgspec.Struct, frozen=True, kw_only=True):
    unit: Unit
    starts: tuple[int, ...]  # Of the unit's pieces, in the source's text.
    marks: tuple[Mark, ...]
    has_slides: bool


def cut(document: Document, placement: Placement) -> Excerpt:
    unit, offsets = document.units[placement.unit], set(placement.starts)
    for piece, start in zip(unit.pieces, placement.starts, strict=True):
        edges = start, start + piece.span.end - piece.span.start
        first, last = (bisect_left(document.origins, edge, key=lambda origin: origin.start) for edge in edges)
        offsets.update(origin.start for origin in document.origins[first:last])
        offsets.update(document.page_starts[slice(*(bisect_left(document.page_starts, edge) for edge in edges))])
    places = ((offset, document.position(offset)) for offset in sorted(offsets))
    marks = tuple(Mark(offset, at["page"], at["line"], at["sheet"], at["cell"], at["ocr"]) for offset, at in places)
    return Excerpt(unit=unit, starts=placement.starts, marks=marks, has_slides=document.has_slides)


def join(title: str | None, excerpts: Sequence[Excerpt]) -> Document:
    """The excerpts are of one text. What they share, such as a heading, stands once."""
    pieces = {
        (start, piece.span.of(excerpt.unit.text))
        for excerpt in excerpts
        for piece, start in zip(excerpt.unit.pieces, excerpt.starts, strict=True)
    }
    text, end = "", -1
    runs: list[tuple[int, int]] = []  # Where each unbroken run starts in the source, and in `text`.
    for start, words in sorted(pieces):
        if start > end:
            text += GAP * bool(runs)
            runs.append((start, len(text)))
        text += words[max(end - start, 0) :]
        end = max(end, start + len(words))

    def moved(offset: int) -> int:
        old, new = runs[bisect_right(runs, offset, key=lambda run: run[0]) - 1]
        return offset - old + new

    marks = sorted({mark for excerpt in excerpts for mark in excerpt.marks}, key=lambda mark: mark.start)
    page_starts: list[int] = []
    for mark in marks:  # The pages in between stay, empty, so that the others keep their numbers.
        page_starts += [moved(mark.start)] * ((mark.page or 0) - len(page_starts))
    in_order = sorted(excerpts, key=lambda excerpt: excerpt.starts[-1])
    return Document(
        title=title,
        text=text,
        page_starts=tuple(page_starts),
        ocr_pages=tuple(sorted({mark.page for mark in marks if mark.ocr and mark.page})),
        has_slides=any(excerpt.has_slides for excerpt in excerpts),
        origins=tuple(Origin(moved(mark.start), mark.line, mark.sheet, mark.cell) for mark in marks),
        units={excerpt.unit.digest(): excerpt.unit for excerpt in in_order},
        placements=tuple(Placement(excerpt.unit.digest(), tuple(map(moved, excerpt.starts))) for excerpt in in_order),
    )
