"""Code's short answer is a stated figure, so it gives none where something else is asked for."""

import pytest

from tests.coordinator.scenario import Scenario

SOURCE = """Revenue rose 12.5% to $486.3 million in 2025.

| $ million | 2025 | 2024 |
|---|---|---|
| Rent | 10.9 | 9.4 |
| Average assets | 3.1 | 2.9 |

2025年研发费用为86,420万元。
"""


@pytest.mark.parametrize(
    ("question", "value"),
    [
        ("What was rent in 2025?", "10900000"),
        ("What were average assets in 2024?", "2900000"),
        ("What was revenue growth in 2025?", "12.5"),
        ("What was rent in 2025, in thousands of dollars?", "10900000"),
        ("2025年研发费用是多少万元？", "864200000"),
        ("In which year was rent highest?", None),
        ("Did rent exceed 10 million in 2025?", None),
        ("By how much did rent rise in 2025?", None),
        ("What was the difference in rent between 2024 and 2025?", None),
        ("哪一年的研发费用最高？", None),
    ],
)
def test_a_short_answer_without_a_model(question, value):
    result = Scenario({"a.md": SOURCE}, question=question, research={"answer": "short"}).finish()
    assert (result.answer and result.answer.value) == value
    assert any(gap.kind == "unanswered" for gap in result.gaps) == (value is None)
