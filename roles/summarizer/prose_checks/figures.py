"""Checks a figure's value, unit, sign and bound against a fact or a formula."""

from decimal import Decimal

from swarm.roles.summarizer.prompt_facts import MAX_ERROR
from swarm.roles.summarizer.prose_checks import words
from swarm.roles.summarizer.prose_checks.formulas import Derived
from swarm.roles.summarizer.prose_checks.moves import change_way
from swarm.roles.summarizer.prose_checks.parser import ParsedSentence
from swarm.state.document import Span
from swarm.state.facts import Bound, Claim, Fact
from swarm.state.interval import Interval, exactly, round_step
from swarm.state.text.normal_form import fold
from swarm.state.text.quantities import Quantity
from swarm.state.text.quantities.vocabulary import COUNTERS

_SHORT_OF, _BEFORE_A_LEVEL = words.anywhere("short_of", r"\Z"), words.anywhere("before_a_level", r"\Z")
_RATE_OF_CHANGE, _DIFFERENCE = words.anywhere("rate_of_change"), words.anywhere("difference")


def ways_in(text: str) -> set[int]:
    found = (word.lower() for word in words.DIRECTION.findall(fold(text).text))
    return {words.WAYS[word] for word in found if word in words.WAYS}


def change_of(fact: Fact) -> Decimal | None:
    """With its sign, if the fact is a change and not a level."""
    if fact.value is None:
        return None
    if fact.meaning.direction == "fall":
        return -abs(fact.value)
    label = " ".join([fact.meaning.own_subject or "", *fact.meaning.basis])
    if (ways := ways_in(label) - {0}) or fact.meaning.kind == "change" or words.CHANGE.search(label):
        return -abs(fact.value) if ways == {-1} else fact.value
    quote, printed = fold(fact.evidence[0].quote).text, fold(fact.evidence[0].text).text
    way = change_way(quote, Span(at, at + len(printed))) if (at := quote.find(printed)) >= 0 else 0
    return None if not way else -abs(fact.value) if way < 0 else fact.value


def states_fact(reading: ParsedSentence, figure: Quantity, fact: Fact) -> bool:
    if fact.value is None or (figure.value_to is None) != (fact.value_to is None) or not _same_unit(figure, fact.unit):
        return False
    if fact.value_to is not None and not _rounds(reading, figure, figure.value_to or Decimal(), fact.value_to, None):
        return False
    if not _rounds(reading, figure, figure.value, fact.value, fact.bound):
        return False
    if (change := change_of(fact)) is not None:
        return _states_change(reading, figure, change)
    if change_way(reading.text, figure.span):
        return False
    clause = reading.clause(figure.span.start)
    said = reading.plain[clause.start : clause.end]
    if not (words.LOSS.search(said) or words.GAIN.search(said)) and clause.is_baseline:
        said = reading.plain[: clause.start]
    says_loss, label = words.LOSS.search(said) and not words.GAIN.search(said), fact.meaning.own_subject or ""
    if words.LOSS.search(label) and not words.GAIN.search(label):  # Sources print a loss with either sign.
        return bool(words.LOSS.search(reading.plain)) and (figure.value >= 0 or fact.value < 0)
    return not fact.value or (figure.value < 0 or bool(says_loss)) == (fact.value < 0)


def states_derived(reading: ParsedSentence, figure: Quantity, derived: Derived) -> bool:
    if figure.value_to is not None or not _same_unit(figure, derived.unit):
        return False
    if not _rounds(reading, figure, figure.value, derived.value, None):
        return False
    if derived.kind == "change":
        return _states_change(reading, figure, derived.value)
    if derived.kind == "gap":  # Which of the two is the larger is a matter of direction.
        return figure.value >= 0 or derived.value < 0
    is_level = not change_way(reading.text, figure.span)
    return is_level and (figure.value < 0) == (derived.value < 0)


def _states_change(reading: ParsedSentence, figure: Quantity, change: Decimal) -> bool:
    start = figure.span.start
    if _BEFORE_A_LEVEL.search(reading.text, 0, start) and ways_in(reading.bare[:start]):
        # "Revenue rose to 5%" is a level, unless what rose is itself a rate of change.
        return bool(_RATE_OF_CHANGE.search(reading.plain)) and (figure.value < 0) == (change < 0)
    way = change_way(reading.text, figure.span)
    if not way:
        clause = reading.clause(start)
        before = (reading.plain[c.start : c.end] for c in reversed(reading.clauses) if c.start <= clause.start)
        said = next((text for text in before if ways_in(text) or words.CHANGE.search(text)), None)
        if said is None and not _DIFFERENCE.search(reading.plain):
            return False
        way = -1 if ways_in(said or "") == {-1} else 1
    return not change or (way < 0 or figure.value < 0) == (change < 0)


def _same_unit(figure: Quantity, unit: str | None) -> bool:
    """A Chinese measure word adds nothing to a bare count."""
    return figure.unit == unit or (None in (figure.unit, unit) and (figure.unit or unit) in COUNTERS)


def _rounds(reading: ParsedSentence, figure: Quantity, said: Decimal, true: Decimal, bound: Bound | None) -> bool:
    """Signs aside. A bound must be the fact's own, or else be true of its exact value."""
    said, true, step = abs(said), abs(true), figure.step
    if bound and figure.bound != bound:
        return False
    if said == true:
        return figure.bound == bound or figure.bound == "about"
    if abs(said - true) > true * MAX_ERROR:
        return False
    if figure.bound and step >= 1:  # The zeros of "about 1,200" are not digits that it vouches for.
        step = round_step(Claim(value=said, step=step))
    if figure.bound in (None, "about"):
        is_short = _SHORT_OF.search(reading.text, 0, figure.span.start)
        return Interval.around(said, step).meets(exactly(true)) and not (is_short and true > said)
    return abs(said - true) < step and (true > said) == (figure.bound in ("more_than", "at_least"))
