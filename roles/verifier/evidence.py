"""Checks a candidate against its source text. Each test returns an objection, or None."""

from collections.abc import Callable, Iterable
from functools import cached_property

from swarm.state.document import Unit
from swarm.state.facts import Candidate
from swarm.state.fields import wanted
from swarm.state.task import Field
from swarm.state.text.labels import pieces_of
from swarm.state.text.quantities import RATIO_UNITS


class UnitWords:
    """The unit's words, gathered once for all its candidates."""

    def __init__(self, unit: Unit, focus: Iterable[Field]) -> None:
        self.unit = unit
        # The user's name for a field stands for the words of its description.
        self._known = {want.subject: True for want in map(wanted, focus) if want.is_said_in(unit.text)}

    @cached_property
    def _stems(self) -> set[str]:
        return set(pieces_of(self.unit.text))

    def supports(self, label: str) -> bool:
        """Whether at least half of the label's words are there."""
        if label not in self._known:
            own = [piece for piece in pieces_of(label, supplied=False) if piece.isalpha()]
            self._known[label] = 2 * sum(piece in self._stems for piece in own) >= len(own)
        return self._known[label]


def _text_is_at_its_span(candidate: Candidate, wording: UnitWords) -> str | None:
    unit = wording.unit
    if unit.body.holds(candidate.span) and candidate.text and candidate.span.of(unit.text) == candidate.text:
        return None
    return f'The text "{candidate.text}" does not stand where the candidate says.'


def _quote_holds_it(candidate: Candidate, wording: UnitWords) -> str | None:
    if wording.unit.body.holds(candidate.quote) and candidate.quote.holds(candidate.span):
        return None
    return f'The quote does not hold "{candidate.text}".'


def _cell_holds_it(candidate: Candidate, wording: UnitWords) -> str | None:
    if candidate.cell is None:
        return None
    rows, (row, cell) = wording.unit.rows, candidate.cell
    if 0 <= row < len(rows) and 0 <= cell < len(rows[row].cells) and rows[row].cells[cell].span.holds(candidate.span):
        return None
    return f'The cell that the candidate names does not hold "{candidate.text}".'


def _no_scale_on_a_percentage(candidate: Candidate, _: UnitWords) -> str | None:
    if candidate.scale_from and candidate.claim.unit in RATIO_UNITS:
        return f'"{candidate.text}" is a percentage, which takes no scale from a header.'
    return None


def _labels_are_in_the_unit(candidate: Candidate, wording: UnitWords) -> str | None:
    for label in (candidate.claim.meaning.own_subject, candidate.claim.subject, candidate.claim.entity):
        if label and not wording.supports(label):
            return f'The label "{label}" is not borne out by the words around "{candidate.text}".'
    return None


_TESTS: tuple[Callable[[Candidate, UnitWords], str | None], ...] = (
    _text_is_at_its_span,
    _quote_holds_it,
    _cell_holds_it,
    _no_scale_on_a_percentage,
    _labels_are_in_the_unit,
)


def objection_to(candidate: Candidate, wording: UnitWords) -> str | None:
    return next(filter(None, (test(candidate, wording) for test in _TESTS)), None)
