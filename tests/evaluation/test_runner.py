import csv
import json
import shutil
import signal
import subprocess
from collections import Counter
from pathlib import Path

import pytest

from swarm.cli import application
from swarm.errors import UsageError
from swarm.evaluation.folder import Manifest, RunFolder, default_folder
from tests import mock_provider as mock
from tests.evaluation.runs import INCOME, REPORT, REVENUE, evaluate, results, row, summary, verdicts, write
from tests.playbooks.research.scripted import Script, claim, kind_of, say, use
from tests.processes import PATIENCE, ROOT, SWARM, eventually
from tests.stored import unpacked

ODD_ID = "../../=a.b > *\x1b[2J 名"
ANSWERS = {REVENUE: ("$4.2 million", "Revenue"), INCOME: ("$310,000", "310,000")}
MODEL = """
data: cases.jsonl
model: openai:m
judge: model
judge_model: openai:judge
settings:
  steps: [{role: summarizer}]
  calls: {retries: 0}
  research: {hints: false, max_replans: 0, tools: [search_sources]}
  models:
    openai:m: {input_price: 1, output_price: 1}
"""


def model(call):
    """It researches honestly, and as a judge looks for the answer's digits in the reference."""
    if call.model == "judge":
        case = json.loads(call.user.removeprefix("<data>").removesuffix("</data>"))
        return {"reason": "Digits.", "verdict": "correct" if case["answer"][:3] in case["reference"] else "wrong"}
    question = INCOME if INCOME in call.system + call.user else REVENUE
    value, words = ANSWERS[question]
    turns = {question: [use("search_sources", query=words), say(value, words)]}
    return Script(turns, answers=[claim(value, words)])(call)


def test_a_run_survives_failures_stays_apart_and_can_be_checked_by_hand(own_home, capsys, monkeypatch):
    monkeypatch.setenv("NATS_URL", "nats://ann:hunter2@127.0.0.1:9")
    Path("broken.pdf").write_text("not a PDF")
    data = write(
        row(ODD_ID, level=1),
        row("wrong", INCOME, "-$310,000", level=1.0),
        row("silent", "What was the dividend in 2023?", 5, level=2),
        row("hidden", truth=None),
        row("broken", truth=None, file="broken.pdf", answerable=False),
        row("missing", file="later.md"),
        row("long", "@" * 10_001),
    )
    options = ("--judge", "numeric", "--out", "run", "--by", "level", "--set", "nats.token=hunter2")
    assert evaluate(data, *options, "--sample", 20) == 3
    failed = dict.fromkeys(("broken", "missing", "long"), "failed")
    assert verdicts() == {ODD_ID: "correct", "wrong": "wrong", "silent": "no_answer", "hidden": "unjudged"} | failed
    assert {name: group["total"] for name, group in summary()["groups"].items()} == {"1": 2, "2": 1, "(none)": 4}
    shown = capsys.readouterr().out
    assert "14.3% (1 of 7)" in shown
    assert "1 correct, 1 wrong, 1 no answer, 3 failed, 1 unjudged" in shown
    assert not own_home.exists()
    assert not [path for path in Path("run").rglob("*") if path.is_file() and b"hunter2" in unpacked(path)]
    assert "***" in Path("run/config.yaml").read_text()

    with Path("run/sample.csv").open(encoding="utf-8-sig", newline="") as file:
        sheet = {line["task_id"]: line for line in csv.DictReader(file)}
    assert (sheet["wrong"]["ground_truth"], sheet["long"]["question"][:2]) == ("'-$310,000", "'@")
    assert "Revenue was $4.2 million" in sheet[ODD_ID]["evidence"]
    Path("run/sample.csv").write_text("filled in")
    for seed in (1, 1, 2):
        evaluate("run", "--sample", 3, "--seed", seed)
    assert sorted(path.name for path in Path("run").glob("*.csv")) == ["sample-2.csv", "sample-3.csv", "sample.csv"]
    assert Path("run/sample.csv").read_text() == "filled in"

    Path("later.md").write_text(REPORT)
    assert evaluate("run", "--retry") == 3
    assert verdicts()["missing"] == "correct"
    monkeypatch.setenv("SWARM_HOME", "run/store")
    capsys.readouterr()
    application()(["status", results()[ODD_ID, 1]["task"], "--json"], standalone_mode=False)
    assert json.loads(capsys.readouterr().out)["state"] == "finished"


