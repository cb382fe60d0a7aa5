"""The header of a table that has no grid: wrapped lines stacked into cells, each over the columns that it heads.

The best witness to a cell's reach is a rule drawn under that cell alone. Failing that, it heads the widest run
of columns that it is centred over and that no neighbour claims.
"""

from bisect import bisect_left, bisect_right
from dataclasses import dataclass
from itertools import pairwise

from swarm.roles.reader.blocks import TableCell, TableRow
from swarm.roles.reader.pdf import vocabulary as known
from swarm.roles.reader.pdf.body import covered, nearest
from swarm.roles.reader.pdf.layout import Extent, Line, Phrase, Rule, Word
from swarm.roles.reader.pdf.lines import phrase_of
from swarm.roles.reader.pdf.wrapping import join


@dataclass(slots=True, eq=False)
class _Head:
    texts: list[str]  # From the top down.
    extent: Extent
    top: float  # Baselines.
    bottom: float
    size: float
    columns: range = range(0)

    def is_beside(self, other: "_Head") -> bool:
        return self.top - 0.6 * self.size < other.bottom and other.top - 0.6 * self.size < self.bottom


def with_empty_columns(columns: list[Extent], header: list[Line]) -> list[Extent]:
    """Add the columns that have a heading but no figure."""
    phrases = next((line.phrases for line in reversed(header) if len(line.phrases) > 1), [])
    extents = [Extent(phrase.left, phrase.right) for phrase in phrases]
    headed = {index for extent in extents for index in covered(extent, columns)}
    empty = [
        extent
        for extent in extents[1:]
        if extent.left > columns[0].right and not covered(extent, columns) and nearest(extent, columns) in headed
    ]
    return sorted(columns + empty)


def header_rows(lines: list[Line], columns: list[Extent], rules: list[Rule], page: int) -> list[TableRow]:
    heads = _stacked(lines, columns, rules)
    stubs = [head for head in heads if _is_stub(head, columns)]
    others = sorted((head for head in heads if head not in stubs), key=lambda head: head.extent)
    for head in stubs:
        head.columns = range(1)
    _assign(others, columns, rules)
    rows: list[list[_Head]] = []
    for head in sorted(heads, key=lambda head: -head.bottom):
        # From the bottom up, each goes just above whatever already heads its columns.
        taken = [level for level, row in enumerate(rows) if any(_share(head, other) for other in row)]
        level = max(taken, default=-1) + 1
        beside = [n for n in range(level, len(rows)) if any(abs(o.bottom - head.bottom) < 2 for o in rows[n])]
        level = min(beside, default=level)
        if level == len(rows):
            rows.append([])
        rows[level].append(head)
    return [
        TableRow(
            [
                TableCell(join(h.texts), h.columns.start, len(h.columns))
                for h in sorted(row, key=lambda h: h.columns[0])
            ],
            page=page,
        )
        for row in reversed(rows)
    ]


def _share(a: _Head, b: _Head) -> bool:
    return a.columns.start < b.columns.stop and b.columns.start < a.columns.stop


def _is_stub(head: _Head, columns: list[Extent]) -> bool:
    if head.extent.left < columns[0].left + head.size:
        return True
    return head.extent.right < columns[1].left and head.extent.centre < max(
        columns[0].right, columns[1].left - 8 * head.size
    )


def _rules_between(rules: list[Rule], top: float, bottom: float) -> list[Rule]:
    return rules[bisect_left(rules, top, key=lambda r: r.at) : bisect_right(rules, bottom, key=lambda r: r.at)]


def _stacked(lines: list[Line], columns: list[Extent], rules: list[Rule]) -> list[_Head]:
    heads: list[_Head] = []
    for line in reversed(lines):
        near = [head for head in heads if head.top - line.baseline < 2.4 * line.size]
        under = _rules_between(rules, line.baseline, line.baseline + 3 * line.size)
        phrases = [part for phrase in line.phrases for part in _parted(phrase, columns, near, under)]
        extents = [Extent(phrase.left, phrase.right) for phrase in phrases]
        for phrase, extent in zip(phrases, extents, strict=True):
            below = [head for head in near if head.extent.overlaps(extent)]
            below = [head for head in below if head.top < min(other.top for other in below) + 0.5 * line.size]
            if len(below) == 1 and _wraps_into(phrase, below[0], extents, near, under):
                head = below[0]
                head.texts.insert(0, phrase.text)
                head.extent = Extent(min(extent.left, head.extent.left), max(extent.right, head.extent.right))
                head.top = line.baseline
            else:
                heads.append(_Head([phrase.text], extent, line.baseline, line.baseline, line.size))
    return heads


def _parted(phrase: Phrase, columns: list[Extent], below: list[_Head], rules: list[Rule]) -> list[Phrase]:
    """Neighbouring headings may stand as close as the words of one."""
    if len(covered(Extent(phrase.left, phrase.right), columns)) < 2:
        return [phrase]
    groups = [[phrase.words[0]]]
    for before, word in pairwise(phrase.words):
        if _is_boundary(groups[-1][0], before, word, columns, below, rules):
            groups.append([])
        groups[-1].append(word)
    return [phrase_of(group) for group in groups]


