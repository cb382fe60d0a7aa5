"""Selects the passages, hosts and preferences to recall for a question."""

import logging
from collections import defaultdict
from collections.abc import Iterable, Iterator

import anyio.to_thread

from swarm.config.memory import Memory
from swarm.memory import Recalled, RecalledSource
from swarm.memory.entries import MAX_BY_HAND, Passage, Preference, Source, Trusted
from swarm.memory.excerpts import join
from swarm.memory.semantic_search import by_meaning
from swarm.memory.store import Store
from swarm.memory.text_search import Search

MAX_TRUSTED = 10  # Of those that tasks added.
log = logging.getLogger(__name__)


async def relevant(store: Store, memory: Memory, question: str) -> Recalled:
    entries = await store.entries()
    search = await anyio.to_thread.run_sync(Search, question, entries)
    labels = await anyio.to_thread.run_sync(search.by_words)
    labels += await by_meaning(store, memory, search, entries.values())
    found = [entries[key] for key in dict.fromkeys(label.key for label in labels)]
    passages = [entry for entry in found if isinstance(entry, Passage)][: memory.recalled_passages]
    added = [entry.host for entry in entries.values() if isinstance(entry, Trusted) and entry.by_hand]
    learnt = [entry.host for entry in found if isinstance(entry, Trusted) and not entry.by_hand]
    return Recalled(
        sources=await anyio.to_thread.run_sync(lambda: tuple(_sources(passages))),
        trusted=(*added[:MAX_BY_HAND], *learnt[:MAX_TRUSTED]),
        preferences=tuple(entry.text for entry in entries.values() if isinstance(entry, Preference))[:MAX_BY_HAND],
    )


def _sources(passages: Iterable[Passage]) -> Iterator[RecalledSource]:
    by_source: defaultdict[Source, list[Passage]] = defaultdict(list)
    for passage in passages:
        by_source[passage.source].append(passage)
    for source, its in by_source.items():
        try:
            document = join(source.title, [passage.excerpt for passage in its])
        except (ValueError, IndexError):
            document = None
        if document and document.is_sound():
            accessed = max(passage.accessed for passage in its)
            yield RecalledSource(source.name, source.title, source.location, source.url, accessed, document)
        else:
            log.warning("The entries %s are skipped, as they are damaged.", ", ".join(passage.id for passage in its))
