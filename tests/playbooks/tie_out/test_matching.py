"""Which figures of a draft its sources bear out."""

import pytest

from tests.playbooks.tie_out.drafts import ACCOUNTS, scenario


def tied(draft, source=ACCOUNTS):
    rows = scenario(draft, source).finish().tie_out
    return [(row.evidence.text, row.status, row.formula or " ".join(e.text for e in row.against)) for row in rows]


def test_a_rounded_figure_is_matched_with_its_cell_and_a_worked_out_one_by_its_formula():
    assert tied("Revenue rose $32.5 million, or 8.6%, to $413 million in 2023.") == [
        ("$32.5 million", "matched", "412.6 - 380.1"),
        ("8.6%", "matched", "412.6 / 380.1 - 1"),
        ("$413 million", "matched", "412.6"),
    ]


@pytest.mark.parametrize(
    "draft",
    [
        "Dividends were $68.4 million in 2023.",
        "Operating income was $68.4 million in 2021.",
        "Operating income was $54.6 million in 2023.",
        "Operating income was $68.4 billion in 2023.",
        "Operating income was €68.4 million in 2023.",
        "Revenue fell 8.6% in 2023.",
        "We run 30 depots.",
    ],
)
def test_the_same_digits_for_another_thing_are_no_match(draft):
    [(_, status, _)] = tied(draft)
    assert status != "matched"


def test_last_years_report_checks_the_comparatives_and_says_nothing_of_this_year():
    draft = "| $ million | 2024 | 2023 |\n|-|-|-|\n| Revenue | 455.0 | 412.6 |\n| Net income | 51.7 | 44.9 |\n"
    assert tied(draft) == [
        ("455.0", "not_found", ""),
        ("412.6", "matched", "412.6"),
        ("51.7", "not_found", ""),
        ("44.9", "different", "49.2"),
    ]


def test_a_sentence_is_held_against_one_of_the_source_in_other_words():
    source = "In all, 240 patients were included in the safety population."
    assert tied("The safety population included 240 patients.", source) == [("240", "matched", "240")]
    assert tied("The safety population included 260 patients.", source) == [("260", "different", "240")]


def test_a_slide_is_held_against_a_workbook_that_names_no_period():
    slide = "| Item | Value |\n|-|-|\n| Terminal value | 8,460 |\n| Enterprise value | 7,120 |\n"
    workbook = "| Model | Output |\n|-|-|\n| Enterprise Value | 7120 |\n| Terminal Value | 8640 |\n"
    assert tied(slide, workbook) == [("8,460", "different", "8640"), ("7,120", "matched", "7120")]


def test_a_chinese_draft():
    source = "单位：万元\n\n| 项目 | 2023年 | 2022年 |\n|-|-|-|\n| 营业收入 | 48,315.20 | 43,102.75 |\n"
    assert [row[:2] for row in tied("2023年营业收入4.83亿元，同比增长21.1%。", source)] == [
        ("4.83亿元", "matched"),
        ("21.1%", "different"),
    ]


@pytest.mark.parametrize("draft", ["Revenue {} 8.6% in 2023.", "Revenue {} to $412.6 million in 2023."])
def test_a_right_figure_with_the_wrong_direction_is_different(draft):
    assert [tied(draft.format(word))[0][1] for word in ("rose", "fell")] == ["matched", "different"]


def test_a_half_year_does_not_bear_out_a_year():
    source = "| £m | H1 2025 | H1 2024 |\n|-|-|-|\n| Revenue | 1,238 | 1,180 |\n| Operating profit | 96.4 | 100.2 |\n"
    said = [f"Operating profit was £96.4 million for {when} 2025." for when in ("the first half of", "the full year")]
    assert [tied(draft, source)[0][1] for draft in said] == ["matched", "not_found"]
