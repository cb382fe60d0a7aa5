"""A task's output folder, from the pure coordinator."""

from pathlib import Path

from msgspec.structs import replace

from swarm.export import folder
from swarm.export.baseline import Baseline
from swarm.runtime.status import files_of
from tests.coordinator.scenario import Scenario

TWO_SUMS = (
    "# Depots\n\n| | 2023 | 2022 |\n|---|---|---|\n| Tools | 30 | 20 |\n| Toys | 12 | 11 |\n| Total | 52 | 38 |\n"
)


def saved(task, *, decisions=(), crops=None, saved_at=None, **changed):
    """`task` is a Scenario or its sources. `changed` replaces parts of its Files."""
    task = task if isinstance(task, Scenario) else Scenario(task)
    known = Baseline(decisions, saved_at=saved_at)
    result = known.applied(task.finish())
    files = replace(files_of(task.run), **changed)
    folder.save(Path("out"), result, files, task.library.documents, crops, decisions=known.carried(result))
    return result
