import pytest
from msgspec.structs import replace

from swarm.roles.verifier import verify
from swarm.state.document import Span
from swarm.state.work import VerifyInput
from tests.roles.extractor.table_samples import candidates, table

UNIT = table("|2024|Share\nCoast sales|131|70%\nInland sales|57|30%\nTotal|199|100%", "(in millions)")
FOUND = candidates(UNIT)
COAST = FOUND["131"]


@pytest.mark.parametrize(
    ("candidate", "reason"),
    [
        (replace(COAST, text="113"), "does not stand where"),
        (replace(COAST, span=Span(10_000, 10_003)), "does not stand where"),
        (replace(COAST, quote=FOUND["57"].quote), "quote does not hold"),
        (replace(COAST, cell=(99, 0)), "cell that the candidate names"),
        (replace(COAST, claim=replace(COAST.claim, subject="Goodwill impairment")), "not borne out"),
        (replace(COAST, claim=replace(COAST.claim, entity="Globex")), "not borne out"),
        (replace(FOUND["70%"], scale_from=COAST.scale_from), "is a percentage"),
    ],
)
def test_evidence_that_does_not_hold_draws_an_objection(candidate, reason):
    [objection] = verify(VerifyInput(unit=UNIT, candidates=(FOUND["57"], candidate))).objections
    assert objection.candidate == 1
    assert reason in objection.message


def test_a_label_worded_as_the_users_field_is_accepted():
    relabelled = replace(COAST, claim=replace(COAST.claim, subject="total coastal sales", confidence="medium"))
    verified = verify(VerifyInput(unit=UNIT, candidates=(relabelled,)))
    assert (verified.objections, verified.checks) == ((), ())


def test_a_number_objected_to_takes_part_in_no_check():
    forged = {**FOUND, "131": replace(COAST, text="113")}
    checks = verify(VerifyInput(unit=UNIT, candidates=tuple(forged.values()))).checks
    assert [check.figures for check in checks] == [(1, 3, 5)]
