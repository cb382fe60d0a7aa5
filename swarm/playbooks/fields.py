"""Links required fields and the question to facts, with no model."""

from collections.abc import Iterator, Sequence, Set

from swarm.coordinator import events as ev
from swarm.coordinator.jobs import Job
from swarm.coordinator.library import Library
from swarm.coordinator.playbook import CodeJob, Output
from swarm.coordinator.research_events import FactsRanked
from swarm.coordinator.task_state import Run
from swarm.playbooks.research import results
from swarm.protocol import Malformed, decode
from swarm.state import work
from swarm.state.checks import Finding
from swarm.state.document import Unit
from swarm.state.facts import Place
from swarm.state.result import FieldAnswer


class Link(CodeJob):
    """Code finds the facts for the fields, and for a question that no researcher has answered."""

    def input(self) -> work.LinkInput:
        return _input(self.run, self.library.units(), with_question=_is_question_due(self.run))

    def on_output(self, output: Output, at: str) -> list[ev.Verdict]:
        run, linked = self.run, decode(output.data, work.Linked)
        places = {place for link in linked.links for place in (*link.figures, *link.rivals, *link.nearest)}
        facts = {*linked.ranked.facts, *linked.ranked.nearest} if linked.ranked else set()
        if len(linked.links) != len(run.opened.fields) or bool(linked.ranked) != _is_question_due(run):
            raise Malformed("It does not answer what was asked")
        if not (places <= run.store.sightings.keys() and facts <= run.store.known):
            raise Malformed("It cites a fact that is not in the store")
        if linked.ranked and linked.ranked.is_sure and not linked.ranked.facts:
            raise Malformed("It is sure of an answer that it does not give")
        return _verdicts(run, linked)


def go_on(run: Run, library: Library) -> list[ev.Verdict]:
    """Empty if the links are up to date. They are made here if there is no figure, or if the job has failed."""
    if not (_are_fields_due(run) or _is_question_due(run)):
        return []
    job = Job(id=f"link-{run.round}-{len(run.store.known)}", role="aligner", kind="link")
    return (
        [ev.JobsQueued(jobs=(job,))] if run.store.sightings and job.id not in run.failed else without_job(run, library)
    )


def without_job(run: Run, library: Library) -> list[ev.Verdict]:
    """So that a task has its answers even if it ends with no worker alive."""
    is_asked = _is_question_due(run)
    if not (_are_fields_due(run) or is_asked):
        return []
    return _verdicts(run, _link_here(_input(run, library.units(), with_question=is_asked)))


def fields(run: Run, findings: Sequence[Finding], disputed: Set[str]) -> Iterator[tuple[FieldAnswer, Set[Place]]]:
    """Each with the places of the figures that state it."""
    # A log from before links were recorded has none, and its headings are not at hand.
    links = run.links if not _are_fields_due(run) else _link_here(_input(run, {}, with_question=False)).links
    cited = [{evidence.place for evidence in finding.evidence} for finding in findings]
    for field, link in zip(run.opened.fields, links, strict=True):
        # An outranked figure is about something else, unless a check took the two for the same.
        is_contested = not link.figures or any(at & {*link.figures} and at & {*link.rivals} for at in cited)
        places = (*link.figures, *link.rivals) if is_contested else link.figures
        facts = [run.store.at(place).fact for place in places]
        nearest = tuple(dict.fromkeys(run.store.at(place).fact for place in link.nearest))
        answer = FieldAnswer(name=str(field), nearest=nearest)
        yield results.with_facts(answer, facts, set(facts) if is_contested else disputed), set(places)


def predates_links(run: Run) -> bool:
    """Whether its log has fields or code's ranking of a question, and does not say what they were linked to."""
    ranked = run.research.ranked
    return bool(run.opened.fields and run.linked_from is None) or (ranked is not None and ranked.is_sure is None)


def _input(run: Run, units: dict[str, Unit], *, with_question: bool) -> work.LinkInput:
    return work.LinkInput(
        sightings=tuple(s for s in run.store.in_order() if s.evidence.source not in run.against),
        units=units,
        names={name: f"{run.source(name).name} {read.title or ''}" for name, read in run.read.items()},
        fields=run.opened.fields,
        question=run.question if with_question else "",
        dictionary=run.dictionary,
    )


def _link_here(given: work.LinkInput) -> work.Linked:
    from swarm.roles.research.answers import link_facts

    return link_facts(given)


def _are_fields_due(run: Run) -> bool:
    return bool(run.opened.fields) and run.linked_from != len(run.store.known)


def _is_question_due(run: Run) -> bool:
    state = run.research
    is_current = state.ranked and state.ranked.is_sure is not None and state.ranked_from == len(run.store.known)
    return bool(run.question) and not (results.has_answers(run) or is_current)


def _verdicts(run: Run, linked: work.Linked) -> list[ev.Verdict]:
    verdicts: list[ev.Verdict] = [ev.FieldsLinked(links=linked.links)] if _are_fields_due(run) else []
    if ranked := linked.ranked:
        is_shown = bool(ranked.facts) or not run.research.threads
        missing, nearest = (ranked.missing, ranked.nearest) if is_shown else ((), ())
        verdicts.append(FactsRanked(facts=ranked.facts, missing=missing, is_sure=ranked.is_sure, nearest=nearest))
    return verdicts
