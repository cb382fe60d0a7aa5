"""Real tasks are run once, and every test gets a copy of their store."""

import json
import shutil
import sqlite3
from contextlib import closing
from types import SimpleNamespace

import anyio
import pytest

from swarm.cli import app
from swarm.errors import SwarmError, UsageError
from tests.trace import recording


@pytest.fixture(scope="session")
def recorded(tmp_path_factory):
    home = tmp_path_factory.mktemp("recorded")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(home)
        patch.setenv("SWARM_HOME", str(home))
        return SimpleNamespace(home=home, **anyio.run(recording.record, home, patch))


@pytest.fixture
def database(recorded, own_home):
    own_home.mkdir()
    shutil.copy(recorded.home / "swarm.db", own_home)
    with closing(sqlite3.connect(own_home / "swarm.db", isolation_level=None)) as connection:
        yield connection


@pytest.fixture
def command(capsys):
    """`swarm`, in this process."""

    def call(*args):
        error = ""
        try:
            code = app(list(args), standalone_mode=False) or 0
        except SwarmError as raised:
            code, error = 2 if isinstance(raised, UsageError) else 4, str(raised)
        out, err = capsys.readouterr()
        return SimpleNamespace(code=code, out=out, err=err + error, json=json.loads(out) if out[:1] == "{" else None)

    return call
