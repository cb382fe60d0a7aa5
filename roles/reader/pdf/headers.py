"""Builds the header of a borderless table: joins wrapped lines into cells, and finds the columns under each.

The best witness to a cell's reach is a rule drawn under that cell alone. Next best is a group of headings that
repeats. Failing both, it heads the widest run of columns that it is centred over and that no neighbour claims.
"""

from itertools import combinations, pairwise

from msgspec import Struct

from swarm.roles.reader.blocks import TableCell, TableRow
from swarm.roles.reader.pdf import vocabulary as known
from swarm.roles.reader.pdf.body import beneath, covered, nearest
from swarm.roles.reader.pdf.hyphenation import join
from swarm.roles.reader.pdf.layout import Extent, PdfLine, PdfPhrase, RuleLine, Word, boxes_of, extent_of, rules_between
from swarm.roles.reader.pdf.lines import phrase_of

_MAX_PIECES = 60


class _Head(Struct, eq=False):
    texts: list[str]  # From the top down.
    extent: Extent
    top: float  # Baselines.
    bottom: float
    size: float
    words: list[Word]
    columns: range = range(0)

    def is_beside(self, other: "_Head") -> bool:
        return self.top - 0.6 * self.size < other.bottom and other.top - 0.6 * self.size < self.bottom


def with_empty_columns(columns: list[Extent], header: list[PdfLine]) -> list[Extent]:
    """Add the columns that have a heading but no figure."""
    phrases = next((line.phrases for line in reversed(header) if len(line.phrases) > 1), [])
    extents = [phrase.extent for phrase in phrases]
    headed = {index for extent in extents for index in covered(extent, columns)}
    empty = [
        extent
        for extent in extents[1:]
        if extent.left > columns[0].right and not covered(extent, columns) and nearest(extent, columns) in headed
    ]
    return sorted(columns + empty)


def header_rows(lines: list[PdfLine], columns: list[Extent], rules: list[RuleLine], page: int) -> list[TableRow]:
    closing = lines[-1:] if len(lines) > 1 and _is_caption_row(lines[-2], lines[-1], rules) else []
    heads: list[_Head] = []
    for tier in (lines[: len(lines) - len(closing)], closing):
        stacked = _stacked(tier, columns, rules)
        for head in stacked:
            head.columns = range(_is_stub(head, columns))
        _assign(sorted((h for h in stacked if not h.columns), key=lambda h: h.extent), columns, rules)
        heads += stacked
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
                TableCell(join(h.texts), h.columns.start, len(h.columns), boxes=boxes_of(h.words))
                for h in sorted(row, key=lambda h: h.columns[0])
            ],
            page=page,
        )
        for row in reversed(rows)
    ]


def _is_caption_row(above: PdfLine, line: PdfLine, rules: list[RuleLine]) -> bool:
    """Such as "(in millions)" under all the headings, rather than as the last line of one."""
    last = line.phrases[-1]
    if len(line.phrases) > 2 or [phrase for phrase in line.phrases if known.SCALE.search(phrase.text)] != [last]:
        return False
    is_ruled_off = bool(rules_between(rules, above.baseline, line.baseline - 0.4 * line.size))
    is_aligned = any(min(abs(p.right - last.right), abs(p.centre - last.centre)) < 2 for p in above.phrases)
    return is_ruled_off or not is_aligned or line.baseline - above.baseline > 1.35 * line.size


def _share(a: _Head, b: _Head) -> bool:
    return a.columns.start < b.columns.stop and b.columns.start < a.columns.stop


def _is_stub(head: _Head, columns: list[Extent]) -> bool:
    if head.extent.left < columns[0].left + head.size:
        return True
    return head.extent.right < columns[1].left and head.extent.centre < max(
        columns[0].right, columns[1].left - 8 * head.size
    )


