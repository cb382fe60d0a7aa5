"""Time and memory of `swarm run` as its input grows tenfold, and the cost of a file under --each.

Run it with the Python that has factswarm installed: python benchmarks/scaling.py
Each figure is the best of three runs, each in a new SWARM_HOME so that no cache helps.
"""

import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

RUNS = 3


def name(number: int) -> str:
    return "".join(chr(97 + int(digit)) for digit in f"{number:06}").capitalize()


def report(sections: int) -> str:
    """Prose and a small table in each section. No two are alike, so none is skipped as a repeat."""
    rng, parts = random.Random(0), []
    for number in range(sections):
        depot, a, b = name(number), rng.randrange(100, 900), rng.randrange(100, 900)
        parts.append(
            f"## {depot} depot\n\n{depot} revenue was ${a + b:,} million in 2023, up {rng.randrange(2, 30)}%. "
            f"The depot had {rng.randrange(50, 900)} employees in 2023.\n\n"
            f"| In millions | 2023 | 2022 |\n|---|---|---|\n| {depot} tools | {a} | {b} |\n"
            f"| {depot} toys | {b} | {a} |\n| Total {depot} revenue | {a + b:,} | {a + b:,} |"
        )
    return "\n\n".join(parts)


def table(rows: int) -> str:
    rng = random.Random(0)
    values = [(rng.randrange(100, 9000), rng.randrange(100, 9000)) for _ in range(rows)]
    lines = [f"{name(number)},{a},{b}" for number, (a, b) in enumerate(values)]
    return "\n".join(["Site,2023,2022", *lines, f"Total,{sum(a for a, _ in values)},{sum(b for _, b in values)}"])


def measure(*arguments: str | Path) -> tuple[float, float, float]:
    """Wall seconds, CPU seconds of all processes, and the peak megabytes of the largest."""
    figures = []
    for _ in range(RUNS):
        with tempfile.TemporaryDirectory() as home:
            command = [sys.executable, "-m", "swarm", "run", "--json", *map(str, arguments)]
            started = time.monotonic()
            process = subprocess.Popen(
                command, env=os.environ | {"SWARM_HOME": home}, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
            )
            _, status, usage = os.wait4(process.pid, 0)
            if status:
                sys.exit(f"swarm run ended with status {os.waitstatus_to_exitcode(status)}")
            megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
            figures.append((time.monotonic() - started, usage.ru_utime + usage.ru_stime, megabytes))
    return min(figures)


def show(label: str, *arguments: str | Path) -> None:
    wall, cpu, memory = measure(*arguments)
    print(f"| {label} | {wall:.1f} | {cpu:.1f} | {memory:.0f} |", flush=True)


def main() -> None:
    print("| Input | Wall s | CPU s | Peak MB |\n|---|---|---|---|")
    kinds: list[tuple[str, str, Callable[[int], str], int]] = [
        ("Markdown, {:,} sections", "report.md", report, 400),
        ("CSV, one table of {:,} rows", "table.csv", table, 5000),
    ]
    with tempfile.TemporaryDirectory() as scratch:
        for label, file, make, size in kinds:
            for count in (size, 10 * size):
                Path(scratch, file).write_text(make(count))
                show(label.format(count), Path(scratch, file))
        folder = Path(scratch, "small")
        folder.mkdir()
        for number in range(500):
            (folder / f"{number}.txt").write_text(f"{name(number)} revenue was ${number + 1} million in 2023.")
        show("One small file", folder / "0.txt")
        show("500 small files with `--each`", "--each", folder)


if __name__ == "__main__":
    main()
