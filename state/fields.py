"""Parses a required field, and ranks the units that may state it."""

from collections.abc import Mapping
from functools import lru_cache

import msgspec

from swarm.state.document import Unit
from swarm.state.facts import Place
from swarm.state.lang import lexicon
from swarm.state.period import Period, parse
from swarm.state.precompiled import compiled
from swarm.state.task import Field
from swarm.state.text.labels import Terms, covers, terms_of
from swarm.state.text.quantities import scale_of, unit_of
from swarm.state.text.times import find_periods, supports

_WORDS = lexicon("measures")
_ALTERNATIVES = compiled(rf"[,;，；、/]|{_WORDS.source('alternatives')}")
_DANGLING = compiled(_WORDS.source("dangling"))
_BRACKETED = compiled(r"[(（]([^()（）]{1,20})[)）]")


class FieldLink(msgspec.Struct, frozen=True, omit_defaults=True):
    """Where the figures stand that a field was linked to."""

    figures: tuple[Place, ...] = ()  # They state it and agree. The best is first.
    rivals: tuple[Place, ...] = ()  # These state it with other values. With no `figures`, none outranks the rest.
    nearest: tuple[Place, ...] = ()  # Where nothing states it.


class Wanted(msgspec.Struct, frozen=True):
    """A field, taken apart."""

    subject: str
    terms: Terms
    period: Period | None
    unit: str | None
    descriptions: tuple[Terms, ...]  # Other ways to say the subject.
    is_unreadable: bool = False  # It asks for a period in words that name none.

    def may_be_of(self, period: Period | None) -> bool:
        return not self.is_unreadable and (self.period is None or (period is not None and self.period.may_be(period)))

    def is_said_in(self, text: str) -> bool:
        """Whether the text has every word of the name, or of one description."""
        found = terms_of(text)
        return any(terms and covers(found, terms) for terms in (self.terms, *self.descriptions))


@lru_cache(maxsize=512)
def wanted(field: Field) -> Wanted:
    subject, period, unit = field.name, None, field.unit
    if periods := find_periods(subject):
        span, found = periods[-1]
        # With the period given apart, another year in the name is part of it, as in "notes due 2031".
        if field.period is None or str(found.year) in field.period:
            subject, period = f"{subject[: span.start]} {subject[span.end :]}", found
    if (note := _BRACKETED.search(subject)) and (unit_of(note[1]) or scale_of(note[1])):
        subject, unit = subject.replace(note[0], ""), unit or note[1]
    if field.period:
        named = find_periods(field.period)
        period = parse(field.period) or (named[0][1] if named else None)
    if unit:
        unit = unit_of(unit) or (None if scale_of(unit) else unit)
    subject = _DANGLING.sub("", " ".join(subject.split()).strip(" ,"))
    descriptions = tuple(terms_of(part) for part in _ALTERNATIVES.split(field.description or ""))
    return Wanted(
        subject, terms_of(subject), period, unit, descriptions, is_unreadable=bool(field.period) and not period
    )


def rank_units(field: Field, units: Mapping[str, Unit]) -> list[str]:
    """The units that have the field's words and could have its period. Those with the words in their body lead."""
    want = wanted(field)
    ranked = [
        (not want.is_said_in(unit.body.of(unit.text)), len(unit.text), name)
        for name, unit in units.items()
        if (want.period is None or supports(unit.text, want.period, unit.notation)) and want.is_said_in(unit.text)
    ]
    return [name for *_, name in sorted(ranked)]
