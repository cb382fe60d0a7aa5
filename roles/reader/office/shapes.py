"""Reads the text of DrawingML shapes in slides, SmartArt, charts and sheets."""

from collections.abc import Iterator
from typing import Any

from swarm.roles.reader.line_breaks import are_entries
from swarm.roles.reader.office.archive import tag_of
from swarm.roles.reader.office.equations import equation_text
from swarm.roles.reader.office.symbols import Run, in_font, joined
from swarm.roles.reader.styled_lines import SPACE_WIDTH, StyledLine

_POINT = 12_700  # In the file's unit of length.
_LEVEL_INDENT = 18  # Points.


def without_alternatives(root: Any) -> Any:
    """Changed in place, so that the first form of whatever is written in several stands for them all."""
    for alternatives in list(root.iter("{*}AlternateContent")):
        for content in list(next(iter(alternatives), ())):
            alternatives.addprevious(content)
        alternatives.getparent().remove(alternatives)
    return root


def shape_lines(element: Any, page: int) -> Iterator[StyledLine]:
    for paragraph in element.iterfind(".//{*}p"):
        whole = joined(map(_run, paragraph.iterchildren("{*}r", "{*}br", "{*}fld", "{*}m")))
        own = paragraph.find("{*}pPr")
        indent = 0 if own is None else int(own.get("marL", 0)) / _POINT + int(own.get("lvl", 0)) * _LEVEL_INDENT
        indent += SPACE_WIDTH * (len(whole) - len(whole.lstrip()))
        lines: list[str] = []
        for line in filter(None, (" ".join(part.split()) for part in whole.split("\n"))):
            if lines and not are_entries(lines[-1], line) and not (lines[-1][-1].isdigit() and line[0].isdigit()):
                lines[-1] += f" {line}"
            else:
                lines.append(line)
        yield from (StyledLine(line, page, indent=indent) for line in lines)


def _run(run: Any) -> Run:
    if (tag := tag_of(run)) in ("br", "m"):
        return "\n" if tag == "br" else equation_text(run), False
    text: str = run.findtext("{*}t") or ""
    if run.get("type") == "slidenum":
        return "", False
    if (look := run.find("{*}rPr")) is None:
        return in_font(text, None), False
    if look.get("strike", "noStrike") != "noStrike":
        return "", False
    fonts = {tag_of(font): font.get("typeface") for font in look}
    return in_font(text, fonts.get("latin"), fonts.get("sym")), float(look.get("baseline", "0").rstrip("%")) > 0
