import pytest

from swarm.roles.reader.blocks import Paragraph, Parsed
from swarm.roles.reader.captions import MAX_CAPTION
from swarm.roles.reader.units import UNIT_LENGTH, assemble
from swarm.state.work import ReadLimits
from tests.roles.reader.helpers import document, page_of, pieces, prose, tables, units

TABLE = "| | 2024 |\n|-|-|\n| Sales | 410 |\n| Costs | 300 |"


def markdown(*blocks):
    return document("report.md", "\n\n".join(blocks))


def captions(*blocks):
    return [[*pieces(table, "default"), *pieces(table, "caption")] for table in tables(markdown(*blocks))]


def test_long_prose_is_cut_at_sentences_and_carries_its_headings():
    text = " ".join(f"Store {n} sold {n * 7} bicycles in the spring." for n in range(100))
    report = markdown("# Larch Cycles", "## Shops", "### Old", "Closed.", "### North", text)
    _, *north = units(report)
    assert " ".join(prose(report)[1:]) == text
    assert all(UNIT_LENGTH - 60 < len(body) <= UNIT_LENGTH and body.endswith(".") for body in prose(report)[1:-1])
    assert {(*pieces(unit, "title"), *pieces(unit, "heading")) for unit in north} == {
        ("Larch Cycles", "Shops", "North")
    }


def test_short_paragraphs_share_a_unit_only_under_one_heading():
    assert prose(markdown("## A", "One 1%.", "Two 2%.", "## B", "Three 3%.")) == ["One 1%.\n\nTwo 2%.", "Three 3%."]


def test_the_first_of_like_headings_is_no_context_for_the_next():
    _, later = units(markdown("## 2022", "Sales were $4 million.", "## 2023", "Sales were $5 million."))
    assert later.text == "2023\nSales were $5 million."


def test_like_headings_in_a_row_are_one_heading_unless_the_first_is_an_empty_section():
    report = markdown("Hello.", "## Larch", "## Results", "Up.", "## Item 6. None", "## Item 7. Sales", "Down.")
    assert [pieces(unit, "heading") for unit in units(report)] == [[], ["Larch", "Results"], ["Item 7. Sales"]]


def test_a_heading_with_a_figure_is_also_a_body_but_its_number_is_not():
    report = markdown("# Larch", "## 2.1 Sales up 12%", "Good.", "## 2.2 Costs", "Flat.")
    assert prose(report) == ["Sales up 12%", "Good.", "Flat."]


def test_equal_units_are_one_unit_with_every_placement():
    report = markdown(*["## Sales", "Sales were $4 million."] * 2, "## Plan", "Sales were $4 million.")
    first, second, third = report.placements
    assert first.unit == second.unit != third.unit
    assert first.starts != second.starts


def test_pages_start_inside_a_paragraph_and_blank_pages_count():
    blocks = [Paragraph("one two", page=1, page_breaks=[4]), Paragraph("four", page=4)]
    report = assemble(Parsed(blocks, pages=5), ReadLimits())
    assert [page_of(report, word) for word in ("one", "two", "four")] == [1, 2, 4]
    assert len(report.page_starts) == 5


def test_a_table_takes_its_introduction_and_its_scale_line():
    found = captions("Sales grew. They were as follows:", "**(in millions, except per share amounts)**", TABLE)
    assert found == [["They were as follows:", "(in millions, except per share amounts)"]]


@pytest.mark.parametrize(
    ("blocks", "expected"),
    [
        (["主要数据如下：", "单位：万元", TABLE], ["主要数据如下：", "单位：万元"]),
        (["The table shows sales (in thousands):", "(1) Restated.", TABLE], ["The table shows sales (in thousands):"]),
        ([TABLE, "Note: all amounts in € million."], ["Note: all amounts in € million."]),
        (["# Notes", "Amounts are in thousands.", "## Sales", "They grew.", TABLE], ["Amounts are in thousands."]),
        (["Tax was as follows (in thousands):", "See the table above.", TABLE], ["Tax was as follows (in thousands):"]),
        (["Results (in thousands):", "Costs were:", TABLE], ["Results (in thousands):", "Costs were:"]),
        (["Sales were $3 million in 2019.", TABLE], []),
        (["We are in millions of homes.", TABLE], []),
        ([TABLE, "(1) Shares are in thousands."], []),
        (["## Debt", "Amounts are in thousands.", "## Stores", TABLE], []),
    ],
)
def test_what_governs_a_table(blocks, expected):
    assert captions(*blocks) == [expected]


def test_one_tables_scale_reaches_its_continuation_but_not_a_table_with_its_own_introduction():
    found = captions("Sales were (in millions):", TABLE, TABLE, "Stores were:", TABLE)
    assert found == [["Sales were (in millions):"], ["Sales were (in millions):"], ["Stores were:"]]


def test_a_scale_line_between_two_tables_belongs_to_the_second():
    assert captions(TABLE, "(in thousands)", TABLE) == [[], ["(in thousands)"]]


def test_one_sentence_introduces_a_series_of_tables_under_headings():
    lead = "The details follow (in millions):"
    found = captions("## Details", lead, "### Assets", TABLE, "### Debts", TABLE, "## Stores", TABLE)
    assert found == [[lead], [lead], []]


def test_inherited_text_is_bounded_and_keeps_the_scale():
    report = markdown("# " + "long " * 200, "word " * 200 + "(in millions):", TABLE)
    [table] = tables(report)
    assert table.body.start <= MAX_CAPTION + 1
    assert pieces(table, "caption")[0].endswith("word (in millions):")


@pytest.mark.parametrize(
    ("text", "mark"),
    [
        ("We sold 1,075 units.", "."),
        ("We sold 1,075 tonnes for 1.234,5 euros.", ","),
        ("On 31.12.2023 the rate was 4,5 % (see section 2.1).", ","),
        ("We sold 1,075 units [1,2], see notes 3,4.", "."),
        ("Up 4.5% and 3.1%, with one slip of 2,5%.", "."),
    ],
)
def test_the_documents_convention_decides_the_decimal_mark(text, mark):
    assert units(document("note", text))[0].decimal_mark == mark
