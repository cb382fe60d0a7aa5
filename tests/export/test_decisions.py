"""Decisions from one draft to the next: `swarm decide`, --baseline and the file between them."""

import json
import random
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from msgspec.structs import replace
from typer.testing import CliRunner

import swarm
from swarm.cli import application
from swarm.cli.display import summary
from swarm.cli.handlers.audit import exit_code
from swarm.cli.options import Level
from swarm.export.baseline import Baseline, read_baseline, update
from swarm.roles.summarizer.decisions import with_decisions
from swarm.state.decisions import Decision
from tests.coordinator.scenario import Scenario
from tests.processes import ROOT

SAMPLE = ROOT / "tests" / "data" / "decisions-1.json"
TABLE = "| Staff | 2023 |\n|---|---|\n| Drivers | 30 |\n| Packers | 12 |\n| Total | 45 |\n"
CONFLICT = "Revenue was $4.2 million in 2023.\n\nRevenue was $4.8 million in 2023.\n"


def command(*args):
    """Its exit code, and its output or its refusal."""
    done = CliRunner().invoke(application(), list(args))
    if isinstance(done.exception, swarm.UsageError):
        return 2, str(done.exception)
    assert done.exception is None or isinstance(done.exception, SystemExit), done.exception
    return done.exit_code, done.stdout


def decided(path="decisions.json"):
    return [(entry["verdict"], entry["note"]) for entry in json.loads(Path(path).read_text())["decisions"]]


def test_decisions_go_from_one_draft_to_the_next():
    Path("draft.md").write_text(f"{CONFLICT}\n{TABLE}")
    code, shown = command("run", "draft.md", "--id", "one", "--fail-on", "error")
    conflict, total = (json.loads(line)["id"] for line in command("decide", "one", "--json")[1].splitlines())
    assert (code, f"[{total[:8]}]" in shown, Path("decisions.json").exists()) == (1, True, False)

    for args, cause in [
        ([total, "ffff", "--dismiss"], "no finding 'ffff'"),
        ([total[:1], "--dismiss"], "at least 4"),
        (["--dismiss"], "Name a finding"),
        ([total, "--dismiss", "--confirm"], "only one"),
        ([total, "--note", "x", "--clear"], "keeps the note"),
        ([total, "--dismiss", "--baseline", "no/d.json"], "Cannot write"),
        ([total, "--dismiss", "--baseline", "draft.md"], "not valid JSON"),
    ]:
        code, said = command("decide", "one", *args)
        assert (code, cause in said, Path("decisions.json").exists()) == (2, True, False)

    command("decide", "one", total[:4].upper(), "--dismiss", "--note", "Temps | <b>\x1b[2J")
    command("decide", "one", conflict, "--confirm")
    command("decide", "one", total, "--dismiss")
    assert decided() == [("confirmed", ""), ("dismissed", "Temps | <b>\x1b[2J")]
    assert command("resume", "one", "--baseline", "decisions.json", "--fail-on", "error")[0] == 1

    Path("draft.md").write_text(f"# Second draft\n\n{TABLE}\nRevenue was $4.2 million in 2023.\n")
    code, shown = command("run", "draft.md", "--id", "two", "--baseline=decisions.json", "--fail-on=warning", "--out=o")
    heads = [line.split()[:2] for line in shown.splitlines() if line.startswith(("New", "Conf", "Dism", "Gone"))]
    assert (code, heads, "\x1b" in shown) == (0, [["New", "none"], ["Dismissed", "1"], ["Gone", "1"]], False)
    assert json.loads(Path("o/result.json").read_text())["findings"][0]["decision"]["verdict"] == "dismissed"
    report = Path("o/report.md").read_text()
    assert report.split("\n\n")[2].startswith("**0 errors, 0 warnings.**")
    assert "dismissed 1 of the 1 findings" in report.split("\n\n")[3]
    assert r"| 1 | dismissed | Temps \| &lt;b&gt;" in report
    assert json.loads(command("resume", "two", "--json")[1])["findings"][0]["decision"] is None

    assert f"{conflict}  gone" in command("decide", "two")[1]
    command("decide", "two", conflict[:6], "--clear")
    assert [verdict for verdict, _ in decided()] == ["dismissed"]


def test_a_finding_is_not_called_gone_where_nothing_looked_and_a_folder_and_a_short_id_will_do():
    Path("draft.md").write_text(TABLE)
    [finding] = swarm.run("draft.md", out="one").findings
    Path("decisions.json").write_text(json.dumps({"decisions": [{"finding": finding.id[:8], "verdict": "dismissed"}]}))
    assert command("decide", "one")[1].split()[:3] == [finding.id, finding.severity, "dismissed"]
    shown = command("run", "missing.md", "--baseline", "decisions.json")[1]
    assert ("Gone" in shown, "Unknown   1 decided finding not seen" in shown) == (False, True)


def test_a_note_stands_without_a_verdict_and_outlasts_one():
    Path("draft.md").write_text(TABLE)
    [finding] = swarm.run("draft.md", out="one").findings
    for options, verdict, note in (
        (["--note", "Ask"], None, "Ask"),
        (["--confirm"], "confirmed", "Ask"),
        (["--note", "Asked"], "confirmed", "Asked"),
        (["--clear"], None, "Asked"),
        (["--note", ""], None, None),
    ):
        command("decide", "one", finding.id, *options)
        now = json.loads(command("decide", "one", "--json")[1])
        assert ((now["decision"] or {}).get("verdict"), (now["decision"] or now["note"] or {}).get("note")) == (
            verdict,
            note,
        )


