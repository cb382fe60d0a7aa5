"""Traces from a real NATS server."""

import json

import anyio
import nats
import pytest

from swarm.config.loader import Config
from swarm.runtime.backend import open_bus
from tests.deploy.conftest import become, serve, shipped_server, stack  # noqa: F401
from tests.deploy.shipped import PASSWORDS
from tests.processes import ROOT


def test_the_stored_streams_are_traced_and_a_deleted_message_is_found(nats_server, monkeypatch, command):
    async def fill():
        async with open_bus(Config().settings, "coordinator"), await nats.connect(nats_server.url) as connection:
            for line in (ROOT / "tests" / "data" / "streams-1.jsonl").read_text(encoding="utf-8").splitlines():
                subject, text = json.loads(line)
                await connection.jetstream().publish(subject, text.encode())

    async def delete_third():
        async with open_bus(Config().settings) as bus, await nats.connect(nats_server.url) as connection:
            await connection.jetstream().delete_msg("swarm_log", (await bus.logs.read("finished"))[2][0])

    monkeypatch.setenv("NATS_URL", nats_server.url)
    anyio.run(fill)
    assert "3 numbers admitted, 1 check (1 to weigh)" in command("trace", "finished").out
    assert "Result    follows from the log" in command("trace", "finished", "--verify").out
    assert "halfway: intact" in command("trace", "halfway", "--verify").out
    assert command("stats", "--json").json["stops"] == {"goal_met": 1, "interrupted": 1}
    anyio.run(delete_third)
    done = command("trace", "finished", "--verify", "--json")
    assert (done.code, done.json["problems"][0]["entry"]) == (1, 3)


@pytest.mark.usefixtures("shipped_server")
def test_a_login_that_may_not_read_the_log_is_told_which_may(database, become, monkeypatch, command):  # noqa: F811
    async def copy():
        async with open_bus(None) as here, open_bus(Config().settings, "coordinator") as fleet:
            position = 0
            for _, data in await here.logs.read("failed"):
                position = await fleet.logs.append("failed", data, after=position)
            await fleet.keys.put("status", "failed", await here.keys.get("status", "failed"))

    become("coordinator")
    anyio.run(copy)
    local = command("trace", "failed").out
    assert command("trace", "failed", "--fleet").out == local
    monkeypatch.delenv("NATS_LOG_USER")
    monkeypatch.delenv("NATS_LOG_PASSWORD")
    refused = [command("stats"), command("trace", "failed", "--fleet", "--verify")]
    become("client")
    refused.append(command("trace", "failed", "--fleet"))
    assert [(done.code, "Set NATS_LOG_USER" in done.err) for done in refused] == [(4, True)] * 3
    monkeypatch.setenv("NATS_LOG_USER", "log")
    monkeypatch.setenv("NATS_LOG_PASSWORD", PASSWORDS["log"])
    assert command("trace", "failed", "--fleet").out == local
