"""`swarm stats`."""

import re
from decimal import Decimal

import pytest


def rows(found, table):
    return {row["name"]: row for row in found[table]}


def test_failures_are_counted_by_role_model_and_tool_with_the_worst_first(database, recorded, command):
    found = command("stats", "--json").json
    assert (found["tasks"], found["stops"]) == (5, {"stalled": 2, "cancelled": 1, "failed": 1, "goal_met": 1})
    roles, models, tools = (rows(found, table) for table in ("roles", "models", "tools"))
    assert [(name, row["failed"]) for name, row in roles.items()][:3] == [
        ("researcher", 4),
        ("extractor", 3),
        ("reader", 2),
    ]
    assert roles["extractor"]["failures"] == {"truncated": 6, "refusal": 2, "rate_limited": 1, "bad_reply": 1}
    assert [(name, row["failed"], row["retries"]) for name, row in models.items()] == [
        ("openai:mock", 5, 2),
        ("openai:spare", 3, 0),
    ]
    assert {name: row["failures"] for name, row in tools.items() if row["failed"]} == {
        "fetch": {"http_error": 2},
        "test__fail": {"tool_error": 1},
        "(no such tool)": {"unknown_tool": 1},
    }
    assert sum(row["calls"] for row in models.values()) == len(recorded.calls)
    bills = [use.cost or 0 for result in recorded.results.values() for use in result.usage.by_role]
    assert Decimal(models["openai:mock"]["cost"]) == sum(bills) > 0
    assert command("stats", "--sort", "cost", "--json").json["roles"][0]["name"] == "extractor"


def test_each_failing_row_leads_to_a_job_that_failed(database, command):
    hint = re.search(r"^- fetch: 2 http_error. The last: swarm (.*)", command("stats").out, re.M)
    assert "Failure   http_error" in command(*hint[1].split()).out


def test_a_damaged_task_is_named_and_the_others_are_counted(database, command):
    database.execute("UPDATE logs SET data = 'x' WHERE name = 'audit' AND position = 9")
    database.execute("UPDATE keys SET value = 'x' WHERE grp = 'status' AND key = 'again'")
    database.execute("DELETE FROM logs WHERE name = 'failed'")
    done = command("stats", "--json")
    assert (done.code, done.json["tasks"], list(done.json["damaged"])) == (0, 2, ["again", "audit", "failed"])
    assert "Task audit is left out. Entry 9" in done.err


def test_since_leaves_out_older_tasks(database, recorded, command):
    created = command("status", "research", "--json").json["created"]
    counts = [
        command("stats", "--since", since, "--json").json["tasks"] for since in ("1d", "2001-02-03", created, "0m")
    ]
    assert counts == [5, 5, 1, 0]


@pytest.mark.parametrize("since", ["", "soon", "7", "-1d", "9" * 30 + "d", "2026-13-01"])
def test_a_bad_since_gets_a_clear_error(command, since):
    done = command("stats", "--since", since)
    assert (done.code, "--since takes" in done.err) == (2, True)


def test_no_tasks(command):
    assert command("stats").err == "No tasks.\n"
