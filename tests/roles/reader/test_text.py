import textwrap

import pytest

from tests.roles.reader.helpers import document, grid, page_of, pieces, prose, tables, units


def test_the_stored_text_is_the_file_with_plain_line_ends():
    text = "Larch Cycles\n\n\n   Sales were  $4 million.\n\nCosts fell.\n"
    report = document("a.txt", "\ufeff" + text.replace("\n", "\r\n"))
    assert report.text == text
    assert report.title == "Larch Cycles"


@pytest.mark.parametrize("width", [32, 45, 60, 72])
def test_hard_wrapped_lines_are_one_paragraph_at_the_same_offsets(width):
    text = (
        "Sales at Larch Cycles North America reached $4.2 million in 2023, up 12% from $3.75 million in "
        "2022. Operating Income Before Tax was 310 thousand euros across 14 Dutch shops."
    )
    assert prose(document("a.txt", textwrap.fill(text, width))) == [text]


@pytest.mark.parametrize(
    "text",
    [
        "Revenue for the whole year: $5 million\nCosts for the whole year: $3 million",
        "Sales $5 million\nCosts $3 million",
        "- sales rose 4%\n- costs rose 3%",
        "Northern region        100      200\nSouthern region        300      400",
    ],
)
def test_lines_that_stand_alone_are_not_joined(text):
    assert document("a.txt", text).text == text


def test_a_chinese_wrap_splits_no_word_or_number_and_the_next_sentence_keeps_its_offset():
    source = "全年地区生产总值比上年有所增长，达到49\n2087亿元，按不变价格计算比上年明显增\n长5.3%。粮食产量3万吨。"
    report = document("a.txt", source)
    assert "达到492087亿元，按不变价格计算比上年明显增长5.3%。" in report.text
    assert report.text.index("粮食") == source.index("粮食")


def test_list_numbers_and_dashes_stay_out_of_units():
    assert prose(document("a.txt", "1. Sales rose 4%.\n2) Costs fell.\n- 5% left.")) == [
        "Sales rose 4%.",
        "Costs fell.",
        "5% left.",
    ]


def test_a_title_and_numbered_headings():
    report = document(
        "a.txt", "青河县统计公报\n\n　　一、综合\n（一）产值\n全年产值12亿元。\n二、农业\n粮食产量3万吨。"
    )
    assert [(pieces(unit, "title"), pieces(unit, "heading")) for unit in units(report)] == [
        (["青河县统计公报"], ["一、综合", "（一）产值"]),
        (["青河县统计公报"], ["二、农业"]),
    ]


def test_colour_codes_are_not_numbers_and_shift_no_offset():
    assert document("a.txt", "Sales: \x1b[32m4%\x1b[0m up\0").text == "Sales:      4%     up "


def test_a_single_short_line_is_prose():
    report = document("note", "Twelve shops")
    assert (report.title, prose(report)) == (None, ["Twelve shops"])


def test_a_form_feed_turns_the_page_and_page_numbers_are_not_content():
    report = document("a.txt", "Sales rose 4%.\n\n1\n\fCosts fell 2%.\n\n2\n\f\fDebt is $3.\n\f")
    assert [page_of(report, word) for word in ("Sales", "Costs", "Debt")] == [1, 2, 4]
    assert prose(report) == ["Sales rose 4%.", "Costs fell 2%.", "Debt is $3."]


@pytest.mark.parametrize(
    "rows", ["\t2024\nSales\t410\nCosts\t300", "| | 2024 |\n|---|---|\n| Sales | 410 |\n| Costs | 300 |"]
)
def test_rows_divided_by_tabs_or_bars_are_a_table(rows):
    [table] = tables(document("note", f"In thousands:\n{rows}"))
    assert grid(table) == [["", "2024"], ["Sales", "410"], ["Costs", "300"]]
    assert pieces(table, "caption") == ["In thousands:"]
