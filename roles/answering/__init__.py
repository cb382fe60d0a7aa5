"""Answer a question with no model, by ranking the facts of a task against it.

The question is taken apart into owners (`owners`), times (`times`) and asks (`query`). Each ask is matched with the
labels (`matching`), and `choosing` keeps the figures of the best ones in the periods that suit (`timing`).
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from swarm.roles.answering import timing as fits
from swarm.roles.answering.calendars import calendars_of
from swarm.roles.answering.choosing import Choice, choose
from swarm.roles.answering.matching import Match, match
from swarm.roles.answering.measures import Measures
from swarm.roles.answering.owners import owners_of
from swarm.roles.answering.query import Ask, Query, query_of
from swarm.roles.answering.times import when_of
from swarm.roles.answering.timing import Timing
from swarm.roles.summarizer.phrases import phrase
from swarm.state.dictionary import Dictionary
from swarm.state.document import Unit
from swarm.state.facts import Sighting
from swarm.state.interval import may_be_equal
from swarm.state.lang.forms import has_han
from swarm.state.text.labels import CHANGE

MOST_FACTS = 40
LONGEST_QUESTION = 2000  # Characters. The rest is not read.
_SAME_WORDS = 0.95  # The recall of a label that is worth naming, though it is no answer.


@dataclass(frozen=True)
class Ranked:
    facts: tuple[str, ...]  # Ids, the best first, and at most MOST_FACTS.
    missing: tuple[str, ...]  # Sentences in the question's language. They matter most where there are no facts.


def answer(
    question: str,
    sightings: Sequence[Sighting],
    units: Mapping[str, Unit],
    names: Mapping[str, str],
    dictionary: Dictionary,
) -> Ranked:
    """`sightings` are in reading order, and `names` has each source's file name and title.

    A result's `cited` should begin with these facts in this order, as a reader looks no further than the first few.
    """
    question = question[:LONGEST_QUESTION]
    owners = owners_of(question, sightings, units, names)
    when, rest = when_of(owners.rest)
    missing: list[tuple[str, ...]] = [("owner", name) for name in owners.strangers]
    answers: list[list[Choice]] = []
    lacking: list[list[tuple[str, ...]]] = []
    for owner, figures in owners.groups:
        measures = Measures(figures, units, dictionary)
        query = query_of(rest, question, measures, dictionary)
        calendars = calendars_of(figures, names)
        timing = Timing(when, calendars, compares=bool(query.manners & {"compares", "grows", "discusses"}))
        lacking.append([])
        for ask in query.asks:
            matches = [found for measure in measures.all if (found := match(ask, measure, query, owners.tokens))]
            answers.append(choose(matches, measures, timing, query))
            said = f"{owner} {ask.said}" if owner and len(owners.groups) > 1 else ask.said
            lacking[-1] += _lacking(said, ask, answers[-1], matches, timing, query)
    is_named = any(owner for owner, _ in owners.groups)
    missing += [line for lines in lacking for line in lines if is_named or all(line in other for other in lacking)]
    if not missing and not any(answers):
        missing = next(filter(None, lacking), [("nothing",)])
    sentences = (
        phrase(f"lacks {kind}", "zh" if has_han(question) else "en").format(*about) for kind, *about in missing
    )
    return Ranked(_merged(answers), tuple(dict.fromkeys(sentences)))


def _lacking(
    said: str, ask: Ask, choices: list[Choice], matches: list[Match], timing: Timing, query: Query
) -> Iterator[tuple[str, ...]]:
    is_known = any(found.is_whole for found in matches)
    is_aside = query.is_broad and len(query.asks) > 1 and sum(not term.is_minor for term in ask.terms) < 2
    if ask.is_implied or (is_aside and not is_known):
        return
    if not choices and not (is_known and any(target.said for target in timing.targets)):
        near = (found for found in matches if found.recall >= _SAME_WORDS and found.measure.confidence != "low")
        nearest = max(near, key=lambda found: found.score, default=None)
        yield ("nearest", said, nearest.measure.sightings[0].claim.subject or "") if nearest else ("measure", said)
    else:
        if choices and not any(_is_exact(choice.match, query) for choice in choices):
            yield "near", said
        for target in timing.targets:
            fit = max((choice.fit for choice in choices if choice.target is target), default=0)
            if target.said and (not fit or (fit == fits.TO_DATE and not query.names_a_report)):
                yield "to date" if fit else "period", said, target.said


def _is_exact(found: Match, query: Query) -> bool:
    """Long-term debt is a part of what "debt" asks for, which will do only where parts are wanted."""
    return found.is_whole and (query.is_broad or found.surplus <= {CHANGE})


def _merged(answers: list[list[Choice]]) -> tuple[str, ...]:
    """The best of each ask in turn, so that a long answer to one does not crowd out the others."""
    ranked = []
    for number, choices in enumerate(answers):
        for place, choice in enumerate(choices):
            sureness = 1 if choices[0].match.is_whole else 0.5
            ranked.append((-choice.score / choices[0].score * sureness / (1 + place / MOST_FACTS), number, place))
    shown: dict[str, Choice] = {}
    for _, number, place in sorted(ranked):
        choice = answers[number][place]
        if choice.sighting.fact not in shown and not any(_repeats(choice, other) for other in shown.values()):
            shown[choice.sighting.fact] = choice
        if len(shown) == MOST_FACTS:
            break
    return tuple(shown)


def _repeats(choice: Choice, shown: Choice) -> bool:
    """Whether it is the same figure under another label or sign, or rounded. Two rows of one table never are."""
    a, b = choice.sighting, shown.sighting
    if choice.moment not in (shown.moment, None) or (a.unit == b.unit and a.cell) or a.claim.step < b.claim.step:
        return False
    if a.claim.unit != b.claim.unit or (a.claim.entity and b.claim.entity and a.claim.entity != b.claim.entity):
        return False
    return a.claim.value == -b.claim.value or may_be_equal(a.claim, b.claim)
