"""The research parts of a `Result`: facts by sub-question, the short answer, gaps and tool calls."""

from collections.abc import Iterable, Iterator, Sequence, Set

from msgspec.structs import replace

from swarm.coordinator import research_events as rev
from swarm.coordinator.task_state import Run
from swarm.roles.research.answer_checks import vetted
from swarm.roles.summarizer import short_answer as summarizer
from swarm.roles.tools.builtin import SWITCHES
from swarm.state.facts import Fact
from swarm.state.lang.translation import translated
from swarm.state.phrases import one_line, phrase
from swarm.state.research import ActionRecord, Answer
from swarm.state.result import FieldAnswer, Gap


def paid_for(run: Run) -> set[str]:
    """The units that steps work on. A question pays only for what answers it, and a tie-out only for its draft."""
    if not run.question:
        return run.audited_units
    ranked = set(run.research.ranked.facts if run.research.ranked and not has_answers(run) else ())
    ends = (thread.end for thread in run.research.threads.values() if thread.end)
    cited = {excerpt.unit for end in ends for excerpt in end.cited}
    return cited | {sighting.unit for sighting in run.store.labelled().values() if sighting.fact in ranked}


def missing(run: Run) -> tuple[str, ...]:
    return run.research.ranked.missing if run.research.ranked and not has_answers(run) else ()


def fields(run: Run, disputed: Set[str]) -> Iterator[FieldAnswer]:
    """A sentence is disputed with any number in it."""
    state, store = run.research, run.store
    if run.question and not has_answers(run):
        current = {sighting.fact for sighting in store.labelled().values()}
        found = state.ranked or rev.FactsRanked(facts=(), missing=())
        ranked, nearest = (tuple(fact for fact in ids if fact in current) for ids in (found.facts, found.nearest))
        answer = FieldAnswer(name=run.question, kind="question", nearest=nearest)
        if _is_left_to_code(run) and found.is_sure is False:
            answer, ranked = replace(answer, nearest=(*ranked, *nearest)), ()
        elif _is_left_to_code(run) and found.is_sure:
            ranked = ranked[:1]
        if ranked or answer.nearest or not state.threads:
            yield with_facts(answer, ranked, disputed)
    known = {sighting.claim.value for sighting in store.sightings.values()} if state.threads else set()
    for thread in state.required():
        answer = FieldAnswer(name=vetted(thread.sub.question, run.question, known), kind="sub_question")
        if end := thread.end:
            numbers = [store.at(place).fact for place in end.places]
            doubted = disputed if disputed.isdisjoint(numbers) else disputed | set(end.statements)
            answer = with_facts(
                replace(answer, error=end.failure and end.failure.code), (*end.statements, *numbers), doubted
            )
        yield answer


def with_facts(answer: FieldAnswer, facts: Iterable[str], disputed: Set[str]) -> FieldAnswer:
    each = dict.fromkeys(facts)
    sound = tuple(fact for fact in each if fact not in disputed)
    return replace(answer, facts=sound, disputed=tuple(fact for fact in each if fact in disputed))


def gaps(run: Run, answers: Sequence[FieldAnswer]) -> Iterator[Gap]:
    by_code = any(answer.kind == "question" and answer.facts for answer in answers)
    for answer in answers:
        is_explained = answer.kind == "question" and not answer.disputed and (missing(run) or answer.nearest)
        if answer.kind != "field" and not answer.facts and not is_explained:
            why = "was not answered by the researcher" if by_code else "has no answer in the sources"
            why = "is answered only by disputed figures" if answer.disputed else why
            why = f"is unavailable ({answer.error})" if answer.error else why
            yield Gap(kind="unanswered", message=f'"{answer.name}" {why}.')
    yield from (Gap(kind="unanswered", message=message) for message in missing(run))
    if lacks_short_answer(run, answers):
        yield Gap(kind="unanswered", message="There is no short answer: the facts bear out none that the model gave.")
    if not missing(run) and any(answer.kind == "question" and answer.nearest for answer in answers):
        yield Gap(kind="unanswered", message=phrase("not sure", run.language))
    for server, failure in sorted(run.research.down.items()):
        yield Gap(
            kind="tool", message=f"The tools of {server} were unavailable ({failure.code}).", detail=failure.message
        )
    yield from _absent_tools(run)
    failed: dict[tuple[str, str], str] = {}
    for action in run.research.actions.values():
        if action.status == "unknown":
            yield Gap(kind="tool", message=f"Nobody knows whether {action.id} ({action.tool}) took effect. Check it.")
        elif action.failure and not action.search and (action.id in run.failed or action.failure.code == "no_approver"):
            failed.setdefault((action.tool, action.failure.code), action.failure.message)
    for (tool, code), detail in sorted(failed.items()):
        yield Gap(kind="tool", message=f"The tool {tool} failed ({code}).", detail=detail)


