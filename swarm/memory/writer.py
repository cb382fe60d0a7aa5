"""Updates the memory from a finished task: adds its sound passages, and removes outdated or disputed ones."""

import logging
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from itertools import islice, zip_longest

import anyio.to_thread
import xxhash
from msgspec.structs import replace

from swarm.config.memory import Memory
from swarm.memory.entries import MAX_FACTS, MAX_TEXT_LENGTH, Entry, Known, Passage, Source, Trusted, host_of, merged
from swarm.memory.excerpts import cut
from swarm.memory.semantic_search import with_vectors
from swarm.memory.store import Store
from swarm.state.document import Document, Placement, Span
from swarm.state.facts import Evidence, Fact
from swarm.state.result import Result

MAX_SIGHTINGS = 3  # Of one fact.
Site = tuple[str, Placement]
log = logging.getLogger(__name__)


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="microseconds")


async def learn(store: Store, memory: Memory, result: Result, documents: Mapping[str, Document]) -> list[Entry]:
    """The entries that now hold what the task gave."""
    whole = {info.id for info in result.sources if info.kind in ("given", "web")}
    documents = {source: document for source, document in documents.items() if source in whole}
    entries = await store.entries()
    passages = {key: entry for key, entry in entries.items() if isinstance(entry, Passage)}
    outdated = await anyio.to_thread.run_sync(_outdated, passages, result, documents)
    disputed = await anyio.to_thread.run_sync(_disputed, passages, result)
    hosts = {host_of(passages[key].source.url or "") for key in disputed}
    doubted = {
        k for k, entry in entries.items() if isinstance(entry, Trusted) and entry.host in hosts and not entry.by_hand
    }
    if gone := sorted(outdated | disputed | doubted):
        log.info("Task %s disputes or outdates entries, which are forgotten: %s.", result.task_id, ", ".join(gone))
        await store.forget(gone)
    if any(gap.kind == "not_compared" for gap in result.gaps):  # Nobody looked for contradictions.
        return []
    # Nor did anybody within the sources of a tie-out.
    audited = {info.id: documents[info.id] for info in result.audited_sources if info.id in documents}
    lessons = await anyio.to_thread.run_sync(_lessons, result, audited)
    added = [entry for lesson in lessons[: memory.max_entries] if (entry := await store.add(lesson))]
    if added:
        await store.trim(memory.max_entries)
        await with_vectors(store, memory, added)
    return added


def _outdated(passages: Mapping[str, Passage], result: Result, documents: Mapping[str, Document]) -> set[str]:
    """Those that their file or page, read again, no longer has. A masked query may stand for any number of pages."""
    read = {
        (info.location, info.url, info.title): (info.accessed, documents[info.id].units)
        for info in result.sources
        if info.id in documents and (address := info.url or info.location) and not address.endswith("***")
    }
    return {
        key
        for key, passage in passages.items()
        if (again := read.get((passage.source.location, passage.source.url, passage.source.title)))
        and again[0] >= passage.accessed
        and passage.excerpt.unit.digest() not in again[1]
    }


def _disputed(passages: Mapping[str, Passage], result: Result) -> set[str]:
    """What contradicts a passage is not remembered, so next time the passage would come back undisputed."""
    errors = [finding.evidence for finding in result.findings if finding.severity == "error"]
    places = {item.place for evidence in errors for item in evidence}
    facts = {fact.id for fact in result.facts if any(item.place in places for item in fact.evidence)}
    # Only between sources: a passage that contradicts itself does so again when it is recalled.
    quotes = {item.quote for evidence in errors if len({item.source for item in evidence}) > 1 for item in evidence}
    return {
        key
        for key, passage in passages.items()
        if any(known.fact.id in facts for known in passage.facts)
        or any(quote in passage.excerpt.unit.text for quote in quotes)
    }


def _lessons(result: Result, documents: Mapping[str, Document]) -> list[Entry]:
    at, tasks, infos = now(), (result.task_id,), {info.id: info for info in result.sources}
    filled: defaultdict[str, list[str]] = defaultdict(list)
    for answer in result.fields:
        for fact_id in answer.facts:
            filled[fact_id].append(answer.name[:MAX_TEXT_LENGTH])
    lessons: dict[str, Entry] = {}
    sources: dict[str, Source] = {}
    for fact, sightings in islice(_sound_facts(result, documents), MAX_FACTS):
        for evidence, placement in sightings[:MAX_SIGHTINGS]:
            info, document = infos[evidence.source], documents[evidence.source]
            if info.id not in sources:
                edition = xxhash.xxh3_64_hexdigest(document.text.encode(errors="replace"))
                sources[info.id] = Source(
                    name=info.name, title=info.title, location=info.location, url=info.url, edition=edition
                )
            shift = document.units[placement.unit].body.start - placement.starts[-1]
            span = Span(evidence.start + shift, evidence.end + shift)
            known = Known(fact=replace(fact, evidence=()), span=span, fields=tuple(filled[fact.id][:3]))
            source, excerpt = sources[info.id], cut(document, placement)
            found: list[Entry] = [
                Passage(at=at, tasks=tasks, source=source, accessed=info.accessed, excerpt=excerpt, facts=(known,))
            ]
            if known.fields and (host := info.url and host_of(info.url)):
                topic = " ".join(filter(None, (fact.entity, known.label)))
                found.append(Trusted(at=at, tasks=tasks, host=host, topics=(topic,)))
            for entry in found:
                key = entry.id
                lessons[key] = merged(lessons.get(key, entry), entry)
    return list(lessons.values())


def _sound_facts(
    result: Result, documents: Mapping[str, Document]
) -> Iterator[tuple[Fact, list[tuple[Evidence, Placement]]]]:
    """Those that fill a field, the best of each field first, and then the cited ones."""

    def site(evidence: Evidence) -> Site | None:
        if (document := documents.get(evidence.source)) is None:
            return None
        if not (after := bisect_right(document.placements, evidence.start, key=lambda placed: placed.starts[-1])):
            return None
        placement = document.placements[after - 1]
        body = document.units[placement.unit].body
        return (evidence.source, placement) if evidence.end <= placement.starts[-1] + body.end - body.start else None

    in_findings = {item.place for finding in result.findings for item in finding.evidence}
    # All of a passage's numbers come back with it, and none may come back without the other side of its finding.
    sides = ({site(item) for item in finding.evidence} for finding in result.findings)
    barred = {found for sites in sides if len(sites) > 1 for found in sites}
    contested = {fact_id for answer in result.fields for fact_id in answer.disputed}
    facts = {fact.id: fact for fact in result.facts if fact.id not in contested}
    filling = (fact_id for rank in zip_longest(*(answer.facts for answer in result.fields)) for fact_id in rank)
    for fact in filter(None, map(facts.get, dict.fromkeys((*filling, *result.cited)))):
        if (fact.subject or fact.statement) and not any(item.place in in_findings for item in fact.evidence):
            sightings = [(item, found[1]) for item in fact.evidence if (found := site(item)) and found not in barred]
            if sightings:
                yield fact, sightings
