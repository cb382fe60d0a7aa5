"""Checks direction words such as "rose" and "lower"."""

from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from itertools import combinations

from swarm.roles.summarizer.prose_checks import words
from swarm.roles.summarizer.prose_checks.figures import change_of, ways_in
from swarm.roles.summarizer.prose_checks.moves import change_way
from swarm.roles.summarizer.prose_checks.parser import ParsedSentence, Unsupported
from swarm.roles.summarizer.prose_checks.subjects import Subjects, same_subject
from swarm.roles.summarizer.prose_checks.times import are_alike, meant
from swarm.state.facts import Fact

MAX_FLAT = Decimal("0.01")  # What moved by less may be called flat.


def check_directions(
    reading: ParsedSentence, subjects: Subjects, cited: Sequence[Fact], stated: Mapping[int, Fact], gaps: Sequence[int]
) -> None:
    """`stated` has the fact of the figure at each offset, and `gaps` the offsets of differences between subjects."""
    numbers = [fact for fact in cited if fact.value is not None]
    changes = [(figure.span, way) for figure in reading.figures if (way := change_way(reading.text, figure.span))]
    for span, way in changes:
        if span.start in gaps and set(_between_subjects(subjects, numbers)) != {way}:
            raise Unsupported("the facts differ the other way")
    for found in words.DIRECTION.finditer(reading.bare):
        word, at = found[0].lower(), found.start()
        if word not in words.WAYS:
            continue
        way, clause = words.WAYS[word], reading.clause(at)
        if any(way == its and reading.clause(span.start) == clause for span, its in changes):
            continue  # It gave a figure its sign, which has been checked.
        own = [fact for fact in numbers if subjects.is_about(at, fact)]
        is_comparison = word in words.HIGHER | words.LOWER
        shown = set(_from_baseline(reading, stated, own, way))
        if not (is_comparison and shown):
            backwards = is_comparison and _looks_back_from_the_later(reading)
            shown |= {-its if backwards else its for its in _over_time(reading, own, way)}
        if is_comparison and not shown:
            shown = set(_between_subjects(subjects, numbers))
        if not shown:  # The source may say so itself.
            quotes = [fact.evidence[0].quote for fact in own] + [f.evidence[0].quote for f in cited if f.value is None]
            shown = {way} if any(ways_in(quote) == {way} for quote in quotes) else set()
        if shown != {way}:
            raise Unsupported(f'the cited facts do not show "{word}"')


def _from_baseline(reading: ParsedSentence, stated: Mapping[int, Fact], own: Sequence[Fact], way: int) -> Iterator[int]:
    levels = [(reading.clause(at).is_baseline, f) for at, f in stated.items() if f in own and change_of(f) is None]
    for is_baseline, old in levels:
        yield from (_way(reading, old, new, way) for also, new in levels if is_baseline and not also)


def _over_time(reading: ParsedSentence, own: Sequence[Fact], way: int) -> Iterator[int]:
    levels = sorted((fact for fact in own if fact.period and change_of(fact) is None), key=lambda f: f.period or "")
    for old, new in combinations(levels, 2):
        if same_subject(old, new) and are_alike(old, new) and old.period != new.period:
            yield _way(reading, old, new, way)
    yield from (int(change.compare(0)) for fact in own if (change := change_of(fact)) is not None)


def _looks_back_from_the_later(reading: ParsedSentence) -> bool:
    """As in "higher in 2022 than in 2023"."""
    named = {reading.clause(time.span.start).is_baseline: when for time in reading.times if (when := meant(time))}
    return len(named) == 2 and named[True] > named[False]


def _between_subjects(subjects: Subjects, facts: Sequence[Fact]) -> Iterator[int]:
    """The one that is named first is the one that is higher or lower."""
    for a, b in combinations(facts, 2):
        if a.value is not None and b.value is not None and a.unit == b.unit and not same_subject(a, b):
            yield int(a.value.compare(b.value)) * (1 if subjects.position(a, b) < subjects.position(b, a) else -1)


def _way(reading: ParsedSentence, old: Fact, new: Fact, said: int) -> int:
    before, after = old.value or Decimal(), new.value or Decimal()
    if max(before, after) < 0 and words.LOSS.search(reading.plain):  # A loss grows as it gets more negative.
        before, after = -before, -after
    return 0 if not said and abs(after - before) <= abs(before) * MAX_FLAT else int(after.compare(before))
