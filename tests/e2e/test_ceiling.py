"""The budget against a provider's own bill, in a real fleet whose workers are killed. SEEDS says how many runs."""

import json
import os
import random
import threading
import time
from pathlib import Path

import pytest

from tests import mock_provider as mock
from tests.e2e.test_models import sites, spent
from tests.processes import CALL_EACH, PATIENCE, eventually
from tests.roles.models.personas import writing

CALM = 70  # Prompt replies, by which the coordinator has come to allow itself 32 calls at once.
SOON_LOST = {"swarm.runtime.lost_calls:SILENT_SECONDS": 2}


@pytest.mark.parametrize("seed", range(int(os.environ.get("SEEDS", "1"))))
def test_the_providers_bill_never_exceeds_the_budget(seed, serving, fleet):
    rng, lock, crowded = random.Random(seed), threading.Lock(), threading.Event()
    ceiling = rng.randrange(215_000, 260_000)

    def answer(call):
        """After a calm start, replies are padded to the cap. A byte is a token, so the bill is near the worst case."""
        if call.ordinal < CALM:
            return writing(call)
        if provider.in_flight < 32:
            crowded.wait(0.6)
        crowded.set()
        with lock:
            dice, delay = rng.random(), rng.uniform(0.02, 0.2)
        time.sleep(4 if dice < 0.06 else delay)
        if 0.06 <= dice < 0.2:
            return mock.rate_limit(0) if dice < 0.15 else mock.server_error()
        return ("{oops" if dice < 0.3 else json.dumps(writing(call))).ljust(call.cap - 1)

    provider = serving(answer, bytes_per_token=1)
    workers = [fleet.start("worker", "--role", "all", "--set", "worker.processes=1") for _ in range(3)]
    for worker in workers:
        fleet.wait_for(worker, "is ready")
    quick = ("--set", "roles.extractor.timeout_seconds=3", "--set", "dispatch.retry_seconds=0.05", "--set", CALL_EACH)
    fleet.ready(
        "coordinator", "--model", f"{mock.APIS[seed % 2]}:mock", "--concurrency", 32, *quick, constants=SOON_LOST
    )
    client = fleet.start("submit", sites(200), "--wait", "--max-tokens", ceiling, "--out", "out")
    for worker, share in zip(workers, (0.5, 0.6), strict=False):
        eventually(lambda: provider.billed > share * ceiling or client.poll() is not None)  # noqa: B023
        worker.kill()
    client.wait(PATIENCE)
    eventually(lambda: not provider.in_flight)
    result = json.loads(Path("out/result.json").read_text())
    print(f"seed {seed}: billed {provider.billed}, charged {spent(result)}, ceiling {ceiling}, peak {provider.peak}")
    assert (result["stop"], len(result["facts"])) == ("budget_exhausted", 200)
    assert ceiling / 3 < provider.billed <= spent(result) <= ceiling
