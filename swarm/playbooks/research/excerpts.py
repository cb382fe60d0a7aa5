"""Searches a task's sources, and formats the sentences and table rows that a model is shown."""

from collections.abc import Iterable, Iterator
from itertools import chain

from swarm.coordinator import events as ev
from swarm.coordinator.jobs import Job
from swarm.coordinator.library import Library
from swarm.coordinator.playbook import CodeJob, Output
from swarm.coordinator.research_events import SourcesSearched
from swarm.coordinator.task_state import Run
from swarm.protocol import Malformed, decode
from swarm.roles.research.search import parts_of
from swarm.roles.summarizer.prompt_facts import spoken, spoken_period
from swarm.state import work
from swarm.state.document import Span
from swarm.state.facts import Sighting
from swarm.state.failure import Failure
from swarm.state.phrases import clip, one_line
from swarm.state.research import Excerpt, SearchHit, SourceQuery

MAX_CELLS = 12
MAX_MATCHES = 40


class Search(CodeJob):
    @property
    def timeout_seconds(self) -> float:
        """It goes through whole documents, as a reader does."""
        return self.run.role("reader").timeout_seconds

    def input(self) -> work.SearchInput:
        sources = ((source, self.run.source(source).name, read.blob) for source, read in self.run.read.items())
        return work.SearchInput(sources=tuple(sources), queries=self.job.queries)

    def on_output(self, output: Output, at: str) -> list[ev.Verdict]:
        hits = decode(output.data, work.Searched).hits
        if len(hits) != len(self.job.queries) or not all(map(self._exists, chain.from_iterable(hits))):
            raise Malformed("Its hits are not those of the job's queries and sources")
        return [SourcesSearched(sources=len(self.run.read), hits=tuple(zip(self.job.queries, hits, strict=True)))]

    def on_failure(self, failure: Failure, at: str) -> list[ev.Verdict]:
        """Research goes on without these hits, and the failure is a gap."""
        return [SourcesSearched(sources=len(self.run.read), hits=tuple((query, ()) for query in self.job.queries))]

    def _exists(self, hit: SearchHit) -> bool:
        document = self.library.documents.get(hit.source)
        unit = document.units.get(hit.unit) if document else None
        return unit is not None and hit.span in parts_of(unit)


class Excerpts:
    """A query that no job has answered yet finds nothing. So whoever searches must then ask `search_first`."""

    def __init__(self, run: Run, library: Library) -> None:
        self._run, self._library = run, library
        self._unanswered: dict[SourceQuery, None] = {}

    def search_first(self) -> ev.JobsQueued | None:
        """The job that must end before what was made from these excerpts is made again. None if that stands."""
        name = f"search-{sum(job.startswith('search-') for job in self._run.research.queued) + 1}"
        job = Job(id=name, role="researcher", kind="search", queries=tuple(self._unanswered))
        return ev.JobsQueued(jobs=(job,)) if job.queries else None

    def search(self, query: str, most: int) -> list[Excerpt]:
        """A sentence that several sources share stands once."""
        found: dict[tuple[str, Span], SearchHit] = {}
        for part in self._hits(SourceQuery(query, 3 * most)):
            found.setdefault((part.unit, part.span), part)
        return [self._excerpt(part) for part in list(found.values())[:most]]

    def digest(self, source: str, query: str, most: int) -> list[Excerpt]:
        """All of it, if that fits in about so many characters. Otherwise what matches best, and then its start."""
        document = self._library.documents[source]
        whole = (SearchHit(source, name, span) for name, unit in document.units.items() for span in parts_of(unit))
        best = self._hits(SourceQuery(query, MAX_MATCHES, source)) if len(document.text) > most else ()
        return list(self._fitting(chain(best, whole), most))

    def numbers(self, unit: str, span: Span) -> list[Sighting]:
        """With code's labels."""
        (source, start), sightings = self._library.place(unit, span), self._run.store.sightings
        return [found for at in range(start, start + span.end - span.start) if (found := sightings.get((source, at)))]

    def _hits(self, query: SourceQuery) -> tuple[SearchHit, ...]:
        hits = self._run.research.found.get((len(self._run.read), query))
        if hits is None and self._run.read:
            self._unanswered[query] = None
        return hits or ()

    def _fitting(self, parts: Iterable[SearchHit], most: int) -> Iterator[Excerpt]:
        seen: set[SearchHit] = set()
        for part in parts:
            if part not in seen:
                excerpt = self._excerpt(part)
                if (most := most - len(excerpt.text)) < 0 and seen:
                    return
                seen.add(part)
                yield excerpt

    def _excerpt(self, found: SearchHit) -> Excerpt:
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
