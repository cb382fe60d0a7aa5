"""The whole audit of a PDF against pypdfium2's bare text, and the same with ten times the pages.

Usage: python benchmarks/speed.py REPORT.pdf. A copy of a page would be recognised as a repeat and cost nothing, so the
short file is the report's every tenth page.
"""

import sys
import tempfile
import time
from pathlib import Path

import pypdfium2
from scaling import RUNS, measure


def bare_seconds(path: Path) -> float:
    started = time.process_time()
    for page in pypdfium2.PdfDocument(path):
        page.get_textpage().get_text_range()
    return time.process_time() - started


def main() -> None:
    whole = Path(sys.argv[1])
    source, tenth = pypdfium2.PdfDocument(whole), pypdfium2.PdfDocument.new()
    tenth.import_pages(source, list(range(9, len(source), 10)))
    print("| Pages | Wall s | CPU s | Times the bare text | Peak MB |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        tenth.save(short := Path(scratch, "tenth.pdf"))
        for path, pages in ((short, len(tenth)), (whole, len(source))):
            wall, cpu, memory = measure(path)
            bare = min(bare_seconds(path) for _ in range(RUNS))
            print(f"| {pages} | {wall:.1f} | {cpu:.1f} | {cpu / bare:.1f} | {memory:.0f} |")


if __name__ == "__main__":
    main()
