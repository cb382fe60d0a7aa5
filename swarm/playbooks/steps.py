"""The configured steps that follow the audit in each round: the built-in roles' models, and custom roles.

Code goes first, so that whatever becomes of the steps, its facts and findings are in the store.
"""

from collections.abc import Iterator

import msgspec
from msgspec.structs import replace

from swarm.coordinator import events as ev
from swarm.coordinator.jobs import Job, Review
from swarm.coordinator.library import Library
from swarm.coordinator.playbook import CodeJob, Output
from swarm.coordinator.task_state import Run
from swarm.playbooks import labels, outcome, proposals
from swarm.playbooks.prompted_call import PromptedCall, queue_first
from swarm.playbooks.research import results
from swarm.protocol import Malformed, decode
from swarm.roles import custom
from swarm.roles.models.prompts import Ask
from swarm.state import work
from swarm.state.calls import Fault
from swarm.state.facts import Pending, Place, Refusal
from swarm.state.gate import Refused, Writer
from swarm.state.statements import Proposal


class _Proposals(msgspec.Struct):
    proposals: list[msgspec.Raw]


class Propose(PromptedCall):
    """A user's role that is a prompt."""

    def ask(self, model: str | None = None) -> Ask:
        return custom.ask(self.run.role(self.job.role), self.library.passage(self.job), self.job.rejected)

    def on_reply(self, model: str, content: msgspec.Struct, at: str) -> list[ev.Verdict]:
        statements = tuple(custom.proposals(self.run.role(self.job.role), content))
        review = Review(origin=self.job, model=model, statements=statements)
        return proposals.proposed(self.run, self.library, self.job, [review], at)

    def shrink(self, fault: Fault) -> list[ev.Verdict]:
        return queue_first(labels.halves(self.library, self.job))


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
        judged, review = ev.ProposalsJudged(pending=tuple(pending)), Review(origin=job, statements=tuple(statements))
        return [judged, *proposals.proposed(run, library, job, [review], at)]


def next_stage(run: Run, library: Library, spent: float) -> ev.StageStarted | None:
    """None if the round has been through them all."""
    stages = run.stages
    if run.stage == len(stages):
        return None
    rounds = run.round - run.earlier_rounds
    roles = [role for role in stages[run.stage] if rounds <= (run.role(role).budget.max_rounds or rounds)]
    settled = _settled(run) if "extractor" in roles else frozenset()
    jobs = [replace(job, id=f"{job.id}-r{run.retries}") for job in run.redo.values() if job.role in roles]
    for role in roles:
        if role == "aligner" and run.needs_pairing:
            jobs.append(Job(id=f"shortlist-{run.round}", role=role, kind="shortlist"))
        elif role == "extractor":
            jobs += labels.jobs(run, library, results.paid_for(run), settled)
        elif role not in ("aligner", "verifier"):
            jobs += _passage_jobs(run, library, role)
    return ev.StageStarted(roles=stages[run.stage], jobs=tuple(jobs), settled=tuple(sorted(settled)), at=spent)


def _settled(run: Run) -> frozenset[Place]:
    """A label that fills a field, or that has been held against another figure, is left as it is."""
    standing = outcome.assess(run)
    return frozenset(standing.settled).union(*(at for placed in standing.checks for at in placed.places))


def _passage_jobs(run: Run, library: Library, role: str) -> Iterator[Job]:
    wanted, kind = results.paid_for(run) & run.processed, "propose" if run.role(role).model else "function"
    for ordinal, unit in enumerate(run.order, 1):
        if unit in wanted and (role, unit) not in run.given and not library.unit(unit).rows:
            job = Job(id=f"{role}-{run.round}-{ordinal}", role=role, about=unit, where=library.where(unit))
            yield replace(job, kind=kind)
