"""Real tasks are run once, and every test gets a copy of their store."""

import json
import os
import shutil
import sqlite3
from contextlib import closing
from types import SimpleNamespace

import anyio
import pytest
from typer.main import get_command

from swarm.cli import application
from swarm.config.loader import Config
from swarm.errors import SwarmError, UsageError
from tests.history.trace import recorded_logs

_SWARM, _CONFIGS = get_command(application()), {}


@pytest.fixture(scope="session")
def recorded(tmp_path_factory):
    home = tmp_path_factory.mktemp("recorded")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(home)
        patch.setenv("SWARM_HOME", str(home))
        return SimpleNamespace(home=home, **anyio.run(recorded_logs.record, home, patch))


@pytest.fixture
def database(recorded, own_home):
    own_home.mkdir()
    shutil.copy(recorded.home / "swarm.db", own_home)
    with closing(sqlite3.connect(own_home / "swarm.db", isolation_level=None)) as connection:
        yield connection


@pytest.fixture
def command(capsys, monkeypatch):
    """`swarm`, in this process. Loading the settings would be most of its cost, so that is done once for each login."""

    def config(**layers):
        login = tuple(item for item in os.environ.items() if item[0].startswith("NATS_"))
        return _CONFIGS.get(login) or _CONFIGS.setdefault(login, Config(**layers))

    monkeypatch.setattr("swarm.client.Config", config)

    def call(*args):
        error = ""
        try:
            code = _SWARM(list(args), standalone_mode=False) or 0
        except SwarmError as raised:
            code, error = 2 if isinstance(raised, UsageError) else 4, str(raised)
        out, err = capsys.readouterr()
        return SimpleNamespace(code=code, out=out, err=err + error, json=json.loads(out) if out[:1] == "{" else None)

    return call
