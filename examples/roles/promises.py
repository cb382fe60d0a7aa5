"""A role in Python: it points at the sentences in which a report commits to something."""

import re
from collections.abc import Iterator
from typing import Any

PROMISE = re.compile(r"\b(?:we|the board|the company) (?:will|plans? to|expects?|intends? to)\b[^.]*", re.IGNORECASE)


def find(passage: dict[str, Any]) -> Iterator[dict[str, Any]]:
    for promise in PROMISE.findall(passage["text"]):
        year = re.search(r"\b20\d\d\b", promise)
        yield {"quote": promise, "confidence": "high", "fields": {"due": year[0]} if year else {}}
