"""Work on one machine. In every figure, less is better."""

import csv
import sys
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path

import openpyxl

from benchmarks.overhead.runs import SWARM, Run, Usage, fresh
from benchmarks.scaling import name, table

Figures = dict[str, float]
SMALL = "Revenue was $4.2 million in 2023.\nCosts were $3.1 million in 2023.\n"
BARE = "import sys, pypdfium2\nfor page in pypdfium2.PdfDocument(sys.argv[1]): page.get_textpage().get_text_range()"
PEERS = {
    "pdfplumber": "import sys, pdfplumber\nfor page in pdfplumber.open(sys.argv[1]).pages: page.extract_text()",
    "markitdown": "import sys, markitdown\nmarkitdown.MarkItDown().convert(sys.argv[1])",
}
QUESTIONS = ("How has revenue changed over time?", "What were the operating expenses in each quarter?")
ROWS, TASKS = 20_000, 1000


def audit(run: Run, *arguments: object) -> Usage:
    return run.timed(*SWARM, "run", *arguments)


def small_files(folder: Path, count: int) -> Path:
    folder.mkdir()
    for number in range(count):
        (folder / f"{number}.txt").write_text(f"{name(number)} revenue was ${number + 1} million in 2023.\n{SMALL}")
    return folder


def small(options: Namespace, code: Path | None) -> Figures:
    with fresh(SMALL, code) as run:
        return {"One small file: CPU s": audit(run, "report.md").cpu}


def pdf(options: Namespace, code: Path | None) -> Figures:
    with fresh("", code) as run:
        bare, used = run.timed(sys.executable, "-c", BARE, options.pdf), audit(run, options.pdf)
        stored = sum(path.stat().st_size for path in (run.folder / "home").glob("swarm.db*"))
        return {
            "The PDF: wall s": used.wall,
            "The PDF: CPU s": used.cpu,
            "The PDF: CPU over bare text": used.cpu / bare.cpu,
            "The PDF: wall over bare text": used.wall / bare.wall,
            "The PDF: bytes in SQLite per byte": stored / options.pdf.stat().st_size,
        }


def sheets(options: Namespace, code: Path | None) -> Figures:
    figures = {}
    for file in ("table.csv", "table.xlsx"):
        with fresh("", code) as run:
            (run.folder / "table.csv").write_text(text := table(ROWS))
            book = openpyxl.Workbook()
            for row in csv.reader(text.splitlines()):
                book.worksheets[0].append([int(cell) if cell.isdigit() else cell for cell in row])
            book.save(run.folder / "table.xlsx")
            used = audit(run, file)
            figures |= {f"{file}: CPU s": used.cpu, f"{file}: MB": used.megabytes}
    return figures


def question(options: Namespace, code: Path | None) -> Figures:
    with fresh("", code) as run:
        first, further = (audit(run, options.filings, "--question", asked).wall for asked in QUESTIONS)
        return {"A first question: wall s": first, "A further one: wall s": further, "Their ratio": further / first}


def store(options: Namespace, code: Path | None) -> Figures:
    """The search is for a fact of the oldest task."""
    with fresh("", code) as run:
        return {
            f"{TASKS:,} small files: CPU s": audit(run, "--each", small_files(run.folder / "many", TASKS)).cpu,
            "Then `swarm facts`: wall s": run.timed(*SWARM, "facts", name(0)).wall,
            "Then `swarm stats`: wall s": run.timed(*SWARM, "stats").wall,
        }


def peers(options: Namespace) -> Iterator[tuple[str, float]]:
    for peer, program in PEERS.items() if options.peers else ():
        with fresh() as run:
            yield f"The PDF's text by {peer}: wall s", run.timed(options.peers, "-c", program, options.pdf).wall
