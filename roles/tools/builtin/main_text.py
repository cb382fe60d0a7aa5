"""A web page without what surrounds its main text."""

from dataclasses import dataclass

import trafilatura

from swarm.state.failure import JobError


@dataclass(frozen=True)
class Page:
    html: bytes
    title: str | None
    is_cut: bool = False


def main_text(data: bytes) -> Page:
    if len(data) > 2_000_000:
        return Page(data, None)
    if not (html := trafilatura.extract(data, output_format="html", include_comments=False)):
        raise JobError("no_text", "the page has no text to read; scripts or pictures may draw it")
    return Page(html.encode(), trafilatura.extract_metadata(data).title)
