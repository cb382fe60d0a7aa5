from decimal import Decimal
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from swarm.state.document import Span
from swarm.state.text.notation import Notation
from swarm.state.text.quantities import find_scale, find_unit, read_cell, scale_of, scan, unit_of

seeded = settings(derandomize=True, deadline=None, max_examples=200)
FRAGMENTS = [
    *"0125.,()-–$€%  /:~万亿千点两三十成折年月元负多至ſİ１．",
    "million",
    " to ",
    "one",
    "RMB",
    "m",
    "百分之",
    "000",
    "in ",
]
jumbles = st.lists(st.sampled_from(FRAGMENTS), max_size=14).map("".join)


def whole(text):
    return Span(0, len(text))


def read(text, mark="."):
    return scan(text, whole(text), Notation(decimal_mark=mark))


@pytest.mark.parametrize(
    ("text", "printed", "value", "step", "unit"),
    [
        ("It cost $4.2 million in 2023.", "$4.2 million", "4200000", "100000", "USD"),
        ("It cost £3bn.", "£3bn", "3000000000", "1000000000", "GBP"),
        ("It cost 1.234,5 EUR.", "1.234,5 EUR", "1234.5", "0.1", "EUR"),
        ("It cost 1 234,5 €.", "1 234,5 €", "1234.5", "0.1", "EUR"),
        ("It cost Rs 1,20,000.", "Rs 1,20,000", "120000", "1", "rupee"),
        ("A result of $(1.5) million.", "$(1.5) million", "-1500000", "100000", "USD"),
        ("The fine ($2 million) was paid.", "$2 million", "2000000", "1000000", "USD"),
        ("Growth was −0.4%.", "−0.4%", "-0.4", "0.1", "%"),
        ("It widened 25 bps.", "25 bps", "25", "1", "bps"),
        ("We hired two hundred and five people.", "two hundred and five", "205", "1", None),
        ("We paid half a million euros.", "half a million euros", "500000", "500000", "EUR"),
        ("The mast is 40m.", "40m", "40", "1", "m"),
        ("We have 2000 employees.", "2000", "2000", "1", None),
        ("增长１２．５％。", "１２．５％", "12.5", "0.1", "%"),
        ("收入[2]4.2 亿元", "4.2 亿元", "420000000", "10000000", "CNY"),
        ("投资三亿二千万元", "三亿二千万元", "320000000", "10000000", "CNY"),
        ("产量十二亿零五百万吨", "十二亿零五百万吨", "1205000000", "1000000", "tonne"),
        ("投资1亿2000万元", "1亿2000万元", "120000000", "10000", "CNY"),
        ("占三成", "三成", "30", "10", "%"),
        ("提高两个百分点", "两个百分点", "2", "1", "pp"),
        ("下降百分之三点二", "百分之三点二", "3.2", "0.1", "%"),
        ("装机八千瓦", "八千瓦", "8", "1", "kW"),
        ("共三萬五千噸", "三萬五千噸", "35000", "1000", "tonne"),
    ],
)
def test_a_quantity_is_read_exactly(text, printed, value, step, unit):
    [found] = read(text)
    assert (found.span.of(text), found.value, found.step, found.unit) == (printed, Decimal(value), Decimal(step), unit)


@pytest.mark.parametrize(
    "text",
    [
        "In 2023, on March 5, 2024, and on 2024-03-05 at 10:30 a.m.",
        "For the three months ended 30 June 2023 and for 2021-22.",
        "See Note 12, Item 7A, pages 4 and 5, Section 2.1 and Form 10-K [2].",
        "1. Call (312) 555-0142 or write to 20 Mill Road, Dayton, OH 45402.",
        "No one tested the X200, COVID-19 or version 1.2.3.",
        "It was saved as notes/three.txt.",
        "Account 123456789012345678901234567890.",
        "2024年3月5日，第三季度，“十四五”期间，一般来说十分重要，见附注5。",
    ],
)
def test_numbers_that_count_nothing_are_left_alone(text):
    assert read(text) == []


@pytest.mark.parametrize(
    ("text", "ends"),
    [
        ("We expect $5 to $7 million.", [(5_000_000, 7_000_000)]),
        ("It lies between 3% and 4%.", [(3, 4)]),
        ("Fees range from $900 to $1.2 million.", [(900, 1_200_000)]),
        ("Sales rose from $20 million to $21 million.", [(20_000_000, None), (21_000_000, None)]),
        ("Sales rose $3 million to $21 million.", [(3_000_000, None), (21_000_000, None)]),
        ("Sales are expected to be up 3% to 4%.", [(3, 4)]),
        ("预计3至5万人", [(30_000, 50_000)]),
        ("由3万元增至5万元", [(30_000, None), (50_000, None)]),
    ],
)
def test_a_range_is_told_from_a_change(text, ends):
    assert [(found.value, found.value_to) for found in read(text)] == ends


@pytest.mark.parametrize(
    ("text", "bound"),
    [
        ("about 5%", "about"),
        ("no more than $5", "at_most"),
        ("5% or more", "at_least"),
        ("paid over 5 years", None),
        ("300余人", "more_than"),
        ("节约5万元", None),
    ],
)
def test_bounds(text, bound):
    assert [found.bound for found in read(text)] == [bound]


def test_the_documents_convention_decides_an_ambiguous_mark():
    assert [read("1,075", mark)[0].value for mark in ".,"] == [1075, Decimal("1.075")]


@pytest.mark.parametrize(
    ("cell", "value"),
    [
        *[("(1,234)", "-1234"), ("$ 1,452.4", "1452.4"), ("(3.2)%", "-3.2"), ("—", "0"), ("532.0(2)", "532")],
        *[("2023", "2023"), ("<1%", "1"), ("12/31/2023", None), ("2023年", None), ("5 new stores", None)],
    ],
)
def test_cells(cell, value):
    found = read_cell(cell, whole(cell))
    assert (found and found.value) == (value and Decimal(value))


@pytest.mark.parametrize(
    ("caption", "scale", "unit"),
    [
        ("(In millions, except per share amounts)", 10**6, None),
        ("$'000", 1000, "USD"),
        ("2023 £m", 10**6, "GBP"),
        ("单位：万元 币种：人民币", 10**4, "CNY"),
        ("We lent $5 million to millions of people", None, None),
    ],
)
def test_captions(caption, scale, unit):
    assert (scale_of(caption), unit_of(caption)) == (scale, unit)


@seeded
@given(st.decimals(min_value=0, max_value=10**12, places=2), st.sampled_from(".,"))
def test_a_printed_amount_reads_back(value, mark):
    printed = f"{value:,}" if mark == "." else f"{value:,}".translate(str.maketrans(".,", ",."))
    assert [found.value for found in read(f"It cost €{printed} then.", mark)] == [value]
    assert read_cell(printed, whole(printed), Notation(decimal_mark=mark)).value == value


@seeded
@given(jumbles)
def test_spans_are_ordered_and_depend_only_on_the_text_within(text):
    spans = [found.span for found in scan(f"9{text}9", Span(1, len(text) + 1))]
    assert spans == [Span(found.span.start + 1, found.span.end + 1) for found in read(text)]
    assert all(a.end <= b.start for a, b in pairwise(spans))


@seeded
@given(jumbles)
def test_the_words_found_in_a_caption_say_the_same_alone(text):
    for find, alone in ((find_scale, scale_of), (find_unit, unit_of)):
        if found := find(text, whole(text)):
            assert alone(found[0].of(text)) == found[1]
