"""Inserts citations, and records what each one cites.

While a report is put together, each citation stands between control characters with its target. No text from a
source, a user or a model can hold those, since all of it goes through `one_line`.
"""

from collections.abc import Iterable

import msgspec

from swarm.config.models import Language
from swarm.state.facts import Evidence, Place
from swarm.state.phrases import citation
from swarm.state.precompiled import compiled
from swarm.state.work import Citation

MAX_PLACES = 200
_MARKED = compiled("\x02(.*?)\x03(.*?)\x04")


def cite(evidence: Iterable[Evidence], language: Language, finding: str | None = None) -> str:
    items = list(evidence)
    places = [] if finding else list(dict.fromkeys(item.place for item in items))[:MAX_PLACES]
    return f"\x02{msgspec.json.encode((places, finding)).decode()}\x03{citation(items, language)}\x04"


def unmarked(marked: str) -> tuple[str, tuple[Citation, ...]]:
    """The report as it is read, and where its citations stand in it."""
    citations, removed = [], 0
    for found in _MARKED.finditer(marked):
        places, finding = msgspec.json.decode(found[1], type=tuple[tuple[Place, ...], str | None])
        start = found.start() - removed
        citations.append(Citation(start=start, end=start + len(found[2]), places=places, finding=finding))
        removed += len(found[0]) - len(found[2])
    return _MARKED.sub(r"\2", marked), tuple(citations)
