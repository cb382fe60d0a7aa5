"""Imports point one way, and the command starts without the heavy libraries."""

import ast
import subprocess
import sys
from typing import get_args

import pytest

from swarm.coordinator.jobs import CallKind, CodeKind
from swarm.playbooks.kinds import CODE_JOBS, MODEL_CALLS
from swarm.roles import ROLES
from tests.processes import ROOT

MAY_IMPORT = {
    "state": {"state"},
    "config": {"config"},
    "bus": {"bus", "config"},
    "roles": {"roles", "state", "config"},
}
IO = {"anyio", "asyncio", "nats", "os", "random", "socket", "sqlite3", "subprocess", "time"}
# Inside swarm/, each imports only from those before it.
ORDER = [
    *("errors", "protocol", "coordinator", "playbooks", "memory", "metrics", "worker", "export", "runtime", "client"),
    *("history", "evaluation", "server", "api", "cli", "__init__", "__main__"),
]
PURE = ["state", "swarm/coordinator", "swarm/playbooks"]
PURE += [f"swarm/runtime/{name}.py" for name in ("rate_limiter", "holds", "fleet_budget")]


def imports(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"{path} has a relative import"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


@pytest.mark.parametrize("folder", MAY_IMPORT)
def test_a_folder_imports_only_from_those_below_it(folder):
    names = {name for path in (ROOT / folder).rglob("*.py") for name in imports(path)}
    used = {name.split(".")[1] for name in names if name.startswith("swarm.")}
    assert folder in used
    assert used <= MAY_IMPORT[folder]
    assert not {name.split(".")[0] for name in names} & MAY_IMPORT.keys()


def imported_by(part):
    paths = [path] if (path := ROOT / part).is_file() else list(path.rglob("*.py"))
    assert paths
    return {name for path in paths for name in imports(path)}


def test_each_part_of_swarm_imports_only_from_those_before_it():
    parts = {p.stem: p for p in (ROOT / "swarm").iterdir() if p.suffix == ".py" or (p / "__init__.py").exists()}
    assert parts.keys() - MAY_IMPORT.keys() == set(ORDER)
    for at, part in enumerate(ORDER):
        used = {name.split(".")[1] for name in imported_by(parts[part]) if name.startswith("swarm.")}
        assert used.isdisjoint(ORDER[at + 1 :]), part


def test_the_coordinators_core_imports_no_role():
    assert not [name for name in imported_by("swarm/coordinator") if name.startswith("swarm.roles")]


def test_every_kind_of_job_has_a_handler():
    assert MODEL_CALLS.keys() == set(get_args(CallKind))
    assert CODE_JOBS.keys() - set(ROLES) == set(get_args(CodeKind)) - {""}


@pytest.mark.parametrize("part", PURE)
def test_the_pure_parts_have_no_clock_and_no_io(part):
    assert not {name.split(".")[0] for name in imported_by(part)} & IO


def test_help_imports_no_sdk_or_document_library():
    done = subprocess.run([sys.executable, "-X", "importtime", "-m", "swarm", "--help"], capture_output=True, text=True)
    loaded = {line.rpartition("|")[2].strip().split(".")[0] for line in done.stderr.splitlines()}
    assert "typer" in loaded
    assert "submit" in done.stdout
    heavy = {
        "nats",
        "openai",
        "anthropic",
        "mcp",
        "pypdfium2",
        "lxml",
        "markdown_it",
        "chardet",
        "omegaconf",
    }
    assert not loaded & heavy


def test_a_command_that_runs_no_task_imports_neither_the_extractor_nor_the_verifier():
    done = subprocess.run([sys.executable, "-X", "importtime", "-m", "swarm", "ls"], capture_output=True, text=True)
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "swarm.client" in loaded
    assert not loaded & {"swarm.roles.extractor", "swarm.roles.verifier"}
