"""What became of every number: agreed, disputed or unchecked, and how many of each stand on each page."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import TypeVar

from msgspec.structs import replace

from swarm.state.checks import Finding, PlacedCheck
from swarm.state.facts import Evidence, Fact, Pending, Place, Status
from swarm.state.result import NumberCounts, PageCounts
from swarm.state.store import reading_order

T = TypeVar("T", Fact, Finding)


class Tally:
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
        if isinstance(item, Finding) and item.culprit:
            return replace(item, culprit=self._marked(item.culprit))
        return item

    def _marked(self, evidence: Evidence) -> Evidence:
        return replace(evidence, status=self._statuses.get(evidence.place, "unchecked"))


def by_page(facts: Iterable[Fact], pending: Iterable[Pending], unread: Mapping[str, Sequence[int]]) -> list[PageCounts]:
    """Of marked facts. A number that code found and the gate refused counts as unchecked."""
    counts: defaultdict[tuple[str, int | None], Counter[str]] = defaultdict(Counter)
    stored = set()
    for evidence in (evidence for fact in facts for evidence in fact.evidence if evidence.status):
        counts[evidence.source, evidence.page][evidence.status or ""] += 1
        stored.add(evidence.place)
    refused = {(item.source, item.start): item for item in pending if item.by == "extractor" and not item.model}
    for place in refused.keys() - stored:
        counts[place[0], refused[place].page]["unchecked"] += 1
    pages = [
        PageCounts(source=source, page=page, agreed=n["agreed"], disputed=n["disputed"], unchecked=n["unchecked"])
        for (source, page), n in counts.items()
    ]
    pages += [PageCounts(source=source, page=page, read=False) for source in unread for page in unread[source]]
    return sorted(pages, key=lambda row: reading_order((row.source, row.page or 0)))


def in_all(pages: Sequence[NumberCounts]) -> NumberCounts:
    return NumberCounts(
        agreed=sum(page.agreed for page in pages),
        disputed=sum(page.disputed for page in pages),
        unchecked=sum(page.unchecked for page in pages),
    )
