"""`swarm mcp`, as the MCP SDK's client uses it over stdio."""

import json
import os
from contextlib import asynccontextmanager
from functools import partial
from pathlib import Path

import anyio
import mcp
import pytest
from typer.testing import CliRunner

import swarm
from swarm.cli import application
from swarm.runtime.sources import _read
from swarm.server.mcp.folders import Folders
from swarm.state.work import ReadLimits
from tests.docs.pages import blocks
from tests.playbooks.research.scripted import CODE_ONLY, Script, kind_of, say, use
from tests.processes import PATIENCE, SWARM, long_report
from tests.roles.models.personas import writing
from tests.roles.tools.server import calls, tool_file

pytestmark = pytest.mark.anyio
MEMO = "Revenue was $4.2 million in 2023.\n\n"
MEMO += "| Staff | 2023 |\n|---|---|\n| Drivers | 30 |\n| Packers | 12 |\n| Total | 45 |\n"
SECRET = "Bonuses were $7,654,321 in 2023.\n"


@pytest.fixture
def docs(tmp_path):
    for folder in ("docs/sub", "docs-private"):
        (tmp_path / folder).mkdir(parents=True)
    (tmp_path / "docs/memo.md").write_text(MEMO)
    (tmp_path / "docs-private/pay.md").write_text(SECRET)
    return tmp_path / "docs"


class Agent:
    def __init__(self, client):
        self.client, self.has_heard = client, anyio.Event()

    async def __call__(self, tool, **arguments):
        reply = await self._call(tool, arguments)
        assert not reply.is_error, reply.content[0].text
        assert json.loads(reply.content[0].text) == reply.structured_content
        return reply.structured_content

    async def refusal(self, tool, **arguments):
        reply = await self._call(tool, arguments)
        assert reply.is_error
        return reply.content[0].text

    async def _call(self, tool, arguments):
        async def heard(step, total, message):
            self.has_heard.set()

        return await self.client.call_tool(tool, arguments, progress_callback=heard)


@asynccontextmanager
async def served(*args, **options):
    entry = json.loads(blocks("docs/usage.md")[-1].text)["mcpServers"]["factswarm"]
    words = [*SWARM[1:], *entry["args"][:-1], *map(str, args)]
    target = mcp.StdioServerParameters(command=SWARM[0], args=words, env={**os.environ})
    async with mcp.Client(target, read_timeout_seconds=PATIENCE, **options) as client:
        await client.list_tools()  # From here on the client holds every reply to its tool's output schema.
        yield Agent(client)


async def test_an_agent_audits_asks_and_looks_up_inside_the_folder_only(docs):
    private = docs.with_name("docs-private")
    (docs / "sub/pay.md").symlink_to(private / "pay.md")
    await swarm.arun([docs / "memo.md", private / "pay.md"], task_id="mcp-0123456789abcdef")
    async with served(docs) as agent:
        tools = (await agent.client.list_tools()).tools
        assert {t.name: t.annotations.read_only_hint for t in tools} == dict.fromkeys(
            ["audit", "ask", "status", "facts"], True
        )
        assert "no finished task" in await agent.refusal("facts")

        audit = await agent("audit", fields=["revenue 2023"])
        [finding], [fact] = audit["findings"], audit["facts"]
        assert "30 + 12 = 42" in finding["message"]
        cited = {"file": str(docs / "memo.md"), "where": "line 7", "text": "45", "quote": "Total | 45"}
        assert cited in finding["citations"]
        assert (fact["value"], fact["answers"]) == ("4200000", "revenue 2023")
        assert audit["gaps"] == ["sub/pay.md was not read. It does not lead to a file in the served folders."]

        asked = await agent("ask", question="What was revenue in 2023?", paths=["memo.md"])
        assert ([fact["value"] for fact in asked["facts"]], asked["findings"]) == (["4200000"], [])

        (docs / "memo.md").write_text(MEMO.replace("4.2", "4.3"))
        await agent("audit", paths=[str(docs / "memo.md")])
        assert [fact["value"] for fact in (await agent("facts", query="revenue"))["facts"]] == ["4300000"]
        assert (await agent("facts", query="revenue", task_id=audit["task_id"]))["facts"][0]["value"] == "4200000"
        assert (await agent("facts", query="bonuses"))["total"] == 0

        overview = (await agent("status"))["overview"]
        assert (overview["files"], len(overview["tasks"])) == ([str(docs / "memo.md")], 3)
        ids = ("mcp-0123456789abcdef", "mcp-ffffffffffffffff", "../x")
        assert len({await agent.refusal(tool, task_id=i) for tool in ("status", "facts") for i in ids}) == 1

        assert "not a file or folder in the served" in await agent.refusal("audit", paths=[str(private / "pay.md")])
        assert "No source could be read" in await agent.refusal("audit", paths=["sub"])
        for chosen in ("model", "out", "overrides", "tools"):
            assert f"unknown field `{chosen}`" in await agent.refusal("ask", question="Revenue?", **{chosen: "x"})
        assert "no such tool" in await agent.refusal("approve")


