"""Records the runs that test_recorded.py replays: `python -m tests.history.replay.record`, in the project's folder.

Run it after a change that is meant to alter a result, once the failing test has shown only what was meant.
"""

import gzip
import json
import os
import shutil
import sqlite3
from contextlib import chdir, closing
from pathlib import Path
from tempfile import TemporaryDirectory

import swarm
from tests.mock_provider import MockProvider, rate_limit
from tests.playbooks.research.scripted import CODE_ONLY, Script, claim, say, use
from tests.playbooks.research.world import BUYER, QUESTION, REVENUE
from tests.processes import EXAMPLE, ROOT
from tests.roles.models.personas import labelling
from tests.web_server import page, serve

RUNS = ROOT / "tests" / "data" / "recorded-runs.sql.gz"
CHINESE = ROOT / "examples" / "annual-report-zh.md"


def in_code():
    options = {"fields": ["revenue 2025", "dividend yield 2019"], "overrides": ["dispatch.pages_per_job=1"]}
    swarm.run(shutil.copy(EXAMPLE, EXAMPLE.name), task_id="in-code", **options)


def with_a_model():
    good = labelling(A=("营业收入", "2025"))

    def answer(call):
        return {0: rate_limit(0), 1: "好的，以下是结果。"}.get(call.ordinal) or good(call)

    with MockProvider(answer) as provider:
        os.environ.update(provider.env)
        swarm.run(shutil.copy(CHINESE, CHINESE.name), model="anthropic:mock", task_id="with-a-model")


def research():
    with serve() as site:
        hits = [{"url": f"{site.url}/{path}", "title": path, "content": "Alder"} for path in ("sold", "gone")]
        site.pages |= {
            "/search": page(json.dumps({"results": hits}).encode(), content_type="application/json"),
            "/sold": page(b"Alder Pumps was bought by Birch Industries in March 2022.", content_type="text/plain"),
            "/results": page(b"Birch's revenue was $412.5 million in 2023.", content_type="text/plain"),
            "/notes.txt": page(b"Alder Pumps had 240 employees in 2021.", content_type="text/plain"),
        }
        turns = {
            BUYER: [use("web_search", query="Alder Pumps buyer"), say("Birch Industries", "was bought by")],
            REVENUE: [use("fetch", url=f"{site.url}/results"), say("$412.5 million", "$412.5")],
        }
        plan = [{"id": "a", "question": BUYER}, {"id": "b", "question": REVENUE, "after": ["a"]}]
        script = Script(turns, plans=[plan], answers=[claim("412.5", "| $412.5 million", unit="million USD")])
        tools = {"searxng": {"base_url": site.url}, "fetch": {"spacing_seconds": 0}}
        settings = {"roles": CODE_ONLY, "tools": tools, "urls": {"allow_hosts": ["127.0.0.1"]}}
        Path("research.yaml").write_text(json.dumps(settings))
        with MockProvider(script) as provider:
            os.environ.update(provider.env)
            options = {"answer": "short", "model": "openai:mock", "config": "research.yaml", "task_id": "research"}
            swarm.run(f"{site.url}/notes.txt", question=QUESTION, **options)


def restore(home, runs=RUNS):
    home.mkdir(exist_ok=True)
    with closing(sqlite3.connect(home / "swarm.db", isolation_level=None)) as database:
        database.executescript(gzip.decompress(runs.read_bytes()).decode())


if __name__ == "__main__":
    with TemporaryDirectory() as folder, chdir(folder):
        os.environ["SWARM_HOME"] = "home"
        for run in (in_code, with_a_model, research):
            run()
        with closing(sqlite3.connect("home/swarm.db")) as database:
            [(version,)] = database.execute("PRAGMA user_version")
            dump = "\n".join([*database.iterdump(), f"PRAGMA user_version = {version};"])
    RUNS.write_bytes(gzip.compress(dump.encode(), mtime=0))
