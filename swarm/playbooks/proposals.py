"""Validates the labels and statements that a model or a custom role proposes.

Code checks them first. What passes goes to the verifier's model if there is one. What either of the two rejects waits
in the pending area, and goes back once to the model that proposed it. Meanwhile code's label stands.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial

import msgspec
from msgspec.structs import replace

from swarm.coordinator import events as ev
from swarm.coordinator.jobs import Job, Rejection, Review
from swarm.coordinator.library import Library
from swarm.coordinator.task_state import Run
from swarm.playbooks.prompted_call import PromptedCall, queue_first
from swarm.roles.extractor.model_labels import ModelLabeller, is_stating
from swarm.roles.models.prompts import Ask
from swarm.roles.verifier import model_review
from swarm.roles.verifier.model_review import ReviewItem
from swarm.state.calls import Fault
from swarm.state.facts import Candidate, Pending, Refusal, Sighting, StatementSighting
from swarm.state.failure import Failure
from swarm.state.fields import wanted
from swarm.state.gate import Gate, Refused, Writer
from swarm.state.statements import Proposal, StatementGate

MAX_QUOTED = 80  # Of a model's own words, when they are shown to it again.


@dataclass
class _Sifted:
    labels: list[Candidate] = field(default_factory=list)
    statements: list[Proposal] = field(default_factory=list)
    sightings: list[Sighting] = field(default_factory=list)
    stated: list[StatementSighting] = field(default_factory=list)
    pending: list[Pending] = field(default_factory=list)
    rejections: list[Rejection] = field(default_factory=list)


class Judge(PromptedCall):
    """The verifier's model says whether its quote supports each proposal."""

    @property
    def review(self) -> Review:
        assert self.job.review
        return self.job.review

    @property
    def count(self) -> int:
        return len(self.review.labels) + len(self.review.statements)

    def ask(self, model: str | None = None) -> Ask:
        return model_review.ask(self.library.passage(self.job), _items(self.run, self.library, self.job))

    def reply_type(self) -> type[msgspec.Struct]:
        return model_review.reply_type(self.count, on_wire=False)

    def on_reply(self, model: str, content: msgspec.Struct, at: str) -> list[ev.Verdict]:
        review, objections = self.review, model_review.objections(content)
        writer = Writer(review.origin.role, review.origin.id, at, review.model)
        return _admitted(self.run, self.job, review, _sift(self.run, self.library, review, objections, writer))

    def on_failure(self, failure: Failure, at: str) -> list[ev.Verdict]:
        objections = dict.fromkeys(range(self.count), f"Not verified: {failure.message}")
        writer = Writer(self.review.origin.role, self.job.id, at, self.review.model)
        sifted = _sift(self.run, self.library, self.review, objections, writer)
        return [*super().on_failure(failure, at), ev.ProposalsJudged(pending=tuple(sifted.pending))]

    def shrink(self, fault: Fault) -> list[ev.Verdict]:
        job, review, labels = self.job, self.review, self.count // 2
        statements = max(0, labels - len(review.labels))
        first = replace(review, labels=review.labels[:labels], statements=review.statements[:statements])
        rest = replace(review, labels=review.labels[labels:], statements=review.statements[statements:], rejections=())
        halves = [replace(job, id=f"{job.id}a", review=first), replace(job, id=f"{job.id}b", review=rest)]
        return queue_first(halves) if labels else []


def labelling(run: Run, library: Library, job: Job) -> ModelLabeller:
    claims = {span: run.store.sightings[library.place(job.about, span)].claim for span in job.numbers}
    return ModelLabeller(library.passage(job), claims)


def proposed(
    run: Run,
    library: Library,
    job: Job,
    model: str | None,
    labels: Sequence[Candidate],
    statements: Sequence[Proposal],
    at: str,
) -> list[ev.Verdict]:
    review = Review(origin=job, model=model, labels=tuple(labels), statements=tuple(statements))
    sifted = _sift(run, library, review, {}, Writer(job.role, job.id, at, model))
    if not run.role("verifier").model or not (sifted.labels or sifted.statements):
        return _admitted(run, job, review, sifted)
    passed = replace(
        review, labels=tuple(sifted.labels), statements=tuple(sifted.statements), rejections=tuple(sifted.rejections)
    )
    check = Job(
        id=f"{job.id}-check",
        role="verifier",
        kind="judge",
        about=job.about,
        where=job.where,
        part=job.part,
        review=passed,
    )
    return [ev.ProposalsJudged(pending=tuple(sifted.pending)), ev.JobsQueued(jobs=(check,))]


