"""A document's outline: its name, its sections, and the parts that sum it up."""

from itertools import pairwise

from swarm.roles.reader.layout import Placed
from swarm.state.document import Section, Span
from swarm.state.lang import patterns

MAX_HEADING = 200
_COVER = 30  # Blocks.
_MAX_SUMMARY = 12_000  # Characters. A section that goes on longer has become the report itself.
_OPENING = 2_500  # Characters.
_FRONT = 0.25  # Of the text. A summary further on sums up only its own chapter.
_WORDS = patterns("source")


def is_contents(heading: str) -> bool:
    return _WORDS.contents.fullmatch(heading.strip()) is not None


def name_of(declared: str | None, blocks: list[Placed], text: str) -> str | None:
    """None if its cover has none, so that the file's name is used. A filing marks the line that names the filer."""
    cover = [block for block in blocks[:_COVER] if block.kind != "table"]
    filers = (line.span.of(text) for line, note in pairwise(cover) if _WORDS.filer.match(note.span.of(text)))
    first = next((block.span.of(text) for block in cover if block.kind == "heading"), None)
    for name in filter(None, (declared, *filers, None if declared else first)):
        if not (is_contents(name) or _WORDS.no_name.fullmatch(name) or _is_summary(name) or name.endswith((":", "："))):
            return name[:MAX_HEADING]
    return None


def sections_of(blocks: list[Placed], end: int) -> tuple[Section, ...]:
    headings = [block for block in blocks if block.kind == "heading"]
    ends, parents = [end] * len(headings), []
    open_: list[int] = []
    for index, heading in enumerate(headings):
        while open_ and headings[open_[-1]].level >= heading.level:
            ends[open_.pop()] = heading.span.start
        parents.append(open_[-1] if open_ else None)
        open_.append(index)
    return tuple(map(Section, (heading.span for heading in headings), ends, parents))


def summaries_of(sections: tuple[Section, ...], blocks: list[Placed], text: str) -> tuple[Span, ...]:
    """The sections near the front that call themselves one. A long report without any has its opening prose."""
    found: list[Span] = []
    for section in sections:
        start = section.heading.start
        if start > max(_FRONT * len(text), _OPENING):
            break
        if _is_summary(section.heading.of(text)) and not (found and start < found[-1].end):
            found.append(Span(start, min(section.end, start + _MAX_SUMMARY)))
    if found or len(text) < 2 * _OPENING or any(_WORDS.filer.match(b.span.of(text)) for b in blocks[:_COVER]):
        return tuple(found)
    return tuple(block.span for block in blocks if block.kind == "paragraph" and block.span.start < _OPENING)


def _is_summary(heading: str) -> bool:
    words = _WORDS.heading_number.sub("", heading, count=1).lstrip("0123456789. ").rstrip(":： ")
    return _WORDS.summary.fullmatch(words) is not None
