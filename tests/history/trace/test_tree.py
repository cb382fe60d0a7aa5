"""`swarm trace ID`, as a tree and as JSON."""

import json
import re
import sqlite3
from contextlib import closing
from decimal import Decimal

import anyio
import msgspec
import pytest

from swarm.coordinator import events as ev
from swarm.coordinator.jobs import Job
from swarm.coordinator.state_machine import Tick
from swarm.coordinator.task_state import fold
from swarm.protocol import STATUS_KEYS
from swarm.runtime.backend import open_bus
from swarm.runtime.status import status_of
from swarm.runtime.task_log import TaskLog
from swarm.state.calls import Fault, Reply, Tokens
from swarm.state.failure import Failure
from tests.coordinator.scenario import Scenario
from tests.processes import ROOT, passages, swarm
from tests.roles.models.personas import quiet

TASKS = ("audit", "again", "failed", "cancelled", "research")


def store(events):
    """As the log of task "t"."""

    async def write():
        async with open_bus(None) as bus:
            await TaskLog(bus, "t").append(events, at="2025-01-02T03:04:05Z", spent=1.0)
            await bus.keys.put(STATUS_KEYS, "t", msgspec.json.encode(status_of(fold("t", events))))

    anyio.run(write)


def line_of(text, job):
    [line] = [line for line in text.splitlines() if f" {job}  " in line]
    return line


def outcomes(trace):
    return {job["id"]: [(a["model"], a["outcome"]) for a in job["attempts"]] for job in trace["jobs"]}


def test_the_tree_says_which_step_went_wrong(database):
    done = swarm("trace", "audit")
    assert (done.returncode, done.stderr) == (0, "")
    titles = re.findall(r"^(?:[├└]─ )?(Reading|Round \d|Extraction|Comparison|Stage \d|Report)", done.stdout, re.M)
    order = r"Reading, Round 1, Extraction, Comparison, (Stage \d, )+Round 2, Round 3, Report"  # Calls may go early.
    assert re.fullmatch(order, ", ".join(titles))
    assert re.search("failed .* 404", line_of(done.stdout, "read-S3"))
    assert re.search("failed .* truncated: .*max_output_tokens", line_of(done.stdout, "extractor-1-4"))
    assert "1 refused by the gate (label)" in line_of(done.stdout, "extractor-1-1")
    assert re.search(r"attempt 1  rate_limited.*\n.*attempt 2  bad_reply.*\n.*attempt 3  done", done.stdout)
    assert re.search(
        r"6 extractor jobs done: extract-1-1 … extract-1-6  \[.*queue [\d.]+ s, run [\d.]+ s\]", done.stdout
    )
    assert re.search(r"^ROLE .* COST +QUEUE +RUN", done.stdout, re.M)


@pytest.mark.parametrize("task", TASKS)
def test_the_totals_are_those_of_the_bill_and_every_job_is_listed_once(database, recorded, command, task):
    trace, usage = command("trace", task, "--json").json, recorded.results[task].usage
    assert (trace["schema"], trace["state"], trace["stop"]) == (1, "finished", recorded.results[task].stop)
    for name in ("calls", "cached_calls", "input_tokens", "output_tokens", "unconfirmed_tokens"):
        assert sum(row[name] for row in trace["by_role"].values()) == getattr(usage, name)
    for role, row in trace["by_role"].items():
        assert Decimal(row["cost"] or 0) == sum(use.cost or 0 for use in usage.by_role if use.role == role)
    listed = command("trace", task, "--all").out
    assert all(job["state"] in line_of(listed, job["id"]).replace("cached", "done") for job in trace["jobs"])


def test_the_export_has_every_prompt_that_the_provider_got(database, recorded, command):
    attempts = [
        a for task in TASKS[:4] for job in command("trace", task, "--json").json["jobs"] for a in job["attempts"]
    ]
    exported = [a["request"]["user"] for a in attempts if a["request"] and a["outcome"] != "cached"]
    assert sorted(exported) == sorted(call.user for call in recorded.calls[: len(exported)])
    assert "You read a question" in recorded.calls[len(exported)].system


