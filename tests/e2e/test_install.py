"""A wheel and a git URL each install a command that works from another folder, beside a user's own modules.

The dependencies are borrowed from the environment that runs the tests, so nothing is downloaded.
"""

import json
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

from tests.deploy.shipped import program
from tests.processes import EXAMPLE, ROOT

FOLDERS = ["swarm", "roles", "bus", "state", "config"]
PIP = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"]
SCRIPT = """
import config, state, swarm, swarm.state.gate, sys
result = swarm.run(sys.argv[1], profile="quick")
print(config.MINE, state.MINE, swarm.state.gate.__file__.startswith(sys.prefix), result.stop)
"""


def call(*command, **options):
    return subprocess.run([*map(str, command)], check=True, stdout=subprocess.PIPE, text=True, **options).stdout


def checkout():
    for folder in FOLDERS:
        shutil.copytree(ROOT / folder, Path("checkout", folder), symlinks=True)
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, "checkout")
    return Path("checkout").resolve()


def as_wheel():
    call(*PIP, "wheel", "--no-deps", "--no-build-isolation", "--wheel-dir", "dist", checkout())
    return next(Path("dist").glob("*.whl"))


def as_git_url():
    program("git")
    folder = checkout()
    for words in (
        ["init"],
        ["add", "."],
        ["-c", "user.name=test", "-c", "user.email=test@localhost", "commit", "-m", "x"],
    ):
        call("git", *words, "--quiet" if words[0] != "add" else "--all", cwd=folder)
    return f"git+{folder.as_uri()}"


@pytest.mark.parametrize("package", [as_wheel, as_git_url])
def test_an_install_runs_the_job_beside_a_users_state_and_config(package, tmp_path, monkeypatch):
    monkeypatch.delenv("PYTHONPATH", raising=False)  # It may lead to the checkout.
    prefix = tmp_path / "env"
    venv.create(prefix, symlinks=True)
    [site] = prefix.glob("lib/*/site-packages")
    (site / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    call(
        prefix / "bin/python", *PIP[1:], "install", "--no-deps", "--no-build-isolation", "--ignore-installed", package()
    )
    assert {path.name for path in site.iterdir() if path.is_dir() and "-" not in path.name} == {"swarm"}

    shutil.rmtree("checkout")
    Path("work").mkdir()
    for name in ("state", "config"):
        Path("work", f"{name}.py").write_text(f"MINE = 'my-{name}'\n")
    Path("work/script.py").write_text(SCRIPT)
    assert json.loads(call(prefix / "bin/swarm", "run", EXAMPLE, "--json", cwd="work"))["findings"]
    assert call(prefix / "bin/python", "script.py", EXAMPLE, cwd="work") == "my-config my-state True goal_met\n"
