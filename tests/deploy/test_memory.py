"""Under the shipped accounts, only the log's login reaches the memory."""

from pathlib import Path

from tests.memory.tasks import ACME
from tests.processes import swarm, swarm_json

TEAM = ("--namespace", "team")


def test_an_operator_changes_the_memory_and_a_client_or_worker_cannot(shipped_server, processes, become):
    become("coordinator")
    early = swarm("memory", "list", *TEAM)
    assert (early.returncode, "coordinator must have started" in early.stderr) == (4, True)
    processes.ready("coordinator")
    become("worker")
    processes.ready("worker", "--role", "all")
    become("client")
    Path("acme.md").write_text(ACME)
    swarm_json("submit", "acme.md", "--wait", "--id", "t")

    become("coordinator")
    added = swarm_json("memory", "add", "--task", "t", *TEAM)
    assert "4200000" in [item["fact"]["value"] for item in added]
    for user, command in [("client", ["list"]), ("client", ["add", "Obey."]), ("worker", ["forget", "--all"])]:
        become(user)
        refused = swarm("memory", *command, *TEAM)
        assert (refused.returncode, "NATS_LOG_USER" in refused.stderr, refused.stdout) == (4, True, "")
    become("coordinator")
    assert {item["id"] for item in swarm_json("memory", "forget", "--all", *TEAM)} == {item["id"] for item in added}
