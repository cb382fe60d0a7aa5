"""The `swarm` command on one machine."""

import json
import os
import signal
import subprocess
from pathlib import Path

import anyio
import pytest
import yaml

from swarm import Client
from tests.processes import (
    EXAMPLE,
    PATIENCE,
    ROOT,
    SWARM,
    children_of,
    essence,
    eventually,
    free_port,
    is_alive,
    long_report,
    swarm,
    swarm_json,
)
from tests.stored import unpacked

GOOD = "Revenue was $4.2 million in 2023."
MISTAKES = {  # As listed in examples/README.md.
    "annual-report.pdf": [("conflict", "52.4"), ("sum", "85.6"), ("sum", "1,780")],
    "annual-report-zh.md": [("conflict", "9,860"), ("sum", "16,840")],
}


def write(name, text=GOOD):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text, encoding="utf-8")
    return name


@pytest.fixture
def running():
    """A long task in another process, held still once it has found some facts."""
    command = [*SWARM, "run", write("long.md", long_report(400)), "--id", "long", "--concurrency", "1", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            eventually(lambda: anyio.run(facts_so_far))
            children = children_of(process.pid)
            for child in children:
                os.kill(child, signal.SIGSTOP)
            yield process
            for child in filter(is_alive, children):
                os.kill(child, signal.SIGKILL)
        finally:
            process.kill()


async def facts_so_far():
    async with Client() as client:
        return sum(status.facts for status in await client.tasks())


def test_the_example_gives_a_summary_and_files_whose_evidence_is_exact():
    done = swarm("run", EXAMPLE, "--field", "revenue 2025", "--out", "out")
    assert done.returncode == 0
    assert "reading" in done.stderr
    for words in ("Facts", "passed", "(p. 4)", "Gaps      none", "goal_met", "out/report.md"):
        assert words in done.stdout
    result = json.loads(Path("out/result.json").read_bytes())
    text = Path("out/sources/S1.txt").read_bytes().decode()
    spans = [span for fact in result["facts"] for found in fact["evidence"] for span in (found, *found["context"])]
    assert len(spans) > 100
    assert all(text[span["start"] : span["end"]] == span["text"] for span in spans)
    assert (result["schema"], result["answer"], result["usage"]["calls"], result["pending"]) == (1, None, 0, [])
    assert yaml.safe_load(Path("out/config.yaml").read_text())["dispatch"]["retries"] == 2


@pytest.mark.parametrize("name", ["annual-report.pdf", "annual-report-zh.md"])
def test_the_examples_give_exactly_their_listed_mistakes(name):
    [result] = swarm_json("run", ROOT / "examples" / name)
    found = [(finding["kind"], {span["text"] for span in finding["evidence"]}) for finding in result["findings"]]
    assert len(found) == len(MISTAKES[name])
    for kind, number in MISTAKES[name]:
        assert any(kind == other and any(number in text for text in texts) for other, texts in found), number


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        (["wrong.md"], 0),
        (["good.md", "--fail-on", "warning"], 0),
        (["wrong.md", "--fail-on", "error"], 1),
        (["missing.md"], 2),
        (["good.md", "--set", "budget.rounds=1"], 2),
        (["good.md", "--id", "a.b"], 2),
        (["good.md", "--field", " "], 2),
        (["good.md", "--out", "good.md"], 2),
        (["wrong.md", "--fail-on", "error", "--field", "dividend 2023"], 3),
        (["good.md", "missing.md"], 3),
    ],
)
def test_exit_codes(arguments, code):
    write("good.md")
    write("wrong.md", f"{GOOD} Revenue was $4.8 million in 2023.")
    done = swarm("run", *arguments)
    assert done.returncode == code
    assert "Traceback" not in done.stderr


def test_each_bad_file_is_named_with_its_cause_and_the_others_go_on():
    Path("cut.pdf").write_bytes(EXAMPLE.read_bytes()[:700])
    Path("nothing").mkdir()
    os.mkfifo("pipe.txt")
    with Path("huge.txt").open("wb") as file:
        file.truncate(100_000_001)
    causes = {
        "missing.md": "does not exist",
        write("empty.md", ""): "empty",
        "cut.pdf": "damaged",
        write("song.mp3"): "not supported",
        "huge.txt": "limits.max_bytes",
        "nothing": "no files",
        "pipe.txt": "not a regular file",
        "ftp:///a.pdf": "http:// and https://",
    }
    done = swarm("run", write("good.md"), *causes, "--json")
    result = json.loads(done.stdout)
    assert len(result["facts"]) == 1
    for source, gap, (name, cause) in zip(result["sources"][1:], result["gaps"], causes.items(), strict=True):
        assert (source["name"], cause in source["error"]) == (name, True)
        assert name in gap["message"]
        assert gap["message"] in done.stderr


def test_each_makes_a_task_and_a_folder_of_every_file_in_order():
    names = [f"{n:02}.txt" for n in range(20)]
    for n, name in enumerate(names):
        write(f"docs/{name}", f"Revenue was ${n + 1} million in 2023.")
    write("docs/.hidden.txt")
    for _ in range(2):  # The second run must not read the output of the first.
        results = swarm_json("run", "--each", "docs", "--out", "docs/out")
        assert [result["sources"][0]["name"] for result in results] == names
    assert [result["facts"][0]["value"] for result in results] == [f"{n + 1}000000" for n in range(20)]
    assert all(Path("docs/out", result["task_id"], "report.md").is_file() for result in results)


