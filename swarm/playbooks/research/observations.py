"""Builds each researcher's next prompt from its tool results, and validates its final answer."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress

from swarm.coordinator import events as ev
from swarm.coordinator import research_events as rev
from swarm.coordinator.library import Library
from swarm.coordinator.research_events import Action
from swarm.coordinator.research_state import WITHHELD, Thread
from swarm.coordinator.task_state import Run
from swarm.playbooks.research.excerpts import Excerpts
from swarm.roles.research.answer_checks import amounts, is_rounding, missing_name, objection, values_in
from swarm.roles.research.asked_figure import wrong_year
from swarm.roles.research.planner import MAX_LENGTH
from swarm.roles.research.turns import MAX_CITED
from swarm.state.facts import StatementSighting
from swarm.state.failure import Failure
from swarm.state.gate import Refused, Writer
from swarm.state.period import Period
from swarm.state.phrases import clip, tool_call
from swarm.state.research import Excerpt, TranscriptEntry
from swarm.state.statements import Proposal, StatementGate
from swarm.state.tools import CALCULATE, SEARCH, SOURCES

MAX_FOUND = 8  # In the task's own sources.
MAX_UNREAD = 5  # Of a search's other hits.
OUTPUT_PAGES = 8  # A tool's output may take as much room as so many pages' digests.
_REPEATED = "You are repeating an earlier call, and this is its result from the cache. Try something else, or answer."
_STATUSES = {
    "denied": "It was denied, and did not run. Do not ask for it again.",
    "expired": "Nobody approved it in time, so it did not run.",
    "unknown": "Nobody knows whether it took effect. It will not be run again.",
    "recorded": "This is a dry run, so it was recorded and not run.",
}


class _Observation:
    """Gives each excerpt the id by which this researcher cites it."""

    def __init__(self, run: Run, excerpts: Excerpts, thread: Thread) -> None:
        self.run, self.thread, self.excerpts = run, thread, excerpts
        self._ids = {(e.unit, e.span): number for number, e in enumerate(thread.excerpts, 1)}
        self._new: list[Excerpt] = []

    def lines(self, excerpts: Iterable[Excerpt], *, named: bool = False) -> Iterator[str]:
        for excerpt in excerpts:
            if (key := (excerpt.unit, excerpt.span)) not in self._ids:
                self._ids[key] = len(self._ids) + 1
                self._new.append(excerpt)
            name = f" {clip(self.run.source(excerpt.source).name, 60)}" * named
            yield f"E{self._ids[key]} [{excerpt.source}{name}] {excerpt.text}"

    def has_shown(self, excerpt: Excerpt) -> bool:
        return (excerpt.unit, excerpt.span) in self._ids

    def event(self, results: Iterable[tuple[str, ...]]) -> rev.Observed:
        note = clip(self.thread.taken.turn.note or "", MAX_LENGTH) if self.thread.taken else ""
        entry = TranscriptEntry(note=note, results=tuple(results))
        return rev.Observed(thread=self.thread.sub.id, entry=entry, excerpts=tuple(self._new))


def opening(run: Run, excerpts: Excerpts, thread: Thread) -> rev.Observed:
    """The facts of those that it depends on, and what the sources at hand already say."""
    observation, results, answers = _Observation(run, excerpts, thread), list[tuple[str, ...]](), []
    for other in (run.research.threads[name] for name in thread.sub.after):
        assert other.end
        results.append((f"Earlier: {other.sub.question} {other.end.answer}", *observation.lines(other.end.cited)))
        answers.append(other.end.answer)
    matches = observation.excerpts.search(" ".join([thread.sub.question, *answers]), MAX_FOUND)
    if found := [excerpt for excerpt in matches if not observation.has_shown(excerpt)]:
        results.append(("In the sources at hand:", *observation.lines(found, named=True)))
    return observation.event(results)


def told(run: Run, excerpts: Excerpts, thread: Thread) -> rev.Observed:
    observation = _Observation(run, excerpts, thread)
    actions = [run.research.actions[name] for name in thread.actions or ()]
    results: list[tuple[str, ...]] = []
    for action in (action for action in actions if not action.search):
        call = f"{tool_call(action.tool, action.arguments)}:"
        first, *rest = _result(observation, action, thread.sub.question)
        results.append((" ".join(filter(None, (call, _REPEATED if action.same_as else "", first))), *rest))
        pages = [page for page in actions if page.search == action.id]
        query = f"{action.arguments.get('query')} {thread.sub.question}"
        results += [_result(observation, page, query) for page in pages]
        found = run.research.outcome(action).output
        if found and (others := found.hits[len(pages) : len(pages) + MAX_UNREAD]):
            results.append(tuple(f"Not read: {clip(hit.title, 80)} {clip(hit.url, 200)}" for hit in others))
    return observation.event(results)


def finished(run: Run, library: Library, thread: Thread, at: str) -> list[ev.Event]:
    """An answer counts only with excerpts that bear it out. One that lacks them is sent back once."""
    assert thread.taken
    turn, name = thread.taken.turn, thread.sub.id
    if not (answer := clip(str(turn.answer or ""), MAX_LENGTH)):
        failure = Failure(code="no_answer", message="Its researcher still asked for tools in its last turn.")
        return [rev.ThreadEnded(thread=name, failure=_withheld(run, name) or (failure if turn.calls else None))]
    named = dict.fromkeys(map(int, re.findall(r"\bE(\d{1,6})\b", " ".join([*turn.evidence, answer]), re.IGNORECASE)))
    cited = [thread.excerpts[number - 1] for number in named if 0 < number <= len(thread.excerpts)][:MAX_CITED]
    computed = values_in(a.output.text for a in run.research.outcomes_of(name) if a.tool == CALCULATE and a.output)
    asked, texts = f"{run.question} {thread.sub.question}", [excerpt.text for excerpt in cited]
    problem = objection(answer, asked, texts, computed) if cited else "It cites no excerpt that you were shown."
    problem = problem or missing_name(answer, thread.sub.question, texts)
    if problem := problem or wrong_year(thread.sub.question, _periods_of(answer, cited, Excerpts(run, library))):
        if thread.is_corrected:
            failure = Failure(code="unsupported", message="No source bears out what its researcher answered.")
            return [rev.ThreadEnded(thread=name, failure=_withheld(run, name) or failure)]
        entry = TranscriptEntry(results=((f'Your answer "{answer}" was refused. {problem}',),))
        return [rev.Observed(thread=name, entry=entry, is_correction=True)]
    return _accepted(run, library, thread.taken, answer, cited, at)


def _periods_of(answer: str, cited: list[Excerpt], excerpts: Excerpts) -> list[Period | None]:
    """Those that the sources print for the cited numbers that the answer repeats."""
    said = amounts(answer)
    claims = (sighting.claim for excerpt in cited for sighting in excerpts.numbers(excerpt.unit, excerpt.span))
    repeated = (c for c in claims if any(is_rounding(abs(q.value), q.step, abs(c.value)) for q in said))
    return [claim.meaning.stated_period for claim in repeated]


def _accepted(
    run: Run, library: Library, taken: rev.TurnTaken, answer: str, cited: list[Excerpt], at: str
) -> list[ev.Event]:
    """A cited sentence becomes a statement, and the numbers in what is cited become the thread's."""
    excerpts, writer = Excerpts(run, library), Writer("researcher", taken.job, at, taken.model)
    stated: list[StatementSighting] = []
    places = []
    for excerpt in cited:
        unit, numbers = library.unit(excerpt.unit), excerpts.numbers(excerpt.unit, excerpt.span)
        places += [sighting.evidence.place for sighting in numbers]
        if not (unit.rows and numbers):
            gate = StatementGate(unit, library.sites(excerpt.unit), writer, [excerpt.span], lambda _: True, {})
            with suppress(Refused):
                stated += gate.admit(Proposal(quote=excerpt.span.of(unit.text)))
    facts = tuple(dict.fromkeys(statement.fact for statement in stated))
    return [
        ev.ProposalsJudged(statements=tuple(stated), new_facts=len(set(facts) - run.store.known)),
        rev.ThreadEnded(thread=taken.thread, answer=answer, cited=tuple(cited), statements=facts, places=tuple(places)),
    ]


