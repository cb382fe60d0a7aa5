"""The labels of a table made plain, and what its columns and captions say of subject, period and basis."""

import re
from dataclasses import dataclass

from swarm.roles.extractor import table_words as words
from swarm.roles.extractor.table_headers import Header
from swarm.roles.extractor.table_layout import Block, Line
from swarm.roles.extractor.table_periods import relative_period, short_period
from swarm.state.document import Span, Unit
from swarm.state.text.folding import has_han
from swarm.state.text.quantities import find_scale, find_unit, scale_of, unit_of
from swarm.state.text.times import find_periods, period_of

MAX_LABEL = 300
_NOTE_MARK = re.compile(
    r"\s?[(（\[](?:\d{1,2}|[a-z]|(?:see )?notes? [\d, and]{1,16}|注\d?)(?:, ?\w{1,2}){0,3}[)）\]]"
    r"|[*†‡]+|⁽[^⁾]{0,8}⁾|(?<!m)[¹²³⁴⁵⁶⁷⁸⁹]+"
    r"|(?:(?<=[a-z]{3})|(?<=[a-z]\)))\d(?:,\d){0,3}$|\s?(?:\. ?){3,}|…+",
    re.IGNORECASE,
)
_LEAD_IN = re.compile(
    r"^(?:[-–—•#]\s?|(?:less|add|plus|including)\s?:\s?|of which:?\s|(?:其中|加|减)[:：]\s?"
    r"|[一二三四五六七八九十]{1,2}、|[(（][一二三四五六七八九十][)）]|\d{1,2}[.、．](?!\d)\s?)",
    re.IGNORECASE,
)
_NUMBERING = re.compile(r"^(?:note|table|item|表) ?[\d.]{1,6}[a-z]?\b\s?[-–—:.]?\s?", re.IGNORECASE)
_BRACKETS = re.compile(r"\s?[(（]([^()（）]{0,160})[)）]")
_BREAKDOWN = re.compile(
    r"(?:(?:breakdown|analysis|split) of )?(.+?)(?<!ed)(?: breakdown| split)?,? by .+|(?:breakdown|split) of (.+)"
    r"|(.+) (?:breakdown|split)|[分按](?:地区|行业|产品|部门)(?:划分|分)?的?(.+?)(?:情况)?表?"
    r"|(.+?)(?:构成|[分按](?:地区|行业|产品)).{0,4}",
    re.IGNORECASE,
)
# A line of metadata, or a code fence.
_NO_TOPIC = re.compile(r"#? ?(?:source|exported|generated|created|author|date)[a-z ]{0,4}:|```", re.IGNORECASE)
_EDGES = " _:：,，;-–—/"
_LETTER = re.compile(r"[^\W\d_]")


@dataclass(slots=True)
class LaneName:
    qualifier: str
    period: str | None
    basis: str | None
    change: bool
    certain: bool

    @property
    def plain_change(self) -> bool:
        """Whether the header says only "Change", "% increase (decrease)" or the like."""
        return _says_nothing(words.CHANGE.sub("", words.PERCENT.sub("", self.qualifier)))


def row_label(text: str, line: Line) -> str:
    return " ".join(span.of(text) for span in line.labels)[:MAX_LABEL]


def header_label(text: str, header: Header) -> str:
    return clean_label(" ".join(span.of(text) for span in header.cells)[:MAX_LABEL])


def clean_label(label: str) -> str:
    return " ".join(_NOTE_MARK.sub("", label.strip(_EDGES)).split()).strip(_EDGES)


def bare_name(label: str) -> str:
    """The label without note marks, numbering, and brackets that only give a scale or unit."""

    def kept(found: re.Match[str]) -> str:
        inside = found[1]
        measure = find_scale(inside) or (len(inside) < 6 and unit_of(inside))
        return "" if measure or "填列" in inside else found[0]

    return _LEAD_IN.sub("", clean_label(_BRACKETS.sub(kept, label))).strip(_EDGES)


def _without(label: str, spans: list[Span]) -> str:
    for span in sorted(spans, reverse=True):
        label = f"{label[: span.start]} {label[span.end :]}"
    return " ".join(label.split()).strip(_EDGES)


def _says_nothing(label: str) -> bool:
    return not _LETTER.search(words.FILLER.sub("", label))


def is_scale_note(label: str) -> bool:
    """Whether it is a note such as "In millions, except per share amounts" and not the name of anything."""
    return bool(words.SCALE_NOTE.match(label.lstrip("(（"))) and scale_of(label) is not None


def opens_section(label: str) -> bool:
    """For a row without figures. Chinese statements are forms that leave many items blank, and mark their sections."""
    name = bare_name(label)
    if len(name) >= 150 or _says_nothing(name) or is_scale_note(name):
        return False
    return label.endswith((":", "：")) or not has_han(label)


