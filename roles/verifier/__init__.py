"""The verifier: do the candidates and their unit hold? It objects and checks, and never edits."""

from swarm.roles.reader.cell_roles import with_roles
from swarm.roles.verifier.evidence import Wording, objection_to
from swarm.roles.verifier.scope import Scope
from swarm.state.dictionary import dictionary_with
from swarm.state.work import Objection, Verified, VerifyInput


def verify(job: VerifyInput) -> Verified:
    from swarm.roles.registry import PASSAGE_CHECKS, TABLE_CHECKS  # It imports this package's modules.

    unit = with_roles(job.unit)
    wording = Wording(unit, job.focus)
    objections = []
    standing = {}
    for index, candidate in enumerate(job.candidates):
        if message := objection_to(candidate, wording):
            objections.append(Objection(candidate=index, message=message))
        else:
            standing[index] = candidate
    scope = Scope(unit, standing, dictionary_with(job.dictionary))
    checks = [check for run in (TABLE_CHECKS if unit.rows else PASSAGE_CHECKS) for check in run(scope)]
    return Verified(objections=tuple(objections), checks=tuple(checks))
