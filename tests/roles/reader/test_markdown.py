import pytest

from tests.roles.reader.helpers import document, grid, page_of, prose, tables


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("Sales were **$4.2** _million_ ([source](http://x.test/2019/7)).", "Sales were $4.2 million (source)."),
        ("R&amp;D cost &euro;5&nbsp;million\nin 2023.", "R&D cost €5 million in 2023."),
        ("Sales were 532[^1] units.", "Sales were 532⁽¹⁾ units."),
        ("Rooms are 2*3 and 4*5 metres.", "Rooms are 2*3 and 4*5 metres."),
        ("**净利润：**5亿元", "净利润：5亿元"),
        ("Sales were ~~$4~~ $5.", "Sales were $5."),
        ("7. Sales rose.\n8. Costs fell.", "Sales rose.\n\nCosts fell."),
        ("Sales of <name> and <script> rose 4%.", "Sales of <name> and <script> rose 4%."),
        ("```python\nlimit = 500\n```\n\n```\nSales rose 4%.\n```", "Sales rose 4%."),
        ("Shops 100\n200 more are planned.", "Shops 100\n\n200 more are planned."),
        ("产值比上年增\n长5.3%。", "产值比上年增长5.3%。"),
        ("Revenue: $5 million\nCosts: $3 million", "Revenue: $5 million\n\nCosts: $3 million"),
    ],
)
def test_markup_is_not_text(source, expected):
    assert prose(document("a.md", source)) == [expected]


def test_front_matter_gives_the_title_and_nothing_else():
    report = document("a.md", '---\ntitle: "Larch Cycles"\nweight: 30\n---\nSales rose 4%.')
    assert (report.title, report.text) == ("Larch Cycles", "Larch Cycles\n\nSales rose 4%.\n")


def test_a_pipe_table_is_stored_as_readable_rows():
    report = document("a.md", "| | 2024 | 2023 |\n|:--|--:|--:|\n| **A \\| B** | $ 410 | (12) |\n| C | | 7 |")
    assert report.text == "| 2024 | 2023\nA | B | $ 410 | (12)\nC | | 7\n"
    assert grid(tables(report)[0]) == [["", "2024", "2023"], ["A | B", "$ 410", "(12)"], ["C", "", "7"]]


def test_cells_beyond_the_header_are_kept_and_the_line_below_is_not_a_row():
    report = document("a.md", "Sales:\nItem | 2024\n--- | ---\nBikes | 410 | 395\nSales rose 4%.")
    assert grid(tables(report)[0]) == [["Item", "2024", ""], ["Bikes", "410", "395"]]
    assert prose(report) == ["Sales:", "Sales rose 4%."]


def test_rows_between_bars_need_no_rule():
    assert grid(tables(document("a.md", "| Bikes | 410 |\n| Parts | 95 |"))[0]) == [["Bikes", "410"], ["Parts", "95"]]


def test_an_embedded_html_table():
    source = (
        "<table>\n<tr><td></td><td colspan=2>Year</td></tr>\n\n<tr><td>Sales</td><td>4</td><td>5</td></tr>\n</table>"
    )
    assert grid(tables(document("a.md", source))[0]) == [["", "Year", "<"], ["Sales", "4", "5"]]


def test_a_form_feed_turns_the_page():
    report = document("a.md", "Sales rose.\f\f# Costs\nThey fell.")
    assert (page_of(report, "Sales"), page_of(report, "Costs")) == (1, 3)


@pytest.mark.parametrize("space", ["\xa0", "\u3000"])
def test_any_space_may_follow_the_mark_of_a_heading_or_an_item(space):
    report = document("a.md", f"#{space}Larch Cycles\n\n7.{space}Sales rose.")
    assert (report.title, prose(report)) == ("Larch Cycles", ["Sales rose."])
