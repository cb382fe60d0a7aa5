"""What a figure in a table is about: its subject, period and basis, from its row, section and column."""

import re
from collections import Counter
from dataclasses import dataclass

from swarm.roles.extractor import table_words as words
from swarm.roles.extractor.table_headers import Header
from swarm.roles.extractor.table_layout import Block, Line
from swarm.state.document import Span, Unit
from swarm.state.facts import Confidence
from swarm.state.folding import HAN
from swarm.state.labels import normalise
from swarm.state.periods import find_periods, period_of, shifted
from swarm.state.quantities import find_scale, find_unit, scale_of, unit_of

_MAX_LABEL = 300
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
_EDGES = " :：,，;-–—/"
_HAN = re.compile(f"[{HAN}]")
_LETTER = re.compile(r"[^\W\d_]")


@dataclass(slots=True)
class RowName:
    subject: str | None
    label: str = ""  # As printed.
    section: Line | None = None
    dated: str | None = None  # The subject with its date, for a column that has a period of its own.
    period: str | None = None
    in_dated_section: bool = False
    basis: str | None = None
    confidence: Confidence = "high"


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
    return " ".join(span.of(text) for span in line.labels)[:_MAX_LABEL]


def header_label(text: str, header: Header) -> str:
    return clean_label(" ".join(span.of(text) for span in header.cells)[:_MAX_LABEL])


def clean_label(label: str) -> str:
    return " ".join(_NOTE_MARK.sub("", label.strip(_EDGES)).split()).strip(_EDGES)


def _name(label: str) -> str:
    """The label without note marks, numbering, and brackets that only give a scale or unit."""

    def kept(found: re.Match[str]) -> str:
        inside = found[1]
        measure = find_scale(inside, Span(0, len(inside))) or (len(inside) < 6 and unit_of(inside))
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
    name = _name(label)
    if len(name) >= 150 or _says_nothing(name) or is_scale_note(name):
        return False
    return label.endswith((":", "：")) or not _HAN.search(label)


def _basis(label: str) -> str | None:
    found = words.BASIS.search(label)
    return found[0].lower() if found else None


def _undated(label: str) -> tuple[str, str | None]:
    """Split "Balance at June 30, 2024" into subject and period. "Notes due 2031" stays whole."""
    found = find_periods(label, Span(0, len(label)))
    if len(found) != 1:
        return label, None
    rest = _without(label, [found[0][0]])
    if _says_nothing(rest):
        return "", found[0][1]
    if words.BALANCE.search(label):
        return re.sub(r",? (?:as of|as at|at)$", "", rest), found[0][1]
    return label, None


def _part_of(label: str, year: str | None) -> str | None:
    """The period that a label such as "Q1" or "March" names within the year of the whole table."""
    if not year or len(year) > 4 or not 0 < len(label) <= 20:
        return None
    joined = f"{label} {year}" if label.isascii() else f"{year}年{label}"
    rest, period = _undated(joined)
    return period if not rest and period != year else None


def name_lanes(text: str, block: Block, inherited: str | None) -> list[LaneName]:
    corner = [clean_label(span.of(text)[:_MAX_LABEL]) for span in block.corner]
    lead_in = next((_name(cell) for cell in corner if words.PERIOD_PART.search(cell) and not period_of(cell)), "")
    lanes = [_name_lane(text, header, lead_in) for header in block.headers]
    schedule = any(words.THEREAFTER.search(header_label(text, header)) for header in block.headers)
    for lane in lanes:
        if schedule and lane.period:
            lane.qualifier, lane.period = lane.period[:4], None
        elif lane.period or lane.change:
            continue
        elif part := _part_of(lane.qualifier, inherited):
            lane.qualifier, lane.period = "", part
        elif inherited and words.YEAR_BEFORE.fullmatch(lane.qualifier):
            lane.qualifier, lane.period = "", shifted(inherited, -1)
        elif inherited and words.THIS_PERIOD.fullmatch(lane.qualifier):
            lane.qualifier, lane.period = "", inherited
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
    label = " ".join(filter(None, (_name(span.of(text)[:_MAX_LABEL]) for span in header.cells)))
    period = period_of(label)
    if period and lead_in and not words.PERIOD_PART.search(label):
        period = period_of(f"{lead_in} {label}") or period
    change = bool(words.CHANGE_COLUMN.search(label))
    periods = find_periods(label, Span(0, len(label)))
    if len(periods) > 1 and not period:
        change = change or bool(words.CHANGE.search(label))
        period = max(found for _, found in periods) if change else None
    rest = _without(label, [span for span, _ in periods]) if period else label
    rest = words.BASIS.sub("", rest).replace("()", "").replace("（）", "")
    for find in (find_scale, find_unit):
        if (found := find(rest, Span(0, len(rest)))) and not words.SHARE_OF.search(rest):
            rest = _without(rest, [found[0]])
    rest = words.PERIOD_LEAD.sub("", rest).replace("()", "").strip(_EDGES)
    empty = _says_nothing(rest) or bool(scale_of(rest) and len(rest) < 6)
    return LaneName("" if empty else " ".join(rest.split()), period, _basis(label), change, header.certain)


