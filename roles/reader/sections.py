"""A document's outline: its name, its sections, and the parts that sum it up."""

from itertools import pairwise, zip_longest

from swarm.roles.reader.layout import Placed
from swarm.state.document import Section, Span
from swarm.state.lang import patterns

MAX_HEADING = 200
_MAX_NAME = 80
_COVER = 30  # Blocks.
_MAX_SUMMARY = 8_000  # Characters. A section that goes on longer has become the report itself.
_OPENING = 2_500  # Characters.
_FRONT = 0.25  # Of the text. A summary further on sums up only its own chapter.
_WORDS = patterns("source")


def is_contents(heading: str) -> bool:
    return _WORDS.contents.fullmatch(heading.strip()) is not None


def name_of(declared: str | None, blocks: list[Placed], text: str) -> str | None:
    """None if its cover has none, so that the file's name is used. A filing marks the line that names the filer."""
    cover = [block for block in blocks[:_COVER] if block.kind != "table"]
    marked = (line.span.of(text) for line, note in pairwise(cover) if _WORDS.filer.match(note.span.of(text)))
    filers = (line for line in marked if len(line) <= _MAX_NAME and not _WORDS.form_line.match(line))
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
    """A long report's opening prose, and the sections near the front that call themselves a summary."""
    found: list[Span] = []
    for section, following in zip_longest(sections, sections[1:]):
        start = section.heading.start
        if start > max(_FRONT * len(text), _OPENING):
            break
        if _is_summary(section.heading.of(text)) and not (found and start < found[-1].end):
            is_bare = following and not text[section.heading.end : section.end].strip()
            found.append(Span(start, min(following.end if is_bare else section.end, start + _MAX_SUMMARY)))
    first = found[0].start if found else _OPENING
    if (
        first > _OPENING
        or (not found and len(text) < 2 * _OPENING)
        or any(_WORDS.filer.match(b.span.of(text)) for b in blocks[:_COVER])
    ):
        return tuple(found)
    return *(block.span for block in blocks if block.kind == "paragraph" and block.span.start < first), *found


def _is_summary(heading: str) -> bool:
    words = _WORDS.heading_number.sub("", heading, count=1).lstrip("0123456789. ").rstrip(":： ")
    return _WORDS.summary.fullmatch(words) is not None
