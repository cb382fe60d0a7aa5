"""The check that the same thing has the same value wherever it is stated."""

from collections.abc import Iterator

from swarm.roles.aligner.disputes import Dispute, disputes_in
from swarm.roles.aligner.groups import Group, Mention, groups_of, is_distinctive
from swarm.roles.aligner.messages import describe
from swarm.roles.aligner.overlap import Overlap
from swarm.state.checks import Check
from swarm.state.work import AlignInput


def check_conflicts(job: AlignInput) -> list[Check]:
    groups = groups_of(job.sightings)
    overlap = Overlap(job.sightings, groups)
    checks: list[Check] = []
    for group in groups:
        checks += _agreements(group)
        checks += _conflicts(group, list(disputes_in(group, overlap)))
    return checks


def _agreements(group: Group) -> Iterator[Check]:
    for reading in group.readings:
        first = reading[0]
        telling = is_distinctive(first.claim) or (first.claim.period and len(group.readings) == 1)
        elsewhere = any(not mention.in_table or mention.table != first.table for mention in reading[1:])
        if telling and elsewhere:
            yield Check(kind="conflict", passed=True, figures=_indexes(reading))


def _conflicts(group: Group, disputes: list[Dispute]) -> Iterator[Check]:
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
        yield Check(
            kind="conflict",
            passed=False,
            figures=_indexes([mention for number in sides for mention in group.readings[number]]),
            severity=lead.severity,
            message=describe(sorted(sides.values(), key=lambda mention: mention.index), lead.reason),
        )


def _indexes(mentions: list[Mention]) -> tuple[int, ...]:
    return tuple(sorted(mention.index for mention in mentions))
