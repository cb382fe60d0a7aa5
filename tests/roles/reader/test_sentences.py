import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from swarm.state.text.sentences import MAX_SENTENCE, sentences


def split(text):
    return [span.of(text) for span in sentences(text)]


@pytest.mark.parametrize(
    "expected",
    [
        ["Sales were $4.2 million.", "Costs fell 3.5%."],
        ["Sales rose in 2023.", "12 stores opened."],
        ["Dr. Okafor joined Larch Inc. in Jan. 2021.", "She owns 4%."],
        ["The U.S. Treasury holds approx. 12 notes, e.g. No. 7."],
        ["We sold Larch Ltd.", "The price was $3 million."],
        ["Sales grew in the U.S.", "In Europe they fell."],
        ["J. R. Hale said “it rose 5%.”", "Did it?", "Yes!"],
        ["Output was flat.[3]", "Prices rose."],
        ["1. Sales rose 4%."],
        ["sales rose 4%.", "costs did not."],
    ],
)
def test_english(expected):
    assert split(" ".join(expected)) == expected


def test_chinese_ends_at_full_stops_and_not_at_semicolons_or_decimal_points():
    expected = ["产值１２．５亿元；其中，工业3.1亿元。", "他说：“增长了！”", "是吗？"]
    assert split("".join(expected)) == expected


def test_a_line_break_always_ends_a_sentence():
    assert split("  Sales of Larch Inc.\n\n12 stores ") == ["Sales of Larch Inc.", "12 stores"]


@pytest.mark.parametrize(
    ("number", "filler"),
    [("$1,234.5 million", " and then "), ("1 234 567,8", " or so "), ("三千五百万元", "左右的产值"), ("12.75", " ")],
)
def test_text_without_an_end_is_cut_between_numbers(number, filler):
    parts = split((number + filler) * 600)
    assert max(map(len, parts)) <= MAX_SENTENCE
    assert sum(part.count(number) for part in parts) == 600


def test_one_endless_number_stays_whole():
    assert split("7" * 5000) == ["7" * 5000]


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.text(alphabet="aZ19 .,!?\n。”)一", max_size=60), st.sampled_from([1, 50]))
def test_sentences_hold_all_the_text_once_and_in_order(text, times):
    parts = split(text * times)
    assert "".join("".join(parts).split()) == "".join(text.split()) * times
    assert all(part and part == part.strip() and "\n" not in part for part in parts)