async def test_a_long_task_outlives_its_call_and_its_server_and_comes_in_pages(docs):
    wrong = [f"| Depot {n} | 2023 |\n|---|---|\n| A | {n}01 |\n| B | 12 |\n| Total | {n}31 |" for n in range(1, 11)]
    (docs / "sub/long.md").write_text("\n\n".join([long_report(10), *wrong]))
    async with served(docs) as agent:
        async with anyio.create_task_group() as calling:
            calling.start_soon(partial(agent, "audit", paths=["memo.md"]))
            await agent.has_heard.wait()
            calling.cancel_scope.cancel()
        [elsewhere] = (await agent("status"))["overview"]["tasks"]
        assert (await agent("status", task_id=elsewhere["task_id"]))["stop"] == "goal_met"
        started = await agent("audit", paths=["sub"], wait_seconds=0)
    assert started["state"] == "running"
    async with served(docs / "sub", mode="legacy") as agent:
        first = await agent("status", task_id=started["task_id"], wait_seconds=PATIENCE)
        rest = await agent("status", task_id=started["task_id"], offset=first["next_offset"])
        assert len({f["id"] for f in first["findings"] + rest["findings"]}) == first["counts"]["errors"] == 12
        assert "next_offset" not in rest
        facts = await agent("facts")
        assert len(facts["facts"]) == facts["next_offset"] < facts["total"] == first["counts"]["facts"]
        assert "no task" in await agent.refusal("status", task_id=elsewhere["task_id"])
        assert [task["task_id"] for task in (await agent("status"))["overview"]["tasks"]] == [started["task_id"]]


async def test_the_users_model_answers_but_has_none_of_the_users_tools(docs, own_home, serving, tmp_path):
    turns = [
        use("test__write_note", text="x"),
        use("search_sources", query="revenue"),
        say("It was $4.2 million.", "Revenue"),
    ]
    script = Script({"What was revenue in 2023?": turns})
    serving(lambda call: writing(call) if kind_of(call) == "other" else script(call))
    own_home.mkdir()
    log = tool_file(tmp_path / "tools")
    settings = {"roles": CODE_ONLY, "tools": {"folder": str(tmp_path / "tools")}}
    (own_home / "config.yaml").write_text(json.dumps(settings))
    async with served(docs, "--model", "openai:mock") as agent:
        hints = {tool.name: tool.annotations for tool in (await agent.client.list_tools()).tools}
        assert (hints["ask"].read_only_hint, hints["ask"].open_world_hint) == (False, True)
        asked = await agent("ask", question="What was revenue in 2023?")
    assert "4200000" in [fact.get("value") for fact in asked["facts"]]
    assert "Revenue was" in asked["summary"]
    assert {tool for call in script.asked for tool in call.tools} == {"search_sources", "calculate", "finish"}
    assert calls(log) == []


