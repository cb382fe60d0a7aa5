"""The configured steps that follow the audit in each round: model labels and custom roles.

Code goes first, so that whatever becomes of the steps, its facts and findings are in the store.
"""

from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache

import msgspec
from msgspec.structs import replace

from swarm.config.models import Step
from swarm.coordinator import events as ev
from swarm.coordinator.jobs import Job
from swarm.coordinator.library import Library
from swarm.coordinator.playbook import CodeJob, Output
from swarm.coordinator.task_state import Run
from swarm.playbooks import outcome, proposals
from swarm.playbooks.prompted_call import PromptedCall, queue_first
from swarm.playbooks.research import results
from swarm.protocol import Malformed, decode
from swarm.roles import custom
from swarm.roles.extractor import model_labels
from swarm.roles.extractor.model_labels import count_stating
from swarm.roles.models.prompts import Ask
from swarm.state import work
from swarm.state.calls import Fault
from swarm.state.document import Span
from swarm.state.facts import Pending, Place, Refusal
from swarm.state.gate import Refused, Writer
from swarm.state.statements import Proposal

MAX_NUMBERS = 16  # In one call, so that their labels fit in the default output cap.


class _Proposals(msgspec.Struct):
    proposals: list[msgspec.Raw]


class Label(PromptedCall):
    """The extractor's model labels the numbers of a passage, and points at its statements."""

    def ask(self, model: str | None = None) -> Ask:
        job, wanted = self.job, [str(self.run.opened.fields[index]) for index in self.job.focus]
        return proposals.labelling(self.run, self.library, job).ask(job.statements, wanted, job.rejected)

    def reply_type(self) -> type[msgspec.Struct]:
        return model_labels.reply_type(len(self.job.numbers), self.job.statements)

    def on_reply(self, model: str, content: msgspec.Struct, at: str) -> list[ev.Verdict]:
        labels = proposals.labelling(self.run, self.library, self.job).candidates(content)
        statements = model_labels.statements_in(content, self.job.statements)
        return proposals.proposed(self.run, self.library, self.job, model, labels, statements, at)

    def shrink(self, fault: Fault) -> list[ev.Verdict]:
        return queue_first(halves(self.library, self.job))


class Propose(PromptedCall):
    """A user's role that is a prompt."""

    def ask(self, model: str | None = None) -> Ask:
        return custom.ask(self.run.role(self.job.role), self.library.passage(self.job), self.job.rejected)

    def on_reply(self, model: str, content: msgspec.Struct, at: str) -> list[ev.Verdict]:
        statements = custom.proposals(self.run.role(self.job.role), content)
        return proposals.proposed(self.run, self.library, self.job, model, [], statements, at)

    def shrink(self, fault: Fault) -> list[ev.Verdict]:
        return queue_first(halves(self.library, self.job))


class Function(CodeJob):
    """A user's role that is a Python function."""

    def input(self) -> work.PassageInput:
        passage = self.library.passage(self.job)
        return work.PassageInput(text=passage.marked({}), headings=tuple(passage.headings))

    def on_output(self, output: Output, at: str) -> list[ev.Verdict]:
        run, library, job = self.run, self.library, self.job
        statements: list[Proposal] = []
        pending: list[Pending] = []
        for item in decode(output.data, _Proposals).proposals[: custom.MAX_PROPOSALS]:
            try:
                statements.append(decode(item, Proposal))
            except Malformed as error:
                gate = proposals.statement_gate(run, library, job, Writer(job.role, job.id, at))
                pending += gate.hold(None, Refused(Refusal.SCHEMA, f"Not a proposal: {error}"))
        judged = ev.ProposalsJudged(pending=tuple(pending))
        return [judged, *proposals.proposed(run, library, job, None, [], statements, at)]


