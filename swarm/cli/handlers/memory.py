"""`swarm memory list`, `add` and `forget`."""

import re
from collections.abc import Awaitable, Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import TypeVar

import anyio
import msgspec

from swarm.bus.ports import Bus, Denied
from swarm.cli.display import note, say, say_json, say_table
from swarm.cli.handlers.daemons import load_config
from swarm.config.models import Word
from swarm.errors import SwarmError, UsageError
from swarm.memory.entries import MAX_BY_HAND, MAX_TEXT_LENGTH, Entry, Passage, Preference, Trusted, host_of, is_by_hand
from swarm.memory.excerpts import join
from swarm.memory.store import Store
from swarm.memory.writer import learn, now
from swarm.protocol import Done, Files, decode
from swarm.runtime.backend import open_bus
from swarm.runtime.records import Records
from swarm.state.document import Document, Position
from swarm.state.facts import Evidence, Fact
from swarm.state.phrases import amount, label, one_line
from swarm.state.places import where
from swarm.state.task import TASK_ID
from swarm.state.text.normal_form import fold

T = TypeVar("T")


class Commands:
    def __init__(
        self, namespace: str | None, local: bool | None, file: Path | None, sets: list[str] | None, *, json: bool
    ) -> None:
        self._settings = load_config(None, file, sets or []).settings
        if (name := self._settings.memory.namespace if namespace is None else namespace) is None:
            raise UsageError("Memory is off. Give --namespace NAME, or set memory.namespace.")
        try:
            self._namespace: str = msgspec.convert(name, Word)
        except (msgspec.ValidationError, UnicodeError):
            raise UsageError("A namespace is a small letter and up to 39 more, digits or underscores.") from None
        self._is_local = not self._settings.nats.url if local is None else local
        self._json = json

    def show(self, words: Sequence[str]) -> None:
        entries = self._ask(lambda bus, store: store.entries())
        if not self._print(entries.values(), words):
            note("Nothing matches." if entries else f"The memory {self._namespace} is empty.")

    def prefer(self, text: str) -> None:
        text = one_line(text.encode(errors="replace").decode())
        if not 0 < len(text) <= MAX_TEXT_LENGTH:
            raise UsageError(f"A preference has 1 to {MAX_TEXT_LENGTH} characters, and this has {len(text):,}.")
        self._add(Preference(at=now(), text=text), "preferences")

    def trust(self, address: str) -> None:
        if not (host := host_of(address)):
            raise UsageError("--source takes a host or a URL, such as www.example.org.")
        self._add(Trusted(at=now(), host=host, by_hand=True), "trusted sources")

    def add_task(self, task_id: str) -> None:
        async def work(bus: Bus, store: Store) -> list[Entry]:
            if not (re.fullmatch(TASK_ID, task_id) and (data := await bus.notices.kept(f"done.{task_id}"))):
                raise UsageError(f"There is no finished task {task_id}. `swarm ls` lists the tasks.")
            done = decode(data, Done)
            result = await Records(bus, local=self._is_local).result(task_id, done)
            blobs = decode(await bus.blobs.get(task_id, done.files), Files).documents
            documents = {source: decode(await bus.blobs.get(task_id, blob), Document) for source, blob in blobs.items()}
            return await learn(store, self._settings.memory, result, documents)

        if not self._print(self._ask(work)):
            note(f"Task {task_id} has no fact to remember: none that fills a field or is cited, and is undisputed.")

    def forget(self, ids: Sequence[str], task_id: str | None, *, everything: bool) -> None:
        async def work(bus: Bus, store: Store) -> list[str]:
            stored = await store.ids()
            if everything:
                await store.clear()
                return stored
            if missing := set(ids) - set(stored):
                raise UsageError(f"The memory {self._namespace} has no entry {min(missing)!r}. Nothing was forgotten.")
            entries = {} if task_id is None else await store.entries()
            given = (key for key, entry in entries.items() if task_id in entry.tasks and not is_by_hand(entry))
            await store.forget(gone := sorted({*ids, *given}))
            return gone

        gone = self._ask(work)
        if self._json:
            for key in gone:
                say_json({"id": key})
        else:
            say(f"Forgot {len(gone):,} {'entry' if len(gone) == 1 else 'entries'} of the memory {self._namespace}.")

    def _add(self, entry: Preference | Trusted, plural: str) -> None:
        async def work(bus: Bus, store: Store) -> Entry:
            entries = (await store.entries()).items()
            alike = {key for key, other in entries if type(other) is type(entry) and is_by_hand(other)}
            if len(alike | {entry.id}) > MAX_BY_HAND:
                raise UsageError(f"A namespace takes {MAX_BY_HAND} {plural}. Make room with `swarm memory forget`.")
            if (added := await store.add(entry)) is None:
                raise SwarmError(f"The entry {entry.id} is in the way. `swarm memory forget {entry.id}` deletes it.")
            return added

        self._print([self._ask(work)])

    def _print(self, entries: Iterable[Entry], words: Sequence[str] = ()) -> bool:
        wanted = [_plain(word) for word in " ".join(words).split()]
        items = [(row, item) for entry in entries for row, item in _items(entry) if _has(row, wanted)]
        if self._json:
            for _, item in items:
                say_json(item)
        elif items:
            say_table(("ID", "KIND", "WHAT", "PERIOD", "VALUE", "SOURCE", "TASK"), (row for row, _ in items))
        return bool(items)

    def _ask(self, call: Callable[[Bus, Store], Awaitable[T]]) -> T:
        async def work() -> T:
            async with open_bus(None if self._is_local else self._settings) as bus:
                try:
                    return await call(bus, Store(bus, self._namespace))
                except Denied as error:
                    raise SwarmError(
                        "The fleet's memory is out of reach. It needs the log's login (NATS_LOG_USER) if there is one, "
                        "and a coordinator must have started once."
                    ) from error

        return anyio.run(work)


