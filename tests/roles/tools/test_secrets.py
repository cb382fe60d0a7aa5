"""A secret reaches its server, and nothing that comes back or is logged holds it."""

import json
import logging

import pytest

pytestmark = pytest.mark.anyio
SECRET = 'tango_7*"key`<x>/uniform'


@pytest.fixture(autouse=True)
def secret(monkeypatch, caplog, capfd):
    monkeypatch.setenv("DESK_KEY", SECRET)
    caplog.set_level(logging.DEBUG)
    yield
    logged = [caplog.handler.format(record) for record in caplog.get_records("call")]
    assert "tango" not in "".join([*logged, *capfd.readouterr()])


async def test_a_process_gets_only_the_variables_that_its_file_names(bench, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "of-the-model")
    bench.file(env={"TOKEN": "${DESK_KEY}"}, tools=None, permission="read")
    environment = await bench.text("environment")
    assert ("TOKEN=[DESK_KEY]" in environment, "OPENAI" in environment) == (True, False)
    assert (await bench.call("fail"))[0].text == "No luck with [DESK_KEY]."
    listed = repr(await bench.box.list(None))
    assert (listed.count("[DESK_KEY]"), "tango" in listed) == (2, False)
    assert "Giving up with [DESK_KEY]" in (await bench.failure("die")).message


async def test_a_header_is_sent_and_hidden_in_every_shape_of_result(bench, remote):
    bench.file(url=remote.url, headers={"Authorization": "Bearer ${DESK_KEY}"}, tools=None, permission="read")
    assert await bench.text("header") == "Bearer [DESK_KEY]"
    records = [{"key": SECRET, SECRET: 1}]
    for said in (
        await bench.text("echo", {"text": json.dumps(records)}),
        await bench.text("raw", {"content": [], "structuredContent": {"result": records}}),
        (await bench.failure("off_schema", {"text": "x" * 100 + SECRET + "x" * 200})).message,
    ):
        assert ("DESK" in said, "tango" in said) == (True, False), said


@pytest.mark.parametrize("path", ["/mcp", "/locked"])
async def test_a_key_in_a_url_is_not_logged(bench, remote, path):
    bench.file(url=remote.url.replace("/mcp", path) + "?key=${DESK_KEY}")
    listed = await bench.box.list(("test",))
    assert (bool(listed.down), "tango" in repr(listed)) == (path == "/locked", False)


async def test_what_a_broken_server_prints_is_not_logged(bench):
    bench.file(command="sh", args=["-c", 'echo "$TOKEN"; echo "$TOKEN" >&2'], env={"TOKEN": "${DESK_KEY}"})
    assert (await bench.failure("revenue")).message.endswith("Its last output: [DESK_KEY]")
