"""Builds each row's subject from its label and its section."""

from collections import Counter
from collections.abc import Callable

from msgspec import Struct

from swarm.roles.extractor.context import whole_of
from swarm.roles.extractor.table_labels import MAX_LABEL, bare_name, basis_of, opens_section, row_label, split_period
from swarm.roles.extractor.table_periods import part_of_year, short_months
from swarm.state.dictionary import dictionary_with
from swarm.state.document import Span, Unit
from swarm.state.facts import Confidence
from swarm.state.lang import patterns
from swarm.state.meaning import Label
from swarm.state.period import Period, between
from swarm.state.table import Block, BodyLine
from swarm.state.text.tokens import normalise

words = patterns("tables")

_MAX_DATE_LINE = 4  # Words beside a date that dates the rows below it.


class RowName(Struct):
    path: tuple[Label, ...] = ()  # Its sections, and last its own label if it has one.
    label: str = ""  # As printed.
    section: BodyLine | None = None
    dated: tuple[Label, ...] = ()  # The path with its date, for a column that has a period of its own.
    period: Period | None = None
    in_dated_section: bool = False
    basis: str | None = None
    confidence: Confidence = "high"
    outer: Label | None = None  # A section that it stands in, though its name does without it.


def name_rows(unit: Unit, block: Block, topic: Label | None, inherited: Period | None) -> dict[int, RowName]:
    """The name of each row that has figures, by its index."""
    text = unit.text
    labels = _row_words(unit, block, inherited)
    if any(words.thereafter.search(label) for label, _ in labels.values()):
        # In a schedule a year says when an amount falls due. It is not the period that is reported on.
        labels |= {line.index: (bare_name(row_label(text, line)), None) for line in block.lines if line.figures}
    repeats = Counter((normalise(labels[line.index][0]), labels[line.index][1]) for line in block.lines if line.figures)
    section_repeats = Counter(normalise(labels[line.index][0]) for line in block.lines if not line.figures)

    def label_of(line: BodyLine | None, *, is_section: bool = True) -> Label | None:
        said = labels[line.index][0] if line else ""
        return Label(said, "section" if is_section else "row", _span(line)) if line and said else None

    names: dict[int, RowName] = {}
    sections: list[BodyLine] = []
    section_period = None
    previous: BodyLine | None = None
    named: Label | None = None  # The last row that has a name of its own.
    measure = _measure_in_corner(text, block)
    for line in block.lines:
        label, period = labels[line.index]
        if not line.figures:
            named = None
            if period and not line.words and len(label.split()) <= _MAX_DATE_LINE:
                section_period, sections = period, []
            if label and opens_section(text, line):
                _open(sections, line, previous, lambda section: labels[section.index][0])
        elif not line.labels and previous and 2 * len(line.figures) < len(previous.figures):
            names[line.index] = RowName(confidence="low")  # The tail of a row that wrapped.
            continue
        else:
            while sections and previous and previous.figures and _leaves(sections[-1], previous, line):
                sections.pop()
            section = sections[-1] if sections else None
            own, above = label_of(line, is_section=False), label_of(section)
            name = _name_row(own, above, topic, repeated=repeats[normalise(label), period] > 1, dated=bool(period))
            if own and words.of_the_row_above.fullmatch(label) and named:
                name = RowName((named, own))
            elif measure and own and not section:
                name = _name_part(own, measure) or name
            if words.total.search(label) and not words.subtotal.search(label):
                measure = None
            outer = label_of(sections[-2]) if len(sections) > 1 else None
            if name.path and outer and above and section_repeats[normalise(above.text)] > 1:
                name.path = (outer, *name.path)
            else:
                name.outer = outer
            name.label, name.section = row_label(text, line), section
            name.period, name.basis = period or section_period, basis_of(f"{above.text if above else ''} {label}")
            name.in_dated_section = bool(section_period) and not period
            if period:
                name.dated = tuple(filter(None, (above, Label(bare_name(name.label), "row", _span(line)))))
            names[line.index] = name
            named = named if words.of_the_row_above.fullmatch(label) else label_of(line)
            if above and _closes(label, above.text, dated=bool(period)):
                sections.pop()
        previous = line
    _date_movements(list(names.values()))
    return names