def test_attempts_share_nothing_and_only_the_judge_sees_the_truth(serving, own_home, capsys):
    own_home.mkdir()
    (own_home / "config.yaml").write_text("memory: {namespace: team}\ncache: {enabled: true}")
    Path("mine.yaml").write_text(MODEL)
    write(row("a", truth="4200000 SECRET", hint="SECRET"), row("b", INCOME, "310 SECRET"))
    down = {"judge", "m"}

    def answer(call):
        if call.model in down and INCOME in call.system + call.user:
            return mock.quota()
        return model(call)

    provider = serving(answer)
    Path("report.md").write_text(REPORT.replace("Net income was", "We kept"))  # So that code alone has no answer.
    assert evaluate("mine.yaml", "--out", "run", "--pass-at-k", 2, "--concurrency", 1) == 3
    assert verdicts() == {"a": "correct", "b": "failed"}
    assert "out of quota" in results()["b", 1]["reason"]
    first, second = (results()["a", number]["spend"] for number in (1, 2))
    assert first == second
    assert first["calls"] > 0
    assert provider.peak == 1

    down.remove("m")
    assert evaluate("run", "--retry") == 3
    assert verdicts()["b"] == "unjudged"
    down.clear()
    made = len(provider.calls)
    assert evaluate("run", "--retry") == 0
    assert [call.model for call in provider.calls[made:]] == ["judge"] * 2
    assert verdicts() == {"a": "correct", "b": "correct"}

    assert all(("SECRET" in json.dumps(call.body)) == (call.model == "judge") for call in provider.calls)
    assert not [path for path in Path("run/store").glob("*.db*") if b"SECRET" in unpacked(path)]
    for name, key in (("m", "spend"), ("judge", "judge_spend")):
        calls, spend = [call for call in provider.calls if call.model == name], summary()[key]
        billed = sum(provider.bills[call.ordinal] for call in calls)
        assert (spend["calls"], spend["input_tokens"] + spend["output_tokens"]) == (len(calls), billed)
        assert (spend["cost"] and round(float(spend["cost"]) * 10**6)) == (billed if name == "m" else None)
    assert "Pass@2    100.0% (2 of 2)" in capsys.readouterr().out


def test_codes_answer_while_the_model_is_down_is_not_passed_off_as_the_models(serving, capsys):
    serving(lambda call: mock.bad_key())
    assert evaluate(write(row("a")), "--judge", "numeric", "--model", "openai:m", "--out", "run") == 3
    assert (verdicts(), summary()["troubled"]) == ({"a": "correct"}, 1)
    assert "swarm eval run --retry" in capsys.readouterr().out


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT])
def test_an_interrupted_run_goes_on_without_paying_twice(serving, own_home, stop):
    Path("mine.yaml").write_text(MODEL)
    write(row("a", truth="4200000"), row("b", INCOME, "310"))
    held = []

    def answer(call):
        if kind_of(call) == "answer" and INCOME in call.system and not held:
            held.append(call)
            provider.closing.wait()
        return model(call)

    provider = serving(answer)
    command = [*SWARM, "eval", "mine.yaml", "--concurrency", "1", "--set", "worker.processes=1"]
    run = own_home / "evals" / "mine-1"
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            eventually(lambda: held or process.poll() is not None)
            with pytest.raises(UsageError, match="Another `swarm eval` is running"):
                evaluate(run)
        finally:
            process.send_signal(stop)
        said = process.communicate(timeout=PATIENCE)[1]
    if stop == signal.SIGINT:
        assert (process.returncode, said.splitlines()[-1]) == (130, f"Interrupted. To finish: swarm eval {run}")
    else:
        (run / "results.jsonl").write_bytes((run / "results.jsonl").read_bytes()[:-20])

    assert evaluate("mine.yaml") == 0
    assert verdicts(run) == {"a": "correct", "b": "correct"}
    assert len((run / "results.jsonl").read_bytes().splitlines()) == 2
    asked = Counter((call.model, call.system, call.user) for call in provider.calls)
    again = [(name, system) for (name, system, _), times in asked.items() if times > 1 and name == "m"]
    assert again == [("m", held[0].system)]  # Only the call that was in flight, which is charged in full.
    assert summary(run)["spend"]["unconfirmed_tokens"] > 0
    assert sum(call.model == "judge" for call in provider.calls) == 2 + (stop == signal.SIGKILL)


