"""The audit playbook: which jobs a task needs, what each is given, and what its reply means."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice

import msgspec

from swarm.coordinator import events as ev
from swarm.coordinator.events import Verdict
from swarm.coordinator.jobs import Job
from swarm.coordinator.task_state import Run
from swarm.playbooks import outcome, steps, summary
from swarm.playbooks.gaps import reading_id
from swarm.playbooks.library import Library
from swarm.playbooks.research import tool_calls
from swarm.protocol import Malformed, decode
from swarm.state import work
from swarm.state.checks import Check, PlacedCheck
from swarm.state.document import Document
from swarm.state.facts import Place, Sighting
from swarm.state.failure import Failure
from swarm.state.fields import rank_units
from swarm.state.gate import Gate, Writer
from swarm.state.store import reading_order
from swarm.state.text.language import is_chinese


@dataclass(frozen=True, slots=True)
class Output:
    by: str  # The role that the sender claims.
    output: bytes
    blob: str = ""  # Where a reader's output is stored.


class _Proposals(msgspec.Struct):
    """`work.Extracted` with its items left undecoded, so that one bad candidate does not cost the others."""

    candidates: list[msgspec.Raw]


def reading_jobs(run: Run) -> tuple[Job, ...]:
    readable = (s for s in run.opened.sources if s.blob or s.text or (s.url and run.opened.settings.urls.enabled))
    jobs = (reading_job(run, source.id) for source in readable)
    return tuple(job for job in jobs if job.about not in run.read and job.id not in run.failed)


def reading_job(run: Run, source: str) -> Job:
    return Job(id=reading_id(run, source), role="reader", about=source)


def extraction_jobs(run: Run, number: int, focus: Mapping[str, Sequence[int]]) -> tuple[Job, ...]:
    """For round `number`: every unit that code has not had yet, and those with required fields to `focus` on."""
    return tuple(
        Job(id=f"extract-{number}-{ordinal}", role="extractor", about=unit, focus=tuple(focus.get(unit, ())))
        for ordinal, unit in enumerate(run.units_in_order(), 1)
        if ("", unit) not in run.given or unit in focus
    )


def next_round(run: Run, library: Library) -> ev.RoundStarted:
    """A later round goes back to the best untried units for each empty field."""
    number = run.round + 1
    settled: tuple[Place, ...] = ()
    focus: defaultdict[str, list[int]] = defaultdict(list)
    if number > 1:
        standing = outcome.assess(run)
        settled = standing.settled
        usable = run.processed & run.audited_units
        processed = {unit: library.unit(unit) for unit in run.units_in_order() if unit in usable}
        for index, (field, answer) in enumerate(zip(run.opened.fields, standing.answers, strict=False)):
            if not answer.facts and not answer.disputed:  # A weaker label must not paper over a dispute.
                untried = (unit for unit in rank_units(field, processed) if (index, unit) not in run.tried)
                for unit in islice(untried, run.opened.settings.follow_up.units_per_field):
                    focus[unit].append(index)
    return ev.RoundStarted(number=number, jobs=extraction_jobs(run, number, focus), settled=settled)


def closing_jobs(run: Run) -> tuple[Job, ...]:
    """The comparison of all facts, unless it is up to date or has already used up its retries."""
    if not run.needs_aligning or any(job.role == "aligner" and not job.kind for job, _ in run.failed.values()):
        return ()
    return (Job(id=f"align-{run.round}", role="aligner"),)


def job_input(run: Run, library: Library, job: Job) -> msgspec.Struct:
    if job.kind:
        return tool_calls.job_input(run, job) if job.is_research else steps.job_input(run, library, job)
    focus = tuple(run.opened.fields[index] for index in job.focus)
    match job.role:
        case "reader":
            source = run.source(job.about)
            limits = work.ReadLimits(**msgspec.structs.asdict(run.opened.settings.limits))
            return work.ReadInput(
                name=source.read_as, blob=source.blob, url=source.url, text=source.text, limits=limits
            )
        case "extractor":
            return work.ExtractInput(unit=library.unit(job.about), focus=focus, dictionary=run.dictionary)
        case "verifier":
            candidates = run.proposed[job.about].candidates
            return work.VerifyInput(
                unit=library.unit(job.about), candidates=candidates, focus=focus, dictionary=run.dictionary
            )
        case "aligner":
            sightings = tuple(_comparable(run))
            contexts = {unit: library.unit(unit).context for unit in dict.fromkeys(s.unit for s in sightings)}
            against = tuple(source.id for source in run.opened.sources if source.against)
            return work.AlignInput(sightings=sightings, contexts=contexts, dictionary=run.dictionary, against=against)
        case _:
            return summary.job_input(run)


def on_reply(run: Run, library: Library, job: Job, reply: Output, at: str) -> list[Verdict]:
    """Raises Malformed if the reply is not what the role returns."""
    if job.is_research:
        return [tool_calls.on_output(run, job, reply.output)]
    if job.kind:
        return steps.on_output(run, library, job, reply.output, at)
    match job.role:
        case "reader":
            source, document = run.source(job.about), decode(reply.output, Document)
            return [source_read(source.id, reply.blob, document, at if source.url or source.kind != "given" else None)]
        case "extractor":
            return _proposed(library, job, reply, at)
        case "verifier":
            verified = decode(reply.output, work.Verified)
            objections = {objection.candidate: objection.message for objection in verified.objections}
            return [_judged(run, library, job, objections, verified.checks, at)]
        case "aligner":
            figures = {index: [sighting] for index, sighting in enumerate(_comparable(run))}
            return [ev.FactsAligned(checks=placed_checks(decode(reply.output, work.Aligned).checks, figures))]
        case _:
            report = decode(reply.output, work.Report)
            if not {fact.id for fact in run.store.facts()}.issuperset(report.cited):
                raise Malformed("It cites a fact that is not in the store")
            return [ev.ReportWritten(report=report)]


def on_failure(run: Run, library: Library, job: Job, failure: Failure, at: str) -> list[Verdict]:
    """After a job's last attempt. Candidates that were never verified wait in the pending area."""
    if job.is_research:
        return [tool_calls.on_failure(run, job, failure)]
    if job.role not in ("extractor", "verifier"):
        return []
    site = library.sites(job.about)[0]
    start = site.placement.starts[-1]
    page = site.document.page_at(start)
    where = f"{run.source(site.source).name} {f'on page {page}' if page else f'at character {start}'}"
    events: list[Verdict] = [ev.UnitFailed(unit=job.about, message=f"A passage of {where} failed: {failure.message}")]
    if job.role == "verifier":
        objections = dict.fromkeys(range(len(run.proposed[job.about].candidates)), f"Not verified: {failure.message}")
        events.append(msgspec.structs.replace(_judged(run, library, job, objections, (), at), processed=False))
    return events


