"""The extractor: one unit to candidate facts."""

from msgspec.structs import replace

from swarm.roles.extractor.entities import entity_of_unit
from swarm.roles.extractor.focus import focused
from swarm.roles.extractor.prose import prose_candidates
from swarm.roles.extractor.table import table_candidates
from swarm.state.work import Extracted, ExtractInput


def extract(job: ExtractInput) -> Extracted:
    unit = job.unit
    candidates = table_candidates(unit) if unit.rows else prose_candidates(unit)
    if entity := entity_of_unit(unit):
        candidates = [
            found if found.claim.entity else replace(found, claim=replace(found.claim, entity=entity))
            for found in candidates
        ]
    return Extracted(candidates=tuple(focused(unit, candidates, job.focus) if job.focus else candidates))
