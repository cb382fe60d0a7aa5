"""examples/node, on the official Node.js client, against a fleet that has no summarizer."""

import json
import re
import shutil
import subprocess
from itertools import product
from pathlib import Path
from string import ascii_lowercase

import nats
import pytest

from tests.processes import EXAMPLE, PATIENCE, ROOT, eventually, lacking, swarm, swarm_json

pytestmark = pytest.mark.anyio
MEGABYTE = 2**20
NO_REGISTRY = r"code (ENOTFOUND|EAI_AGAIN|ECONN\w+|E\w+UNREACH|\w*TIME\w*OUT|ENOTCACHED|E50\d)"


@pytest.fixture(scope="session")
def scripts(tmp_path_factory):
    if not (shutil.which("node") and shutil.which("npm")):
        lacking("Install node and npm.")
    folder = tmp_path_factory.mktemp("node")
    shutil.copytree(ROOT / "examples/node", folder, ignore=shutil.ignore_patterns("node_modules"), dirs_exist_ok=True)
    options = ["--ignore-scripts", "--no-audit", "--no-fund", "--fetch-retries=0", "--fetch-timeout=30000"]
    done = subprocess.run(["npm", "install", *options], cwd=folder, capture_output=True, text=True)
    if done.returncode and re.search(NO_REGISTRY, done.stderr):
        lacking(f"npm cannot reach a registry: {done.stderr}")
    assert done.returncode == 0, done.stderr
    return folder


@pytest.fixture
def summarizer(scripts, fleet):
    fleet.ready("coordinator")
    fleet.start("worker", "--role", "reader,extractor,verifier,aligner")
    with subprocess.Popen(["node", scripts / "summarizer.js"]) as process:
        yield process
        process.kill()


def submit(scripts, *args):
    return subprocess.run(["node", scripts / "submit.js", *args], capture_output=True, text=True, timeout=PATIENCE)


def answer(scripts, *args):
    done = submit(scripts, *args)
    assert (done.returncode, done.stderr) == (0, "")
    printed = json.loads(done.stdout)
    return printed["result"], printed["report"]


def large_files():
    """Blobs are handled without a library's object store, so more than a message's worth must go each way."""
    names = product(ascii_lowercase, repeat=2)
    rows = (f"Depot {a}{b}x,{n + 100},{n + 900},{n + 1700},{n + 2500}" for n, (a, b) in enumerate(names))
    Path("long.csv").write_text("\n".join(["Tonnes,2020,2021,2022,2023", *rows]))
    Path("padded.html").write_text(f"<!-- {'x' * 2 * MEGABYTE} --><p>Rent was $7 million in 2023.</p>")
    return "long.csv", "padded.html"


def summarizers():
    return [member["pid"] for member in swarm_json("workers") if "summarizer" in member["roles"]]


async def test_node_submits_tasks_and_writes_their_reports(scripts, summarizer, nats_server):
    assert eventually(summarizers) == [summarizer.pid]

    text = "Net sales were €4.2 million in 2023."
    result, report = answer(scripts, EXAMPLE, "--text", text, "--field", "net sales 2023")
    assert (result["stop"], result["gaps"], len(result["findings"])) == ("goal_met", [], 3)
    assert report.startswith("# Plain report")
    assert f'## Required fields\n\n- Net sales, 2023: "{text}" ([S1], unchecked)' in report
    assert all(finding["message"] in report for finding in result["findings"])
    assert result["cited"][:1] == result["fields"][0]["facts"]

    large, report = answer(scripts, *large_files(), "--field", "rent 2023")
    assert (large["stop"], large["gaps"]) == ("goal_met", [])
    assert len(json.dumps(large, separators=(",", ":"))) > MEGABYTE
    assert '"Rent was $7 million in 2023." ([S2], unchecked)' in report

    async with await nats.connect(nats_server.url) as connection:
        manager = connection.jsm()
        assert (await manager.stream_info("OBJ_swarm_blobs")).state.bytes > 3 * MEGABYTE
        assert swarm("rm", result["task_id"], large["task_id"]).returncode == 0
        assert (await manager.stream_info("OBJ_swarm_blobs")).state.messages == 0

    refused = submit(scripts)
    assert (refused.returncode, refused.stderr.split(":")[0]) == (1, "invalid_task")

    summarizer.terminate()
    assert summarizer.wait(PATIENCE) == 0
    assert summarizers() == []
