"""The steps that follow code's own work in a round: those of a model, and those of the user's roles.

Code goes first, so that whatever becomes of the steps, its facts and findings are in the store.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache

import msgspec
from msgspec.structs import replace

from swarm.config.models import Step
from swarm.coordinator import events as ev
from swarm.coordinator.jobs import Job
from swarm.coordinator.task_state import Run
from swarm.playbooks import outcome, proposals
from swarm.playbooks.library import Library
from swarm.playbooks.research import results
from swarm.protocol import Malformed, decode
from swarm.roles import custom
from swarm.roles.aligner.model_pairs import BATCH
from swarm.roles.extractor.model_labels import count_stating
from swarm.state import work
from swarm.state.document import Span
from swarm.state.facts import Pending, Place, Refusal
from swarm.state.gate import Refused, Writer
from swarm.state.statements import Proposal

MAX_NUMBERS = 16  # In one call, so that their labels fit in the default output cap.


class _Proposals(msgspec.Struct):
    proposals: list[msgspec.Raw]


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


def job_input(run: Run, library: Library, job: Job) -> msgspec.Struct:
    """For the steps' jobs that are code."""
    if job.kind == "function":
        passage = library.passage(job)
        return work.PassageInput(text=passage.marked({}), headings=tuple(passage.headings))
    sightings = run.store.in_order()
    index = {sighting.evidence.place: number for number, sighting in enumerate(sightings)}
    across = {placed.places for placed in run.aligned_checks}
    compared = (placed for placed in outcome.all_checks(run) if placed.places in across)
    checks = (replace(p.check, figures=tuple(index[at[0]] for at in p.places)) for p in compared)
    return work.ShortlistInput(sightings=tuple(sightings), checks=tuple(checks), dictionary=run.dictionary)


def on_output(run: Run, library: Library, job: Job, output: bytes, at: str) -> list[ev.Verdict]:
    """Raises Malformed."""
    if job.kind == "shortlist":
        return [ev.JobsQueued(jobs=tuple(pair_jobs(run, job, decode(output, work.Shortlist))))]
    statements: list[Proposal] = []
    pending: list[Pending] = []
    for item in decode(output, _Proposals).proposals[: custom.MAX_PROPOSALS]:
        try:
            statements.append(decode(item, Proposal))
        except Malformed as error:
            gate = proposals.statement_gate(run, library, job, Writer(job.role, job.id, at))
            pending += gate.hold(None, Refused(Refusal.SCHEMA, f"Not a proposal: {error}"))
    return [
        ev.ProposalsJudged(pending=tuple(pending)),
        *proposals.proposed(run, library, job, None, [], statements, at),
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


def pair_jobs(run: Run, job: Job, shortlist: work.Shortlist) -> Iterator[Job]:
    places = [sighting.evidence.place for sighting in run.store.in_order()]
    sizes = {"pairs": 2, "shares": 3}
    if not all(
        len(p.figures) == sizes.get(p.kind) and all(0 <= i < len(places) for i in p.figures) for p in shortlist.pairs
    ):
        raise Malformed("A pair names figures that the job does not have")
    for kind in ("pairs", "shares"):
        listed: Sequence[tuple[Place, ...]] = [
            tuple(places[i] for i in p.figures) for p in shortlist.pairs if p.kind == kind
        ]
        audited = (group for group in listed if not run.against.issuperset(source for source, _ in group))
        groups = [group for group in audited if group not in run.paired]
        for start in range(0, len(groups), BATCH):
            batch = tuple(groups[start : start + BATCH])
            yield Job(id=f"{kind}-{run.round}-{start // BATCH + 1}", role=job.role, kind=kind, groups=batch)
