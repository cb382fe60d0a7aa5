from decimal import Decimal

from msgspec.structs import replace

from swarm.state.checks import Check, PlacedCheck
from swarm.state.facts import Claim, Evidence, Sighting
from swarm.state.finding_messages import FindingMessages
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
    assert finding.message == "20 is likely wrong in each of the 2 checks that it fails. (10, 20, 30) differ."
    assert (finding.culprit.text, finding.also) == ("20", ("(20, 40) differ.",))


def test_one_failed_check_blames_the_only_number_that_nothing_bears_out():
    assert findings([check(10, 20, 30), check(10, 40, passed=True)], SIGHTINGS)[0].culprit is None
    [finding] = findings([check(10, 20, 30), check(10, 30, 40, passed=True)], SIGHTINGS)
    assert finding.message.startswith("20 is likely wrong.")


def test_a_finding_cites_further_checks_only_while_it_still_points_at_something():
    [finding] = findings([check(10, *range(20, 65)), check(10, 70), check(10, 71)], SIGHTINGS)
    assert ([evidence.start for evidence in finding.evidence], finding.culprit.start) == ([10, 70, 71], 10)


def test_the_sentence_says_where_each_number_stands():
    [together] = findings([check(10, 20, shifts=(1000,))], SIGHTINGS)
    assert together.message == "(10, 20) differ (p. 1000)."
    moved = SIGHTINGS | {("S1", 1010): replace(SIGHTINGS["S1", 1010], evidence=replace(together.evidence[0], page=7))}
    [apart] = findings([check(10, 20, shifts=(1000,))], moved, FindingMessages(names_sources=True))
    assert apart.message == "(10, 20) differ (10: [S1] p. 7; 20: [S1] p. 1000)."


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


def test_the_same_mistake_made_twice_is_one_finding_with_both_places():
    assert cited(check(10, 20), check(10, 20, shifts=(1000,))) == [[10, 20, 1010, 1020]]


def test_of_two_suspects_the_one_whose_checks_miss_by_the_same_amount_is_blamed():
    def failed(kind, *numbers, stated=None):
        placed = check(*numbers)
        return replace(placed, check=replace(placed.check, kind=kind, figures=numbers, stated=stated))

    # 58 should be 85, and 11 is right, though a second mistake gives it as 14.
    checks = [failed("sum", 96, 11, 58, stated=96), failed("conflict", 58, 85), failed("conflict", 11, 14)]
    assert [finding.culprit and finding.culprit.text for finding in findings(checks, SIGHTINGS)] == [None, "58"]