def test_files_with_one_name_are_told_apart_and_one_file_is_read_once():
    [result] = swarm_json("run", write("a/q.md"), write("b/q.md"), "a", "./b/q.md")
    assert [source["name"] for source in result["sources"]] == ["a/q.md", "b/q.md"]


def test_the_same_id_is_one_task_and_never_stands_for_other_content():
    assert swarm_json("run", write("a.md"), "--id", "x") == swarm_json("run", "a.md", "--id", "x")
    changed = swarm("run", write("a.md", "Revenue was $9 million in 2023."), "--id", "x")
    assert (changed.returncode, "exists with other sources" in changed.stderr) == (2, True)


def test_tasks_can_be_listed_searched_and_removed(own_home):
    swarm("run", write("a.md", f"{GOOD} Profit was €1 million in 2022."), "--id", "whole")
    swarm("run", write("b.md"), "--id", "partial", "--field", "dividend 2023")
    assert [task["task_id"] for task in swarm_json("ls")] == ["whole", "partial"]
    assert [(task["task_id"], task["stop"]) for task in swarm_json("ls", "--review")] == [("partial", "stalled")]
    assert [fact["task_id"] for fact in swarm_json("facts", "revenue")] == ["partial", "whole"]
    assert [fact["subject"] for fact in swarm_json("facts", "--period", "2022", "--unit", "eur")] == ["Profit"]
    assert "4,200,000 USD" in swarm("facts", "--task", "partial").stdout
    assert "0 queued, 0 running, 0 retrying, 5 done, 0 failed" in swarm("status", "whole").stdout

    assert swarm("rm", "whole").returncode == 0
    assert "whole" not in swarm("ls").stdout
    assert not (own_home / "out" / "whole").exists()
    assert (swarm("status", "whole").returncode, swarm_json("facts", "profit")) == (2, [])


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_task_resumes_to_the_same_result(running, number):
    running.send_signal(number)
    running.wait(PATIENCE)
    if number == signal.SIGINT:
        assert running.returncode == 130
        assert running.stderr.read().endswith("swarm resume long\n")
    assert swarm_json("status", "long")[0]["state"] == "interrupted"
    [resumed] = swarm_json("resume", "long")
    assert resumed["stop"] == "goal_met"
    assert essence(resumed) == essence(swarm_json("run", "long.md")[0])


def test_a_running_task_can_be_queried_and_cancelled_but_not_removed(running):
    [status] = eventually(lambda: [status for status in swarm_json("status", "long") if status["jobs"]["running"]])
    assert (status["state"], status["jobs"]["queued"] > 0) == ("running", True)
    assert swarm_json("facts", "--task", "long")
    assert swarm("rm", "long").returncode == 2
    assert "cancelled" in swarm("cancel", "long").stdout
    output, _ = running.communicate(timeout=PATIENCE)
    assert (json.loads(output)["stop"], running.returncode) == ("cancelled", 3)


def test_runs_that_start_together_in_a_new_home_do_not_disturb_each_other():
    command = [*SWARM, "run", write("a.md", long_report(40)), "--json"]
    runs = [subprocess.Popen(command + extra, stdout=subprocess.PIPE) for extra in ([], ["--id", "x"], ["--id", "x"])]
    results = [json.loads(run.communicate(timeout=PATIENCE)[0]) for run in runs]
    assert [run.returncode for run in runs] == [0, 0, 0]
    assert results[1] == results[2]
    assert essence(results[0]) == essence(results[1])


def test_a_password_reaches_no_output_and_no_stored_file(own_home, monkeypatch):
    monkeypatch.setenv("NATS_URL", f"nats://ann:hunter2@127.0.0.1:{free_port()}")
    runs = [swarm("config"), swarm("run", write("a.md")), swarm("submit", "a.md")]
    assert all("***@127.0.0.1" in done.stdout + done.stderr for done in (runs[0], runs[2]))
    assert not any("hunter2" in done.stdout + done.stderr for done in runs)
    assert not any(b"hunter2" in unpacked(path) for path in own_home.rglob("*") if path.is_file())


@pytest.mark.parametrize("command", [["coordinator"], ["worker", "--role", "all"], ["submit", "a.md"], ["ls"]])
def test_no_server_is_one_line_that_says_how_to_start_one(command, monkeypatch):
    monkeypatch.setenv("NATS_URL", f"nats://127.0.0.1:{free_port()}")
    done = swarm(*command)
    [line] = done.stderr.splitlines()
    assert (done.returncode, "swarm up" in line) == (4, True)


def test_a_terminal_without_chinese_gets_escapes(monkeypatch):
    Path("a.md").write_text("2023年营业收入为420万元。", encoding="utf-8")
    monkeypatch.setenv("PYTHONIOENCODING", "ascii")
    done = swarm("run", "a.md", "--question", "2023年营业收入是多少？")
    assert (done.returncode, "\\u8425\\u4e1a" in done.stdout) == (0, True), done.stderr
