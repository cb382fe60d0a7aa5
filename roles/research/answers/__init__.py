"""Links a question or a required field to a task's facts, with no model.

The question is parsed into `owners`, `asked_periods` and a `query`. A field or a short answer needs one figure that
states exactly that (`request`, `label_match`, `exact_figure`). A question also gets a ranking (`label_scores`,
`period_scores`, `selection`).
"""

from collections.abc import Iterator

from msgspec.structs import replace

from swarm.roles.research.answers import period_scores as fits
from swarm.roles.research.answers.asked_periods import Asked, When, when_of
from swarm.roles.research.answers.exact_figure import FigureLink, link
from swarm.roles.research.answers.index import FigureIndex
from swarm.roles.research.answers.label_scores import Match, match
from swarm.roles.research.answers.measures import Measures
from swarm.roles.research.answers.owners import Owners, owners_of
from swarm.roles.research.answers.period_scores import PeriodScorer
from swarm.roles.research.answers.query import Query, QueryPart, cores_of, is_narrowed, query_of
from swarm.roles.research.answers.request import request_of
from swarm.roles.research.answers.selection import Choice, choose, nearest
from swarm.roles.research.answers.vocabulary import PATTERNS
from swarm.state.dictionary import dictionary_with
from swarm.state.fields import FieldLink, wanted
from swarm.state.interval import may_be_equal
from swarm.state.lang.forms import has_han
from swarm.state.phrases import phrase
from swarm.state.task import Field
from swarm.state.text.labels import CHANGE
from swarm.state.work import Linked, LinkInput, Ranked

MAX_FACTS = 40
MAX_NEAREST = 5  # For a field.
_MAX_OTHERS = 12  # The nearest for a question.
MAX_QUESTION_LENGTH = 2000  # Characters. The rest is not read.
_SAME_WORDS = 0.95  # The recall of a label that is worth naming, though it is no answer.


def link_facts(job: LinkInput) -> Linked:
    index = FigureIndex(job.sightings, job.units, job.names, dictionary_with(job.dictionary))
    links = tuple(fill(field, index) for field in job.fields)
    return Linked(links=links, ranked=answer(job.question, index) if job.question else None)


def answer(question: str, index: FigureIndex) -> Ranked:
    """A result's `cited` should begin with these facts in this order, as a reader looks at only the first few."""
    question = question[:MAX_QUESTION_LENGTH]
    owners = owners_of(question, index.directory)
    when, rest = when_of(owners.rest)
    ranked = _ranked(question, rest, when, owners, index)
    if not PATTERNS.no_figure.search(question):
        links = [one for one in _links(rest, when, owners, index) if one.figures or one.rivals]
        if len(links) == 1 and links[0].figures:
            return Ranked(_led_by(links[0], () if ranked.missing else ranked.facts), (), is_sure=True)
    return ranked


def fill(field: Field, index: FigureIndex) -> FieldLink:
    want = wanted(field)
    owners = owners_of(want.subject, index.directory)
    when, rest = when_of(owners.rest)
    if want.period:
        periods = (Asked(want.period.name or want.period.code, want.period),)
        when, rest = replace(when_of(str(field))[0], periods=periods, between=False), owners.rest
    links = [] if want.is_unreadable else _links(rest, when, owners, index, want.unit)
    figures, rivals = [s for one in links for s in one.figures], [s for one in links for s in one.rivals]
    ranked = Ranked((), ()) if figures or rivals else _ranked(want.subject, rest, when, owners, index)
    near = [index.first[fact] for fact in (*ranked.facts, *ranked.nearest)[:MAX_NEAREST]]
    return FieldLink(*(tuple(s.evidence.place for s in found) for found in (figures, rivals, near)))


def _links(text: str, when: When, owners: Owners, index: FigureIndex, unit: str | None = None) -> list[FigureLink]:
    """One for each company or place."""
    holdings = [index.holding(figures) for _, figures in owners.groups if owners.is_sure]
    requests = ((request_of(text, holding.measures, unit), holding) for holding in holdings)
    return [link(request, when, holding, owners.tokens) for request, holding in requests if request]


def _led_by(found: FigureLink, facts: tuple[str, ...]) -> tuple[str, ...]:
    """The sure figure takes the place of its repeats and rivals."""
    same = {sighting.fact for sighting in (*found.figures, *found.rivals)}
    return (found.figures[0].fact, *(fact for fact in facts if fact not in same))[:MAX_FACTS]


def _matches(ask: QueryPart, query: Query, measures: Measures, owners: Owners) -> list[Match]:
    return [
        found for measure in measures.having(ask.vocabulary) if (found := match(ask, measure, query, owners.tokens))
    ]


def _ranked(question: str, rest: str, when: When, owners: Owners, index: FigureIndex) -> Ranked:
    missing: list[tuple[str, ...]] = [("owner", name) for name in owners.strangers]
    answers: list[list[Choice]] = []
    near: list[list[Choice]] = []
    lacking: list[list[tuple[str, ...]]] = []
    for owner, figures in owners.groups:
        holding = index.holding(figures)
        query = query_of(rest, question, holding.measures)
        timing = PeriodScorer(
            when, holding.calendars, compares=bool(query.manners & {"compares", "grows", "discusses"})
        )
        lacking.append([])
        for ask in query.asks:
            matches = _matches(ask, query, holding.measures, owners)
            answers.append(choose(matches, holding.measures, timing, query))
            if not answers[-1] and not ask.is_implied:
                cores = _of_its_core(ask, query, timing, holding.measures, owners)
                if cores and "discusses" in query.manners and not is_narrowed(ask):
                    answers[-1] = [replace(choice, match=replace(choice.match, is_whole=False)) for choice in cores]
                else:
                    near += [nearest(matches, timing)[:MAX_NEAREST], cores]
            said = f"{owner} {ask.said}" if owner and len(owners.groups) > 1 else ask.said
            lacking[-1] += _lacking(said, ask, answers[-1], matches, timing, query)
    is_named = any(owner for owner, _ in owners.groups)
    missing += [line for lines in lacking for line in lines if is_named or all(line in other for other in lacking)]
    if not missing and not any(answers):
        missing = next(filter(None, lacking), [("nothing",)])
    sentences = (
        phrase(f"lacks {kind}", "zh" if has_han(question) else "en").format(*about) for kind, *about in missing
    )
    facts = _merged(answers)
    others = tuple(fact for fact in _merged(near) if fact not in facts)[: min(_MAX_OTHERS, MAX_FACTS - len(facts))]
    return Ranked(facts, tuple(dict.fromkeys(sentences)), nearest=others if missing else ())


def _of_its_core(
    ask: QueryPart, query: Query, timing: PeriodScorer, measures: Measures, owners: Owners
) -> list[Choice]:
    for cores in cores_of(ask, measures):
        found = (choose(_matches(core, query, measures, owners), measures, timing, query) for core in cores)
        if choices := [choice for choices in found for choice in choices]:
            return sorted(choices, key=lambda choice: -choice.score)
    return []


def _lacking(
    said: str, ask: QueryPart, choices: list[Choice], matches: list[Match], timing: PeriodScorer, query: Query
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
            ranked.append((-choice.score / choices[0].score * sureness / (1 + place / MAX_FACTS), number, place))
    shown: dict[str, Choice] = {}
    for _, number, place in sorted(ranked):
        choice = answers[number][place]
        if choice.sighting.fact not in shown and not any(_repeats(choice, other) for other in shown.values()):
            shown[choice.sighting.fact] = choice
        if len(shown) == MAX_FACTS:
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
