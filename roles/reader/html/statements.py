"""Reassembles financial statements that the markup splits into many tables.

Accounting software writes a statement as a table for its header and one for each section or even each row, and puts
a note's heading and prose into the same tables. So the page is taken as a run of rows. The rows with figures anchor
the statements, and what stands between two of them decides whether the second goes on with the first.
"""

from collections.abc import Iterator
from itertools import groupby

from msgspec import Struct
from msgspec.structs import replace

from swarm.roles.reader.grid import YEAR
from swarm.roles.reader.html.columns import aligned_rows
from swarm.roles.reader.html.strips import Frame, Strip, StripKind, kind_of
from swarm.roles.reader.line_breaks import is_mid_sentence
from swarm.roles.reader.pages import is_page_number
from swarm.roles.reader.styled_lines import Item, StyledLine
from swarm.roles.reader.table_builder import GridCell, items_of, numbered_heading, table_of

Node = Strip | StyledLine

_MAX_LABELS = 4  # Rows without figures between the tables of one statement.
_MAX_HEADER = 8
_MAX_CORNER = 2  # Rows of a header that have words over the labels.
_MAX_HEADER_CELL = 100
_MAX_SECTION = 60  # A longer line between two tables introduces the second.
_MAX_UNIT = 6  # As in "£ '000".
_MIN_WRAPPED = 50  # A shorter line has not reached the margin.
_STEPS = 50  # Across the page. Figures within a step of each other line up.
_APART = (StripKind.TEXT, StripKind.HEADING)


class _Statement(Struct):
    nodes: list[Node] = []
    places: set[int] = set()  # Of the right edges of its figures and headers.
    has_header: bool = False

    def add(self, nodes: list[Node]) -> None:
        self.nodes += nodes
        for node in nodes:
            if isinstance(node, Strip) and node.kind in (StripKind.HEADER, StripKind.FIGURES):
                self.has_header |= node.kind is StripKind.HEADER
                self.places.update(_places(node))

    @property
    def last(self) -> Strip:
        strip = self.nodes[-1]
        assert isinstance(strip, Strip)
        return strip


def page_items(nodes: list[Node]) -> Iterator[Item]:
    nodes = [part for node in nodes for part in _heading_split_off(node)]
    statement: _Statement | None = None
    gap: list[Node] = []
    for index, node in enumerate(nodes):
        if not isinstance(node, Strip) or node.kind is not StripKind.FIGURES or _is_page_number(nodes, index):
            gap.append(node)
            continue
        if not statement or not _goes_on(statement, gap, node):
            start = _start(gap, node, after=statement.last.frame if statement else None)
            yield from _closed(statement, gap[:start])
            statement, gap = _Statement(), gap[start:]
        statement.add([*gap, node])
        gap = []
    yield from _closed(statement, gap)


def _heading_split_off(node: Node) -> list[Node]:
    """A note's number and title may share a row with the header of its figures."""
    if isinstance(node, StyledLine):
        return [(node.bold and numbered_heading([GridCell(0, 1, 0, [node])])) or node]
    if len(node.cells) < 3 or not numbered_heading(node.cells[:2]):
        return [node]
    years = Strip(node.cells[2:], node.frame)
    is_header = all(YEAR.search(cell.text) or cell.lines[0].flush_right for cell in years.cells)
    if node.figures or not is_header:
        return [node]
    return [Strip(node.cells[:2], node.frame), years]


def _is_page_number(nodes: list[Node], index: int) -> bool:
    strip = nodes[index]
    if not isinstance(strip, Strip) or strip.frame.rows > 1 or len(strip.figures) > 1:
        return False
    is_at_edge = index + 1 == len(nodes) or any(near.page != strip.page for near in nodes[index - 1 : index + 2])
    is_paged = nodes[-1].page > 1
    return is_paged and is_at_edge and is_page_number(strip.figures[0].text)


def _places(strip: Strip) -> list[int]:
    cells = strip.figures or [cell for cell in strip.cells if not strip.is_label(cell)]
    return [round(strip.extent(cell)[1] * _STEPS) for cell in cells]


def _is_in(node: Node, frame: Frame | None) -> bool:
    return isinstance(node, Strip) and node.frame is frame


def _goes_on(statement: _Statement, gap: list[Node], strip: Strip) -> bool:
    last = statement.last
    kinds = [kind_of(node) for node in gap]
    if last.frame is strip.frame and all(_is_in(node, strip.frame) for node in gap):
        apart = max((index for index, kind in enumerate(kinds) if kind in _APART), default=len(gap))
        return not any(map(_is_new_header, gap[apart:]))
    if len(gap) > _MAX_LABELS or any(kind is not StripKind.LABEL for kind in kinds):
        return False
    lines = [node for node in gap if isinstance(node, StyledLine)]
    if any(line.centred or len(line.text) > _MAX_SECTION for line in lines):
        return False
    if gap and last.page != strip.page:
        return all(_is_in(node, last.frame) or _is_in(node, strip.frame) for node in gap) and _fits(statement, strip)
    if last.frame.is_measured and strip.frame.is_measured and last.frame.rows == strip.frame.rows == 1:
        return not lines or _fits(statement, strip)
    return len(lines) < 2 and _fits(statement, strip, is_next=not lines)