def inherited_period(unit: Unit, block: Block) -> str | None:
    """The period that the corner of the header names, else the nearest caption or heading that names any."""
    # A title's period is the report's. It is the table's too only where no heading comes between.
    headed = any(piece.kind == "heading" for piece in unit.pieces)
    pieces = [piece.span for piece in reversed(unit.pieces[:-1]) if not (headed and piece.kind == "title")]
    for span in [*block.corner, *pieces]:
        if periods := {period for _, period in find_periods(unit.text, span)}:
            return periods.pop() if len(periods) == 1 else None
    return None


def topic_of(unit: Unit) -> str:
    """A short name for the whole table, from its caption or nearest heading."""
    for piece in reversed(unit.pieces[:-1]):
        said = piece.span.of(unit.text)[:_MAX_LABEL]
        name = _NUMBERING.sub("", _name(said))
        sentence = piece.kind == "caption" and said.endswith((":", ".", "：", "。"))
        if len(name) <= 60 and piece.kind != "title" and not (sentence or _says_nothing(name) or is_scale_note(name)):
            return name.rstrip(".")
        if piece.kind == "heading":
            break
    return ""


def name_rows(text: str, block: Block, topic: str, inherited: str | None) -> dict[int, RowName]:
    """The name of each row that has figures, by its index."""
    labels = {line.index: _row_words(text, line, inherited) for line in block.lines}
    if any(words.THEREAFTER.search(label) for label, _ in labels.values()):
        # In a schedule a year says when an amount falls due. It is not the period that is reported on.
        labels |= {line.index: (_name(row_label(text, line)), None) for line in block.lines if line.figures}
    repeats = Counter(normalise(labels[line.index][0]) for line in block.lines if line.figures)
    section_repeats = Counter(normalise(labels[line.index][0]) for line in block.lines if not line.figures)
    names: dict[int, RowName] = {}
    sections: list[Line] = []
    section_period = None
    previous: Line | None = None
    for line in block.lines:
        label, period = labels[line.index]
        if not line.figures:
            if period and not label:
                section_period, sections = period, []
            elif opens_section(row_label(text, line)):
                _open(sections, line, previous)
        elif not line.labels and previous and 2 * len(line.figures) < len(previous.figures):
            names[line.index] = RowName(None, confidence="low")  # The tail of a row that wrapped.
            continue
        else:
            while sections and previous and previous.figures and _leaves(sections[-1], previous, line):
                sections.pop()
            section = sections[-1] if sections else None
            above = labels[section.index][0] if section else ""
            name = _name_row(label, above, topic, repeated=repeats[normalise(label)] > 1, dated=bool(period))
            if name.subject and len(sections) > 1 and section_repeats[normalise(above)] > 1:
                name.subject = f"{labels[sections[-2].index][0]}: {name.subject}"
            name.label, name.section = row_label(text, line), section
            name.period, name.basis = period or section_period, _basis(f"{above} {label}")
            name.in_dated_section = bool(section_period) and not period
            if period:
                name.dated = ": ".join(filter(None, (above, _name(name.label))))
            names[line.index] = name
            if section and _closes(label, above, dated=bool(period)):
                sections.pop()
        previous = line
    _date_movements(list(names.values()))
    return names


def _row_words(text: str, line: Line, inherited: str | None) -> tuple[str, str | None]:
    parts = [_undated(_name(span.of(text)[:_MAX_LABEL])) for span in line.labels[:6]]
    label, period = " ".join(filter(None, (label for label, _ in parts))), next((p for _, p in parts if p), None)
    part = words.PART_OF_YEAR.search(label) and _part_of(label, period or inherited)
    return ("", part) if part else (label, period)


def _open(sections: list[Line], line: Line, previous: Line | None) -> None:
    """A section that follows another at once lies within it. Otherwise it ends those that are not further out."""
    if previous is None or previous.figures:
        if sections and sections[-1].indent == line.indent:
            sections.pop()
        while sections and sections[-1].indent > line.indent:
            sections.pop()
    sections.append(line)
    del sections[:-3]


def _leaves(section: Line, previous: Line, line: Line) -> bool:
    return previous.indent > section.indent >= line.indent and bool(line.labels)


def _closes(label: str, section: str, *, dated: bool) -> bool:
    if not label:
        return not dated
    own, above = set(normalise(label).split()), set(normalise(section).split())
    return bool(words.TOTAL.search(label)) or (above < own and bool(words.RESULT.search(label)))


def _name_row(label: str, section: str, topic: str, *, repeated: bool, dated: bool) -> RowName:
    if not label:
        return RowName(section or None, confidence="high" if dated else "medium")
    if words.GENERIC.fullmatch(label):
        if section:
            return RowName(f"{section}: {label}")
        return RowName(f"{topic}: {label}", confidence="medium") if topic else RowName(label, confidence="low")
    if not section:
        return RowName(label, confidence="medium" if repeated else "high")
    stands_alone = words.TOTAL.search(label) or words.HEADLINE.fullmatch(label) or section.lower() in label.lower()
    return RowName(label if stands_alone and not repeated else f"{section}: {label}")


def _date_movements(rows: list[RowName]) -> None:
    """The rows between an opening and a closing balance belong to the year that the latter closes."""
    waiting: list[RowName] | None = None
    for row in rows:
        if row.dated and row.period and words.BALANCE.search(row.dated):
            for movement in waiting or ():
                movement.period = row.period[:4]
                movement.confidence = "low" if movement.confidence == "low" else "medium"
            waiting = []
        elif waiting is not None and not row.period:
            waiting.append(row)