def _stacked(lines: list[PdfLine], columns: list[Extent], rules: list[RuleLine]) -> list[_Head]:
    heads: list[_Head] = []
    for line in reversed(lines):
        near = [head for head in heads if head.top - line.baseline < 2.4 * line.size]
        under = rules_between(rules, line.baseline, line.baseline + 3 * line.size)
        phrases = [part for phrase in line.phrases for part in _parted(phrase, columns, near, under)]
        extents = [phrase.extent for phrase in phrases]
        for phrase, extent in zip(phrases, extents, strict=True):
            below = [head for head in near if head.extent.overlaps(extent)]
            below = [head for head in below if head.top < min(other.top for other in below) + 0.5 * line.size]
            if len(below) == 1 and _wraps_into(phrase, below[0], extents, near, under):
                head = below[0]
                head.texts.insert(0, phrase.text)
                head.words = phrase.words + head.words
                head.extent = extent_of(extent, head.extent)
                head.top = line.baseline
            else:
                heads.append(_Head([phrase.text], extent, line.baseline, line.baseline, line.size, phrase.words))
    return heads


def _parted(phrase: PdfPhrase, columns: list[Extent], below: list[_Head], rules: list[RuleLine]) -> list[PdfPhrase]:
    """Neighbouring headings may stand as close as the words of one."""
    if len(covered(phrase.extent, columns)) < 2:
        return [phrase]
    groups = [[phrase.words[0]]]
    for before, word in pairwise(phrase.words):
        if _is_boundary(groups[-1][0], before, word, columns, below, rules):
            groups.append([])
        groups[-1].append(word)
    return [phrase_of(group) for group in groups]


def _is_boundary(
    first: Word, before: Word, word: Word, columns: list[Extent], below: list[_Head], rules: list[RuleLine]
) -> bool:
    middle, gap = (before.right + word.left) / 2, (word.left - before.right) / word.size
    if not covered(Extent(first.left, before.right), columns):
        return False
    if before is first and known.NOTE_COLUMN.fullmatch(first.text):
        return True
    if any(head.extent.left < middle < head.extent.right for head in below):
        return False
    own = [rule for rule in rules if rule.at < word.baseline + 0.9 * word.size]
    if any(rule.start < middle < rule.end for rule in own) and below:
        return False
    ends_rule = any(before.right - 1 < rule.end < word.left + 1 for rule in own)
    if below:
        ends_column = word.text[-1] != "," and any(abs(head.extent.right - before.right) < 0.5 for head in below)
    else:
        ends_column = word.text[0].isupper() and any(abs(c.right - before.right) < 0.6 * word.size for c in columns)
    return ends_rule or ends_column or gap > 0.45 or word.text == first.text


def _wraps_into(phrase: PdfPhrase, head: _Head, line: list[Extent], near: list[_Head], rules: list[RuleLine]) -> bool:
    if sum(extent.overlaps(head.extent) for extent in line) > 1:
        return False
    if any(rule.at < head.top - 0.4 * head.size and rule.start < phrase.centre < rule.end for rule in rules):
        return False
    offsets = (phrase.left - head.extent.left, phrase.centre - head.extent.centre, phrase.right - head.extent.right)
    if min(map(abs, offsets)) > 0.8 * head.size:
        return False
    # A phrase over one of several like headings, with nothing over the others, may span them all.
    bare = [o for o in near if o.is_beside(head) and not any(o.extent.overlaps(extent) for extent in line)]
    distance = (head.top - phrase.words[0].baseline) / head.size
    if distance > 1.6 and _is_dated(head) and len(line) > sum(map(head.is_beside, near)):
        return False  # The dates stand under the headings that they group.
    names_period = known.PERIOD.search(phrase.text) or known.YEAR.fullmatch(phrase.text)
    if names_period and _is_dated(head) and any(_is_dated(o) and _is_year(o) == _is_year(head) for o in bare):
        return False
    # So may one over the middle of a group of headings that repeats.
    if distance < 1.35:
        return True
    spellings = [other.texts for other in near if other.is_beside(head)]
    return spellings.count(head.texts) < 2 or sum(spellings.count(other.texts) > 1 for other in bare) < 2


def _is_dated(head: _Head) -> bool:
    return known.HAS_YEAR.search(head.texts[-1]) is not None


def _is_year(head: _Head) -> bool:
    return known.YEAR.fullmatch(head.texts[-1]) is not None