def _span(line: BodyLine) -> Span | None:
    return Span(line.labels[0].start, line.labels[-1].end) if line.labels else None


def _measure_in_corner(text: str, block: Block) -> Label | None:
    """A header such as "Revenue | 2024 | 2023" says what the rows measure, down to their total."""
    names = (Label(bare_name(span.of(text)[:MAX_LABEL]), "section", span) for span in reversed(block.corner))
    return next((name for name in names if dictionary_with().entry(name.text)), None)


def _name_part(label: Label, measure: Label) -> RowName | None:
    """None for a row that names a measure itself."""
    if words.bare_total.fullmatch(label.text) and not words.subtotal.fullmatch(label.text):
        return RowName((measure,), confidence="medium")
    if dictionary_with().entry(label.text) or words.balance.search(label.text):
        return None
    return _name_row(label, measure, None, repeated=False, dated=False)


def _row_words(unit: Unit, block: Block, inherited: Period | None) -> dict[int, tuple[str, Period | None]]:
    notation = unit.notation
    months = short_months([row_label(unit.text, line) for line in block.lines], notation)
    found = {}
    for line in block.lines:
        parts = [
            split_period(bare_name(span.of(unit.text)[:MAX_LABEL], notation), notation) for span in line.labels[:6]
        ]
        label, period = " ".join(filter(None, (label for label, _ in parts))), next((p for _, p in parts if p), None)
        part = months.get(row_label(unit.text, line)) or part_of_year(label, period or inherited, notation)
        found[line.index] = ("", part) if part else (label, period)
    return found


def _open(sections: list[BodyLine], line: BodyLine, previous: BodyLine | None, name: Callable[[BodyLine], str]) -> None:
    """A section that follows another at once lies within it. Otherwise it ends those that are not further out."""
    if previous is None or previous.figures:
        twin = next((n for n, section in enumerate(sections) if _are_parallel(name(section), name(line))), None)
        if twin is not None and sections[twin].indent == line.indent:
            del sections[twin + 1 :]
        if sections and sections[-1].indent == line.indent:
            sections.pop()
        while sections and sections[-1].indent > line.indent:
            sections.pop()
    sections.append(line)
    del sections[:-3]


def _are_parallel(one: str, other: str) -> bool:
    """As "Cash flows from operating activities" and "Cash flows from investing activities" are."""
    a, b = normalise(one).split(), normalise(other).split()
    return len(a) == len(b) > 1 and sum(x != y for x, y in zip(a, b, strict=True)) == 1


def _leaves(section: BodyLine, previous: BodyLine, line: BodyLine) -> bool:
    return previous.indent > section.indent >= line.indent and bool(line.labels)


def _closes(label: str, section: str, *, dated: bool) -> bool:
    if not label:
        return not dated
    own, above = set(normalise(label).split()), set(normalise(section).split())
    return bool(words.total.search(label)) or (above < own and bool(words.result.search(label)))


def _name_row(
    label: Label | None, section: Label | None, topic: Label | None, *, repeated: bool, dated: bool
) -> RowName:
    if not label:
        return RowName((section,) if section else (), confidence="high" if dated else "medium")
    said = label.text
    if words.generic.fullmatch(said):
        if section:
            return RowName((section, label))
        if topic and words.bare_total.fullmatch(said) and not (repeated or words.subtotal.fullmatch(said)):
            topic = Label(whole_of(topic.text) or topic.text, topic.role, topic.span)
        return RowName((topic, label), confidence="medium") if topic else RowName((label,), confidence="low")
    if not section:
        return RowName((label,), confidence="medium" if repeated else "high")
    stands_alone = words.total.search(said) or words.headline.fullmatch(said) or section.text.lower() in said.lower()
    return RowName((label,) if stands_alone and not repeated else (section, label))


def _date_movements(rows: list[RowName]) -> None:
    """The rows between an opening and a closing balance belong to the time between them."""
    waiting: list[RowName] | None = None
    opened = None
    for row in rows:
        if row.period and any(words.balance.search(label.text) for label in row.dated):
            for movement in waiting or ():
                movement.period = between(opened, row.period)
                movement.confidence = "low" if movement.confidence == "low" else "medium"
            waiting, opened = [], row.period
        elif waiting is not None and not row.period:
            waiting.append(row)
