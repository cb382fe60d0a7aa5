"""What a model costs on a report of your own: calls, tokens, schemas, and the time that it adds."""

import json
import time
from argparse import Namespace
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from model import Model
from runs import SWARM, fresh, model_options

HEAD = "Report | Calls | Input tokens | Schemas | No model, s | With it, s | Added, s | The first call, s"
LATENCY_MS, CONCURRENCY = 2000, 10


def rows(model: Model, args: Namespace) -> Iterator[str]:
    for report in args.reports:
        _run(report, [])  # So that no measured run compiles bytecode.
        _, plain, _ = _run(report, [])
        model.reset(LATENCY_MS)
        started, seconds, usage = _run(report, model_options(model.url, CONCURRENCY, call_each=False))
        schemas = {json.dumps(json.loads(body)["response_format"]) for body in model.requests}
        yield (
            f"{report.name} | {usage['calls']} | {usage['input_tokens']:,} | {len(schemas)} | {plain:.1f} "
            f"| {seconds:.1f} | {seconds - plain:.1f} | {model.arrivals[0] - started:.1f}"
        )


def _run(report: Path, options: Sequence[str]) -> tuple[float, float, dict[str, Any]]:
    with fresh() as run:
        started = time.monotonic()
        run.wait(run.start(*SWARM, "run", report.resolve(), "--out", "out", *options), may_find=True)
        return started, time.monotonic() - started, json.loads((run.folder / "out/result.json").read_bytes())["usage"]
