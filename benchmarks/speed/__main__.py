"""Times this checkout beside an earlier one, in turns and each time with an empty store. Linux only.

python -m benchmarks.speed --earlier CHECKOUT --pdf REPORT.pdf --filings FOLDER [--peers PYTHON] [--parts small,pdf]

The peers' Python needs `pip install pdfplumber "markitdown[pdf]"`.
"""

import argparse
from pathlib import Path

from benchmarks.speed import fleet, interfaces, local

PARTS = {
    "small": local.small,
    "pdf": local.pdf,
    "sheets": local.sheets,
    "question": local.question,
    "store": local.store,
    "fleet": fleet.one_pdf,
    "tasks": fleet.small_tasks,
}


def absolute(path: str) -> Path:
    return Path(path).absolute()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--earlier", type=absolute, help="a checkout to compare with")
    parser.add_argument("--pdf", type=absolute, help="a long report")
    parser.add_argument("--filings", type=absolute, help="a folder of quarterly reports")
    parser.add_argument("--peers", type=absolute, help="a Python that has pdfplumber and markitdown")
    parser.add_argument("--parts", default=",".join([*PARTS, "peers", "interfaces"]))
    parser.add_argument("--runs", type=int, default=3, help="the best of them counts")
    options = parser.parse_args()
    print("| Measure | This | Earlier | Ratio |\n|---|---|---|---|")
    for part in options.parts.split(","):
        if part in PARTS:
            codes = [None, *[options.earlier] * bool(options.earlier)]
            turns = [[PARTS[part](options, code) for code in codes] for _ in range(options.runs)]
            for name in turns[0][0]:
                best = [min(turn[side][name] for turn in turns) for side in range(len(codes))]
                rest = f"{best[1]:,.2f} | {best[0] / best[1]:.2f}" if best[1:] else "|"
                print(f"| {name} | {best[0]:,.2f} | {rest} |", flush=True)
        else:
            for name, seconds in {"peers": local.peers, "interfaces": interfaces.measure}[part](options):
                print(f"| {name} | {seconds:,.2f} | | |", flush=True)


main()
