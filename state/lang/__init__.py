"""Language packs. A language is one folder of TOML files here, and no code outside holds a word of any language.

Each file is a topic, such as `layout.toml`. The type of an entry says how it is read:

    links = "of to in_excess_of"              words, with "_" for a space inside one
    total = ['(?:sub-?)?totals?', 'sum']      regular expressions; {links} or {time.month} stands for another entry
    [durations]                               spellings: for each meaning, its words
    year = "year years yr"

`language.toml` says whether words stand apart (`spaced`), which other packs to read beside it (`borrows`), and how
its clauses name what they are about (`clauses`).
`common/` has the signs and symbols that belong to no language. An entry that a pack lacks matches nothing.
"""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import Any

from swarm.state.lang.forms import with_traditional
from swarm.state.precompiled import compiled, read_toml

_ROOT = Path(__file__).parent
COMMON = "common"
DEFAULT = "en"
UNKNOWN = "und"  # A language that has no pack. Its tables are read as if they were in the default one.
LANGUAGES = tuple(sorted(path.parent.name for path in _ROOT.glob("*/language.toml") if path.parent.name != COMMON))
LETTER = "a-zà-öø-ÿ"  # For use in a class, with case ignored.
_EDGE = f"(?!(?<=[{LETTER}])[{LETTER}])"
NOTHING = "(?!)"
_REFERENCE = compiled(r"(?<!\\)\{(?:([a-z_]+)\.)?([a-z][a-z_]*)\}")


def any_of(words: Iterable[str]) -> str:
    """A pattern for any one of these literal words, which prefers the longest."""
    ordered = sorted(set(words), key=lambda word: (-len(word), word))
    firsts = {word[:1] for word in ordered}
    if not ordered:
        return NOTHING
    if len(ordered) <= len(firsts) + 2 or "" in firsts or len({first.casefold() for first in firsts}) < len(firsts):
        return "(?:" + "|".join(map(re.escape, ordered)) + ")"
    # A search tries the alternatives one by one at each place, so those that start alike share their first character.
    endings: dict[str, list[str]] = {}
    for word in ordered:
        endings.setdefault(word[0], []).append(re.escape(word[1:]))
    return "(?:" + "|".join(f"{re.escape(first)}(?:{'|'.join(rest)})" for first, rest in endings.items()) + ")"


def _split(words: str) -> list[str]:
    return [word.replace("_", " ") for word in words.split()]


@cache
def entries(language: str, topic: str) -> dict[str, Any]:
    """One file of one pack, as it is written."""
    path = _ROOT / language / f"{topic}.toml"
    return read_toml(path) if path.is_file() else {}


def is_spaced(language: str) -> bool:
    return bool(entries(language, "language")["spaced"])


UNSPACED = next(language for language in LANGUAGES if not is_spaced(language))  # The one written in Chinese characters.