@pytest.mark.parametrize(
    ("option", "cause"), [("--set=research.tools=[fetch]", "cannot be set"), ("--model=openai:m", "OPENAI_API_KEY")]
)
def test_the_server_does_not_start_with_settings_that_cannot_hold(docs, option, cause):
    with pytest.raises(swarm.UsageError, match=cause):
        CliRunner().invoke(application(), ["mcp", str(docs), option], catch_exceptions=False)


def refusal(folders, path):
    with pytest.raises(swarm.UsageError) as refused:
        folders.files([str(path)])
    return str(refused.value).replace(repr(str(path)), "PATH")


def test_what_is_outside_is_refused_in_the_words_for_what_does_not_exist(docs):
    private, home = docs.with_name("docs-private"), docs / "state"
    home.mkdir()
    for hidden in (docs / ".env", home / "notes.md"):
        hidden.write_text(SECRET)
    links = {"file": private / "pay.md", "folder": private, "none": private / "no", "loop": "loop", "env": ".env"}
    for name, target in links.items():
        (docs / name).symlink_to(target)
    (private / "back").symlink_to(docs)
    folders = Folders([docs], home)
    outside = [private, private / "pay.md", private / "no", private / "back/memo.md", docs.parent, "~", "", "a\0b"]
    inside = ["missing.md", "x" * 999, *links, "folder/pay.md", "folder/no", ".env", "state", "state/notes.md"]
    assert len({refusal(folders, path) for path in outside + inside}) == 1
    assert '".."' in refusal(folders, "sub/../memo.md") == refusal(folders, docs / "../docs-private/no")
    assert "URLs are not read" in refusal(folders, f"file://{docs}/memo.md")
    walked = {file.name: file.error for file in folders.files([])}
    assert walked.pop("memo.md") is None
    assert set(walked.values()) == {"it does not lead to a file in the served folders"}
    assert {"file", "folder", "none", "loop", "env"} == walked.keys()


def test_links_that_stay_inside_and_a_folder_named_by_a_link_are_followed(docs, own_home):
    Path("shortcut").symlink_to(docs)
    (docs / "sub/latest.md").symlink_to("../memo.md")
    folders = Folders([Path("shortcut")], own_home)
    for path in ("sub", "sub/latest.md", Path("shortcut/memo.md").absolute(), docs):
        assert [(file.location, file.error) for file in folders.files([str(path)])] == [(str(docs / "memo.md"), None)]


def test_a_name_in_two_folders_must_be_given_in_full(docs, own_home):
    (docs.with_name("docs-private") / "memo.md").write_text(MEMO)
    assert "absolute path" in refusal(Folders([docs, docs.with_name("docs-private")], own_home), "memo.md")


@pytest.mark.parametrize("swapped", ["sub", "sub/pay.md"])
def test_a_link_made_after_the_check_is_not_followed(docs, own_home, swapped):
    (docs / "sub/pay.md").write_text(MEMO)
    [file] = Folders([docs], own_home).files(["sub"])
    limits = ReadLimits(max_bytes=10**6, max_expanded_bytes=1, max_pages=1, max_ocr_pages=0, max_numbers=1)
    assert _read(file, limits) == MEMO.encode()
    (docs / swapped).rename(docs / "old")
    (docs / swapped).symlink_to(docs.with_name("docs-private") / Path(swapped).relative_to("sub"))
    with pytest.raises(OSError, match=r"symbolic links|Not a directory"):
        _read(file, limits)


def test_only_a_folder_outside_the_swarms_own_can_be_served(docs):
    for named, home, cause in [(docs / "memo.md", docs / "h", "not a folder"), (docs / "sub", docs, "SWARM_HOME")]:
        with pytest.raises(swarm.UsageError, match=cause):
            Folders([named], home)
