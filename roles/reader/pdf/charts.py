"""Turns a bar chart into a table, with a row for each category and a column for each series."""

from itertools import pairwise

from msgspec import Struct
from msgspec.structs import replace

from swarm.roles.reader.blocks import TableCell, TableRow
from swarm.roles.reader.pdf import vocabulary as known
from swarm.roles.reader.pdf.axes import ticks
from swarm.roles.reader.pdf.bars import Bar, bar_charts, place
from swarm.roles.reader.pdf.hyphenation import join
from swarm.roles.reader.pdf.layout import Extent, Patch, PdfPhrase, PlacedTable, Word, boxes_of, extent_of
from swarm.roles.reader.pdf.lines import lines_of

_MAX_SWATCH = 14  # Points.
_LEGEND_REACH = 70
_MAX_CHARTS = 30  # On one page.


class _Label(Struct, eq=False):
    phrases: list[PdfPhrase]  # From the top down.

    @property
    def x(self) -> Extent:
        return extent_of(*(phrase.extent for phrase in self.phrases))

    @property
    def y(self) -> Extent:
        return extent_of(*(place(phrase.words[0], is_column=False)[1] for phrase in self.phrases))

    @property
    def words(self) -> list[Word]:
        return [word for phrase in self.phrases for word in phrase.words]

    def cell(self, column: int) -> TableCell:
        return TableCell(join([phrase.text for phrase in self.phrases]), column, boxes=boxes_of(self.words))


def chart_tables(words: list[Word], patches: list[Patch], page: int) -> tuple[list[PlacedTable], list[Word]]:
    """The tables, and the words that stand neither in one nor along an axis."""
    numbers = [word for word in words if not word.text.isalpha() and known.DIGIT.search(word.text)]
    numbers = [word for word in numbers if known.VALUE.fullmatch(word.text)]
    used = set(map(id, ticks(numbers, words)))
    numbers = [word for word in numbers if id(word) not in used]
    charts = [(bars, way) for way in (False, True) for bars in bar_charts(patches, numbers, is_column=way)]
    data = used | {id(bar.word) for bars, _ in charts for bar in bars}
    lines = lines_of(word for word in words if id(word) not in data) if charts else []
    phrases = [phrase for line in lines for phrase in line.phrases]
    tables = []
    for bars, is_column in charts[:_MAX_CHARTS]:
        if used.isdisjoint(id(bar.word) for bar in bars) and (
            found := _Chart(bars, is_column, phrases, patches).table(page)
        ):
            tables.append(found[0])
            used.update(map(id, found[1]))
    return tables, [word for word in words if id(word) not in used]


