"""Traces a fact back to its sightings, the gate's verdicts, the jobs and the source."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Literal

import msgspec

from swarm.bus.ports import Bus
from swarm.coordinator import events as ev
from swarm.errors import UsageError
from swarm.history.trace.job import document
from swarm.history.trace.loader import load, shown_job, shown_source
from swarm.history.trace.redaction import masked
from swarm.history.trace.schema import JobTrace, Source, View
from swarm.history.trace.tracer import Tracer
from swarm.playbooks import outcome
from swarm.protocol import TaskStatus
from swarm.state.checks import Finding
from swarm.state.document import Document
from swarm.state.facts import Evidence, Fact, Pending, Place, Sighting, StatementSighting
from swarm.state.number_status import NumberStatus
from swarm.state.phrases import amount, label, one_line

AROUND = 240  # Characters on each side of a span.
MAX_NAMED = 5


class Ruling(msgspec.Struct, kw_only=True):
    """One verdict of the gate about a place."""

    verdict: Literal["admitted", "replaced", "refused"]  # "replaced" was admitted, and a later label took its place.
    subject: str | None
    period: str | None
    model: str | None  # None if code alone proposed it.
    reason: str | None = None
    message: str | None = None
    jobs: list[str]  # From the job that began it to the one at whose end the gate ruled.


class Trail(msgspec.Struct, kw_only=True):
    evidence: Evidence
    source: Source
    before: str  # The source's text, around `text`.
    text: str
    after: str
    brought_by: list[str]  # The turn and tool calls that found the source, if any, and the job that read it.
    rulings: list[Ruling]


class FactView(View, kw_only=True):
    fact: Fact
    replaces: str | None  # The id that was asked for, if a new label has given its number another.
    sightings: list[Trail]
    findings: list[Finding]
    checked_by: list[str]  # The jobs whose checks it takes part in.
    jobs: dict[str, JobTrace]  # All that the above name.


_Ruled = tuple[JobTrace, Sighting | StatementSighting | Pending]


async def fact_view(bus: Bus, status: TaskStatus, wanted: str) -> FactView:
    loaded = await load(bus, status)
    tracer = loaded.whole()
    run, standing, history = tracer.run, outcome.assess(tracer.run), _history(tracer)
    asked, fact = _chosen(tracer, history, wanted.strip().lower())
    tally, places = NumberStatus(standing.checks), {evidence.place for evidence in fact.evidence}
    fact = tally.marked(fact)
    documents = {source: await document(bus, run, source) for source in {place[0] for place in places}}
    readers = {v.source: job for job in tracer.jobs.values() for v in job.verdicts if isinstance(v, ev.SourceRead)}
    trails = [
        _trail(tracer, fact, seen, documents[seen.source], readers.get(seen.source), history[seen.place])
        for seen in fact.evidence
    ]
    numbers = set() if fact.value is None else places  # A sentence may start where a number does.
    checked_by = [job.id for job in tracer.jobs.values() if not numbers.isdisjoint(_checked(job))]
    named = [name for t in trails for names in (t.brought_by, *(r.jobs for r in t.rulings)) for name in names]
    view = FactView(
        task_id=status.task_id,
        damage=loaded.damage,
        fact=fact,
        replaces=None if asked == fact.id else asked,
        sightings=trails,
        findings=[tally.marked(f) for f in standing.findings if any(e.place in numbers for e in f.evidence)],
        checked_by=checked_by,
        jobs={name: shown_job(tracer, tracer.jobs[name]) for name in dict.fromkeys([*named, *checked_by])},
    )
    return masked(view, run.opened)


def _history(tracer: Tracer) -> defaultdict[Place, list[_Ruled]]:
    history = defaultdict[Place, list[_Ruled]](list)
    for job in sorted(tracer.jobs.values(), key=lambda job: job.attempts[-1].entry if job.attempts else 0):
        for verdict in job.verdicts:
            if isinstance(verdict, ev.UnitJudged | ev.ProposalsJudged):
                stated = verdict.statements if isinstance(verdict, ev.ProposalsJudged) else ()
                for held in verdict.pending:
                    history[held.source, held.start].append((job, held))
                for admitted in verdict.sightings, stated:
                    for sighting in admitted:
                        history[sighting.evidence.place].append((job, sighting))
    return history


def _chosen(tracer: Tracer, history: dict[Place, list[_Ruled]], prefix: str) -> tuple[str, Fact]:
    """The id that the prefix stands for, and the fact that is now in its place."""
    store, task_id = tracer.run.store, tracer.run.task_id
    facts = {fact.id: fact for fact in store.facts()}
    matches = {name: fact for name, fact in facts.items() if name.startswith(prefix)} or {
        item.fact: facts[store.at(place).fact]
        for place, ruled in history.items()
        for _, item in ruled
        if isinstance(item, Sighting) and item.fact.startswith(prefix)
    }
    if not prefix or not matches:
        listing = f"`swarm facts --task {task_id}` gives their ids, which are not those of findings."
        raise UsageError(f"Task {task_id} has no fact whose id starts with {prefix[:64]!r}. {listing}")
    if len(matches) > 1:
        some = (f"\n  {name}  {one_line(label(fact))[:60]}  {amount(fact)}" for name, fact in matches.items())
        listed = "".join(line for line, _ in zip(some, range(MAX_NAMED), strict=False))
        raise UsageError(f"{len(matches):,} facts have an id that starts with {prefix!r}. Give more of it.{listed}")
    return next(iter(matches.items()))


def _trail(
    tracer: Tracer, fact: Fact, seen: Evidence, source: Document, reader: JobTrace | None, history: list[_Ruled]
) -> Trail:
    before = source.text[max(0, seen.start - AROUND) : seen.start]
    after = source.text[seen.end : seen.end + AROUND]
    return Trail(
        evidence=seen,
        source=shown_source(tracer.run, tracer.run.source(seen.source)),
        before="\n".join(before.split("\n")[-3:]).lstrip(),
        text=source.text[seen.start : seen.end],
        after="\n".join(after.split("\n")[:2]).rstrip(),
        brought_by=_chain(tracer, reader),
        rulings=list(_rulings(tracer, fact, seen, history)),
    )


def _rulings(tracer: Tracer, fact: Fact, seen: Evidence, history: list[_Ruled]) -> Iterator[Ruling]:
    for job, item in history:
        jobs = _chain(tracer, job)
        if isinstance(item, Pending):
            if item.text == seen.text:
                yield Ruling(
                    verdict="refused",
                    subject=item.subject,
                    period=item.period,
                    model=item.model,
                    reason=item.reason,
                    message=item.message,
                    jobs=jobs,
                )
        elif isinstance(item, StatementSighting):
            if item.fact == fact.id:
                yield Ruling(
                    verdict="admitted", subject=item.subject, period=None, model=item.evidence.model, jobs=jobs
                )
        elif fact.value is not None:
            yield Ruling(
                verdict="admitted" if item is tracer.run.store.at(seen.place) else "replaced",
                subject=item.claim.subject,
                period=item.claim.period,
                model=item.evidence.model,
                jobs=jobs,
            )


def _chain(tracer: Tracer, job: JobTrace | None) -> list[str]:
    names: list[str] = []
    while job:
        names.insert(0, job.id)
        job = tracer.jobs.get(job.after or "")
    return names


def _checked(job: JobTrace) -> Iterator[Place]:
    for verdict in job.verdicts:
        if isinstance(verdict, ev.UnitJudged | ev.FactsAligned | ev.PairsJudged):
            yield from (place for placed in verdict.checks for figure in placed.places for place in figure)
