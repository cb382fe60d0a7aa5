"""Checks a researcher's answer against the excerpts that it cites."""

import re
from collections.abc import Collection, Iterable
from decimal import Decimal

from swarm.roles.research.asked_figure import asks_for_a_name
from swarm.roles.research.search import words
from swarm.state.dictionary import BUILT_IN
from swarm.state.interval import Interval, exactly
from swarm.state.lang import lexicon
from swarm.state.precompiled import compiled
from swarm.state.text.normal_form import blanked
from swarm.state.text.quantities import Quantity, scan
from swarm.state.text.times import find_periods

MAX_ERROR = Decimal("0.05")  # Of rounding.
VERDICTS = lexicon("questions").words("verdicts")
_LINKS = compiled(r"(?:[a-z][a-z0-9+.-]*://|www\.)\S+|[\[(]?\b[SE]\d+\b[\])]?", re.IGNORECASE)
_TAGS = compiled(r"\b[SEQF]\d+\b")


def amounts(text: str) -> list[Quantity]:
    return scan(text)


def values_in(texts: Iterable[str]) -> set[Decimal]:
    found = (quantity for text in texts for quantity in amounts(text))
    return {value for quantity in found for value in (quantity.value, quantity.value_to) if value is not None}


def is_rounding(value: Decimal, step: Decimal, exact: Decimal) -> bool:
    """Whether `exact` may be printed as `value`, to the place `step` or to that of its last digit that is not zero."""
    last = Decimal(1).scaleb(int(value.normalize().as_tuple().exponent))
    return Interval.around(value, min(max(step, last), 2 * abs(exact) * MAX_ERROR)).meets(exactly(exact))


def unfounded(text: str, known: Collection[Decimal]) -> list[Quantity]:
    """Its figures that are none of those known. A small count in words, as in "the two founders", is no figure."""

    def is_founded(said: Quantity) -> bool:
        if said.unit is None and abs(said.value) <= 10 and not any(map(str.isdigit, said.span.of(text))):
            return True
        ends = (end for end in (said.value, said.value_to) if end is not None)
        return all(any(is_rounding(abs(end), said.step, abs(exact)) for exact in known) for end in ends)

    return [said for said in amounts(text) if not is_founded(said)]


def vetted(text: str, question: str, known: Collection[Decimal] = ()) -> str:
    """Safe to show: without any link, citation or figure that neither the question nor `known` has."""
    text = _LINKS.sub(lambda link: link[0] if link[0] in question else "…", text)
    for said in reversed(unfounded(text, {*known, *values_in([question])})):
        text = f"{text[: said.span.start]}…{text[said.span.end :]}"
    return text


def objection(answer: str, question: str, cited: Collection[str], computed: Collection[Decimal]) -> str | None:
    """Why the `cited` texts do not bear the answer out. It may be in the model's own words, but not only in those."""
    answer = _TAGS.sub("", answer)
    if wrong := unfounded(answer, {*computed, *values_in([question, *cited])}):
        return f'"{wrong[0].span.of(answer)[:40]}" is in no excerpt that you cited, and is no result of calculate.'
    own = set(words(answer)).difference(words(question), *map(words, VERDICTS))
    if own and not amounts(answer) and own.isdisjoint(words(" ".join(cited))):
        return "The excerpts that you cited have none of your answer's words."
    return None


def missing_name(answer: str, question: str, cited: Collection[str]) -> str | None:
    """Why it is no answer to "who". In a sentence that states an amount, words in lower case name nobody."""
    if not asks_for_a_name(question):
        return None
    figures = [said.span for said in amounts(answer) if said.unit]
    rest = blanked(answer, [*figures, *(span for span, _ in find_periods(answer))]).split()
    named = set(words(" ".join(word for word in rest if not (figures and word.islower()))))
    named = named.difference(words(question), *(words(entry.name) for entry in BUILT_IN if figures))
    if named.isdisjoint(words(" ".join(cited))):
        return "The question asks who. Give the name as your excerpts write it, or give up if they have none."
    return None