def test_a_fallback_the_cache_and_a_retry_of_the_task(database, command):
    trace = command("trace", "again", "--json").json
    assert outcomes(trace)["extractor-1-3"] == [("openai:mock", "refusal"), ("openai:spare", "cached")]
    retry = trace["sections"][-1]
    redone = [job for stage in retry["sections"][0]["sections"] for job in stage["jobs"]]
    assert (retry["kind"], redone) == ("retry", ["extractor-1-4-r1"])


def test_a_cancelled_task_shows_its_abandoned_call_and_a_failed_one_its_cause(database, command):
    assert re.search(r"abandoned .* unconfirmed", line_of(command("trace", "cancelled").out, "extractor-1-1"))
    assert "failed  S1 empty.txt: empty:" in line_of(command("trace", "failed").out, "read-S1")


def test_a_thread_holds_its_turns_and_a_turn_its_tool_calls(database, command):
    tree = command("trace", "research").out
    steps = ("turn-Q1-1", "tool-Q1-1-1", "tool-Q1-1-1-1", "read-S1")
    assert [line_of(tree, job).index(job) for job in steps] == [9, 12, 15, 18]
    assert 'Thread Q1 "Who bought Alder Pumps?": answered "Birch Industries"' in tree
    said = {
        "tool-Q1-1-1-2": "failed .* http_error",
        "tool-Q1-2-1": "repeated .* the same as tool-Q1-1-1",
        "tool-Q1-3-2": "refused  shred .* unknown_tool",
        "tool-Q1-3-3": "failed .* tool_error: No luck",
        "tool-Q1-4-1": "done .* approved by ops",
        "tool-Q1-4-2": "denied .* denied by ops",
    }
    assert [job for job, words in said.items() if not re.search(words, line_of(tree, job))] == []


@pytest.mark.parametrize(("task", "states"), [("audit", {"sent", "retrying"}), ("research", {"sent", "waiting"})])
def test_a_task_can_be_traced_wherever_it_was_interrupted(database, command, task, states):
    running = json.dumps({"task_id": task, "state": "running"}).encode()
    database.execute("UPDATE keys SET value = ? WHERE grp = 'status' AND key = ?", (running, task))
    [(last,)], shown = database.execute("SELECT max(position) FROM logs WHERE name = ?", (task,)), set()
    for position in range(last, 1, -1):
        database.execute("DELETE FROM logs WHERE name = ? AND position = ?", (task, position))
        done = command("trace", task)
        assert (done.code, "State     interrupted" in done.out) == (0, True), done.err
        shown.update(re.findall(r"\d (\w+)", re.search(r"^Jobs .*", done.out, re.M)[0]))
    assert states <= shown


def test_silence_a_crash_and_a_late_answer_show_in_a_jobs_attempts(command):
    task = Scenario({"a.md": passages(2)})
    silent, late = task.until("extractor"), task.sent.pop(0)
    task.tell(task.failure(late))
    task.tell(task.reply(late))
    task.tell(Tick(), after=200)
    task.finish()
    store(task.log)
    assert outcomes(command("trace", "t", "--json").json)[late[0].id] == [(None, "crashed"), (None, "done")]
    assert re.search(rf"{silent[0].id}  done.*\n.*attempt 1  done, sent again 1 time", command("trace", "t").out)


def test_a_call_that_was_too_long_shows_as_split(command):
    def answer(request):
        return Reply(fault=Fault.OVERFLOW, tokens=Tokens()) if "[B]" in request.user else quiet(request)

    task = Scenario(
        {"a.md": "Rent was $5 million in 2023. Fuel was $7 million in 2023."}, answer=answer, model="local:m"
    )
    task.finish()
    store(task.log)
    jobs = {job["id"]: (job["state"], job["after"]) for job in command("trace", "t", "--json").json["jobs"]}
    assert (jobs["extractor-1-1"], jobs["extractor-1-1b"]) == (("split", None), ("done", "extractor-1-1"))


