import pytest

from tests.roles.aligner.test_align import aligned, failures
from tests.roles.extractor.table_samples import markdown

FIRST = markdown("|2024|2023\nEurope|101,328|94,294\nAsia|30,658|29,615", "(in millions)")


def second(europe):
    return markdown(f"|2024|2023\nEuropean segment sales|{europe}\nRoyalties|512|447", "(in millions)")


def test_a_row_under_another_name_is_known_by_its_numbers():
    assert [check[:2] for check in aligned(f"{FIRST}\n{second('101,328|94,294')}")] == [
        ("passed", ["101,328", "101,328"]),
        ("passed", ["94,294", "94,294"]),
    ]
    assert failures(f"{FIRST}\n{second('101,328|49,294')}") == [("error", ["94,294", "49,294"])]


@pytest.mark.parametrize("europe", ["101,328|94,297", "101,328|88,106", "101,823|49,294"])
def test_rows_that_part_by_a_little_or_freely_are_two_things(europe):
    assert failures(f"{FIRST}\n{second(europe)}") == []


def test_two_companies_have_no_rows_in_common():
    assert aligned(f"# Norwood Corp.\n\n{FIRST}", f"# Ashby Inc.\n\n{second('101,328|94,294')}") == []


@pytest.mark.parametrize(("again", "outcomes"), [("1,805", ["error"]), ("1,515", ["warning"])])
def test_one_label_with_one_digit_changed_is_an_error_unless_an_accrual_may_explain_it(again, outcomes):
    tables = (
        markdown(f"|2024\n{section}:|\nShare repurchases|{n}") for section, n in (("Cash", "1,505"), ("Equity", again))
    )
    assert [outcome for outcome, _ in failures("\n".join(tables))] == outcomes
