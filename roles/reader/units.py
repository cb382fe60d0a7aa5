"""Splits a document into units: a few sentences or one table, each with its headings and captions."""

from collections.abc import Sequence

from msgspec import UNSET, structs
from msgspec.structs import replace

from swarm.roles.reader.blocks import Heading, Parsed, Table
from swarm.roles.reader.captions import Captions, is_scale_line
from swarm.roles.reader.cell_roles import with_roles
from swarm.roles.reader.conventions import conventions_of, for_table, notation_of, reporting_period
from swarm.roles.reader.grid import without_rules
from swarm.roles.reader.layout import Layout, Placed, lay_out
from swarm.roles.reader.limits import check_numbers
from swarm.roles.reader.sections import MAX_HEADING, is_contents, name_of, sections_of, summaries_of
from swarm.roles.reader.source_lines import line_origins
from swarm.state.document import Document, Piece, PieceKind, Placement, Row, Span, Unit
from swarm.state.formulas import HeldNumbers
from swarm.state.lang import UNKNOWN, patterns
from swarm.state.meaning import PARENT
from swarm.state.period import Period
from swarm.state.precompiled import compiled
from swarm.state.text.notation import Notation
from swarm.state.text.quantities import scan, unread_in
from swarm.state.text.sentences import sentences_within
from swarm.state.text.times import find_periods, period_of
from swarm.state.text.tokens import normalise
from swarm.state.work import ReadLimits

UNIT_LENGTH = 800
MAX_HEADINGS = 5  # The innermost are kept.
_TITLE_WITHIN = 12  # Blocks from the start, among which a declared title may be printed.
_MAX_SUBTITLE = 60
_INNERMOST = 1000  # As a heading's level.

_OTHER_LANGUAGE = (
    "is in a language that has no pack. Its tables' arithmetic was checked, but its sentences and scales were not read."
)
_WORDS = patterns("source")
_PAGE_NUMBER = compiled(r"[-–—] ?\d{1,3} ?[-–—]")
_NUMBERING = compiled(
    rf"(?:\d{{1,2}}(?:\.\d{{1,2}})*[.)、．](?!\d)|[(（]\w{{1,3}}[)）])\s*|{_WORDS.lexicon.source('heading_number')}"
)


def assemble(parsed: Parsed, limits: ReadLimits) -> Document:
    parsed = _with_title_printed(replace(parsed, title=None) if is_contents(parsed.title or "") else parsed)
    layout = lay_out(replace(parsed, blocks=[without_rules(b) if isinstance(b, Table) else b for b in parsed.blocks]))
    check_numbers(layout.text, limits)
    blocks = [_demoted(block, layout.text) for block in layout.blocks]
    title = _title(blocks, layout.text, parsed.title)
    inherited = title if title and (parsed.title or _heads_everything(title, blocks)) else None
    titles = [inherited, *_subtitle(inherited, blocks, layout.text)] if inherited else []
    notation = notation_of(layout.text, [block.rows for block in blocks if block.rows], parsed.decimal_mark)
    span, period = reporting_period(layout.text, notation) or (None, None)
    period = period or next(filter(None, (period_of(line.span.of(layout.text), notation) for line in titles)), None)
    cutter = _Cutter(layout, titles, notation, span)
    cutter.cut(blocks)
    sections = sections_of(blocks, len(layout.text))
    return Document(
        title=name_of(parsed.title, blocks, layout.text),
        text=layout.text,
        page_starts=layout.page_starts,
        unread_pages=tuple(parsed.unread_pages),
        ocr_pages=tuple(parsed.ocr_pages),
        has_slides=parsed.has_slides,
        origins=tuple(line_origins(layout.text, parsed.lines) if parsed.lines else layout.origins),
        boxes=tuple(layout.boxes),
        sections=sections,
        summaries=summaries_of(sections, blocks, layout.text),
        conventions=conventions_of(layout.text, notation, period, cutter.units.values()),
        omissions=(*parsed.omissions, *[_OTHER_LANGUAGE] * (notation.language == UNKNOWN)),
        units=cutter.units,
        placements=tuple(cutter.placements),
    )


