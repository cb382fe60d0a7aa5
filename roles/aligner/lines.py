"""The rows of all tables, found by the words that a sentence would use for them."""

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from swarm.roles.aligner import wording
from swarm.roles.aligner.mentions import Mention
from swarm.state.dictionary import Dictionary
from swarm.state.facts import Sighting
from swarm.state.lang import patterns
from swarm.state.meaning import Meaning

words = patterns("tables")

_NEAREST = 30  # Rows on each side of a sentence that are tried for one word, which keeps the work linear.
_TALLEST = 200
_WIDEST = 24  # A row with more figures than this under one name is data, and no sentence repeats it.
_BRACKETS = re.compile(r" ?[(（][^()（）]*[)）]")
_Name = frozenset[str]


@dataclass(slots=True, eq=False)
class Line:
    """The cells of one row that have one subject, and so differ only in period."""

    subject: str
    label: _Name  # What a sentence must say.
    name: _Name  # What it may say: the section and the column too.
    row: list[Mention]
    changes: list[Mention]  # The row's cells in columns of changes.
    cells: list[Mention] = field(default_factory=list)


class Lines:
    def __init__(self, sightings: Sequence[Sighting], dictionary: Dictionary) -> None:
        self._dictionary = dictionary
        rows: defaultdict[tuple[str, str, int], list[Mention]] = defaultdict(list)
        for index, sighting in enumerate(sightings):
            if sighting.cell and sighting.claim.subject:
                cell = Mention(index, sighting, sighting.claim)
                rows[*cell.table, sighting.cell[0]].append(cell)
        self._columns: defaultdict[tuple[str, str, str | None], list[Mention]] = defaultdict(list)
        for row in rows.values():
            for cell in row:
                self._columns[*cell.table, cell.claim.period].append(cell)
        lines = [line for row in rows.values() for line in _lines_of(row) if line.label]
        counts = Counter(word for line in lines for word in line.label)
        self._by_word: defaultdict[str, list[Line]] = defaultdict(list)
        for line in lines:
            self._by_word[min(line.label, key=lambda word: (counts[word], word))].append(line)

    def beside(self, cell: Mention) -> list[Mention]:
        """The cells of its table for the same period."""
        return self._columns[*cell.table, cell.claim.period][:_TALLEST]

    def named(self, said: list[str], index: int) -> list[tuple[Line, _Name]]:
        """The lines whose label is among the words, each with the words that it leaves unexplained."""
        name = wording.name_of([word for word in said if word not in wording.MOVES])
        names = [name]
        if entry := self._dictionary.entry(_joined([word for word in said if word not in wording.LINKS])):
            names += map(wording.name_in, entry.names)
        found: dict[Line, _Name] = {}
        for name in names:
            if not all(found.values()):  # Where a row has the sentence's own words, an alias is another thing.
                break
            for word in sorted(name):
                lines = self._by_word.get(word, [])
                at = bisect_left(lines, index, key=lambda line: line.row[0].index)
                for line in lines[max(0, at - _NEAREST) : at + _NEAREST]:
                    if line.label <= name:
                        found[line] = name - line.name - wording.OPTIONAL
        return list(found.items())


def _joined(said: list[str]) -> str:
    return ("" if said and not said[-1].isascii() else " ").join(said)


def _lines_of(row: list[Mention]) -> list[Line]:
    changes: list[Mention] = []
    lines: dict[str, Line] = {}
    for cell in row:
        if _is_change(cell):
            changes.append(cell)
            continue
        if cell.subject not in lines:
            lines[cell.subject] = Line(
                cell.subject, _label(cell.claim.meaning), wording.name_in(cell.subject), row, changes
            )
        lines[cell.subject].cells.append(cell)
    return list(lines.values()) if len(row) <= _WIDEST else []


def _is_change(cell: Mention) -> bool:
    column = " ".join(cell.claim.meaning.texts("column"))
    return cell.is_change or "%" in column or bool(wording.words.years_compared.search(column))


def _label(meaning: Meaning) -> _Name:
    """A row such as "Total" goes by the name of its section or its column."""
    path = [_BRACKETS.sub("", label) for label in meaning.path]
    label = wording.name_in(path[-1]) or wording.name_in(" ".join(path)) or wording.name_in(meaning.subject or "")
    return label - wording.OPTIONAL or label