def _withheld(run: Run, thread: str) -> Failure | None:
    """The likely reason for no answer, if a call that it asked for was not allowed."""
    status = next((action.status for action in run.research.outcomes_of(thread) if action.status in WITHHELD), None)
    return status and Failure(code=WITHHELD[status], message=_STATUSES[status])


def _result(observation: _Observation, asked: Action, query: str) -> tuple[str, ...]:
    """A line about it, and then its excerpts."""
    run, action = observation.run, observation.run.research.outcome(asked)
    if action.source and action.source in run.read:
        source, most = run.source(action.source), run.opened.settings.research.digest_characters
        about = f"[{source.id}] {source.name} {clip(source.location or '', 200) * (source.kind != 'tool')}".rstrip()
        notes = " (only its search snippet)" * (source.kind == "snippet")
        notes += " (cut short)" * bool(action.output and action.output.is_cut)
        digest = observation.excerpts.digest(source.id, query, most * (OUTPUT_PAGES if source.kind == "tool" else 1))
        return about + notes, *observation.lines(digest)
    if action.status in _STATUSES:
        return (_STATUSES[action.status],)
    where = f"{clip(action.hit.url, 200)} " if asked.search and action.hit else ""
    if action.failure:
        return (f"{where}Error {action.failure.code}. {clip(action.failure.message, MAX_LENGTH)}",)
    if action.tool == SOURCES:
        found = observation.excerpts.search(str(action.arguments["query"]), MAX_FOUND)
        return "" if found else "Nothing matches.", *observation.lines(found, named=True)
    if action.tool == SEARCH:
        return (f"{len(action.output.hits) if action.output else 0} hits.",)
    said = clip(action.output.text, MAX_LENGTH) if action.output else ""
    return (where + (said or "It gave no text that can be read."),)
