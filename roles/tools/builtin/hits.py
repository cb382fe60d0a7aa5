"""Deduplicates, shortens and ranks search hits."""

import math
import re
from collections.abc import Iterable

from swarm.roles.tools.builtin.links import canonical, is_web
from swarm.state.precompiled import compiled
from swarm.state.text.labels import terms_of
from swarm.state.text.tokens import pairs
from swarm.state.tools import Hit

MAX_HITS = 20
MAX_TITLE = 200
MAX_SNIPPET = 500
MAX_LINK = 2000
_TITLE_WEIGHT = 0.5  # On top of 1 for a word that is anywhere in the hit.
_ORDER_WEIGHT = 0.6  # The engine has seen the whole page, so its first hit outweighs a word or two.
_CLAUSE = compiled(r".*(?:[.;,!?](?= )|[。；，！？])")


def ranked(query: str, found: Iterable[Hit]) -> tuple[Hit, ...]:
    unique: dict[str, Hit] = {}
    for hit in found:
        if len(url := hit.url.strip()) <= MAX_LINK and is_web(url) and (key := canonical(url)) not in unique:
            unique[key] = Hit(url=url, title=short(hit.title, MAX_TITLE), snippet=short(hit.snippet, MAX_SNIPPET))
        if len(unique) == MAX_HITS:
            break
    hits, wanted = list(unique.values()), _words(query)
    titles = [_words(hit.title) & wanted for hit in hits]
    wholes = [title | (_words(hit.snippet) & wanted) for hit, title in zip(hits, titles, strict=True)]
    rarity = {word: math.log(1 + len(hits) / sum(word in whole for whole in wholes)) for word in set().union(*wholes)}
    most = math.fsum(rarity.values()) or 1.0

    def score(place: int) -> float:
        fit = math.fsum(rarity[word] * (1 + _TITLE_WEIGHT * (word in titles[place])) for word in wholes[place]) / most
        return fit + _ORDER_WEIGHT / math.sqrt(place + 1)

    return tuple(hits[place] for place in sorted(range(len(hits)), key=score, reverse=True))


def short(text: str, most: int) -> str:
    """One printable line. It may become a source, so it is never cut between a number and its scale."""
    line = " ".join("".join(char if char.isprintable() else " " for char in text[: 4 * most]).split())
    if len(line) <= most and len(text) <= 4 * most:
        return line
    if clauses := _CLAUSE.match(line, 0, most - 1):
        return f"{clauses[0]}…"
    return re.split(r"\d", line[: most - 1])[0].rstrip() + "…"


def _words(text: str) -> set[str]:
    """Chinese has no spaces, so its words are pairs of characters."""
    return {word for term in terms_of(text) for word in pairs(term)}
