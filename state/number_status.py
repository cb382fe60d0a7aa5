"""Classifies every number as agreed, disputed, unchecked or unread, and counts them by page."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Collection, Container, Iterable, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple, TypeVar

from msgspec.structs import replace

from swarm.state.checks import Finding, PlacedCheck
from swarm.state.document import Span
from swarm.state.facts import Evidence, Fact, Place, Sighting, Status, Unread
from swarm.state.result import NumberCounts, PageCounts, TieOutRow
from swarm.state.store import reading_order

T = TypeVar("T", Fact, Finding)

_MIN_IN_A_TABLE, _MIN_ON_A_PAGE = 2, 5  # Unread amounts that make a gap.


class NumberStatus:
    """A number in a failed check is disputed. One in a passed check and no failed one is agreed."""

    def __init__(self, checks: Iterable[PlacedCheck]) -> None:
        self._statuses: dict[Place, Status] = {}
        for placed in sorted(checks, key=lambda placed: not placed.check.passed):
            status: Status = "agreed" if placed.check.passed else "disputed"
            self._statuses.update((place, status) for figure in placed.places for place in figure)

    def marked(self, item: T) -> T:
        if isinstance(item, Fact) and item.value is None:
            return item
        item = replace(item, evidence=tuple(map(self._marked, item.evidence)))
        if isinstance(item, Finding):
            culprit, stated = (evidence and self._marked(evidence) for evidence in (item.culprit, item.stated))
            return replace(item, culprit=culprit, stated=stated)
        return item

    def marked_row(self, row: TieOutRow) -> TieOutRow:
        return replace(row, evidence=self._marked(row.evidence), against=tuple(map(self._marked, row.against)))

    def _marked(self, evidence: Evidence) -> Evidence:
        return replace(evidence, status=self._statuses.get(evidence.place, "unchecked"))


class UnreadAmounts(NamedTuple):
    """What one unit left unread, at all its sites, beside the number of its facts there."""

    unread: tuple[Unread, ...]
    facts: int
    is_table: bool


def unread_of(units: Iterable[UnreadAmounts], stored: Container[Place]) -> list[Unread]:
    """In reading order, less those that a later try made a fact of."""
    found = (item for unit in units for item in unit.unread if (item.source, item.start) not in stored)
    return sorted(found, key=lambda item: reading_order((item.source, item.start)))


def mostly_unread(units: Collection[UnreadAmounts], stored: Mapping[Place, Sighting]) -> list[list[Unread]]:
    """The unread amounts of each page, and of each table on any other page, that has more of them than facts."""
    by_page: defaultdict[tuple[str, int | None], list[Unread]] = defaultdict(list)
    for item in unread_of(units, stored):
        by_page[item.source, item.page].append(item)
    crowded = {page for page, items in by_page.items() if len(items) >= _MIN_ON_A_PAGE}
    facts = Counter((s.evidence.source, s.evidence.page) for s in stored.values()) if crowded else Counter()
    pages = {page for page in crowded if len(by_page[page]) > facts[page]}
    tables: list[list[Unread]] = []
    for unit in units:
        items = [item for item in unread_of([unit], stored) if (item.source, item.page) not in pages]
        if unit.is_table and len(items) >= max(_MIN_IN_A_TABLE, unit.facts + 1):
            tables += (list(found) for _, found in groupby(items, key=lambda item: item.source))
    groups = [*tables, *(by_page[page] for page in pages)]
    return sorted(groups, key=lambda items: reading_order((items[0].source, items[0].start)))


def by_page(facts: Iterable[Fact], unread: Iterable[Unread], pictures: Mapping[str, Sequence[int]]) -> list[PageCounts]:
    """Of marked facts. `pictures` has each source's pages that could not be read at all."""
    counts: defaultdict[tuple[str, int | None], Counter[str]] = defaultdict(Counter)
    for evidence in (evidence for fact in facts for evidence in fact.evidence if evidence.status):
        counts[evidence.source, evidence.page][evidence.status or ""] += 1
    for item in unread:
        counts[item.source, item.page]["unread"] += 1
    pages = [
        PageCounts(
            source=source,
            page=page,
            agreed=n["agreed"],
            disputed=n["disputed"],
            unchecked=n["unchecked"],
            unread=n["unread"],
        )
        for (source, page), n in counts.items()
    ]
    pages += [PageCounts(source=source, page=page, read=False) for source in pictures for page in pictures[source]]
    return sorted(pages, key=lambda row: reading_order((row.source, row.page or 0)))


def unchecked_within(facts: Iterable[Fact], spans: Mapping[str, Sequence[Span]]) -> list[Evidence]:
    """Of marked facts, in reading order, less the small counts that are spelt out.

    `spans` has some for each source, in order and apart from each other.
    """

    def is_within(item: Evidence) -> bool:
        own = spans.get(item.source, ())
        index = bisect_right(own, item.start, key=lambda span: span.start)
        return index > 0 and item.start < own[index - 1].end

    figures = (item for fact in facts for item in fact.evidence if fact.unit or any(map(str.isdigit, item.text)))
    found = (item for item in figures if item.status == "unchecked" and is_within(item))
    return sorted(found, key=lambda item: reading_order(item.place))


def in_all(pages: Sequence[NumberCounts]) -> NumberCounts:
    return NumberCounts(
        agreed=sum(page.agreed for page in pages),
        disputed=sum(page.disputed for page in pages),
        unchecked=sum(page.unchecked for page in pages),
        unread=sum(page.unread for page in pages),
    )
