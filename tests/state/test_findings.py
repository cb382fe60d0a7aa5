from decimal import Decimal

from swarm.state.checks import Check, PlacedCheck
from swarm.state.facts import Claim, Evidence, Sighting
from swarm.state.findings import findings


def sighting(number: int, shift: int) -> Sighting:
    start = number + shift
    evidence = Evidence(
        source="S1",
        start=start,
        end=start + 2,
        text=str(number),
        quote="",
        context=(),
        page=shift,
        by="",
        job="",
        at="",
    )
    return Sighting(fact="", claim=Claim(value=Decimal(number), step=Decimal(1)), evidence=evidence, unit="")


def check(*numbers: int, passed: bool = False, severity: str = "error", shifts: tuple[int, ...] = (0,)) -> PlacedCheck:
    said = Check(kind="sum", passed=passed, figures=(), severity=severity, message=f"{numbers} differ.")
    return PlacedCheck(check=said, places=tuple(tuple(("S1", n + shift) for shift in shifts) for n in numbers))


SIGHTINGS = {("S1", n + shift): sighting(n, shift) for n in range(10, 100) for shift in (0, 1000)}


def cited(*checks: PlacedCheck) -> list[list[int]]:
    return [[evidence.start for evidence in finding.evidence] for finding in findings(checks, SIGHTINGS)]


def test_passed_checks_are_no_findings():
    assert cited(check(10, 20, passed=True)) == []


def test_checks_that_fail_on_one_number_are_one_finding_that_names_it():
    [finding] = findings([check(10, 20, 30), check(20, 40, severity="warning")], SIGHTINGS)
    assert [evidence.text for evidence in finding.evidence] == ["10", "20", "30", "40"]
    assert finding.severity == "error"
    assert finding.message == "(10, 20, 30) differ. Also, (20, 40) differ. The only number in both is 20."


def test_a_finding_shows_three_checks_and_counts_the_rest():
    [finding] = findings([check(10, other) for other in range(20, 25)], SIGHTINGS)
    assert finding.message.endswith("(10, 22) differ. 2 more checks fail. The only number in all of them is 10.")


def test_two_wrong_numbers_stay_two_findings_though_their_checks_cross():
    rows, columns = [check(11, 12, 13), check(21, 22, 23)], [check(11, 21, 31), check(12, 22, 32)]
    assert len(cited(*rows, *columns)) == 2


def test_errors_come_first_and_then_reading_order():
    assert cited(check(10, 11, severity="warning"), check(50, 51), check(30, 31)) == [[30, 31], [50, 51], [10, 11]]


def test_a_table_printed_twice_is_one_finding_with_both_places():
    assert cited(check(10, 20, shifts=(0, 1000))) == [[10, 20, 1010, 1020]]


def test_an_id_survives_a_move_to_another_page():
    [before], [after] = (findings([check(10, 20, shifts=(shift,))], SIGHTINGS) for shift in (0, 1000))
    assert before.id == after.id


def test_the_same_mistake_made_twice_gets_two_ids():
    first, second = findings([check(10, 20), check(10, 20, shifts=(1000,))], SIGHTINGS)
    assert first.id != second.id
