"""A percentage in a sentence, with the part and the base that it may have been worked out from."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from swarm.roles.aligner.figures import Figure, comparable
from swarm.roles.aligner.mentions import agree
from swarm.roles.aligner.terms import CHANGE, terms_of
from swarm.state.checks import Check
from swarm.state.facts import Claim
from swarm.state.rounding import size_interval
from swarm.state.work import Pair

_CROWD = 24  # With more figures than this under one label and year, none of them is the base.
_REACH = 160  # Characters on each side of a share.
_OF = re.compile(
    r"\)? of ([^\d,.;:()]+?)(?= (?:in|for|during|and|as|at|compared|versus|was|were|last|this)\b| ?[,.;:()]|$)"
)
_LINK = re.compile(
    r"(?: \w+){0,2}?(?: (?:in|for|during) [\w ]{4,30}?)?[ ,(—–-]*"
    r"(?:(?:or|and|which|is|was|were|represent\w+|account\w+ for|ma\w+ up|equal to|equivalent to"
    r"|about|approximately|roughly|some) )*"
)
_HAN_OF = re.compile(r"([^，,。；;]*)占([^，,。；;\d]+?)的?(?:比重|比例)?(?:为|是|达到?)?约?\s*$")
_NAMED_PART = re.compile("(.+?)(?: as a percentage of |占)")

_Labelled = dict[object, list[Figure]]


def holds(share: Claim, part: Claim, base: Claim) -> bool:
    """Whether some true values that round to the printed ones make the share right."""
    (low, high), (part_low, part_high), (base_low, base_high) = map(size_interval, (share, part, base))
    # Multiplied out, since a base's interval may reach zero.
    too_low = base_low > 0 and low > 0 and 100 * part_high < low * base_low
    return not too_low and not 100 * part_low > high * base_high


def shares_in(figures: Sequence[Figure], checks: Sequence[Check]) -> Iterator[tuple[float, Pair]]:
    """Each with a score, which is below 1 if the share works out."""
    checked = {index for check in checks if check.kind == "share" for index in check.figures}
    labelled: defaultdict[object, list[Figure]] = defaultdict(list)
    for figure in figures:
        if figure.terms and _is_level(figure) and figure.claim.confidence != "low":
            for terms in {figure.terms, figure.short_terms}:
                labelled[figure.period[:4], terms].append(figure)
    prose = (figure for figure in figures if not figure.in_table)
    for _, sentence in groupby(prose, key=lambda figure: (figure.table, figure.sighting.evidence.quote)):
        for share, part, name in _stated(list(sentence), labelled):
            if share.index not in checked and (found := _with_base(share, part, name, labelled)):
                yield found


def _stated(sentence: list[Figure], labelled: _Labelled) -> Iterator[tuple[Figure, Figure, str]]:
    """Each share, its part, and what the sentence calls its base."""
    quote, position = sentence[0].sighting.evidence.quote, 0
    level: Figure | None = None  # The last amount so far.
    for count, figure in enumerate(sentence):
        start = quote.find(figure.sighting.evidence.text, position)
        if start < 0:
            return
        before, position = quote[position:start][-_REACH:], start + len(figure.sighting.evidence.text)
        if figure.claim.unit != "%" or figure.claim.value <= 0 or figure.claim.value_to is not None:
            level = figure if _is_level(figure) else level
            continue
        if found := _HAN_OF.search(before):
            name, follows = found[2], not found[1].strip()
        elif found := _OF.match(quote[position : position + _REACH]):
            name, follows = found[1], level is sentence[count - 1] and bool(_LINK.fullmatch(before))
        else:
            continue
        if part := (level if follows else None) or _named_part(figure, labelled):
            yield figure, part, name


def _named_part(share: Figure, labelled: _Labelled) -> Figure | None:
    named = _NAMED_PART.match(share.subject)
    parts = labelled.get((share.period[:4], terms_of(named[1])), []) if named else []
    parts = [part for part in parts if part.period == share.period] if len(parts) <= _CROWD else []
    return _only_value(parts) if share.period or not share.in_long_source else None


def _with_base(share: Figure, part: Figure, name: str, labelled: _Labelled) -> tuple[float, Pair] | None:
    dated = replace(part, period=part.period or share.period)
    named = labelled.get((dated.period[:4], terms_of(name)), [])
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


def _only_value(figures: list[Figure]) -> Figure | None:
    return figures[0] if figures and all(agree(figures[0], other) for other in figures[1:]) else None


def _is_level(figure: Figure) -> bool:
    is_amount = figure.size > 0 and not figure.block[1] and figure.claim.value_to is None
    return is_amount and CHANGE.isdisjoint(figure.terms)
