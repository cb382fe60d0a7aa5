"""What report.html and facts.xlsx cost to write, and how quick the page is: python -m benchmarks.page

Each time is the best of three. Those in the browser are its main thread's CPU time, layout and painting included.
"""

import os
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import anyio
from playwright.sync_api import Browser

import swarm
from benchmarks.page.chromium import chromium
from benchmarks.scaling import RUNS, report
from swarm.client import bus_of
from swarm.export import folder
from swarm.export.page.template import render
from swarm.protocol import Done, decode
from swarm.runtime.records import Records
from swarm.state.decisions import NO_DECISIONS

SECTIONS = (1, 240, 2400)  # Each has eight or nine facts.
WRONG_EVERY = 40  # Sections.
PAINTED = "new Promise(done => requestAnimationFrame(() => setTimeout(done)))"


def with_mistakes(sections: int) -> str:
    parts = report(sections).split(" toys | ")
    return parts[0] + "".join(f" toys | {'1' * (n % WRONG_EVERY == 0)}{part}" for n, part in enumerate(parts[1:]))


def cpu_ms(work: Callable[[], object]) -> float:
    times = []
    for _ in range(RUNS):
        started = time.process_time()
        work()
        times.append(time.process_time() - started)
    return 1000 * min(times)


async def write(source: Path, out: Path) -> list[str]:
    async with swarm.Client(local=True) as client:
        result = await client.wait(task_id := await client.submit(source), out=out)
        done = decode(await bus_of(client).notices.kept(f"done.{task_id}") or b"", Done)
        stored = await Records(bus_of(client), local=True).files(task_id, done)
    html = cpu_ms(lambda: render(result, *stored, NO_DECISIONS))
    xlsx = cpu_ms(lambda: folder.write_workbook(out / "facts.xlsx", result))
    size = (out / "report.html").stat().st_size / 1e6
    return [f"{len(result.facts):,}", f"{len(result.findings):,}", f"{html:,.0f}", f"{xlsx:,.0f}", f"{size:.2f}"]


def use(browser: Browser, path: Path) -> list[float]:
    with browser.new_context() as context:
        tab = context.new_page()
        session = context.new_cdp_session(tab)
        session.send("Performance.enable", {"timeDomain": "threadTicks"})

        def spent() -> float:
            tab.evaluate(PAINTED)
            metrics = session.send("Performance.getMetrics")["metrics"]
            return 1000 * next(metric["value"] for metric in metrics if metric["name"] == "TaskDuration")

        def timed(script: str) -> float:
            before = spent()
            tab.evaluate(script)
            return spent() - before

        def searched(text: str) -> float:
            field = "document.querySelector('[name=q]')"
            return timed(f"{field}.value = '{text}'; {field}.dispatchEvent(new Event('input', {{bubbles: true}}))")

        tab.goto(path.as_uri())
        opening, finding = spent(), timed("[...document.querySelectorAll('.entry')].at(-1).click()")
        tab.evaluate("location.hash = 'facts'")
        return [opening, finding, searched("tools"), searched("revenue 2023")]


def main() -> None:
    print("| Facts | Findings | Write the page | Write the workbook | Page, MB | Open | Choose a finding | ", end="")
    print("First search | Later search |\n" + "|---" * 9 + "|")
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["SWARM_HOME"] = scratch
        source, out = Path(scratch, "depots.md"), Path(scratch, "out")
        for sections in SECTIONS:
            source.write_text(with_mistakes(sections))
            row = anyio.run(write, source, out)
            with chromium() as browser:
                runs = [use(browser, out / "report.html") for _ in range(RUNS)]
            print(f"| {' | '.join([*row, *(f'{min(times):,.0f}' for times in zip(*runs, strict=True))])} |", flush=True)


if __name__ == "__main__":
    main()
