"""The way of a model's labels, and of any role's statements, into the store.

Code checks them first. What passes goes to the verifier's model if there is one. What either of the two rejects waits
in the pending area, and goes back once to the model that proposed it. Meanwhile code's label stands.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial

from msgspec.structs import replace

from swarm.coordinator import events as ev
from swarm.coordinator.jobs import Job, Rejection, Review
from swarm.coordinator.task_state import Run
from swarm.playbooks.library import Library
from swarm.roles.extractor.model_labels import ModelLabeller, is_stating
from swarm.roles.verifier.model_review import ReviewItem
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


def items(run: Run, library: Library, job: Job) -> list[ReviewItem]:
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


def judged(run: Run, library: Library, job: Job, objections: Mapping[int, str], at: str) -> list[ev.Verdict]:
    review = job.review
    assert review
    writer = Writer(review.origin.role, review.origin.id, at, review.model)
    return _admitted(run, job, review, _sift(run, library, review, objections, writer))


def unverified(run: Run, library: Library, job: Job, failure: Failure, at: str) -> ev.Verdict:
    review = job.review
    assert review
    objections = dict.fromkeys(range(len(review.labels) + len(review.statements)), f"Not verified: {failure.message}")
    sifted = _sift(run, library, review, objections, Writer(review.origin.role, job.id, at, review.model))
    return ev.ProposalsJudged(pending=tuple(sifted.pending))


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
