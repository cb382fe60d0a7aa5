"""The swarm replaces and removes only what it wrote."""

import os
from pathlib import Path

import pytest

import swarm
from swarm.export import manifest
from tests.export.saved_pages import TWO_SUMS, saved
from tests.processes import EXAMPLE, swarm_json
from tests.processes import swarm as command


def listed(folder="out"):
    return {str(path.relative_to(folder)) for path in Path(folder).rglob("*") if path.is_file()}


@pytest.mark.parametrize("name", ["config.yaml", "report.md", "result.json"])
def test_a_file_of_the_users_stops_the_run_before_any_work(name):
    Path("a.md").write_text(TWO_SUMS)
    Path(name).write_text("{}")
    done = command("run", "a.md", "--out", ".")
    assert (done.returncode, Path(name).read_text(), swarm_json("ls")) == (2, "{}", [])
    assert f"its {name} was not written by the swarm" in done.stderr


def test_a_smaller_task_leaves_nothing_of_the_earlier_one_and_all_of_the_users():
    Path("a.md").write_text(TWO_SUMS)
    swarm.run(["a.md", EXAMPLE], out="out", annotate=True)
    Path("out/mine.txt").write_text("kept")
    assert {"sources/S2.txt", "annotated/annual-report.pdf"} < listed()
    swarm.run("a.md", out="out")
    assert listed() == {*manifest.ALWAYS, manifest.NAME, "sources/S1.txt", "mine.txt"}


def test_a_copy_that_a_reviewer_has_written_in_is_neither_replaced_nor_removed():
    swarm.run(EXAMPLE, out="out", annotate=True)
    (copy := Path("out/annotated/annual-report.pdf")).write_bytes(replied := copy.read_bytes() + b"% a reply")
    with pytest.raises(swarm.UsageError, match=r"annual-report\.pdf was changed after"):
        swarm.run(EXAMPLE, out="out", annotate=True)
    saved({"a.md": TWO_SUMS})
    assert copy.read_bytes() == replied


def test_a_folder_that_has_no_manifest_is_known_by_its_result():
    saved({"a.md": TWO_SUMS, "b.md": "Sales were $5."})
    Path("out", manifest.NAME).unlink()
    saved({"a.md": TWO_SUMS})
    assert "sources/S2.txt" not in listed()
    Path("out", manifest.NAME).unlink()
    os.utime("out/report.md", (0, Path("out/report.md").stat().st_mtime + 3600))
    with pytest.raises(FileExistsError):
        saved({"a.md": TWO_SUMS})


def test_a_manifest_reaches_nothing_outside_its_folder():
    Path("mine.txt").write_text("")
    Path("out").mkdir()
    empty = "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"
    Path("out", manifest.NAME).write_text(f'{{"schema": 1, "files": {{"../mine.txt": ["{empty}"]}}}}')
    saved({"a.md": TWO_SUMS})
    assert Path("mine.txt").exists()


def test_a_folder_that_is_its_own_output_is_audited_without_the_output():
    Path("a.md").write_text(TWO_SUMS)
    os.environ["SWARM_HOME"] = str(Path(".home").resolve())  # The fixture puts it back.
    for _ in range(2):
        assert [source.name for source in swarm.run(".", out=".").sources] == ["a.md"]
