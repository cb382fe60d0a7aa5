"""The aligner's step: code shortlists figures that may belong together, and the aligner's model judges them."""

from collections.abc import Iterator, Sequence

import msgspec
from msgspec.structs import replace

from swarm.coordinator import events as ev
from swarm.coordinator.jobs import Job
from swarm.coordinator.playbook import CodeJob, Output
from swarm.coordinator.task_state import Run
from swarm.playbooks import outcome
from swarm.playbooks.prompted_call import PromptedCall, queue_first
from swarm.protocol import Malformed, decode
from swarm.roles.aligner import model_pairs
from swarm.roles.aligner.model_pairs import BATCH
from swarm.roles.models.prompts import Ask
from swarm.state import work
from swarm.state.calls import Fault
from swarm.state.checks import PlacedCheck
from swarm.state.facts import Place, Sighting


class Shortlist(CodeJob):
    def input(self) -> work.ShortlistInput:
        run, sightings = self.run, self.run.store.in_order()
        index = {sighting.evidence.place: number for number, sighting in enumerate(sightings)}
        across = {placed.places for placed in run.aligned_checks}
        compared = (placed for placed in outcome.all_checks(run) if placed.places in across)
        checks = (replace(p.check, figures=tuple(index[at[0]] for at in p.places)) for p in compared)
        return work.ShortlistInput(sightings=tuple(sightings), checks=tuple(checks), dictionary=run.dictionary)

    def on_output(self, output: Output, at: str) -> list[ev.Verdict]:
        return [ev.JobsQueued(jobs=tuple(pair_jobs(self.run, self.job, decode(output.data, work.Shortlist))))]


class JudgePairs(PromptedCall):
    def ask(self, model: str | None = None) -> Ask:
        return model_pairs.ask(self.job.kind, self._groups(), self.run.language)

    def on_reply(self, model: str, content: msgspec.Struct, at: str) -> list[ev.Verdict]:
        places = [place for group in self.job.groups for place in group]
        checks = model_pairs.verdicts(self.job.kind, self._groups(), content)
        placed = (PlacedCheck(check=check, places=tuple((places[i],) for i in check.figures)) for check in checks)
        return [ev.PairsJudged(checks=tuple(placed))]

    def shrink(self, fault: Fault) -> list[ev.Verdict]:
        job, middle = self.job, len(self.job.groups) // 2
        halves = {"a": job.groups[:middle], "b": job.groups[middle:]} if middle else {}
        return queue_first([replace(job, id=f"{job.id}{letter}", groups=groups) for letter, groups in halves.items()])

    def _groups(self) -> list[list[Sighting]]:
        return [[self.run.store.at(place) for place in group] for group in self.job.groups]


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
