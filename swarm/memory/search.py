"""Which entries a question is about.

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
from swarm.state.text.folding import HAN, any_of, han_pairs, has_han, listed
from swarm.state.text.labels import Terms, terms_of
from swarm.state.text.quantities.english import FUNCTION_WORDS, MONTHS

LONGEST_QUESTION = 2000
_ASKING = listed("""how why many much please tell give show list find compare describe explain summarize summarise
    report reported according me q h fy quarter quarterly annual latest last""")
_HAN_ASKING = re.compile(
    any_of(listed("请问 请 比较 是多少 有多少 为多少 多少 是什么 什么 如何 怎样 哪些 吗 呢 了 是 年度"))
)
_HAN_DATE = re.compile(r"(?<=\d) ?[年月日]|第?[一二三四1-4]季度|[上下]半年")
_HAN_BREAK = re.compile(f"{_HAN_DATE.pattern}|{_HAN_ASKING.pattern}|[,;，。、；：？]")
_NO_TOPIC = terms_of(" ".join((*FUNCTION_WORDS, *_ASKING, *MONTHS))) | {"the", "an"}
_POSSESSIVE = re.compile(r"['’]s\b")
_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)")
_OPEN_ENDED = re.compile(r"\b(?:since|after|before|until|latest|now|today)\b|以来|[之以][前后]|至今", re.IGNORECASE)
_NAME = re.compile(rf"\b[A-Z][\w&'’-]*(?: [A-Z][\w&'’-]*)*|^[{HAN}]{{2,12}}?(?=公司|集团|的|在|,| ?\d{{4}})")


@dataclass(frozen=True)
class Label:
    """One way to find an entry."""

    key: str
    entry: Entry
    text: str
    entity: str | None = None
    period: str | None = None
    is_field: bool = False  # The words of an earlier question, not of the source.
    is_alias: bool = False  # Another name for the source's label, from the field dictionary.


def words(text: str) -> list[str]:
    """Those that can name a topic, in no order. Chinese has no spaces, so each two characters in a row count as one."""
    text = _POSSESSIVE.sub("", text)
    parts = _HAN_BREAK.split(text) if has_han(text) else [text]
    terms = Terms().union(*map(terms_of, parts)) - _NO_TOPIC
    pairs = (pair for term in terms if has_han(term) for pair in han_pairs(term))
    return [*(term for term in terms if term.isalpha() and not has_han(term)), *pairs]


def labels_of(entries: Mapping[str, Entry]) -> Iterator[Label]:
    for key, entry in entries.items():
        if isinstance(entry, Trusted):
            yield from (Label(key, entry, topic) for topic in entry.topics)
        elif isinstance(entry, Passage):
            for known in entry.facts:
                entity, period = known.fact.entity, known.fact.period
                yield Label(key, entry, known.label, entity, period)
                yield from (Label(key, entry, field, entity, period, is_field=True) for field in known.fields)
                measure = dictionary_with().entry(known.label)
                for name in measure.names if measure and measure.fits_unit(known.fact.unit) else ():
                    yield Label(key, entry, name, entity, period, is_alias=True)


class Search:
    def __init__(self, question: str, entries: Mapping[str, Entry]) -> None:
        self._question = question[:LONGEST_QUESTION]
        self._years = [int(year) for year in _YEAR.findall(self._question)]
        self.labels = list(labels_of(entries))
        self._words = {text: Terms(words(text)) for text in {label.text for label in self.labels}}
        self._contexts: dict[str, Terms] = {}

    def by_words(self) -> list[Label]:
        """Best first."""
        asked = Terms(words(self._question))
        if not asked:
            return []
        with closing(sqlite3.connect(":memory:")) as index:
            index.execute("CREATE VIRTUAL TABLE labels USING fts5(words, tokenize = ascii)")
            rows = (
                (n, " ".join((*self._words[label.text], *words(label.entity or ""), (label.period or "")[:4])))
                for n, label in enumerate(self.labels)
            )
            index.executemany("INSERT INTO labels (rowid, words) VALUES (?, ?)", rows)
            query = " OR ".join(f'"{word}"' for word in (*asked, *self._years))  # Only letters, or digits.
            found = index.execute("SELECT rowid FROM labels(?) ORDER BY rank, rowid DESC", [query]).fetchall()
        named = {word for name in self._names for word in words(name)}
        return [label for (n,) in found if self._shares(label := self.labels[n], asked, named) and self.fits(label)]

    def fits(self, label: Label) -> bool:
        """Whether it is about the name and the years that the question gives. A change needs the year before too."""
        year = (label.period or "")[:4]
        is_dated = self._years and year.isdigit() and not _OPEN_ENDED.search(self._question)
        if is_dated and not min(self._years) - 1 <= int(year) <= max(self._years):
            return False
        return not self._names or any(
            _head(name) <= self._context(label) | Terms(words(label.entity or "")) for name in self._names
        )

    @cached_property
    def topic(self) -> str:
        """The question without its names and years, which would make any two facts of one company and year alike."""
        topic = _YEAR.sub("", _HAN_DATE.sub("", self._question))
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

    def _shares(self, label: Label, asked: Terms, named: set[str]) -> bool:
        about = named.union(words(label.entity or ""))
        own, topic = self._words[label.text] - about, asked - about
        if not topic and not label.is_field:  # The question is about a name and nothing narrower.
            return bool(asked & (self._context(label) | Terms(words(label.entity or ""))))
        if label.is_alias:
            return bool(own) and own <= topic
        return 2 * len(own & topic) > min(len(own), len(topic))

    def _context(self, label: Label) -> Terms:
        if label.key not in self._contexts:
            entry, texts = label.entry, list[str | None](label.entry.labels)
            if isinstance(entry, Passage):
                texts += [entry.source.name, entry.source.title, entry.excerpt.unit.text]
                texts += [text for known in entry.facts for text in (known.fact.unit, *known.fields)]
            self._contexts[label.key] = Terms(words(" , ".join(filter(None, texts))))
        return self._contexts[label.key]


def _head(name: str) -> Terms:
    """Names are told apart by how they start: many end in Holdings or 科技."""
    return Terms(words(name[:2] if has_han(name) else name.split()[0]))
