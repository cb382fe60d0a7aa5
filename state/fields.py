"""Which claims state a required field, and which units may hold one that is still missing."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import lru_cache

from swarm.state.dictionary import Dictionary, dictionary_with
from swarm.state.document import Unit
from swarm.state.facts import Claim, Sighting
from swarm.state.fiscal import year_names
from swarm.state.interval import may_be_equal
from swarm.state.lang import lexicon
from swarm.state.period import Period, parse
from swarm.state.task import Field
from swarm.state.text.labels import Terms, covers, stems, terms_of
from swarm.state.text.quantities import RATIO_UNITS, scale_of, unit_of
from swarm.state.text.times import find_periods, supports
from swarm.state.text.tokens import normalise

_WORDS = lexicon("measures")
_AMOUNTS, _RATIO_WORDS, _PLAIN_BASES = (stems(_WORDS.words(key)) for key in ("amounts", "ratios", "plain_bases"))
_PARTS_OF_ANYTHING = _AMOUNTS | stems(_WORDS.words("parts_of_anything"))
_ALTERNATIVES = re.compile(rf"[,;，；、/]|{_WORDS.source('alternatives')}")
_DANGLING = re.compile(_WORDS.source("dangling"))
_BRACKETED = re.compile(r"[(（]([^()（）]{1,20})[)）]")
_CONFIDENCES = ("high", "medium")


@dataclass(frozen=True, slots=True)
class Wanted:
    """A field, taken apart."""

    subject: str
    terms: Terms
    period: Period | None
    unit: str | None
    descriptions: tuple[Terms, ...]  # Other ways to say the subject.
    basis: Terms = frozenset()  # One that the dictionary gives it.
    is_unreadable: bool = False  # It asks for a period in words that name none.

    def fits_period(self, period: Period | None, years: Mapping[date, int] | None = None) -> bool:
        """`years` is for a source whose years end early in the calendar: the name of each, by its last day."""
        if self.period is None or period is None:
            return self.period is None and not self.is_unreadable
        if self.period.is_same(period):
            return True
        if not (self.period.is_year and period.has_day and period.grain in ("day", "year")):
            return False
        if years is not None:
            return years.get(period.end) == self.period.year
        return period.year == self.period.year and not period.ends_early

    def fits_unit(self, unit: str | None) -> bool:
        if self.unit:
            return unit == self.unit or (unit is None and self.unit not in RATIO_UNITS and not self.unit.isupper())
        return unit not in RATIO_UNITS or not self.terms & _AMOUNTS or bool(self.terms & _RATIO_WORDS)

    def fits_basis(self, basis: str | None) -> bool:
        return terms_of(basis or "") <= self.terms | self.basis | _PLAIN_BASES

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


def matching(field: Field, sightings: Iterable[Sighting], dictionary: Dictionary | None = None) -> list[Sighting]:
    """The sightings whose claim states the field, best first.

    In each source only one name counts: the field's own, or else the first alias that the source has.
    """
    want, rest = wanted(field), list(sightings)
    wants = [want]
    if entry := (dictionary or dictionary_with()).entry(want.subject):
        names = dict.fromkeys(map(terms_of, entry.names))
        wants = [replace(want, terms=terms, basis=terms_of(entry.basis or "")) for terms in {want.terms: None} | names]
    matches: list[Sighting] = []
    for named in wants:
        fitting = (
            s for s in _matching(named, rest) if named.terms == want.terms or not entry or entry.fits_unit(s.claim.unit)
        )
        if found := list(fitting):
            matches += found
            sources = {sighting.evidence.source for sighting in found}
            rest = [sighting for sighting in rest if sighting.evidence.source not in sources]
    return matches


def _matching(want: Wanted, found: Sequence[Sighting]) -> list[Sighting]:
    years = year_names(found) if want.period and want.period.is_year else {}
    ranked = [(rank, s) for s in found if (rank := rank_claim(want, s.claim, years.get(s.evidence.source)))]
    ranked.sort(key=lambda pair: (pair[0], pair[1].evidence.place))
    if not ranked:
        return []
    # Beside the field's own subject, a section's row of that name is the same thing only if it has the same value.
    (best_fit, *_), best = ranked[0]
    return [s for (fit, *_), s in ranked if fit == best_fit or _agree(s, best)]


def contested(field: Field, matches: Sequence[Sighting]) -> set[str]:
    """The facts among a field's matches that disagree, so that none of them can be taken for its value."""
    dated = wanted(field).period is not None
    # Where only one entity or unit is named, a figure that names none has it too.
    entities, units = ({getattr(s.claim, label) for s in matches} - {None} for label in ("entity", "unit"))
    rivals: defaultdict[tuple[object, ...], list[Sighting]] = defaultdict(list)
    for sighting in matches:
        claim = sighting.claim
        key = len(entities) > 1 and normalise(claim.entity or ""), len(units) > 1 and claim.unit, dated or claim.period
        rivals[key].append(sighting)
        if claim.entity:  # A source gives a field one value, so one about two companies leaves open whose is meant.
            rivals[sighting.evidence.source, *key[1:]].append(sighting)
    facts: set[str] = set()
    for group in rivals.values():
        exact = min(group, key=lambda s: (s.claim.is_vague, s.claim.step))
        if not all(_agree(exact, other) for other in group):
            facts.update(sighting.fact for sighting in group)
    return facts


def _agree(a: Sighting, b: Sighting) -> bool:
    return may_be_equal(a.claim, b.claim, signless=a.cell is not None or b.cell is not None)


def rank_claim(want: Wanted, claim: Claim, years: Mapping[date, int] | None = None) -> tuple[object, ...] | None:
    """None if the claim does not state the field. Otherwise the lower, the better."""
    if not (claim.subject and want.terms and claim.confidence in _CONFIDENCES):
        return None
    meaning = claim.meaning
    period = meaning.stated_period
    if not (want.fits_period(period, years) and want.fits_unit(claim.unit) and want.fits_basis(claim.basis)):
        return None
    named_besides = terms_of(" ".join([claim.entity or "", claim.basis or ""]))
    # "Current assets: Inventories" are the inventories, but "Europe: Revenue" is not the revenue.
    whole, last = (terms_of(meaning.worded(path) or "") for path in (meaning.path, meaning.path[-1:]))
    readings = [whole] if last & _PARTS_OF_ANYTHING or not last else [whole, last]
    # A field may have words of the caption.
    caption = terms_of(" ".join(meaning.texts("caption")))
    fit = next((n for n, terms in enumerate(readings) if terms <= want.terms <= terms | named_besides | caption), None)
    if fit is None:
        return None
    newest_first = -period.year if period else 0
    exact_period = period == want.period
    return fit, not exact_period, newest_first, claim.is_vague, _CONFIDENCES.index(claim.confidence), claim.step


def rank_units(field: Field, units: Mapping[str, Unit]) -> list[str]:
    """The units that have the field's words and could have its period. Those with the words in their body lead."""
    want = wanted(field)
    ranked = [
        (not want.is_said_in(unit.body.of(unit.text)), len(unit.text), name)
        for name, unit in units.items()
        if (want.period is None or supports(unit.text, want.period, unit.notation)) and want.is_said_in(unit.text)
    ]
    return [name for *_, name in sorted(ranked)]