def _fits(statement: _Statement, strip: Strip, *, is_next: bool = True) -> bool:
    """Whether the figures stand under the statement's columns. With no widths given, it takes as many columns."""
    last = statement.last
    if not statement.has_header and not (is_next and last.frame.rows == strip.frame.rows == 1):
        return False
    if not (last.frame.is_measured and strip.frame.is_measured):
        return is_next and len(last.frame.edges) == len(strip.frame.edges)
    places = _places(strip)
    return 2 * sum(not statement.places.isdisjoint(range(at - 1, at + 2)) for at in places) > len(places)


def _is_new_header(node: Node) -> bool:
    if not isinstance(node, Strip) or node.kind is not StripKind.HEADER:
        return False
    return node.is_declared_header or not node.is_label(node.cells[0]) or bool(YEAR.search(node.cells[-1].text))


def _start(gap: list[Node], strip: Strip, after: Frame | None) -> int:
    """Where in the gap the statement of `strip` begins. `after` is the table of the statement before."""
    own = len(gap)
    while own and _is_in(gap[own - 1], strip.frame):
        own -= 1
    kinds = [kind_of(node) for node in gap]
    start = len(gap)
    if StripKind.HEADER in kinds[own:]:
        start = len(gap) - kinds[::-1].index(StripKind.HEADER)
    while start > own and kinds[start - 1] not in _APART:
        start -= 1
    if StripKind.HEADER in kinds[start:]:
        first = kinds.index(StripKind.HEADER, start)
        leads_in = (n + 1 for n in range(start, first) if _is_lead_in(gap[n]))
        start = max(leads_in, default=start)
        if start < first or not _is_bare_header(gap[first]):
            return start
        top = start
    else:
        top = start
        while top > max(start - _MAX_LABELS, 0) and kinds[top - 1] is StripKind.LABEL:
            top -= 1
    first = top
    while first > max(top - _MAX_HEADER, 0) and _heads(gap[first - 1], strip, after):
        if _is_page_header(gap, first - 1):
            break
        first -= 1
    is_text_table = sum(isinstance(n, Strip) and n.is_label(n.cells[0]) for n in gap[first:top]) > _MAX_CORNER
    return start if first == top or is_text_table else first


def _is_bare_header(node: Node) -> bool:
    """One that may be a part of a larger header: it has no label, and does not declare that it is the header."""
    return isinstance(node, Strip) and not node.is_label(node.cells[0]) and not node.is_declared_header


def _is_page_header(gap: list[Node], index: int) -> bool:
    """Two phrases at the two ends of the first line of a page."""
    strip = gap[index]
    if not isinstance(strip, Strip) or len(strip.cells) != 2 or not strip.is_label(strip.cells[0]):
        return False
    opens_page = strip.frame.rows == 1 and (not index or gap[index - 1].page != strip.page)
    return opens_page and len(strip.cells[1].text) > _MAX_UNIT and not YEAR.fullmatch(strip.cells[1].text)


def _is_lead_in(node: Node) -> bool:
    return isinstance(node, Strip) and node.cells[-1].text.endswith((":", "："))


def _heads(node: Node, strip: Strip, after: Frame | None) -> bool:
    """Whether a row of another table may be a header of the figures in `strip`."""
    if not isinstance(node, Strip) or node.kind is not StripKind.HEADER or node.page != strip.page:
        return False
    if not node.frame.is_measured and abs(len(node.frame.edges) - len(strip.frame.edges)) > 1:
        return False
    if node.frame is after and not _is_new_header(node):
        return False
    return node.frame.rows <= 2 * _MAX_HEADER and not any(len(cell.text) > _MAX_HEADER_CELL for cell in node.cells)


def _closed(statement: _Statement | None, gap: list[Node]) -> Iterator[Item]:
    """The statement, with the rows that its own table still has for it, and then the rest of the gap."""
    end = 0
    if statement:
        frame = statement.last.frame
        while end < len(gap) and _is_in(gap[end], frame) and kind_of(gap[end]) not in _APART:
            end += 1
        nodes = statement.nodes + gap[:end]
        if all(_is_in(node, frame) for node in nodes):
            yield from items_of([node.cells for node in nodes if isinstance(node, Strip)])
        else:
            yield table_of(aligned_rows(nodes))
    yield from _text(gap[end:])


def _text(nodes: list[Node]) -> Iterator[Item]:
    """Rows outside any statement. Where each line of a paragraph is a table, the lines are joined again."""
    wrapped: list[StyledLine] = []
    for (frame, _), group in groupby(nodes, key=_table_part):
        members = list(group)
        items = items_of([node.cells for node in members if isinstance(node, Strip)]) if frame else members
        for item in items:
            if wrapped and not (frame and isinstance(item, StyledLine) and _runs_on(wrapped[-1], item)):
                yield replace(wrapped[0], text=" ".join(line.text for line in wrapped))
                wrapped = []
            if isinstance(item, StyledLine) and frame and frame.rows == 1:
                wrapped.append(item)
            elif not isinstance(item, Strip):
                yield from wrapped
                wrapped = []
                yield item
    if wrapped:
        yield replace(wrapped[0], text=" ".join(line.text for line in wrapped))


def _table_part(node: Node) -> tuple[Frame | None, bool]:
    if isinstance(node, StyledLine):
        return None, False
    return node.frame, node.kind is StripKind.HEADING and len(node.frame.edges) > 2 and node.cells[-1].lines[0].bold


def _runs_on(line: StyledLine, following: StyledLine) -> bool:
    if (
        len(line.text) < _MIN_WRAPPED
        or line.text.endswith((".", ";", ":"))
        or line.bold
        or following.bold
        or line.centred
    ):
        return False
    return line.page == following.page and is_mid_sentence(line.text, following.text) and following.text[0] != "•"
