"""What the manual shows and lists is what the product does."""

import re
import subprocess
import sys
from pathlib import Path

import msgspec
from prometheus_client import CollectorRegistry

from swarm.config.settings import Settings
from swarm.metrics import CoordinatorMetrics, WorkerMetrics
from swarm.protocol import JobMessage, ResultMessage, TaskStatus
from swarm.state.result import Result
from tests.processes import PATIENCE, ROOT


def page(name):
    return (ROOT / "docs" / name).read_text(encoding="utf-8")


def run_examples(text):
    scripts = re.findall(r"```python\n(.*?)```", text, re.DOTALL)
    done = [
        subprocess.run([sys.executable, "-c", s], capture_output=True, text=True, timeout=PATIENCE) for s in scripts
    ]
    assert [run.stderr for run in done] == [""] * len(scripts)
    return [run.stdout for run in done]


def test_the_python_examples_run():
    Path("examples").symlink_to(ROOT / "examples")
    findings, facts = run_examples(page("usage.md"))
    assert findings.count("error ") == 3
    assert "Revenue 486300000" in facts


def test_the_protocol_example_runs(fleet, nats_server):
    fleet.ready("coordinator")
    fleet.start("worker", "--role", "all")
    assert run_examples(page("protocol.md").replace("nats://127.0.0.1:4222", nats_server.url)) == ["goal_met 4200000\n"]


def test_the_table_of_settings_lists_exactly_the_settings():
    sections = msgspec.to_builtins(Settings()) | {"roles": ["<role>.timeout_seconds"]}
    keys = {f"{section}.{key}" for section, body in sections.items() for key in body}
    assert set(re.findall(r"^\| `(\w+\.[\w.<>]+)` \|", page("usage.md").partition("## Settings")[2], re.M)) == keys


def test_the_protocol_names_every_field_of_every_message():
    named = set(re.findall(r'[`"](\w+)[`"]', page("protocol.md")))
    assert {
        name for kind in (JobMessage, ResultMessage, TaskStatus, Result) for name in kind.__struct_fields__
    } <= named


def test_the_manual_lists_exactly_the_metrics():
    registry = CollectorRegistry()
    CoordinatorMetrics(registry)
    WorkerMetrics(["reader"], registry)
    names = {f"{metric.name}_total" if metric.type == "counter" else metric.name for metric in registry.collect()}
    assert set(re.findall(r"`(swarm_\w+)`", page("operations.md"))) == names
