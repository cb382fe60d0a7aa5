"""Which facts fill the required fields."""

from collections.abc import Iterator, Mapping, Sequence, Set

from swarm.coordinator import events as ev
from swarm.coordinator.task_state import Run
from swarm.playbooks.library import Library
from swarm.playbooks.research import results
from swarm.state.checks import Finding
from swarm.state.document import Unit
from swarm.state.facts import Place
from swarm.state.fields import FieldLink
from swarm.state.result import FieldAnswer


def linking(run: Run, library: Library) -> ev.FieldsLinked | None:
    """None if the links are up to date."""
    if not run.opened.fields or run.linked_from == len(run.store.known):
        return None
    return ev.FieldsLinked(links=_links(run, library.units()))


def fields(run: Run, findings: Sequence[Finding], disputed: Set[str]) -> Iterator[tuple[FieldAnswer, Set[Place]]]:
    """Each with the places of the figures that state it."""
    # A log from before links were recorded has none, and its headings are not at hand.
    links = run.links if run.linked_from == len(run.store.known) else _links(run, {})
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


def _links(run: Run, units: Mapping[str, Unit]) -> tuple[FieldLink, ...]:
    if not run.opened.fields:
        return ()
    from swarm.roles.research.answers import fill

    index = results.index(run, [s for s in run.store.in_order() if s.evidence.source not in run.against], units)
    return tuple(fill(field, index) for field in run.opened.fields)
