"""Cleans row and column labels of note marks, units and other noise."""

import re
from functools import lru_cache

from swarm.state.document import Span
from swarm.state.lang import lexicon, patterns
from swarm.state.lang.forms import has_han
from swarm.state.period import Period
from swarm.state.precompiled import compiled
from swarm.state.table import BodyLine, Header
from swarm.state.text.normal_form import fold
from swarm.state.text.notation import PLAIN, Notation
from swarm.state.text.quantities import find_scale, find_unit, scale_of
from swarm.state.text.times import find_periods

words = patterns("tables")

MAX_LABEL = 300
EDGES = " _:：,，;-–—/"
_BASES = lexicon("tables").spellings("bases")
_NOTE_MARK = compiled(
    rf"\s?[(（\[](?:\d{{1,2}}|[a-z]|{words.lexicon.source('note_word')})(?:, ?\w{{1,2}}){{0,3}}[)）\]]"
    r"|[*†‡]+|⁽[^⁾]{0,8}⁾|(?<!m)[¹²³⁴⁵⁶⁷⁸⁹]+"
    r"|(?:(?<=[a-z]{3})|(?<=[a-z]\)))(?<!tco)\d(?:,\d){0,3}$|\s?(?:\. ?){3,}|…+",
    re.IGNORECASE,
)
_LEAD_IN = compiled(rf"^(?:[-–—•#]\s?|\d{{1,2}}[.、．](?!\d)\s?|{words.lexicon.source('lead_in')})", re.IGNORECASE)
_BRACKETS = compiled(r"\s?[(（]([^()（）]{0,160})[)）]")
_LETTER = compiled(r"[^\W\d_]")
_MAX_SECTION = 150
_MAX_UNIT = 6  # Characters that brackets may hold besides a unit.


def row_label(text: str, line: BodyLine) -> str:
    return " ".join(span.of(text) for span in line.labels)[:MAX_LABEL]


def header_label(text: str, header: Header) -> str:
    return clean_label(" ".join(span.of(text) for span in header.cells)[:MAX_LABEL])


def clean_label(label: str) -> str:
    return " ".join(_NOTE_MARK.sub("", label.strip(EDGES)).split()).strip(EDGES)


@lru_cache(maxsize=4096)
def bare_name(label: str, notation: Notation = PLAIN) -> str:
    """The label without note marks, numbering, and brackets that only give a scale, a unit or a sample's size."""

    def kept(found: re.Match[str]) -> str:
        inside = found[1]
        unit = find_unit(inside, None, notation)
        is_unit = unit and (len(inside) < _MAX_UNIT or len(inside) - len(unit[0].of(inside)) < _MAX_UNIT - 2)
        is_idle = words.instruction.search(inside) or words.sample_size.match(inside)
        return "" if is_unit or is_idle or find_scale(inside, None, notation) else found[0]

    label = words.share_and_count.sub("", words.count_and_share.sub("", label)) if "%" in label else label
    return _LEAD_IN.sub("", clean_label(_BRACKETS.sub(kept, label))).strip(EDGES)


def without(label: str, spans: list[Span]) -> str:
    for span in sorted(spans, reverse=True):
        label = f"{label[: span.start]} {label[span.end :]}"
    return " ".join(label.split()).strip(EDGES)


def says_nothing(label: str) -> bool:
    return not _LETTER.search(words.filler.sub("", label))


def is_scale_note(label: str) -> bool:
    """Whether it is a note such as "In millions, except per share amounts" and not the name of anything."""
    return bool(words.scale_note.match(label.lstrip("(（"))) and scale_of(label) is not None


def opens_section(text: str, line: BodyLine) -> bool:
    """For a row without figures. Chinese statements are forms that leave many items blank, and mark their sections."""
    label = row_label(text, line)
    name = bare_name(label)
    if len(name) >= _MAX_SECTION or says_nothing(name) or is_scale_note(name):
        return False
    # What stands where its figures should is a figure that was not understood, unless it only repeats a header.
    for said in (span.of(text) for span in line.words.values()):
        if words.no_figure.fullmatch(said) or (
            any(map(str.isdigit, said)) and not (find_periods(said) or scale_of(said))
        ):
            return False
        if len(line.words) > 1 and len({span.of(text) for span in line.words.values()}) == 1 and not find_unit(said):
            return False
    return label.endswith((":", "：")) or not has_han(label)


def basis_of(label: str) -> str | None:
    found = words.bases.search(label)
    return _BASES.get(fold(found[0]).text.lower()) if found else None


def split_period(label: str, notation: Notation) -> tuple[str, Period | None]:
    """Split "Balance at June 30, 2024" into subject and period. "Notes due 2031" stays whole."""
    found = find_periods(label, None, notation)
    if len(found) != 1:
        return label, None
    span, period = found[0]
    rest = without(label, [span])
    if says_nothing(rest):
        return "", period
    if words.balance.search(label) or (not period.is_year and not words.due.search(label)):
        before = words.before_a_date.sub("", label[: span.start].rstrip())
        return without(f"{before} {label[span.end :]}", []), period
    return label, None
