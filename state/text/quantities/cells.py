"""A table cell as one number."""

import re
from decimal import Decimal

from swarm.state.document import DecimalMark, Span
from swarm.state.text import currencies
from swarm.state.text.folding import Folded, any_of, fold
from swarm.state.text.quantities import numerals
from swarm.state.text.quantities.affixes import CLOSE, UNITS, attach
from swarm.state.text.quantities.bounds import BOUND_BEFORE
from swarm.state.text.quantities.prose import scan
from swarm.state.text.quantities.quantity import Quantity, Reading

_LONGEST = 80
_CURRENCY = any_of(currencies.SIGNS_BEFORE)
_NOTE = r"(?: ?(?:\((?:[0-9]{1,2}|[a-z])(?:, ?(?:[0-9]{1,2}|[a-z]))*\)|\[\w{1,3}\]|[*†‡§#¹²³⁴⁵⁶⁷⁸⁹⁰⁽⁾①-⑳]),?)*"
_NOTES = re.compile(rf"{_NOTE} ?")
_DASH = re.compile(rf" ?(?P<all>(?:(?P<currency>{_CURRENCY}) ?)?[-–—―]{{1,3}}(?: ?(?P<percent>%))?){_NOTE} ?")
_HEAD = re.compile(
    rf" ?(?P<all>(?P<outer>[-–+(] ?)?(?:(?P<currency>{_CURRENCY}) ?)?(?P<inner>[-–+(] ?)?"
    rf"(?P<digits>[0-9]{{1,3}}(?: [0-9]{{3}})+(?:[.,][0-9]+)?(?![0-9])|{numerals.DIGITS}))"
)
_MINUS_AFTER = re.compile(r"[-–] ?\Z")
_YEAR = re.compile(r"(?:19|20)[0-9]{2}")
_DATE = re.compile(r"[0-9]{4} ?年")


def read_cell(text: str, cell: Span, decimal_mark: DecimalMark) -> Quantity | None:
    """The cell's one number or range, without its note marks. Brackets or a last "-" negate; a lone dash is zero."""
    if cell.end - cell.start > _LONGEST:
        return None
    folded = fold(text, cell)
    if dash := _DASH.fullmatch(folded.text):
        unit = UNITS["%"] if dash["percent"] else currencies.SIGNS_BEFORE.get(dash["currency"])
        return Reading(*dash.span("all"), Decimal(0), Decimal(1), unit=unit).quantity(folded)
    reading = _plain(folded.text, decimal_mark)
    if reading and _NOTES.fullmatch(folded.text, reading.end) and not _DATE.search(folded.text):
        return reading.quantity(folded)
    return _range_or_bounded(text, cell, folded, decimal_mark)


def _plain(text: str, decimal_mark: DecimalMark) -> Reading | None:
    head = _HEAD.match(text)
    numeral = head and numerals.from_digits(head["digits"], decimal_mark)
    if not head or not numeral:
        return None
    signs = (head["outer"] or "") + (head["inner"] or "")
    reading = Reading(head.start("digits"), head.end(), *numeral, unit=currencies.SIGNS_BEFORE.get(head["currency"]))
    # The bracket closes before the unit or after it, or in a cell of its own.
    closed = "(" not in signs or _close(reading, text)
    attach(reading, text, floor=reading.start)
    if not closed:
        _close(reading, text)
    reading.start = head.start("all")
    # Ledgers print the minus last. After a year or a space, a dash rather opens a range.
    if not signs and _MINUS_AFTER.match(text, reading.end) and not _YEAR.fullmatch(head["all"]):
        signs, reading.end = "-", reading.end + 1
    if signs.strip("+ "):
        reading.number = reading.number.copy_negate()
    return reading


def _close(reading: Reading, text: str) -> bool:
    if close := CLOSE.match(text, reading.end):
        reading.end = close.end()
    return close is not None


def _range_or_bounded(text: str, cell: Span, folded: Folded, decimal_mark: DecimalMark) -> Quantity | None:
    if not any(character.isdigit() for character in folded.text):
        return None
    found = scan(text, cell, decimal_mark)
    if len(found) != 1:
        return None
    [quantity] = found
    before = fold(text, Span(cell.start, quantity.span.start)).text.lstrip()
    after = fold(text, Span(quantity.span.end, cell.end)).text
    stands_alone = not before or (quantity.bound and BOUND_BEFORE.match(before))
    return quantity if stands_alone and _NOTES.fullmatch(after) else None
