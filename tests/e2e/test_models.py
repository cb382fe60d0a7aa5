"""The commands with a model, as real processes against a mock provider."""

import json
import random
import re
import time
from pathlib import Path
from urllib.request import urlopen

import anyio
import pytest

from swarm.coordinator.events import CallEnded
from swarm.runtime.backend import open_bus
from swarm.runtime.task_log import TaskLog
from tests import mock_provider as mock
from tests.processes import EXAMPLE, ONE_BY_ONE, ROOT, essence, eventually, free_port, passages, swarm, swarm_json
from tests.roles.models.personas import INVENTED, inventing, quiet, writing

MODEL = ("--model", "openai:mock")
OWN_ROLES = ("--config", ROOT / "examples" / "roles" / "config.yaml")


def sites(count):
    Path("a.md").write_text(passages(count))
    return "a.md"


def spent(result):
    return sum(result["usage"][key] for key in ("input_tokens", "output_tokens", "unconfirmed_tokens"))


def test_a_key_that_is_set_turns_no_model_on_and_a_missing_one_is_named(serving, monkeypatch):
    provider = serving(quiet)
    assert (swarm("run", sites(1)).returncode, provider.calls) == (0, [])
    for name in provider.env:
        monkeypatch.delenv(name)
    done = swarm("run", "a.md", *MODEL, "--estimate")
    assert (done.returncode, "extractor" in done.stdout) == (0, True)
    done = swarm("doctor", *MODEL)
    assert (done.returncode, "OPENAI_API_KEY" in done.stdout) == (2, True)


def test_a_second_identical_run_makes_no_call_and_every_call_is_traced(serving):
    provider = serving(lambda call: "Sure!" if call.ordinal == 0 else writing(call))
    prices = ("--set", "models.openai:mock.input_price=2", "--set", "models.openai:mock.output_price=8")
    [estimate] = swarm_json("run", EXAMPLE, *MODEL, *prices, "--estimate")
    assert (provider.calls, swarm_json("ls")) == ([], [])
    done = swarm("run", EXAMPLE, *MODEL, *prices, "--id", "one", "--out", "one")
    first, made = json.loads(Path("one/result.json").read_text()), len(provider.calls)
    assert (first["usage"]["calls"], spent(first)) == (made, provider.billed)
    assert re.search(rf"Models +{made} calls, .* cost 0\.0", done.stdout)
    assert 0.5 < estimate["estimate"]["calls"] / made < 2

    [second] = swarm_json("run", EXAMPLE, *MODEL, *prices, "--out", "two")
    assert (len(provider.calls), spent(second), second["usage"]["cached_calls"]) == (made, 0, made - 1)
    assert essence(second["facts"]) == essence(first["facts"])
    assert Path("two/report.md").read_text() == Path("one/report.md").read_text()
    swarm("run", EXAMPLE, *MODEL, "--no-cache")
    assert len(provider.calls) == 2 * made - 1

    async def traced():
        async with open_bus(None) as bus:
            records = [e.record for e in await TaskLog(bus, "one").read() if isinstance(e, CallEnded)]
            bodies = [json.loads(entry)["body"] for _, entry in await bus.logs.read("one")]
            texts = {name: text for body in bodies for name, text in (body["texts"] or {}).items()}
            return [(record, texts[record.request], texts[record.reply]) for record in records]

    trace = anyio.run(traced)
    assert sorted(request["user"] for _, request, _ in trace) == sorted(call.user for call in provider.calls[:made])
    assert [reply["text"] for record, _, reply in trace if record.status == "bad_reply"] == ["Sure!"]
    assert (len({record.trace for record, *_ in trace}), len({record.span for record, *_ in trace})) == (1, made)


@pytest.mark.parametrize("api", mock.APIS)
def test_no_invented_number_reaches_a_fact_or_the_report(serving, api):
    serving(inventing(random.Random(1)))
    [result] = swarm_json("run", EXAMPLE, "--model", f"{api}:mock", "--set", "prompts.statements=1", "--out", "out")
    shown = Path("out/report.md").read_text() + Path("out/facts.csv").read_text()
    assert (len(result["findings"]), len(result["pending"]) > 10) == (3, True)
    assert not [word for word in INVENTED if re.search(rf"\b{word}\b", shown)]