def _with_title_printed(parsed: Parsed) -> Parsed:
    """A piece must stand in the stored text, so a title that is only declared becomes its first line."""
    opening = parsed.blocks[:_TITLE_WITHIN]
    if not parsed.title or any(not isinstance(block, Table) and block.text == parsed.title for block in opening):
        return parsed
    return replace(parsed, blocks=[Heading(parsed.title, level=1), *parsed.blocks])


def _demoted(block: Placed, text: str) -> Placed:
    """Bold type does not make a heading of a long passage, or of the line that gives a table's scale."""
    if block.kind == "heading" and (len(line := block.span.of(text)) > MAX_HEADING or is_scale_line(line)):
        return Placed("paragraph", block.span)
    if block.kind == "heading" and is_contents(block.span.of(text)):
        return replace(block, level=_INNERMOST)  # However large its type, the next heading ends it.
    return block


def _title(blocks: list[Placed], text: str, declared: str | None) -> Placed | None:
    if not declared:
        return next((block for block in blocks if block.kind == "heading"), None)
    if len(declared) > MAX_HEADING:
        return None
    return next((block for block in blocks if block.span.of(text) == declared), None)


def _subtitle(title: Placed, blocks: list[Placed], text: str) -> list[Placed]:
    """A cover may give the company as its title, and the report with its period on the next line."""
    after = next((block for block in blocks if block.span.start > title.span.start), None)
    if after is None or after.kind == "table" or find_periods(text, title.span):
        return []
    line = after.span.of(text)
    if len(line) > _MAX_SUBTITLE or not _WORDS.report.search(line) or not period_of(line) or line.endswith((".", "。")):
        return []
    # Where each of several reports has such a line, the first does not date the others.
    rivals = (block.span.of(text) for block in blocks if block.kind == "heading" and block.level <= after.level)
    return (
        [] if any(_WORDS.report.search(r) and period_of(r) not in (None, period_of(line)) for r in rivals) else [after]
    )


def _heads_everything(title: Placed, blocks: list[Placed]) -> bool:
    """The first of several like headings, say "2022" before "2023", is no context for the others."""
    outranks = all(block is title or block.level > title.level for block in blocks if block.kind == "heading")
    return outranks and title is blocks[0]


