"""Benchmark files and their data."""

import json
import random
import re
from pathlib import Path

import pytest

from swarm.errors import UsageError
from swarm.evaluation.benchmark import load, shipped
from swarm.evaluation.cases import read_cases
from swarm.evaluation.runner import Evaluation
from swarm.runtime.backend import public_errors
from tests.evaluation.runs import evaluate, row, write
from tests.processes import ROOT


def test_a_file_extends_others_and_the_command_line_wins(tmp_path):
    Path("sub").mkdir()
    Path("sub/base.yaml").write_text("extends: gaia\ndata: d.jsonl\nsettings: {budget: {max_tokens: 5}}\nlimit: 3")
    Path("mine.yaml").write_bytes("extends: sub/base.yaml\r\npass_at_k: 2\r\njudge: facts\r\n".encode("utf-16"))
    found = load("mine.yaml", {"judge": "numeric", "limit": None}, ["tolerance=0.01", "budget.max_rounds=2"])
    assert (found.name, found.data, found.about) == ("mine", str(tmp_path / "sub/d.jsonl"), "")
    assert (found.concurrency, found.pass_at_k, found.judge, found.limit, found.by) == (5, 2, "numeric", 3, "Level")
    write(row("a"), name="sub/d.jsonl")
    budget = Evaluation(found).settings.budget
    assert (found.tolerance, budget.max_tokens, budget.max_rounds) == (0.01, 5, 2)
    Path("saved.yaml").write_text(found.as_yaml())
    assert load("saved.yaml") == found


@pytest.mark.parametrize(
    ("text", "sets", "message"),
    [
        ("concurency: 2", [], "Unknown key concurency in mine.yaml. Did you mean concurrency?"),
        ("settings: {budget: {max_round: 2}}", [], "in mine.yaml. Did you mean budget.max_rounds?"),
        ("", ["budget.max_round=2"], "in --set. Did you mean budget.max_rounds?"),
        ("judge: fuzzy", [], "choose from exact, numeric, facts, model"),
        ("pass_at_k: 0", [], "Bad value for pass_at_k"),
        ("judge_model: mock", [], "write PROVIDER:NAME"),
        ("judge: model", [], "Give --judge-model or --model"),
        ("judge: model\njudge_model: opneai:m", [], "unknown provider"),
        ("profile: fast", [], "Unknown profile"),
        ("extends: giaa", [], "Did you mean gaia?"),
        ("extends: mine.yaml", [], "in a circle"),
        ("settings: [a]", [], "must be sections"),
        ("schema: 2", [], "newer factswarm"),
        ("", ["memory.namespace=team"], "always runs with memory.namespace=null"),
        ("settings: {cache: {enabled: true}}", [], "always runs with cache.enabled=false"),
    ],
)
def test_a_mistake_in_a_benchmark_is_named(text, sets, message):
    Path("mine.yaml").write_text(f"data: {write(row('a'))}\n{text}")
    with pytest.raises(UsageError, match=re.escape(message)), public_errors():
        Evaluation(load("mine.yaml", {}, sets))


