"""Merges a table's raw cells into its visible columns.

Published tables put `$`, `(`, `)` and `%` in cells of their own, and pad with empty columns. The signs are joined
to their number first. Then the fewest columns are chosen that give each cell at least one.
"""

from bisect import bisect_left
from itertools import accumulate, pairwise

from swarm.roles.reader.blocks import Table, TableCell, TableRow
from swarm.state.lang import lexicon
from swarm.state.precompiled import compiled

MAX_SPAN = 1000  # Columns or rows that one cell may cover.
YEAR = compiled(r"(?<![\d,])(?:19|20)\d\d(?!\d)")
_MAX_LABEL = 100
_WORDS = lexicon("layout")
_CURRENCY = r"(?:[A-Z]{0,3}\$|[€£¥￥₹₩])"
_NOTE_MARK = r"[⁰¹²³⁴-⁹⁽⁾*†‡]{1,8}"
_OPENING = compiled(rf"{_CURRENCY} ?\(?|\( ?{_CURRENCY}?|[△▲]")
_CLOSING = compiled(rf"(?:\) ?%?|[%％] ?\)?|\)? ?(?i:{_WORDS.source('closing')})\.?|{_NOTE_MARK})(?: ?{_NOTE_MARK})?")
# Only the shape of a figure matters here. The extractor reads its value.
_SIGNS = r"[-+−–－(（△▲<>≤≥~ ]{0,3}"
_DIGITS = r"[.·]?\d[\d.,'’· ]{0,30}"
_SPREAD = rf" ?(?:± ?{_DIGITS}%?|[(\[][-−+<]?\d[-−–\d.,;·% ]{{0,30}}[)\]])"
_FIGURE = compiled(
    rf"{_SIGNS}(?:(?:{_CURRENCY}|(?i:{_WORDS.source('before_figure')})(?=[ .\d]\D?\d?[\d.,'’ ])){_SIGNS})?"
    rf"(?:{_DIGITS}(?:%?{_SPREAD}|\)? ?{_WORDS.source('after_figure')}|(?<=[ )])(?i:{_WORDS.source('after_figure')}))?"
    rf"|[-–—−－]{{1,3}}|(?i:{_WORDS.source('no_value')}))[- )）%％€]{{0,4}}"
)
# Headers that have the shape of a figure: a year, perhaps with a note, a date, and "£000".
_HEADER = compiled(rf"(?:19|20)\d\d(?: ?[(\[]\d[)\]])?|\d\d?\.\d\d?\.(?:\d\d){{1,2}}|\(?{_CURRENCY} ?['’]?000\)?")
_RULE = compiled(r"[-–—―−_=─━═ ]+")
_MARKS = "⁰¹²³⁴⁵⁶⁷⁸⁹⁽⁾*†‡ ᵃᵇᶜᵈᵉᶠᵍʰ"
_COLUMN_INDENT = 1000  # Starting a column further in outweighs any padding.


def is_figure(text: str) -> bool:
    """Whether a cell is a number or what stands in for one, such as a dash, and not a year or a date."""
    return bool(_FIGURE.fullmatch(text.rstrip(_MARKS))) and not _HEADER.fullmatch(text)


def may_repeat(text: str) -> bool:
    """A label is repeated in each row that it spans. A number is not: it would be counted twice."""
    return len(text) <= _MAX_LABEL and not any(map(str.isdigit, text))


def cell_text(lines: list[str]) -> str:
    """A cell's lines as one. Figures are kept apart, or 100 above 200 would read as 100 200."""
    lines = [text for line in lines if (text := " ".join(line.split()))]
    return ("; " if len(lines) > 1 and all(map(is_figure, lines)) else " ").join(lines)


def without_rules(table: Table) -> Table:
    """A row of nothing but dashes is a line drawn with the keyboard, and not a row of zeros."""
    return Table([row for row in table.rows if not all(_RULE.fullmatch(cell.text) for cell in row.cells)] or table.rows)


def tidy(rows: list[TableRow]) -> Table:
    """The table of `rows`, which are changed in place."""
    for row in rows:
        row.cells = signs_joined(row.cells)
        row.indent += row.cells[0].column * _COLUMN_INDENT
    _keep_columns(rows, _needed_columns(rows))
    _merge_half_columns(rows)
    for cell in (cell for row in rows for cell in row.cells):
        if cell.width == 2 and _OPENING.match(cell.text) and is_figure(cell.text):
            cell.column, cell.width = cell.column + 1, 1  # Its sign came from a column of units.
    ranks = {indent: rank for rank, indent in enumerate(sorted({row.indent for row in rows if _has_label(row)}))}
    for row in rows:
        row.indent = ranks[row.indent] if _has_label(row) else 0
    return Table(rows)


def _has_label(row: TableRow) -> bool:
    return row.cells[0].column == 0


def signs_joined(cells: list[TableCell]) -> list[TableCell]:
    joined: list[TableCell] = []
    for cell in cells:
        # From the right, since "$", "(" and "5" take two steps.
        while joined and _belong_together(joined[-1], cell):
            left = joined.pop()
            space = " " if cell.text[0].isalpha() else ""
            figure = cell if _OPENING.fullmatch(left.text) else left
            width = cell.column + cell.width - left.column
            cell = TableCell(left.text + space + cell.text, left.column, width, address=figure.address)
            cell.shown_scale, cell.shown_places, cell.held = figure.shown_scale, figure.shown_places, figure.held
        joined.append(cell)
    return joined


def _belong_together(left: TableCell, right: TableCell) -> bool:
    if _OPENING.fullmatch(left.text):
        return bool(_FIGURE.fullmatch(right.text.rstrip(_MARKS)))
    return left.column + left.width == right.column and bool(_CLOSING.fullmatch(right.text)) and is_figure(left.text)


def _needed_columns(rows: list[TableRow]) -> list[int]:
    columns: list[int] = []
    for end, start in sorted({(cell.column + cell.width, cell.column) for row in rows for cell in row.cells}):
        if not columns or columns[-1] < start:
            columns.append(end - 1)
    return columns


def _keep_columns(rows: list[TableRow], columns: list[int]) -> None:
    for row in rows:
        for cell in row.cells:
            first, end = bisect_left(columns, cell.column), bisect_left(columns, cell.column + cell.width)
            cell.column, cell.width = first, end - first


def _merge_half_columns(rows: list[TableRow]) -> None:
    """Merge neighbours that no row tells apart, if a figure lies across them or both hold only labels.

    That is a header set over the `$` and not over the digits, or labels indented by an empty cell.
    """
    cells = [cell for row in rows for cell in row.cells]
    figures = [cell for cell in cells if is_figure(cell.text)]
    # Edge n lies between the columns n - 1 and n.
    edges = {cell.column + 1 for cell in figures if cell.width == 2}
    edges.update(range(1, min((cell.column for cell in figures), default=0)))
    if not edges:
        return
    count = max(cell.column + cell.width for cell in cells)
    nearest_left = [-1] * count  # For each column, the last column of the closest cell before one that starts there.
    for row in rows:
        for left, right in pairwise(row.cells):
            nearest_left[right.column] = max(nearest_left[right.column], left.column + left.width - 1)
    opens = [False] * count
    group = 0
    for column in range(1, count):
        if column not in edges or nearest_left[column] >= group:
            opens[column], group = True, column
    merged = list(accumulate(opens, initial=0))[1:]
    for cell in cells:
        first, last = merged[cell.column], merged[cell.column + cell.width - 1]
        cell.column, cell.width = first, last - first + 1
