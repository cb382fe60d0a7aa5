"""The verifier: checks each candidate's evidence, and runs the rules within one unit. It edits nothing."""

from swarm.roles.reader.cell_roles import with_roles
from swarm.roles.rules import made_by, rules
from swarm.roles.verifier.evidence import UnitWords, objection_to
from swarm.roles.verifier.scope import Scope
from swarm.roles.verifier.table_witnesses import with_table_witnesses
from swarm.state.checks import Check
from swarm.state.dictionary import dictionary_with
from swarm.state.formulas import FORMULA
from swarm.state.work import Objection, Verified, VerifyInput


def verify(job: VerifyInput) -> Verified:
    unit = with_roles(job.unit)
    wording = UnitWords(unit, job.focus)
    objections = []
    standing = {}
    for index, candidate in enumerate(job.candidates):
        if message := objection_to(candidate, wording):
            objections.append(Objection(candidate=index, message=message))
        else:
            standing[index] = candidate
    scope = Scope(unit, standing, dictionary_with(job.dictionary))
    distinct: dict[tuple[bool, frozenset[int]], Check] = {}
    for code, rule in rules().items():
        run = rule.table if unit.rows else rule.passage
        for check in made_by(code, run(scope) if run else ()):
            # Two rules may come to one relation. It counts once, and numbers that fit one reading fail no other.
            # A formula is no reading of the table, so its check stands beside theirs.
            first = distinct.setdefault(key := (check.kind == FORMULA, frozenset(check.figures)), check)
            distinct[key] = check if check.passed and not first.passed else first
    # A total whose own formula adds its whole column is right, however the totals beside it were made.
    summed = {max(check.figures) for check in distinct.values() if check.passed and check.rule == "short-sum"}
    checks = [check for check in distinct.values() if check.passed or check.kind != "sum" or check.stated not in summed]
    return Verified(
        objections=tuple(objections), checks=tuple(with_table_witnesses(checks, scope) if unit.rows else checks)
    )
