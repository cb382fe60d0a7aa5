"""The tool files in examples/tools, with the public servers that they name."""

import shutil
from pathlib import Path

import pytest
import yaml

from swarm.config.tool_files import ToolFile, read_tool_files
from tests.deploy.shipped import program
from tests.processes import ROOT
from tests.web_server import page, serve

pytestmark = pytest.mark.anyio
EXAMPLES = ROOT / "examples" / "tools"


async def install(bench, name):
    """Its server must have every tool that the file names."""
    keys = yaml.safe_load(Path(shutil.copy(EXAMPLES / f"{name}.yaml", bench.folder)).read_text())  # noqa: ASYNC240
    program(keys["command"])
    listed = await bench.box.list((name,))
    assert listed.down == {}
    assert {tool.name: tool.permission for tool in listed.tools} == {
        f"{name}__{t}": p for t, p in keys["tools"].items()
    }


def test_every_file_loads():
    assert {name: type(file) for name, file in read_tool_files(EXAMPLES).items()} == dict.fromkeys(
        ("code", "files", "web"), ToolFile
    )


async def test_the_filesystem_server(bench, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    (tmp_path / "swarm-files").mkdir()
    await install(bench, "files")
    path, text = str(tmp_path / "swarm-files" / "sales.csv"), "site,sales\nLeeds,12\n"
    assert (await bench.failure("files__write_file", {"path": path, "content": text})).code == "not_approved"
    await bench.call("files__write_file", {"path": path, "content": text}, approved="write")
    output, content = await bench.call("files__read_text_file", {"path": path})
    assert (output.suffix, content.decode()) == (".csv", text)
    output, _ = await bench.call("files__read_text_file", {"path": str(bench.folder / "files.yaml")})
    assert (output.is_error, "outside allowed directories" in output.text) == (True, True)


async def test_the_fetch_server_has_a_guard_of_its_own_and_not_ours(bench):
    await install(bench, "web")
    with serve() as site:
        site.pages["/"] = page(b"<html><body><p>Revenue was $4.2 million.</p></body></html>", content_type="text/html")
        assert ((await bench.call("web__fetch", {"url": site.url}))[0].is_error, site.requests) == (True, [])
        with (bench.folder / "web.yaml").open("a") as file:
            file.write("args: [--allow-private-ips]\n")
        assert "Revenue was $4.2 million" in await bench.text("web__fetch", {"url": site.url})


async def test_the_code_server(bench, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    (tmp_path / "swarm-code").mkdir()
    await install(bench, "code")
    program_text = {"languageId": "javascript", "code": "console.log('Total', 6 * 7)"}
    assert (await bench.failure("code__run-code", program_text, approved="write")).code == "not_approved"
    assert "Total 42" in await bench.text("code__run-code", program_text, approved="privileged")
