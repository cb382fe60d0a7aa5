"""Finds the part and the base that a sentence's percentage may come from."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from swarm.roles.aligner.figures import agree
from swarm.roles.aligner.sentences import sentences_in
from swarm.roles.aligner.shortlist_figures import ShortlistFigure, comparable
from swarm.state.checks import Check
from swarm.state.facts import Claim
from swarm.state.interval import Interval
from swarm.state.interval import share as share_of
from swarm.state.lang import patterns
from swarm.state.text.clauses import Sentence
from swarm.state.text.labels import CHANGE, loose_terms
from swarm.state.work import Pair

_CROWD = 24  # With more figures than this under one label and year, none of them is the base.
_Labelled = dict[object, list[ShortlistFigure]]


def holds(share: Claim, part: Claim, base: Claim) -> bool:
    """Whether some true values that round to the printed ones make the share right."""
    actual = share_of(Interval.of(part), Interval.of(base))
    return actual is None or actual.meets(abs(Interval.of(share)))


def shares_in(figures: Sequence[ShortlistFigure], checks: Sequence[Check]) -> Iterator[tuple[float, Pair]]:
    """Each with a score, which is below 1 if the share works out."""
    checked = {index for check in checks if check.kind == "share" for index in check.figures}
    labelled: defaultdict[object, list[ShortlistFigure]] = defaultdict(list)
    for figure in figures:
        if figure.terms and _is_level(figure) and figure.claim.confidence != "low":
            for terms in {figure.terms, figure.short_terms}:
                labelled[figure.year, terms].append(figure)
    for sentence in sentences_in([figure.sighting for figure in figures]):
        for share, part, name in _stated(sentence, figures, labelled):
            if share.index not in checked and (found := _with_base(share, part, name, labelled)):
                yield found


def _stated(
    sentence: Sentence, figures: Sequence[ShortlistFigure], labelled: _Labelled
) -> Iterator[tuple[ShortlistFigure, ShortlistFigure, str]]:
    """Each share, its part, and what the sentence calls its base."""
    words = patterns("rows", sentence.grammar.language, ignore_case=False)
    level: ShortlistFigure | None = None  # The last amount so far.
    for count, said in enumerate(sentence.figures):
        figure = figures[said.index]
        meaning = figure.claim.meaning
        if said.kind != "P" or figure.claim.value <= 0:
            level = figure if _is_level(figure) else level
        elif meaning.base:
            if sentence.grammar.spaced:
                follows = level is figures[sentence.figures[count - 1].index] and bool(
                    words.share_link.fullmatch(said.before)
                )
            else:
                follows = level is not None and level.claim.meaning.path == meaning.path
            if part := (level if follows else None) or _named_part(figure, labelled):
                yield figure, part, meaning.base.text


def _named_part(share: ShortlistFigure, labelled: _Labelled) -> ShortlistFigure | None:
    parts = labelled.get((share.year, loose_terms(" ".join(share.claim.meaning.path))), [])
    parts = [part for part in parts if part.when == share.when] if len(parts) <= _CROWD else []
    return _only_value(parts) if share.when or not share.in_long_source else None


def _with_base(
    share: ShortlistFigure, part: ShortlistFigure, name: str, labelled: _Labelled
) -> tuple[float, Pair] | None:
    dated = replace(part, when=part.when or share.when)
    named = labelled.get((dated.year, loose_terms(name)), [])
    if len(named) > _CROWD:
        return None
    bases = [base for base in named if base is not part and comparable(dated, base) and not base.claim.basis]
    bases.sort(key=lambda base: (base.source != share.source, base.claim.step))
    if fitting := next((base for base in bases if holds(share.claim, part.claim, base.claim)), None):
        return 0.9, Pair("shares", (share.index, part.index, fitting.index))
    base = _only_value([base for base in bases if base.source == share.source] or bases)
    # Far from the stated share, it is more likely the base of something else.
    if base and base.size > part.size and 1 / 3 <= 100 * part.size / base.size / share.size <= 3:
        return 4, Pair("shares", (share.index, part.index, base.index))
    return None


def _only_value(figures: list[ShortlistFigure]) -> ShortlistFigure | None:
    return figures[0] if figures and all(agree(figures[0], other) for other in figures[1:]) else None


def _is_level(figure: ShortlistFigure) -> bool:
    is_amount = figure.size > 0 and not figure.block[1] and figure.claim.value_to is None
    return is_amount and CHANGE not in figure.terms
