"""Finds the one figure that a field or a short question means, if code can be sure of it.

Of the figures that state it (`label_match`), those of its period must agree. Where they do not, a financial statement
outranks the notes, a closer label a looser one, and a figure that the source keeps repeating one that it does not.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from msgspec import Struct

from swarm.roles.research.answers import period_scores as fits
from swarm.roles.research.answers.asked_periods import When
from swarm.roles.research.answers.calendars import Calendar
from swarm.roles.research.answers.index import EntityFigures
from swarm.roles.research.answers.label_match import LabelMatch, Matcher
from swarm.roles.research.answers.measures import NO_STATEMENT, Measures
from swarm.roles.research.answers.owners import short_name
from swarm.roles.research.answers.period_scores import PeriodScorer
from swarm.roles.research.answers.request import FigureRequest
from swarm.roles.research.answers.terms import listed
from swarm.state.facts import Sighting
from swarm.state.interval import may_be_equal
from swarm.state.meaning import FORECAST
from swarm.state.period import Period
from swarm.state.text.currencies import is_currency
from swarm.state.text.labels import Terms
from swarm.state.text.quantities import RATIO_UNITS, is_nil_mark

_EXPENSE = listed("expense")
_MAX_VALUES = 20  # A label with more in one period is a column of data.


class FigureLink(Struct, frozen=True):
    figures: tuple[Sighting, ...] = ()  # They agree, and the best is first.
    rivals: tuple[Sighting, ...] = ()  # These state it with other values. With no `figures`, none outranks the rest.


def link(request: FigureRequest, when: When, holding: EntityFigures, owners: Terms) -> FigureLink:
    matcher = Matcher(request, holding.measures, owners)
    found = _linked(statements := matcher.labelled(), request, when, holding)
    if any(holding.measures.rank(figure) < NO_STATEMENT for figure in found.figures):
        return found  # No sentence outranks it.
    more = matcher.unlabelled(statements)
    return _linked([*statements, *more], request, when, holding) if more else found


def _linked(statements: list[LabelMatch], request: FigureRequest, when: When, holding: EntityFigures) -> FigureLink:
    by_source: defaultdict[str, list[LabelMatch]] = defaultdict(list)
    for statement in _of_one_kind(statements, request):
        source, entity = statement.sighting.evidence.source, statement.sighting.claim.entity
        if not entity or short_name(holding.mains.get(source, entity)) == short_name(entity):
            by_source[source].append(statement)
    timely = _timely([one for found in by_source.values() for one in found], request, when, holding)
    links = [
        _of_source([one for one in timely if one.sighting.evidence.source == source], found, holding.measures)
        for source, found in by_source.items()
    ]
    figures = [figure for one in links for figure in one.figures]
    rivals = [rival for one in links for rival in one.rivals]
    if any(one.rivals and not one.figures for one in links) or not _are_one(figures):
        return FigureLink((), (*figures, *rivals))
    is_expense = bool(request.vocabulary & _EXPENSE)
    figures.sort(key=lambda s: (*_exactness(s), is_expense and s.claim.value < 0))
    return FigureLink(tuple(figures), tuple(rivals))


def _of_one_kind(statements: list[LabelMatch], request: FigureRequest) -> list[LabelMatch]:
    """A margin or a change is the percentage, and anything else the amount, where both are stated."""
    wants_ratio = bool(request.wishes & {"rate", "change"})
    kept = [one for one in statements if (one.sighting.claim.unit in RATIO_UNITS) == wants_ratio]
    # A dash in a row of percentages is no amount.
    if not wants_ratio and all(is_nil_mark(one.sighting.evidence.text, one.sighting.claim.value) for one in kept):
        kept = [one for one in statements if one.sighting.claim.unit in RATIO_UNITS]
    kept = kept or statements
    # A translation for the reader's convenience is given for fewer periods.
    keys = [(one.sighting.evidence.source, one.sighting.claim.unit) for one in kept]
    currencies = Counter(key for key in keys if is_currency(key[1]))
    most = {source: count for (source, _), count in reversed(currencies.most_common())}
    rare = {key for key, count in currencies.items() if 2 * count <= most[key[0]]}
    return [one for one, key in zip(kept, keys, strict=True) if key not in rare]


def _timely(
    statements: list[LabelMatch], request: FigureRequest, when: When, holding: EntityFigures
) -> list[LabelMatch]:
    is_change = "change" in request.wishes
    if when.series or (not is_change and (len(when.periods) > 1 or when.before or when.between)):
        return []
    if not when.periods:
        return _latest(statements, holding)
    timing = PeriodScorer(when, holding.calendars, compares=False)
    targets = sorted(timing.targets[: len(when.periods)], key=lambda target: -max(target.ends.values(), default=0))
    ends = [max(target.ends.values(), default=0) for target in targets]
    # A stated change is on the year before.
    if any(ends[0] - end != 12 for end in ends[1:]) or any(asked.months != 12 for asked in when.before):
        return []
    found = []
    for one in statements:
        source = one.sighting.evidence.source
        fit = timing.stating(targets[0], source, one.period) if one.period else 0
        calendar = holding.calendars[source]
        is_timely = one.period and fit >= fits.OF_A_SERIES and _is_certain(one.period, when, calendar)
        if is_timely and not _is_misdated(one, statements, calendar):
            found.append((fit, one))
    best = max((fit for fit, _ in found), default=0)
    return [one for fit, one in found if fit == best]


def _is_certain(period: Period, when: When, calendar: Calendar) -> bool:
    """A year that ends early in the calendar may go by either name, unless its source shows which."""
    asked = when.periods[0].period
    return not (asked and asked.is_year and period.ends_early and calendar.is_guessed)


def _is_misdated(statement: LabelMatch, statements: list[LabelMatch], calendar: Calendar) -> bool:
    """A table of quarters may be headed by years alone, and a year that has not ended has only forecasts."""
    if not (statement.period and statement.period.is_year) or FORECAST in statement.sighting.claim.meaning.basis:
        return False
    own = statement.sighting
    for other, period in ((one.sighting, one.period) for one in statements):
        if period and period.months in (3, 6, 9) and other.claim.value == own.claim.value:
            return True
        if calendar.open_year and other.unit == own.unit:
            is_open = period and period.is_year and calendar.moment(period).end == calendar.open_year
            # "Compared with $4 million in 2022" is the same part of that year.
            is_compared = not own.cell and other is not own and other.evidence.quote == own.evidence.quote
            if is_compared or (is_open and (own.cell or other is own)):
                return True
    return False


def _latest(statements: list[LabelMatch], holding: EntityFigures) -> list[LabelMatch]:
    """With no period asked for, those of the period reported on, and of a quarter rather than its year so far."""
    dated, undated = [], []
    for one in statements:
        calendar = holding.calendars[one.sighting.evidence.source]
        if period := one.period or one.sighting.claim.meaning.period:
            end, months = calendar.moment(period)
            if is_currency(one.sighting.claim.unit) and end < (calendar.end or end):
                continue  # It is there for comparison.
            dated.append(((end <= (calendar.end or end), end, months not in (6, 9)), one))
        else:
            undated.append(one)
    best = max((key for key, _ in dated), default=None)
    return [*(one for key, one in dated if key == best), *undated]


def _of_source(timely: list[LabelMatch], every: list[LabelMatch], measures: Measures) -> FigureLink:
    """`every` has the source's statements of all periods."""

    def rank(one: LabelMatch) -> tuple[int, int, bool, bool]:
        statement = measures.rank(one.sighting)
        return statement, one.looseness, one.has_section and statement == NO_STATEMENT, not one.is_literal

    narrowed, timely = [one for one in timely if one.is_narrowed], [one for one in timely if not one.is_narrowed]
    every = [one for one in every if not one.is_narrowed]
    if not timely:
        return FigureLink()
    timely.sort(key=rank)
    best = [one for one in timely if rank(one) == rank(timely[0])]
    figures = [one.sighting for one in timely]
    chosen = _most_repeated([one.sighting for one in best], figures)
    if chosen is None:
        return FigureLink((), tuple(one.sighting for one in best))
    agreeing = [one for one in timely if _agree(one.sighting, chosen)]
    others = [one for one in timely if not _agree(one.sighting, chosen)]
    # The same row under another section of its table, or of a better one, leaves open which is meant.
    for one in narrowed:
        is_beside = one.sighting.unit == chosen.unit and all(other.has_section for other in agreeing)
        is_above = rank(one)[:2] < rank(best[0])[:2] and rank(one)[0] < rank(best[0])[0]
        if (is_beside or is_above) and not _agree(one.sighting, chosen):
            return FigureLink()
    closest = min(one.looseness for one in agreeing)
    is_outworded = any(one.looseness < closest for one in others)
    # A source that has two names of a measure means two things by them.
    if not any(one.is_literal for one in agreeing):
        beside = [one for one in others if rank(one)[0] == rank(best[0])[0]]
        count = _places(chosen, figures)
        is_outworded |= any(one.is_literal or _places(one.sighting, figures) > count for one in beside[:_MAX_VALUES])
    if is_outworded or _is_outranked(best, [one for one in every if rank(one)[:3] < rank(best[0])[:3]], every):
        return FigureLink()
    return FigureLink(tuple(one.sighting for one in agreeing), tuple(one.sighting for one in others))


