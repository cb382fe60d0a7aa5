"""The aligner's step: code shortlists what each unchecked number may mean, and the aligner's model links it.

The model also sees each warning, and may point at words of the source that explain it.
"""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from msgspec.structs import replace

from swarm.coordinator import events as ev
from swarm.coordinator.jobs import Job
from swarm.coordinator.playbook import CodeJob, Output
from swarm.coordinator.task_state import Run
from swarm.playbooks import outcome
from swarm.playbooks.prompted_call import PromptedCall, call_bytes, queue_first
from swarm.playbooks.research import results
from swarm.protocol import Malformed, decode
from swarm.roles.models.prompts import Ask
from swarm.state import work
from swarm.state.calls import Fault
from swarm.state.checks import BY_MODEL, Check, PlacedCheck
from swarm.state.dictionary import dictionary_with
from swarm.state.facts import Place, Sighting
from swarm.state.store import reading_order

if TYPE_CHECKING:
    from swarm.roles.aligner.model_links import Linking

ROLE = "aligner"
MAX_CANDIDATES = 30
CELL_BYTES = 55  # With its share of its row's label.
WARNING_BYTES = 900

_Group = tuple[Place, ...]


class Shortlist(CodeJob):
    def input(self) -> work.ShortlistInput:
        run, places = self.run, _places(self.run)
        index, sightings = (
            {place: n for n, place in enumerate(places)},
            tuple(map(run.store.sightings.__getitem__, places)),
        )
        checks = (
            Check(kind=p.check.kind, passed=p.check.passed, figures=tuple(index[place] for place in p.all_places))
            for p in outcome.all_checks(run)
        )
        return work.ShortlistInput(
            sightings=sightings,
            checks=tuple(checks),
            contexts=self.library.contexts(sightings),
            dictionary=run.dictionary,
            against=tuple(sorted(run.against)),
            candidates=min(MAX_CANDIDATES, call_bytes(run, ROLE) // (6 * CELL_BYTES)),
        )

    def on_output(self, output: Output, at: str) -> list[ev.Verdict]:
        return [ev.JobsQueued(jobs=tuple(calls(self.run, decode(output.data, work.Shortlist))))]


class _GroupsCall(PromptedCall):
    def shrink(self, fault: Fault) -> list[ev.Verdict]:
        job, middle = self.job, len(self.job.groups) // 2
        halves = {"a": slice(middle), "b": slice(middle, None)} if middle else {}
        return queue_first(
            [
                replace(job, id=f"{job.id}{n}", groups=job.groups[at], context=job.context[at])
                for n, at in halves.items()
            ]
        )

    @property
    def groups(self) -> list[list[Sighting]]:
        return [[self.run.store.sightings[place] for place in group] for group in self.job.groups]


class LinkNumbers(_GroupsCall):
    def ask(self, model: str | None = None) -> Ask:
        return self._linking().ask(self.run.language)

    def on_reply(self, model: str, content: Any, at: str) -> list[ev.Verdict]:
        checks = self._linking().checks(content, dictionary_with(self.run.dictionary))
        placed = (PlacedCheck(check=check, places=tuple((place,) for place in places)) for check, places in checks)
        return [ev.PairsJudged(checks=tuple(placed))]

    def _linking(self) -> "Linking":
        from swarm.roles.aligner.model_links import Linking  # It brings the linker, which most coordinators never need.

        groups = self.groups
        return Linking(groups, self.library.contexts(one for group in groups for one in group))


class Explain(_GroupsCall):
    def ask(self, model: str | None = None) -> Ask:
        from swarm.roles.aligner import model_explanations

        return model_explanations.ask(self.job.context, self.groups, self.run.language)

    def on_reply(self, model: str, content: Any, at: str) -> list[ev.Verdict]:
        from swarm.roles.aligner import model_explanations

        found = model_explanations.explained(self.groups, content)
        return [ev.WarningsExplained(words=tuple((self.job.groups[index], words) for index, words in found.items()))]


def calls(run: Run, shortlist: work.Shortlist) -> Iterator[Job]:
    """The most promising first."""
    from swarm.roles.aligner.model_explanations import MAX_WARNINGS

    wanted, places, sightings = results.paid_for(run), _places(run), run.store.sightings
    if not all(len(pair.figures) > 1 and all(0 <= i < len(places) for i in pair.figures) for pair in shortlist.pairs):
        raise Malformed("A pair names figures that the job does not have")
    asked = {group[0] for group in run.paired}
    findings = outcome.assess(run).findings
    blamed = {finding.culprit.place for finding in findings if finding.culprit}  # It would be reported twice.
    groups = (tuple(places[index] for index in pair.figures if places[index] not in blamed) for pair in shortlist.pairs)
    new = [group for group in groups if group[1:] and sightings[group[0]].unit in wanted and group[0] not in asked]
    for number, batch in enumerate(_batches(run, new), 1):
        yield Job(id=f"links-{run.round}-{number}", role=ROLE, kind="pairs", groups=tuple(batch))
    warnings = {
        group: finding.arithmetic
        for finding in findings
        if finding.severity == "warning" and finding.rule != BY_MODEL
        if (group := tuple(evidence.place for evidence in finding.evidence)) not in run.paired
        if any(sightings[place].unit in wanted for place in group)
    }
    most = max(1, min(MAX_WARNINGS, call_bytes(run, ROLE) // WARNING_BYTES))
    for start in range(0, len(warnings), most):
        cited = tuple(warnings)[start : start + most]
        name, told = f"explain-{run.round}-{start // most + 1}", tuple(map(warnings.__getitem__, cited))
        yield Job(id=name, role=ROLE, kind="explain", groups=cited, context=told)


def _places(run: Run) -> list[Place]:
    return sorted(run.store.sightings, key=reading_order)


def _batches(run: Run, groups: Sequence[_Group]) -> Iterator[list[_Group]]:
    """The numbers of a passage stay together, since they have most of their candidates in common."""
    from swarm.roles.aligner.model_links import MAX_NUMBERS, TOKENS_PER_LINK

    sightings, room = run.store.sightings, call_bytes(run, ROLE)
    most = max(1, min(MAX_NUMBERS, run.role(ROLE).max_output_tokens // TOKENS_PER_LINK - 2))
    ranks = {sightings[group[0]].unit: rank for rank, group in reversed(list(enumerate(groups)))}
    batch: list[_Group] = []
    sizes: dict[object, int] = {}
    for group in sorted(groups, key=lambda g: (not run.is_in_summary(g[0]), ranks[sightings[g[0]].unit], g[0])):
        own = dict(_size(sightings[place]) for place in group)
        if batch and (len(batch) == most or sum((sizes | own).values()) > room):
            yield batch
            batch, sizes = [], {}
        batch.append(group)
        sizes |= own
    if batch:
        yield batch


def _size(sighting: Sighting) -> tuple[object, int]:
    """What a prompt shows once for it, and the bytes of that."""
    quote = sighting.evidence.quote
    return (sighting.evidence.place, CELL_BYTES) if sighting.cell else (quote, len(quote.encode()) + CELL_BYTES)
