"""examples/inspection, run by the command in its systemd unit, with a scripted model."""

import json
import re
import shlex
import shutil
import sqlite3
import sys
import threading
from contextlib import ExitStack, closing
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import anyio
import pytest

from tests.deploy.shipped import run
from tests.playbooks.research.scripted import Script, kind_of, say, use
from tests.processes import PATIENCE, ROOT, Fleet, eventually, swarm, swarm_json
from tests.roles.tools.bench import Bench
from tests.stored import unpacked

EXAMPLE = ROOT / "examples" / "inspection"
SERVICE = (EXAMPLE / "swarm-inspection.service").read_text()
FIND, SAVE, TELL = "Which parts are below their minimum?", "Save the report.", "Tell the team."
PLAN = [
    {"id": "a", "question": FIND, "agent": "inspector"},
    {"id": "b", "question": SAVE, "agent": "writer", "after": ["a"]},
    {"id": "c", "question": TELL, "agent": "messenger", "after": ["a", "b"]},
]
LOW = "SELECT part, units AS units_in_stock FROM stock WHERE units < minimum"
MESSAGE = "Gaskets and shaft seals are low. See stock.md."


class Webhook(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.posts.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        self.send_response(self.server.status)
        self.end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture
def webhook(monkeypatch):
    with HTTPServer(("127.0.0.1", 0), Webhook) as server:
        server.posts, server.status = [], 200
        monkeypatch.setenv("INSPECTION_WEBHOOK_URL", f"http://127.0.0.1:{server.server_port}/hook-secret")
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def folder(tmp_path, monkeypatch):
    ignored = shutil.ignore_patterns("stock.db", "reports")
    monkeypatch.chdir(copy := shutil.copytree(EXAMPLE, tmp_path / "inspection", ignore=ignored))
    with closing(sqlite3.connect("stock.db")) as database:
        database.executescript(Path("stock.sql").read_text())
    return copy


def next_write(fleet, running, script, question):
    """It waits for the step first, since asking again and again would take the run's processor."""
    eventually(lambda: script.seen("turn", question) or running.poll() is not None)
    found = eventually(lambda: swarm_json("approve") or running.poll() is not None)
    assert running.poll() is None, fleet.log(running)
    [item] = found
    return item["task_id"], item["approval"]


def save_what_was_found(seen):
    lines = [f"- {part}: {units}\n" for part, units in re.findall(r"(Gaskets|Shaft seals) \| (\d+)", seen)]
    return [("documents__save", {"name": "stock.md", "text": "".join(dict.fromkeys(lines))})]


def test_it_inspects_writes_and_notifies_only_after_approval(folder, webhook, serving, tmp_path):
    def finding(seen):
        return {"answer": "Gaskets and Shaft seals", "evidence": re.findall(r"(?m)^(E\d+) .*(?:Gaskets|seals)", seen)}

    turns = {
        FIND: [use("database__tables"), use("database__query", sql=LOW), finding],
        SAVE: [save_what_was_found, say("stock.md was saved.", "was saved")],
        TELL: [use("notify__send", text=MESSAGE), say("It was sent.", "was sent")],
    }
    serving(script := Script(turns, plans=[PLAN]))
    command = shlex.split(re.search(r"(?m)^ExecStart=(.*)", SERVICE)[1].replace("${MODEL}", "openai:mock"))
    with ExitStack() as stack:
        running = (fleet := Fleet(tmp_path, stack)).start(*command[1:])
        task, save = next_write(fleet, running, script, SAVE)
        assert (save["tool"], Path("reports").exists()) == ("documents__save", False)
        assert swarm("approve", task, save["id"]).returncode == 0
        _, send = next_write(fleet, running, script, TELL)
        assert Path("reports/stock.md").read_text() == "- Gaskets: 35\n- Shaft seals: 12\n"
        assert (send["arguments"], webhook.posts) == ({"text": MESSAGE}, [])
        assert swarm("approve", task, send["id"]).returncode == 0
        assert running.wait(PATIENCE) == 0, fleet.log(running)
    assert webhook.posts == [{"text": MESSAGE}]
    [result] = swarm_json("resume", task)
    assert [action["status"] for action in result["actions"]][2:] == ["done", "done"]
    assert {"35", "12"} <= {fact["value"] for fact in result["facts"] if fact["id"] in result["cited"]}
    first = next(asked.tools for asked in script.asked if kind_of(asked) == "turn")
    assert ("database__query" in first, "notify__send" in first) == (True, False)
    assert not [path for path in (tmp_path / "home").rglob("*") if path.is_file() and b"hook-secret" in unpacked(path)]


@pytest.mark.anyio
async def test_its_servers_do_only_what_they_say(folder, webhook):
    async with anyio.create_task_group() as tasks:
        bench = Bench(folder / "tools", tasks)

        async def is_refused(tool, **arguments):
            return (await bench.call(tool, arguments, approved="write"))[0].is_error

        assert (await bench.box.list(None)).down == {}
        endless = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT i FROM n"
        for sql in ("DELETE FROM stock", "ATTACH 'new.db' AS new", "VACUUM INTO 'new.db'", "SELEC", endless):
            assert await is_refused("database__query", sql=sql)
        assert "| Gaskets | 35 |" in await bench.text("database__query", {"sql": LOW})
        assert not (folder / "new.db").exists()
        outside = await bench.failure("documents__save", {"name": "../a.md", "text": ""}, approved="write")
        assert outside.code == "bad_arguments"
        assert [await is_refused("documents__save", name="a.md", text=text) for text in "12"] == [False, True]
        webhook.status = 403
        assert await is_refused("notify__send", text="a")
        webhook.status = 504
        assert (await bench.failure("notify__send", {"text": "a"}, approved="write")).code == "unknown_outcome"
        tasks.cancel_scope.cancel()


def test_systemd_accepts_the_service_and_its_timer():
    Path("swarm-inspection.service").write_text(SERVICE.replace("/opt/swarm", sys.prefix))
    shutil.copy(EXAMPLE / "swarm-inspection.timer", ".")
    units = ("./swarm-inspection.service", "./swarm-inspection.timer")
    assert run("systemd-analyze", "verify", "--recursive-errors=no", *units) == ""
