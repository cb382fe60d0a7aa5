"""Measures how far two tables, or two rows, agree in the cells that they share.

A report uses one row label in many tables of different scope. Two of them mean the same thing by it only if the
other cells that they share agree.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from msgspec import Struct

from swarm.roles.aligner.figures import AlignerFigure, agree
from swarm.roles.aligner.groups import Group, is_distinctive
from swarm.state.facts import Sighting

_UNRELATED = 5
_ANCHORS = 10  # Each mention is compared with this many at most, which keeps the work linear.


class Score(Struct):
    agreed: int = 0
    differed: int = 0
    matched: int = 0  # Equal, even if so round that it may be by chance.


def pairs(mentions: Sequence[AlignerFigure]) -> Iterator[tuple[AlignerFigure, AlignerFigure]]:
    for count, later in enumerate(mentions):
        for earlier in mentions[: min(count, _ANCHORS)]:
            yield earlier, later


def rival_cells(group: Group) -> Iterator[tuple[AlignerFigure, AlignerFigure, bool]]:
    """Pairs of cells from two tables, and whether they agree.

    Where a table has the label twice, a cell that agrees with one of them has no quarrel with the other.
    """
    cells = [mention for mention in group.mentions if mention.in_table]
    compared = [(a, b, agree(a, b)) for a, b in pairs(cells) if a.table != b.table]
    settled = {(x.index, y.table) for a, b, same in compared if same for x, y in ((a, b), (b, a))}
    for a, b, same in compared:
        if same or not ((a.index, b.table) in settled or (b.index, a.table) in settled):
            yield a, b, same


class Overlap:
    def __init__(self, sightings: Sequence[Sighting], groups: Sequence[Group]) -> None:
        self._scores: defaultdict[tuple[object, ...], Score] = defaultdict(Score)
        self._latest: dict[tuple[str, str], int] = {}
        for sighting in sightings:
            if sighting.cell and (period := sighting.claim.meaning.period):
                table = sighting.evidence.source, sighting.unit
                self._latest[table] = max(self._latest.get(table, 0), period.year)
        for group in groups:
            for a, b, same in rival_cells(group):
                for score in (self.of_tables(a, b), self.of_rows(a, b)):
                    score.agreed += same and is_distinctive(a.claim)
                    score.differed += not same
                    score.matched += same
            for a, b in pairs(_first_of_each_source(group)):
                score = self.of_sources(a, b)
                score.agreed += agree(a, b) and is_distinctive(a.claim)
                score.differed += not agree(a, b)

    def of_sources(self, a: AlignerFigure, b: AlignerFigure) -> Score:
        return self._scores[*sorted((a.source, b.source))]

    def of_tables(self, a: AlignerFigure, b: AlignerFigure) -> Score:
        return self._scores[*sorted((a.table, b.table))]

    def of_rows(self, a: AlignerFigure, b: AlignerFigure) -> Score:
        return self._scores[*sorted((*m.table, m.row_index) for m in (a, b))]

    def are_unrelated(self, a: AlignerFigure, b: AlignerFigure) -> bool:
        """Sources that differ in many figures, and seldom agree, are about different entities."""
        score = self.of_sources(a, b)
        return a.source != b.source and score.differed >= _UNRELATED and score.agreed * 4 < score.differed

    def is_later_edition(self, a: AlignerFigure, b: AlignerFigure) -> bool:
        """Whether one is from a later report, where the period is only given for comparison."""
        return a.source != b.source and self._latest.get(a.table) != self._latest.get(b.table)


def _first_of_each_source(group: Group) -> list[AlignerFigure]:
    first: dict[str, AlignerFigure] = {}
    for mention in group.mentions:
        first.setdefault(mention.source, mention)
    return list(first.values())
