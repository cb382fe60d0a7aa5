"""Detects borderless tables from the positions of their figures.

A body is a run of lines with figures, and the labels between them. Its figures give the columns. The header
is what stands over those columns just above it. Lines whose figures fall into no clear columns stay prose.
"""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from swarm.roles.reader.pdf import vocabulary as known
from swarm.roles.reader.pdf.body import MAX_COLUMNS, body_rows, columns_of, continues_label
from swarm.roles.reader.pdf.flow import Item
from swarm.roles.reader.pdf.headers import header_rows, with_empty_columns
from swarm.roles.reader.pdf.layout import Extent, PdfLine, PdfPhrase, PlacedTable, RuleLine, rules_between
from swarm.roles.reader.pdf.notes import refer_to_notes, with_own_heading, with_references_apart

# Distances between baselines, in font sizes.
_MAX_ROW_GAP = 5.5
_MAX_HEADER_GAP = 3.2
_MAX_LINES_BETWEEN_ROWS = 8
_MAX_HEADER_LINES = 14
_MAX_HEADER_WORDS = 200


def with_tables(flow: list[Item], rules: list[RuleLine], page: int) -> Iterator[Item]:
    lines: list[PdfLine] = []
    for item in flow:
        if isinstance(item, PdfLine):
            lines.append(item)
        else:
            yield from _find(lines, rules, page)
            yield item
            lines = []
    yield from _find(lines, rules, page)


def _levelled(lines: list[PdfLine]) -> list[PdfLine]:
    """Put figures on the line of their label, where the cells of a row are aligned at different heights."""
    levelled: list[PdfLine] = []
    for line in lines:
        if levelled and _distance(levelled[-1], line) < 0.8:
            label, figures = sorted((levelled[-1], line), key=lambda part: part.left)
            if label.right < figures.left and figures.phrases[0].is_value and not label.phrases[0].is_value:
                levelled[-1] = replace(label, phrases=label.phrases + figures.phrases, baseline=figures.baseline)
                continue
        levelled.append(line)
    return levelled


def _find(lines: list[PdfLine], rules: list[RuleLine], page: int) -> Iterator[Item]:
    lines = _levelled(lines)
    done = index = 0
    while index < len(lines):
        if not _has_figures(lines[index]):
            index += 1
            continue
        end = _body_end(lines, index)
        rows = [line for line in lines[index:end] if _has_figures(line)]
        if _has_digits(rows) and (columns := columns_of(rows)):
            top, first = header_range(lines, done, index, columns, rules)
            # Less is a table only under a header, or as the end of one from the page before.
            is_labelled = any(not _is_figure(row.phrases[0]) or not row.phrases[0].is_value for row in rows)
            if (is_labelled and (len(rows) > 1 or len(columns) > 2)) or top < first or index == 0:
                header = lines[top:first]
                if table := _table(header, lines[first:end], with_empty_columns(columns, header), rules, page):
                    yield from lines[done:top]
                    yield table
                    done = end
        index = end
    yield from lines[done:]


def _table(
    header: list[PdfLine], lines: list[PdfLine], columns: list[Extent], rules: list[RuleLine], page: int
) -> PlacedTable | None:
    has_notes = refer_to_notes(lines, columns)
    body = body_rows([with_references_apart(line, columns) for line in lines] if has_notes else lines, columns, page)
    if not body:
        return None
    heads = header_rows(header, columns, rules, page)
    return PlacedTable(with_own_heading(heads) if has_notes else heads, body, columns, (header or lines)[0].baseline)


def _has_digits(rows: list[PdfLine]) -> bool:
    return any(_is_figure(p) and any(map(str.isdigit, p.text)) for row in rows for p in row.phrases[1:])


def _is_figure(phrase: PdfPhrase) -> bool:
    if len(phrase.text) > 40 or known.THOUSANDS.search(phrase.text):
        return False
    if phrase.is_value:
        return not known.YEAR.fullmatch(phrase.text)
    return bool(known.AMOUNT.search(phrase.text) or known.RANGE.fullmatch(phrase.text))


