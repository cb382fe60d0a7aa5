"""Selects the figures for one part of a question, from those whose labels match.

A figure scores by its label times its period. Those near the best label are kept, less the same label in other tables
and the periods that only stand in for a better one. A broad question also gets the rows that lead to each figure.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from msgspec import Struct
from msgspec.structs import replace

from swarm.roles.research.answers import period_scores as fits
from swarm.roles.research.answers.calendars import Moment
from swarm.roles.research.answers.label_scores import Match
from swarm.roles.research.answers.measures import Measures, is_total
from swarm.roles.research.answers.period_scores import PeriodScorer, Target
from swarm.roles.research.answers.query import Query
from swarm.state.facts import Sighting

_MIN_SCORE = 0.12
_NEARLY = 0.8  # Of the best label's score.
_BROADLY = 0.35
_AS_A_PART = 0.75
_MAX_WHOLES = 24
_MAX_PARTS = 16
_FAR = 120  # Months that halve the worth of a figure that is only near.


class Choice(Struct, frozen=True):
    sighting: Sighting
    match: Match
    moment: Moment | None
    fit: float
    target: Target | None
    score: float


def choose(matches: list[Match], measures: Measures, timing: PeriodScorer, query: Query) -> list[Choice]:
    """The best first."""
    matches = [match for match in matches if match.score >= _MIN_SCORE and _may_answer(match, query)]
    timely = [choice for match in matches for choice in _timed(match, match.measure.sightings, timing, match.score)]
    # A quarter does not answer for its year.
    if not timely or (timing.is_pointed and not query.is_broad and all(c.fit <= fits.ASIDE for c in timely)):
        return []
    best = max(timely, key=lambda choice: (choice.match.score * (choice.fit > fits.UNDATED), choice.score)).match
    # A poorer label does not stand in for one that lacks only the period.
    top = max(matches, key=lambda match: match.score)
    if not query.is_broad and best.score < _NEARLY * top.score and best.surplus:
        timely = [choice for choice in timely if choice.match.score >= _NEARLY * top.score]
        timely, best = [choice for choice in timely if choice.match.surplus <= top.surplus], top
    if not query.is_broad:
        timely = _without_borrowers(timely)
    least = best.score * (_BROADLY if query.is_broad else _NEARLY)
    kept = _in_their_best_periods(
        _without_rivals([c for c in timely if c.match.score >= least], measures), timing, query
    )
    kept.sort(key=_rank)
    if "divides" in query.manners or "discusses" in query.manners:
        wholes = [choice for choice in kept if choice.match.score >= _NEARLY * best.score and choice.match.is_whole]
        kept += _parts(wholes, timely, measures, query)
    return sorted(kept, key=_rank)


def nearest(matches: list[Match], timing: PeriodScorer) -> list[Choice]:
    """Where nothing answers: of each of the best labels the figure that is closest in time. The best first."""
    choices = []
    for match in sorted(matches, key=lambda match: -match.score)[:_MAX_WHOLES]:
        distances = ((timing.distance(s.evidence.source, s.claim.meaning.period), s) for s in match.measure.sightings)
        distance, sighting = min(distances, key=lambda pair: pair[0])
        moment = timing.of(sighting.evidence.source, sighting.claim.meaning.period)[2]
        choices.append(Choice(sighting, match, moment, 0, None, match.score / (1 + distance / _FAR)))
    return sorted(choices, key=_rank)


def _may_answer(match: Match, query: Query) -> bool:
    """Only a question about a topic is served by figures that are merely near to it."""
    return match.is_whole or (query.is_broad and match.is_near)


def _rank(choice: Choice) -> tuple[float, int]:
    return -round(choice.score, 6), -(choice.moment.end if choice.moment else 0)


def _timed(match: Match, sightings: Iterable[Sighting], timing: PeriodScorer, score: float) -> Iterator[Choice]:
    for sighting in sightings:
        # A period that is only assumed leaves the figure undated.
        fit, target, moment = timing.of(sighting.evidence.source, sighting.claim.meaning.stated_period)
        if fit:
            yield Choice(sighting, match, moment, fit, target, score * fit)


def _kind(choice: Choice) -> tuple[object, ...]:
    match, claim = choice.match, choice.sighting.claim
    return match.surplus, round(match.recall, 1), match.measure.is_percent, claim.entity, match.is_topical


def _without_borrowers(choices: list[Choice]) -> list[Choice]:
    """Where a label says "Revenue: Europe", a bare "Europe" near the word revenue may be anything of Europe's."""

    def key(choice: Choice) -> tuple[object, ...]:
        return choice.sighting.evidence.source, choice.moment and choice.moment.end, _kind(choice)

    labelled = {key(choice) for choice in choices if choice.sighting.cell and not choice.match.is_borrowed}
    return [choice for choice in choices if not choice.match.is_borrowed or key(choice) not in labelled]


