"""Makes the pictures in docs/ again: python -m benchmarks.page.screenshot"""

import base64
import io
import os
import tempfile
import time
from pathlib import Path

from PIL import Image

import swarm
from benchmarks.page.chromium import chromium
from benchmarks.page.firefox import firefox

ROOT = Path(__file__).resolve().parents[2]


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["SWARM_HOME"] = scratch
        swarm.run(ROOT / "examples" / "annual-report.pdf", out=(out := Path(scratch, "out")), annotate=True)
        with chromium() as browser:
            page = browser.new_page(viewport={"width": 1280, "height": 860})
            page.goto((out / "report.html").as_uri())
            page.screenshot(path=ROOT / "docs" / "report.png")
        with firefox(Path(scratch, "profile"), {"pdfjs.enableComment": False}) as tab:
            tab.ask("SetWindowRect", width=1700, height=780)
            tab.visit(f"{(out / 'annotated' / 'annual-report.pdf').as_uri()}#page=4&zoom=140,0,800")
            tab.click("[data-page-number='4'] .highlightAnnotation")
            time.sleep(1)  # For the page to be drawn.
            picture = Image.open(io.BytesIO(base64.b64decode(tab.ask("TakeScreenshot", full=False))))
        picture.convert("RGB").crop((290, 34, 1680, 660)).save(ROOT / "docs" / "annotated.png", optimize=True)


if __name__ == "__main__":
    main()