def _items(entry: Entry) -> Iterator[tuple[Sequence[str | None], dict[str, object]]]:
    """Each as a row of the table, and as JSON."""
    key, task = entry.id, entry.tasks[-1] if entry.tasks else None

    def item(kind: str, **more: object) -> dict[str, object]:
        return {"id": key, "kind": kind, "at": entry.at, "tasks": entry.tasks, **more}

    if isinstance(entry, Preference):
        yield (key, "preference", entry.text, None, None, None, task), item("preference", text=entry.text)
    elif isinstance(entry, Trusted):
        about = "everything" if entry.by_hand else "; ".join(entry.topics)[:70]
        row = (key, "trusted", about, None, None, entry.host, task)
        yield row, item("trusted", host=entry.host, by_hand=entry.by_hand, topics=entry.topics)
    else:
        source = entry.source
        shown = {"name": source.name, "title": source.title, "location": source.location, "url": source.url}
        for fact, evidence in _facts(entry):
            what = ": ".join(filter(None, (fact.entity, label(fact))))
            place = f"{source.url or source.name} {where([evidence])}".rstrip()
            said = {name: value for name, value in msgspec.structs.asdict(fact).items() if name != "evidence"}
            proof = {name: getattr(evidence, name) for name in ("text", "quote", *Position.__annotations__)}
            yield (
                (key, "fact", what, fact.period, amount(fact), place, task),
                item("fact", fact=said, evidence=proof, source=shown | {"accessed": entry.accessed}),
            )


def _facts(passage: Passage) -> Iterator[tuple[Fact, Evidence]]:
    unit, document = passage.excerpt.unit, join(None, [passage.excerpt])
    for known in passage.facts:
        at = document.placements[0].locate(unit, known.span) or known.span
        quote = next((row.span for row in unit.rows if row.span.holds(known.span)), unit.body).of(unit.text)
        text, position = known.span.of(unit.text), document.position(at.start)
        yield (
            known.fact,
            Evidence(source="", start=0, end=0, text=text, quote=quote, context=(), by="", job="", at="", **position),
        )


def _has(row: Sequence[str | None], words: Iterable[str]) -> bool:
    text = _plain(" ".join(filter(None, row)))
    return all(word in text for word in words)


def _plain(text: str) -> str:
    return fold(text).text.casefold()
