"""Sightings that speak of the same thing, and within each such group those that give the same value."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from functools import lru_cache

from swarm.roles.aligner.aliases import Aliases
from swarm.roles.aligner.entities import entities_of_sources, entity_key
from swarm.roles.aligner.mentions import Mention, agree, long_sources, signed
from swarm.roles.extractor import table_words as words
from swarm.roles.extractor.headings import speaks_of_parts
from swarm.state.dictionary import Dictionary
from swarm.state.facts import Claim, Sighting
from swarm.state.rounding import round_step
from swarm.state.text.currencies import is_currency
from swarm.state.text.times import by_its_end, is_day, same_period
from swarm.state.text.tokens import normalise

MAX_READINGS = 12  # A subject with more values than this in one period names many things.
_NARROWED = re.compile(r"(.+) \(([^()]+)\)")
_TOTAL = re.compile(r"^total |(?: total|合计|总计)$")


@dataclass(slots=True)
class Group:
    """Mentions with one entity, period and unit, whose subjects end alike."""

    mentions: list[Mention]
    readings: list[list[Mention]] = field(default_factory=list)  # Each agrees with its first, the most precise.


_Key = tuple[str, str, str | None]  # Entity, name and period.
_Buckets = defaultdict[_Key, defaultdict[str | None, list[Mention]]]  # And then by unit.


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
        claim = signed(sighting.claim)
        if claim.subject:
            said, heading = lone.get(index, (claim.subject, ""))
            alias = _keys(said)[1]
            said, claim = aliases.resolved(said, claim, sighting.evidence.source)
            subject, name = _keys(said)
            entity = entity_key(claim.entity) or entities.get(sighting.evidence.source, "")
            period = claim.period and (
                claim.period[:4] if same_period(claim.period, claim.period[:4]) else claim.period
            )
            buckets[entity or usual, name, period][claim.unit].append(
                Mention(index, sighting, subject, claim, heading=heading, alias=alias, entity=entity)
            )
    _join_years_to_dates(buckets)
    groups = []
    for by_unit in buckets.values():
        _adopt_bare_amounts(by_unit)
        groups += [Group(mentions, _readings(mentions)) for mentions in by_unit.values() if len(mentions) > 1]
    return groups


def _under_lone_headings(sightings: Sequence[Sighting]) -> dict[int, tuple[str, str]]:
    """Subject and heading, by index, where only one heading of a short source narrows a subject. Parts come in twos."""
    long = long_sources(sightings)
    narrowed: defaultdict[tuple[str, str], dict[int, tuple[str, str]]] = defaultdict(dict)
    for index, sighting in enumerate(sightings):
        source = sighting.evidence.source
        if not sighting.cell and source not in long and (found := _NARROWED.fullmatch(sighting.claim.subject or "")):
            narrowed[source, normalise(found[1])][index] = found[1], found[2]
    return {
        index: (subject, heading)
        for found in narrowed.values()
        if len({heading for _, heading in found.values()}) == 1
        for index, (subject, heading) in found.items()
        if not speaks_of_parts(heading)
    }


@lru_cache(maxsize=4096)
def _keys(subject: str) -> tuple[str, str]:
    """The whole subject, and its last part that means something alone: prose does not repeat a table's sections."""
    parts = subject.split(": ")
    last = parts[-2:] if words.GENERIC.fullmatch(parts[-1].partition(" (")[0]) else parts[-1:]
    return _TOTAL.sub("", normalise(subject)), _TOTAL.sub("", normalise(" ".join(last)))


def _join_years_to_dates(buckets: _Buckets) -> None:
    """A balance is dated in one table and headed by its year in the next. With only one date, they may be compared."""
    dates: defaultdict[_Key, list[_Key]] = defaultdict(list)
    for entity, name, period in buckets:
        if period and is_day(period):
            dates[entity, name, period[:4]].append((entity, name, period))
    for year, dated in dates.items():
        if len(dated) == 1:
            for unit, mentions in buckets.pop(year, defaultdict(list)).items():
                joined = buckets[dated[0]][unit]
                joined += mentions
                joined.sort(key=lambda mention: mention.index)


def periods_match(a: Mention, b: Mention) -> bool:
    """For two mentions of one group. A year goes with its last day; with another day it only may."""
    return by_its_end(a.claim.period) == by_its_end(b.claim.period)


def _adopt_bare_amounts(by_unit: defaultdict[str | None, list[Mention]]) -> None:
    """A table "in millions" often leaves its currency unsaid. If the others name only one, it is that one."""
    currencies = [unit for unit in by_unit if is_currency(unit)]
    if len(currencies) == 1 and None in by_unit:
        bare, money = by_unit.pop(None), by_unit[currencies[0]]
        for mention in bare:
            (money if mention.in_table and mention.sighting.evidence.context else by_unit[None]).append(mention)
        money.sort(key=lambda mention: mention.index)


def _readings(mentions: list[Mention]) -> list[list[Mention]]:
    readings: list[list[Mention]] = []
    by_value: dict[tuple[object, ...], list[Mention]] = {}
    for mention in sorted(mentions, key=_vagueness):
        claim = mention.claim
        exactly = claim.value, claim.value_to, claim.bound
        reading = by_value.get(exactly) or next((r for r in readings[:MAX_READINGS] if agree(r[0], mention)), None)
        if reading is None:
            readings.append(reading := [])
        reading.append(mention)
        by_value[exactly] = reading
    return readings


def _vagueness(mention: Mention) -> tuple[bool, Decimal, int]:
    return mention.claim.is_vague, mention.claim.step, mention.index


def is_distinctive(claim: Claim) -> bool:
    """Whether it has too many digits to equal another figure by chance."""
    return abs(claim.value) >= (100 if claim.unit == "%" else 30) * round_step(claim)
