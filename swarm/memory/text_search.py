"""Full-text search of memory entries.

FTS5 finds and ranks the labels that share a word with the question. A shared word is not yet relevance, so a label
must also share most of its words or the question's, and be about the name and the years that the question gives.
"""

import re
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import cached_property

from swarm.memory.entries import Entry, Passage, Trusted
from swarm.state.dictionary import dictionary_with
from swarm.state.lang import UNSPACED, Lexicon, lexicon
from swarm.state.lang.forms import HAN, has_han
from swarm.state.period import Period
from swarm.state.text.labels import Terms, stems, terms_of
from swarm.state.text.times import find_periods, find_times
from swarm.state.text.tokens import FUNCTION_WORDS, pairs

MAX_QUESTION_LENGTH = 2000
_WORDS, _UNSPACED = lexicon("questions"), Lexicon("questions", (UNSPACED,))
_HAN_ASKING = re.compile(_UNSPACED.source("asking"))
_HAN_BREAK = re.compile(f"{_HAN_ASKING.pattern}|[,;，。、；：？]")
_NO_TOPIC = stems(
    w for w in FUNCTION_WORDS | _WORDS.words("asking") | lexicon("time").words("months") if not has_han(w)
)
_POSSESSIVE = re.compile(r"['’]s\b")
_OPEN_ENDED = _WORDS.pattern("open_ended")
_NAME = re.compile(
    rf"\b[A-Z][\w&'’-]*(?: [A-Z][\w&'’-]*)*|^[{HAN}]{{2,12}}?(?={_WORDS.source('after_a_name')}|,| ?\d{{4}})"
)


@dataclass(frozen=True)
class SearchKey:
    """One way to find an entry."""

    key: str
    entry: Entry
    text: str
    entity: str | None = None
    period: Period | None = None
    is_field: bool = False  # The words of an earlier question, not of the source.
    is_alias: bool = False  # Another name for the source's label, from the field dictionary.


def words(text: str) -> list[str]:
    """Those that can name a topic, in no order. Chinese has no spaces, so each two characters in a row count as one."""
    text = _POSSESSIVE.sub("", text)
    parts = _HAN_BREAK.split(_undated(text)) if has_han(text) else [text]
    terms = Terms().union(*map(terms_of, parts)) - _NO_TOPIC
    return [pair for term in terms if term.isalpha() for pair in pairs(term)]


def _undated(text: str) -> str:
    """Without its dates, quarters and halves."""
    for time in reversed(find_times(text)):
        if time.relation is None:
            text = f"{text[: time.span.start]} {text[time.span.end :]}"
    return text


def labels_of(entries: Mapping[str, Entry]) -> Iterator[SearchKey]:
    for key, entry in entries.items():
        if isinstance(entry, Trusted):
            yield from (SearchKey(key, entry, topic) for topic in entry.topics)
        elif isinstance(entry, Passage):
            for known in entry.facts:
                entity, period = known.fact.entity, known.fact.meaning.stated_period
                yield SearchKey(key, entry, known.label, entity, period)
                yield from (SearchKey(key, entry, field, entity, period, is_field=True) for field in known.fields)
                measure = dictionary_with().entry(known.fact.meaning.own_subject or known.label)
                for name in measure.names if measure and measure.fits_unit(known.fact.unit) else ():
                    yield SearchKey(key, entry, name, entity, period, is_alias=True)


class Search:
    def __init__(self, question: str, entries: Mapping[str, Entry]) -> None:
        self._question = question[:MAX_QUESTION_LENGTH]
        self._years = [period.year for _, period in find_periods(self._question)]
        self.labels = list(labels_of(entries))
        self._words = {text: Terms(words(text)) for text in {label.text for label in self.labels}}
        self._contexts: dict[str, Terms] = {}

    def by_words(self) -> list[SearchKey]:
        """Best first."""
        asked = Terms(words(self._question))
        if not asked:
            return []
        with closing(sqlite3.connect(":memory:")) as index:
            index.execute("CREATE VIRTUAL TABLE labels USING fts5(words, tokenize = ascii)")
            rows = (
                (
                    n,
                    " ".join(
                        (
                            *self._words[label.text],
                            *words(label.entity or ""),
                            str(label.period.year if label.period else ""),
                        )
                    ),
                )
                for n, label in enumerate(self.labels)
            )
            index.executemany("INSERT INTO labels (rowid, words) VALUES (?, ?)", rows)
            query = " OR ".join(f'"{word}"' for word in (*asked, *self._years))  # Only letters, or digits.
            found = index.execute("SELECT rowid FROM labels(?) ORDER BY rank, rowid DESC", [query]).fetchall()
        named = {word for name in self._names for word in words(name)}
        return [label for (n,) in found if self._shares(label := self.labels[n], asked, named) and self.fits(label)]

    def fits(self, label: SearchKey) -> bool:
        """Whether it is about the name and the years that the question gives. A change needs the year before too."""
        is_dated = self._years and not _OPEN_ENDED.search(self._question)
        if is_dated and label.period and not min(self._years) - 1 <= label.period.year <= max(self._years):
            return False
        return not self._names or any(
            _head(name) <= self._context(label) | Terms(words(label.entity or "")) for name in self._names
        )

    @cached_property
    def topic(self) -> str:
        """The question without its names and years, which would make any two facts of one company and year alike."""
        topic = _undated(self._question)
        for name in self._names:
            topic = topic.replace(name, "")
        kept = [word for word in _HAN_ASKING.sub("", topic).split() if words(word)]
        return " ".join(kept).strip("?？.。")

    @cached_property
    def _names(self) -> Sequence[str]:
        """What is written like a name, unless a source uses it as a label."""
        passages = (label for label in self.labels if isinstance(label.entry, Passage) and not label.is_field)
        subjects = {self._words[label.text] for label in passages}
        question = _HAN_ASKING.sub(",", self._question).lstrip(", ")
        names = (" ".join(word for word in name.split() if words(word)) for name in _NAME.findall(question))
        asked = Terms(words(question))
        used = {word for subject in subjects if 2 * len(subject & asked) > len(subject) for word in subject}
        return [name for name in names if name and not Terms(words(name)) <= used]

    def _shares(self, label: SearchKey, asked: Terms, named: set[str]) -> bool:
        about = named.union(words(label.entity or ""))
        own, topic = self._words[label.text] - about, asked - about
        if not topic and not label.is_field:  # The question is about a name and nothing narrower.
            return bool(asked & (self._context(label) | Terms(words(label.entity or ""))))
        if label.is_alias:
            return bool(own) and own <= topic
        return 2 * len(own & topic) > min(len(own), len(topic))

    def _context(self, label: SearchKey) -> Terms:
        if label.key not in self._contexts:
            entry, texts = label.entry, list[str | None](label.entry.labels)
            if isinstance(entry, Passage):
                texts += [entry.source.name, entry.source.title, entry.excerpt.unit.text]
                texts += [text for known in entry.facts for text in (known.fact.unit, *known.fields)]
            self._contexts[label.key] = Terms(words(" , ".join(filter(None, texts))))
        return self._contexts[label.key]


def _head(name: str) -> Terms:
    """Names are told apart by how they start: many end alike, as in "Holdings"."""
    return Terms(words(name[:2] if has_han(name) else name.split()[0]))
