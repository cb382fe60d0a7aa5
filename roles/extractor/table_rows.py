"""What each row of a table is about, from its label and the section that it stands in."""

from collections import Counter
from dataclasses import dataclass

from swarm.roles.extractor import table_words as words
from swarm.roles.extractor.table_labels import (
    MAX_LABEL,
    bare_name,
    basis_of,
    opens_section,
    part_of_year,
    row_label,
    split_period,
    whole_of,
)
from swarm.roles.extractor.table_layout import Block, Line
from swarm.state.dictionary import dictionary_with
from swarm.state.facts import Confidence
from swarm.state.text.times import period_between
from swarm.state.text.tokens import normalise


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


def name_rows(text: str, block: Block, topic: str, inherited: str | None) -> dict[int, RowName]:
    """The name of each row that has figures, by its index."""
    labels = {line.index: _row_words(text, line, inherited) for line in block.lines}
    if any(words.THEREAFTER.search(label) for label, _ in labels.values()):
        # In a schedule a year says when an amount falls due. It is not the period that is reported on.
        labels |= {line.index: (bare_name(row_label(text, line)), None) for line in block.lines if line.figures}
    repeats = Counter((normalise(labels[line.index][0]), labels[line.index][1]) for line in block.lines if line.figures)
    section_repeats = Counter(normalise(labels[line.index][0]) for line in block.lines if not line.figures)
    names: dict[int, RowName] = {}
    sections: list[Line] = []
    section_period = None
    previous: Line | None = None
    measure = _measure_in_corner(text, block)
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
            name = _name_row(label, above, topic, repeated=repeats[normalise(label), period] > 1, dated=bool(period))
            if measure and label and not section:
                name = _name_part(label, measure) or name
            if words.TOTAL.search(label) and not words.SUBTOTAL.search(label):
                measure = ""
            if name.subject and len(sections) > 1 and section_repeats[normalise(above)] > 1:
                name.subject = f"{labels[sections[-2].index][0]}: {name.subject}"
            name.label, name.section = row_label(text, line), section
            name.period, name.basis = period or section_period, basis_of(f"{above} {label}")
            name.in_dated_section = bool(section_period) and not period
            if period:
                name.dated = ": ".join(filter(None, (above, bare_name(name.label))))
            names[line.index] = name
            if section and _closes(label, above, dated=bool(period)):
                sections.pop()
        previous = line
    _date_movements(list(names.values()))
    return names


def _measure_in_corner(text: str, block: Block) -> str:
    """A header such as "Revenue | 2024 | 2023" says what the rows measure, down to their total."""
    names = (bare_name(span.of(text)[:MAX_LABEL]) for span in reversed(block.corner))
    return next((name for name in names if dictionary_with().entry(name)), "")


def _name_part(label: str, measure: str) -> RowName | None:
    """None for a row that names a measure itself."""
    if words.BARE_TOTAL.fullmatch(label) and not words.SUBTOTAL.fullmatch(label):
        return RowName(measure, confidence="medium")
    if dictionary_with().entry(label) or words.BALANCE.search(label):
        return None
    return _name_row(label, measure, "", repeated=False, dated=False)


def _row_words(text: str, line: Line, inherited: str | None) -> tuple[str, str | None]:
    parts = [split_period(bare_name(span.of(text)[:MAX_LABEL])) for span in line.labels[:6]]
    label, period = " ".join(filter(None, (label for label, _ in parts))), next((p for _, p in parts if p), None)
    part = words.PART_OF_YEAR.search(label) and part_of_year(label, period or inherited)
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
        if words.BARE_TOTAL.fullmatch(label) and not (repeated or words.SUBTOTAL.fullmatch(label)):
            topic = whole_of(topic)
        return RowName(f"{topic}: {label}", confidence="medium") if topic else RowName(label, confidence="low")
    if not section:
        return RowName(label, confidence="medium" if repeated else "high")
    stands_alone = words.TOTAL.search(label) or words.HEADLINE.fullmatch(label) or section.lower() in label.lower()
    return RowName(label if stands_alone and not repeated else f"{section}: {label}")


def _date_movements(rows: list[RowName]) -> None:
    """The rows between an opening and a closing balance belong to the time between them."""
    waiting: list[RowName] | None = None
    opened = ""
    for row in rows:
        if row.dated and row.period and words.BALANCE.search(row.dated):
            for movement in waiting or ():
                movement.period = period_between(opened, row.period)
                movement.confidence = "low" if movement.confidence == "low" else "medium"
            waiting, opened = [], row.period
        elif waiting is not None and not row.period:
            waiting.append(row)