def _has_figures(line: PdfLine) -> bool:
    rest = line.phrases[1:]
    if not rest or not any(map(_is_figure, rest)):
        return False
    if line.bold and all(known.RANGE.fullmatch(phrase.text) for phrase in rest if _is_figure(phrase)):
        return False  # Bands of years or days, which head columns.
    years = sum(known.YEAR.fullmatch(phrase.text) is not None for phrase in line.phrases)
    if years > 1 and not any(phrase.is_value and _is_figure(phrase) for phrase in rest):
        return False
    widest_gap = max(b.left - a.right for a, b in zip(line.phrases, rest, strict=False))
    if widest_gap < 3 * line.size and sum(p.text[0].islower() and not p.is_value for p in rest) > 2:
        return False  # Prose, stretched to the margin.
    return widest_gap > 1.4 * line.size or rest[-1].is_value


def _body_end(lines: list[PdfLine], start: int) -> int:
    """The index after the last line of the body that starts here."""
    last = start
    figures_left = _figures_left(lines[start])
    for index in range(start + 1, len(lines)):
        line = lines[index]
        if index - last > _MAX_LINES_BETWEEN_ROWS or _distance(lines[index - 1], line) > _MAX_ROW_GAP:
            break
        if _has_figures(line) or _is_bare_figure(line, lines[last]):
            if _parts_tables(lines[last + 1 : index], lines[last], line, figures_left):
                break
            last = index
            figures_left = min(figures_left, _figures_left(line))
    end = last + 1
    while end < len(lines) and _trails(lines[end - 1], lines[end], lines[last], figures_left):
        end += 1
    return end


def _figures_left(line: PdfLine) -> float:
    return next((phrase.left for phrase in line.phrases[1:] if _is_figure(phrase)), line.phrases[-1].left)


def _distance(above: PdfLine, below: PdfLine) -> float:
    return (below.baseline - above.baseline) / max(above.size, below.size)


def _is_bare_figure(line: PdfLine, row: PdfLine) -> bool:
    """A total with no label, in a table of one column."""
    [first, *rest] = line.phrases
    return not rest and first.is_value and _is_figure(first) and abs(first.right - row.right) < line.size


def _trails(above: PdfLine, line: PdfLine, row: PdfLine, figures_left: float) -> bool:
    """Whether the line ends the text of the last row."""
    if _distance(above, line) > 1.45 or abs(line.size - row.size) > 0.5 or _has_figures(line):
        return False
    if line.right < figures_left:
        return _distance(above, line) < 0.8 or continues_label(above.phrases[0].text, line.text)
    return line.left > row.phrases[0].right and line.text[0].islower()


def _parts_tables(between: list[PdfLine], above: PdfLine, below: PdfLine, figures_left: float) -> bool:
    """Whether the lines between two rows of figures hold prose, a title or the header of another table."""
    wide = [line for line in between if line.phrases[0].left < figures_left - 8 * line.size < line.right]
    wide = [line for line in wide if line.phrases[0].right > figures_left + 2 * line.size]
    if sum(len(line.text) > 60 for line in wide) > 1 or any(_is_sentence(line) for line in wide):
        return True
    if any(line.size > 1.15 * max(above.size, below.size) for line in between):
        return True
    if between and len(above.phrases) > 2 and not _shares_columns(above, below):
        return True
    figures = [p.extent for row in (above, below) for p in row.phrases[1:MAX_COLUMNS] if p.is_value]
    headings = 0
    for line in between:
        over = [
            p for p in line.phrases if p.left > figures_left - 6 * line.size and any(f.overlaps(p) for f in figures)
        ]
        is_dated = any(known.HAS_YEAR.search(phrase.text) for phrase in over)
        is_worded = not any(p.is_value or any(map(str.isdigit, p.text)) for p in over)
        if len(over) > 1 and (is_dated or is_worded or line.bold or len(over) == len(line.phrases)):
            return True
        if over and len(line.phrases) > 1 and (is_dated or line.bold):
            return True
        is_unlabelled = line.left > figures_left - 6 * line.size and not any(p.is_value for p in line.phrases)
        if is_unlabelled and len(line.phrases) > 2 and len(line.phrases) >= len(below.phrases) - 1:
            return True
        headings += len(over) == len(line.phrases)
    return headings > 1 or (headings == 1 and len(figures) < 3)


def _is_sentence(line: PdfLine) -> bool:
    text = line.text
    if text.endswith((":", "：")):
        return len(text) > 110
    return text.endswith((".", "。")) and not known.ABBREVIATION.search(text[-8:])


