"""From what a tool returned to a file that a reader can take."""

import base64

import pytest
from mcp.types import CallToolResult

from swarm.config.tool_files import ToolFile
from swarm.roles.tools.results import as_output
from swarm.roles.tools.schemas import misfit
from swarm.state.failure import JobError
from tests.web_server import serve

TABLE = "| site | net sales |\n|---|---|\n| Leeds | 12.5 |\n| York | 7 |"
RECORDS = [{"net_sales": 12.5, "site": "Leeds"}, {"net_sales": 7, "site": "York"}]


def output(*blocks, structured=None, schema=None, arguments=None, cap=200_000, **more):
    content = [{"type": "text", "text": block} if isinstance(block, str) else block for block in blocks]
    result = CallToolResult.model_validate({"content": content, "structuredContent": structured, **more})
    return as_output(result, schema, arguments or {}, ToolFile(max_output_bytes=cap), 1000)


def resource(uri, data, kind=None):
    return {"type": "resource", "resource": {"uri": uri, "blob": base64.b64encode(data).decode(), "mimeType": kind}}


@pytest.mark.parametrize(
    ("texts", "structured"),
    [
        ([], {"result": RECORDS}),
        (['{"net_sales": 12.5, "site": "Leeds"}', '{"net_sales": 7, "site": "York"}'], {"result": RECORDS}),
        (['{"net_sales": 12.5, "site": "Leeds"}', '{"net_sales": 7, "site": "York"}'], None),
        (['[{"netSales": 12.5, "site": "Leeds"}, {"netSales": 7, "site": "York"}]'], None),
        ([], {"columns": ["net_sales", "site"], "rows": [[12.5, "Leeds"], [7, "York"]]}),
        (['[["site", "net sales"], ["Leeds", 12.5], ["York", 7]]'], None),
        ([TABLE], {"content": TABLE}),
    ],
)
def test_records_become_one_table(texts, structured):
    found, content = output(*texts, structured=structured)
    assert (found.suffix, content.decode().lower()) == (".md", TABLE.lower())


def test_numbers_keep_their_digits_and_text_cannot_break_a_row():
    content = output('{"price": 1.10, "count": 12345678901234567890, "rate": 1e-7, "note": "a | b"}')[1].decode()
    assert content.splitlines()[2:] == [
        "| price | 1.10 |",
        "| count | 12345678901234567890 |",
        "| rate | 0.0000001 |",
        "| note | a \\| b |",
    ]


def test_nested_records_get_headings():
    assert output(structured={"year": 2023, "plants": RECORDS})[1].decode().endswith(f"## plants\n\n{TABLE}")


@pytest.mark.parametrize(
    ("text", "path", "suffix"),
    [
        ("site,sales\nLeeds,12\n", "a.csv", ".csv"),
        ("size: 20\nmodified: today", "a.csv", ".md"),
        ("Sales were 12.", "a.txt", ".txt"),
        ("<!DOCTYPE html><p>12", "a", ".html"),
    ],
)
def test_the_reader_is_chosen_by_content_and_name(text, path, suffix):
    assert output(text, arguments={"path": path})[0].suffix == suffix


@pytest.mark.parametrize("padding", range(78, 100, 3))
@pytest.mark.parametrize("figure", ["1,234,567.5 million", "1234.5亿元"])
def test_a_cut_never_leaves_part_of_a_figure(padding, figure):
    found, content = output(f"{'a' * padding} {figure} and so on, for some more words", cap=100)
    assert (found.is_cut, len(content) <= 100) == (True, True)
    assert b"1" not in content or figure in content.decode()


def test_a_document_goes_to_its_reader_unless_it_is_over_the_limit_for_files():
    pdf = resource("file:///a", b"%PDF" * 100, "application/pdf")
    found, content = output(pdf, cap=100)
    assert (found.suffix, content) == (".pdf", b"%PDF" * 100)
    found, content = output(resource("file:///a", b"%PDF" * 300, "application/pdf"))
    assert ("limits.max_bytes" in found.text, content) == (True, b"")


def test_an_image_is_named_and_not_read():
    image = {"type": "image", "data": "AAAA", "mimeType": "image/png"}
    found, content = output(image, structured={"content": [image]})
    assert ("image/png" in found.text, content) == (True, b"")
    assert output(image, "A chart.")[1] == b"A chart."


def test_an_empty_result_says_so():
    assert output(" ")[0].text == "The tool returned nothing."


def test_a_long_error_keeps_its_end():
    found, _ = output("Traceback " + "frame " * 1000 + "KeyError", isError=True)
    assert (found.is_error, len(found.text) < 2100, found.text.endswith("KeyError")) == (True, True, True)


def test_a_tool_with_an_output_schema_must_give_structured_content():
    with pytest.raises(JobError, match="no structured content"):
        output("12", schema={"type": "object"})


def test_json_too_deep_to_parse_stays_text():
    text = "[" * 50_000 + "]" * 50_000
    assert output(text)[1].decode() == text


def test_a_schema_is_never_downloaded_and_its_sound_parts_still_hold():
    with serve() as site:
        properties = {"a": {"$ref": f"{site.url}/schema"}, "b": {"pattern": "("}, "c": {"type": "integer"}}
        assert misfit({"properties": properties}, {"a": 1, "b": "x", "c": 1}) is None
        assert misfit({"properties": properties}, {"a": 1, "b": "x", "c": "1"}) == "c: '1' is not of type 'integer'."
        assert site.requests == []
    assert misfit({"allOf": [{"$ref": "#"}, {"$ref": "#"}]}, {}) is None
