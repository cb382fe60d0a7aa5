"""`Scope`, the input of a rule that checks one table or passage."""

from functools import cached_property

from msgspec import Struct

from swarm.roles.verifier.distant_sums import distant_sums
from swarm.roles.verifier.income_forms import with_form_sums
from swarm.roles.verifier.passages.sentences import PassageSentence, sentences_of
from swarm.roles.verifier.precision import widen
from swarm.roles.verifier.series import Series, series_of
from swarm.roles.verifier.sheet_cells import SheetCell, sheet_cells
from swarm.roles.verifier.sums import Sum
from swarm.roles.verifier.totals import sums_in
from swarm.state.dictionary import Dictionary
from swarm.state.document import Span, Unit
from swarm.state.facts import Candidate
from swarm.state.formulas import CellAddress


class Scope(Struct, frozen=True, dict=True):
    unit: Unit
    candidates: dict[int, Candidate]  # Those whose evidence holds, by their index in the job.
    dictionary: Dictionary

    @cached_property
    def series(self) -> list[Series]:
        """In the series whose `noun` is "row", a cell is `items[row].terms[column]` and `tracks` are the columns."""
        cells = {found.span: (index, found) for index, found in self.candidates.items() if found.cell}
        found = list(series_of(self.unit, cells)) if cells else []
        for series in found:
            if series.noun == "row":
                widen(series, self.unit)
        return found

    @cached_property
    def at(self) -> dict[Span, int]:
        return {found.span: index for index, found in self.candidates.items()}

    @cached_property
    def sums(self) -> list[tuple[Series, Sum]]:
        near = ((series, with_form_sums(series, list(sums_in(series)))) for series in self.series)
        return [(series, found) for series, known in near for found in (*known, *distant_sums(series, known))]

    @cached_property
    def held_totals(self) -> dict[int, list[set[int]]]:
        """By the figure of a total that adds up: those of its parts, for each way in which it does."""
        totals: dict[int, list[set[int]]] = {}
        for _, found in self.sums:
            for track in found.held:
                parts = {term.index for _, term in found.terms(track)}
                totals.setdefault(found.total.terms[track].index, []).append(parts)
        return totals

    @cached_property
    def sheet_cells(self) -> dict[CellAddress, SheetCell]:
        """Empty unless the table is a workbook's, and has formulas to check."""
        cells = sheet_cells(self.unit, self.candidates, self.series) if self.unit.held else ()
        return {cell.held.place: cell for cell in cells}

    @cached_property
    def sentences(self) -> list[PassageSentence]:
        """Those of a passage that hold a number."""
        return sentences_of(self.unit, self.candidates)