def _items(run: Run, library: Library, job: Job) -> list[ReviewItem]:
    assert job.review
    passage, gate = library.passage(job), statement_gate(run, library, job.review.origin, Writer(job.role, job.id, ""))
    labels = (
        ReviewItem(
            quote=passage.marked({}, label.quote),
            number=passage.words(label.span),
            subject=label.claim.subject,
            period=label.claim.period,
            basis=label.claim.basis,
        )
        for label in job.review.labels
    )
    statements = (
        ReviewItem(
            quote=passage.words(gate.locate(statement)[1]),
            number=None,
            subject=statement.subject,
            fields={name: value for name, value in statement.fields.items() if value},
        )
        for statement in job.review.statements
    )
    return [*labels, *statements]


def statement_gate(run: Run, library: Library, job: Job, writer: Writer) -> StatementGate:
    passage, choices = library.passage(job), {name: f.choices for name, f in run.role(job.role).fields.items()}
    allowed = partial(is_stating, passage.unit) if job.kind == "label" else lambda sentence: True
    return StatementGate(passage.unit, library.sites(job.about), writer, passage.sentences, allowed, choices)


def _sift(run: Run, library: Library, review: Review, objections: Mapping[int, str], writer: Writer) -> _Sifted:
    """`objections` is by index into the labels and then the statements."""
    job, sifted = review.origin, _Sifted()
    unit, rules = library.unit(job.about), labelling(run, library, job)
    # The user's name for a field stands for the words of its description.
    asked = [wanted(run.opened.fields[index]) for index in job.focus]
    names = " ".join(want.subject for want in asked if want.is_said_in(unit.text))
    before = {label.span: run.store.sightings[library.place(job.about, label.span)] for label in review.labels}
    gate = Gate(unit, library.sites(job.about), writer, before)
    for index, label in enumerate(review.labels):
        objection = {0: objections[index]} if index in objections else {}
        admitted, pending = gate.admit([label], objection, lambda candidate: rules.misfit(candidate, names))
        sifted.pending += pending
        if admitted:
            sifted.labels.append(label)
            sifted.sightings += admitted[0]
        else:
            said = " ".join(filter(None, (label.claim.subject, label.claim.period)))[:MAX_QUOTED]
            sifted.rejections.append(Rejection(label.span, f'{label.text} as "{said}". {pending[0].message}'))
    statements = statement_gate(run, library, job, writer)
    for index, statement in enumerate(review.statements, len(review.labels)):
        try:
            stated = statements.admit(statement, objections.get(index))
            sifted.stated += stated
            sifted.statements.append(replace(statement, subject=stated[0].subject or ""))
        except Refused as refused:
            sifted.pending += statements.hold(statement, refused)
            if refused.reason is not Refusal.VALUE:  # There is nothing to put right about a sentence with an amount.
                sifted.rejections.append(Rejection(None, f'"{statement.quote[:MAX_QUOTED]}". {refused.message}'))
    return sifted


def _admitted(run: Run, job: Job, review: Review, sifted: _Sifted) -> list[ev.Verdict]:
    sightings = tuple(s for s in sifted.sightings if s.evidence.place not in run.settled)
    new = {sighting.fact for sighting in sifted.stated} - run.store.known
    verdicts: list[ev.Verdict] = [
        ev.ProposalsJudged(
            sightings=sightings, statements=tuple(sifted.stated), new_facts=len(new), pending=tuple(sifted.pending)
        )
    ]
    origin, rejections = review.origin, [*review.rejections, *sifted.rejections]
    if rejections and origin.is_call and not origin.rejected:
        again = replace(
            origin,
            id=f"{job.id}-again",
            numbers=tuple(sorted(rejection.number for rejection in rejections if rejection.number)),
            statements=min(origin.statements, sum(rejection.number is None for rejection in rejections)),
            rejected=tuple(rejection.line for rejection in rejections),
        )
        verdicts.append(ev.JobsQueued(jobs=(again,)))  # Last, so that a short budget reaches every unit once first.
    return verdicts
