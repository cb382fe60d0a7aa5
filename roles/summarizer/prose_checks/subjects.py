"""Checks that the words around a figure name its own fact's subject."""

from collections.abc import Iterable, Sequence
from functools import lru_cache

from swarm.roles.summarizer.prose_checks import words
from swarm.roles.summarizer.prose_checks.parser import ParsedSentence
from swarm.state.document import Span
from swarm.state.facts import Fact
from swarm.state.lang import any_of
from swarm.state.lang.forms import has_han
from swarm.state.precompiled import compiled
from swarm.state.text.labels import Terms, synonym
from swarm.state.text.normal_form import fold
from swarm.state.text.tokens import pairs, stem, tokens

_WEAK_WORDS = words.PACK.words("weak")
WEAK = frozenset(map(stem, _WEAK_WORDS))
_ALIKE = words.PACK.spellings("alike")
HAN_ALIKE = {short: full for short, full in _ALIKE.items() if has_han(short)}
_RIVALS = [frozenset(map(stem, group)) for group in words.PACK.groups("rivals").values()]
# Single characters are parts of too many names to be taken out of one.
_HAN_FILLER = compiled(any_of(word for word in words.FILLER | _WEAK_WORDS if has_han(word) and len(word) > 1))
_ONLY_FILLER = compiled(any_of(word for word in words.FILLER if has_han(word)) + "+")
_ACRONYM = compiled(r"(?<![A-Za-z])[A-Z][A-Z&]{1,5}(?![A-Za-z])")
_AFTER_AN_ASIDE, _OF, _GOES_ON = map(words.anywhere, ("after_an_aside", "base_after", "name_goes_on"))
_BASE_BEFORE = min(words.PACK.words("base_before"))


@lru_cache(maxsize=4096)
def terms(text: str) -> Terms:
    """Stems, with one for each group of synonyms, and every pair of neighbouring Chinese characters."""
    text = fold(text).text
    for short, full in HAN_ALIKE.items():
        text = text.replace(short, full)
    found: set[str] = set()
    for token in (token for part in _HAN_FILLER.split(text) for token in tokens(part) if token.isalnum()):
        if has_han(token):
            found.update(() if _ONLY_FILLER.fullmatch(token) else pairs(token))
        elif token not in words.FILLER:
            is_rival = any(stem(token) in group for group in _RIVALS)
            found.add(stem(token if is_rival else _ALIKE.get(token) or synonym(token)))
    return frozenset({term for term in found if len(term) > 1 or not has_han(term)} or found)


def with_initials(text: str) -> list[str]:
    """The words that an acronym of it has a letter for."""
    return [word for word in tokens(text) if word not in words.PACK.words("without_initial")]


def name_of(fact: Fact) -> Terms:
    """What a sentence must say to be about this fact."""
    label = (fact.meaning.own_subject or "") if fact.value is not None else fact.statement or ""
    return terms(label) - WEAK or terms(label) or frozenset(tokens(label))


def same_subject(a: Fact, b: Fact) -> bool:
    captions = [terms(" ".join(fact.meaning.texts("caption"))) for fact in (a, b)]
    if all(captions) and captions[0] != captions[1]:
        return False
    return (name_of(a), a.unit) == (name_of(b), b.unit) and (a.entity == b.entity or not (a.entity and b.entity))