def next_stage(run: Run, library: Library, spent: float) -> ev.StageStarted | None:
    """None if the round has been through them all."""
    stages = _stages(tuple(step for step in run.opened.settings.steps if step.role in run.stepped))
    if run.stage == len(stages):
        return None
    rounds = run.round - run.earlier_rounds
    roles = [role for role in stages[run.stage] if rounds <= (run.role(role).budget.max_rounds or rounds)]
    settled = _settled(run) if "extractor" in roles else frozenset()
    jobs = [replace(job, id=f"{job.id}-r{run.retries}") for job in run.redo.values() if job.role in roles]
    for role in roles:
        if role == "aligner" and run.needs_pairing:
            jobs.append(Job(id=f"shortlist-{run.round}", role=role, kind="shortlist"))
        elif role not in ("aligner", "verifier"):
            jobs += _passage_jobs(run, library, role, settled)
    return ev.StageStarted(roles=stages[run.stage], jobs=tuple(jobs), settled=tuple(sorted(settled)), at=spent)


def halves(library: Library, job: Job) -> list[Job]:
    """By sentences, and a single sentence by its numbers."""
    passage, middle = library.passage(job), len(job.numbers) // 2
    if parts := passage.halves():
        first, second = parts
        # A number may reach over what looks like the end of a sentence.
        if not any(span.start < second.start and first.end < span.end for span in job.numbers):
            found = [
                replace(job, id=f"{job.id}{letter}", part=part, numbers=tuple(filter(part.holds, job.numbers)))
                for letter, part in zip("ab", parts, strict=True)
            ]
            found = [replace(h, statements=count_stating(library.passage(h), h.statements)) for h in found]
            return [half for half in found if half.numbers or half.statements or half.kind != "label"]
    if not middle:
        return []
    return [
        replace(job, id=f"{job.id}a", numbers=job.numbers[:middle]),
        replace(job, id=f"{job.id}b", numbers=job.numbers[middle:], statements=0),
    ]


@lru_cache(maxsize=64)
def _stages(steps: tuple[Step, ...]) -> list[tuple[str, ...]]:
    """The roles that start together."""
    stages: list[tuple[str, ...]] = []
    for step in steps:
        if step.parallel and stages:
            stages[-1] += (step.role,)
        else:
            stages.append((step.role,))
    return stages


def _settled(run: Run) -> frozenset[Place]:
    """A label that fills a field, or that code has held against another figure, is left as it is."""
    standing = outcome.assess(run)
    return frozenset(standing.settled).union(*(at for placed in standing.checks for at in placed.places))


def _passage_jobs(run: Run, library: Library, name: str, settled: frozenset[Place]) -> Iterator[Job]:
    role, numbers = run.role(name), _numbers_to_label(run, library, settled) if name == "extractor" else {}
    # A question pays only for what answers it, and a tie-out only for its draft.
    wanted = results.cited_units(run) if run.question else run.audited_units
    for ordinal, unit_id in enumerate(run.units_in_order(), 1):
        unit, is_new = library.unit(unit_id), unit_id in wanted and (name, unit_id) not in run.given
        focus = run.focus.get(unit_id, ()) if name == "extractor" else ()
        if unit.rows or unit_id not in run.processed or not (is_new or focus):
            continue
        job = Job(id=f"{name}-{run.round}-{ordinal}", role=name, about=unit_id, where=library.where(unit_id))
        if name != "extractor":
            yield replace(job, kind="propose" if role.model else "function")
            continue
        most = run.opened.settings.prompts.statements if is_new else 0
        statements = most and count_stating(library.passage(job), most)
        job = replace(job, kind="label", focus=focus, numbers=tuple(numbers.get(unit_id, ())), statements=statements)
        if job.numbers or job.statements:
            yield from _small_enough(library, job)


def _numbers_to_label(run: Run, library: Library, settled: frozenset[Place]) -> dict[str, list[Span]]:
    spans: defaultdict[str, list[Span]] = defaultdict(list)
    firsts = {unit: library.sites(unit)[0] for unit in {s.unit for s in run.store.sightings.values() if not s.cell}}
    for place, sighting in sorted(run.store.sightings.items()):
        if place not in settled and (site := firsts.get(sighting.unit)) and site.source == place[0]:
            body = library.unit(sighting.unit).body
            shift = body.start - site.placement.starts[-1]
            if body.holds(span := Span(sighting.evidence.start + shift, sighting.evidence.end + shift)):
                spans[sighting.unit].append(span)
    return spans


def _small_enough(library: Library, job: Job) -> Iterator[Job]:
    if len(job.numbers) <= MAX_NUMBERS:
        yield job
    else:
        for half in halves(library, job):
            yield from _small_enough(library, half)
