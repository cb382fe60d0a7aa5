"""The planner's prompts, and the validation of its hints and plans."""

from collections.abc import Collection, Mapping, Sequence
from graphlib import CycleError, TopologicalSorter
from typing import Any

import msgspec
from msgspec.structs import replace

from swarm.config.models import Language
from swarm.roles.models.prompts import Ask, wire_schema
from swarm.roles.research.asked_figure import asks_for_a_measure
from swarm.state.calls import BadReply
from swarm.state.dictionary import BUILT_IN, MONEY
from swarm.state.phrases import one_line
from swarm.state.precompiled import compiled
from swarm.state.research import Hints, Plan, SubQuestion, Typo
from swarm.state.text.labels import loose_terms, terms_of

MAX_NOTES = 5  # In each list of a reply.
MAX_LENGTH = 400  # Of anything that the planner writes.
_PLACEHOLDER = compiled("<[^<>]*>")


class Cover(msgspec.Struct, frozen=True):
    missing: tuple[str, ...]


def ask_hints(question: str, language: Language) -> Ask:
    return Ask(prompt="hints", language=language, variables={"question": question}, reply=Hints, wire=_bounded(Hints))


def ask_plan(variables: Mapping[str, object], agents: Collection[str], language: Language) -> Ask:
    wire = _bounded(Plan)
    wire["properties"]["questions"]["items"]["properties"]["agent"] = {"type": "string", "enum": [*agents] or [""]}
    return Ask(prompt="plan", language=language, variables=variables, reply=Plan, wire=wire)


def ask_cover(question: str, plan: Plan, language: Language) -> Ask:
    variables = {"question": question, "questions": plan.questions}
    return Ask(prompt="cover", language=language, variables=variables, reply=Cover, wire=_bounded(Cover))


def clipped(notes: Sequence[str]) -> tuple[str, ...]:
    return tuple(filter(None, map(_own_words, notes)))[:MAX_NOTES]


def _own_words(said: str) -> str:
    """Empty for a placeholder such as <text>, which a small model copies from its prompt."""
    text = one_line(said)[:MAX_LENGTH]
    return "" if _PLACEHOLDER.fullmatch(text) else text


def strays(plan: Plan, question: str) -> bool:
    """Whether the question is about money, such as revenue, and the sub-questions are about something else."""
    asked, planned = map(_units_in, (question, " ".join(sub.question for sub in plan.questions)))
    return MONEY in asked and MONEY not in planned and (bool(planned) or asks_for_a_measure(question))


def _units_in(text: str) -> set[str | None]:
    """Those of the known measures that it names."""
    terms = loose_terms(text)
    return {entry.unit for entry in BUILT_IN if loose_terms(entry.name) <= terms}


def checked_hints(hints: Hints, question: str) -> Hints:
    """A typo counts only if the question has those words."""
    typos = (
        Typo(t.written, one_line(t.meant)[:MAX_LENGTH]) for t in hints.typos if t.written.strip() and t.meant.strip()
    )
    return Hints(
        ambiguities=clipped(hints.ambiguities),
        units=_own_words(hints.units),
        precision=_own_words(hints.precision),
        typos=tuple(t for t in typos if t.written in question and t.meant not in question)[:MAX_NOTES],
    )


def checked_plan(
    plan: Plan, earlier: Mapping[str, SubQuestion], unanswered: Collection[str], agents: Collection[str]
) -> Plan:
    """With ids that follow the `earlier` ones, each question after those it needs, and repeats merged.

    Raises BadReply.
    """
    given: dict[str, SubQuestion] = {}
    for number, sub in enumerate(plan.questions):
        if terms_of(_own_words(sub.question)):
            given[sub.id if sub.id and sub.id not in given else f"#{number}"] = sub
    if not given and not earlier:
        raise BadReply("the plan has no sub-question")
    open_ = {terms_of(sub.question): name for name, sub in earlier.items() if name in unanswered}
    replaces = {
        name: sub.replaces if sub.replaces in unanswered else open_.get(terms_of(sub.question), "")
        for name, sub in given.items()
    }
    # What waits for an unanswered one waits for the one that takes its place.
    stand_ins = {old: name for name, old in replaces.items() if old and old not in given}
    awaited = {name: [stand_ins.get(other, other) for other in sub.after] for name, sub in given.items()}
    needs = {name: [other for other in awaited[name] if other in given and other != name] for name in given}
    try:
        order = list(TopologicalSorter(needs).static_order())
    except CycleError as error:
        raise BadReply("the sub-questions wait for each other in a circle") from error
    ids = {name: name for name in earlier}
    known = {terms_of(sub.question): name for name, sub in earlier.items() if name not in unanswered}
    questions: list[SubQuestion] = []
    for name in order:
        sub, terms = given[name], terms_of(given[name].question)
        after = tuple(dict.fromkeys(ids[other] for other in awaited[name] if other in ids and other != name))
        if terms not in known:
            known[terms] = f"Q{len(earlier) + len(questions) + 1}"
            questions.append(
                replace(
                    sub,
                    id=known[terms],
                    question=_own_words(sub.question),
                    sources=clipped(sub.sources),
                    answered_by=_own_words(sub.answered_by),
                    after=after,
                    replaces=replaces[name],
                    agent=sub.agent if sub.agent in agents else next(iter(agents), ""),
                )
            )
        ids[name] = known[terms]
    return Plan(readings=clipped(plan.readings), candidates=clipped(plan.candidates), questions=tuple(questions))


def _bounded(kind: type[msgspec.Struct]) -> dict[str, Any]:
    """A copy of the schema in which no list can run on for ever."""

    def bound(node: dict[str, Any]) -> dict[str, Any]:
        if "items" in node:
            return {"maxItems": MAX_NOTES} | node | {"items": bound(node["items"])}
        inner = {name: bound(value) for name, value in node.get("properties", {}).items()}
        return node | ({"properties": inner} if inner else {})

    return bound(wire_schema(kind))