def test_an_answer_shows_its_disputed_figures():
    Path("a.md").write_text(CONFLICT)
    shown = command("run", "a.md", "--question", "What was revenue in 2023?")[1]
    assert ("Answer    from 2 facts, 2 disputed" in shown, shown.count("- disputed: Revenue")) == (True, 2)


def test_tasks_for_each_file_share_a_baseline_that_lies_among_them():
    Path("drafts").mkdir()
    files = {"a.md": TABLE, "b.md": "Revenue was $4.2 million.", "decisions.json": "", "mine.json": SAMPLE.read_text()}
    for name, text in files.items():
        Path("drafts", name).write_text(text)
    code, shown = command("run", "--each", "drafts", "--baseline", "drafts/mine.json", "--fail-on", "error")
    assert (code, shown.count("Task "), shown.count("Gone ")) == (0, 2, 1)
    assert shown.splitlines()[-2].startswith("Gone      1 ")


def test_python_takes_a_baseline_and_checks_it_before_any_work(own_home):
    Path("a.md").write_text(TABLE)
    with pytest.raises(swarm.UsageError, match="No such file"):
        swarm.run("a.md", baseline="missing.json")
    assert command("run", "a.md", "--baseline", "a.md")[0] == command("submit", "a.md", "--baseline", "a.md")[0] == 2
    assert not own_home.exists()
    assert swarm.run("a.md", baseline=SAMPLE).findings[0].decision.note.endswith("含临时工。")


def test_a_dismissed_error_fills_no_required_field():
    result = Scenario({"a.md": CONFLICT}, ["revenue 2023"]).finish()
    known = Baseline([Decision(finding=result.findings[0].id, verdict="dismissed")])
    assert exit_code(known.applied(result), Level.ERROR) == 3
    assert '"revenue 2023" stays disputed' in "".join(summary(known.applied(result), Path(), known))


@pytest.mark.parametrize(
    ("verdict", "then", "now", "holds"),
    [
        ("dismissed", "warning", "error", False),
        ("dismissed", "error", "warning", True),
        ("confirmed", "warning", "error", True),
    ],
)
def test_a_dismissal_lapses_when_its_warning_becomes_an_error(verdict, then, now, holds):
    result = Scenario({"a.md": TABLE}).finish()
    known = Baseline([Decision(finding=result.findings[0].id, verdict=verdict, severity=then)])
    result = known.applied(replace(result, findings=(replace(result.findings[0], severity=now),)))
    assert (result.findings[0].decision is not None, known.gone(result.findings)) == (holds, [])
    assert ("while it was only a warning" in "".join(summary(result, Path(), known))) != holds


def test_a_report_in_chinese_gets_its_decisions_in_chinese():
    run = Scenario({"a.md": TABLE}, report={"language": "zh"})
    result = read_baseline(SAMPLE).applied(run.finish())
    assert "## 审核决定" in with_decisions(run.run.report.markdown, result)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_as_people_save_it_reads_the_same(encoding):
    typed = SAMPLE.read_text(encoding="utf-8").replace("confirmed", "Confirmed ").replace("abcdef", "ABCDEF")
    Path("d.json").write_text(typed, encoding=encoding, newline="\r\n")
    assert read_baseline("d.json").gone([]) == read_baseline(SAMPLE).gone([])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "not valid JSON"),
        (b"[" * 100_000, "not valid JSON"),
        (b'{"schema": 1, "findings": []}', "missing required field `decisions`"),
        (b'{"schema": 2, "decisions": {}}', "schema 2"),
        (b'{"decisions": [{"finding": "a", "verdict": "maybe"}]}', r"'maybe' - at `\$.decisions\[0\].verdict`"),
        (b'{"decisions": [{"finding": "a", "verdict": "dismissed", "note": "caf\xe9"}]}', "UTF-8"),
        (
            b'{"decisions": [{"finding": "a", "verdict": "dismissed"}, {"finding": "A", "verdict": "confirmed"}]}',
            "both",
        ),
    ],
    ids=range(7),
)
def test_a_bad_file_is_refused_with_its_cause_and_left_alone(content, cause):
    Path("d.json").write_bytes(content)
    with pytest.raises(swarm.UsageError, match=cause):
        update(Path("d.json"), {"a"})
    assert Path("d.json").read_bytes() == content


def test_damage_to_the_file_gives_decisions_or_a_refusal():
    rng, outcomes = random.Random(0), set()
    for _ in range(300):
        data = bytearray(SAMPLE.read_bytes())
        at = rng.randrange(len(data))
        data[at : at + rng.randrange(12)] = rng.choice(
            [b"", b"null", b"[]", b"1e999", b"\\ud800", b"\xff", b'"', b"{}"]
        )
        Path("d.json").write_bytes(data)
        try:
            outcomes.add(type(read_baseline("d.json")))
        except swarm.UsageError:
            outcomes.add(None)
    assert outcomes == {Baseline, None}


def test_writers_at_once_lose_nothing_that_the_file_holds():
    theirs = {"finding": "0", "verdict": "confirmed", "by": "Ada"}
    Path("real.json").write_text(json.dumps({"project": "Q3", "decisions": [theirs]}))
    Path("real.json").chmod(0o640)
    Path("d.json").symlink_to("real.json")
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda n: update(Path("d.json"), {n}, [Decision(finding=n, verdict="dismissed")]), "abcdefgh"))
    content = json.loads(Path("real.json").read_text())
    assert (content["project"], content["decisions"][0], len(content["decisions"])) == ("Q3", theirs, 9)
    assert (Path("real.json").stat().st_mode & 0o777, len(list(Path().iterdir()))) == (0o640, 2)