def basis_of(label: str) -> str | None:
    found = words.BASIS.search(label)
    return found[0].lower() if found else None


def split_period(label: str) -> tuple[str, str | None]:
    """Split "Balance at June 30, 2024" into subject and period. "Notes due 2031" stays whole."""
    found = find_periods(label)
    if len(found) != 1:
        return label, None
    rest = _without(label, [found[0][0]])
    if _says_nothing(rest):
        return "", found[0][1]
    if words.BALANCE.search(label):
        return re.sub(r",? (?:as of|as at|at)$", "", rest), found[0][1]
    return label, None


def part_of_year(label: str, year: str | None) -> str | None:
    """The period that a label such as "Q1" or "March" names within the year of the whole table."""
    if not year or len(year) > 4 or not 0 < len(label) <= 20:
        return None
    joined = f"{label} {year}" if label.isascii() else f"{year}年{label}"
    rest, period = split_period(joined)
    return period if not rest and period != year else None


def name_lanes(unit: Unit, block: Block, inherited: str | None) -> list[LaneName]:
    text = unit.text
    corner = [clean_label(span.of(text)[:MAX_LABEL]) for span in block.corner]
    lead_in = next((bare_name(cell) for cell in corner if words.PERIOD_PART.search(cell) and not period_of(cell)), "")
    lanes = [_name_lane(text, header, lead_in) for header in block.headers]
    schedule = any(words.THEREAFTER.search(header_label(text, header)) for header in block.headers)
    for lane in lanes:
        if schedule and lane.period:
            lane.qualifier, lane.period = lane.period[:4], None
        elif lane.period or lane.change:
            continue
        elif part := part_of_year(lane.qualifier, inherited):
            lane.qualifier, lane.period = "", part
        elif short := short_period(lane.qualifier, text):
            lane.qualifier, lane.period = "", short
        elif relative := relative_period(lane.qualifier, unit, block):
            lane.qualifier, lane.period = "", relative
    _date_changes(lanes)
    return lanes


def _date_changes(lanes: list[LaneName]) -> None:
    """A change belongs to the later of the periods that it compares, which stand just before it."""
    before: list[str] = []
    for number, lane in enumerate(lanes):
        if not lane.change:
            before = ([] if number and lanes[number - 1].change else before) + ([lane.period] if lane.period else [])
        elif not lane.period and 0 < len(set(before[-3:])) <= 2:
            lane.period = max(before[-3:])


def _name_lane(text: str, header: Header, lead_in: str) -> LaneName:
    label = " ".join(filter(None, (bare_name(span.of(text)[:MAX_LABEL]) for span in header.cells)))
    period = period_of(label)
    if period and lead_in and not words.PERIOD_PART.search(label):
        period = period_of(f"{lead_in} {label}") or period
    change = bool(words.CHANGE_COLUMN.search(label))
    periods = find_periods(label)
    if len(periods) > 1 and not period:
        change = change or bool(words.CHANGE.search(label))
        period = max(found for _, found in periods) if change else None
    rest = _without(label, [span for span, _ in periods]) if period else label
    rest = words.BASIS.sub("", rest).replace("()", "").replace("（）", "")
    for find in (find_scale, find_unit):
        if (found := find(rest)) and not words.SHARE_OF.search(rest):
            rest = _without(rest, [found[0]])
    rest = words.PERIOD_LEAD.sub("", rest).replace("()", "").strip(_EDGES)
    empty = _says_nothing(rest) or bool(scale_of(rest) and len(rest) < 6)
    return LaneName("" if empty else " ".join(rest.split()), period, basis_of(label), change, header.certain)


def scope_of(unit: Unit) -> str | None:
    """The basis of a statement that is the parent company's own, and not the group's."""
    found = (words.PARENT_ONLY.search(p.span.of(unit.text)) for p in unit.pieces[:-1])
    return next(("parent company" if said[0].isascii() else "母公司" for said in found if said), None)


def whole_of(topic: str) -> str:
    """What a table breaks down, and so what its total is: "Revenue" for "Revenue by region"."""
    found = None if words.SELECTION.search(topic) else _BREAKDOWN.fullmatch(topic)
    whole = next(filter(None, found.groups())) if found else ""
    whole = _without(whole, [span for span, _ in find_periods(whole)])
    return whole or topic


def topic_of(unit: Unit) -> str:
    """A short name for the whole table, from its caption or nearest heading."""
    for piece in reversed(unit.pieces[:-1]):
        said = piece.span.of(unit.text)[:MAX_LABEL]
        name = _NUMBERING.sub("", bare_name(said))
        sentence = piece.kind == "caption" and (said.endswith((":", ".", "：", "。")) or _NO_TOPIC.match(said))
        if len(name) <= 60 and piece.kind != "title" and not (sentence or _says_nothing(name) or is_scale_note(name)):
            return name.rstrip(".")
        if piece.kind == "heading":
            break
    return ""
