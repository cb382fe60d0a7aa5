import random
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from swarm.roles.reader import format_of, read
from swarm.state.failure import JobError
from swarm.state.work import ReadLimits
from tests.roles.reader.helpers import document

NAMES = ["a.txt", "a.md", "a.html", "a.csv"]


def failure(name, data, **limits):
    with pytest.raises(JobError) as raised:
        read(name, data, ReadLimits(**limits))
    return raised.value.failure


@pytest.mark.parametrize(
    ("name", "expected"),
    [("Q3.PDF", "pdf"), ("a.b/c.Htm", "html"), ("a.tsv", "csv"), ("note", "text"), ("draft 1.2", "text")],
)
def test_the_suffix_picks_the_format(name, expected):
    assert format_of(name) == expected


@pytest.mark.parametrize(
    ("name", "data", "code", "words"),
    [
        ("a.exe", b"MZ", "unsupported", ".pdf"),
        ("a.pdf", b"", "empty", "empty"),
        ("a.txt", b"\xef\xbb\xbf \r\n", "empty", "white space"),
        ("a.txt", b"%PDF-1.7\n", "damaged", "suffix .pdf"),
        ("a.csv", b"PK\x03\x04", "damaged", "Office"),
        ("a.csv", b'Item,2024\n"Bikes,410\nParts,95\n', "damaged", "line 2"),
        pytest.param("a.html", b"<div>" * 30_000, "damaged", "left open", id="too-deep"),
        ("a.csv", b",,\n,,\n", "no_text", "no text"),
        ("a.html", b"<script>draw(4)</script><img src=a.png>", "no_text", "no text"),
    ],
)
def test_bad_input_is_named_with_its_cause(name, data, code, words):
    found = failure(name, data)
    assert (found.code, found.retry) == (code, False)
    assert words in found.message


@pytest.mark.parametrize("name", NAMES)
def test_binary_data_under_a_text_suffix_is_damaged(name):
    noise = [random.Random(seed).randbytes(size) for seed in range(5) for size in (256, 4096)]
    assert {failure(name, data).code for data in [*noise, bytes(500), bytes(range(256))]} == {"damaged"}


@pytest.mark.parametrize(
    ("name", "data", "setting"),
    [
        ("a.txt", b"Sales rose.", "max_bytes"),
        ("a.txt", b"a\fb\fc", "max_pages"),
        ("a.md", b"a\fb\fc", "max_pages"),
        ("a.html", b'<p style="page-break-after:always">a</p>' * 3, "max_pages"),
        *((name, b"1 and 2 and 3", "max_numbers") for name in NAMES),
    ],
)
def test_a_limit_names_its_setting(name, data, setting):
    found = failure(name, data, **{setting: 2})
    assert found.code == "too_large"
    assert f"limits.{setting}" in found.message


def test_digits_in_markup_do_not_count_as_numbers():
    page = b'<p style="margin:1px 2px 3px">1 and 2</p>'
    assert read("a.html", page, ReadLimits(max_numbers=2)).text == "1 and 2\n"


FRAGMENTS = [
    *'\n\n\f\t |,;"$()%-*#:一、。\xa0\u200b',
    *("\n\n", "12", "3.5", "Sales ", "of", "(in millions)", "|-|-|\n", "```\n", "1. ", "&nbsp;", "<br>", "<b>", "<h1>"),
    *("<table>", "</table>", "<tr>", "<td>", "<td colspan=2 rowspan=2>", "<sup>", "<pre>", "<title>", "</title>"),
    '<p style="page-break-before:always">',
]


@settings(derandomize=True, deadline=None, max_examples=400)
@given(st.sampled_from(NAMES), st.lists(st.sampled_from(FRAGMENTS), max_size=40).map("".join))
def test_any_text_gives_a_consistent_document_or_a_coded_failure(name, source):
    with suppress(JobError):
        report = document(name, source)
        assert list(report.page_starts) == sorted(report.page_starts)
        for unit in report.units.values():
            cells = [cell.span.of(unit.text) for row in unit.rows for cell in row.cells]
            assert all(cell and cell == cell.strip() and "\n" not in cell for cell in cells)


@pytest.mark.parametrize("name", NAMES)
def test_an_accent_is_joined_to_its_letter(name):
    assert "Caf\xe9 sales" in document(name, "Cafe\u0301 sales rose 4%.").text


PAGE = "<table><tr><td>North<td>1,250<tr><td>South<td>2,130</table>"


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        (PAGE.encode(), "html"),
        (f"<?xml version='1.0'?>\n<!-- saved -->\n<html xmlns='x'>{PAGE}".encode("utf-16"), "html"),
        (b"%PDF-1.7\n", "pdf"),
        (b"PK\x03\x04 xl/workbook.xml", "office.excel"),
        (b"<5% of sales, as <table> shows", "text"),
    ],
)
def test_a_file_with_no_suffix_is_read_by_what_it_is(data, expected):
    assert (format_of("download", data), format_of("download.txt", data)) == (expected, "text")


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("big5", "2024年，營業收入為4.2億元。"),
        ("cp932", "2024年の売上高は4.2億円でした。"),
        ("euc_kr", "2024년 매출은 4.2억 원이었다."),
        ("cp1251", "Выручка составила 4,2 млн руб."),
        ("gb18030", "收入5亿元。"),
        pytest.param("gb18030", "项目 金额 公司\n" + "Trading 410.25\n" * 20_000 + "End.", id="few-words"),
        ("cp1252", "Sales were £4.2m."),
        ("cp1252", "It cost €5 – net."),
        ("cp1252", "Größe: 5 m²"),
        ("cp1252", "Dose 5 µg"),
        ("utf-8", "£5"),
        ("utf-16-le", "Sales rose 4% in 2024."),
    ],
)
def test_text_is_read_in_its_encoding(encoding, text):
    assert document("a.txt", text.encode(encoding)).text.split() == text.split()
