"""Maps a table's figures to workbook cells, for the rules that read formulas."""

from collections.abc import Iterable, Iterator
from decimal import Decimal
from typing import NamedTuple

from swarm.roles.verifier.messages import like, rounded, stated_as
from swarm.roles.verifier.series import Series, SeriesFigure
from swarm.state.checks import Mends
from swarm.state.document import Unit
from swarm.state.facts import Candidate
from swarm.state.formulas import CellAddress, HeldNumber
from swarm.state.interval import Interval
from swarm.state.lang import patterns
from swarm.state.lang.messages import Text
from swarm.state.text.notation import DecimalMark

words = patterns("tables")


class SheetCell(NamedTuple):
    held: HeldNumber
    term: SeriesFigure
    series: Series  # Of rows.
    item: int
    track: int
    is_of_which: bool  # Its row is a detail of another.

    @property
    def labels(self) -> tuple[str, str]:
        """Of its row and its column."""
        return self.series.items[self.item].label, self.series.tracks[self.track].label

    def shown(self, value: float) -> Decimal:
        """A value in the terms of this cell's text, in which 0.25 may be 25%."""
        own = Decimal(f"{self.held.value:.15g}")
        is_hundredfold = self.term.percent and abs(100 * own - self.term.value) <= abs(own - self.term.value)
        return Decimal(f"{value:.15g}") * (100 if is_hundredfold else 1)

    def shows(self, value: float) -> bool:
        """Whether it holds the value, to the last place that it shows."""
        return 2 * abs(self.shown(value) - self.shown(self.held.value)) <= self.term.step

    def mends(self, due: float) -> Mends:
        return {self.term.index: Interval.around(self.shown(due), self.term.step) * self.term.scale}

    def opening(self) -> Text:
        return stated_as(self.series, self.labels[0], self.track, self.term)

    def miss(self, due: float, mark: DecimalMark) -> dict[str, str]:
        """The `computed` and `gap` of a message."""
        value = rounded(self.shown(due), self.term)
        return {"computed": like(value, self.term, mark), "gap": like(abs(value - self.term.value), self.term, mark)}


def sheet_cells(unit: Unit, candidates: dict[int, Candidate], all_series: Iterable[Series]) -> Iterator[SheetCell]:
    held = {(row, cell): number for row, cell, number in unit.held or ()}
    for series in all_series:
        for index, item in enumerate(series.items if series.noun == "row" else ()):
            for track, term in item.terms.items():
                if (at := candidates[term.index].cell) and (number := held.get(at)):
                    # As it is written: an item's label has lost its lead-in.
                    names = unit.rows[at[0]].cells[0].span.of(unit.text).lstrip("-–—•( "), item.section or ""
                    yield SheetCell(number, term, series, index, track, any(map(words.of_which.match, names)))


def reference(*ends: CellAddress) -> str:
    """Of a cell, or of the range between two."""
    from openpyxl.utils import get_column_letter

    return ":".join(f"{get_column_letter(column)}{row}" for row, column in dict.fromkeys(ends))
