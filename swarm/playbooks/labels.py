"""The extractor's step: its model labels the numbers in prose that no check has used, many to a call.

In a long source these calls begin while code is still at work. Their labels are held back until the step's turn, so
that the result does not depend on which was faster.
"""

from collections.abc import Iterable, Iterator, Set
from itertools import accumulate

import msgspec
from msgspec.structs import replace

from swarm.coordinator import events as ev
from swarm.coordinator.jobs import Job, Review, batch, halved
from swarm.coordinator.library import Library
from swarm.coordinator.task_state import Run
from swarm.playbooks import proposals
from swarm.playbooks.prompted_call import PromptedCall, call_bytes, funds, queue_first
from swarm.roles.extractor import model_labels
from swarm.roles.extractor.model_labels import MAX_NUMBERS, TOKENS_PER_LABEL, Labels, ModelLabeller, count_stating
from swarm.roles.models.prompts import Ask
from swarm.state.calls import Fault
from swarm.state.document import Span
from swarm.state.facts import Place

ROLE = "extractor"
STATEMENTS = 2  # From a passage that answers a question.
SMALL_BUDGET_TOKENS = 50_000


class Label(PromptedCall):
    def ask(self, model: str | None = None) -> Ask:
        job, wanted = self.job, [str(self.run.opened.fields[index]) for index in self.job.focus]
        return model_labels.ask(self._labellers(), job.statements, wanted, job.rejected)

    def reply_type(self) -> type[msgspec.Struct]:
        return Labels

    def on_reply(self, model: str, content: msgspec.Struct, at: str) -> list[ev.Verdict]:
        assert isinstance(content, Labels)
        job, statements = self.job, tuple(model_labels.statements_in(content, self.job.statements))
        reviews = [
            Review(
                origin=piece,
                model=model,
                labels=tuple(labeller.candidates(content)),
                statements=statements,
                is_last=bool(job.parts),
            )
            for piece, labeller in zip(job.pieces, self._labellers(), strict=True)
        ]
        return proposals.proposed(self.run, self.library, job, reviews, at)

    def shrink(self, fault: Fault) -> list[ev.Verdict]:
        return queue_first(halved(self.job) if self.job.parts else halves(self.library, self.job))

    def _labellers(self) -> list[ModelLabeller]:
        pieces = self.job.pieces
        before = accumulate((len(piece.numbers) for piece in pieces), initial=0)
        return [proposals.labelling(self.run, self.library, *pair) for pair in zip(pieces, before, strict=False)]


def jobs(run: Run, library: Library, wanted: Set[str], settled: Set[Place]) -> Iterator[Job]:
    """For the step's turn: first the passages that may fill a field, then those of a source's own summary."""
    asked = run.opened.settings.prompts.statements
    most_statements = STATEMENTS * bool(run.question) if asked is None else asked
    alone, together = list[Job](), list[Job]()
    for unit in run.order:
        is_new, focus = unit in wanted and (ROLE, unit) not in run.given, run.focus.get(unit, ())
        if unit in run.processed and (is_new or focus) and not library.unit(unit).rows:
            job = _job(run, library, unit, settled)
            statements = count_stating(library.passage(job), most_statements) if is_new and most_statements else 0
            if statements or (focus and job.numbers):
                alone += _small_enough(run, library, replace(job, focus=focus, statements=statements))
            elif job.numbers:
                together.append(job)
    together.sort(key=lambda job: not run.is_in_summary(library.place(job.about, job.numbers[0])))
    groups = [*([job] for job in alone), *_batches(run, library, together)]
    return (batch(f"{ROLE}-{run.round}-{run.batches_ahead + n}", group) for n, group in enumerate(groups, 1))


def ahead(run: Run, library: Library, spent: float) -> list[ev.Event]:
    """The next call of the first round whose passages are all through, if the budget can spare it."""
    order, position = run.order, run.position_ahead
    if run.round != 1 or run.stage or run.stopped or position == len(order) or not _may_go_ahead(run, library):
        return []
    found: list[Job] = []
    while position < len(order) and sum(len(job.numbers) for job in found) < _most(run):
        if (unit := order[position]) not in run.processed and unit not in run.failed_units:
            return []
        is_audited = library.sites(unit)[0].source not in run.against
        if is_audited and unit in run.unchecked and (job := _job(run, library, unit, frozenset())).numbers:
            found.append(job)
        position += 1
    groups = list(_batches(run, library, found))
    if position == len(order) and len(groups) + run.batches_ahead < 2:
        return [ev.CallsBegun(roles=(), jobs=(), position=position, at=spent)]  # Too few to be worth it.
    if position < len(order) and len(groups) > 1 and groups[-1][0].about != groups[-2][-1].about:
        position = order.index(groups.pop()[0].about, run.position_ahead)  # They will fill the next call.
    calls = tuple(batch(f"{ROLE}-1-{run.batches_ahead + n}", group) for n, group in enumerate(groups, 1))
    stage = next(stage for stage in run.stages if ROLE in stage)
    roles = tuple(role for role in stage if role in (ROLE, "verifier"))
    return [ev.CallsBegun(roles=roles, jobs=calls, position=position, at=spent)]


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


def _may_go_ahead(run: Run, library: Library) -> bool:
    """With a small budget, the aligner's calls come first: they find mistakes."""
    if ROLE not in run.stepped or run.question or run.retries or run.opened.settings.prompts.statements:
        return False
    earlier = run.stepped[: run.stepped.index(ROLE)]
    return set(earlier) <= {"aligner"} and funds(run, ROLE) > max(library.characters, SMALL_BUDGET_TOKENS)


def _job(run: Run, library: Library, unit: str, settled: Set[Place]) -> Job:
    site, body = library.sites(unit)[0], library.unit(unit).body
    shift, spans = body.start - site.placement.starts[-1], []
    for source, start in run.unchecked.get(unit, ()):
        if source == site.source and (source, start) not in settled:
            spans.append(Span(start + shift, run.store.sightings[source, start].evidence.end + shift))
    numbers = tuple(sorted(filter(body.holds, spans)))
    return Job(id="", role=ROLE, kind="label", about=unit, where=library.where(unit), numbers=numbers)


def _batches(run: Run, library: Library, passages: Iterable[Job]) -> Iterator[list[Job]]:
    room, group, numbers, size = call_bytes(run, ROLE) // 2, list[Job](), 0, 0  # The verifier's call is the larger.
    for whole in passages:
        for job in _small_enough(run, library, _trimmed(library, whole)):
            length = len(library.passage(job).marked({}).encode())
            if group and (numbers + len(job.numbers) > _most(run) or size + length > room):
                yield group
                group, numbers, size = [], 0, 0
            group.append(job)
            numbers, size = numbers + len(job.numbers), size + length
    if group:
        yield group


def _trimmed(library: Library, job: Job) -> Job:
    """From the sentence before its first number to that of its last."""
    passage = library.passage(job)
    first, last = (passage.sentence_of(span) for span in (job.numbers[0], job.numbers[-1]))
    start = max((s.start for s in passage.sentences if s.end <= first.start), default=first.start)
    return replace(job, part=Span(start, last.end))


def _most(run: Run) -> int:
    """Numbers in one call, so that their labels fit in its output cap."""
    return max(1, min(MAX_NUMBERS, run.role(ROLE).max_output_tokens // TOKENS_PER_LABEL - 4))


def _small_enough(run: Run, library: Library, job: Job) -> Iterator[Job]:
    if len(job.numbers) <= _most(run):
        yield job
    else:
        for half in halves(library, job):
            yield from _small_enough(run, library, half)
