"""Parses a table cell as one number, or as several such as "30 (25.0)" and "4.2 ± 0.3"."""

import re
from decimal import Decimal
from functools import cache, lru_cache

from msgspec.structs import replace

from swarm.state.document import Cell, Span
from swarm.state.lang import any_of
from swarm.state.precompiled import compiled
from swarm.state.text.normal_form import Folded, fold
from swarm.state.text.notation import PLAIN, Notation
from swarm.state.text.quantities import numerals
from swarm.state.text.quantities.affixes import CLOSE, attach, is_minus
from swarm.state.text.quantities.bounds import closing_bound
from swarm.state.text.quantities.prose import scan
from swarm.state.text.quantities.quantity import PartialQuantity, Quantity
from swarm.state.text.quantities.vocabulary import vocabulary

_MAX_LENGTH = 80
_NOTE = (
    r"(?: ?(?:\([a-z](?:, ?(?:[0-9]{1,2}|[a-z]))*\)|\([0-9]{1,2}(?:, ?(?:[0-9]{1,2}|[a-z]))*\)|\[\w{1,3}\]"
    r"|[*†‡§¶#¹²³⁴⁵⁶⁷⁸⁹⁰⁽⁾①-⑳ᵃ-ᶻ]),?)*"
)
_NOTES = compiled(rf"(?: ?[a-h](?:,?[a-h]){{0,4}})?{_NOTE} ?")
_LETTERS = compiled(rf"(?<=[0-9%)]) ?[a-z](?:,?[a-z]){{0,4}}{_NOTE} ?\Z")
_MINUS_AFTER = compiled(r"[-–] ?\Z")
_NO_CENTS = compiled(r"[.,/][-–—]{1,2} ?\Z")  # As in Fr. 1'250.– and Rs 500/-.
_BARE = compiled(r"[0-9]+(?:[.,][0-9]+)*")  # As most cells are.
_YEAR = compiled(r"(?:19|20)[0-9]{2}")
_ONE = r"[-–+<>≤≥]? ?[$€£¥₹]?(?:[0-9]{1,3}(?: [0-9]{3})+|[0-9.][0-9.,'\u202f]*?)(?: ?%)?"
_COMPOUND = compiled(
    rf"(?P<main>{_ONE})(?: ?/ ?(?P<whole>{_ONE}))?[*†‡a-h]{{0,3}}(?: ?(?:±|\+/-) ?(?P<spread>{_ONE}))?"
    rf"(?: ?[(\[] ?±? ?(?P<low>{_ONE})"
    rf"(?: ?(?P<join>[-–—~;/]|, |(?<=\.[0-9]),|(?<=\.[0-9]{{2}}),| [a-z]{{2,3}} ) ?(?P<high>{_ONE}))? ?[)\]])?"
    rf"(?: ?[a-h]{{1,3}})?{_NOTE} ?"
)


class _Patterns:
    def __init__(self, language: str) -> None:
        self.vocabulary = known = vocabulary(language)
        source, currency = known.words.source, any_of(known.signs_before)
        self.nothing = compiled(
            rf" ?(?P<all>(?:(?P<currency>{currency}) ?)?(?:[-–—―]{{1,3}}|(?i:{source('nil')}))"
            rf"(?: ?(?P<percent>%))?){_NOTE} ?"
        )
        self.head = compiled(
            rf" ?(?P<all>(?P<outer>[-–+(△▲▼▽] ?)?(?:(?P<currency>{currency}) ?)?(?P<inner>[-–+(△▲] ?)?"
            rf"(?P<digits>[0-9]{{1,3}}(?: [0-9]{{3}})+(?:[.,][0-9]+)?(?![0-9])|{numerals.DIGITS}))"
        )
        self.side = compiled(rf" ?(?i:(?P<credit>{source('credit')})|{source('debit')}) ?\Z")


_patterns = cache(_Patterns)


def is_nil_mark(text: str, value: object) -> bool:
    """A zero that is printed as a dash or a word, which may as well mean that the figure does not apply."""
    return not value and "0" not in text


def read_cell(text: str, cell: Span, notation: Notation = PLAIN) -> Quantity | None:
    """The cell's one number or range, without its note marks. Brackets or a last "-" negate; a lone dash is zero."""
    found = _figures(cell.of(text), notation) if cell.end - cell.start <= _MAX_LENGTH else ()
    return found[0].moved(cell.start) if len(found) == 1 else None


def read_figures(text: str, cell: Cell, notation: Notation) -> list[Quantity]:
    """A cell's number, and after it those that describe it. Empty for a cell of words."""
    span = cell.span
    figures = _figures(text[span.start : span.end], notation) if span.end - span.start <= _MAX_LENGTH else ()
    found = [figure.moved(span.start) for figure in figures]
    if cell.shown_scale:
        return [replace(q, step=Decimal(10) ** (cell.shown_scale - cell.shown_places), scaled=True) for q in found]
    return found