class _Cutter:
    def __init__(self, layout: Layout, titles: list[Placed], notation: Notation, period: Span | None) -> None:
        self.units: dict[str, Unit] = {}
        self.placements: list[Placement] = []
        self._text = layout.text
        self._notation = notation
        self._period = period  # Where the source says which period it reports on.
        self._group_headings: set[tuple[int, str]] = set()  # Those that say "consolidated", without that word.
        self._parents: set[Span] = set()  # Those that repeat one of them without it.
        self._titles = titles
        self._path: list[Placed] = []
        self._captions = Captions(layout.text)
        self._prose: Span | None = None  # Sentences that wait for their unit to fill.

    def cut(self, blocks: list[Placed]) -> None:
        for index, block in enumerate(blocks):
            if index and block.kind != "table":
                self._new_report(block, before=blocks[index - 1], first=blocks[0])
            if block.kind == "paragraph":
                self._paragraph(block.span)
                continue
            self._flush()
            if block.kind == "heading":
                self._heading(block, before=blocks[index - 1] if index else None)
            else:
                captions = self._captions.table(block, blocks[index + 1 : index + 3])
                self._add(block.span, captions, block.rows, block.held)
        self._flush()
        if not self.placements and blocks:
            self._path = []
            self._add(blocks[-1].span)

    def _new_report(self, block: Placed, before: Placed, first: Placed) -> None:
        """One of several reports in a file repeats the first one's title for another period, or opens with its year."""
        line, title = block.span.of(self._text), None
        if (year := _WORDS.opening_year.match(line)) and _WORDS.dateline.fullmatch(before.span.of(self._text).strip()):
            title = [*self._titles[:1], Placed("heading", Span(block.span.start, block.span.start + year.end()))]
        elif len(line) <= _MAX_SUBTITLE and _WORDS.report.search(line) and first.kind != "table":
            opening = first.span.of(self._text)
            (name, period), (first_name, first_period) = (self._undated(said) for said in (line, opening[:MAX_HEADING]))
            if name == first_name and period and first_period and period != first_period:
                title = [block]
        if title:
            self._flush()
            self._titles, self._path, self._period = title, [], None

    def _undated(self, line: str) -> tuple[str, Period | None]:
        found = find_periods(line, None, self._notation)
        return (normalise(line.replace(found[0][1].name, "")), found[0][1]) if found else (line, None)

    def _heading(self, block: Placed, before: Placed | None) -> None:
        # Like headings with nothing between them are the lines of one heading, unless they count sections or years.
        follows_its_like = self._path and self._path[-1] is before and before.level == block.level
        if not follows_its_like or _WORDS.counted_heading.match(self._text, block.span.start):
            while self._path and self._path[-1].level >= block.level:
                self._path.pop()
        # "Fourth quarter:" leads a list, and ends with it.
        if self._path and self._path[-1] is not before and self._text[self._path[-1].span.end - 1] == ":":
            self._path.pop()
        self._captions.heading(block)
        numbering = _NUMBERING.match(self._text, block.span.start, block.span.end)
        words = Span(numbering.end() if numbering else block.span.start, block.span.end)
        amounts = [
            *(q.span for q in scan(self._text, words, self._notation)),
            *unread_in(self._text, words, self._notation),
        ]
        if any(character.isdigit() for span in amounts for character in span.of(self._text)):
            self._add(words)
        name = words.of(self._text)
        key = block.level, normalise(_WORDS.group_word.sub("", name))
        if _WORDS.group_word.search(name) and _WORDS.statements.search(name):
            self._group_headings.add(key)
        elif key in self._group_headings:
            self._parents.add(block.span)
        if block not in self._titles:
            self._path.append(block)

    def _paragraph(self, span: Span) -> None:
        found = sentences_within(self._text, span)
        if not found or _PAGE_NUMBER.fullmatch(self._text, span.start, span.end):
            return
        self._captions.paragraph(found)
        # A paragraph joins the one before only whole, and not across text that a parser left out.
        if self._prose and (
            span.end - self._prose.start > UNIT_LENGTH or self._text[self._prose.end : span.start].strip()
        ):
            self._flush()
        for sentence in found:
            if self._prose and sentence.end - self._prose.start > UNIT_LENGTH:
                self._flush()
            self._prose = Span((self._prose or sentence).start, sentence.end)

    def _flush(self) -> None:
        if self._prose:
            self._add(self._prose, self._captions.prose(self._prose))
        self._prose = None

    def _add(
        self,
        body: Span,
        captions: Sequence[tuple[PieceKind, Span]] = (),
        rows: tuple[Row, ...] = (),
        held: HeldNumbers = (),
    ) -> None:
        sources: list[tuple[PieceKind, Span]] = [("title", t.span) for t in self._titles if not t.span.holds(body)]
        sources += [("default", self._period)] if self._period else []
        sources += [piece for piece in captions if piece[0] == "default"]
        sources += [("heading", heading.span) for heading in self._path[-MAX_HEADINGS:]]
        sources += [piece for piece in captions if piece[0] != "default"]
        sources.append(("body", body))
        pieces: list[Piece] = []
        for kind, span in sources:
            start = pieces[-1].span.end + 1 if pieces else 0
            pieces.append(Piece(kind, Span(start, start + span.end - span.start)))
        unit = Unit(
            text="\n".join(span.of(self._text) for _, span in sources),
            pieces=tuple(pieces),
            rows=tuple(_shifted(row, pieces[-1].span.start - body.start) for row in rows),
            decimal_mark=self._notation.decimal_mark,
            notation=for_table(self._notation, self._text, rows) if rows else self._notation,
            basis=(PARENT,) if any(heading.span in self._parents for heading in self._path) else (),
            held=held or UNSET,
        )
        unit = with_roles(unit)
        digest = unit.digest()
        self.units.setdefault(digest, unit)
        self.placements.append(Placement(digest, tuple(span.start for _, span in sources)))


def _shifted(row: Row, by: int) -> Row:
    cells = (structs.replace(cell, span=Span(cell.span.start + by, cell.span.end + by)) for cell in row.cells)
    return Row(tuple(cells), row.indent)
