"""Reads a pdfium page into lines, ruled tables and ruled lines: all that a viewer shows, and nothing else."""

from collections.abc import Iterator
from contextlib import closing
from itertools import repeat
from typing import Any

import pypdfium2
from msgspec.structs import replace

from swarm.roles.reader import ocr
from swarm.roles.reader.pdf import raw_calls
from swarm.roles.reader.pdf.annotations import Annotations, flatten
from swarm.roles.reader.pdf.charts import chart_tables
from swarm.roles.reader.pdf.frame import Direction, Frame, upright_rect
from swarm.roles.reader.pdf.glyphs import mend
from swarm.roles.reader.pdf.graphics import has_picture, read_drawings
from swarm.roles.reader.pdf.grids import ruled_tables
from swarm.roles.reader.pdf.layout import Loss, Page, Word
from swarm.roles.reader.pdf.line_numbers import without_line_numbers
from swarm.roles.reader.pdf.lines import lines_of
from swarm.roles.reader.pdf.objects import TEXT, Painted, painted, switched
from swarm.roles.reader.pdf.rotated_headers import set_upright
from swarm.roles.reader.pdf.scans import is_scan, recognise
from swarm.roles.reader.pdf.visibility import unseen
from swarm.roles.reader.pdf.words import HIDDEN, legible, read_words, typed_words
from swarm.roles.reader.pdf.wrapped_numbers import with_stacks_joined
from swarm.state.failure import JobError
from swarm.state.work import ReadLimits

_MAX_FOLIO = 4  # Characters. A page with a picture and no more text than its number is only that picture.
_MAX_TAB = 8  # Words. So few that run another way need no rules to be laid out by.
_MIN_GARBLED = 20  # Glyphs. Fewer are not worth giving up the page's exact text for OCR.


def read_pages(document: pypdfium2.PdfDocument, limits: ReadLimits, known: dict[int, Page]) -> Iterator[Page]:
    reader = _Reader(document, limits.max_ocr_pages if ocr.is_available() else 0)
    return (known.pop(n) if n in known else reader.page(n) for n in range(1, len(document) + 1))


def text_pages(document: pypdfium2.PdfDocument, numbers: range) -> Iterator[Page]:
    """Without those that need OCR, whose limit is for the whole document."""
    reader = _Reader(document, 0)
    return (page for page in map(reader.page, numbers) if page.number not in reader.unrecognised)


class _Reader:
    def __init__(self, document: pypdfium2.PdfDocument, scans: int) -> None:
        self.unrecognised: set[int] = set()
        self._document = document
        self._scans_left = scans

    def page(self, number: int) -> Page:
        try:
            with closing(self._document[number - 1]) as page:
                if not (annotations := flatten(page)).is_changed:
                    return self._read(page, number, annotations)
            with closing(self._document[number - 1]) as page:
                return self._read(page, number, annotations)
        except pypdfium2.PdfiumError as error:
            raise JobError("damaged", f"its page {number} is damaged; download or export it again") from error

    def _read(self, page: Any, number: int, annotations: Annotations) -> Page:
        shown, objects = Frame.as_shown(page), painted(page.raw)
        with closing(page.get_textpage()) as text_page:
            codes = list(map(raw_calls.char_code, repeat(text_page.raw), range(text_page.count_chars())))
            garbled = mend(text_page, codes)
            invisible = unseen(page, text_page, codes, objects)
            for index in invisible.hidden:
                codes[index] = HIDDEN
            words, slanted = read_words(text_page.raw, codes, shown)
        for text, rect in annotations.typed:
            words.setdefault(shown.direction, []).extend(typed_words(text, upright_rect(rect, shown.direction), shown))
        losses = {Loss.COMMENT} if annotations.has_comment else set()
        for direction, own in words.items():
            words[direction], has_lost_figure = legible(own)
            if has_lost_figure or garbled.count:
                losses.add(Loss.FONT)

        length = sum(len(word.text) for own in words.values() for word in own)
        is_bare = length <= _MAX_FOLIO and has_picture(objects, shown.box)
        seen: list[Word] | None = None
        if garbled.is_drawn and garbled.count >= _MIN_GARBLED:
            if seen := self._recognised(page, number, shown, []):
                words, losses = {}, losses - {Loss.FONT}
        elif is_bare or (not invisible.has_ocr_layer and is_scan(page, objects, length)):
            seen = self._recognised(page, number, shown, [item for item in objects if item.kind == TEXT])
            if not seen and (seen is None or is_bare):
                losses.add(Loss.PICTURE)
        if seen:
            words.setdefault(shown.direction, []).extend(seen)

        by_length = sorted(words, key=lambda direction: -sum(len(word.text) for word in words[direction]))
        first = by_length[0] if by_length else shown.direction
        for direction in by_length[1:]:
            if headings := set_upright(words[direction], words[first]):
                words[first] += headings
                by_length.remove(direction)
        main, *turned = [
            _laid_out(
                number,
                words.get(direction, []),
                objects if direction == first or len(words[direction]) > _MAX_TAB else [],
                shown,
                direction,
            )
            for direction in by_length or [first]
        ]
        is_recognised = bool(seen) or invisible.has_ocr_layer
        return replace(main, turned=turned, slanted=slanted, losses=losses, recognised=is_recognised)

    def _recognised(self, page: Any, number: int, frame: Frame, known: list[Painted]) -> list[Word] | None:
        """The words that OCR finds besides the `known` ones, or None if it cannot be asked."""
        if not self._scans_left:
            self.unrecognised.add(number)
            return None
        self._scans_left -= 1
        with switched(known, on=False):
            return recognise(page, frame)


def _laid_out(number: int, words: list[Word], objects: list[Painted], shown: Frame, direction: Direction) -> Page:
    left, top, right, bottom = upright_rect(shown.box, direction)
    drawn = read_drawings(objects, direction)
    charts, words = chart_tables(words, drawn.patches, number) if drawn.patches or drawn.horizontal else ([], words)
    tables, words = ruled_tables(words, drawn.horizontal, drawn.vertical, number)
    return Page(
        number,
        left,
        right,
        top,
        bottom,
        without_line_numbers(lines_of(with_stacks_joined(words))),
        tables + charts,
        drawn.horizontal,
    )
