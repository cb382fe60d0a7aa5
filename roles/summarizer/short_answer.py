"""The short answer: a model names the facts, and code takes or computes the value from them."""

import re
from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import Annotated, cast, get_args

import msgspec

from swarm.config.models import Language
from swarm.roles.models.prompts import Ask
from swarm.roles.research.answer_checks import VERDICTS, amounts, is_rounding, unfounded, values_in, vetted
from swarm.roles.research.asked_figure import asks_for_a_figure, asks_for_a_name, names_only_other_years, wrong_year
from swarm.roles.research.planner import MAX_NOTES, clipped
from swarm.roles.summarizer.prompt_facts import line
from swarm.roles.summarizer.replies import FACT_IDS
from swarm.roles.tools.builtin.arithmetic import evaluate, operands
from swarm.state.document import Span
from swarm.state.facts import Confidence, Fact, weakest
from swarm.state.fingerprint import plain
from swarm.state.lang import lexicon
from swarm.state.lang.forms import has_han
from swarm.state.period import parse
from swarm.state.phrases import amount, names, one_line, phrase
from swarm.state.precompiled import compiled
from swarm.state.research import Answer, AnswerType
from swarm.state.text.times import find_periods, period_of
from swarm.state.text.tokens import normalise

MAX_LENGTH = 200
_WORDS = lexicon("questions")
_NAME = compiled(r"\bF\d+\b")
_BRACKETED = compiled(r"(.+?)\s*[(（](.+)[)）]")
_BETWEEN_ITEMS = compiled(f"[,;，；、]|{_WORDS.source('list_joint')}")


class Claimed(msgspec.Struct, frozen=True, kw_only=True):
    facts: tuple[str, ...] = ()
    formula: str = ""
    type: AnswerType = "string"
    value: str | float | None
    unit: str | None = None
    confidence: str | float | None = None
    doubts: tuple[str, ...] = ()


class _ClaimedOnWire(msgspec.Struct):
    facts: FACT_IDS
    formula: str
    type: AnswerType
    value: str
    unit: str
    confidence: Confidence
    doubts: Annotated[list[str], msgspec.Meta(max_length=MAX_NOTES)]


class Unfounded(Exception):
    """The message is for the model."""


def ask(variables: Mapping[str, object], facts: Mapping[str, Fact], language: Language) -> Ask:
    lines = [line(name, fact, language) for name, fact in facts.items()]
    return Ask(
        prompt="answer", language=language, variables={**variables, "facts": lines}, reply=Claimed, wire=_ClaimedOnWire
    )


def checked(claimed: Claimed, offered: Mapping[str, Fact], question: str, language: Language) -> Answer:
    """Raises Unfounded."""
    value = one_line(f"{claimed.value:g}" if isinstance(claimed.value, float) else claimed.value or "")
    if boxed := re.fullmatch(r"\\boxed\{(.*)\}", value):
        value = boxed[1]
    cited = {name: offered[name] for name in (*claimed.facts, *_NAME.findall(claimed.formula)) if name in offered}
    if not value or len(value) > MAX_LENGTH or not cited:
        raise Unfounded("It needs a short value, and the ids of the facts that show it.")
    said = str(claimed.confidence).lower()
    known = {fact.value for fact in cited.values() if fact.value is not None}
    answer = Answer(
        type=claimed.type,
        value=value,
        confidence=cast(Confidence, said) if said in get_args(Confidence) else "low",
        evidence=tuple(fact.id for fact in cited.values()),
        doubts=tuple(vetted(doubt, question, known) for doubt in clipped(claimed.doubts)),
    )
    if any(fact.meaning.period_is_assumed for fact in cited.values()) and find_periods(question):
        answer = in_doubt(answer, phrase("assumed period", language))
    figures = amounts(value)
    if not (figures or any(map(str.isdigit, value))) and asks_for_a_figure(question):
        raise Unfounded("The question asks for a figure.")
    is_amount = any(figure.unit and figure.span.of(value) == value for figure in figures)  # But 3M is a name.
    if (is_amount or claimed.type == "number" or _stands_in(value, [question])) and asks_for_a_name(question):
        raise Unfounded("The question asks for a name, and for one that it does not give itself.")
    if claimed.type == "number" and not (re.fullmatch(r"\d{4}", value) and _has_period(value, list(cited.values()))):
        return _number(answer, claimed, cited, question, language)
    return _in_words(answer, list(cited.values()), question, language)


def in_doubt(answer: Answer, doubt: str, at_most: Confidence = "medium") -> Answer:
    confidence = weakest(answer.confidence, at_most)
    return msgspec.structs.replace(answer, confidence=confidence, doubts=(*answer.doubts, doubt))


def of_fact(fact: Fact, language: Language) -> Answer:
    """Code's own answer, from the fact that states what was asked. A fall is a negative change."""
    assert fact.value is not None
    has_fallen = fact.meaning.direction == "fall" and fact.value_to is None
    ends = (plain(-abs(end) if has_fallen else end) for end in (fact.value, fact.value_to) if end is not None)
    bound = (phrase("bounded", language).format(amount(fact, language)),) if fact.bound else ()
    return Answer(
        type="number",
        value="–".join(ends),
        unit=fact.unit,
        confidence="high" if fact.confidence == "high" and not bound else "medium",
        evidence=(fact.id,),
        doubts=bound,
    )


