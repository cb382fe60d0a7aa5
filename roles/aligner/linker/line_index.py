"""An inverted index from label words to table rows and columns."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from itertools import repeat
from math import log

from msgspec import Struct

from swarm.roles.aligner.figures import AlignerFigure
from swarm.roles.aligner.linker.words import name_in, words_in
from swarm.roles.aligner.typos import has_scale
from swarm.state.dictionary import Dictionary
from swarm.state.facts import Sighting
from swarm.state.lang import patterns
from swarm.state.precompiled import compiled
from swarm.state.text.labels import Terms

words = patterns("tables")

_NEAREST = 200  # Lines on each side of a sentence that are tried for one word, which keeps the work linear.
_MAX_LENGTH = 24  # A line with more figures than this is data, and no sentence repeats it.
_MAX_NAMED = 56
_MAX_COPIES = 2  # Of a row that is printed again and again.
_BRACKETS = compiled(r" ?[(（][^()（）]*[)）]")


class TableLine(Struct, eq=False):
    """The cells of one table that have one subject, and so differ only in period."""

    cells: list[AlignerFigure]
    words: tuple[str, ...]  # Of its own label, in order.
    label: Terms
    columns: Terms  # The other labels of its cells.
    sections: Terms
    context: Terms  # Its table's captions and headings.
    heading: tuple[str, ...]
    entry: str | None  # Its name in the field dictionary.
    is_total: bool
    has_scale: bool
    table: tuple[str, str]
    header: tuple[str, ...]  # The labels of its column, as printed.
    weight: float = 0.0  # Of its label.
    terms: Terms = frozenset()  # Its label, columns and sections together.
    sizes: list[float] = []  # Of its cells.

    def __post_init__(self) -> None:
        self.terms = self.label | self.columns | self.sections
        self.sizes = [abs(float(cell.claim.value)) for cell in self.cells]

    @property
    def subject(self) -> str:
        return self.cells[0].subject


class LineIndex:
    def __init__(
        self,
        sightings: Sequence[Sighting],
        contexts: Mapping[str, tuple[str, ...]],
        dictionary: Dictionary,
        sources: Set[str],
    ) -> None:
        runs = _runs(sightings, sources)
        lines = self.all = [line_of(cells, contexts.get(cells[0].sighting.unit, ()), dictionary) for cells in runs]
        labels = Counter(word for label in {line.label | line.columns for line in lines} for word in label)
        self._weights = {word: 1 / (1 + log(count)) for word, count in labels.items()}
        self._by_word: defaultdict[str, list[TableLine]] = defaultdict(list)
        self._by_table: defaultdict[tuple[str, str], list[TableLine]] = defaultdict(list)
        self._by_row: defaultdict[tuple[object, ...], list[TableLine]] = defaultdict(list)
        self._by_column: defaultdict[tuple[object, ...], list[TableLine]] = defaultdict(list)
        for line in lines:
            line.weight = self.weight(line.label)
            self._by_table[line.table].append(line)
            self._by_column[line.table, line.header].append(line)
            self._by_row[line.table, line.cells[0].row_index].append(line)
            for word in (*line.terms, *filter(None, [line.entry and f"={line.entry}"])):
                self._by_word[word].append(line)
        self._starts = {word: [line.cells[0].index for line in found] for word, found in self._by_word.items()}
        self._telling: dict[tuple[str, str], dict[str, float]] = {}
        self.printed = Counter(size for line in lines for size in line.sizes)

    def weight(self, terms: Iterable[str]) -> float:
        """A word that many labels have says less. One that none has counts as a rare one."""
        return sum(map(self._weights.get, terms, repeat(1.0)))

    def share(self, terms: Terms, said: Terms) -> float:
        """How much of `terms` was said. -1 if there are none."""
        if not terms or terms <= said:
            return 1.0 if terms else -1.0
        return 0.0 if terms.isdisjoint(said) else self.weight(terms & said) / self.weight(terms)

    def named(self, said: Terms, entries: set[str], index: int) -> list[TableLine]:
        """The lines whose labels a sentence has most of, the best first."""
        scores: dict[TableLine, float] = {}
        for word in sorted({*said, *(f"={entry}" for entry in entries)}):
            at = bisect_left(self._starts.get(word, ()), index)
            weight = self._weights.get(word, 1.0)
            for line in self._by_word.get(word, [])[max(0, at - _NEAREST) : at + _NEAREST]:
                scores[line] = scores.get(line, 0.0) + weight
        ranked = []
        for line, score in scores.items():
            if 3 * score >= line.weight:
                share = 1.0 if line.entry in entries else self.share(line.label, said)
                rank = abs(share) * 2 + score / 2 + self.share(line.columns, said) / 2 + (not line.columns)
                ranked.append((-round(rank, 1), abs(line.cells[0].index - index), line.cells[0].index, line))
        copies: Counter[object] = Counter()
        best = []
        for *_, line in sorted(ranked)[: 3 * _MAX_NAMED]:
            copies[key := (line.terms, *line.sizes)] += 1
            best += [line] * (copies[key] <= _MAX_COPIES)
        return best[:_MAX_NAMED]

    def telling(self, table: tuple[str, str]) -> dict[str, float]:
        """The words of a table's labels, by how well each tells its lines apart: 0 for one that all of them have."""
        if table not in self._telling:
            lines = self._by_table[table]
            counts = Counter(word for line in lines for word in line.terms)
            self._telling[table] = {word: 1 - count / len(lines) for word, count in counts.items()}
        return self._telling[table]

    def in_row(self, line: TableLine) -> list[TableLine]:
        return self._by_row[line.table, line.cells[0].row_index][:_MAX_LENGTH]

    def in_column(self, line: TableLine) -> list[TableLine]:
        return self._by_column[line.table, line.header]


def _runs(sightings: Sequence[Sighting], sources: Set[str]) -> Iterator[list[AlignerFigure]]:
    """Along a row, or down a column of periods."""
    subjects: defaultdict[tuple[object, ...], list[AlignerFigure]] = defaultdict(list)
    for index, sighting in enumerate(sightings):
        claim = sighting.claim
        if sighting.cell and claim.value and claim.value_to is None and sighting.evidence.source in sources:
            cell = AlignerFigure(index, sighting, claim)
            subjects[cell.table, claim.subject, claim.unit == "%"].append(cell)
    for cells in subjects.values():
        rows: defaultdict[int, list[AlignerFigure]] = defaultdict(list)
        is_one = len({(cell.period, cell.claim.basis) for cell in cells}) == len(cells)
        for cell in cells:
            rows[0 if is_one else cell.row_index].append(cell)
        yield from (row[-_MAX_LENGTH:] for row in rows.values())


def line_of(cells: list[AlignerFigure], context: tuple[str, ...], dictionary: Dictionary) -> TableLine:
    """A row such as "Total" goes by the name of its section, its column or its table."""
    meaning = cells[0].claim.meaning
    *sections, last = meaning.path or [""]
    columns = meaning.texts("column", "qualifier")
    names = (_BRACKETS.sub("", name) for name in (last, *reversed(sections), *columns, *reversed(context)))
    name = next((name for name in names if words_in(name)), "")
    entry, label = dictionary.entry(name), name_in(name)
    return TableLine(
        cells,
        words_in(name),
        label,
        name_in(*columns) - label,
        name_in(*sections, last) - label,
        name_in(*context[-3:]),
        context,
        entry.name if entry else None,
        bool(words.total.search(last)),
        has_scale(cells[0].sighting),
        cells[0].table,
        tuple(columns),
    )