class Subjects:
    def __init__(self, reading: ParsedSentence, cited: Sequence[Fact], known: Iterable[Terms]) -> None:
        self._reading, self._cited = reading, cited
        self._said = self._terms(0, len(reading.text))
        self._names = {name_of(fact) for fact in cited if fact.value is not None}
        self._names |= {name for name in known if name <= self._said}

    def is_named(self, fact: Fact) -> bool:
        name = name_of(fact)
        shared = len(name & self._said)
        return shared >= min(2, len(name)) if fact.value is None else len(name) < 2 * shared

    def is_about(self, at: int, fact: Fact) -> bool:
        """Whether the figure or word at this offset is said of the fact."""
        own, near = name_of(fact), self._near(at)
        if not self.is_named(fact) or not own & near:
            return False
        label = terms(fact.subject or "")
        # A name may be shortened, but other words in place of the missing ones make it another name.
        others = (near | self._joined(at)) - terms(f"{fact.entity} {fact.subject} {fact.basis}") - WEAK
        if others and not own <= self._said:
            return False
        if any(label & group and near & group and not label & near & group for group in _RIVALS):
            return False
        return not any(
            own & near < other & near or (own & near == other and not own <= near) for other in self._names - {own}
        )

    def is_joint(self, figure: Span, facts: Sequence[Fact], *, is_share: bool) -> bool:
        """Whether a sum, a gap or a share is said of all its facts, and a share's base is the last of them."""
        reading, clause = self._reading, self._reading.clause(figure.start)
        base, parts = name_of(facts[-1]), frozenset[str]().union(*map(name_of, facts[:-1]))
        if not is_share:
            is_gap = words.DIRECTION.search(reading.bare, figure.end, clause.end)  # "5 higher than the other"
            said = self._said if is_gap else self._terms(0, clause.end)
            return all(len(name) < 2 * len(name & said) for name in map(name_of, facts))
        is_total = any(
            word in reading.plain and word in (facts[-1].subject or "").lower() for word in words.PACK.words("total")
        )
        if not all(map(self.is_named, facts[:-1] if is_total else facts)):  # It may be called just "the total".
            return False
        if _OF.match(reading.text, figure.end):
            of = self._terms(figure.end, clause.end)
        elif (start := reading.text.rfind(_BASE_BEFORE, 0, figure.start)) >= 0:
            of = self._terms(start + 1, figure.start)
        else:
            return self.position(facts[0], facts[-1]) <= self.position(facts[-1], facts[0])
        return not of & (parts - base) and (is_total or not base - parts or bool(of & (base - parts)))

    def position(self, fact: Fact, other: Fact) -> int:
        """Where the sentence first says something that tells this fact from the other."""
        own = (name_of(fact) | terms(fact.entity or "")) - name_of(other) - terms(other.entity or "")
        ends = range(1, len(self._reading.text) + 1)
        return next((end for end in ends if own & self._terms(max(0, end - 24), end)), len(ends))

    def _joined(self, at: int) -> Terms:
        """The words before the "and" of a name such as "sales and marketing"."""
        reading, start = self._reading, self._reading.clause(at).start
        if not start or not _GOES_ON.match(reading.text, start):
            return frozenset()
        before = reading.clause(start - 1).start
        return (
            frozenset() if any(before <= span.start < start for span in reading.values) else self._terms(before, start)
        )

    def _near(self, at: int) -> Terms:
        """The words of its clause, or of the last one before it that has a subject."""
        reading, known = self._reading, frozenset[str]().union(*self._names)
        starts = [figure.span.start for figure in reading.figures]
        if words.RESPECTIVELY.search(reading.text) and at in starts:
            listed = [near for c in reading.clauses if (near := self._terms(c.start, min(c.end, starts[0]))) & known]
            if len(listed) == len(starts):
                return listed[starts.index(at)]
        clause = reading.clause(at)
        near = self._terms(clause.start, clause.end)
        if near & known or self._terms(clause.start, at):
            return near
        earlier = [self._terms(c.start, c.end) for c in reading.clauses if c.end <= clause.start]
        if _AFTER_AN_ASIDE.match(reading.text, clause.start) and len(earlier) > 1:
            earlier.pop()
        return next(filter(None, reversed(earlier)), near)

    def _terms(self, start: int, end: int) -> Terms:
        text = Span(start, end).of(self._reading.plain)
        found = terms(text)
        for acronym in _ACRONYM.findall(text):
            for fact in self._cited:
                spelled = with_initials(fact.subject or "")
                letters = acronym.replace("&", "").lower()
                if (first := "".join(word[0] for word in spelled).find(letters)) >= 0:
                    found |= terms(" ".join(spelled[first : first + len(letters)]))
        return found
