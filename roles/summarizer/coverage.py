"""The report's tables of coverage by page and of unread numbers."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby

from msgspec.structs import astuple

from swarm.roles.summarizer.report import ReportSection, ReportWriter, escape, table
from swarm.state.facts import Unread
from swarm.state.number_status import in_all
from swarm.state.phrases import clip
from swarm.state.places import where
from swarm.state.result import PageCounts

MAX_PAGE_ROWS = 200
MAX_UNREAD_ROWS = 30
MAX_SAMPLES = 5  # Of the unread numbers in one row.
MAX_SAMPLE_LENGTH = 40
MAX_HEADING_LENGTH = 60


class CoverageWriter(ReportWriter):
    def coverage(self) -> ReportSection:
        numbers = self._result.numbers
        if not self._result.pages:
            return ReportSection()
        about = self._say("about coverage").format(numbers.agreed, numbers.disputed, numbers.unchecked)
        columns = ["coverage columns"]
        if numbers.unread:
            about += f" {self._say('unread coverage').format(numbers.unread)}"
            columns.append("unread column")
        rows = (row if numbers.unread else row[:-1] for row in self._pages())
        lines = [tuple("|".join(map(self._say, columns)).split("|")), *rows]
        if any(page.page for page in self._result.pages):
            about += f" {self._say('unlisted pages')}"
        else:
            lines = [(line[0], *line[2:]) for line in lines]
        return ReportSection([self._heading("coverage"), about, table(lines[0], lines[1:])])

    def unread(self) -> ReportSection:
        """The places that have the most, in reading order."""
        if not (unread := self._result.unread):
            return ReportSection()
        places: defaultdict[tuple[object, ...], list[Unread]] = defaultdict(list)
        for item in unread:
            places[item.source, item.page, item.sheet, None if item.page else item.heading].append(item)
        fullest = set(sorted(places, key=lambda place: -len(places[place]))[:MAX_UNREAD_ROWS])
        shown = [items for place, items in places.items() if place in fullest]
        blocks = [self._heading("unread numbers"), self._say("about unread").format(len(unread))]
        blocks.append(self._table(["unread columns"], map(self._place, shown)))
        if rest := len(unread) - sum(map(len, shown)):
            blocks.append(self._say("more unread").format(rest))
        return ReportSection(blocks)

    def _pages(self) -> Iterator[tuple[str, ...]]:
        by_source: defaultdict[str, list[PageCounts]] = defaultdict(list)
        for page in self._result.pages:
            by_source[page.source].append(page)
        step = -(-len(self._result.pages) // MAX_PAGE_ROWS)  # Pages in one row.
        for source, pages in by_source.items():
            for read, run in groupby(pages, key=lambda page: page.read):
                alike = list(run)
                size = step if read else 1
                for group in (alike[start : start + size] for start in range(0, len(alike), size)):
                    span = "–".join(dict.fromkeys(str(page.page or "") for page in (group[0], group[-1])))
                    counts = [f"{n:,}" for n in astuple(in_all(group))] if read else [self._say("not read"), "", "", ""]
                    yield f"[{source}]", span, *counts

    def _place(self, items: list[Unread]) -> tuple[str, ...]:
        samples = [clip(item.text, MAX_SAMPLE_LENGTH) for item in items[:MAX_SAMPLES]]
        return (
            f"[{items[0].source}] {escape(where(items, self._language))}".rstrip(),
            escape(clip(items[0].heading or "", MAX_HEADING_LENGTH)),
            f"{len(items):,}",
            escape("; ".join(samples + ["…"] * (len(items) > MAX_SAMPLES))),
        )
