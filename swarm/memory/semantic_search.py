"""Embedding search, if `memory.embedding_model` is set. If it fails, text search answers alone."""

import logging
import math
import threading
import time
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, TypeVar

import anyio.to_thread
from msgspec.structs import replace

from swarm.config.memory import Memory
from swarm.memory.entries import Entry, Vectors
from swarm.memory.store import Store, each
from swarm.memory.text_search import Search, SearchKey

if TYPE_CHECKING:
    from swarm.memory.embedder import Embedder

T = TypeVar("T")
PATIENCE_SECONDS = 60.0  # A download that takes longer goes on, for a later task.
RETRY_SECONDS = 300.0
CHUNK = 100  # Entries that are embedded, and stored, at a time.
log = logging.getLogger(__name__)
_loading = threading.Lock()
_loaded: dict[str, "Embedder"] = {}
_failed: dict[str, tuple[float, Exception]] = {}


async def by_meaning(store: Store, memory: Memory, search: Search, entries: Iterable[Entry]) -> list[SearchKey]:
    """Best first."""
    if not memory.embedding_model or not search.labels or not search.topic:
        return []
    if (ready := await with_vectors(store, memory, entries)) is None:
        return []

    def similar(embedder: "Embedder") -> list[SearchKey]:
        from swarm.memory.embedder import nearest

        [query], vectors = embedder.embed([search.topic]), dict[str, bytes]()
        for entry in ready:
            if entry.vectors and len(data := entry.vectors.data) == len(entry.labels) * (size := len(query)):
                vectors |= {text: data[n * size : (n + 1) * size] for n, text in enumerate(entry.labels)}
        texts = list(vectors)
        ranks = {texts[n]: rank for rank, n in enumerate(nearest(query, [*vectors.values()], memory.min_similarity))}
        found = (label for label in reversed(search.labels) if label.text in ranks and search.fits(label))
        return sorted(found, key=lambda label: ranks[label.text])

    return await _using(memory.embedding_model, similar) or []


async def with_vectors(store: Store, memory: Memory, entries: Iterable[Entry]) -> list[Entry] | None:
    """The entries that have labels, with this model's vectors. New ones are stored. None without a working model."""
    if not (name := memory.embedding_model) or not (model := await _using(name, lambda embedder: embedder.id)):
        return None
    ready, stale = list[Entry](), list[Entry]()
    for entry in entries:
        if entry.labels:
            (ready if entry.vectors and entry.vectors.model == model else stale).append(entry)

    def renewed(embedder: "Embedder") -> list[tuple[Entry, Entry]]:
        texts = sorted({text for entry in stale[:CHUNK] for text in entry.labels}, key=len)  # For little padding.
        vectors = dict(zip(texts, embedder.embed(texts), strict=True))
        rows = ((entry, b"".join(vectors[text] for text in entry.labels)) for entry in stale[:CHUNK])
        return [(entry, replace(entry, vectors=Vectors(model=embedder.id, data=data))) for entry, data in rows]

    while stale:
        if (pairs := await _using(name, renewed)) is None:
            return None
        await each(lambda pair: store.update(*pair), pairs)
        ready += [new for _, new in pairs]
        del stale[:CHUNK]
    return ready


async def _using(name: str, work: Callable[["Embedder"], T]) -> T | None:
    try:
        with anyio.fail_after(PATIENCE_SECONDS):
            return await anyio.to_thread.run_sync(lambda: work(_embedder(name)), abandon_on_cancel=True)
    except ImportError:
        why = "it needs the extra factswarm[embeddings]"
    except TimeoutError:
        why = f"it was not ready within {PATIENCE_SECONDS:g} s"
    except Exception as error:  # The libraries have no common class.
        why = " ".join(str(error).split())[:300]
    log.warning("Memory uses text search alone, because memory.embedding_model, %s, failed: %s", name, why)
    return None


def _embedder(name: str) -> "Embedder":
    from swarm.memory.embedder import Embedder

    if not _loading.acquire(timeout=PATIENCE_SECONDS):  # Or a stuck download would collect threads.
        raise TimeoutError
    try:
        when, error = _failed.get(name, (-math.inf, None))
        if error and time.monotonic() < when + RETRY_SECONDS:
            raise error.with_traceback(None)
        if name not in _loaded:
            try:
                _loaded[name] = Embedder(name)
            except Exception as failure:
                _failed[name] = time.monotonic(), failure
                raise
        return _loaded[name]
    finally:
        _loading.release()
