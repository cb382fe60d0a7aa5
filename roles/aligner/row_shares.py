"""The check of "Retail accounted for 60% of revenue" against a table that has both amounts."""

from collections.abc import Iterator

from swarm.roles.aligner import wording
from swarm.roles.aligner.entities import same_entity
from swarm.roles.aligner.expected import is_same_time
from swarm.roles.aligner.lines import Line, Lines
from swarm.roles.aligner.mentions import Mention, indexes_of, long_sources
from swarm.roles.aligner.messages import against_share
from swarm.roles.aligner.shares import holds
from swarm.state.checks import Check, failed
from swarm.state.dictionary import dictionary_with
from swarm.state.work import AlignInput


def check_row_shares(job: AlignInput) -> Iterator[Check]:
    """Only in a short source, since a long one has the same rows for many scopes."""
    long = long_sources(job.sightings)
    shares = [
        Mention(index, s, s.claim)
        for index, s in enumerate(job.sightings)
        if not s.cell and s.claim.subject and s.claim.meaning.base and s.evidence.source not in long
        if s.claim.period and s.claim.confidence != "low" and not (s.claim.bound or s.claim.basis or s.claim.value_to)
    ]
    if shares:
        lines = Lines(job.sightings, dictionary_with(job.dictionary))
        yield from filter(None, (_checked(share, lines) for share in shares))


def _checked(share: Mention, lines: Lines) -> Check | None:
    found = list(_readings(share, lines))
    # A share that fits another period may only have been misdated here.
    if not found or any(holds(share.claim, part.claim, base.claim) for _, part, base in found):
        return None
    due = [(line, part, base) for line, part, base in found if is_same_time(part.period, share.period)]
    if len(due) != 1:
        return None
    [(line, part, base)] = due
    actual = 100 * part.claim.value / base.claim.value
    if abs(actual - share.claim.value) <= share.claim.step or not actual / 2 < share.claim.value < actual * 2:
        return None
    # A row that prints this very share shows that the base is the right one.
    is_printed = any(cell.claim.unit == "%" and holds(cell.claim, part.claim, base.claim) for cell in line.row)
    message = against_share(share, part, base, actual)
    return failed("share", indexes_of(share, part, base), message, "error" if is_printed else "warning", share.index)


def _readings(share: Mention, lines: Lines) -> Iterator[tuple[Line, Mention, Mention]]:
    meaning = share.claim.meaning
    name, whole = " ".join(meaning.path), meaning.base.text if meaning.base else ""
    for line, rest in lines.named(wording.tokens(name), share.index):
        for part in () if rest else line.cells:
            is_own = part.source == share.source and same_entity(share.claim.entity, part.claim.entity)
            if is_own and part.claim.unit != "%" and not part.claim.basis:
                for base in lines.beside(part):
                    is_base = base.claim.unit == part.claim.unit and base.claim.value > part.claim.value > 0
                    if is_base and wording.name_in(base.subject) == wording.name_in(whole):
                        yield line, part, base
