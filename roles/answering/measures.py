"""The figures of a task, grouped by what they measure, so that each label is weighed only once."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from swarm.roles.answering.words import Tokens, offered
from swarm.state.dictionary import Dictionary
from swarm.state.document import Unit
from swarm.state.facts import Sighting
from swarm.state.text.currencies import is_currency
from swarm.state.text.tokens import normalise

_TOTAL = re.compile(r"(?:^|: )(?:sub)?total\b|\btotal$|合计|总计|小计", re.IGNORECASE)
_BARE_SHARE = re.compile(r"(?:as )?(?:an? )?(?:%|percent(?:age)?) of |占", re.IGNORECASE)
_NEAREST_HEADINGS = 2
_LONGEST_HEADING = 300  # Characters. A caption may be a whole paragraph.

Column = list[Sighting]  # Of one table, from the top.


@dataclass(eq=False)
class Measure:
    section: str  # What stands before the last colon of its label.
    name: str
    basis: str | None
    closing: str  # The label of the total that its row runs into.
    around: str  # The headings and captions of a table.
    sentence: str  # Where its label is missing or unsure.
    is_percent: bool
    is_amount: bool  # Money or a percentage, and so no count.
    in_table: bool
    confidence: str
    sightings: list[Sighting] = field(default_factory=list)

    @property
    def own(self) -> Tokens:
        return offered(self.name) | offered(self.section) | offered(self.basis or "")

    @property
    def context(self) -> Tokens:
        return offered(self.closing) | offered(self.around) | offered(self.sentence)


class Measures:
    def __init__(self, sightings: Sequence[Sighting], units: Mapping[str, Unit], dictionary: Dictionary) -> None:
        self.dictionary = dictionary
        self._columns: defaultdict[tuple[object, ...], Column] = defaultdict(list)
        for sighting in sightings:
            if sighting.cell and sighting.claim.subject:
                self._columns[_column_key(sighting)].append(sighting)
        closing = {place: label for column in self._columns.values() for place, label in _closings(column)}
        around = {unit: _around(units[unit]) for unit in {sighting.unit for sighting in sightings} if unit in units}
        found: dict[tuple[object, ...], Measure] = {}
        for sighting in filter(_is_telling, sightings):
            claim, in_table = sighting.claim, sighting.cell is not None
            section, _, name = (claim.subject or "").rpartition(": ")
            section, name = (
                ("", section) if normalise(name) in ("total", "合计", "总计") and section else (section, name)
            )
            sentence = sighting.evidence.quote if claim.confidence == "low" and not in_table else ""
            above = around.get(sighting.unit, "") if in_table else ""
            labels = section, name, claim.basis, closing.get(sighting.evidence.place, ""), above, sentence
            key = (*labels, claim.unit == "%", _is_amount(claim.unit), in_table, claim.confidence)
            if key not in found:
                found[key] = Measure(*key)
            found[key].sightings.append(sighting)
        self.all = list(found.values())
        self.labels = "\n".join(dict.fromkeys(normalise(f"{m.section} {m.name}") for m in self.all))
        self.frequency = Counter(token for tokens in {measure.own for measure in self.all} for token in tokens)
        self._stated = Counter((s.evidence.source, s.claim.period, abs(s.claim.value)) for s in sightings)

    def times_stated(self, sighting: Sighting) -> int:
        """A source repeats its main figures."""
        return self._stated[sighting.evidence.source, sighting.claim.period, abs(sighting.claim.value)]

    def column(self, sighting: Sighting) -> Column:
        return self._columns.get(_column_key(sighting), []) if sighting.cell else []


@lru_cache(maxsize=4096)
def is_total(label: str | None) -> bool:
    return _TOTAL.search(label or "") is not None


def _column_key(sighting: Sighting) -> tuple[object, ...]:
    """Cells shift with the currency signs in their row, so a column is told by its labels."""
    claim = sighting.claim
    return sighting.evidence.source, sighting.unit, claim.period, claim.basis, claim.unit == "%"


def _closings(column: Column) -> Iterable[tuple[tuple[str, int], str]]:
    total = ""
    for sighting in reversed(column):
        if is_total(sighting.claim.subject):
            total = sighting.claim.subject or ""
        elif total:
            yield sighting.evidence.place, total


def _around(unit: Unit) -> str:
    headings = [piece for piece in unit.pieces if piece.kind == "heading"][-_NEAREST_HEADINGS:]
    captions = [piece for piece in unit.pieces if piece.kind == "caption"]
    return " ".join(piece.span.of(unit.text)[-_LONGEST_HEADING:] for piece in (*headings, *captions))


def _is_telling(sighting: Sighting) -> bool:
    """A bare number with no sure label is mostly a form's, a rule's or a product's."""
    claim = sighting.claim
    if _BARE_SHARE.match(claim.subject or ""):  # "% of revenue" is no revenue, and does not say what it is.
        return False
    if claim.confidence != "low":
        return bool(claim.subject)
    return bool(claim.subject and (claim.unit or sighting.cell or claim.value > 100)) or (
        _is_amount(claim.unit) and not sighting.cell
    )


def _is_amount(unit: str | None) -> bool:
    return unit == "%" or is_currency(unit)
