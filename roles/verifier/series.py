"""Presents a table as series that can be added up: one down its rows, and one across its columns.

Both directions have one shape. A series is a list of items (rows, or columns). A track is one line across them (a
column, or a row), and each item has a figure in each track. So one search finds the totals in both directions.
"""

from collections.abc import Iterator, Mapping
from decimal import Decimal
from functools import cached_property

from msgspec import Struct

from swarm.roles.extractor.table_labels import clean_label, header_label, opens_section, row_label
from swarm.state.document import Span, Unit
from swarm.state.facts import Candidate
from swarm.state.interval import Interval
from swarm.state.lang import patterns
from swarm.state.table import Block, blocks_of
from swarm.state.text.quantities import RATIO_UNITS, Quantity
from swarm.state.text.times import period_of

words = patterns("tables")
said = patterns("relations")

_HEADER_ROWS = 4
_MAX_ACROSS = 16  # Columns among which a total is looked for that is not called one.


class SeriesFigure(Struct):
    index: int  # Into the job's candidates.
    value: Decimal  # As printed, without a scale that the table lends.
    step: Decimal
    text: str
    unit: str | None
    scale: Decimal
    per_share: bool
    play: Decimal  # The width of the interval that it stands for: its step, unless the table is rounded otherwise.
    value_to: Decimal | None = None
    part: str = ""  # As in `Quantity`.

    @property
    def interval(self) -> Interval:
        return Interval.around(self.value, self.play)

    @property
    def percent(self) -> bool:
        return self.unit in RATIO_UNITS


class SeriesItem(Struct):
    label: str
    terms: dict[int, SeriesFigure]  # By track.
    unknown: set[int] = set()  # Tracks in which it has something that cannot be added.
    indent: int = 0
    section: str | None = None  # The section that opens just before it.
    compound: dict[int, list[SeriesFigure]] = {}  # By track: a cell with several numbers.
    names: int = 1  # The cells of its label. A row with more than the next one opens a group.


class Track(Struct):
    label: str
    additive: bool  # False for prices, rates and averages.
    change: bool = False
    section: str = ""  # That a row stands in.


class Series(Struct, dict=True):
    noun: str  # "row" or "column".
    items: list[SeriesItem]
    tracks: list[Track]
    context: str  # The captions and the corner of the header.
    head: str = ""  # All of the header.
    block: Block | None = None  # Of a series of rows.

    @cached_property
    def turned(self) -> "Series":
        """A series of rows as one of columns."""
        columns = _transpose(self.items, [track.label for track in self.tracks])
        return Series("column", columns, _row_tracks(self.items), self.context, self.head)


def series_of(unit: Unit, candidates: Mapping[Span, tuple[int, Candidate]]) -> Iterator[Series]:
    """For each block its rows, and its columns if they may add up. `candidates` are by span, each with its index."""
    captions = unit.context[-2:]
    for block in blocks_of(unit):
        context = " ".join([*captions, *(span.of(unit.text) for span in block.corner)])
        rows = _rows(unit.text, block, candidates)
        names = [header_label(unit.text, header) for header in block.headers]
        tracks = [
            Track(name, not is_rate(name), bool(words.change.search(name)) or name in ("$", "%")) for name in names
        ]
        top = [row.span.of(unit.text) for row in unit.rows[: block.lines[0].index][-_HEADER_ROWS:]]
        yield (series := Series("row", rows, tracks, context, " ".join([*top, *names]), block))
        if any(said.total_column.search(name) for name in names) or _may_add_across(names):
            yield from _across(series.turned, [h.cells[-1].of(unit.text) if h.cells else "" for h in block.headers])


def _across(series: Series, lowest: list[str]) -> Iterator[Series]:
    """Where each group of columns repeats the same headers, such as two years, only like columns add up."""
    alike: dict[str, list[SeriesItem]] = {}
    for name, column in zip(lowest, series.items, strict=True):
        alike.setdefault(name, []).append(column)
    grouped = len(alike) > 1 and all(len(columns) > 2 for columns in alike.values())
    if not grouped or any(map(said.total_column.search, alike)):
        yield series
    else:
        yield from (Series("column", columns, series.tracks, series.context) for columns in alike.values())


def _may_add_across(names: list[str]) -> bool:
    """A roll-forward or a reconciliation has no column called a total. Years side by side add up to nothing."""
    periods = set(map(period_of, names))
    alike = (
        len(periods) > 2 and len({period and period.grain for period in periods}) == 1
    )  # Quarters do add up to their year.
    if alike or not 2 < len(names) <= _MAX_ACROSS:
        return False
    return any(map(words.opening.search, names)) or not any(map(words.change_column.search, names))


def is_rate(label: str) -> bool:
    return bool(said.rate.search(label)) and not said.amount_despite_rate.search(label)


def _rows(text: str, block: Block, candidates: Mapping[Span, tuple[int, Candidate]]) -> list[SeriesItem]:
    rows = []
    section = None
    heading = ""
    for line in block.lines:
        label = clean_label(row_label(text, line))
        if not line.figures:
            if opens_section(text, line) or period_of(label):
                section = heading = label
            continue
        item = SeriesItem(label, {}, set(line.words), line.indent, section, names=len(line.labels))
        per_share = bool(words.per_share.search(f"{heading} {label}"))
        section = None
        for column, figure in line.figures.items():
            quantities = figure.quantity, *figure.others
            terms = [_term(q, *found, per_share=per_share) for q in quantities if (found := candidates.get(q.span))]
            is_whole = len(terms) == len(quantities) and not any(quantity.bound for quantity in quantities)
            if is_whole and (figure.others or figure.quantity.is_vague):
                item.compound[column] = terms
            # The count of "30 (25%)" adds up as any other does.
            is_count = len(terms) == 2 and terms[1].percent and not terms[0].percent and terms[1].value_to is None
            if is_whole and not figure.quantity.is_vague and (is_count or not figure.others):
                item.terms[column] = terms[0]
            else:
                item.unknown.add(column)
        rows.append(item)
    return rows


def _term(quantity: Quantity, index: int, candidate: Candidate, *, per_share: bool) -> SeriesFigure:
    step, unit = quantity.step, candidate.claim.unit
    scale = candidate.claim.step / step
    in_cents = per_share and scale == 1 and step < 1
    return SeriesFigure(
        index, quantity.value, step, candidate.text, unit, scale, in_cents, step, quantity.value_to, quantity.part
    )


def _transpose(rows: list[SeriesItem], names: list[str]) -> list[SeriesItem]:
    columns = [SeriesItem(name, {}) for name in names]
    for track, row in enumerate(rows):
        for column, term in row.terms.items():
            columns[column].terms[track] = term
        for column in row.unknown:
            columns[column].unknown.add(track)
    return columns


def _row_tracks(rows: list[SeriesItem]) -> list[Track]:
    tracks = []
    section = ""
    for row in rows:
        section = row.section or section
        per_share = words.per_share.search(section) or words.shares.search(f"{section} {row.label}")
        tracks.append(Track(row.label, not (said.rate.search(row.label) or per_share), section=section))
    return tracks
