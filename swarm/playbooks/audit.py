"""The audit's jobs in code after reading: extract, verify and align."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import islice

import msgspec
from msgspec.structs import replace

from swarm.coordinator import events as ev
from swarm.coordinator.events import Verdict
from swarm.coordinator.jobs import Job
from swarm.coordinator.library import Library
from swarm.coordinator.playbook import CodeJob, Output
from swarm.coordinator.task_state import Run
from swarm.playbooks import outcome
from swarm.playbooks.batches import batched
from swarm.protocol import decode
from swarm.state import work
from swarm.state.checks import Check, PlacedCheck
from swarm.state.facts import Place, Sighting
from swarm.state.failure import Failure
from swarm.state.fields import rank_units
from swarm.state.gate import Gate, Writer
from swarm.state.store import reading_order
from swarm.state.task import Field


class _Proposals(msgspec.Struct):
    """`work.Extracted` with its items left undecoded, so that one bad candidate does not cost the others."""

    candidates: list[msgspec.Raw]


def extraction_jobs(run: Run, number: int, focus: Mapping[str, Sequence[int]]) -> tuple[Job, ...]:
    """For round `number`: every unit that code has not had yet, and those with required fields to `focus` on."""
    return tuple(
        Job(id=f"extract-{number}-{ordinal}", role="extractor", about=unit, focus=tuple(focus.get(unit, ())))
        for ordinal, unit in enumerate(run.order, 1)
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
        processed = {unit: library.unit(unit) for unit in run.order if unit in usable}
        for index, (field, answer) in enumerate(zip(run.opened.fields, standing.answers, strict=False)):
            if not answer.facts and not answer.disputed:  # A weaker label must not paper over a dispute.
                untried = (unit for unit in rank_units(field, processed) if (index, unit) not in run.tried)
                for unit in islice(untried, run.opened.settings.follow_up.units_per_field):
                    focus[unit].append(index)
    jobs = batched(extraction_jobs(run, number, focus), library, run.opened.settings.dispatch.units_per_job)
    return ev.RoundStarted(number=number, jobs=tuple(jobs), settled=settled)


def closing_jobs(run: Run) -> tuple[Job, ...]:
    """The comparison of all facts, unless it is up to date or has already used up its retries."""
    if not run.needs_aligning or any(job.role == "aligner" and not job.kind for job, _ in run.failed.values()):
        return ()
    return (Job(id=f"align-{run.round}", role="aligner"),)


class _UnitJob(CodeJob):
    @property
    def focus(self) -> tuple[Field, ...]:
        return tuple(self.run.opened.fields[index] for index in self.job.focus)

    def gate(self, writer: Writer) -> Gate:
        return Gate(self.library.unit(self.job.about), self.library.sites(self.job.about), writer)

    def on_failure(self, failure: Failure, at: str) -> list[Verdict]:
        site = self.library.sites(self.job.about)[0]
        start = site.placement.starts[-1]
        page = site.document.page_at(start)
        where = f"{self.run.source(site.source).name} {f'on page {page}' if page else f'at character {start}'}"
        return [ev.UnitFailed(unit=self.job.about, message=f"A passage of {where} failed: {failure.message}")]


class Extract(_UnitJob):
    def input(self) -> work.ExtractInput:
        return work.ExtractInput(
            unit=self.library.unit(self.job.about), focus=self.focus, dictionary=self.run.dictionary
        )

    def on_output(self, output: Output, at: str) -> list[Verdict]:
        job, gate = self.job, self.gate(Writer(output.by, self.job.id, at))
        candidates, pending = gate.decode(decode(output.data, _Proposals).candidates)
        events: list[Verdict] = []
        if pending or not candidates:
            unread = () if candidates or job.focus else gate.unread(())
            judged = ev.UnitJudged(unit=job.about, pending=tuple(pending), unread=unread, processed=not candidates)
            events.append(replace(judged, is_table=bool(self.library.unit(job.about).rows)))
        if candidates:
            verify = replace(job, id=job.id.replace("extract", "verify"), role="verifier")
            events.append(ev.CandidatesProposed(unit=job.about, by=output.by, job=job.id, candidates=tuple(candidates)))
            events.append(ev.JobsQueued(jobs=(verify,), first=True))
        return events


class Verify(_UnitJob):
    def input(self) -> work.VerifyInput:
        unit, candidates = self.library.unit(self.job.about), self.run.proposed[self.job.about].candidates
        return work.VerifyInput(unit=unit, candidates=candidates, focus=self.focus, dictionary=self.run.dictionary)

    def on_output(self, output: Output, at: str) -> list[Verdict]:
        verified = decode(output.data, work.Verified)
        return [self._judged({item.candidate: item.message for item in verified.objections}, verified.checks, at)]

    def on_failure(self, failure: Failure, at: str) -> list[Verdict]:
        """Candidates that were never verified become pending."""
        indexes = range(len(self.run.proposed[self.job.about].candidates))
        judged = self._judged(dict.fromkeys(indexes, f"Not verified: {failure.message}"), (), at)
        # A retry finds them by this job's id, which is not their proposer's if it came of a batch.
        pending = tuple(replace(item, job=self.job.id.replace("verify", "extract")) for item in judged.pending)
        return [*super().on_failure(failure, at), replace(judged, pending=pending, processed=False)]

    def _judged(self, objections: Mapping[int, str], checks: Sequence[Check], at: str) -> ev.UnitJudged:
        run, job, proposal = self.run, self.job, self.run.proposed[self.job.about]
        gate = self.gate(Writer(proposal.by, proposal.job, at))
        admitted, pending = gate.admit(proposal.candidates, objections)
        sightings = tuple(s for group in admitted.values() for s in group if s.evidence.place not in run.settled)
        return ev.UnitJudged(
            unit=job.about,
            sightings=sightings,
            new_facts=len({sighting.fact for sighting in sightings} - run.store.known),
            pending=tuple(pending),
            # A follow-up shows the verifier only part of a table.
            checks=() if job.focus else placed_checks(checks, admitted),
            unread=() if job.focus else gate.unread([proposal.candidates[index].span for index in admitted]),
            is_table=bool(self.library.unit(job.about).rows),
        )


class Align(CodeJob):
    def input(self) -> work.AlignInput:
        run, sightings = self.run, tuple(_comparable(self.run))
        contexts = self.library.contexts(sightings)
        against = tuple(source.id for source in run.opened.sources if source.against)
        return work.AlignInput(sightings=sightings, contexts=contexts, dictionary=run.dictionary, against=against)

    def on_output(self, output: Output, at: str) -> list[Verdict]:
        figures = {index: [sighting] for index, sighting in enumerate(_comparable(self.run))}
        return [ev.FactsAligned(checks=placed_checks(decode(output.data, work.Aligned).checks, figures))]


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


def placed_checks(checks: Iterable[Check], figures: Mapping[int, list[Sighting]]) -> tuple[PlacedCheck, ...]:
    """A check that rests on a number which is not a fact is no check."""
    return tuple(
        PlacedCheck(check=check, places=tuple(tuple(s.evidence.place for s in figures[i]) for i in check.figures))
        for check in checks
        if check.figures and all(index in figures for index in check.figures)
    )
