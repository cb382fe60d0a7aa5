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
from tests.models.personas import writing
from tests.processes import PATIENCE, eventually


@pytest.mark.parametrize("seed", range(int(os.environ.get("SEEDS", "2"))))
def test_the_providers_bill_never_exceeds_the_budget(seed, serving, fleet):
    rng, lock = random.Random(seed), threading.Lock()
    ceiling = rng.randrange(90_000, 200_000)

    def answer(call):
        """Every reply is padded to the cap, and a byte is a token, so the bill is close to the worst case."""
        with lock:
            dice, delay = rng.random() if call.ordinal >= 32 else 1, rng.uniform(0.1, 0.4)
        time.sleep(4 if dice < 0.06 else delay)
        if 0.06 <= dice < 0.2:
            return mock.rate_limit(0) if dice < 0.15 else mock.server_error()
        return ("{oops" if dice < 0.3 else json.dumps(writing(call))).ljust(call.cap - 1)

    provider = serving(answer, bytes_per_token=1)
    workers = [fleet.ready("worker", "--role", "all") for _ in range(3)]
    quick = ("--set", "roles.extractor.timeout_seconds=3", "--set", "dispatch.retry_seconds=0.05")
    fleet.ready("coordinator", "--model", f"{mock.APIS[seed % 2]}:mock", "--concurrency", 32, *quick)
    client = fleet.start("submit", sites(120), "--wait", "--max-tokens", ceiling, "--out", "out")
    for worker, share in zip(workers, (0.3, 0.5), strict=False):
        eventually(lambda: provider.billed > share * ceiling or client.poll() is not None)  # noqa: B023
        worker.kill()
    client.wait(PATIENCE)
    eventually(lambda: not provider.in_flight)
    result = json.loads(Path("out/result.json").read_text())
    print(f"seed {seed}: billed {provider.billed}, charged {spent(result)}, ceiling {ceiling}, peak {provider.peak}")
    assert (result["stop"], len(result["facts"])) == ("budget_exhausted", 120)
    assert ceiling / 3 < provider.billed <= spent(result) <= ceiling
    assert provider.peak > 8
