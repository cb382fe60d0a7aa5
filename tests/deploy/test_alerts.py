"""Each shipped alert fires in a real Prometheus under its real fault. Only the minutes that it waits are cut."""

import os
import re
import time
from pathlib import Path

import pytest

from tests import mock_provider as mock
from tests.deploy.shipped import DEPLOY, alerts
from tests.processes import eventually, free_port, passages, swarm, swarm_json
from tests.roles.models.personas import quiet

slow = pytest.mark.skipif(not os.environ.get("SLOW_ALERTS"), reason="It takes a minute. `make alerts` runs it.")


@pytest.fixture
def watching(scraping):
    """Gives a function that makes a fault, and waits for alerts that did not fire before it."""
    text = (DEPLOY / "prometheus/alerts.yml").read_text()
    Path("rules.yml").write_text(re.sub(r"(_seconds\) >) \d+", r"\1 5", re.sub(r"for: \w+", "for: 1s", text)))

    def start(*ports):
        ask = scraping(ports, Path("rules.yml").resolve())

        def firing():
            return {series["metric"]["alertname"] for series in ask('ALERTS{alertstate="firing"}')}

        def expect(fault, *names):
            assert firing().isdisjoint(names)
            fault()
            eventually(lambda: firing().issuperset(names))

        return expect

    return start


def submit(*names, units=1):
    for name in names:
        Path(f"{name}.md").write_text(passages(units, 100 * ord(name)))
    assert swarm("submit", "--each", *(f"{name}.md" for name in names)).returncode == 0


def test_every_alert_has_its_fault_here():
    assert set(re.findall(r"Swarm[A-Z]\w+", Path(__file__).read_text())) == alerts().keys()


def test_missing_workers_a_filling_store_and_a_dead_bus(serve, processes, watching, monkeypatch):
    Path("small.conf").write_text("jetstream {store_dir: $NATS_STORE, max_file_store: 200MB}")
    server, port = serve("small.conf"), free_port()
    monkeypatch.setenv("NATS_URL", server.url)
    small = ("fleet.max_running_tasks=1", "fleet.max_waiting_tasks=2", "nats.max_bytes=20000000")
    coordinator = processes.ready("coordinator", "--metrics-port", port, *(f"--set={item}" for item in small))
    worker = processes.ready("worker", "--role", "all")
    expect = watching(port)
    expect(worker.terminate, "SwarmRoleHasNoWorker")
    expect(lambda: submit("a"), "SwarmQueueStuck", "SwarmNoProgress")
    expect(lambda: submit("b", "c"), "SwarmIntakeNearlyFull")
    expect(lambda: processes.start("worker", "--role", "all"), "SwarmQueueWaitHigh")
    Path("large.pdf").write_bytes(os.urandom(7_700_000))
    expect(lambda: swarm("submit", "large.pdf"), "SwarmStorageFilling")
    expect(server.kill, "SwarmBusDown", "SwarmShardsUnheld")
    expect(coordinator.kill, "SwarmNoCoordinator")


@slow
def test_bad_files_a_failing_model_and_a_spent_day(fleet, serving, watching):
    provider, port = serving(lambda call: mock.bad_key()), free_port()
    limits = ("fleet.daily_tokens=30000", "roles.extractor.timeout_seconds=2", "steps=[{role: extractor}]")
    options = ("--model", "openai:mock", "--metrics-port", port, *(f"--set={item}" for item in limits))
    fleet.ready("coordinator", *options, constants={"swarm.runtime.holds:PROBE_SECONDS": 0.3})
    fleet.ready("worker", "--role", "all")
    expect = watching(port)
    Path("bad.pdf").write_bytes(b"%PDF-1.4 and no more")
    expect(lambda: swarm_json("submit", "bad.pdf"), "SwarmJobsFailing", "SwarmTasksCutShort")
    expect(lambda: submit("a", units=40), "SwarmTasksHeld", "SwarmModelCallsFailing")
    expect(lambda: swarm("pause"), "SwarmStillPaused")
    provider.answer = lambda call: time.sleep(3 * (call.ordinal % 2)) or quiet(call)
    expect(lambda: swarm("pause", "--off"), "SwarmTokensUnconfirmed", "SwarmDailyCeilingNear")


@slow
def test_coordinators_that_die(fleet, watching):
    fleet.ready("coordinator", "--metrics-port", port := free_port())

    def kill_three():
        for _ in range(3):
            other = fleet.ready("coordinator")
            eventually(lambda: [len(member["shards"]) for member in swarm_json("workers")] == [8, 8])
            other.kill()
            eventually(lambda: [len(member["shards"]) for member in swarm_json("workers")] == [16])

    watching(port)(kill_three, "SwarmCoordinatorsKeepDying")
