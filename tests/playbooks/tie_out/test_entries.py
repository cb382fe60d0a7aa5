"""A tie-out through the command, Python, MCP and a fleet."""

import json
from pathlib import Path

import anyio
import nats
import pytest

from swarm import Client, UsageError, arun
from tests.docs.pages import blocks
from tests.e2e.test_fleet import ask, whole
from tests.playbooks.tie_out.drafts import ACCOUNTS, DRAFT, MEMO, RIGHT, STALE, STATUSES, UNSUPPORTED, statuses, written
from tests.processes import EXAMPLE, swarm, swarm_json
from tests.server.test_mcp import served

pytestmark = pytest.mark.anyio
STRICT = ("--fail-on", "unsupported")


def test_the_example_prints_what_the_manual_shows_and_can_be_verified_and_replayed():
    done = swarm("run", MEMO, "--against", EXAMPLE, "--id", "memo")
    shown = next(block.text for block in blocks("docs/review.md") if block.language == "text")
    assert (done.returncode, shown.startswith("Tie-out"), shown in done.stdout) == (0, True, True)
    assert "board-memo.md against annual-report.pdf" in done.stdout
    assert "Findings  1 error, 0 warnings" in done.stdout
    commands = (("trace", "memo", "--verify"), ("replay", "memo"), ("resume", "memo", *STRICT))
    assert [swarm(*command).returncode for command in commands] == [0, 0, 1]


def test_unsupported_fails_on_a_figure_that_is_not_found_and_on_one_that_is_unread():
    for name, draft in {"a": RIGHT, "b": RIGHT + UNSUPPORTED, "c": f"{RIGHT}Costs were $4,12,6.3.1 in 2023.\n"}.items():
        Path(f"{name}.md").write_text(draft)
    written()
    results = swarm_json("run", "a.md", "b.md", "c.md", "--each", "--against", "accounts.md", "--id", "t")
    assert list(map(statuses, results)) == [["matched"], ["matched", "not_found"], ["matched"]]
    assert [result["numbers"]["unread"] for result in results] == [0, 0, 1]
    assert [swarm("resume", f"t-{n}", *STRICT).returncode for n in (1, 2, 3)] == [0, 1, 1]
    assert swarm("resume", "t-2", "--fail-on", "warning").returncode == 0


def test_a_difference_passes_once_its_finding_is_dismissed():
    done = swarm("run", *written(RIGHT + STALE), *STRICT, "--id", "t", "--json")
    decision = {"finding": json.loads(done.stdout)["tie_out"][1]["finding"], "verdict": "dismissed"}
    Path("decisions.json").write_text(json.dumps({"decisions": [decision]}))
    assert (done.returncode, swarm("resume", "t", *STRICT, "--baseline", "decisions.json").returncode) == (1, 0)


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        (("draft.md", *STRICT), "--fail-on unsupported needs --against"),
        (("draft.md", "--against", "./draft.md"), "draft.md is given both as a draft and as a source"),
        (("draft.md", "--each", "--against", "."), "draft.md is given both as a draft and as a source"),
        (("--against", "accounts.md"), "--against needs a draft"),
        (("draft.md", "--against", "accounts.md", "--question", "Revenue?"), "no --question"),
    ],
)
def test_a_wrong_use_is_refused(words, complaint):
    written()
    done = swarm("run", *words)
    assert (done.returncode, complaint in done.stderr) == (2, True), done.stderr


def test_a_task_that_was_no_tie_out_cannot_pass_as_supported():
    written()
    swarm("run", "draft.md", "--id", "plain")
    done = swarm("resume", "plain", *STRICT)
    assert (done.returncode, "plain was not" in done.stderr) == (2, True)


def test_a_source_that_was_not_read_is_a_gap_until_a_retry_reads_it():
    words = written(RIGHT)
    done = swarm("run", *words, "--set", "limits.max_numbers=3", "--id", "t", "--json", *STRICT)
    first = json.loads(done.stdout)
    assert (done.returncode, statuses(first), first["gaps"][0]["kind"]) == (3, ["not_found"], "unread_source")
    [second] = swarm_json("retry", "t", "--set", "limits.max_numbers=100")
    assert (statuses(second), second["gaps"]) == (["matched"], [])


