import pytest

from tests.roles.aligner.test_align import failures
from tests.roles.aligner.test_repeats import PADDING
from tests.roles.extractor.table_samples import markdown

ROWS = markdown("|2024|2023\nNet income|5,438|4,912\nCommercial paper|2,871|3,305", "(in millions)")


@pytest.mark.parametrize(
    ("sentence", "right", "wrong", "cell"),
    [
        ("Net income of ${} billion paid for new ships in 2024.", "5.4", "4.5", "5,438"),
        ("Net income was ${} billion.", "5.4", "8.4", "5,438"),
        ("In 2023 we had ${} billion of commercial paper outstanding.", "3.3", "3.8", "3,305"),
    ],
)
def test_two_digits_that_look_mistyped_are_found_in_a_long_report(sentence, right, wrong, cell):
    report = f"{sentence}\n\n{PADDING}\n{ROWS}"
    assert not failures(report.format(right))
    assert [numbers for _, numbers in failures(report.format(wrong))] == [[f"${wrong} billion", cell]]


def test_a_name_may_follow_its_amount():
    text = f"We had $2,781 million of commercial paper outstanding in 2024.\n\n{ROWS}"
    assert failures(text) == [("error", ["$2,781 million", "2,871"])]


@pytest.mark.parametrize(
    "sentence",
    [
        "We repaid $1.9 billion of commercial paper in 2024.",
        "Our Peru unit had $1.9 billion of commercial paper in 2024.",
        "Net income in Peru was $1.4 billion in 2024.",
        "Net income was $5.9 billion in 2024 at constant currency.",
        "Net income was $5.9 billion in 2021.",
        "Net income was $4.9 billion.",
        "We expect net income of $5.9 billion in 2024.",
    ],
)
def test_another_scope_period_or_basis_is_no_typo(sentence):
    assert not failures(f"{sentence}\n\n{PADDING}\n{ROWS}")