def test_after_kill_9_a_resume_repeats_only_the_calls_in_flight(serving, fleet, monkeypatch):
    monkeypatch.delenv("NATS_URL")
    provider = serving(lambda call: provider.closing.wait() and "" if 200 <= call.ordinal < 208 else quiet(call))
    only_labels = ("--set", "steps=[{role: extractor}]", "--no-cache", *ONE_BY_ONE)
    process = fleet.start("run", sites(400), *MODEL, *only_labels, "--id", "t", "--concurrency", 8)
    eventually(lambda: len(provider.calls) == 208)
    process.kill()
    process.wait()
    [result] = swarm_json("resume", "t")
    assert (result["stop"], len(provider.calls), len({call.user for call in provider.calls})) == ("goal_met", 408, 400)
    assert provider.billed <= spent(result)


def test_retry_redoes_what_went_unfunded_or_failed_in_many_tasks(serving):
    provider = serving(lambda call: mock.rejected("effort") if "reasoning_effort" in call.body else writing(call))
    fixed = ("--set", "roles.extractor.effort=null")
    done = swarm("run", sites(30), *MODEL, *ONE_BY_ONE, *fixed, "--max-tokens", 4_000, "--id", "short", "--no-cache")
    assert (done.returncode, "swarm retry short --max-tokens" in done.stdout) == (3, True)
    assert provider.billed <= 4_000
    assert (
        swarm("run", sites(3), *MODEL, "--set", "roles.extractor.effort=low", "--id", "wrong", "--no-cache").returncode
        == 3
    )
    results = swarm_json("retry", "--review", "--max-tokens", 100_000, *fixed)
    assert [(result["task_id"], result["stop"]) for result in results] == [("short", "goal_met"), ("wrong", "goal_met")]
    assert {use["role"]: use["calls"] for use in results[0]["usage"]["by_role"]}["extractor"] == 30
    assert "nothing to redo" in swarm("retry", "short").stderr
    provider.answer = lambda call: mock.quota() if call.model == "mock" else writing(call)
    assert swarm("run", "a.md", *MODEL, "--id", "broke", "--no-cache").returncode == 3
    assert swarm_json("retry", "broke", "--model", "anthropic:other")[0]["gaps"] == []
    assert swarm("retry", "nowhere").returncode == 2


def test_a_role_in_yaml_passes_the_gate(serving):
    def answer(call):
        if "risks" not in call.system:
            return quiet(call)
        true = {"quote": "could delay deliveries", "subject": "deliveries", "confidence": "high", "kind": "supply"}
        return {"statements": [true | {"cause": "port strike"}, true | {"cause": "12 strikes"}]}

    serving(answer)
    Path("a.md").write_text("A port strike could delay deliveries.")
    [result] = swarm_json("run", "a.md", *OWN_ROLES, "--profile", "risks", *MODEL, "--out", "out")
    [fact] = result["facts"]
    assert (fact["attributes"], fact["evidence"][0]["by"]) == ({"kind": "supply", "cause": "port strike"}, "risks")
    assert {item["reason"] for item in result["pending"]} == {"label"}
    assert "could delay deliveries" in Path("out/report.md").read_text()
    assert "no model" in swarm("run", "a.md", *OWN_ROLES, "--profile", "risks").stderr


def test_a_role_in_python_is_named_in_config_or_by_a_package(monkeypatch):
    Path("a.md").write_text("We will open a plant in 2027. It is large.")
    [result] = swarm_json("run", "a.md", *OWN_ROLES, "--profile", "promises")
    assert "Cannot import promises:find" in result["gaps"][0]["message"]
    Path("site/mine-1.0.dist-info").mkdir(parents=True)
    Path("site/mine-1.0.dist-info/METADATA").write_text("Name: mine\nVersion: 1.0\n")
    Path("site/mine-1.0.dist-info/entry_points.txt").write_text("[factswarm.roles]\nloose = loose:find\n")
    Path("site/loose.py").write_text("def find(p):\n    return [{'quote': 'It is large'}, {'quote': 'It is 9'}, 7]\n")
    monkeypatch.setenv("PYTHONPATH", f"{ROOT / 'examples' / 'roles'}:{Path('site').resolve()}", prepend=":")
    [result] = swarm_json("run", "a.md", *OWN_ROLES, "--set", "steps=[{role: promises}, {role: loose}]")
    found = [(fact["statement"], fact["attributes"]) for fact in result["facts"]]
    assert found == [("We will open a plant in 2027.", {"due": "2027"}), ("It is large.", {})]
    assert sorted(item["reason"] for item in result["pending"]) == ["schema", "span"]