def _most_repeated(figures: Sequence[Sighting], every: Sequence[Sighting]) -> Sighting | None:
    """The most exact of them, if they agree, or if one value stands in over twice as many places as any other."""
    values: list[Sighting] = []
    for figure in sorted(figures, key=_exactness):
        values += [] if any(_agree(value, figure) for value in values) else [figure]
        if len(values) > _MAX_VALUES:
            return None
    places = [_places(value, every) for value in values]
    most, *others = sorted(places, reverse=True)
    return values[places.index(most)] if not others or most > 2 * others[0] else None


def _places(figure: Sighting, every: Sequence[Sighting]) -> int:
    return len({other.unit for other in every if _agree(figure, other)})


def _is_outranked(best: list[LabelMatch], better: list[LabelMatch], every: list[LabelMatch]) -> bool:
    """A better row lacks the period, and in a period that both have, this one is something else."""
    tables = {one.sighting.unit for one in best}
    known: defaultdict[Period, list[Sighting]] = defaultdict(list)
    for one in better:
        if one.period:
            known[one.period.by_its_end].append(one.sighting)
    beside = [one for one in every if one.sighting.unit in tables and one.period and one.period.by_its_end in known]
    return bool(beside) and not any(
        _agree(one.sighting, other) for one in beside if one.period for other in known[one.period.by_its_end]
    )


def _are_one(figures: Iterable[Sighting]) -> bool:
    """Whether those of each company agree."""
    figures = sorted(figures, key=_exactness)
    entities = {short_name(s.claim.entity) for s in figures if s.claim.entity}
    first: dict[str, Sighting] = {}
    return all(
        _agree(first.setdefault(short_name(s.claim.entity or "") if len(entities) > 1 else "", s), s) for s in figures
    )


def _exactness(sighting: Sighting) -> tuple[object, ...]:
    claim = sighting.claim
    return claim.is_vague, claim.step, claim.confidence == "low"


def _agree(a: Sighting, b: Sighting) -> bool:
    return may_be_equal(a.claim, b.claim, signless=a.cell is not None or b.cell is not None)
