"""Crops of the PDF pages that findings cite.

pdfium draws them in a child process, as it parses: it is not safe in threads, and a bad file may crash or hang it.
"""

import time
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import islice

import msgspec

from swarm.bus.ports import MissingBlob
from swarm.export.page.crop_messages import Crop, CropArea, CropRequest, Rect
from swarm.export.page.passages import Passages
from swarm.roles.reader.line_breaks import width
from swarm.state.checks import Finding
from swarm.state.document import Document, Placement, Span
from swarm.state.facts import Evidence
from swarm.worker.child import ChildRequest
from swarm.worker.pool import Pool

MAX_CROPS = 200
MAX_PER_FINDING = 6
MAX_BYTES = 8_000_000
MAX_SECONDS = 30.0
GRACE_SECONDS = 15.0  # For the page that is being drawn when the time is up.
ENTRY = "swarm.export.page.crop_process:draw"


class Crops(msgspec.Struct, frozen=True, kw_only=True):
    drawn: dict[str, Crop] = {}  # By finding, source, and the offset of the first number in it: "1f3a/S1:412".
    left_out: int = 0  # Past one of the limits.
    failed: int = 0


async def crop(
    findings: Sequence[Finding],
    documents: Mapping[str, Document],
    pdfs: Mapping[str, str],
    fetch: Callable[[str], Awaitable[bytes]],
    pool: Pool,
) -> Crops:
    """`pdfs` has each source's blob, for `fetch`. What cannot be drawn is counted, and raises nothing."""
    passages = Passages(documents)
    groups = [(finding.id, _groups(finding, pdfs, passages)) for finding in findings]
    chosen = ((name, group) for name, own in groups for group in own[:MAX_PER_FINDING])
    by_source: defaultdict[str, list[CropArea]] = defaultdict(list)
    for name, group in islice(chosen, MAX_CROPS):
        by_source[group[0].source].append(_wanted(name, group, documents[group[0].source], passages))

    drawn: dict[str, Crop] = {}
    failed, room, deadline = 0, MAX_BYTES, time.monotonic() + MAX_SECONDS
    for source, wanted in by_source.items():
        if room <= 0 or (seconds := deadline - time.monotonic()) <= 0:
            break
        answers: dict[str, Crop | None] = {item.name: None for item in wanted}
        with suppress(MissingBlob):
            order = CropRequest(wanted=wanted, room=room, seconds=seconds)
            answers = await _draw(order, await fetch(pdfs[source]), pool) or answers
        drawn |= {name: picture for name, picture in answers.items() if picture}
        failed += sum(picture is None for picture in answers.values())
        room -= sum(len(picture.image) for picture in answers.values() if picture)
    return Crops(drawn=drawn, left_out=sum(len(own) for _, own in groups) - len(drawn) - failed, failed=failed)


async def _draw(order: CropRequest, pdf: bytes, pool: Pool) -> dict[str, Crop | None]:
    data, seconds = msgspec.json.encode(order), order.seconds + GRACE_SECONDS
    async with pool.child() as child:
        answer = await child.run(
            ChildRequest(entry=ENTRY, role="page", work="", input=data, source=pdf, timeout_seconds=seconds)
        )
    return {} if answer.failure else msgspec.json.decode(answer.output, type=dict[str, Crop | None])


def _groups(finding: Finding, pdfs: Mapping[str, str], passages: Passages) -> list[list[Evidence]]:
    """The numbers of one passage on one page share a crop, as they share a card in the page. The culprit's is first."""
    groups: defaultdict[tuple[str, int, Placement | int], list[Evidence]] = defaultdict(list)
    for item in finding.evidence:
        if item.source in pdfs and item.page:
            groups[item.source, item.page, passages.of(item) or item.start].append(item)
    return sorted(groups.values(), key=lambda group: finding.culprit not in group)


def _wanted(finding: str, group: list[Evidence], document: Document, passages: Passages) -> CropArea:
    first = group[0]
    assert first.page
    return CropArea(
        name=f"{finding}/{first.source}:{first.start}",
        page=first.page,
        numbers={item.start: boxes_of(Span(item.start, item.end), document) for item in group},
        setting=[box for span in _setting(group, document, passages) for box in _first_box(span, first.page, document)],
    )


def boxes_of(span: Span, document: Document) -> list[Rect]:
    """Of the words that print the span, on the page where it starts."""
    start = bisect_right(document.boxes, span.start, key=lambda box: box.end)
    stop = bisect_left(document.boxes, span.end, key=lambda box: box.start)
    found = []
    for box in document.boxes[start:stop]:
        word, left, right = document.text[box.start : box.end], box.left, box.right
        if width(word) > len(word) and right - left > box.bottom - box.top:  # In Chinese a word may fill a line.
            advance = (right - left) / width(word)
            left += advance * width(document.text[box.start : span.start])
            right -= advance * width(document.text[span.end : box.end])
        if document.page_at(box.start) == document.page_at(span.start):
            found.append((left, box.top, right, box.bottom))
    return found


def _first_box(span: Span, page: int, document: Document) -> list[Rect]:
    """Only words with a digit have a box, so the next of them stands in for a span."""
    index = bisect_right(document.boxes, span.start, key=lambda box: box.end)
    return [
        (it.left, it.top, it.right, it.bottom)
        for it in document.boxes[index : index + 1]
        if document.page_at(span.start) == page
    ]


def _setting(group: list[Evidence], document: Document, passages: Passages) -> Iterator[Span]:
    """A table's first cell, which brings its headings into the picture, and the words that lend a scale."""
    if (placement := passages.of(group[0])) and (unit := document.units[placement.unit]).rows:
        yield from filter(None, [placement.locate(unit, unit.rows[0].cells[0].span)])
    yield from (Span(lent.start, lent.end) for lent in group[0].context)