def test_a_users_prompts_are_swapped_in_by_name_and_family(serving):
    provider = serving(quiet)
    Path("prompts").mkdir()
    for name in ("terse", "terse.anthropic"):
        Path(f"prompts/{name}.yaml").write_text(
            f"{{identity: You label ({name}), input: a, output: b, data: '{{{{ text }}}}'}}"
        )
    swap = ("--set", "prompts.folder=prompts", "--set", "steps=[{role: extractor}]", "--set")
    for api in mock.APIS:
        assert (
            swarm("run", sites(1), "--model", f"{api}:m", *swap, "roles.extractor.prompts.label=terse").returncode == 0
        )
    assert [call.system.partition("\n")[0] for call in provider.calls] == [
        "You label (terse)",
        "You label (terse.anthropic)",
    ]
    assert "unknown prompt 'tense'" in swarm("run", "a.md", *MODEL, *swap, "roles.extractor.prompts.label=tense").stderr
    Path("prompts/terse.yaml").write_text("{identity: a, input: a, output: b, data: '{{ txet }}'}")
    [result] = swarm_json("run", "a.md", *MODEL, *swap, "roles.extractor.prompts.label=terse")
    assert ("txet" in result["gaps"][0]["message"], len(result["facts"])) == (True, 1)


def test_a_fleet_holds_its_caps_shares_its_cache_and_counts_by_role_and_model(serving, fleet, monkeypatch):
    provider = serving(lambda call: time.sleep(0.05) or writing(call))
    no_links = "--set", "roles.aligner.model=none"  # The size of its calls follows the budget.
    [here] = swarm_json("run", sites(20), *MODEL, *ONE_BY_ONE)
    provider.peak, port, before = 0, free_port(), len(provider.calls)
    for _ in range(2):
        fleet.ready("worker", "--role", "extractor,summarizer,aligner")
    monkeypatch.delenv("OPENAI_API_KEY")  # Only those that call a model need it.
    fleet.ready("worker", "--role", "reader,verifier")
    fleet.ready(
        "coordinator",
        *MODEL,
        *ONE_BY_ONE,
        *no_links,
        "--concurrency",
        3,
        "--max-tokens",
        90_000,
        "--metrics-port",
        port,
    )

    [short] = swarm_json("submit", "a.md", "--wait", "--id", "t", "--max-tokens", 3_000)
    assert (short["stop"], spent(short) <= 3_000) == ("budget_exhausted", True)
    [result] = swarm_json("retry", "t", "--max-tokens", 10**9, "--out", "out")
    assert ([fact["id"] for fact in result["facts"]], provider.peak) == ([fact["id"] for fact in here["facts"]], 3)
    assert "max_tokens: 90000" in Path("out/config.yaml").read_text()
    made = len(provider.calls)
    [again] = swarm_json("submit", "a.md", "--wait")
    assert (again["stop"], len(provider.calls)) == ("goal_met", made)
    for choice in (("--model", "openai:large"), ("--profile", "anthropic")):
        assert "does not offer" in swarm_json("submit", "a.md", "--wait", *choice)[0]["error"]["message"]

    metrics = urlopen(f"http://127.0.0.1:{port}/metrics").read().decode()
    tokens = re.findall(r'^swarm_model_tokens_total\{.*model="openai:mock",role="\w+"\} (\S+)', metrics, re.MULTILINE)
    assert sum(map(float, tokens)) == spent(result)
    assert result["usage"]["calls"] == made - before
    assert swarm("rm", "t").returncode == 0