def _is_boundary(
    first: Word, before: Word, word: Word, columns: list[Extent], below: list[_Head], rules: list[Rule]
) -> bool:
    middle, gap = (before.right + word.left) / 2, (word.left - before.right) / word.size
    if not covered(Extent(first.left, before.right), columns):
        return False
    if any(head.extent.left < middle < head.extent.right for head in below):
        return False
    own = [rule for rule in rules if rule.at < word.baseline + 0.9 * word.size]
    if any(rule.start < middle < rule.end for rule in own) and below:
        return False
    ends_rule = any(before.right - 1 < rule.end < word.left + 1 for rule in own)
    ends_column = any(abs(column.right - before.right) < 0.6 * word.size for column in columns)
    return ends_rule or gap > 0.45 or word.text == first.text or (ends_column and not below and word.text[0].isupper())


def _wraps_into(phrase: Phrase, head: _Head, line: list[Extent], near: list[_Head], rules: list[Rule]) -> bool:
    if sum(extent.overlaps(head.extent) for extent in line) > 1:
        return False
    if any(rule.at < head.top - 0.4 * head.size and rule.start < phrase.centre < rule.end for rule in rules):
        return False
    offsets = (phrase.left - head.extent.left, phrase.centre - head.extent.centre, phrase.right - head.extent.right)
    if min(map(abs, offsets)) > 0.8 * head.size:
        return False
    # A phrase over one of several like headings, with nothing over the others, may span them all.
    bare = [o for o in near if o.is_beside(head) and not any(o.extent.overlaps(extent) for extent in line)]
    names_period = known.PERIOD.search(phrase.text) or known.YEAR.fullmatch(phrase.text)
    if names_period and any(_kind(other) == _kind(head) == "dated" for other in bare):
        return False
    has_twin = any(other is not head and other.texts == head.texts for other in near)
    return not (has_twin and len(bare) >= 2 * len(line))


def _kind(head: _Head) -> str:
    return "dated" if known.HAS_YEAR.search(head.texts[-1]) else "other"


def _assign(heads: list[_Head], columns: list[Extent], rules: list[Rule]) -> None:
    """Give each head, from left to right, its columns."""
    leaves = [h for h in heads if not any(o.top > h.bottom and o.extent.overlaps(h.extent) for o in heads)]
    lowest = max((head.bottom for head in heads), default=0)
    leaves = [h for h in leaves if h.bottom == lowest or len(covered(h.extent, columns)) == 1]
    if len(leaves) == len(columns) - 1 and not any(a.extent.overlaps(b.extent) for a, b in pairwise(leaves)):
        for index, head in enumerate(leaves, 1):
            head.columns = range(index, index + 1)
        columns = columns[:1] + [
            Extent(min(column.left, head.extent.left), max(column.right, head.extent.right))
            for column, head in zip(columns[1:], leaves, strict=True)
        ]
    for head in heads:
        if head.columns:
            continue
        peers = [o for o in heads if o is not head and (o.is_beside(head) or (o in leaves and head in leaves))]
        head.columns = _underlined(head, peers, columns, rules) or _centred(head, peers, columns)


def _beneath(head: _Head, columns: list[Extent]) -> range:
    met = covered(head.extent, columns)
    return range(max(met.start, 1), met.stop) or range(near := nearest(head.extent, columns), near + 1)


def _underlined(head: _Head, peers: list[_Head], columns: list[Extent], rules: list[Rule]) -> range:
    for rule in _rules_between(rules, head.bottom, head.bottom + 1.1 * head.size):
        reach = Extent(rule.start, rule.end)
        is_own = reach.left < head.extent.centre < reach.right and not any(
            reach.left < peer.extent.centre < reach.right for peer in peers
        )
        inside = [index for index in range(1, len(columns)) if reach.left < columns[index].centre < reach.right]
        if is_own and inside and reach.width > head.extent.width + 1 and reach.left > columns[0].centre:
            return range(inside[0], inside[-1] + 1)
    return range(0)


def _centred(head: _Head, peers: list[_Head], columns: list[Extent]) -> range:
    claims = [(peer.extent.centre < head.extent.centre, peer.columns or _beneath(peer, columns)) for peer in peers]
    low = max((claim.stop for is_left, claim in claims if is_left), default=1)
    high = min((claim.start for is_left, claim in claims if not is_left), default=len(columns))
    own = _beneath(head, columns)
    own = range(max(own.start, low), min(own.stop, high)) or own
    pitch = (columns[-1].right - columns[1].right) / (len(columns) - 2) if len(columns) > 2 else 0
    text = " ".join(head.texts)
    spreads = known.PERIOD.search(text) or known.SCALE.search(text) or known.HAS_YEAR.search(text)
    # Right-aligned figures leave the left of their column empty, so a centred heading seems to lie left of them.
    fits = [
        range(start, stop)
        for start in range(low, own.start + 1)
        for stop in range(own.stop, high + 1)
        if -0.4 * pitch <= head.extent.centre - (columns[start].left + columns[stop - 1].right) / 2 <= 0.2 * pitch
    ]
    best = max(fits, key=len, default=own)
    if spreads and len(best) == 1 and own.start == low < high and _starts_with(head, columns[low]):
        return range(low, high)
    if spreads and len(best) <= len(own) and own.stop == high > low and _ends_with(head, columns[high - 1]):
        return range(low, high) if known.PERIOD.search(text) else best
    return best


def _starts_with(head: _Head, column: Extent) -> bool:
    return head.extent.right < column.right - head.size or head.extent.right > column.right + head.size


def _ends_with(head: _Head, column: Extent) -> bool:
    return abs(head.extent.right - column.right) < head.size
