"""`--fact` and `--job`, and what no view may let through."""

import re

import msgspec
import pytest

from swarm.history.trace.redaction import masked
from swarm.history.trace.schema import View
from tests.coordinator.scenario import Scenario
from tests.history.trace.recorded_logs import ESCAPES, SECRETS, SOLD
from tests.history.trace.test_tree import store
from tests.mock_provider import KEY
from tests.processes import passages


def fact_of(recorded, task, value):
    return next(fact for fact in recorded.results[task].facts if fact.value == value)


def test_a_label_is_traced_through_the_gate_to_the_raw_replies(database, recorded, command):
    fact = fact_of(recorded, "audit", 4_200_000)
    view = command("trace", "audit", "--fact", fact.id[:8].upper(), "--json").json
    assert view["fact"] == msgspec.json.decode(msgspec.json.encode(fact))
    assert [(r["verdict"], r["subject"], r["model"], r["jobs"][-1]) for r in view["sightings"][0]["rulings"]] == [
        ("replaced", "Warranty", None, "verify-1-1"),
        ("refused", "claims of 1887", "openai:mock", "extractor-1-1"),
        ("admitted", "warranty claims", "openai:mock", "extractor-1-1-again-check"),
    ]
    text = command("trace", "audit", "--fact", fact.id).out
    assert "These came to ⟦$4.2 million⟧ in 2023." in text
    assert re.findall(r'│ \{.*?(claims of 1887|warranty claims|supported)"', text) == [
        "claims of 1887",
        "warranty claims",
        "supported",
    ]


def test_the_id_that_a_number_had_before_its_label_leads_to_the_fact(database, recorded, command):
    [old] = re.findall(r"fact (\w+): \$4.2 million", command("trace", "audit", "--job", "verify-1-1").out)
    view = command("trace", "audit", "--fact", old, "--json").json
    assert (view["fact"]["id"], view["replaces"][:12]) == (fact_of(recorded, "audit", 4_200_000).id, old)


def test_a_fact_of_code_says_so_and_names_its_findings(database, recorded, command):
    text = command("trace", "audit", "--fact", fact_of(recorded, "audit", 45).id).out
    assert "Total staff | ⟦45⟧" in text
    assert ("Code alone made it" in text, "Raw reply" in text, "Checks    by verify-1-5" in text) == (True, False, True)
    assert f"{recorded.results['audit'].findings[0].id} error" in text


def test_a_statement_is_traced_to_the_search_that_found_its_page(database, recorded, command):
    view = command("trace", "research", "--fact", fact_of(recorded, "research", None).id, "--json").json
    [trail] = view["sightings"]
    assert (trail["text"], trail["source"]["location"]) == (SOLD, f"{recorded.site}/sold")
    assert trail["brought_by"] == ["turn-Q1-1", "tool-Q1-1-1", "tool-Q1-1-1-1", "read-S1"]
    assert (
        "Birch Industries"
        in view["jobs"][trail["rulings"][0]["jobs"][0]]["attempts"][0]["reply"]["calls"][0]["arguments"]
    )


def test_a_prefix_of_several_facts_lists_them(command):
    task = Scenario({"a.md": passages(17)})
    firsts = [fact.id[0] for fact in task.finish().facts]
    store(task.log)
    shared = max(firsts, key=firsts.count)
    done = command("trace", "t", "--fact", shared)
    assert (done.code, f"{firsts.count(shared)} facts have an id that starts with" in done.err) == (2, True)


def test_a_call_shows_every_attempts_prompt_and_reply(database, recorded, command):
    asked = [call for call in recorded.calls if "Freight was $310 million[A]" in call.user]
    attempts = command("trace", "audit", "--job", "extractor-1-2", "--json").json["job"]["attempts"]
    assert [(a["request"]["system"], a["request"]["user"]) for a in attempts] == [(c.system, c.user) for c in asked]
    assert ESCAPES in attempts[1]["reply"]["text"]
    text = command("trace", "audit", "--job", "extractor-1-2").out
    assert all(f"│ {line}".rstrip() in text for call in asked for line in f"{call.system}\n{call.user}".splitlines())
    assert re.findall(r"^Attempt (\d)  (\w+)", text, re.M) == [("1", "rate_limited"), ("2", "bad_reply"), ("3", "done")]
    assert r"│ No JSON today. \u001b]0;owned\u0007" in text


def test_a_tool_call_shows_its_arguments_and_output(database, recorded, command):
    text = command("trace", "research", "--job", "tool-Q1-1-1-1").out
    assert f'"url": "{recorded.site}/sold"' in text
    assert f"Output, which gave source S1\n  │ {SOLD}" in text
    assert "Error\n  │ No luck" in command("trace", "research", "--job", "tool-Q1-3-3").out


def test_a_job_in_code_shows_its_input_and_verdicts(database, command):
    given = command("trace", "audit", "--job", "verify-1-5", "--json").json["input"]
    assert [candidate["text"] for candidate in given["candidates"]] == ["30", "12", "45"]
    text = command("trace", "audit", "--job", "verify-1-5").out
    assert ("│   Packers | 12" in text, "to weigh, table-total:" in text) == (True, True)


def test_a_key_that_another_text_of_the_log_repeats_is_masked(database, command, monkeypatch):
    prompt = command("trace", "audit", "--json").out
    monkeypatch.setenv("OPENAI_API_KEY", key := "additionalProperties")
    assert (key in prompt, key in command("trace", "audit", "--json").out) == (True, False)


@pytest.mark.parametrize("task", ["audit", "research"])
def test_no_view_has_a_secret_or_a_control_code(database, recorded, command, monkeypatch, task):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    stored = b"".join(data for (data,) in database.execute("SELECT data FROM logs")).decode()
    assert [secret for secret in (*SECRETS, "\x9b31m") if secret not in stored] == [*SECRETS[:2], KEY]
    shown = [command(*args, *form).out for args in (["trace", task, "--all"], ["stats"]) for form in ([], ["--json"])]
    views = [("--job", job["id"]) for job in command("trace", task, "--json").json["jobs"]]
    views += [("--fact", fact.id) for fact in recorded.results[task].facts]
    text = "".join(
        [*shown, *(command("trace", task, *view, form).out for view in views for form in ("--all", "--json"))]
    )
    assert [secret for secret in SECRETS if secret in text] == []
    assert {character for character in text if not character.isprintable()} == {"\n"}


@pytest.mark.parametrize(
    ("said", "shown"),
    [
        ("See https://me:p@ss@a.test/x now.", "See https://***@a.test/x now."),
        ('"https://a.test/?id=7&X-Amz-Signature=abc&page=2"', '"https://a.test/?id=7&X-Amz-Signature=***&page=2"'),
        ("https://a.test/#access_token=abc\nNext", "https://a.test/#access_token=***\nNext"),
        ("https://a.test\nme@a.test, https://a.test/@me", "https://a.test\nme@a.test, https://a.test/@me"),
    ],
)
def test_a_url_in_any_text_loses_its_secrets_and_no_more(monkeypatch, said, shown):
    monkeypatch.setenv("OPENAI_API_KEY", "a.test")
    assert masked(View(task_id="t", damage=said), Scenario({}).log[0]).damage == shown
