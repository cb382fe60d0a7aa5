"""`swarm memory`, on this machine."""

import json
from pathlib import Path

import pytest
from typer.testing import CliRunner

from swarm.cli import application
from swarm.errors import UsageError
from swarm.memory.entries import MAX_BY_HAND
from tests.memory.tasks import ACME
from tests.processes import swarm


def memory(*args, namespace="team"):
    """In this process, which saves a start for each command."""
    return CliRunner().invoke(application(), ["memory", *args, "--namespace", namespace], catch_exceptions=False).output


def listed(*args, **options):
    return [json.loads(line) for line in memory(*args, "--json", **options).splitlines() if line.startswith("{")]


def test_a_preference_and_a_source_are_added_listed_and_forgotten():
    [preference] = listed("add", "Prefer ${audited}\nfigures, 审计过的.")
    assert preference["text"] == "Prefer ${audited} figures, 审计过的."
    [source] = listed("add", "--source", "https://me:secret@Stats.Example:8443/a?key=1")
    assert source["host"] == "stats.example"
    assert listed("add", "--source", "stats.example") == [source]
    assert listed("list") == [preference, source]
    assert listed("list", "AUDITED", "审计") == [preference]
    assert "is empty" in memory("list", namespace="no")
    with pytest.raises(UsageError, match="no entry '>'"):
        memory("forget", preference["id"], ">")
    assert "Forgot 1 entry" in memory("forget", source["id"])
    assert listed("list") == [preference]
    listed("add", "Be brief.", namespace="team_2")
    assert listed("forget", "--all") == [{"id": preference["id"]}]
    assert (len(listed("list")), len(listed("list", namespace="team_2"))) == (0, 1)


def test_a_finished_task_gives_its_facts_with_their_evidence():
    Path("acme.md").write_text(ACME)
    assert swarm("run", "acme.md", "--id", "t", "--field", "revenue 2023").returncode == 0
    assert listed("list") == []
    memory("add", "Be brief.")
    assert "acme.md line 5" in memory("add", "--task", "t")
    [item] = listed("list", "revenue")
    assert (item["fact"]["value"], item["source"]["name"], item["tasks"]) == ("4200000", "acme.md", ["t"])
    assert (item["evidence"]["quote"], item["evidence"]["line"]) == ("Revenue was $4.2 million in 2023.", 5)
    memory("forget", "--task", "t")
    assert [item["kind"] for item in listed("list")] == ["preference"]


@pytest.mark.parametrize(
    ("args", "why"),
    [
        (["add"], "Give one of"),
        (["add", "Be brief.", "--source", "a.example"], "Give one of"),
        (["add", " "], "1 to 500 characters"),
        (["add", "x" * 501], "1 to 500 characters"),
        (["add", "--source", "not a host"], "a host or a URL"),
        (["add", "--source", "http://["], "a host or a URL"),
        (["add", "--task", "nothing"], "no finished task"),
        (["add", "--task", "a.>"], "no finished task"),
        (["forget"], "Give one of"),
        (["forget", "abc", "--all"], "Give one of"),
    ],
)
def test_bad_input_is_refused_with_its_cause(args, why):
    with pytest.raises(UsageError, match=why):
        memory(*args)


@pytest.mark.parametrize("namespace", ["", "a.b", "*", "Team", "${oc.env:HOME}", "a" * 41, "\udcff"])
def test_a_namespace_is_one_word(namespace):
    with pytest.raises(UsageError, match="A namespace is"):
        memory("list", namespace=namespace)


def test_preferences_are_bounded_since_each_goes_into_every_plan():
    for n in (*range(MAX_BY_HAND), 0):
        memory("add", f"Rule {n}.")
    with pytest.raises(UsageError, match=f"takes {MAX_BY_HAND} preferences"):
        memory("add", "One more.")


def test_without_a_namespace_the_command_says_how_to_turn_memory_on():
    done = swarm("memory", "list")
    assert (done.returncode, "memory.namespace" in done.stderr) == (2, True)
