"""Validates the labels and statements that a model or a custom role proposes.

Code checks them first. What passes goes to the verifier's model if there is one. What either of the two rejects waits
in the pending area. If its passage had a call to itself, it goes back once. Meanwhile code's label stands.
"""

from collections.abc import Mapping, Sequence
from functools import partial
from itertools import islice

import msgspec
from msgspec.structs import replace

from swarm.coordinator import events as ev
from swarm.coordinator.jobs import Job, Rejection, Review, batch, halved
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


class _Sifted(msgspec.Struct):
    labels: list[Candidate] = []
    statements: list[Proposal] = []
    sightings: list[Sighting] = []
    stated: list[StatementSighting] = []
    pending: list[Pending] = []
    rejections: list[Rejection] = []


class Judge(PromptedCall):
    """The verifier's model says whether its quote supports each proposal."""

    def ask(self, model: str | None = None) -> Ask:
        pieces = self.job.pieces
        items = [item for piece in pieces for item in _items(self.run, self.library, piece, bool(self.job.parts))]
        first = self.library.passage(pieces[0])
        return model_review.ask(items, [] if self.job.parts else first.headings, first.language)

    def reply_type(self) -> type[msgspec.Struct]:
        return model_review.Verdicts

    def on_reply(self, model: str, content: msgspec.Struct, at: str) -> list[ev.Verdict]:
        assert isinstance(content, model_review.Verdicts)
        reviews, judged = list(map(_review, self.job.pieces)), []
        said = iter(model_review.objections(content, sum(map(_count, reviews))))
        for review in reviews:
            objections = {index: text for index, text in enumerate(islice(said, _count(review))) if text}
            writer = Writer(review.origin.role, review.origin.id, at, review.model)
            judged.append((review, _sift(self.run, self.library, review, objections, writer)))
        return _admitted(self.run, self.job, judged)

    def on_failure(self, failure: Failure, at: str) -> list[ev.Verdict]:
        pending: list[Pending] = []
        for review in map(_review, self.job.pieces):
            objections = dict.fromkeys(range(_count(review)), f"Not verified: {failure.message}")
            writer = Writer(review.origin.role, self.job.id, at, review.model)
            pending += _sift(self.run, self.library, review, objections, writer).pending
        return [*super().on_failure(failure, at), ev.ProposalsJudged(pending=tuple(pending))]

    def shrink(self, fault: Fault) -> list[ev.Verdict]:
        if (job := self.job).parts:
            return queue_first(halved(job))
        review = _review(job)
        labels = _count(review) // 2
        statements = max(0, labels - len(review.labels))
        first = replace(review, labels=review.labels[:labels], statements=review.statements[:statements])
        rest = replace(review, labels=review.labels[labels:], statements=review.statements[statements:], rejections=())
        halves = [replace(job, id=f"{job.id}a", review=first), replace(job, id=f"{job.id}b", review=rest)]
        return queue_first(halves) if labels else []


def labelling(run: Run, library: Library, job: Job, after: int = 0) -> ModelLabeller:
    claims = {span: run.store.sightings[library.place(job.about, span)].claim for span in job.numbers}
    return ModelLabeller(library.passage(job), claims, after)


def proposed(run: Run, library: Library, job: Job, reviews: Sequence[Review], at: str) -> list[ev.Verdict]:
    """`reviews` has what was proposed for each of the job's passages."""
    judged = [
        (review, _sift(run, library, review, {}, Writer(job.role, job.id, at, review.model))) for review in reviews
    ]
    passed = [
        replace(review, labels=tuple(kept.labels), statements=tuple(kept.statements), rejections=tuple(kept.rejections))
        for review, kept in judged
        if kept.labels or kept.statements
    ]
    if not (run.role("verifier").model and passed):
        return _admitted(run, job, judged)
    checks = [
        Job(id="", role="verifier", kind="judge", about=of.about, where=of.where, part=of.part, review=review)
        for review in passed
        if (of := review.origin)
    ]
    pending = tuple(item for _, sifted in judged for item in sifted.pending)
    return [ev.ProposalsJudged(pending=pending), ev.JobsQueued(jobs=(batch(f"{job.id}-check", checks),))]


def _review(job: Job) -> Review:
    assert job.review
    return job.review


def _count(review: Review) -> int:
    return len(review.labels) + len(review.statements)


def _items(run: Run, library: Library, job: Job, is_among_others: bool) -> list[ReviewItem]:
    review, passage = _review(job), library.passage(job)
    gate = statement_gate(run, library, review.origin, Writer(job.role, job.id, ""))
    labels = (
        ReviewItem(
            quote=passage.marked({}, label.quote),
            number=passage.words(label.span),
            subject=label.claim.subject,
            period=label.claim.period,
            basis=label.claim.basis,
            heading="".join(passage.headings[-1:]) * is_among_others,
        )
        for label in review.labels
    )
    statements = (
        ReviewItem(
            quote=passage.words(gate.locate(statement)[1]),
            number=None,
            subject=statement.subject,
            fields={name: value for name, value in statement.fields.items() if value},
        )
        for statement in review.statements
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


def _admitted(run: Run, job: Job, judged: Sequence[tuple[Review, _Sifted]]) -> list[ev.Verdict]:
    sightings = tuple(s for _, sifted in judged for s in sifted.sightings if s.evidence.place not in run.settled)
    stated = tuple(statement for _, sifted in judged for statement in sifted.stated)
    pending = tuple(item for _, sifted in judged for item in sifted.pending)
    new = {sighting.fact for sighting in stated} - run.store.known
    verdicts: list[ev.Verdict] = [
        ev.ProposalsJudged(sightings=sightings, statements=stated, new_facts=len(new), pending=pending)
    ]
    review, sifted = judged[0]
    origin, rejections = review.origin, [*review.rejections, *sifted.rejections]
    if rejections and origin.is_call and not (origin.rejected or review.is_last):
        again = replace(
            origin,
            id=f"{job.id}-again",
            numbers=tuple(sorted(rejection.number for rejection in rejections if rejection.number)),
            statements=min(origin.statements, sum(rejection.number is None for rejection in rejections)),
            rejected=tuple(rejection.line for rejection in rejections),
        )
        verdicts.append(ev.JobsQueued(jobs=(again,)))  # Last, so that a short budget reaches every unit once first.
    return verdicts
