#!/usr/bin/env python3
"""Tie a published draft out against its sources, and again with figures made stale as stale.py makes them.

With --misses it lists the figures that were not matched, so that one can look whether the sources state them.
"""

import json
import tempfile
from collections import Counter
from pathlib import Path

from command import OPTIONS, Json, miss, parse, parser_for, run
from stale import plant, points_at


def rows(draft: Path) -> list[Json]:
    [result] = run(draft, *(word for source in OPTIONS.sources for word in ("--against", source)))
    return result["tie_out"]


def score() -> Json:
    published, stale = rows(OPTIONS.draft), Counter[str]()
    for row in (row for row in published if row["status"] != "matched"):
        miss(row["status"], row["evidence"]["text"], "in", row["evidence"]["quote"])
    for seed in range(OPTIONS.rounds):
        with tempfile.TemporaryDirectory() as scratch:
            copy = Path(scratch, OPTIONS.draft.name)
            planted, found = plant(OPTIONS.draft, copy, seed), rows(copy)
        for figure in planted:
            stale[status := next((row["status"] for row in found if points_at(row["evidence"], figure)), "unread")] += 1
            if status == "matched":
                miss("stale, and matched:", figure.was, "->", figure.now, "in", figure.line.text)
    return {"published": Counter(row["status"] for row in published), "stale": stale}


if __name__ == "__main__":
    parser = parser_for(__doc__)
    parser.add_argument("draft", type=Path)
    parser.add_argument("sources", nargs="+", type=Path)
    parser.add_argument("--rounds", type=int, default=5, help="stale copies of the draft")
    parse(parser)
    print(json.dumps(score()))