def _comparable(run: Run) -> list[Sighting]:
    """With code's labels, so that no model can make or unmake what the comparison finds.

    A remembered passage that the task has anyway is left out, or it would vouch for itself.
    """
    remembered = {source.id for source in run.opened.sources if source.kind == "memory"}
    in_order = [run.store.sightings[place] for place in sorted(run.store.sightings, key=reading_order)]
    if not remembered:
        return in_order
    fresh = {unit for source, read in run.read.items() if source not in remembered for unit in read.units}
    return [found for found in in_order if found.evidence.source not in remembered or found.unit not in fresh]


def source_read(source: str, blob: str, document: Document, at: str | None) -> ev.SourceRead:
    if not document.is_sound():
        raise Malformed("Its units do not stand where their placements say")
    return ev.SourceRead(
        source=source,
        blob=blob,
        title=document.title,
        units=tuple(document.units),
        unread_pages=document.unread_pages,
        omissions=document.omissions,
        chinese=is_chinese(document.text),
        conventions=document.conventions,
        at=at,
    )


def _proposed(library: Library, job: Job, reply: Output, at: str) -> list[Verdict]:
    gate = Gate(library.unit(job.about), library.sites(job.about), Writer(reply.by, job.id, at))
    candidates, pending = gate.decode(decode(reply.output, _Proposals).candidates)
    events: list[Verdict] = []
    if pending or not candidates:
        unread = () if candidates or job.focus else gate.unread(())
        judged = ev.UnitJudged(unit=job.about, pending=tuple(pending), unread=unread, processed=not candidates)
        events.append(msgspec.structs.replace(judged, is_table=bool(library.unit(job.about).rows)))
    if candidates:
        verify = msgspec.structs.replace(job, id=job.id.replace("extract", "verify"), role="verifier")
        events.append(ev.CandidatesProposed(unit=job.about, by=reply.by, job=job.id, candidates=tuple(candidates)))
        events.append(ev.JobsQueued(jobs=(verify,), first=True))
    return events


def _judged(
    run: Run, library: Library, job: Job, objections: Mapping[int, str], checks: Sequence[Check], at: str
) -> ev.UnitJudged:
    proposal = run.proposed[job.about]
    gate = Gate(library.unit(job.about), library.sites(job.about), Writer(proposal.by, proposal.job, at))
    admitted, pending = gate.admit(proposal.candidates, objections)
    sightings = tuple(s for group in admitted.values() for s in group if s.evidence.place not in run.settled)
    return ev.UnitJudged(
        unit=job.about,
        sightings=sightings,
        new_facts=len({sighting.fact for sighting in sightings} - run.store.known),
        pending=tuple(pending),
        checks=()
        if job.focus
        else placed_checks(checks, admitted),  # A follow-up shows the verifier only part of a table.
        unread=() if job.focus else gate.unread([proposal.candidates[index].span for index in admitted]),
        is_table=bool(library.unit(job.about).rows),
    )


def placed_checks(checks: Iterable[Check], figures: Mapping[int, list[Sighting]]) -> tuple[PlacedCheck, ...]:
    """A check that rests on a number which is not a fact is no check."""
    return tuple(
        PlacedCheck(check=check, places=tuple(tuple(s.evidence.place for s in figures[i]) for i in check.figures))
        for check in checks
        if check.figures and all(index in figures for index in check.figures)
    )