def test_an_estimate_does_not_grow_with_the_sources():
    written()
    Path("notes.md").write_text("".join(f"Leases were ${n}.7 million in {1900 + n}.\n\n" for n in range(99)))
    sides = ((), ("--against", "notes.md"), ("notes.md",))
    found = (swarm_json("run", "draft.md", *words, "--model", "openai:mock", "--estimate") for words in sides)
    alone, tied, both = (line["estimate"]["by_role"][0]["calls"] for [line] in found)
    assert alone == tied < both


async def test_in_python_the_same_files_in_other_roles_are_another_task():
    written()
    result = await arun("draft.md", against="accounts.md", task_id="t")
    assert [row.status for row in result.tie_out] == STATUSES
    async with Client() as client:
        assert await client.submit("draft.md", against=["accounts.md"], task_id="t") == "t"
        for draft, against in ((["draft.md", "accounts.md"], []), (["accounts.md"], ["draft.md"])):
            with pytest.raises(UsageError, match="exists with other sources"):
                await client.submit(draft, against=against, task_id="t")
        with pytest.raises(UsageError, match="needs a draft"):
            await client.submit(against="accounts.md")


async def test_a_draft_that_cannot_be_read_fails_the_task_and_a_namesake_is_told_apart():
    written()
    result = await arun("new/accounts.md", against="./accounts.md")
    assert result.error.message == "No draft could be read. new/accounts.md: The file does not exist."


async def test_an_agent_pages_through_the_rows_and_stays_inside_the_folder(tmp_path):
    (docs := tmp_path / "docs").mkdir()
    (docs / "accounts.md").write_text(ACCOUNTS)
    (docs / "draft.md").write_text(
        DRAFT + "".join(f"Rent was ${900 + n} million in {1990 + n}.\n\n" for n in range(20))
    )
    written()
    async with served(docs) as agent:
        reply = await agent("audit", paths=["draft.md"], against=["accounts.md"])
        first = reply["tie_out"]
        assert (first["matched"], first["different"], first["not_found"], len(first["rows"])) == (1, 1, 21, 20)
        row = first["rows"][0]
        assert (row["figure"]["text"], row["finding"]) == ("$64.8 million", reply["findings"][0]["id"])
        assert [(item["file"], item["text"]) for item in row["against"]] == [(str(docs / "accounts.md"), "68.4")]
        rest = (await agent("status", task_id=reply["task_id"], tie_out_offset=first["next_offset"]))["tie_out"]
        assert [row["figure"]["text"] for row in rest["rows"]] == ["$918 million", "$919 million"]
        assert "next_offset" not in rest

        outside = [str(tmp_path / "accounts.md")]
        assert "not a file or folder in the served" in await agent.refusal("audit", paths=["draft.md"], against=outside)
        assert "name the draft" in await agent.refusal("audit", against=["accounts.md"])
        assert "both as a draft" in await agent.refusal("audit", paths=["draft.md"], against=["."])


async def test_a_fleet_takes_it_from_the_command_and_as_a_message(fleet, nats_server):
    fleet.ready("coordinator")
    fleet.ready("worker", "--role", "all")
    done = swarm("submit", *written(), "--wait", "--json", "--id", "sent", *STRICT)
    assert (done.returncode, statuses(json.loads(done.stdout))) == (1, STATUSES)
    assert swarm("trace", "sent", "--verify").returncode == 0
    task = {"sources": [{"name": "draft.md", "text": DRAFT}], "against": [{"name": "accounts.md", "text": ACCOUNTS}]}
    async with await nats.connect(nats_server.url) as plain:
        message = await ask(plain, "plain", task)
        assert (message["counts"]["tie_out"], statuses(await whole(plain, message))) == (3, STATUSES)
        assert [source["against"] for source in message["sources"]] == [False, True]
        assert (await ask(plain, "asked", task | {"question": "Revenue?"}))["error"]["code"] == "invalid_task"


@pytest.mark.parametrize(("figure", "status"), [("14", "matched"), ("15", "different"), ("13", "different")])
async def test_a_figure_that_is_off_by_one_in_its_last_digit_is_different(figure, status):
    table = "| $ million | 2024 | 2023 |\n|---|---|---|\n| Revenue | 120 | 101 |\n| Net income | 14 | 9 |"
    await anyio.Path("source.md").write_text(table)
    await anyio.Path("draft.md").write_text(f"Net income was ${figure} million in 2024.")
    assert [row.status for row in (await arun("draft.md", against="source.md")).tie_out] == [status]
