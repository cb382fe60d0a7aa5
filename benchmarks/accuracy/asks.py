"""Score required fields and short questions with no model, through the `swarm` command.

A line of asks.jsonl has a `file` under --data, a `field` or a `question`, its `batch`, and the right `values`, which
are none if the file does not state the figure. The lines are model-labelled: a model wrote them from the documents.
A figure is right if it is one of the values or a rounding of one, with either sign.
"""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator
from decimal import Decimal
from itertools import zip_longest
from pathlib import Path

from command import OPTIONS, Json, chosen, is_set_aside, miss, parse, parser_for, run

ASKS = Path(__file__).with_suffix(".jsonl")


def is_right(given: Decimal, values: list[float]) -> bool:
    last_place = min(int(given.normalize().as_tuple().exponent), given.adjusted() - 1)
    return any(2 * abs(abs(given) - Decimal(str(value))) <= Decimal(10) ** last_place for value in values)


def verdict(given: list[Decimal], values: list[float]) -> str:
    if not given:
        return "unanswered" if values else "declined"
    return "right" if all(is_right(value, values) for value in given) else "wrong"


def part_of(path: Path) -> str:
    return "set aside" if is_set_aside(sorted(path.parent.iterdir()).index(path)) else "development"


def answers(path: Path, asks: list[Json]) -> Iterator[tuple[Json, list[Decimal]]]:
    """Each question has a run of its own, and the fields go with the first."""
    fields, questions = ([ask for ask in asks if kind in ask] for kind in ("field", "question"))
    for question, required in zip_longest(questions, [fields] if fields else []):
        options = ["--question", question["question"], "--answer", "short"] if question else []
        [result] = run(path, *options, *(f"--field={ask['field']}" for ask in required or ()))
        values = {fact["id"]: fact["value"] for fact in result["facts"]}
        for ask, field in zip(required or (), result["fields"], strict=False):
            yield ask, [Decimal(values[fact]) for fact in field["facts"]]
        if question:
            yield question, [Decimal(result["answer"]["value"].partition("–")[0])] if result["answer"] else []


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder that has a folder for each genre")
    parser.add_argument("--batch", type=int, action="append", help="all by default")
    parse(parser)
    by_file: defaultdict[str, list[Json]] = defaultdict(list)
    for ask in map(json.loads, ASKS.read_text(encoding="utf-8").splitlines()):
        if not OPTIONS.batch or ask["batch"] in OPTIONS.batch:
            by_file[ask["file"]].append(ask)
    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for name, asks in by_file.items():
        part = part_of(path := OPTIONS.data / name)
        if path not in chosen(sorted(path.parent.iterdir())):
            continue
        for ask, given in answers(path, asks):
            found = verdict(given, ask["values"])
            counts[f"batch {ask['batch']}, {part}"].update({found: 1, "answerable": bool(ask["values"]), "asks": 1})
            if part == "development" and found in ("wrong", "unanswered"):
                miss(found, ask, *given)
    print(json.dumps(counts, sort_keys=True))


if __name__ == "__main__":
    main()