def test_a_source_that_no_job_read_is_named(command):
    opened = Scenario({}).log[0]
    source = ev.StoredSource(id="S1", name="https://a.test/?***", read_as="", url="https://a.test/?k=1")
    store([msgspec.structs.replace(opened, sources=(source,))])
    assert re.search(
        r"Progress  reading\nJobs      none\nUnread    S1 .* URL sources are off", command("trace", "t").out
    )


def test_ten_thousand_jobs_fit_on_a_screen_with_each_kind_of_failure(command):
    jobs = tuple(Job(id=f"extract-1-{n}", role="extractor", about=str(n)) for n in range(10_000))
    events = [Scenario({}).log[0], ev.RoundStarted(number=1, jobs=jobs)]
    for n, job in enumerate(jobs):
        ended = {"job": job.id, "role": job.role, "timing": ev.Timing(0.5, 9 if n == 4321 else 0.25), "verdicts": ()}
        failure = Failure(code="timeout" if n == 9876 else "crashed", message="It broke.")
        is_failed = n == 9876 or n % 10 == 0
        events.append(ev.JobSent(job=job.id, attempt=1, resend_at=9))
        events.append(ev.JobFailed(**ended, failure=failure, retry_at=None) if is_failed else ev.JobDone(**ended))
    store(events)
    tree = command("trace", "t").out
    assert len(tree.splitlines()) < 40
    assert "timeout" in line_of(tree, "extract-1-9876")
    assert "slowest" in line_of(tree, "extract-1-4321")
    assert "981 more like these" in tree
    assert re.search(r"^extractor +10,000 +1,001 +0 +1 +5,000.00 s +2,508.75 s", tree, re.M)


def test_the_stored_samples_are_traced_and_verified(own_home, command):
    own_home.mkdir()
    with closing(sqlite3.connect(own_home / "swarm.db")) as database:
        database.executescript((ROOT / "tests" / "data" / "format-1.sql").read_text(encoding="utf-8"))
    assert "State     interrupted" in command("trace", "halfway").out
    assert re.search(r"write-outline  dropped  unfunded", command("trace", "modelled").out)
    assert '"warranty claims"' in command("trace", "modelled", "--job", "extractor-1-1").out
    verified = [command("trace", task, "--verify", "--json").json for task in ("finished", "modelled")]
    assert [(v["problems"], v["result_checked"]) for v in verified] == [([], True)] * 2
    # This sample was made by cutting a finished task's log, and its status still counts all the jobs.
    assert "The log is cut short" in command("trace", "halfway", "--verify").out


@pytest.mark.parametrize(
    ("args", "words"),
    [
        (["nothing"], "There is no task nothing"),
        (["audit", "--job", "extractor-14"], "Did you mean extractor-1-4"),
        (["audit", "--fact", "zz"], "no fact whose id starts with 'zz'"),
        (["audit", "--fact", ""], "no fact whose id starts with ''"),
        (["audit", "--fact", "a", "--verify"], "only one of"),
    ],
)
def test_bad_input_gets_a_clear_error(database, command, args, words):
    done = command("trace", *args)
    assert (done.code, done.out, words in done.err) == (2, "", True), done.err


def test_an_error_inside_the_coordinator_is_shown_though_the_log_lacks_it(command, monkeypatch, tmp_path):
    monkeypatch.setattr("swarm.playbooks.reading.reading_jobs", lambda run: 1 / 0)
    (tmp_path / "a.md").write_text(passages(1))
    assert command("run", "a.md", "--id", "t").code == 4
    assert re.search(r"State     finished, failed.*\n +Internal error: ZeroDivisionError", command("trace", "t").out)
    found = command("trace", "t", "--verify", "--json").json
    assert (found["intact"], found["result_checked"]) == (True, False)
