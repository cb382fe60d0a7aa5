"""The extractor: turns one unit into candidate facts, each with its meaning."""

from msgspec.structs import replace

from swarm.roles.extractor.entities import entity_of_unit
from swarm.roles.extractor.follow_up import focused
from swarm.roles.extractor.prose import Prose
from swarm.roles.extractor.table import table_candidates
from swarm.roles.reader.cell_roles import with_roles
from swarm.state.lang import UNKNOWN
from swarm.state.text.quantities import scan
from swarm.state.work import Extracted, ExtractInput


def extract(job: ExtractInput) -> Extracted:
    unit = with_roles(job.unit)
    if not unit.rows and (unit.notation.language == UNKNOWN or not scan(unit.text, unit.body, unit.notation)):
        return Extracted(candidates=())
    candidates = table_candidates(unit) if unit.rows else Prose(unit).candidates(unit.body)
    if entity := entity_of_unit(unit):
        candidates = [
            found
            if found.claim.entity
            else replace(found, claim=found.claim.meant(replace(found.claim.meaning, entity=entity)))
            for found in candidates
        ]
    return Extracted(candidates=tuple(focused(unit, candidates, job.focus) if job.focus else candidates))