@pytest.fixture
def stored():
    """A finished run of the first format, with its data."""
    shutil.copytree(ROOT / "tests" / "data" / "eval-1", ".", dirs_exist_ok=True)
    return ("cases.jsonl", "--judge", "numeric", "--out", "run")


def edit(path, old, new):
    text = Path(path).read_text()
    assert old in text
    Path(path).write_text(text.replace(old, new, 1))


def test_a_stored_run_is_reported_and_compared_with_no_work(stored, capsys):
    shutil.copy("run/summary.json", "before.json")
    assert evaluate(*stored, "--concurrency", 2, "--compare", "before.json", "--fail-on-regression") == 0
    assert verdicts() == {"right": "correct", "silent": "no_answer", "wrong": "wrong"}
    assert not Path("run/store").exists()

    before = json.loads(Path("before.json").read_text())
    before["cases"]["right"] |= {"verdict": "wrong", "spend": {"calls": 1, "input_tokens": 90, "cost": "0.5"}}
    before["cases"]["wrong"]["verdict"] = "no_answer"
    before["cases"]["silent"] |= {"verdict": "correct", "digest": "another question"}
    Path("before.json").write_text(json.dumps(before))
    assert evaluate(*stored, "--compare", "before.json") == 0
    assert "90 tokens before, 0 now (-100.0%)" in capsys.readouterr().out
    assert evaluate(*stored, "--compare", "before.json", "--fail-on-regression", "--json") == 1
    comparison = json.loads(capsys.readouterr().out)["comparison"]
    moves = [comparison[key] for key in ("gained", "lost", "newly_wrong", "left_out")]
    assert moves == [["right"], [], ["wrong"], ["silent"]]


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        (None, ["--judge", "exact"], "judge was numeric, and is now exact"),
        (None, ["--profile", "quick"], "budget.max_rounds was the default, and is now 1"),
        (("cases.jsonl", "$4.2", "$4.3"), [], "the case 'right' has changed"),
        (("cases.jsonl", '"silent"', '"other"'), [], "the case 'silent' is gone"),
        (("report.md", "4.2", "4.3"), [], "the file of the case 'right' has changed"),
        (("run/results.jsonl", '"verdict"', "verdict"), [], "Line 1 of run/results.jsonl is not as"),
        (("run/results.jsonl", '"schema":1', '"schema":2'), [], "newer factswarm"),
        (("run/run.json", '"schema": 1', '"schema": 2'), [], "newer factswarm"),
        (("run/summary.json", '"schema": 1', '"schema": 2'), ["--compare", "run"], "newer factswarm"),
        (("report.md", "4.2", "4.3"), ["--compare", "run", "--out", "new"], "no case in common"),
        (None, ["--compare", "nowhere"], "Cannot compare"),
        (None, ["--fail-on-regression"], "needs --compare"),
        (None, ["--by", "level"], "No case has the metadata key"),
        (None, ["--out", "new", "--retry"], "no such run to retry"),
        (None, ["--out", "."], "holds other files and no run"),
    ],
)
def test_what_would_mix_or_lose_results_is_refused(stored, change, options, message):
    if change:
        edit(*change)
    before = {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}
    with pytest.raises(UsageError, match=message):
        evaluate(*stored, *options)
    assert {path: path.read_bytes() for path in before} == before


def test_with_no_folder_given_only_the_same_unfinished_run_goes_on():
    same, other = (Manifest(conditions={"judge": name}, cases={}, files={}) for name in ("exact", "model"))
    with RunFolder(first := default_folder(Path(), "../My set", same)).opened(same):
        assert [default_folder(Path(), "my set", m).name for m in (same, other)] == ["my-set-1", "my-set-2"]
    (first / "summary.json").touch()
    assert default_folder(Path(), "my set", same).name == "my-set-2"
    assert default_folder(Path(), "my set", same, reopen=True) == first
