"""The three kinds of memory entry, and their stored format."""

import re
from typing import Annotated
from urllib.parse import urlsplit

import msgspec
import xxhash
from msgspec import Meta
from msgspec.structs import replace

from swarm.memory.excerpts import Excerpt
from swarm.state.document import Span
from swarm.state.facts import Fact

SCHEMA = 1
MAX_FACTS = 50  # From one task, and in one passage.
MAX_LISTED = 20  # Of an entry's tasks and topics, the latest.
MAX_BY_HAND = 20  # Preferences, and as many trusted sources.
MAX_TEXT_LENGTH = 500
_HOST = re.compile(r"[\w-]{1,63}(?:\.[\w-]{1,63}){0,8}|[0-9a-f:]{2,39}")


class Unreadable(Exception):
    pass


class Vectors(msgspec.Struct, frozen=True, kw_only=True):
    model: str  # Its name and the digest of its weights.
    data: bytes  # Half-precision floats, a row for each of the entry's labels.


class _Entry(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True, tag_field="kind"):
    at: str  # When it last changed.
    tasks: tuple[str, ...] = ()  # Those that gave it.
    vectors: Vectors | None = None


class Source(msgspec.Struct, frozen=True, kw_only=True):
    name: str
    title: str | None
    location: str | None
    url: str | None
    edition: str  # The digest of its text, in which an excerpt's offsets count.


class Known(msgspec.Struct, frozen=True, kw_only=True):
    """A fact, kept only to find its passage by and to list it."""

    fact: Fact  # Without its evidence, which is `span`.
    span: Span  # In the unit's text.
    fields: tuple[str, ...] = ()  # Those that it filled.

    @property
    def label(self) -> str:
        return (self.fact.statement or self.fact.subject or "")[:MAX_TEXT_LENGTH]


class Passage(_Entry, frozen=True, kw_only=True, tag="passage"):
    source: Source
    accessed: str
    excerpt: Excerpt
    facts: tuple[Known, ...]

    @property
    def id(self) -> str:
        """By the unit's own text and shape. What the rest of its source shows about it makes it no other passage."""
        unit = self.excerpt.unit
        rows = [([(cell.span, cell.column, cell.width) for cell in row.cells], row.indent) for row in unit.rows]
        own = {"text": unit.text, "pieces": unit.pieces, "rows": rows, "decimal_mark": unit.decimal_mark}
        digest = xxhash.xxh3_128_hexdigest(msgspec.json.encode(own))
        return _id("passage", self.source.name, self.source.location, self.source.url, digest)

    @property
    def labels(self) -> list[str]:
        return list(dict.fromkeys(known.label for known in self.facts))


class Trusted(_Entry, frozen=True, kw_only=True, tag="trusted"):
    host: Annotated[str, Meta(max_length=MAX_TEXT_LENGTH)]
    by_hand: bool = False
    topics: tuple[str, ...] = ()  # The labels of the facts that it gave.

    @property
    def id(self) -> str:
        return _id("trusted", self.host)

    @property
    def labels(self) -> list[str]:
        return list(self.topics)


class Preference(_Entry, frozen=True, kw_only=True, tag="preference"):
    text: Annotated[str, Meta(max_length=MAX_TEXT_LENGTH)]

    @property
    def id(self) -> str:
        return _id("preference", self.text)

    @property
    def labels(self) -> list[str]:
        return []


Entry = Passage | Trusted | Preference
_DECODER = msgspec.json.Decoder[Entry](Entry)


class _Versioned(msgspec.Struct):
    schema: int


class _Stored(_Versioned):
    check: str  # Of the entry's bytes. A changed digit would otherwise come back as the source's own.
    entry: msgspec.Raw


def encode(entry: Entry) -> bytes:
    data = msgspec.json.encode(entry)
    return msgspec.json.encode(_Stored(SCHEMA, xxhash.xxh3_64_hexdigest(data), msgspec.Raw(data)))


def decode(data: bytes) -> Entry:
    try:
        if (schema := msgspec.json.decode(data, type=_Versioned).schema) != SCHEMA:
            raise Unreadable(f"it has schema {schema}, and this version of factswarm reads schema {SCHEMA}")
        stored = msgspec.json.decode(data, type=_Stored)
        if xxhash.xxh3_64_hexdigest(bytes(stored.entry)) != stored.check:
            raise Unreadable("it is damaged: its checksum does not match")
        return _DECODER.decode(stored.entry)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise Unreadable(f"it is damaged: {str(error)[:200]}") from error


def is_by_hand(entry: Entry) -> bool:
    return isinstance(entry, Preference) or (isinstance(entry, Trusted) and entry.by_hand)


def merged(old: Entry, new: Entry) -> Entry:
    """Equal to `old` if `new` adds nothing to it."""
    both = replace(old, tasks=_latest(old.tasks, new.tasks))
    if isinstance(both, Trusted) and isinstance(new, Trusted):
        both = replace(both, by_hand=both.by_hand or new.by_hand, topics=_latest(both.topics, new.topics))
    elif isinstance(both, Passage) and isinstance(new, Passage):
        facts = {known.fact.id: known for known in both.facts}
        for known in new.facts:
            before = facts.get(known.fact.id, known)
            facts[known.fact.id] = replace(before, fields=_latest(before.fields, known.fields, most=3))
        both = replace(both, facts=tuple(facts.values())[-MAX_FACTS:])
        if new.accessed > both.accessed:
            both = replace(both, source=new.source, accessed=new.accessed, excerpt=new.excerpt)
    if both == old:
        return old
    return replace(both, at=new.at, vectors=old.vectors if both.labels == old.labels else None)


def host_of(address: str) -> str | None:
    """Of a URL, or of a host with or without a path."""
    try:
        host = (urlsplit(address if "://" in address else f"//{address}").hostname or "").rstrip(".")
    except ValueError:
        return None
    return host if len(host) <= 253 and _HOST.fullmatch(host) else None


def _latest(old: tuple[str, ...], new: tuple[str, ...], most: int = MAX_LISTED) -> tuple[str, ...]:
    return old if set(new) <= set(old) else (*(item for item in old if item not in new), *new)[-most:]


def _id(*identity: str | None) -> str:
    return xxhash.xxh3_64_hexdigest(msgspec.json.encode(identity))[:12]