def lacks_short_answer(run: Run, answers: Sequence[FieldAnswer]) -> bool:
    """Whether the model was asked for one, and neither it nor code has one."""
    tries = run.research.tries
    return bool(tries) and not (any(tried.answer for tried in tries) or _sure_fact(run, answers))


def short_answer(
    run: Run, answers: Sequence[FieldAnswer], facts: Iterable[Fact], cut_short: str | None
) -> Answer | None:
    if not run.question or run.opened.settings.research.answer != "short":
        return None
    answer = next((tried.answer for tried in run.research.tries if tried.answer), None)
    if sure := _sure_fact(run, answers):
        answer = summarizer.of_fact(next(fact for fact in facts if fact.id == sure), run.language)
    if answer and cut_short:
        stopped = phrase("stopped", run.language).format(translated(cut_short, run.language))
        return summarizer.in_doubt(answer, stopped)
    lacking = (part.name for part in answers if part.kind == "sub_question" and not part.facts)
    if answer and not sure and (part := next(lacking, None)):
        return summarizer.in_doubt(answer, phrase("part unanswered", run.language).format(part))
    return answer


def notes(run: Run) -> tuple[str, ...]:
    typos, is_dry = run.research.hints.typos, run.is_researching and run.opened.settings.research.dry_run
    said = (phrase("typo", run.language).format(one_line(t.written), vetted(t.meant, run.question)) for t in typos)
    return (phrase("dry run", run.language), *said) if is_dry else tuple(said)


def records(run: Run) -> tuple[ActionRecord, ...]:
    return tuple(
        ActionRecord(
            id=action.id,
            tool=action.tool,
            arguments=action.arguments,
            permission=action.permission,
            status=action.status,
            by=action.by,
            error=action.failure.code if action.failure else None,
            source=run.research.outcome(action).source,
        )
        for action in sorted(run.research.actions.values(), key=lambda a: (len(a.thread), a.thread))
    )


def _is_left_to_code(run: Run) -> bool:
    """Whether a short answer is wanted, and there is no model to choose among the ranked facts."""
    return run.opened.settings.research.answer == "short" and not run.role("summarizer").model


def _sure_fact(run: Run, answers: Iterable[FieldAnswer]) -> str | None:
    """The one from which code gives a short answer. It does not overrule a model that found none."""
    ranked, shown = run.research.ranked, [field for field in answers if field.kind == "question"]
    if not (ranked and ranked.is_sure and shown) or not all(tried.is_unfounded for tried in run.research.tries):
        return None
    return ranked.facts[0] if ranked.facts[0] in shown[0].facts else None


def _absent_tools(run: Run) -> Iterator[Gap]:
    """What config names and no server has, and built-in tools that a researcher wanted and that are off."""
    state = run.research
    known = {*state.tools, *(tool.server for tool in state.tools.values()), *state.down}
    for name in sorted({thread.sub.agent for thread in state.threads.values()}):
        agent = run.opened.settings.research.agents.get(name)
        for tool in (agent and agent.tools) or ():
            if tool not in known and tool.partition("__")[0] not in state.down:
                yield Gap(kind="tool", message=f"research.agents.{name}.tools names {tool}, which this task lacks.")
    asked = {action.tool for action in state.actions.values() if not action.search}
    for tool in sorted(asked.intersection(SWITCHES) - known):
        message = f"A researcher asked for {tool}, which is off. See {SWITCHES[tool]} and research.tools."
        yield Gap(kind="tool", message=message)


def has_answers(run: Run) -> bool:
    return any(thread.is_answered for thread in run.research.threads.values())
