"""Units of prose for tests."""

from swarm.state.document import Piece, Span, Unit


def passage(body: str, *headings: str, title: str | None = None) -> Unit:
    parts = [*([("title", title)] if title else []), *(("heading", heading) for heading in headings), ("body", body)]
    pieces, start = [], 0
    for kind, text in parts:
        pieces.append(Piece(kind, Span(start, start + len(text))))
        start += len(text) + 1
    return Unit(text="\n".join(text for _, text in parts), pieces=tuple(pieces))