def _without_rivals(choices: list[Choice], measures: Measures) -> list[Choice]:
    """A row's label may recur in a table about something else, such as the share of each expense paid in stock."""

    def standing(choice: Choice) -> tuple[object, ...]:
        times = measures.times_stated(choice.sighting)
        return not choice.match.is_lent, min(times, 3), -choice.sighting.evidence.start

    rivals: defaultdict[tuple[object, ...], list[Choice]] = defaultdict(list)
    for choice in choices:
        rivals[choice.sighting.evidence.source, choice.moment, _kind(choice)].append(choice)
    kept = []
    for group in rivals.values():
        first = max((choice for choice in group if choice.sighting.cell), key=standing, default=None)
        for choice in group:
            if first is None or choice.sighting.unit == first.sighting.unit:
                kept.append(replace(choice, score=choice.fit * max(choice.match.score, group[0].match.score)))
            elif not choice.sighting.cell and choice.sighting.claim.confidence == "high":
                kept.append(replace(choice, score=min(choice.score, first.score * 0.99)))
    return kept


def _in_their_best_periods(choices: list[Choice], timing: PeriodScorer, query: Query) -> list[Choice]:
    """The year to date stands in for a quarter only where that is not stated, unless a whole report is asked about."""
    best: defaultdict[tuple[object, ...], float] = defaultdict(float)
    for choice in choices:
        key = _kind(choice), choice.moment and choice.moment.end
        best[key] = max(best[key], choice.fit)
    top = max((choice.fit for choice in choices), default=0)
    wants_all = query.names_a_report or query.is_broad

    def is_wanted(choice: Choice) -> bool:
        if choice.moment is None:
            return top <= fits.UNDATED or query.is_broad
        if choice.fit == best[_kind(choice), choice.moment.end]:
            return choice.fit > fits.ASIDE or top <= fits.UNDATED or timing.is_comparing
        return choice.fit > fits.TO_DATE or (wants_all and (choice.fit > fits.ASIDE or query.is_broad))

    return list(filter(is_wanted, choices))


def _parts(wholes: list[Choice], timely: list[Choice], measures: Measures, query: Query) -> Iterator[Choice]:
    """The rows that lead to a figure, in each table that has it."""
    places: defaultdict[tuple[object, ...], list[Sighting]] = defaultdict(list)
    for choice in timely:
        places[choice.sighting.evidence.source, choice.moment, choice.sighting.claim.value].append(choice.sighting)
    for whole in wholes[:_MAX_WHOLES]:
        tables = places[whole.sighting.evidence.source, whole.moment, whole.sighting.claim.value]
        for number, sighting in enumerate(tables[:_MAX_WHOLES]):
            column = measures.column(sighting)
            above = [row for row in column if row.evidence.start < sighting.evidence.start]
            if is_total(sighting):
                start = max((n + 1 for n, row in enumerate(above) if is_total(row)), default=0)
                above = above[start:] or above
            elif number or "divides" not in query.manners or not _follows_from(sighting, above):
                continue
            for row in above[-_MAX_PARTS:]:
                yield replace(whole, sighting=row, target=None, score=whole.score * _AS_A_PART)


def _follows_from(sighting: Sighting, above: list[Sighting]) -> bool:
    """Whether it is an earlier row with all those between added or taken away, as a profit is."""
    reachable = {abs(sighting.claim.value)}
    for count, row in enumerate(reversed(above[-8:])):
        value = abs(row.claim.value)
        if count and value in reachable:
            return True
        reachable = {abs(left + sign * value) for left in reachable for sign in (1, -1)}
    return False