def _assign(heads: list[_Head], columns: list[Extent], rules: list[RuleLine]) -> None:
    """Give each head, from left to right, its columns."""
    leaves = [h for h in heads if not any(o.top > h.bottom and o.extent.overlaps(h.extent) for o in heads)]
    lowest = max((head.bottom for head in heads), default=0)
    leaves = [h for h in leaves if h.bottom == lowest or len(covered(h.extent, columns)) == 1]
    if len(leaves) == len(columns) - 1 and not any(a.extent.overlaps(b.extent) for a, b in pairwise(leaves)):
        for index, head in enumerate(leaves, 1):
            head.columns = range(index, index + 1)
        columns = columns[:1] + [
            extent_of(column, head.extent) for column, head in zip(columns[1:], leaves, strict=True)
        ]
    for head in heads:
        if head.columns:
            continue
        peers = [o for o in heads if o is not head and (o.is_beside(head) or (o in leaves and head in leaves))]
        underline = _underline(head, peers, columns, rules, in_pieces=head not in leaves)
        inside = [index for index in range(1, len(columns)) if underline and underline.holds(columns[index].centre)]
        if inside:
            head.columns = range(inside[0], inside[-1] + 1)
        else:
            head.columns = _repeated_group(head, heads, columns) or _centred(head, peers, columns)


def _underline(
    head: _Head, peers: list[_Head], columns: list[Extent], rules: list[RuleLine], in_pieces: bool
) -> Extent | None:
    """The rule under this head alone. If it is the top border of the cells below, it comes in their pieces."""
    under = rules_between(rules, head.bottom, head.bottom + 1.1 * head.size)
    pieces = [Extent(rule.start, rule.end) for rule in under if rule.at == under[0].at][:_MAX_PIECES]
    centre = head.extent.centre
    floor = max((columns[p.columns[-1]].centre for p in peers if p.columns and p.extent.centre < centre), default=None)
    others = [columns[0].centre, *(peer.extent.centre for peer in peers), *([] if floor is None else [floor])]
    runs = [Extent(a.left, b.right) for a, b in combinations(pieces, 2)] if in_pieces else []
    reaches = [
        reach
        for reach in pieces + [run for run in runs if abs(run.centre - centre) < 0.6 * head.size]
        if reach.holds(centre) and reach.width > head.extent.width + 1 and not any(map(reach.holds, others))
    ]
    return max(reaches, key=lambda reach: reach.width, default=None)


def _repeated_group(head: _Head, heads: list[_Head], columns: list[Extent]) -> range:
    """Where the other headings repeat once for each head of this line, the group that is this head's."""
    line = [other for other in heads if other.is_beside(head)]
    labels = {beneath(o.extent, columns).start: o.texts for o in sorted(heads, key=lambda o: o.bottom) if o not in line}
    places = [nearest(other.extent, columns) for other in line]
    for size in range((len(columns) - 1) // len(line), 1, -1) if len(line) > 1 else ():
        for start in range(1, min(places[0], len(columns) - size * len(line)) + 1):
            groups = [range(start + n * size, start + (n + 1) * size) for n in range(len(line))]
            first = [labels.get(column) for column in groups[0]]
            repeats = all(first) and all([labels.get(column) for column in group] == first for group in groups)
            if repeats and all(place in group for place, group in zip(places, groups, strict=True)):
                return groups[line.index(head)]
    return range(0)


def _centred(head: _Head, peers: list[_Head], columns: list[Extent]) -> range:
    claims = [
        (peer.extent.centre < head.extent.centre, peer.columns or beneath(peer.extent, columns)) for peer in peers
    ]
    low = max((claim.stop for is_left, claim in claims if is_left), default=1)
    high = min((claim.start for is_left, claim in claims if not is_left), default=len(columns))
    own = beneath(head.extent, columns)
    own = range(max(own.start, low), min(own.stop, high)) or own
    pitch = (columns[-1].right - columns[1].right) / (len(columns) - 2) if len(columns) > 2 else 0
    text = " ".join(head.texts)
    spreads = known.PERIOD.search(text) or known.HAS_YEAR.search(text)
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
