"""The aligner: across units and sources, does the same thing have the same value?"""

from collections.abc import Iterator

from swarm.roles.aligner.disputes import Dispute, disputes_in
from swarm.roles.aligner.groups import Group, Mention, groups_of, is_distinctive
from swarm.roles.aligner.messages import describe
from swarm.roles.aligner.overlap import Overlap
from swarm.state.checks import Check
from swarm.state.work import Aligned, AlignInput


def align(job: AlignInput) -> Aligned:
    groups = groups_of(job.sightings)
    overlap = Overlap(job.sightings, groups)
    checks: list[Check] = []
    for group in groups:
        checks += _agreements(group)
        checks += _conflicts(group, list(disputes_in(group, overlap)))
    return Aligned(checks=tuple(checks))


def _agreements(group: Group) -> Iterator[Check]:
    for reading in group.readings:
        first = reading[0]
        telling = is_distinctive(first.claim) or (first.claim.period and len(group.readings) == 1)
        elsewhere = any(not mention.in_table or mention.table != first.table for mention in reading[1:])
        if telling and elsewhere:
            yield Check(kind="conflict", passed=True, figures=_indexes(reading))


def _conflicts(group: Group, disputes: list[Dispute]) -> Iterator[Check]:
    """One check for the whole group, with every mention of each disputed value."""
    disputes = [dispute for dispute in disputes if dispute.severity == "error"] or disputes
    if not disputes:
        return
    sides = {mention for dispute in disputes for mention in (dispute.first, dispute.second)}
    readings = [reading for reading in group.readings if not sides.isdisjoint(reading)]
    if len(readings) > 1:
        spokesmen = [next(mention for mention in reading if mention in sides) for reading in readings]
        yield Check(
            kind="conflict",
            passed=False,
            figures=_indexes([mention for reading in readings for mention in reading]),
            severity=disputes[0].severity,
            message=describe(sorted(spokesmen, key=lambda mention: mention.index), disputes[0].reason),
        )


def _indexes(mentions: list[Mention]) -> tuple[int, ...]:
    return tuple(sorted(mention.index for mention in mentions))