@lru_cache(maxsize=16384)  # The reader, the extractor, the verifier and the gate each read a cell.
def _figures(text: str, notation: Notation) -> tuple[Quantity, ...]:
    folded = fold(text)
    if _BARE.fullmatch(text) and (numeral := numerals.from_digits(text, notation.decimal_mark)):
        return (PartialQuantity(0, len(text), *numeral).quantity(folded, notation),)
    if notation.letter_notes and (letters := _LETTERS.search(folded.text)):
        folded = Folded(folded.text[: letters.start()], folded.origins)
    # "12 (5)" is a count with its share, or a mean with its deviation, far more often than a figure with a note.
    if (parts := _COMPOUND.fullmatch(folded.text.rstrip())) and any(parts.group("whole", "spread", "low")):
        is_note = parts.lastgroup == "low" and len(parts["low"]) == 1 and (len(parts["main"]) > 4 or " " not in text)
        if not (is_note or _YEAR.fullmatch(parts["main"])) and (found := _compound(parts, folded, notation)):
            return found
    one = _single(text, folded, notation)
    return (one,) if one else ()


def _single(text: str, folded: Folded, notation: Notation) -> Quantity | None:
    patterns = _patterns(notation.language)
    if nothing := patterns.nothing.fullmatch(folded.text):
        unit = "%" if nothing["percent"] else patterns.vocabulary.signs_before.get(nothing["currency"])
        return PartialQuantity(*nothing.span("all"), Decimal(0), Decimal(1), unit=unit).quantity(folded, notation)
    if folded.text.isalpha() or not any(map(str.isdigit, folded.text)):
        return None
    reading = _plain(folded.text, notation)
    is_date = reading and reading.unit == "year" and _YEAR.fullmatch(str(reading.number))
    if reading and _NOTES.fullmatch(folded.text, reading.end) and not is_date:
        return reading.quantity(folded, notation)
    return _range_or_bounded(text, notation)


def _plain(text: str, notation: Notation) -> PartialQuantity | None:
    patterns = _patterns(notation.language)
    head = patterns.head.match(text)
    numeral = head and numerals.from_digits(head["digits"], notation.decimal_mark)
    if not head or not numeral:
        return None
    signs = ((head["outer"] or "") + (head["inner"] or "")).replace(" ", "")
    unit = patterns.vocabulary.signs_before.get(head["currency"])
    reading = PartialQuantity(head.start("digits"), head.end(), *numeral, unit=unit)
    # The bracket closes before the unit or after it, or in a cell of its own.
    closed = "(" not in signs or _close(reading, text)
    attach(reading, text, reading.start, notation)
    if not closed:
        _close(reading, text)
    reading.start = head.start("all")
    if side := patterns.side.match(text, reading.end):
        signs, reading.end = "-" if side["credit"] else signs, len(text.rstrip())
    elif _NO_CENTS.match(text, reading.end):
        reading.end = len(text.rstrip())
    # Ledgers print the minus last. After a year or a space, a dash rather opens a range.
    elif not signs and _MINUS_AFTER.match(text, reading.end) and not _YEAR.fullmatch(head["all"]):
        signs, reading.end = "-", reading.end + 1
    if any(is_minus(sign, notation) for sign in signs):
        reading.number = reading.number.copy_negate()
    return reading


def _close(reading: PartialQuantity, text: str) -> bool:
    if close := CLOSE.match(text, reading.end):
        reading.end = close.end()
    return close is not None


def _range_or_bounded(text: str, notation: Notation) -> Quantity | None:
    found = scan(text, None, notation)
    if len(found) != 1:
        return None
    [quantity] = found
    before, after = fold(text[: quantity.span.start]).text.lstrip(), fold(text[quantity.span.end :]).text
    if before.rstrip() in ("(", "[") and quantity.value_to is not None:  # An interval in a cell of its own.
        before, after = "", after.lstrip(" )]")
    bound = quantity.bound and closing_bound(before, notation.language)
    return quantity if (not before or (bound and not bound.start())) and _NOTES.fullmatch(after) else None


def _compound(parts: re.Match[str], folded: Folded, notation: Notation) -> tuple[Quantity, ...]:
    found = {}
    for name in ("main", "whole", "spread", "low", "high"):
        if said := parts[name]:
            at = folded.span(*parts.span(name))
            if not (one := _single(said, fold(said), notation)):
                return ()
            inner = folded.span(parts.start(name) + one.span.start, parts.start(name) + one.span.end)
            found[name] = replace(one, span=Span(max(at.start, inner.start), inner.end), part=name)
    if "whole" in found and _YEAR.fullmatch(parts["whole"]):
        return ()
    if "high" in found and parts["join"] != "/":
        low, high = found["low"], found.pop("high")
        span, step = Span(low.span.start, high.span.end), min(low.step, high.step)
        found["low"] = replace(low, span=span, value_to=high.value, step=step, unit=low.unit or high.unit)
    return tuple(found.values())
