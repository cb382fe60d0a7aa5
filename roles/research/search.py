"""Full-text search over the sentences and table rows of a task's sources."""

import sqlite3
from typing import NamedTuple

from swarm.roles.models.passages import Passage
from swarm.state.document import Document, Span, Unit
from swarm.state.text.tokens import FUNCTION_WORDS, pairs, stem, tokens

MAX_WORDS = 64  # Of a query.


class Found(NamedTuple):
    source: str
    unit: str
    span: Span


def words(text: str) -> list[str]:
    """The stems of those that carry meaning. Chinese has no spaces, so each two characters count as one."""
    return [pair for word in tokens(text) if word not in FUNCTION_WORDS for pair in pairs(stem(word))]


def parts_of(unit: Unit) -> list[Span]:
    return [row.span for row in unit.rows] or Passage(unit).sentences


class SearchIndex:
    def __init__(self) -> None:
        self.sources: set[str] = set()
        self._db = sqlite3.connect(":memory:", check_same_thread=False)
        self._db.execute(
            "CREATE VIRTUAL TABLE parts USING fts5(body, context,"
            " source UNINDEXED, place UNINDEXED, unit UNINDEXED, start UNINDEXED, stop UNINDEXED)"
        )

    def add(self, source: str, name: str, document: Document) -> None:
        self.sources.add(source)
        for place, (unit_id, unit) in enumerate(document.units.items()):
            head = unit.text[: unit.rows[0].span.end if unit.rows else unit.body.start]
            context = " ".join(words(f"{name} {head}")[:MAX_WORDS])
            self._db.executemany(
                "INSERT INTO parts VALUES (?, ?, ?, ?, ?, ?, ?)",
                (
                    (" ".join(words(span.of(unit.text))), context, source, place, unit_id, span.start, span.end)
                    for span in parts_of(unit)
                ),
            )

    def search(self, query: str, most: int, source: str | None = None) -> list[Found]:
        """The best first. The order does not depend on that in which sources were added."""
        if not (wanted := list(dict.fromkeys(words(query)))[:MAX_WORDS]):
            return []
        rows = self._db.execute(
            "SELECT source, unit, start, stop FROM parts WHERE parts MATCH ?1 AND (?2 IS NULL OR source = ?2)"
            " ORDER BY bm25(parts, 1, 0.4), length(source), source, place, start LIMIT ?3",
            (" OR ".join(f'"{word}"' for word in wanted), source, most),
        )
        return [Found(source, unit, Span(start, stop)) for source, unit, start, stop in rows]
