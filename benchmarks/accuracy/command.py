"""What the scorers share: their arguments, a run of the `swarm` command, and which sources are set aside."""

import argparse
import json
import os
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any, TypeVar

Json = dict[str, Any]
Source = TypeVar("Source")

FINDING_SPANS = 40  # A finding that cites more numbers than this points at none of them.
OPTIONS = argparse.Namespace()


def parser_for(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--command", default="swarm")
    parser.add_argument("--misses", action="store_true", help="print every case that went wrong")
    parser.add_argument("--part", choices=("all", "fitted", "aside"), default="all", help="every third is set aside")
    return parser


def parse(parser: argparse.ArgumentParser) -> None:
    """Arguments after `--` go to `swarm run`."""
    split = sys.argv.index("--") if "--" in sys.argv else len(sys.argv)
    parser.parse_args(sys.argv[1:split], OPTIONS)
    OPTIONS.extra = sys.argv[split + 1 :]


def is_set_aside(index: int) -> bool:
    """Every third source of a folder or a .jsonl file. Nothing is fitted on those, and their misses are not read."""
    return index % 3 == 2


def chosen(sources: Iterable[Source]) -> list[Source]:
    return [one for n, one in enumerate(sources) if OPTIONS.part in ("all", "aside" if is_set_aside(n) else "fitted")]


def run(*args: str | Path) -> list[Json]:
    with tempfile.TemporaryDirectory() as scratch:
        done = subprocess.run(
            [*shlex.split(OPTIONS.command), "run", "--json", "--out", f"{scratch}/out", *OPTIONS.extra, *args],
            env=os.environ | {"SWARM_HOME": os.environ.get("SWARM_HOME", f"{scratch}/home")},
            capture_output=True,
            text=True,
            check=False,
        )
    if not done.stdout.strip():
        sys.exit(f"swarm run printed no result (exit {done.returncode}): {done.stderr.strip()[-300:]}")
    return [json.loads(line) for line in done.stdout.split("\n") if line]


def miss(*what: object) -> None:
    if OPTIONS.misses:
        print(*what, flush=True)


def percent(part: float, whole: float) -> float:
    return round(100 * part / whole, 1) if whole else 0.0
