"""The ids under which a reviewer ticks off the numbers that nothing checked."""

from collections import Counter

import xxhash

from swarm.state.facts import Place
from swarm.state.result import Result
from swarm.state.store import reading_order


def number_ids(result: Result) -> dict[Place, str]:
    """An id lasts from draft to draft while the number's sentence or row and its period stay as they are."""
    said = {
        item.place: (item.text, item.quote, fact.period)
        for fact in result.audited_facts
        for item in fact.evidence
        if item.status == "unchecked"
    }
    said |= {(item.source, item.start): (item.text, item.heading or "", "unread") for item in result.unread}
    ids, seen = {}, Counter[str]()
    for place in sorted(said, key=reading_order):
        seen[key := " ".join("\0".join(filter(None, said[place])).split())] += 1
        ids[place] = xxhash.xxh3_64_hexdigest(f"{seen[key]} {key}".encode())
    return ids