def _number(answer: Answer, claimed: Claimed, cited: Mapping[str, Fact], question: str, language: Language) -> Answer:
    """The model chooses the scale and the rounding. The unit is code's."""
    if len(alone := amounts(answer.value)) != 1 or alone[0].value_to is not None:
        raise Unfounded("The value must be one number.")
    [said, *_] = (alone if alone[0].scaled else amounts(f"{answer.value} {claimed.unit or ''}")) or alone
    numbers = {name: fact for name, fact in cited.items() if fact.value is not None}
    formula = None if _NAME.fullmatch(claimed.formula.strip() or "F0") else _filled(claimed.formula, numbers, question)
    answer = _held_against_the_year(answer, list(numbers.values()), question, language)
    if formula:
        units = {numbers[name].unit for name in _NAME.findall(claimed.formula)}
        is_sum = len(units) == 1 and not re.search(r"[*/^]", formula)
        unit = units.pop() if is_sum else None
        choices = [(evaluate(formula), "pp" if unit == "%" and "-" in formula else unit or "%" * (said.unit == "%"))]
    else:
        choices = [(fact.value or Decimal(0), fact.unit or "") for fact in numbers.values() if fact.value_to is None]
    if (unit := next((unit for exact, unit in choices if is_rounding(said.value, said.step, exact)), None)) is None:
        found = ", ".join(plain(exact)[:30] for exact, _ in choices) or "no number"
        raise Unfounded(f"The facts and formula that it gave come to {found}, and not to {plain(said.value)}.")
    power = 0 if alone[0].scaled or not said.value else (said.value / alone[0].value).adjusted()
    scales = names("scales", language)
    power *= str(power) in scales
    places = min(0, said.step.scaleb(-power).adjusted())
    value = f"{said.value.scaleb(-power):.{-places}f}"
    unit = " ".join(filter(None, (scales.get(str(power)), unit)))
    return msgspec.structs.replace(answer, value=value, unit=unit or None, formula=formula)


def _held_against_the_year(answer: Answer, facts: Sequence[Fact], question: str, language: Language) -> Answer:
    stated = [fact.meaning.stated_period for fact in facts]
    if problem := wrong_year(question, stated):
        raise Unfounded(problem)
    if not names_only_other_years(question, stated):
        return answer
    return in_doubt(answer, phrase("other year", language), "low")


def _filled(formula: str, numbers: Mapping[str, Fact], question: str) -> str:
    """Beside facts it may have the question's numbers, and as factors only powers of ten and a count of its facts."""
    ids = _NAME.findall(formula)
    try:
        if not ids or not numbers.keys() >= set(ids):
            raise ValueError("it must use the ids of facts that have a value")
        values = {name: numbers[name].value or Decimal(0) for name in ids}
        filled = _NAME.sub(lambda name: f"({plain(values[name[0]])})", one_line(formula))
        bare = re.sub(r"[*/]\s*(10*|" + str(len(ids)) + r")(?![\d.,])", "", filled)
        if set(operands(bare)) - values_in([question]) - {0, 1, *map(abs, values.values())}:
            raise ValueError("it has a number that is neither a fact nor in the question")
        evaluate(filled)
    except ValueError as error:
        raise Unfounded(f"The formula cannot be used: {str(error).rstrip('.')}.") from error
    return re.sub(r"(?<![a-z])\(([\d.]+)\)", r"\1", filled)


def _in_words(answer: Answer, cited: Sequence[Fact], question: str, language: Language) -> Answer:
    inferred, translated = phrase("inferred", language), phrase("translated", language)
    quotes = [one_line(f"{f.entity or ''} {f.subject or ''} {e.quote}") for f in cited for e in f.evidence]
    if (
        unfounded(answer.value, values_in([question, *quotes]))
        or vetted(answer.value, " ".join(quotes)) != answer.value
    ):
        raise Unfounded("The value has a figure or a link that its facts lack.")
    if _stands_in(answer.value, quotes) or (answer.type != "string" and _has_period(answer.value, cited)):
        return answer
    if (both := _BRACKETED.fullmatch(answer.value)) and has_han(both[1]) != has_han(both[2]):
        if any(_stands_in(name, quotes) for name in both.groups()):
            return msgspec.structs.replace(answer, doubts=(*answer.doubts, translated))
    elif normalise(answer.value) in VERDICTS or _stands_in(answer.value, [question]):
        return in_doubt(answer, inferred)
    raise Unfounded("The value must be words of the facts that it cites.")


def _stands_in(value: str, texts: Sequence[str]) -> bool:
    """Each item of a list by itself."""
    items = [item for part in _BETWEEN_ITEMS.split(value) if (item := normalise(part))]
    said = [f" {normalise(text)} " for text in texts]
    return bool(items) and all(any((i if has_han(i) else f" {i} ") in text for text in said) for i in items)


def _has_period(value: str, cited: Sequence[Fact]) -> bool:
    """Whether the value is nothing but a date or period, and the facts have it."""
    named = find_periods(value, Span(0, len(value)))
    if not re.fullmatch(r"\d{4}(-\d\d){0,2}", value) and [span.of(value) for span, _ in named] != [value]:
        return False
    quotes = [evidence.quote for fact in cited for evidence in fact.evidence]
    periods = {fact.meaning.stated_period for fact in cited} | {p for quote in quotes for _, p in find_periods(quote)}
    is_year = value.isdigit() and any(re.search(rf"(?<![\d.,$]){value}(?![.,]?\d)", quote) for quote in quotes)
    said = period_of(value) or parse(value)
    return is_year or any(said and period and period.ends_in(said) for period in periods)
