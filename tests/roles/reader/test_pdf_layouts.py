"""Layouts that would cost a number its value, its label or its heading."""

import pytest

from swarm.roles.reader.blocks import Heading
from tests.roles.reader.helpers import document
from tests.roles.reader.pdf_builder import BOLD, HEIGHT, Sheet, spelt

PROSE = [
    "Hip fracture is a common injury in older people, and it affects both",
    "mortality and independence. Earlier trials of early surgery were small and",
    "patients were followed only until discharge. We therefore planned a larger",
]


def rows(*cells, rights=(330, 400, 470, 540)):
    sheet = Sheet()
    for row in cells:
        sheet.row(*row.split("|"), rights=rights)
    return sheet


def grid(sheet, cells, edges):
    """Ruled on every side."""
    top = HEIGHT - sheet.y + 11
    sheet.canvas.grid(edges, [top - 16 * n for n in range(len(cells) + 1)])
    for row in cells:
        for left, text in zip(edges, row.split("|"), strict=False):
            sheet.put(left + 4, text)
        sheet.y += 16


@pytest.mark.parametrize(("x", "first", "step"), [(50, 7, 1), (50, 98, 1), (560, 1, 1), (50, 5, 5)])
def test_line_numbers_are_dropped(x, first, step):
    sheet = Sheet()
    for index, line in enumerate(PROSE * 5):
        if index % step == step - 1:
            sheet.put(x, str(first + index // step * step), align="right")
        sheet.put(72, line)
        sheet.y += 14
    assert spelt(sheet.parse()) == [" ".join(PROSE * 5)]


def test_the_numbers_of_rows_are_kept():
    cells = [f"{n}|{name}|{n}00" for n, name in enumerate(["Alder", "Birch", "Cedar", "Elm", "Fir"], 1)]
    assert spelt(rows(*cells).parse()) == [cells]


@pytest.mark.parametrize(
    ("wrapped", "whole"),
    [
        (["Loans|2,418,3|71.6", "|06.75|8"], "Loans|2,418,306.75|71.68"),
        (["Loans|(2,418,306.|71.68", "|75)"], "Loans|(2,418,306.75)|71.68"),
        (["Loans|2,418,306.7|71.68", "|5"], "Loans|2,418,306.75|71.68"),
        (["Loans|2,41|71.68", "|8,30", "|6.75"], "Loans|2,418,306.75|71.68"),
        (["Loans|1,20|71.68", "|0.00"], "Loans|1,200.00|71.68"),
        (["Loans to|2,418|71.68", "banks|,306.75"], "Loans to banks|2,418,306.75|71.68"),
    ],
)
def test_digits_that_wrap_are_one_number(wrapped, whole):
    before, after = ["|Gross|Share", "Cash|1,200.50|10.25"], ["Other|3,300.10|18.07"]
    assert spelt(rows(*before, *wrapped, *after).parse()) == [[*before, whole, *after]]


@pytest.mark.parametrize(
    "cells",
    [
        ["|2024|2023", "North|12,5|11,5", "South|30|25", "|42,5|36,5"],
        ["|2024|2023", "Continuing|4.93|4.65", "Other|0.02|0.01", "Net|4.95|4.66", "Shares|1,073|1,118"],
        ["|2024|2023", "Income|1,250|1,100", "Per share|.40|.35"],
        ["|2024|2023", "North|1,250.5|100", "South|3|200", "|1,253.5|300"],
    ],
)
def test_short_numbers_under_others_stay_their_own(cells):
    assert spelt(rows(*cells).parse()) == [cells]


LEFT_TABLE = ["Assets|2024|2023", "Cash|410|450", "Stock|120|140", "Plant|270|310"]
RIGHT_TABLE = ["Liabilities|2024|2023", "Payables|190|210", "Loans|260|280", "Equity|350|410"]


@pytest.mark.parametrize("drop", [0, 3, 7])
def test_tables_side_by_side_are_two(drop):
    sheet = rows(*LEFT_TABLE, rights=(200, 260))
    sheet.y = 130 + drop
    for row in RIGHT_TABLE:
        sheet.row(*row.split("|"), indent=220, rights=(440, 500))
    assert spelt(sheet.parse()) == [LEFT_TABLE, RIGHT_TABLE]


def test_the_two_sides_of_a_ruled_balance_sheet_are_two_tables():
    sheet = Sheet()
    grid(sheet, [f"{a}|{b}" for a, b in zip(LEFT_TABLE, RIGHT_TABLE, strict=True)], [72, 160, 220, 280, 370, 430, 490])
    assert spelt(sheet.parse()) == [LEFT_TABLE, RIGHT_TABLE]


def test_a_column_of_text_does_not_part_a_table():
    cells = [
        "Loan|Amount|Lender|Rate",
        "First|410|Alder Bank|4.5",
        "Second|120|Birch Bank|5.0",
        "Third|270|Elm Trust|6.1",
    ]
    sheet = Sheet()
    for label, amount, lender, rate in (row.split("|") for row in cells):
        sheet.put(290, lender)
        sheet.row(label, amount, rate, rights=(260, 440))
    assert spelt(sheet.parse()) == [cells]


STATEMENT = ["Revenue|4|48,210|41,050", "Cost of sales||(30,100)|(26,400)", "Profit|5, 8|18,110|14,650"]


@pytest.mark.parametrize("note", ["Note", ""])
def test_references_to_notes_have_a_column_of_their_own(note):
    [table] = spelt(rows("||2024|2023", f"|{note}|£000|£000", *STATEMENT).parse())
    assert table == [f"|{note}|2024 £000|2023 £000", *STATEMENT]


def test_a_reference_close_to_its_label_or_heading_is_still_apart():
    sheet = Sheet()
    sheet.put(400, "Note 31 December 2024", align="right")
    sheet.row("", "", "", "2023", rights=(310, 400, 470))
    for row in ("Revenue|4|48,210|41,050", "Cost of sales||(30,100)|(26,400)"):
        sheet.row(*row.split("|"), rights=(310, 400, 470))
    sheet.put(298, "Profit for the year", align="right")
    sheet.row("", "5", "18,110", "14,650", rights=(310, 400, 470))
    [table] = spelt(sheet.parse())
    assert (table[0], table[-1]) == ("|Note|31 December 2024|2023", "Profit for the year|5|18,110|14,650")


def test_labels_a_little_above_their_figures_stay_with_them():
    sheet, labels = Sheet(), [f"Sales of the restaurants in region {name}" for name in "ABCDEFG"]
    for label in labels:
        sheet.at(sheet.y - 1.5, lambda label=label: sheet.put(72, label))
        sheet.row("", "1,250", "1,100", rights=(470, 540))
    assert spelt(sheet.parse()) == [[f"{label}|1,250|1,100" for label in labels]]


def test_headings_printed_on_end_head_their_columns():
    sheet = rows("North|1,250|150", "South|830|170", "West|900|120")
    sheet.canvas.rotate(90)
    for x, text in ((322, "Sales"), (388, "Net"), (399, "profit")):
        sheet.canvas.drawString(HEIGHT - 116, -x, text)
    assert spelt(sheet.parse()) == [["|Sales|Net profit", "North|1,250|150", "South|830|170", "West|900|120"]]


def test_a_second_header_starts_a_second_table():
    first, second = (["|Level 1|Level 2|Level 3", f"Bonds|-|{n}|-", f"Shares|-|{n}|-"] for n in (356, 212))
    assert spelt(rows(*first, *second).parse()) == [first, second]


def bar(sheet, colour, x, y, width, height):
    sheet.canvas.setFillColor(colour)
    sheet.canvas.rect(x, HEIGHT - y - height, width, height, stroke=0, fill=1)
    sheet.canvas.setFillColor("black")


def test_stacked_bars_are_a_table_even_where_a_number_belies_its_bar():
    sheet = Sheet()
    sheet.put(160, "Agree")
    sheet.put(300, "Disagree")
    for label, printed, agree, disagree in (("Men", 60, 60, 35), ("Women", 84, 48, 44), ("All", 25, 25, 70)):
        sheet.y += 24
        bar(sheet, "gold", 150, sheet.y - 12, 2 * agree, 16)
        bar(sheet, "skyblue", 150 + 2 * agree, sheet.y - 12, 2 * disagree, 16)
        sheet.put(140, label, align="right")
        sheet.put(150 + agree, str(printed), align="centre")
        sheet.put(150 + 2 * agree + disagree, str(disagree), align="centre")
    assert spelt(sheet.parse()) == [["|Agree|Disagree", "Men|60|35", "Women|84|44", "All|25|70"]]


def test_columns_take_their_series_from_the_legend_and_lose_their_axis():
    sheet = Sheet()
    for tick in range(0, 101, 25):
        sheet.at(403 - 2 * tick, lambda tick=tick: sheet.put(90, str(tick), align="right"))
    for x, label, values in ((120, "North", (83, 71)), (220, "South", (41, 58))):
        sheet.at(414, lambda x=x, label=label: sheet.put(x + 30, label, align="centre"))
        for left, colour, value in zip((x, x + 30), ("gold", "navy"), values, strict=True):
            bar(sheet, colour, left, 400 - 2 * value, 28, 2 * value)
            sheet.y = 396 - 2 * value
            sheet.put(left + 14, str(value), align="centre")
    sheet.y = 440
    for x, colour, year in ((150, "gold", "2024"), (210, "navy", "2023")):
        bar(sheet, colour, x, 433, 7, 7)
        sheet.put(x + 11, year)
    assert spelt(sheet.parse()) == [["|2024|2023", "North|83|71", "South|41|58"]]


def test_figures_that_fall_evenly_in_a_table_are_no_axis():
    cells = ["Rank|Vesting", "Top|75%", "Upper|50%", "Lower|25%", "Bottom|0%"]
    sheet = rows(*cells)
    sheet.underline(72, 330)
    assert spelt(sheet.parse()) == [cells]


def levels(sheet):
    return [(block.level, block.text) for block in sheet.parse().blocks if isinstance(block, Heading)]


def test_numbered_headings_hold_what_stands_between_them():
    sheet = Sheet()
    for heading, font in (("Note 3. Debt", BOLD), ("Bonds", BOLD), ("(a) Maturity", None), ("Note 4. Tax", BOLD)):
        sheet.lines(heading, font=font)
        sheet.lines(*PROSE[:2], "patients were followed.")
    assert levels(sheet) == [(1, "Note 3. Debt"), (2, "Bonds"), (3, "(a) Maturity"), (1, "Note 4. Tax")]


def test_the_title_of_a_figure_heads_none_of_the_text_after_it():
    sheet = Sheet()
    sheet.lines("Findings", font=BOLD, size=14)
    sheet.lines(*PROSE)
    sheet.lines("Most recover at home", font=BOLD)
    sheet.lines("Source: Survey of patients.", size=8)
    sheet.lines(*PROSE)
    assert levels(sheet) == [(1, "Findings")]


def test_each_word_with_a_digit_has_its_box():
    sheet = rows("|2024|2023", "North|1,250|1,100", "South|830|790")
    sheet.y = 300
    sheet.lines(
        "Sales of the 2 regions rose by 12% in a year that the board calls one of the long-", "est, at 53 weeks."
    )
    read = document("a.pdf", sheet.data())
    boxes = {read.text[box.start : box.end]: box for box in read.boxes}
    assert list(boxes) == ["2024", "2023", "1,250", "1,100", "830", "790", "2", "12%", "53"]
    assert boxes["830"].right == pytest.approx(330, abs=0.2)
    assert boxes["830"].top < 158 < boxes["830"].bottom < boxes["830"].top + 12
