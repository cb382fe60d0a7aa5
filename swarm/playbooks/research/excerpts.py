"""The sentences and table rows that a model is shown of a task's sources."""

from collections.abc import Iterable, Iterator
from itertools import chain

import msgspec

from swarm.coordinator.research_events import Action
from swarm.coordinator.task_state import Run
from swarm.playbooks.library import Library
from swarm.roles.research.search import Found, parts_of
from swarm.roles.summarizer.prompt_facts import spoken, spoken_period
from swarm.state.document import Span
from swarm.state.facts import Sighting
from swarm.state.phrases import one_line
from swarm.state.research import Excerpt

MAX_CELLS = 12
MAX_MATCHES = 40


def clip(text: str, most: int) -> str:
    return line if len(line := one_line(text)) <= most else f"{line[: most - 1]}…"


def call_line(action: Action, most: int = 200) -> str:
    """`most` bounds its arguments."""
    return f"{action.tool} {clip(msgspec.json.encode(action.arguments).decode(), most)}"


class Excerpts:
    def __init__(self, run: Run, library: Library) -> None:
        self._run, self._library = run, library
        for source in run.read.keys() - library.index.sources:
            library.index.add(source, run.source(source).name, library.documents[source])

    def search(self, query: str, most: int) -> list[Excerpt]:
        """A sentence that several sources share stands once."""
        found: dict[tuple[str, Span], Found] = {}
        for part in self._library.index.search(query, 3 * most):
            found.setdefault((part.unit, part.span), part)
        return [self._excerpt(part) for part in list(found.values())[:most]]

    def digest(self, source: str, query: str, most: int) -> list[Excerpt]:
        """All of it, if that fits in about so many characters. Otherwise what matches best, and then its start."""
        document = self._library.documents[source]
        whole = (Found(source, name, span) for name, unit in document.units.items() for span in parts_of(unit))
        best = self._library.index.search(query, MAX_MATCHES, source) if len(document.text) > most else []
        return list(self._fitting(chain(best, whole), most))

    def numbers(self, unit: str, span: Span) -> list[Sighting]:
        """With code's labels."""
        (source, start), sightings = self._library.place(unit, span), self._run.store.sightings
        return [found for at in range(start, start + span.end - span.start) if (found := sightings.get((source, at)))]

    def _fitting(self, parts: Iterable[Found], most: int) -> Iterator[Excerpt]:
        seen: set[Found] = set()
        for part in parts:
            if part not in seen:
                excerpt = self._excerpt(part)
                if (most := most - len(excerpt.text)) < 0 and seen:
                    return
                seen.add(part)
                yield excerpt

    def _excerpt(self, found: Found) -> Excerpt:
        """A row makes no sense without its headers, so its numbers follow it with their labels and scale."""
        unit, language = self._library.unit(found.unit), self._run.language
        text = one_line(found.span.of(unit.text))
        if unit.rows and (claims := [sighting.claim for sighting in self.numbers(found.unit, found.span)]):
            labelled, last = [], None
            for claim in claims[:MAX_CELLS]:
                label = claim.subject if claim.subject != last else None
                about = (label, claim.basis, spoken_period(claim.meaning.stated_period, language))
                labelled.append(
                    f"{' '.join(filter(None, about))} = {spoken(claim.value, claim.unit, language)}".strip()
                )
                last = claim.subject
            text = one_line(f"{clip(text, 160)} ({'; '.join(labelled)})")
        return Excerpt(source=found.source, unit=found.unit, span=found.span, text=text)