class Lexicon:
    """One topic in some languages. Where they spell different things alike, the first language wins."""

    def __init__(self, topic: str, languages: tuple[str, ...]) -> None:
        self.topic = topic
        self.languages = languages
        self._words: dict[str, frozenset[str]] = {}

    def words(self, key: str) -> frozenset[str]:
        """Of a list of words, or of all the spellings of a table. Chinese is in simplified characters."""
        if key not in self._words:
            self._words[key] = frozenset(word for _, entry in self._found(key) for word in _literals(entry))
        return self._words[key]

    def spellings(self, key: str) -> dict[str, str]:
        """The meaning of each spelling."""
        tables = [entry for _, entry in self._found(key)]
        return {word: name for table in reversed(tables) for name, words in table.items() for word in _split(words)}

    def groups(self, key: str) -> dict[str, list[str]]:
        """The spellings of each meaning, in the order in which they are written."""
        groups: dict[str, list[str]] = {}
        for _, table in self._found(key):
            for name, words in table.items():
                groups.setdefault(name, []).extend(_split(words))
        return groups

    def source(self, *keys: str) -> str:
        """A group that matches any of these entries, to build a larger pattern from. It has no word boundaries."""
        return self._joined(keys)

    def whole(self, *keys: str) -> str:
        """The same, but only as whole words in the languages that set words apart."""
        return self._joined(keys, f"(?<![{LETTER}])", f"(?![{LETTER}])")

    def unbroken(self, key: str) -> str:
        """As `whole`, but an entry that starts or ends with a space or a mark may do so beside a word."""
        return self._joined([key], _EDGE, _EDGE)

    def pattern(self, *keys: str) -> re.Pattern[str]:
        """`whole`, in any letter case."""
        return compiled(self.whole(*keys), re.IGNORECASE)

    def each(self, key: str) -> list[str]:
        """The regular expressions of an entry one by one, so that each may name its own groups."""
        return [_expanded(name, self.topic, source) for name, entry in self._found(key) for source in entry]

    def _joined(self, keys: Iterable[str], before: str = "", after: str = "") -> str:
        """Neighbours in languages that set words apart share their boundaries, which makes a search quicker."""
        found = [(is_spaced(name), _source(name, self.topic, key)) for key in keys for name, _ in self._found(key)]
        sources = []
        for spaced, run in groupby(found, key=lambda pair: pair[0]):
            joined = "|".join(source for _, source in run)
            sources.append(f"{before}(?:{joined}){after}" if spaced and before else joined)
        return "(?:" + "|".join(sources) + ")" if sources else NOTHING

    def _found(self, key: str) -> Iterator[tuple[str, Any]]:
        found = [(name, entries(name, self.topic)[key]) for name in self.languages if key in entries(name, self.topic)]
        if not found and not any(key in entries(name, self.topic) for name in (*LANGUAGES, COMMON)):
            raise KeyError(f"No language pack has {key!r} in {self.topic}.toml")
        return iter(found)


@cache
def lexicon(topic: str, language: str | None = None) -> Lexicon:
    """In one language and those that it borrows from, or by default in all of them."""
    language = DEFAULT if language == UNKNOWN else language
    spoken = (language, *entries(language, "language")["borrows"]) if language else _by_rank()
    return Lexicon(topic, (*spoken, COMMON))


class Patterns:
    """A topic's entries as attributes, each compiled on first use. None of them starts or ends inside a word.

    A key that is a keyword of Python takes a last "_".
    """

    def __init__(self, words: Lexicon, flags: int) -> None:
        self.lexicon = words
        self._flags = flags

    def __getattr__(self, key: str) -> re.Pattern[str]:
        if key.startswith("_"):
            raise AttributeError(key)
        pattern = compiled(self.lexicon.unbroken(key.rstrip("_")), self._flags)
        setattr(self, key, pattern)
        return pattern


@cache
def patterns(topic: str, language: str | None = None, *, ignore_case: bool = True) -> Patterns:
    """In one language alone, or by default in all of them."""
    return Patterns(Lexicon(topic, (language, COMMON)) if language else lexicon(topic), re.IGNORECASE * ignore_case)


def _by_rank() -> tuple[str, ...]:
    """A language that others borrow from comes before them."""
    borrowed = [name for language in LANGUAGES for name in entries(language, "language")["borrows"]]
    return tuple(sorted(LANGUAGES, key=lambda language: -borrowed.count(language)))


def _literals(entry: str | dict[str, str]) -> list[str]:
    return _split(entry if isinstance(entry, str) else " ".join(entry.values()))


@cache
def _source(language: str, topic: str, key: str) -> str:
    entry = entries(language, topic).get(key)
    if entry is None:
        return _source(COMMON, topic, key) if language != COMMON else NOTHING
    if not isinstance(entry, list):
        return with_traditional(any_of(_literals(entry)))
    return _expanded(language, topic, "(?:" + "|".join(entry) + ")")


def _expanded(language: str, topic: str, source: str) -> str:
    def referred(found: re.Match[str]) -> str:
        return _source(language, found[1] or topic, found[2])

    return _REFERENCE.sub(referred, with_traditional(source))
