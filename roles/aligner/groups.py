"""Groups sightings by meaning, and each group by value."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import combinations

from msgspec import Struct
from msgspec.structs import replace

from swarm.roles.aligner.aliases import Aliases
from swarm.roles.aligner.entities import entities_of_sources, entity_key
from swarm.roles.aligner.figures import AlignerFigure, agree
from swarm.roles.aligner.typos import slip_between
from swarm.roles.extractor.headings import speaks_of_parts
from swarm.state.dictionary import Dictionary
from swarm.state.facts import Claim, Sighting
from swarm.state.interval import round_step, significant_digits
from swarm.state.lang import patterns
from swarm.state.meaning import Meaning
from swarm.state.period import Period
from swarm.state.text.currencies import is_currency
from swarm.state.text.labels import Terms, endings_of, terms_of

words = patterns("tables")

MAX_READINGS = 12  # A subject with more values than this in one period names many things.


class Group(Struct):
    """Mentions with one entity, period and unit, whose subjects end alike."""

    mentions: list[AlignerFigure]
    readings: list[list[AlignerFigure]] = []  # Each agrees with its first, the most precise.


_Key = tuple[str, Terms, Period | None]  # Entity, name and period.
_Buckets = defaultdict[_Key, defaultdict[str | None, list[AlignerFigure]]]  # And then by unit.


def groups_of(sightings: Sequence[Sighting], dictionary: Dictionary) -> list[Group]:
    """Only groups of two or more, in order of first mention."""
    buckets: _Buckets = defaultdict(lambda: defaultdict(list))
    entities = entities_of_sources(sightings)
    # Where only one entity is named at all, a source that names none is probably about it too.
    named = set(entities.values()) or {entity_key(s.claim.entity) for s in sightings if s.claim.entity}
    usual = named.pop() if len(named) == 1 else ""
    lone = _under_lone_headings(sightings)
    aliases = Aliases(sightings, dictionary)
    for index, sighting in enumerate(sightings):
        claim = sighting.claim.signed
        if claim.subject:
            meaning, heading = claim.meaning, lone.get(index, "")
            if heading:
                meaning = replace(
                    meaning, dimensions=tuple(label for label in meaning.dimensions if label.role != "heading")
                )
            path, basis = aliases.resolved(meaning, claim, sighting.evidence.source)
            if basis and not claim.basis:
                claim = claim.meant(replace(claim.meaning, basis=(basis,)))
            terms, name = _keys(meaning, path)
            entity = entity_key(claim.entity) or entities.get(sighting.evidence.source, "")
            period = meaning.period
            period = period.whole_year if period and period.is_same(period.whole_year) else period
            buckets[entity or usual, name, period][claim.unit].append(
                AlignerFigure(
                    index,
                    sighting,
                    claim,
                    heading=heading,
                    terms=terms,
                    alias=name if path == meaning.path else _keys(meaning, meaning.path)[1],
                    entity=entity,
                )
            )
    _join_years_to_dates(buckets)
    groups = []
    for by_unit in buckets.values():
        _adopt_bare_amounts(by_unit)
        groups += [Group(mentions, _readings(mentions)) for mentions in by_unit.values() if len(mentions) > 1]
    return groups


def _under_lone_headings(sightings: Sequence[Sighting]) -> dict[int, str]:
    """The heading, by index, where only one heading of its source narrows a subject. Parts come in twos."""
    narrowed: defaultdict[tuple[str, Terms], dict[int, str]] = defaultdict(dict)
    for index, sighting in enumerate(sightings):
        source, meaning = sighting.evidence.source, sighting.claim.meaning
        if not sighting.cell and (headings := meaning.texts("heading")):
            narrowed[source, terms_of(meaning.worded(meaning.path, asides=()) or "")][index] = headings[0]
    lone = (found for found in narrowed.values() if len(set(found.values())) == 1)
    return {index: heading for found in lone for index, heading in found.items() if not speaks_of_parts(heading)}


def _keys(meaning: Meaning, path: list[str]) -> tuple[Terms, Terms]:
    """The whole subject, and its last part that means something alone: prose does not repeat a table's sections."""
    last = path[-2:] if words.generic.fullmatch(path[-1]) else path[-1:]
    name = meaning.worded(last) or ""
    return terms_of(meaning.worded(path) or ""), terms_of(name) | endings_of(name)


def _join_years_to_dates(buckets: _Buckets) -> None:
    """A balance is dated in one table and headed by its year in the next. With only one date, they may be compared."""
    dates: defaultdict[_Key, list[_Key]] = defaultdict(list)
    for entity, name, period in buckets:
        if period and period.is_day:
            dates[entity, name, period.whole_year].append((entity, name, period))
    for year, dated in dates.items():
        if len(dated) == 1:
            for unit, mentions in buckets.pop(year, defaultdict(list)).items():
                joined = buckets[dated[0]][unit]
                joined += mentions
                joined.sort(key=lambda mention: mention.index)


def periods_match(a: AlignerFigure, b: AlignerFigure) -> bool:
    """For two mentions of one group. A year goes with its last day; with another day it only may."""
    return (a.period and a.period.by_its_end) == (b.period and b.period.by_its_end)


def slips_in(group: Group) -> Iterator[tuple[AlignerFigure, AlignerFigure, Decimal]]:
    """Figures with the same digits at two scales, and the factor. A match of digits shows that they are one thing."""
    for a, b in (
        combinations([reading[0] for reading in group.readings], 2) if len(group.readings) <= MAX_READINGS else ()
    ):
        is_one_thing = a.claim.basis == b.claim.basis and periods_match(a, b) and a.claim.period
        if is_one_thing and (a.table != b.table or not a.in_table) and (factor := slip_between(a.sighting, b.sighting)):
            is_plain = a.terms == b.terms and "low" not in (a.claim.confidence, b.claim.confidence)
            if is_plain or min(significant_digits(a.claim), significant_digits(b.claim)) > 3:
                yield a, b, factor


def _adopt_bare_amounts(by_unit: defaultdict[str | None, list[AlignerFigure]]) -> None:
    """A table "in millions", or a workbook, often leaves its currency unsaid. It is the only one that others name."""
    currencies = [unit for unit in by_unit if is_currency(unit)]
    if len(currencies) == 1 and None in by_unit:
        bare, money = by_unit.pop(None), by_unit[currencies[0]]
        sources = {mention.source for mention in money}
        for mention in bare:
            is_money = mention.in_table and (mention.sighting.evidence.context or mention.source not in sources)
            (money if is_money else by_unit[None]).append(mention)
        money.sort(key=lambda mention: mention.index)


def _readings(mentions: list[AlignerFigure]) -> list[list[AlignerFigure]]:
    readings: list[list[AlignerFigure]] = []
    by_value: dict[tuple[object, ...], list[AlignerFigure]] = {}
    for mention in sorted(mentions, key=_vagueness):
        claim = mention.claim
        exactly = claim.value, claim.value_to, claim.bound
        reading = by_value.get(exactly) or next((r for r in readings[:MAX_READINGS] if agree(r[0], mention)), None)
        if reading is None:
            readings.append(reading := [])
        reading.append(mention)
        by_value[exactly] = reading
    return readings


def _vagueness(mention: AlignerFigure) -> tuple[bool, Decimal, int]:
    return mention.claim.is_vague, mention.claim.step, mention.index


def is_distinctive(claim: Claim) -> bool:
    """Whether it has too many digits to equal another figure by chance."""
    return abs(claim.value) >= (100 if claim.unit == "%" else 30) * round_step(claim)
