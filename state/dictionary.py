"""The field dictionary: the aliases of each measure. Every role uses the same one.

Two aliases are one thing only across places that each use just one of them. A statement that has both "net sales"
and "revenue" means two things by them, so whoever compares by an entry must look out for that.
"""

from collections.abc import Iterable
from functools import lru_cache

import msgspec

from swarm.state.facts import Claim
from swarm.state.lang import lexicon
from swarm.state.text.currencies import is_currency
from swarm.state.text.labels import Terms, terms_of

MONEY = "money"  # As an entry's unit: any currency.


class Entry(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    name: str
    aliases: tuple[str, ...] = ()
    unit: str | None = None
    basis: str | None = None

    @property
    def names(self) -> tuple[str, ...]:
        return self.name, *self.aliases

    def fits_unit(self, unit: str | None) -> bool:
        """A table often leaves its unit unsaid."""
        if self.unit == MONEY:
            return unit is None or is_currency(unit)
        return self.unit is None or unit == self.unit or (unit is None and self.unit != "%")


def _entries(key: str, unit: str | None) -> list[Entry]:
    groups = lexicon("measures").groups(key)
    return [Entry(name=name, aliases=tuple(aliases), unit=unit) for name, aliases in groups.items()]


BUILT_IN = (*_entries("money", MONEY), *_entries("rates", "%"), *_entries("counts", None))

# By their entries' names: each margin's part and its whole.
MARGINS = {
    "gross margin": ("gross profit", "revenue"),
    "operating margin": ("operating income", "revenue"),
    "net margin": ("net income", "revenue"),
}


class Dictionary:
    def __init__(self, own: Iterable[Entry]) -> None:
        """An entry of the user's adds to a built-in one of the same name, and its aliases win."""
        entries = {entry.name: entry for entry in BUILT_IN}
        for entry in own:
            known = entries.pop(entry.name, entry)
            aliases = tuple(dict.fromkeys((*known.aliases, *entry.aliases)))
            entries[entry.name] = msgspec.structs.replace(entry, aliases=aliases, unit=entry.unit or known.unit)
        self._by_terms: dict[Terms, Entry] = {terms_of(n): entry for entry in entries.values() for n in entry.names}

    def entry(self, label: str) -> Entry | None:
        """Word order, plurals and "total" do not matter."""
        return self._by_terms.get(terms) if (terms := terms_of(label)) else None

    def entry_of(self, claim: Claim) -> Entry | None:
        entry = self.entry(claim.meaning.own_subject or "")
        return entry if entry and entry.fits_unit(claim.unit) else None


@lru_cache(maxsize=16)
def dictionary_with(own: tuple[Entry, ...] = ()) -> Dictionary:
    return Dictionary(own)
