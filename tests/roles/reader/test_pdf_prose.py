import pytest

from swarm.roles.reader.blocks import Heading
from tests.roles.reader.pdf_builder import BOLD, CHINESE, HEIGHT, LEFT, WIDTH, Sheet, spelt

FULL = "The harbor office counted every vessel that came in during the night and wrote each of them in the"


def test_wrapped_lines_join_and_space_parts_paragraphs():
    sheet = Sheet()
    sheet.lines(FULL, "ledger by the door.")
    sheet.lines("Nobody read it.")
    assert spelt(sheet.parse()) == [f"{FULL} ledger by the door.", "Nobody read it."]


@pytest.mark.parametrize(
    ("end", "start", "joined"),
    [
        ("led-", "ger", "ledger"),
        ("long-", "term ledger, the long-term one", "long-term ledger, the long-term one"),
        ("two-year-", "old ledger", "two-year-old ledger"),
        ("non-", "GAAP ledger", "non-GAAP ledger"),
        ("2019-", "2021 ledger", "2019-2021 ledger"),
    ],
)
def test_a_hyphen_at_a_line_end_stays_only_if_the_word_has_it(end, start, joined):
    sheet = Sheet()
    sheet.lines(f"{FULL} {end}", start)
    assert spelt(sheet.parse()) == [f"{FULL} {joined}"]


def test_chinese_lines_join_without_a_space():
    sheet = Sheet(CHINESE)
    sheet.lines("本年度公司继续扩大风筝的生产规模，各车间运转正常，全年实现营业收", "入1,250万元。")
    assert spelt(sheet.parse()) == ["本年度公司继续扩大风筝的生产规模，各车间运转正常，全年实现营业收入1,250万元。"]


def test_a_paragraph_runs_over_the_page_and_past_a_footnote():
    sheet = Sheet()
    sheet.lines(FULL)
    sheet.lines("Counted by the night clerk.", size=7)
    sheet.new_page()
    sheet.lines("ledger, 14 in all.")
    note, paragraph = sheet.parse().blocks
    assert note.text == "Counted by the night clerk."
    assert (paragraph.text, paragraph.page) == (f"{FULL} ledger, 14 in all.", 1)
    assert [paragraph.text[offset:] for offset in paragraph.page_breaks] == ["ledger, 14 in all."]


def test_headings_nest_by_their_type_and_the_largest_is_the_title():
    sheet = Sheet()
    sheet.canvas.setTitle("Last year's template")
    for text, size in [("Harbor Review", 20), ("Traffic", 14), ("Ferries", 10), ("Staff", 14)]:
        sheet.lines(text, size=size, font=BOLD)
        sheet.lines(FULL + " ledger.")
    sheet.lines("Dues rose to $4.2 million", font=BOLD)
    parsed = sheet.parse()
    headings = [(block.text, block.level) for block in parsed.blocks if isinstance(block, Heading)]
    assert headings == [("Harbor Review", 1), ("Traffic", 2), ("Ferries", 3), ("Staff", 2)]
    assert parsed.title == "Harbor Review"


def test_running_headers_and_page_numbers_go_but_a_recurring_caption_stays():
    sheet = Sheet()
    expected = []
    for page, name in enumerate(["Ann", "Bob", "Cyd", "Dee"], 1):
        sheet.at(40, lambda: sheet.put(LEFT, "Harbor Review 2025"))
        sheet.at(70, lambda: sheet.put(LEFT, "(in millions)"))
        sheet.lines(f"{name} kept the ledger.")
        sheet.at(760, lambda page=page: sheet.put(LEFT, f"Harbor Trust | {page}"))
        sheet.new_page()
        expected += ["(in millions)", f"{name} kept the ledger."]
    assert spelt(sheet.parse()) == expected


def test_two_columns_are_read_one_after_the_other():
    left = [f"the {word} boat left the quay before the tide had turned" for word in ("red", "tan", "old", "new")]
    right = [f"and the {word} cart came down the hill to meet it there" for word in ("big", "wet", "hay", "tin")]
    sheet = Sheet()
    sheet.lines(FULL + " ledger.")
    for first, second in zip(left, right, strict=True):
        sheet.put(LEFT, first)
        sheet.put(320, second)
        sheet.y += 12
    assert spelt(sheet.parse()) == [FULL + " ledger.", " ".join(left + right)]


@pytest.mark.parametrize("angle", [90, 180, 270])
def test_a_turned_page_reads_like_an_upright_one(angle):
    sheet = Sheet()
    sheet.canvas.translate(WIDTH / 2, HEIGHT / 2)
    sheet.canvas.rotate(angle)
    sheet.canvas.translate(-WIDTH / 2, -HEIGHT / 2)
    sheet.lines("Dues by berth were as follows.")
    sheet.row("Berth", "2025", "2024")
    sheet.row("North", "120", "110")
    sheet.row("South", "80", "75")
    assert spelt(sheet.parse()) == [
        "Dues by berth were as follows.",
        ["Berth|2025|2024", "North|120|110", "South|80|75"],
    ]


def test_a_raised_note_mark_never_becomes_a_digit():
    sheet = Sheet()
    end = sheet.put(LEFT, "The fleet grew to 532")
    sheet.at(sheet.y - 4, lambda: sheet.put(end, "1", size=6))
    sheet.put(end + 7, "boats.")
    assert spelt(sheet.parse()) == ["The fleet grew to 532¹ boats."]


def test_text_printed_twice_to_look_bold_is_read_once():
    sheet = Sheet()
    sheet.put(LEFT, "Dues were 120 crowns.")
    sheet.put(LEFT + 0.3, "Dues were 120 crowns.")
    assert spelt(sheet.parse()) == ["Dues were 120 crowns."]


def test_justified_prose_with_wide_gaps_is_no_table():
    lines = ["dues rose by 12 crowns in the spring and", "then fell by 14 crowns in the late autumn"]
    sheet = Sheet()
    for line in lines:
        x = LEFT
        for word in line.split():
            x = sheet.put(x, word) + 16
        sheet.y += 12
    assert spelt(sheet.parse()) == [" ".join(lines)]
