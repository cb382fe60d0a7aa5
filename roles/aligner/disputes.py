"""Whether two mentions that differ are a contradiction, worth a warning, or simply about different things.

Two cells are judged by how far the rest of their rows and tables agree (`overlap`), and a sentence by how sure its
label is. Each dispute is then weighed once more, and dropped or made a warning if it has an innocent reading.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal

from swarm.roles.aligner.groups import MAX_READINGS, Group, periods_match
from swarm.roles.aligner.likeness import digits, has_scale, mistyped_digits, slip_between
from swarm.roles.aligner.mentions import Mention, agree
from swarm.roles.aligner.overlap import Overlap, pairs, rival_cells
from swarm.state.checks import Severity
from swarm.state.interval import round_step, size_gap
from swarm.state.lang import patterns
from swarm.state.lang.messages import Text, text
from swarm.state.meaning import RESTATED
from swarm.state.text.quantities import RATIO_UNITS

words = patterns("tables")

RESTATED_LATER = text("restated_later")
_RATIOS = (*RATIO_UNITS, "point")
_FEW = 3  # More values than this for one subject in prose, and it has several scopes.
_UNRELATED = 5  # Sources that differ in this many figures, and seldom agree, are about different entities.


@dataclass(frozen=True, slots=True)
class Dispute:
    first: Mention
    second: Mention
    severity: Severity
    reason: Text | None = None


def disputes_in(group: Group, overlap: Overlap) -> Iterator[Dispute]:
    if not 1 < len(group.readings) <= MAX_READINGS:
        return
    with_prose = (dispute for dispute in _with_prose(group, overlap) if _has_one_scope(dispute, overlap))
    for dispute in (*_between_tables(group, overlap), *with_prose):
        if weighed := _weighed(dispute, overlap):
            yield weighed


def slips_in(group: Group) -> Iterator[tuple[Mention, Mention, Decimal]]:
    """Figures with the same digits at two scales, and the factor. A match of digits shows that they are one thing."""
    if len(group.readings) <= MAX_READINGS:
        for a, b in pairs([reading[0] for reading in group.readings]):
            is_one_thing = a.claim.basis == b.claim.basis and periods_match(a, b) and a.claim.period
            if (
                is_one_thing
                and (a.table != b.table or not a.in_table)
                and (factor := slip_between(a.sighting, b.sighting))
            ):
                is_plain = a.terms == b.terms and "low" not in (a.claim.confidence, b.claim.confidence)
                if is_plain or min(digits(a.claim), digits(b.claim)) > 3:
                    yield a, b, factor


def _between_tables(group: Group, overlap: Overlap) -> Iterator[Dispute]:
    for a, b, same in rival_cells(group):
        if (
            same
            or not (a.claim.period and a.claim.value and b.claim.value)
            or size_gap(a.claim, b.claim) <= _step(a, b)
        ):
            continue
        rows, tables = overlap.of_rows(a, b), overlap.of_tables(a, b)
        alike = a.terms == b.terms and "low" not in (a.claim.confidence, b.claim.confidence)
        sure = alike and a.claim.confidence == b.claim.confidence == "high" and a.claim.unit != "%"
        if _is_restated(a) != _is_restated(b):
            if alike:
                yield Dispute(a, b, "warning")
        elif overlap.is_later_edition(a, b):
            same_line = rows.agreed or (sure and (tables.agreed or _are_the_only_two(group, a, b)))
            if same_line and _within(a, b, 1.25) and not _either_states_both(group, a, b):
                yield Dispute(a, b, "warning", RESTATED_LATER)
        else:
            same_row = rows.differed == 1 and (rows.agreed or (sure and tables.agreed >= 2 * tables.differed))
            unrivalled = alike and _are_the_only_two(group, a, b) and tables.differed <= 1 + tables.agreed
            is_isolated = tables.differed == 1 or (rows.differed == 1 and rows.matched)
            if same_row or unrivalled or _is_typing_error(group, a, b):
                yield Dispute(a, b, "error")
            elif sure and is_isolated and _are_lone_rivals(group, a, b, overlap):
                yield Dispute(a, b, "warning", text("tables_differ_in_scope"))


def _are_lone_rivals(group: Group, a: Mention, b: Mention, overlap: Overlap) -> bool:
    """A short source has few scopes, so two near values under one label are worth a look."""
    values = sum(any(m.claim.basis == a.claim.basis for m in reading) for reading in group.readings)
    return a.source == b.source and not overlap.is_in_long_source(a) and values == 2 and _within(a, b, 1.25)


def _is_typing_error(group: Group, a: Mention, b: Mention) -> bool:
    """One label, and too many digits alike for chance. The more values the label has, the more digits it takes."""
    step = max(a.claim.step, b.claim.step)
    typed = mistyped_digits(a.claim.value, b.claim.value, step)
    is_alone = [a] in group.readings or [b] in group.readings
    is_telling = typed >= 4 + (len(group.readings) > _FEW) and min(digits(a.claim), digits(b.claim)) > 2
    # An accrual can part two right figures by a few tens, but seldom by the multiple of nine that a swap gives.
    gap = size_gap(a.claim, b.claim) / step
    return is_telling and is_alone and a.source == b.source and (gap >= 100 or (gap > 9 and not gap % 9))


def _either_states_both(group: Group, a: Mention, b: Mention) -> bool:
    """Then the two values are for two things, and neither replaces the other."""
    sources = [{m.source for m in reading} for reading in group.readings if a in reading or b in reading]
    return any({a.source, b.source} <= stated for stated in sources)


def _are_the_only_two(group: Group, a: Mention, b: Mention) -> bool:
    """Two sources that each state it once, and plainly."""
    sure = a.claim.confidence == b.claim.confidence == "high"
    once = len({mention.source for mention in group.mentions}) == len(group.mentions)
    return sure and once and _within(a, b, 3)


def _with_prose(group: Group, overlap: Overlap) -> Iterator[Dispute]:
    sentences = [m for m in group.mentions if not m.in_table and m.claim.confidence != "low"]
    if not sentences or len(group.readings) > _FEW:
        return
    # A sentence that gives the subject two values is about its parts.
    values = {(m.source, m.sighting.evidence.quote, m.claim.value) for m in sentences}
    spoken = Counter((source, quote) for source, quote, _ in values)
    sentences = [m for m in sentences if spoken[m.source, m.sighting.evidence.quote] == 1]
    tabled = [cell for reading in group.readings if (cell := next((m for m in reading if m.in_table), None))]
    if len(tabled) > 1 or not sentences:
        return
    if tabled:
        [cell] = tabled
        if cell.claim.period and cell.claim.confidence != "low" and _has_known_scale(cell, sentences[0]):
            for sentence in sentences:
                differs = not agree(sentence, cell) and size_gap(sentence.claim, cell.claim) >= _step(sentence, cell)
                if not differs or _is_cut_from(sentence, cell):
                    continue
                if _is_sure(sentence):
                    yield Dispute(sentence, cell, "error")
                elif _is_sure(cell):
                    yield from _if_near(sentence, cell, overlap)
        return
    for a, b in pairs(sentences):
        if agree(a, b) or a.terms != b.terms:
            continue
        if a.claim.period and _is_sure(a) and _is_sure(b):
            yield Dispute(a, b, "error")
        elif a.claim.period and (_is_sure(a) or _is_sure(b)):
            yield from _if_near(*((b, a) if _is_sure(a) else (a, b)), overlap)
        elif a.source != b.source and len(group.mentions) == 2 and not (a.claim.period or a.heading or b.heading):
            yield Dispute(a, b, "warning", text("no_period"))


def _is_sure(mention: Mention) -> bool:
    return mention.claim.confidence == "high" and not mention.heading


def _if_near(unsure: Mention, sure: Mention, overlap: Overlap) -> Iterator[Dispute]:
    """A short source has few scopes, so there a label in doubt is worth a warning if the numbers are alike too."""
    is_short = unsure.source == sure.source and not overlap.is_in_long_source(sure)
    if is_short and (_within(unsure, sure, 1.5) or _have_like_digits(unsure, sure)):
        reason = text("heading_may_be_part" if unsure.heading else "scope_or_period", heading=unsure.heading)
        yield Dispute(unsure, sure, "warning", reason)


def _has_one_scope(dispute: Dispute, overlap: Overlap) -> bool:
    """A sentence takes its scope from what came before it, so in a long report equal words prove little.

    There the numbers too must look like two tries at one figure.
    """
    a, b = dispute.first, dispute.second
    close = _within(a, b, 1.25) or _have_like_digits(a, b)
    if overlap.is_in_long_source(a) or overlap.is_in_long_source(b):
        is_level = a.claim.unit not in _RATIOS and not a.is_change
        return close and is_level and a.claim.period is not None
    return close or not any(words.of_which.search(m.sighting.evidence.quote) for m in (a, b) if not m.in_table)


def _have_like_digits(a: Mention, b: Mention) -> bool:
    """Whether they differ in one digit of several, or in the order of their digits."""
    step = max(a.claim.step, b.claim.step)
    first, second = (f"{abs(m.claim.value) / step:.0f}" for m in (a, b))
    alike = sum(map(str.__ne__, first, second)) == 1 or sorted(first) == sorted(second)
    return len(first) == len(second) >= 3 and alike


def _has_known_scale(cell: Mention, sentence: Mention) -> bool:
    """A figure whose scale is stated out of its reach differs from the other by a factor of thousands."""
    return (has_scale(cell.sighting) and has_scale(sentence.sighting)) or _within(cell, sentence, 30)


def _weighed(dispute: Dispute, overlap: Overlap) -> Dispute | None:
    a, b = dispute.first, dispute.second
    is_one_row = (
        a.in_table
        and b.in_table
        and (overlap.of_rows(a, b).agreed or (a.source == b.source and _have_like_digits(a, b)))
    )
    if not (periods_match(a, b) or is_one_row):
        return None
    if a.source != b.source:
        sources = overlap.of_sources(a, b)
        if sources.differed >= _UNRELATED and sources.agreed * 4 < sources.differed:
            return None
    if a.claim.basis != b.claim.basis:
        is_restatement = _is_restated(a) != _is_restated(b)
        return Dispute(a, b, "warning", text("one_is_restated")) if is_restatement else None
    if dispute.severity == "error" and (reason := _excuse(a, b)):
        return Dispute(a, b, "warning", reason)
    return dispute


def _excuse(a: Mention, b: Mention) -> Text | None:
    if bool(a.entity) != bool(b.entity):
        return text("one_entity")
    if a.source == b.source and a.alias != b.alias and not _have_like_digits(a, b):
        return text("two_names")
    if a.source == b.source and any(map(_is_change_with_cause, (a, b))):
        return text("only_a_cause")
    if _is_round_figure_for(a, b) or _is_round_figure_for(b, a):
        return text("round_figure")
    return None


def _is_change_with_cause(mention: Mention) -> bool:
    """As in "sales fell about 7% due to the sale of a plant", in a year when they rose."""
    is_rough = mention.is_change and mention.claim.bound == "about"
    return is_rough and bool(patterns("rows").cause.search(mention.sighting.evidence.quote))


def _is_restated(mention: Mention) -> bool:
    return RESTATED in mention.claim.meaning.basis


def _is_round_figure_for(rounded: Mention, exact: Mention) -> bool:
    """As "12,000 staff" may stand for 12,040."""
    step = round_step(rounded.claim)
    close = size_gap(rounded.claim, exact.claim) <= min(step / 2, abs(rounded.claim.value) / 50)
    return not rounded.in_table and step >= 100 * rounded.claim.step and close


def _is_cut_from(sentence: Mention, cell: Mention) -> bool:
    """ "7.4 million" for 7,496 thousand."""
    return 0 < abs(cell.claim.value) - abs(sentence.claim.value) < sentence.claim.step and digits(sentence.claim) > 1


def _step(a: Mention, b: Mention) -> Decimal:
    """Figures are often cut short, or nudged by one in the last place so that a table adds up."""
    return (
        max(a.claim.step, b.claim.step) if min(abs(m.claim.value) / m.claim.step for m in (a, b)) >= 100 else Decimal(0)
    )


def _within(a: Mention, b: Mention, factor: float) -> bool:
    smaller, larger = sorted((abs(a.claim.value), abs(b.claim.value)))
    return larger <= smaller * Decimal(factor)
