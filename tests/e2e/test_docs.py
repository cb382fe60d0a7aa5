"""What the manual shows and lists is what the product does."""

import re
import subprocess
import sys
from pathlib import Path

from prometheus_client import CollectorRegistry

from swarm.config.checking import keys
from swarm.config.loader import Config
from swarm.config.settings import Settings
from swarm.metrics.coordinator import CoordinatorMetrics
from swarm.metrics.worker import WorkerMetrics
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
    tables = "".join(path.read_text(encoding="utf-8") for path in (ROOT / "docs").glob("*.md"))
    rows = "".join(re.findall(r"^\| Key \|.*\n((?:\|.*\n)+)", tables, re.MULTILINE))
    assert sorted(re.findall(r"^\| `([\w.<>]+)` \|", rows, re.MULTILINE)) == sorted(keys())


def test_the_config_examples_load():
    examples = re.findall(
        r"```yaml\n(.*?)```", page("usage.md") + page("models.md") + page("extending.md") + page("checks.md"), re.DOTALL
    )
    for example in examples:
        Path("example.yaml").write_text(example)
        assert Config(file=Path("example.yaml")).settings != Settings() or example.startswith("steps:")
    assert len(examples) >= 4


def test_the_protocol_names_every_field_of_every_message():
    named = set(re.findall(r'[`"](\w+)[`"]', page("protocol.md")))
    assert {
        name for kind in (JobMessage, ResultMessage, TaskStatus, Result) for name in kind.__struct_fields__
    } <= named


def test_the_manual_lists_exactly_the_metrics():
    registry = CollectorRegistry()
    CoordinatorMetrics(Settings(), registry)
    WorkerMetrics(["reader"], registry)
    names = {f"{metric.name}_total" if metric.type == "counter" else metric.name for metric in registry.collect()}
    assert set(re.findall(r"`(swarm_\w+)`", page("operations.md"))) == names
