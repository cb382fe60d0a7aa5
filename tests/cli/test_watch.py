"""`swarm run --watch`, as a process that is left running while its source is edited."""

import json
import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

DRAFT = "Costs rose {}% from $200 million to $220 million.\n\nSales rose {}% from $400 million to $500 million.\n"
SWARM = [sys.executable, "-P", "-m", "swarm"]


@contextmanager
def watching(*arguments):
    command = [*SWARM, "run", *arguments, "--watch", "--out", "out"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as process:
        try:
            yield process
        finally:
            process.kill()


def lines_until(process, words):
    lines = []
    for line in process.stdout:
        lines.append(line)
        if words in line:
            return "".join(lines)
    raise AssertionError(lines)


def save(path, text):
    """As editors do it."""
    Path("saving").write_text(text)
    Path("saving").replace(path)


def test_each_save_prints_what_is_new_and_what_is_mended():
    save("draft.md", DRAFT.format(30, 25))
    with watching("draft.md") as process:
        assert "30%" in lines_until(process, "Review")
        save("draft.md", DRAFT.format(10, 45))
        new = lines_until(process, "Mended")
        assert "New       1" in new
        assert "45%" in new
        assert "30%" in process.stdout.readline()
        save("draft.md", DRAFT.format(10, 55))
        assert "Mended" not in lines_until(process, "Changed   1")
        assert "still wrong" in process.stdout.readline()
        save("draft.md", "")
        assert "Mended" not in lines_until(process, "not audited")
        save("draft.md", DRAFT.format(10, 25))
        assert "no findings" in lines_until(process, "Mended")
        assert "55%" in process.stdout.readline()
        assert json.loads(Path("out/result.json").read_text())["findings"] == []
        save("draft.md", DRAFT.format(10, 25) + "\nThat is all.")
        lines_until(process, "nothing is new or mended")
        process.send_signal(signal.SIGINT)
        assert process.wait() == 130
    assert len(subprocess.check_output([*SWARM, "ls", "--json"]).splitlines()) <= 2


def test_a_file_that_is_added_to_a_folder_is_audited():
    Path("drafts").mkdir()
    save("drafts/a.md", DRAFT.format(10, 25))
    with watching("drafts", "--json") as process:
        assert json.loads(process.stdout.readline())["findings"] == []
        save("drafts/b.md", "Rents rose 70% from $300 million to $330 million.")
        assert len(json.loads(process.stdout.readline())["findings"]) == 1


def test_the_finding_of_a_file_that_is_removed_is_not_mended():
    Path("drafts").mkdir()
    save("drafts/a.md", DRAFT.format(30, 25))
    save("drafts/b.md", "Rents rose 10% from $300 million to $330 million.")
    with watching("drafts") as process:
        lines_until(process, "Review")
        Path("drafts/a.md").unlink()
        told = lines_until(process, "Removed   1")
        assert ("Not seen  1" in told, "Mended" in told) == (True, False)
        assert "a.md" in process.stdout.readline()


@pytest.mark.parametrize("arguments", [("a.md", "--each"), ("a.md", "--id", "x"), ("--question", "Why?")])
def test_what_cannot_be_watched_is_refused(arguments):
    save("a.md", DRAFT)
    done = subprocess.run([*SWARM, "run", *arguments, "--watch"], capture_output=True, text=True, check=False)
    assert (done.returncode, "--watch" in done.stderr) == (2, True)


def test_a_figure_that_the_sources_lack_is_named():
    save("source.md", "Net income was $14 million in 2024.")
    save("draft.md", "Our net income was $14 million in 2024.")
    with watching("draft.md", "--against", "source.md") as process:
        lines_until(process, "Review")
        save("draft.md", "Our net income was $14 million in 2024. We have 431 stores.")
        assert "nothing is new" not in lines_until(process, "not found: stores: 431")
