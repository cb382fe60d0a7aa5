"""What the manual lists is what the product has."""

import re

import pytest
from prometheus_client import CollectorRegistry

from docs import reference
from swarm.config.settings import Settings
from swarm.config.tool_files import ToolFile
from swarm.config.validation import keys
from swarm.metrics.coordinator import CoordinatorMetrics
from swarm.metrics.server import Health
from swarm.metrics.worker import WorkerMetrics
from swarm.protocol import Files, JobMessage, ResultMessage, TaskStatus
from swarm.state.checks import Finding
from swarm.state.result import Result
from tests.docs.pages import text_of


@pytest.mark.parametrize("name", reference.pages())
def test_a_generated_page_is_not_stale(name):
    assert text_of(f"docs/{name}") == reference.pages()[name], "Run `make docs`."


def test_every_setting_has_its_meaning():
    rows = re.findall(r"(?m)^\| `([\w.<>]+)(?:\[\].*?)?` \|.*\| (.*) \|$", reference.pages()["settings.md"])
    assert {*keys(), *ToolFile.__struct_fields__} <= {key for key, _ in rows}
    assert [key for key, meaning in rows if not meaning] == []


def test_the_protocol_names_every_field_of_every_message():
    named = set(re.findall(r'[`"](\w+)[`"]', text_of("docs/protocol.md")))
    assert {
        name
        for kind in (JobMessage, ResultMessage, TaskStatus, Result, Finding, Files)
        for name in kind.__struct_fields__
    } <= named


def test_the_manual_lists_exactly_the_metrics():
    registry = CollectorRegistry()
    CoordinatorMetrics(Settings(), registry)
    WorkerMetrics(["reader"], registry)
    Health().register(registry)
    names = {f"{metric.name}_total" if metric.type == "counter" else metric.name for metric in registry.collect()}
    assert set(re.findall(r"`(swarm_\w+)`", text_of("docs/operations.md"))) == names
