"""The verifier: do the candidates and their unit hold? It objects and checks, and never edits."""

from collections.abc import Callable, Iterable

from swarm.roles.verifier.evidence import Wording, objection_to
from swarm.roles.verifier.lines import Series, series_of
from swarm.roles.verifier.totals import check_totals
from swarm.state.checks import Check
from swarm.state.document import DecimalMark
from swarm.state.work import Objection, Verified, VerifyInput

TABLE_CHECKS: tuple[Callable[[Series, DecimalMark], Iterable[Check]], ...] = (check_totals,)


def verify(job: VerifyInput) -> Verified:
    wording = Wording(job.unit, job.focus)
    objections = []
    standing = {}
    for index, candidate in enumerate(job.candidates):
        if message := objection_to(candidate, wording):
            objections.append(Objection(candidate=index, message=message))
        elif candidate.cell:
            standing[candidate.cell] = index, candidate
    checks = [
        check
        for series in (series_of(job.unit, standing) if standing else ())
        for run in TABLE_CHECKS
        for check in run(series, job.unit.decimal_mark)
    ]
    return Verified(objections=tuple(objections), checks=tuple(checks))
