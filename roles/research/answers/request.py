"""Parses a field or a short question strictly, as a request for one figure."""

import re
from functools import cached_property
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from swarm.roles.research.answers import vocabulary as words
from swarm.roles.research.answers.measures import Measures
from swarm.roles.research.answers.query import names_in
from swarm.roles.research.answers.terms import as_income, is_loss, listed, needed, renamed, telling
from swarm.roles.research.answers.vocabulary import MANNERS, PACK, PATTERNS
from swarm.state.dictionary import Entry
from swarm.state.lang.forms import has_han
from swarm.state.text.labels import CHANGE, Terms

Wish = Literal["change", "growth", "share", "rate", "count", "loss"]

_OPTIONAL = listed("people") | listed("optional")
_RATES = listed("rates") - listed("a_share_of") | words.UNSPACED_PACK.words("rates")
_CUES: dict[Wish, re.Pattern[str]] = {
    "count": PATTERNS.counting,
    "share": PATTERNS.a_share,
    "growth": PATTERNS.by_a_percent,
}
_EXPENSE, _ONLY_NEAR, _PER = min(PACK.words("expense")), PACK.words("only_near"), listed("per")
_COUNTED, _PAYMENTS = listed("counted"), listed("money")
_SHARES = MANNERS["shares"] - words.VAGUE - PACK.words("a_piece")
_CHANGES = MANNERS["grows"] | PACK.words("changes")


class Name(Struct, frozen=True):
    """One word, or the words of a known name."""

    said: str
    spellings: tuple[Terms, ...]  # Its own first. A label must have all of one.
    entry: Entry | None
    is_optional: bool


class FigureRequest(Struct, frozen=True, dict=True):
    names: tuple[Name, ...]
    wishes: frozenset[Wish]
    idle: Terms  # Of its words that mostly only ask. A label may have them too, as "share-based payments" does.
    unit: str | None = None

    @cached_property
    def terms(self) -> Terms:
        return frozenset().union(*(name.spellings[0] for name in self.names))

    @cached_property
    def vocabulary(self) -> Terms:
        """Every term by which a label may say any part of it."""
        return frozenset().union(*(spelling for name in self.names for spelling in name.spellings))


def request_of(text: str, measures: Measures, unit: str | None = None) -> FigureRequest | None:
    """`text` is without its periods and owners. None if it names nothing."""
    wishes = {wish for wish, cue in _CUES.items() if cue.search(text)}
    wishes.update(["loss"] if is_loss(text) else [])
    is_of_people = "share" in wishes  # Then "increase" is what they want or do.
    for cue in (PATTERNS.asides, PATTERNS.by_a_percent, PATTERNS.a_share, PATTERNS.report):
        text = cue.sub(" ", text)
    text = as_income(renamed(PATTERNS.paid_for.sub(f" {_EXPENSE} ", text)))
    text = text if has_han(text) else PATTERNS.label_noise.sub(" ", text.strip(" ?."))
    names, idle = [], frozenset[str]()
    for said, others in names_in(text, measures):
        if said in _CHANGES and not is_of_people:
            wishes.add("change")
        elif said in _SHARES:
            wishes.add("share")
        elif (len(others) > 1 or said not in words.ASKING) and (own := telling(said)):
            same = [name for name, worth in sorted(others.items()) if worth == 1 and telling(name)]
            same = [] if said in _ONLY_NEAR else [name for name in same if name not in _ONLY_NEAR]
            entry = next(filter(None, map(measures.dictionary.entry, (said, *same))), None)
            names.append(Name(said, (own, *map(telling, same)), entry, own <= _OPTIONAL and not same))
        else:
            idle |= needed(said)
    if any(name.spellings[0] & _PAYMENTS for name in names):  # "Spend on buybacks" asks for the buybacks.
        names = [replace(name, is_optional=True) if name.said == _EXPENSE else name for name in names]
    if "change" in wishes and "share" in wishes:
        wishes = wishes - {"share"} | {"growth"}
    if "growth" in wishes:
        wishes.add("change")
        names = [name for name in names if needed(name.said) not in (listed("rate"), {CHANGE})]
    elif any(name.spellings[0] & _RATES and not name.spellings[0] & _PER for name in names):
        wishes.add("rate")
    if not wishes and all(name.is_optional or name.spellings[0] <= _COUNTED for name in names):
        wishes.add("count")
    if all(name.is_optional for name in names):
        names = [replace(name, is_optional=False) for name in names]
    return FigureRequest(tuple(names), frozenset(wishes), idle, unit) if names else None
