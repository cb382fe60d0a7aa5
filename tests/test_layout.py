"""Imports point one way, and the command starts without the heavy libraries."""

import ast
import subprocess
import sys

import pytest

from tests.processes import ROOT

MAY_IMPORT = {
    "state": {"state"},
    "config": {"config"},
    "bus": {"bus", "config"},
    "roles": {"roles", "state", "config"},
}
IO = {"anyio", "asyncio", "nats", "os", "random", "socket", "sqlite3", "subprocess", "time"}
PURE_CORE = [
    *("decide", "run", "audit", "outcome", "gaps", "events", "jobs", "library", "steps", "proposals", "summary"),
    *("asks", "calls", "calling", "recovery", "throttle", "holds", "shares"),
]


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


def test_state_and_the_coordinators_core_have_no_clock_and_no_io():
    paths = [*(ROOT / "state").rglob("*.py"), *(ROOT / "swarm" / "coordinator" / f"{name}.py" for name in PURE_CORE)]
    paths += (ROOT / "swarm" / "coordinator" / "research").glob("*.py")
    assert not {(path.name, name) for path in paths for name in imports(path) if name.split(".")[0] in IO}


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