def _shares_columns(above: PdfLine, below: PdfLine) -> bool:
    """Whether most cells of the shorter row line up with cells of the other."""
    shorter, longer = sorted((above.phrases[1:MAX_COLUMNS], below.phrases[1:MAX_COLUMNS]), key=len)
    return 2 * sum(any(a.extent.overlaps(b) for b in longer) for a in shorter) >= len(shorter)


def header_range(
    lines: list[PdfLine], floor: int, start: int, columns: list[Extent], rules: list[RuleLine]
) -> tuple[int, int]:
    """Where the header starts, and where the body does: section labels may stand before the first figures."""
    floor = max(floor, start - _MAX_HEADER_LINES)
    first = start
    while first > floor and start - first < 5 and _is_label(lines[first - 1], lines[first], columns):
        first -= 1
    top = index = first
    words = 0
    while index > floor and _distance(lines[index - 1], lines[index]) < _reach(
        lines[index - 1], columns, is_last=index == first
    ):
        index -= 1
        line = lines[index]
        words += len(line.words)
        if words > _MAX_HEADER_WORDS or known.FIGURE_CAPTION.match(line.text):
            break
        if _is_header(line, columns):
            is_close = index + 1 == first or _distance(line, lines[index + 1]) < 2.4
            if len(line.phrases) > 1:
                top = index
            elif not _is_caption(line):
                if not is_close or _is_title(line, lines[index + 1], columns, rules):
                    break
                top = index
        elif top - index > 2 or line.right > columns[1].left or known.SENTENCE_END.search(line.text):
            break
    if top < first:
        return top, first
    first = start - _leading_labels(lines[first:start], lines[start], columns)
    return first, first


def _reach(line: PdfLine, columns: Sequence[Extent], *, is_last: bool) -> float:
    """How far above the next line a line of the header may stand."""
    if is_last and len(columns) > 2 and all(any(map(column.overlaps, line.phrases)) for column in columns[-2:]):
        return _MAX_ROW_GAP if len(line.phrases) > 1 else _MAX_HEADER_GAP + 1
    return _MAX_HEADER_GAP + is_last


def _is_label(line: PdfLine, below: PdfLine, columns: Sequence[Extent]) -> bool:
    if len(line.phrases) > 1 or _distance(line, below) > _MAX_HEADER_GAP or _is_sentence(line):
        return False
    return _is_left_of_figures(line.phrases[0], columns) and (line.right < columns[1].left or len(line.text) < 110)


def _leading_labels(labels: list[PdfLine], row: PdfLine, columns: Sequence[Extent]) -> int:
    """With no header above, only lines that plainly lead into the first row belong to the table."""
    count = 0
    for line in reversed(labels):
        leads = line.text.endswith(":") or continues_label(line.text, row.text)
        if not leads or line.right > columns[1].left or _distance(line, row) > 1.7:
            break
        count, row = count + 1, line
    return count


def _is_left_of_figures(phrase: PdfPhrase, columns: Sequence[Extent]) -> bool:
    room = columns[1].left - columns[0].left
    return phrase.left < columns[1].left - min(max(9 * phrase.words[0].size, 0.25 * room), 0.6 * room)


def _is_header(line: PdfLine, columns: Sequence[Extent]) -> bool:
    if len(line.phrases) > 1:
        first = line.phrases[0]
        return not _has_figures(line) and (first.right < columns[1].right or not _is_left_of_figures(first, columns))
    return line.right > columns[1].left - 5 * line.size and not _is_left_of_figures(line.phrases[0], columns)


def _is_caption(line: PdfLine) -> bool:
    return known.SCALE.search(line.text) is not None and not (
        known.HAS_YEAR.search(line.text) or known.OPEN_ENDED.search(line.text)
    )


def _is_title(line: PdfLine, below: PdfLine, columns: Sequence[Extent], rules: list[RuleLine]) -> bool:
    """A lone phrase centred on the whole table, unless it only happens to head the columns in the middle."""
    [phrase] = line.phrases
    if abs(phrase.centre - (columns[0].left + columns[-1].right) / 2) > 1.5 * line.size:
        return False
    under = rules_between(rules, line.baseline, below.baseline)
    if under and min(rule.start for rule in under) > columns[0].centre:
        return False
    is_aligned = any(min(abs(p.right - phrase.right), abs(p.centre - phrase.centre)) < 1.5 for p in below.phrases)
    is_aligned = is_aligned and not (len(below.phrases) == 1 and _is_caption(below))
    return _distance(line, below) > (1.45 if is_aligned else 0.8)