def test_the_public_benchmarks_say_what_to_prepare_and_find_it_there(tmp_path):
    public = shipped().keys() - {"default", "bundled"}
    assert public == {"gaia", "browsecomp-en", "browsecomp-zh", "hle", "xbench", "finsearchcomp", "webwalkerqa"}
    for name in public:
        with pytest.raises(UsageError, match=r"does not exist\. Take .* Hugging Face.* --data FILE.* ground_truth"):
            evaluate(name)
        data = Path(load(name).data)
        assert data.is_relative_to(tmp_path / "data")
        data.parent.mkdir(parents=True)
        write(row(7, file=None), name=data)
        with pytest.raises(UsageError, match="Give --model"):
            evaluate(name)
        with pytest.raises(UsageError, match="needs a key"):
            evaluate(name, "--model", "openai:m", "--out", "run")
    assert not Path("run").exists()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_data_is_read_as_people_save_it(encoding, tmp_path):
    Path("sub").mkdir()
    lines = [
        '{"task_id": 7, "task_question": "多少？\u2028", "ground_truth": 1.50, "file_path": "a.md", "x": NaN}',
        "",
        json.dumps({"task_id": "../*", "task_question": "?", "ground_truth": 0, "file_path": "/b.md", "Level": 2}),
        json.dumps(row("c", truth="", file="") | {"metadata": None}),
    ]
    Path("sub/d.jsonl").write_bytes("\r\n".join(lines).encode(encoding))
    cases = read_cases(load("sub/d.jsonl"))
    assert [(case.id, case.truth, case.file) for case in cases] == [
        ("7", "1.50", str(tmp_path / "sub/a.md")),
        ("../*", "0", "/b.md"),
        ("c", "", None),
    ]
    assert cases[1].metadata == {"Level": 2}


def test_every_bad_line_is_named_before_anything_runs():
    bad = {
        "not JSON": '{"task_id": "cut',
        "also on line 1": json.dumps(row("a")),
        "Write file_path": '{"task_id": "b", "task_question": "?", "ground_truth": 1, "filepath": "x"}',
        "lacks ground_truth": '{"task_id": "c", "task_question": "?"}',
        "not one number": json.dumps(row("d", truth="Paris")),
        "would read the ground truth": json.dumps(row("e", file=".")),
        "any result would pass": json.dumps(row("f", truth={"facts": []})),
        "unknown field `fact`": json.dumps(row("g", truth={"fact": [{"value": 1}]})),
        "half a character": json.dumps(row("\ud800")),
        "task_question is empty": json.dumps(row("h", question=" ")),
    }
    Path("d.jsonl").write_text("\n".join([json.dumps(row("a")), *bad.values()]))
    with pytest.raises(UsageError) as refusal:
        evaluate("d.jsonl", "--judge", "numeric", "--out", "run")
    for number, (words, said) in enumerate(zip(bad, str(refusal.value).splitlines()[1:], strict=True), 2):
        assert said.startswith(f"  line {number}: ")
        assert words in said
    assert not Path("run").exists()


def test_any_data_is_read_or_refused_with_a_message():
    chance, benchmark = random.Random(7), load("d.jsonl", {"judge": "numeric"})
    odd = [None, True, -1, 1e300, "", "\0", "5", "facts", "~nobody", [], [{}], {}, {"findings": []}, {"facts": [[]]}]
    odd += [{key: value} for key in ("judge", "answerable", "facts", "findings") for value in odd]
    read = 0
    for _ in range(600):
        line = json.dumps(row("a") | {chance.choice(list(row("a"))): chance.choice(odd) for _ in range(2)})
        cut = chance.randrange(4 * len(line))
        Path("d.jsonl").write_text(line[:cut] + line[cut + 1 :])
        try:
            read += len(read_cases(benchmark))
        except UsageError as error:
            assert "line 1: " in str(error)
    assert 0 < read < 600


def test_the_manuals_examples_load():
    page = (ROOT / "docs" / "evaluation.md").read_text(encoding="utf-8")
    Path("cases.jsonl").write_text("".join(re.findall(r"```jsonl\n(.*?)```", page, re.DOTALL)), encoding="utf-8")
    Path("mine.yaml").write_text(re.search(r"```yaml\n(.*?)```", page, re.DOTALL)[1])
    assert {case.judge for case in Evaluation(load("mine.yaml")).cases} == {"numeric", "exact", "facts"}
    fields = re.search(r"^\| Field \| Default .*\n((?:\|.*\n)+)", page, re.MULTILINE)[1]
    assert {*re.findall(r"^\| `(\w+)`", fields, re.MULTILINE), "schema"} == {
        *load("bundled").__struct_fields__,
        "extends",
    }
