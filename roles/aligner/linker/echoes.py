"""Generates echoes, the numbers in other sentences that a number may repeat, with their features."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from itertools import takewhile
from math import log, log10
from operator import eq

from msgspec import Struct

from swarm.roles.aligner.linker import features
from swarm.roles.aligner.linker.features import Features
from swarm.roles.aligner.linker.options import NEAR
from swarm.roles.aligner.linker.phrases import NumberPhrase
from swarm.state.interval import Interval, may_be_equal, significant_digits
from swarm.state.text.labels import Terms

_NEAREST = 30  # Numbers on each side that are tried for one word, which keeps the work linear.
_MAX_ECHOES, _MAX_RIVALS = 3, 12
_MIN_LIKENESS = 0.35
_ZONES = ("clause", "own", "tail", "after", "head", "subject", "sentence", "scope", "earlier", "headings")
_AROUND = 40  # Characters.
_OWN = (
    *("is_change", "is_share", "is_rate", "digits", "bound", "confidence", "is_dated", "role", "place", "figures"),
    *("is_plan", "turn_before", "other_basis", "respectively", "clause_words", "tail_words", "selects"),
)


class Echo(Struct, eq=False):
    other: NumberPhrase
    features: Features
    fits: bool
    odds: float = 0.0  # That the two are one figure, whatever their values, as a logarithm.

    @property
    def value(self) -> Interval:
        """Without its sign."""
        return abs(Interval.of(self.other.claim))


class Echoes:
    def __init__(self, sentences: Sequence[list[NumberPhrase]]) -> None:
        self._sentence_of = {
            phrase: sentence
            for sentence in sentences
            for phrase in sentence
            if phrase.is_figure and phrase.claim.bound in (None, "about")
        }
        counts = Counter(word for said in {sentence[0].zones["sentence"] for sentence in sentences} for word in said)
        self._weights = {word: 1 / (1 + log(count)) for word, count in counts.items()}
        self._sizes = {phrase: abs(float(phrase.claim.value)) for phrase in self._sentence_of}
        self._totals = {phrase: self._weight(phrase.name) for phrase in self._sentence_of}
        self._by_word: defaultdict[tuple[str, str | None], list[NumberPhrase]] = defaultdict(list)
        for phrase in self._sentence_of:
            for word in phrase.name:
                self._by_word[word, phrase.claim.unit].append(phrase)
        self._own: dict[NumberPhrase, Features] = {}

    def of(
        self, phrase: NumberPhrase, sentence: Sequence[NumberPhrase], is_comparable: Callable[[str], bool]
    ) -> list[Echo]:
        alike = [pair for pair in self._alike(phrase, sentence) if is_comparable(pair[1].source)][:_MAX_RIVALS]
        return [self._echo(phrase, sentence, *pair, alike) for pair in alike[:_MAX_ECHOES]]

    def _weight(self, terms: Terms) -> float:
        return sum(self._weights.get(word, 1.0) for word in sorted(terms))

    def _likeness(self, first: Terms, second: Terms) -> float:
        """-1 if either has no words."""
        if not (first and second):
            return -1.0
        common = first & second
        return 1.0 if first == second else self._weight(common) / self._weight(first | second) if common else 0.0

    def _alike(self, phrase: NumberPhrase, sentence: Sequence[NumberPhrase]) -> list[tuple[float, NumberPhrase]]:
        """The best first."""
        shared: defaultdict[NumberPhrase, float] = defaultdict(float)
        for word in sorted(phrase.name):
            others, weight = self._by_word.get((word, phrase.claim.unit), []), self._weights.get(word, 1.0)
            at = bisect_left(others, phrase.index, key=lambda other: other.index)
            for other in others[max(0, at - _NEAREST) : at + _NEAREST]:
                shared[other] += weight
        size, total, found = abs(float(phrase.claim.value)), self._weight(phrase.name), []
        for other, weight in shared.items():
            likeness = 2 * weight / (total + self._totals[other])
            is_elsewhere = not sentence[0].index <= other.index <= sentence[-1].index
            if likeness >= _MIN_LIKENESS and is_elsewhere and 1 / NEAR < self._sizes[other] / size < NEAR:
                likeness += self._likeness(phrase.zones["sentence"], other.zones["sentence"]) / 2
                likeness += features.same_period(phrase.period, other.period) / 8 + _same_wording(phrase, other) / 200
                found.append((round(likeness + (phrase.is_change == other.is_change) / 4, 6), other))
        return sorted(found, key=lambda pair: (-pair[0], abs(pair[1].index - phrase.index)))

    def _of_phrase(self, phrase: NumberPhrase, sentence: Sequence[NumberPhrase], prefix: str = "") -> Features:
        if phrase not in self._own:
            self._own[phrase] = features.of_phrase(phrase, len(sentence))
        return {prefix + name: self._own[phrase][name] for name in _OWN}

    def _unsaid(self, phrase: NumberPhrase, other: NumberPhrase) -> float:
        told = other.zones
        return self._weight(phrase.zones["subject"] - told["sentence"] - told["headings"] - told["subject"])

    def _echo(
        self,
        phrase: NumberPhrase,
        ours: Sequence[NumberPhrase],
        likeness: float,
        other: NumberPhrase,
        alike: list[tuple[float, NumberPhrase]],
    ) -> Echo:
        a, b, theirs = phrase.claim, other.claim, self._sentence_of[other]
        matched = [(one, twin) for one in ours if one is not phrase and (twin := _twin(one, theirs))]
        rivals = [score for score, rival in alike if not may_be_equal(rival.claim, b)]
        said, told = phrase.zones["sentence"], other.zones["sentence"]
        seen: Features = {
            **self._of_phrase(phrase, ours),
            **self._of_phrase(other, theirs, "its_"),
            **{f"same_{zone}": self._likeness(phrase.zones[zone], other.zones[zone]) for zone in _ZONES},
            "likeness": likeness,
            "lead": likeness - rivals[0] if rivals else 2.0,
            "rivals": sum(score > likeness - 0.3 for score in rivals),
            "copies": len(alike) - len(rivals),
            "name_weight": self._weight(phrase.zones["subject"] & other.zones["subject"]),
            "name_unsaid": self._unsaid(phrase, other),
            "its_name_unsaid": self._unsaid(other, phrase),
            "proper_unsaid": len((phrase.zones["proper"] - told) | (other.zones["proper"] - said)),
            "words_unsaid": self._weight(said - told),
            "its_words_unsaid": self._weight(told - said),
            "same_entry": bool(phrase.entries & other.entries) - bool(phrase.entries ^ other.entries),
            "same_wording": _same_wording(phrase, other),
            "same_period": features.same_period(phrase.period, other.period),
            "same_years": (phrase.years <= other.years) + (phrase.years >= other.years),
            "same_kind": a.meaning.kind == b.meaning.kind,
            "same_basis": a.meaning.basis == b.meaning.basis,
            "same_bound": a.bound == b.bound,
            "same_role": phrase.link.role == other.link.role,
            "same_place": (phrase.place == other.place) + (phrase.place - phrase.run == other.place - other.run),
            "finer_by": abs(log10(a.step / b.step)),
            "same_passage": phrase.table == other.table,
            "is_next": ours[-1].index + 1 == theirs[0].index or theirs[-1].index + 1 == ours[0].index,
            "siblings_fit": sum(significant_digits(one.claim) for one, twin in matched if twin is not other),
            "siblings_in_step": sum(one.place - phrase.place == twin.place - other.place for one, twin in matched),
            "siblings_miss": min(len(ours), len(theirs)) - 1 - len(matched),
            "siblings_differ": (
                _units(ours, {phrase, *dict(matched)}) & _units(theirs, {other, *dict(matched).values()})
            ).total(),
            "is_taken": any(twin is other for _, twin in matched),
        }
        return Echo(other, seen, may_be_equal(a, b, signless=True))


def _twin(phrase: NumberPhrase, others: Sequence[NumberPhrase]) -> NumberPhrase | None:
    claim = phrase.claim
    return next((one for one in others if one.claim.unit == claim.unit and may_be_equal(one.claim, claim)), None)


def _units(sentence: Sequence[NumberPhrase], besides: set[NumberPhrase]) -> Counter[str | None]:
    return Counter(one.claim.unit for one in sentence if one.is_figure and one not in besides)


def _same_wording(a: NumberPhrase, b: NumberPhrase) -> int:
    """How many characters around the two are the same."""
    sides = (a.figure.before[::-1], b.figure.before[::-1]), (a.figure.after, b.figure.after)
    return sum(len(list(takewhile(bool, map(eq, ours[:_AROUND], theirs)))) for ours, theirs in sides)
