"""Makes docs/report.png again: python -m benchmarks.page.screenshot"""

import os
import tempfile
from pathlib import Path

import swarm
from benchmarks.page.chromium import chromium

ROOT = Path(__file__).resolve().parents[2]


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["SWARM_HOME"] = scratch
        swarm.run(ROOT / "examples" / "annual-report.pdf", out=Path(scratch, "out"))
        with chromium() as browser:
            page = browser.new_page(viewport={"width": 1280, "height": 860})
            page.goto(Path(scratch, "out", "report.html").as_uri())
            page.screenshot(path=ROOT / "docs" / "report.png")


if __name__ == "__main__":
    main()
