"""Shortlists the pairs of figures that a model should judge.

A model may say "conflict" to all that it is shown, so this list is what keeps the report quiet. The less two labels
have in common, the more their numbers must look like two tries at one figure.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain

from swarm.roles.aligner.figures import agree, indexes_of
from swarm.roles.aligner.groups import is_distinctive
from swarm.roles.aligner.shares import shares_in
from swarm.roles.aligner.shortlist_figures import ShortlistFigure, comparable, figures_of
from swarm.roles.aligner.synonyms import SCOPES, extends, may_be_synonyms
from swarm.state.checks import Check
from swarm.state.interval import is_mistyping, round_step, size_gap
from swarm.state.text.labels import CHANGE, Terms, terms_of
from swarm.state.text.quantities import scale_of
from swarm.state.work import Pair, Shortlist, ShortlistInput

MOST = 60
MAX_AGREEING = 10  # They can only add a passed check.
_CROWD = 24  # A word or a label that more figures of one block have says too little. This keeps the work linear.
_FEW = 6  # In a block this small, numbers are seldom alike by chance.
_VALUES = 4  # A label with more values than this in one period names many things.
_PER_TABLES = 2  # Pairs of cells from any two tables.
_SLIPS = (1e3, 1e4, 1e6)  # Million for billion, a Chinese scale for the next, thousand for billion.
_SAME, _LONGER, _UNLIKE = 2, 1, 0  # How alike two labels are.

_Scored = tuple[float, Pair]  # Below 1 if the figures agree.


def shortlist(job: ShortlistInput) -> Shortlist:
    figures = figures_of(job.sightings)
    scored = chain(_paraphrases(figures, job.checks), _warned(figures, job.checks), shares_in(figures, job.checks))
    chosen: dict[Pair, None] = {}
    taken: Counter[object] = Counter()
    for score, pair in sorted(scored, key=lambda item: (-item[0], item[1].figures)):
        sides = [figures[index] for index in pair.figures]
        quotas: dict[object, int] = {frozenset((side.terms, side.when, side.size) for side in sides): 1}
        if score < 1:
            quotas["agreeing"] = MAX_AGREEING
        if all(side.in_table for side in sides):
            quotas[frozenset(side.table for side in sides)] = _PER_TABLES
        if all(taken[key] < most for key, most in quotas.items()):
            taken.update(quotas.keys())
            chosen[pair] = None
        if len(chosen) == MOST:
            break
    return Shortlist(pairs=tuple(chosen))


def _warned(figures: Sequence[ShortlistFigure], checks: Sequence[Check]) -> Iterator[_Scored]:
    """Code has reported these already, but a model may name the basis that explains them."""
    for check in checks:
        if check.kind == "conflict" and not check.passed and check.severity == "warning":
            first, *others = (figures[index] for index in check.figures)
            for other in others:
                if not agree(first, other) and not _is_within_tables(first, other):
                    yield 1, _pair(first, other)
                    break


def _paraphrases(figures: Sequence[ShortlistFigure], checks: Sequence[Check]) -> Iterator[_Scored]:
    compared: defaultdict[int, set[int]] = defaultdict(set)  # The checks that each figure takes part in.
    reported: set[int] = set()
    for number, check in enumerate(checks):
        if check.kind == "conflict":
            reported.update(() if check.passed else check.figures)
            for index in check.figures:
                compared[index].add(number)
    usable = [f for f in figures if f.terms and f.size and f.claim.value_to is None and f.claim.confidence != "low"]
    several_sources = len({figure.source for figure in usable}) > 1
    values = Counter(label for label, _ in {((f.terms, f.when, f.claim.unit), f.size) for f in usable})
    postings: defaultdict[object, list[ShortlistFigure]] = defaultdict(list)
    for figure in usable:
        block = figure.block
        for key in {None, figure.terms, figure.short_terms, *figure.terms}:
            postings[block, key].append(figure)
    for figure in usable:
        if figure.index in reported or (figure.in_table and not several_sources):
            continue
        if values[figure.terms, figure.when, figure.claim.unit] > _VALUES:
            continue
        if best := _best_partner(figure, _neighbours(figure, postings), len(postings[figure.block, None])):
            score, other = best
            if compared[figure.index].isdisjoint(compared[other.index]):
                yield score, _pair(figure, other)


def _neighbours(figure: ShortlistFigure, postings: dict[object, list[ShortlistFigure]]) -> list[ShortlistFigure]:
    """Those with its label, and for prose those with one of its rarest words."""
    block = figure.block
    found = [postings[block, figure.terms]]
    if not figure.in_table:
        found += sorted((postings[block, term] for term in sorted(figure.terms)), key=len)
        found.append(postings[block, None])
    near: dict[ShortlistFigure, None] = {}
    for posting in found:
        if len(posting) <= _CROWD and len(near) <= _CROWD:
            near |= dict.fromkeys(posting)
    return [other for other in near if not _is_within_tables(figure, other) and not figure.shares_a_sentence(other)]


def _best_partner(
    figure: ShortlistFigure, neighbours: list[ShortlistFigure], block_size: int
) -> tuple[float, ShortlistFigure] | None:
    """A figure that is borne out by one alike has no quarrel with the rest."""
    ranked, few = [], block_size <= _FEW
    for other in neighbours:
        likeness = _likeness(figure, other)
        if not (likeness or few or 0.99 < figure.size / other.size < 1.01) or not comparable(figure, other):
            continue
        if agree(figure, other):
            if likeness == _SAME or is_distinctive(figure.claim):
                ranked.append((True, 0.4 * likeness if _is_news(figure, other) else 0, other))
        elif (likeness or few) and figure.claim.basis == other.claim.basis:
            ranked.append((False, _suspicion(figure, other, likeness, alone=block_size == 2), other))
    _, score, best = max(ranked, key=lambda item: (item[0], item[1], -item[2].index), default=(False, 0, figure))
    return (score, best) if score else None


def _is_news(a: ShortlistFigure, b: ShortlistFigure) -> bool:
    return not (a.in_table and b.in_table) and is_distinctive(a.claim) and a.claim.basis == b.claim.basis


def _likeness(a: ShortlistFigure, b: ShortlistFigure) -> int:
    if a.terms == b.terms:
        return _SAME
    if a.in_table and b.in_table:
        return _UNLIKE
    if a.terms == b.short_terms and b.in_table:
        return _SAME if not b.in_long_source else _LONGER
    return _LONGER if extends(a.terms, b.terms) or extends(a.terms, b.short_terms) else _UNLIKE


def _suspicion(a: ShortlistFigure, b: ShortlistFigure, likeness: int, *, alone: bool) -> float:
    """Above 1 if two figures that differ look like two tries at one, and otherwise 0. `alone`: in their block."""
    long = a.in_long_source or b.in_long_source
    by_model = a.sighting.evidence.model or b.sighting.evidence.model
    if a.in_table and b.in_table and (likeness != _SAME or (_row(a) == _row(b) and not by_model)):
        return 0  # Code has weighed these with the rest of their tables.
    if _is_cut_short(a, b) or any(f.claim.bound not in (None, "about") for f in (a, b)):
        return 0
    ratio = max(a.size, b.size) / min(a.size, b.size)
    digits, close = _mistyped_digits(a, b), ratio <= 1.25
    if a.block[1] or CHANGE in a.terms:  # Rates and changes are alike by chance, and seldom name a scope.
        likely = likeness == _SAME and not long and bool(a.when) and (close or digits >= 2)
    elif likeness == _SAME:
        # The sentences of a long report use one word for many scopes, and so do its tables.
        close = close and (not long or a.in_table != b.in_table)
        likely = close or digits >= (3 if long else 2) or _is_unit_slip(a, b)
    elif likeness == _LONGER:
        scoped = not SCOPES.isdisjoint(a.terms ^ b.terms)
        likely = digits >= (4 if long else 3) or _is_unit_slip(a, b) or (close and scoped and not long)
    else:
        rivals = a.source != b.source and (digits >= 3 or (alone and close))
        likely = may_be_synonyms(a.terms, b.terms) and (digits >= 4 or rivals)
    return 1 + likeness + min(digits, 5) / 5 + 1 / ratio if likely else 0


def _mistyped_digits(a: ShortlistFigure, b: ShortlistFigure) -> int:
    """How many digits they print, if one of those is changed or two are swapped; otherwise 0."""
    step = max(round_step(f.claim) if f.claim.step == 1 and not f.in_table else f.claim.step for f in (a, b))
    first, second = (f"{abs(f.claim.value) / step:.0f}" for f in (a, b))
    return len(first) if is_mistyping(first, second) else 0


def _is_unit_slip(a: ShortlistFigure, b: ShortlistFigure) -> bool:
    """The same digits at another scale. A figure that states no scale may have one out of its reach."""
    small, large = sorted((a, b), key=lambda figure: figure.size)
    if small.claim.step <= 1 and not any(scale_of(context.text) for context in small.sighting.evidence.context):
        return False
    return all(abs(f.claim.value) > 10 * f.claim.step for f in (a, b)) and any(
        abs(small.size * slip - large.size) <= max(float(small.claim.step) * slip, float(large.claim.step)) / 2
        for slip in _SLIPS
    )


def _is_cut_short(a: ShortlistFigure, b: ShortlistFigure) -> bool:
    """Figures are often cut short, or nudged by one in the last place so that a table adds up."""
    gap, step = size_gap(a.claim, b.claim), max(a.claim.step, b.claim.step)
    return gap < step or (gap == step and abs(a.claim.value) >= 100 * step)


def _row(cell: ShortlistFigure) -> Terms:
    meaning = cell.claim.meaning
    return terms_of(meaning.worded(meaning.path[-1:]) or "")


def _is_within_tables(a: ShortlistFigure, b: ShortlistFigure) -> bool:
    return a.in_table and b.in_table and a.source == b.source


def _pair(a: ShortlistFigure, b: ShortlistFigure) -> Pair:
    return Pair("pairs", indexes_of(a, b))
