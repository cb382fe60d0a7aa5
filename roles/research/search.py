"""Full-text search over the sentences and table rows of a task's sources."""

import sqlite3
from contextlib import closing
from functools import lru_cache

import msgspec

from swarm.state.document import Document, Span, Unit
from swarm.state.passage import Passage
from swarm.state.research import SearchHit, SourceQuery
from swarm.state.text.tokens import FUNCTION_WORDS, pairs, stem, tokens
from swarm.state.work import Searched, SearchInput

MAX_WORDS = 64  # Of a query.
MAX_CACHED = 32  # Documents.


def words(text: str) -> list[str]:
    """The stems of those that carry meaning. Chinese has no spaces, so each two characters count as one."""
    return [pair for word in tokens(text) if word not in FUNCTION_WORDS for pair in pairs(stem(word))]


def parts_of(unit: Unit) -> list[Span]:
    return [row.span for row in unit.rows] or Passage(unit).sentences


def search(job: SearchInput, documents: bytes) -> Searched:
    """`documents` is a JSON array, in the order of the job's sources."""
    with closing(sqlite3.connect(":memory:")) as index:
        index.execute(
            "CREATE VIRTUAL TABLE parts USING fts5(body, context,"
            " place UNINDEXED, unit UNINDEXED, start UNINDEXED, stop UNINDEXED, source UNINDEXED)"
        )
        each = msgspec.json.decode(documents, type=list[msgspec.Raw])
        for number, ((source, name, _), document) in enumerate(zip(job.sources, each, strict=True)):
            # Each search goes through all sources in order, so caching more than fit would evict every one in turn.
            tokenise = _rows if number < MAX_CACHED else _rows.__wrapped__
            rows = ((*row, source) for row in tokenise(name, bytes(document)))
            index.executemany("INSERT INTO parts VALUES (?, ?, ?, ?, ?, ?, ?)", rows)
        return Searched(hits=tuple(_hits(index, query) for query in job.queries))


@lru_cache(maxsize=MAX_CACHED)
def _rows(name: str, document: bytes) -> list[tuple[str, str, int, str, int, int]]:
    """Tokenising is most of the cost, and each wave of research searches the same sources again."""
    rows = []
    for place, (unit_id, unit) in enumerate(msgspec.json.decode(document, type=Document).units.items()):
        head = unit.text[: unit.rows[0].span.end if unit.rows else unit.body.start]
        context = " ".join(words(f"{name} {head}")[:MAX_WORDS])
        for span in parts_of(unit):
            rows.append((" ".join(words(span.of(unit.text))), context, place, unit_id, span.start, span.end))
    return rows


def _hits(index: sqlite3.Connection, query: SourceQuery) -> tuple[SearchHit, ...]:
    """The best first. The order does not depend on that in which sources were added."""
    if not (wanted := list(dict.fromkeys(words(query.text)))[:MAX_WORDS]):
        return ()
    rows = index.execute(
        "SELECT source, unit, start, stop FROM parts WHERE parts MATCH ?1 AND (?2 IS NULL OR source = ?2)"
        " ORDER BY bm25(parts, 1, 0.4), length(source), source, place, start LIMIT ?3",
        (" OR ".join(f'"{word}"' for word in wanted), query.source, query.limit),
    )
    return tuple(SearchHit(source, unit, Span(start, stop)) for source, unit, start, stop in rows)
