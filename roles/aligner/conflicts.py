"""The check that the same thing has the same value wherever it is stated."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from swarm.roles.aligner.disputes import RESTATED_LATER, Dispute, disputes_in, slips_in
from swarm.roles.aligner.groups import Group, groups_of, is_distinctive
from swarm.roles.aligner.mentions import Mention, indexes_of
from swarm.roles.aligner.messages import describe, unit_slip
from swarm.roles.aligner.overlap import Overlap
from swarm.state.checks import Check, failed
from swarm.state.dictionary import dictionary_with
from swarm.state.facts import Sighting
from swarm.state.lang.messages import Text, text
from swarm.state.work import AlignInput


def check_conflicts(job: AlignInput) -> list[Check]:
    groups = groups_of(job.sightings, dictionary_with(job.dictionary))
    overlap = Overlap(job.sightings, groups)
    checks: list[Check] = []
    by_tables: defaultdict[tuple[str, frozenset[tuple[str, str]]], list[Check]] = defaultdict(list)
    for group in groups:
        checks += _agreements(group)
        slips = list(slips_in(group))
        for a, b, factor in slips:
            slip = unit_slip(a, b, factor)
            (by_tables["unit", frozenset((a.table, b.table))] if a.in_table and b.in_table else checks).append(slip)
        for lead, check in () if slips else _conflicts(group, list(disputes_in(group, overlap))):
            tables = frozenset((lead.first.table, lead.second.table))
            (by_tables["restated", tables] if lead.reason == RESTATED_LATER else checks).append(check)
    return checks + [_as_one(found, job.sightings) for found in by_tables.values()]


def _as_one(checks: list[Check], sightings: Sequence[Sighting]) -> Check:
    """A table that is restated, or has the wrong caption, is one matter, however many of its figures moved.

    The latest and largest of them stands for the rest.
    """
    claims = {check: sightings[check.figures[0]].claim for check in checks}
    first = max(checks, key=lambda check: (claims[check].period or "", abs(claims[check].value)))
    more = len(checks) - 1
    if not more:
        return first
    said = text(
        "with_more" if more == 1 else "with_many_more", text=Text(first.message[:-1], first.chinese[:-1]), count=more
    )
    return replace(
        first,
        figures=tuple(sorted({index for check in checks for index in check.figures})),
        message=said.en,
        chinese=said.zh,
    )


def _agreements(group: Group) -> Iterator[Check]:
    for alike in group.readings:
        first = alike[0]
        # A cost may be printed with either sign, but a rise does not bear out a fall.
        reading = [m for m in alike if not first.is_change or m.claim.value * first.claim.value >= 0]
        telling = is_distinctive(first.claim) or (first.claim.period and len(group.readings) == 1)
        elsewhere = any(not mention.in_table or mention.table != first.table for mention in reading[1:])
        if telling and elsewhere:
            yield Check(kind="conflict", passed=True, figures=indexes_of(*reading))


def _conflicts(group: Group, disputes: list[Dispute]) -> Iterator[tuple[Dispute, Check]]:
    """One check for each set of values that dispute one another, with every mention of them."""
    reading_of = {mention: n for n, reading in enumerate(group.readings) for mention in reading} if disputes else {}
    quarrels: list[tuple[Dispute, dict[int, Mention]]] = []  # Each with a mention for each of its readings.
    for dispute in sorted(disputes, key=lambda dispute: dispute.severity != "error"):
        sides = {reading_of[mention]: mention for mention in (dispute.first, dispute.second)}
        lead, known = next((quarrel for quarrel in quarrels if quarrel[1].keys() & sides), (dispute, sides))
        if known is not sides and lead.severity == dispute.severity:
            known.update(sides | known)
        elif known is sides and len(sides) > 1:
            quarrels.append((dispute, sides))
    for lead, sides in quarrels:
        said = describe(sorted(sides.values(), key=lambda mention: mention.index), lead.reason)
        figures = indexes_of(*(mention for number in sides for mention in group.readings[number]))
        stated = _odd_one([group.readings[number] for number in sides]) if lead.severity == "error" else None
        yield lead, failed("conflict", figures, said, lead.severity, stated)


def _odd_one(readings: list[list[Mention]]) -> int | None:
    """The likelier mistake: a value stated once against one stated more often, or a sentence against a table."""
    ranked = sorted((len(reading), reading[0].in_table, reading[0].index) for reading in readings)
    (times, in_table, odd), rival = ranked[:2]
    return odd if times == 1 and (times, in_table) < rival[:2] else None
