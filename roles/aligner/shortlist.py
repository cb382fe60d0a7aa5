"""Shortlists, for each number of a sentence that no check has used, the figures that it may mean.

The linker has weighed most of these and was not sure enough. A reader of the words can be. So the net is wider than
the linker's: it also takes the tables next to the sentence, whatever their rows are called.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from math import exp, log

from swarm.roles.aligner.figures import AlignerFigure, as_stated
from swarm.roles.aligner.linker import Linker, scored
from swarm.roles.aligner.linker.features import same_period
from swarm.roles.aligner.linker.line_index import LineIndex, TableLine
from swarm.roles.aligner.linker.links import NO_LINK, Links
from swarm.roles.aligner.linker.options import NEAR, are_alike, scales_of
from swarm.roles.aligner.linker.phrases import NumberPhrase
from swarm.state.dictionary import dictionary_with
from swarm.state.interval import significant_digits
from swarm.state.work import Pair, Shortlist, ShortlistInput

_EQUAL, _MAX_MISS = 0.005, log(NEAR)  # As natural logarithms.
_NEARBY_LINES, _NEARBY_SENTENCES = 250, 20  # On each side, which keeps the work linear.
_MAX_DERIVED, _MAX_SENTENCES, _MAX_TERMS = 4, 3, 8
_ROOMY = 20  # Candidates. A model whose context allows fewer is too small to find formulas.
_FAINT = -6.0  # The linker's log odds, below which they add nothing.
_WORTH_ASKING = 1.0  # The score of a number's best candidate.
_ONE_CALL = 24  # So many numbers are asked about even on less.
_BEHIND = 4.0  # A candidate so far below the best is not worth its tokens.

_Scored = tuple[float, Sequence[AlignerFigure]]


def shortlist(job: ShortlistInput) -> Shortlist:
    sightings = as_stated(job.sightings)
    linker = Linker(sightings, job.contexts, dictionary_with(job.dictionary))
    checked, finder = {figure for check in job.checks for figure in check.figures}, _Finder(linker, job.candidates)
    found: list[tuple[float, bool, Pair]] = []
    for at, sentence in enumerate(linker.sentences):
        stuck = [phrase for phrase in sentence if phrase.is_figure and phrase.index not in checked]
        if stuck and stuck[0].source not in job.against:
            linked = {links.phrase: links for links in linker.candidates(sentence)}
            for phrase in stuck:
                found += finder.of(scored(linked.get(phrase) or Links(phrase, [], [])), at)
    found.sort(key=lambda item: -item[0])
    count = max(sum(score >= _WORTH_ASKING for score, *_ in found), _ONE_CALL * (job.candidates >= _ROOMY))
    return Shortlist(pairs=tuple(pair for *_, pair in sorted(found[:count], key=lambda item: not item[1])))


class _Finder:
    def __init__(self, linker: Linker, most: int) -> None:
        self._linker, self._most = linker, most
        self._lines = sorted(linker.lines.all, key=lambda line: line.cells[0].index)
        self._line_of = {cell: line for line in self._lines for cell in line.cells}

    def of(self, links: Links, at: int) -> Iterator[tuple[float, bool, Pair]]:
        """With the score of its best candidate, and whether a table has any. `at` is the place of its sentence."""
        phrase = links.phrase
        cells = sorted(self._cells(links, self._linker.sentences[at]), key=lambda one: -one[0])
        sentences = sorted(self._sentences(links, at), key=lambda one: -one[0])[:_MAX_SENTENCES]
        derived = [(2 + _trust(one.odds), one.cells) for one in links.options if one.form != "cell"][:_MAX_DERIVED]
        best = max((score for score, _ in (*cells[:1], *sentences, *derived)), default=0)
        if best > 0:
            few = [one for one in sorted((*derived, *sentences), key=lambda one: -one[0]) if one[0] > best - _BEHIND]
            ranked = *cells[: self._most // 2], *few[: max(1, self._most // 5)], *cells[self._most // 2 :]
            figures = dict.fromkeys(one.index for score, group in ranked if score > best - _BEHIND for one in group)
            if self._most >= _ROOMY:
                figures |= dict.fromkeys(self._terms(phrase, cells[:1]))
            yield best, bool(cells or derived), Pair("pairs", (phrase.index, *list(figures)[: self._most]))

    def _terms(self, phrase: NumberPhrase, best: Sequence[_Scored]) -> list[int]:
        """The rest of the best cell's column, for the period in question. A formula's terms need not lie near."""
        lines = self._linker.lines
        column = [line for _, (cell,) in best for line in lines.in_column(self._line_of[cell])[:_NEARBY_LINES]]
        column.sort(key=lambda line: -_naming(phrase, line, lines))
        periods = {cell.period for _, (cell,) in best}
        return [cell.index for line in column[:_MAX_TERMS] for cell in line.cells if cell.period in periods]

    def _cells(self, links: Links, sentence: Sequence[NumberPhrase]) -> Iterator[_Scored]:
        phrase, lines = links.phrase, self._linker.lines
        odds: defaultdict[TableLine, float] = defaultdict(lambda: NO_LINK)
        for option in reversed(links.options):
            odds[option.line] = option.odds
        at = bisect_left(self._lines, phrase.index, key=lambda line: line.cells[0].index)
        nearby = self._lines[max(0, at - _NEARBY_LINES) : at + _NEARBY_LINES]
        adjacent = {line.table for line in self._lines[max(0, at - 1) : at + 1] if line.table[0] == phrase.source}
        named = lines.named(phrase.zones["sentence"] | phrase.zones["subject"], phrase.entries, phrase.index)
        is_comparable = self._linker.comparable(phrase)
        for line in dict.fromkeys((*odds, *named, *(line for line in nearby if line.table in adjacent))):
            if not (is_comparable(line.table[0]) and are_alike(phrase.claim, line.cells[0].claim)):
                continue
            scales = scales_of(phrase, line)
            misses = [_miss(phrase, size, scales) for size in line.sizes]
            if min(misses) <= _MAX_MISS:
                score = _naming(phrase, line, lines) + _trust(odds[line]) + 0.7 * (line.table in adjacent)
                taken = {cell for other in sentence if other is not phrase for cell in _equal(other, line)}
                score += bool(taken)
                for cell, miss in zip(line.cells, misses, strict=True):
                    is_whole = phrase.claim.unit == "%" and cell.claim.value == 100
                    if miss < _EQUAL or (miss <= _MAX_MISS and not is_whole and cell not in taken):
                        yield score + _likeness(phrase, cell, miss), (cell,)

    def _sentences(self, links: Links, at: int) -> Iterator[_Scored]:
        phrase, lines, odds = links.phrase, self._linker.lines, {echo.other: echo.odds for echo in links.echoes}
        sentences, is_comparable = self._linker.sentences, self._linker.comparable(phrase)
        around = *sentences[max(0, at - _NEARBY_SENTENCES) : at], *sentences[at + 1 : at + 1 + _NEARBY_SENTENCES]
        for other in dict.fromkeys((*odds, *(one for sentence in around for one in sentence))):
            is_apart = other.table == phrase.table or same_period(phrase.period, other.period) < 0
            if is_apart or not (
                other.is_figure and other.claim.unit == phrase.claim.unit and is_comparable(other.source)
            ):
                continue
            if (miss := _miss(phrase, abs(float(other.claim.value)), (1,))) <= _MAX_MISS:
                words = max(0, lines.share(other.name, phrase.zones["sentence"]))
                yield 2 * words + _trust(odds.get(other, NO_LINK)) + _likeness(phrase, other, miss), (other,)


def _naming(phrase: NumberPhrase, line: TableLine, lines: LineIndex) -> float:
    zones = phrase.zones
    said = zones["sentence"] | zones["subject"]
    around = said | zones["earlier"] | zones["headings"] | zones["scope"]
    label = 1.0 if line.entry in phrase.entries else max(0, lines.share(line.label, said))
    rest = abs(lines.share(line.columns | line.sections, around))
    return 2.5 * label + rest / 2 + max(0, lines.share(line.label, around)) / 2 - 1


def _trust(odds: float) -> float:
    return max(0, odds - _FAINT) / 3


def _likeness(phrase: NumberPhrase, other: AlignerFigure, miss: float) -> float:
    return same_period(phrase.period, other.period) / 4 + 1.5 * exp(-((miss / 0.45) ** 2)) - 0.75


def _miss(phrase: NumberPhrase, size: float, scales: Sequence[float]) -> float:
    return min(abs(log(size * scale / abs(float(phrase.claim.value)))) for scale in scales)


def _equal(other: NumberPhrase, line: TableLine) -> list[AlignerFigure]:
    """The cells that another number of the sentence repeats."""
    if not other.is_figure or significant_digits(other.claim) < 2:
        return []
    value, room, scales = abs(float(other.claim.value)), float(other.claim.step) / 2, scales_of(other, line)
    cells = zip(line.cells, line.sizes, strict=True)
    return [cell for cell, size in cells if any(abs(size * scale - value) <= room for scale in scales)]
