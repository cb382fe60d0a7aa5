#!/usr/bin/env python3
"""Draw facts by seed, evenly over genres of reports, for someone to say whether each can be used as it stands.

RESULTS has a folder for each genre, and in it the output folder of one `swarm run` for each report. A fact is usable
if its measure, period and unit are right, and are enough to use the number without opening the source. Judge each
against its quote and the lines above it, and give the numbers of those that are not to `--unusable`.
"""

import argparse
import json
import random
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

QUOTE = 330  # Characters shown.


def drawn(results: Path, count: int, seed: int) -> Iterator[tuple[str, str, dict[str, Any]]]:
    """Genre, report and fact. Each report of a genre is as likely as any other, however long it is."""
    chance = random.Random(seed)
    genres = {genre.name: sorted(genre.glob("*/result.json")) for genre in sorted(results.iterdir())}
    names = [name for name, reports in genres.items() if reports]
    for at, genre in enumerate(names):
        shares = Counter(chance.choice(genres[genre]) for _ in range(at, count, len(names)))
        for path, share in sorted(shares.items()):
            facts = sorted(json.loads(path.read_text())["facts"], key=lambda fact: fact["evidence"][0]["start"])
            yield from ((genre, path.parent.name, fact) for fact in chance.sample(facts, min(share, len(facts))))


def shown(fact: dict[str, Any]) -> str:
    evidence = fact["evidence"][0]
    quote = " ".join(evidence["quote"].split())
    start = max(0, quote.find(evidence["text"]) - QUOTE * 2 // 3)
    labels = " | ".join(str(fact.get(key) or "-") for key in ("subject", "period", "unit", "basis", "confidence"))
    return f"{evidence['text']} = {fact['value']} | {labels}\n      {quote[start : start + QUOTE]}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path)
    parser.add_argument("--count", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--unusable", type=int, nargs="*", help="Print the usable share instead of the facts.")
    options = parser.parse_args()
    sample = list(enumerate(drawn(options.results, options.count, options.seed), 1))
    if options.unusable is None:
        for number, (_, report, fact) in sample:
            print(f"{number:>3} {report}: {shown(fact)}")
        return
    sizes = Counter(genre for _, (genre, _, _) in sample)
    usable = Counter(genre for number, (genre, _, _) in sample if number not in options.unusable)
    shares = {genre: round(100 * usable[genre] / size, 1) for genre, size in sizes.items()}
    print(json.dumps({"facts": len(sample), "usable": round(100 * usable.total() / len(sample), 1), **shares}))


if __name__ == "__main__":
    main()
