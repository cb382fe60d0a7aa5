"""A field or a short question taken at its word: one figure, of which every word must be true."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from swarm.roles.answering import vocabulary as words
from swarm.roles.answering.measures import Measures
from swarm.roles.answering.query import names_in
from swarm.roles.answering.vocabulary import MANNERS, PACK, PATTERNS
from swarm.roles.answering.words import listed, needed, telling
from swarm.state.dictionary import Entry
from swarm.state.text.labels import CHANGE, Terms, terms_of

Wish = Literal["change", "growth", "share", "rate", "count"]

_OPTIONAL = listed("people") | listed("optional")
_RATES = listed("rates") | words.UNSPACED_PACK.words("rates")
_CHANGES = MANNERS["grows"] | PACK.words("changes")


@dataclass(frozen=True)
class Name:
    """One word, or the words of a known name."""

    said: str
    spellings: tuple[Terms, ...]  # Its own first. A label must have all of one.
    aliases: tuple[Terms, ...]  # The same, with no synonym for any word.
    entry: Entry | None
    is_optional: bool


@dataclass(frozen=True)
class Request:
    names: tuple[Name, ...]
    wishes: frozenset[Wish]
    unit: str | None = None

    @cached_property
    def terms(self) -> Terms:
        return frozenset().union(*(name.spellings[0] for name in self.names))

    @cached_property
    def vocabulary(self) -> Terms:
        """Every term by which a label may say any part of it."""
        return frozenset().union(*(spelling for name in self.names for spelling in name.spellings))


def request_of(text: str, measures: Measures, unit: str | None = None) -> Request | None:
    """`text` is without its periods and owners. None if it names nothing."""
    wishes: set[Wish] = set()
    for wish, cue in (("count", PATTERNS.counting), ("share", PATTERNS.a_share), ("growth", PATTERNS.by_a_percent)):
        if cue.search(text):
            wishes.add(wish)  # type: ignore[arg-type]
    text = PATTERNS.a_share.sub(" ", PATTERNS.by_a_percent.sub(" ", PATTERNS.asides.sub(" ", text)))
    text = PATTERNS.paid_for.sub(rf" {min(PACK.words('expense'))} ", PATTERNS.report.sub(" ", text))
    names = []
    for said, others in names_in(text, measures):
        if said in _CHANGES:
            wishes.add("change")
        elif said in MANNERS["shares"] - words.VAGUE:
            wishes.add("share")
        elif (len(others) > 1 or said not in words.IDLE - words.VAGUE) and (own := telling(said)):
            same = [name for name, worth in sorted(others.items()) if worth == 1 and telling(name)]
            is_optional = own <= _OPTIONAL and not same
            spellings, aliases = (own, *map(telling, same)), tuple(map(terms_of, (said, *same)))
            names.append(Name(said, spellings, aliases, measures.dictionary.entry(said), is_optional))
    if "change" in wishes and "share" in wishes:
        wishes = wishes - {"share"} | {"growth"}
    if "growth" in wishes:
        wishes.add("change")
        names = [name for name in names if needed(name.said) not in (listed("rate"), {CHANGE})]
    elif any(name.spellings[0] & _RATES and "per" not in name.spellings[0] for name in names):
        wishes.add("rate")
    if all(name.is_optional for name in names):
        names = [Name(name.said, name.spellings, name.aliases, name.entry, False) for name in names]
    return Request(tuple(names), frozenset(wishes), unit) if names else None