class _Chart:
    def __init__(self, bars: list[Bar], is_column: bool, phrases: list[PdfPhrase], patches: list[Patch]) -> None:
        self._bars, self._is_column, self._patches = bars, is_column, patches
        self._numbers = [bar.word for bar in bars if bar.word]
        self._size = self._numbers[0].size
        self._phrases = [it for it in phrases if it.words[0].size < 1.25 * self._size and not it.words[0].italic]
        places = [place(word, is_column=is_column) for word in self._numbers]
        along = extent_of(*(bar.along for bar in bars), *(it for it, _ in places))
        across = extent_of(*(bar.across for bar in bars))
        self._x, self._y = (across, along) if is_column else (along, across)

    def table(self, page: int) -> tuple[PlacedTable, list[Word]] | None:
        """With the words that it takes. None unless every number has a category and a series of its own."""
        labels = self._labels_below() if self._is_column else self._labels_beside()
        rows: dict[_Label, list[Bar]] = {}
        for bar in sorted(self._bars, key=lambda it: (round(it.across.centre), it.along)) if labels else ():
            label = min(labels, key=lambda it: abs((it.x if self._is_column else it.y).centre - bar.across.centre))
            rows.setdefault(label, []).append(bar)
        if not rows or any(len({bar.colour for bar in bars}) < len(bars) for bars in rows.values()):
            return None
        colours = {bar.colour for bar in self._bars}
        is_single = all(len(bars) == 1 for bars in rows.values())
        fullest_first = sorted(rows.values(), key=len, reverse=True)
        series: list[object] = (
            [None] if is_single else list(dict.fromkeys(bar.colour for bars in fullest_first for bar in bars))
        )
        strays = sum(
            it.is_value and self._x.holds(it.centre) and self._y.holds(it.words[0].baseline - 1) for it in self._phrases
        )
        names = self._legend(list(colours) if is_single and len(colours) == 1 else series) or (
            self._headings(len(series)) if strays < len(rows) else []
        )
        body = [
            TableRow([label.cell(0), *sorted(self._cells(bars, series), key=lambda cell: cell.column)], page=page)
            for label, bars in rows.items()
        ]
        header = [TableRow([name.cell(column) for column, name in enumerate(names, 1)], page=page)] if names else []
        if len(names) > 1 and (title := self._title(names)):
            header.insert(0, TableRow([replace(title.cell(1), width=len(series))], page=page))
            names.append(title)
        edges = [self._x.left + self._x.width * step / (len(series) + 1) for step in range(len(series) + 2)]
        table = PlacedTable(header, body, [Extent(*pair) for pair in pairwise(edges)], self._y.left, is_chart=True)
        return table, [*self._numbers, *(word for label in (*rows, *names) for word in label.words)]

    def _cells(self, bars: list[Bar], series: list[object]) -> list[TableCell]:
        columns = [1 if series == [None] else series.index(bar.colour) + 1 for bar in bars]
        numbers = zip((bar.word for bar in bars), columns, strict=True)
        return [TableCell(word.text, column, boxes=boxes_of([word])) for word, column in numbers if word]

    def _labels_beside(self) -> list[_Label]:
        """The nearest text on the left, which a second panel shares with the first."""
        reach = Extent(self._y.left - self._size / 2, self._y.right + self._size)
        beside = [it for it in self._phrases if it.right < self._x.left + 2 and reach.holds(it.words[0].baseline)]
        nearest = max(beside, key=lambda it: it.right, default=None)
        column = [it for it in beside if nearest and (it.extent.overlaps(nearest) or abs(it.left - nearest.left) < 2)]
        labels: list[_Label] = []
        for phrase in column:
            label = _Label([phrase])
            if (
                labels
                and label.y.left - labels[-1].y.right < 0.5 * self._size
                and self._row(label) == self._row(labels[-1])
            ):
                labels[-1].phrases.append(phrase)
            else:
                labels.append(label)
        return labels

    def _row(self, label: _Label) -> int:
        return round(min((bar.across.centre for bar in self._bars), key=lambda y: abs(y - label.y.centre)))

    def _labels_below(self) -> list[_Label]:
        reach = Extent(self._x.left - self._size, self._x.right + self._size)
        below = [it for it in self._phrases if it.words[0].baseline > self._y.right and reach.holds(it.centre)]
        return _stacks(below, self._y.right, self._size)

    def _headings(self, count: int) -> list[_Label]:
        """One over each series of a chart whose bars lie."""
        reach = Extent(self._x.left - self._size, self._x.right + self._size)
        above = [it for it in self._phrases if it.words[0].baseline < self._y.left + 1 and reach.holds(it.centre)]
        stacks = _stacks(above[::-1], self._y.left, self._size)
        is_title = count == 1 and any(it.x.left < self._x.left - 2 * self._size for it in stacks)
        return stacks if len(stacks) == count and not self._is_column and not is_title else []

    def _title(self, names: list[_Label]) -> _Label | None:
        """Of one panel among several: centred over its headings."""
        top, reach = min(name.y.left for name in names), extent_of(*(name.x for name in names))
        above = [
            it
            for it in self._phrases
            if 0 < top - it.words[0].baseline < 4 * self._size and it.extent.overlaps(self._x)
        ]
        is_title = len(above) == 1 and above[0].words[0].bold and above[0].extent.width < 0.7 * self._x.width
        return _Label(above) if is_title and top < self._y.left and reach.holds(above[0].centre) else None

    def _legend(self, series: list[object]) -> list[_Label]:
        names: list[_Label] = []
        for colour in series:
            swatches = [
                patch
                for patch in self._patches
                if patch.colour == colour and max(patch.x.width, patch.y.width) < _MAX_SWATCH
                if abs(patch.x.width - patch.y.width) < 0.6 * patch.x.width
            ]
            named = [
                (distance, phrase)
                for patch in swatches
                if (distance := max(_gap(patch.x, self._x), _gap(patch.y, self._y))) < _LEGEND_REACH
                for phrase in self._phrases
                if 0 <= phrase.left - patch.x.right < 1.5 * self._size and _Label([phrase]).y.holds(patch.y.centre)
            ]
            if not named:
                return []
            names.append(_Label([min(named, key=lambda it: it[0])[1]]))
        return names


def _gap(a: Extent, b: Extent) -> float:
    return max(a.left - b.right, b.left - a.right, 0)


def _stacks(phrases: list[PdfPhrase], edge: float, size: float) -> list[_Label]:
    """The first line of `phrases`, which lead away from an edge of the chart, with the lines that each wraps onto."""
    if not phrases or abs((first := phrases[0].words[0].baseline) - edge) > 3 * size:
        return []
    stacks = [[phrase] for phrase in phrases if abs(phrase.words[0].baseline - first) < 0.4 * size]
    for phrase in phrases[len(stacks) :]:
        met = [stack for stack in stacks if stack[-1].extent.overlaps(phrase)]
        if len(met) == 1 and abs(phrase.words[0].baseline - met[0][-1].words[0].baseline) < 1.35 * size:
            met[0].append(phrase)
    labels = [_Label(sorted(stack, key=lambda it: it.words[0].baseline)) for stack in stacks]
    return sorted(labels, key=lambda label: label.x)
