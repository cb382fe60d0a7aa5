"""Ranks the key facts of a report that has no question."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import chain, islice, zip_longest

from swarm.state.dictionary import Dictionary
from swarm.state.facts import Fact
from swarm.state.lang import lexicon
from swarm.state.precompiled import compiled
from swarm.state.text.labels import stems, terms_of
from swarm.state.text.tokens import normalise

FACTS_PER_SUBJECT = 2
_TRUST = {"high": 2.0, "medium": 0.5, "low": -2.0}
_VAGUE = stems(lexicon("summaries").words("vague") | lexicon("clauses").words("bases"))
# A part that is only a figure, a sentence with words left out, or letters that were set apart.
_GARBLED = compiled(r"(?:^|: )[^\w\s]*(?!\d{4}\b)\d[\d.,]*[^\w\s]*(?:$|:| \()|…|(?:\b[A-Za-z] ){4}")


def key_facts(facts: Sequence[Fact], most: int, dictionary: Dictionary) -> list[Fact]:
    """The best first, with the sources taking turns. `facts` is in reading order.

    Authors put what matters first, and repeat it: the same figure in several places, and the same subject for
    several periods. A measure that the dictionary knows matters too.
    """
    by_source: defaultdict[str, list[Fact]] = defaultdict(list)
    for fact in facts:
        by_source[fact.evidence[0].source].append(fact)
    turns = chain.from_iterable(zip_longest(*(_ranked(group, most, dictionary) for group in by_source.values())))
    return list(islice(filter(None, turns), most))


def has_usable_label(fact: Fact) -> bool:
    """Whether a reader could tell from the label alone what the figure counts."""
    subject, measure = fact.subject or "", fact.meaning.measure
    is_named = bool(measure and terms_of(measure.text) and terms_of(subject) - _VAGUE)
    return is_named and fact.confidence != "low" and not _GARBLED.search(subject)


def _ranked(facts: list[Fact], most: int, dictionary: Dictionary) -> list[Fact]:
    subjects = {fact.id: normalise(fact.meaning.own_subject or "") for fact in facts}
    mentions = Counter(subjects.values())
    dated = {fact.id: when.year for fact in facts if (when := fact.meaning.stated_period)}
    years = Counter(dated.values())
    # The year that the source is about: the latest with a fair share of its facts, which leaves out forecasts.
    main_year = max((year for year, count in years.items() if count * 8 >= years.total()), default=None)

    def score(position: int, fact: Fact) -> float:
        if not subjects[fact.id]:
            return -10.0
        return (
            _TRUST[fact.confidence]
            + 1.5 * math.log2(min(len(fact.evidence), 6))
            + 0.5 * math.log2(min(mentions[subjects[fact.id]], 8))
            + 2.0 * (1 - position / len(facts)) ** 4
            + (0 if fact.id not in dated else 2.5 if dated[fact.id] == main_year else 1)
            + (0 if fact.unit is None else 0.25 if fact.unit == "%" else 1)
            + 1.5 * bool(dictionary.entry(subjects[fact.id]))
            - 3 * (not fact.value)
            - len(subjects[fact.id]) / 40
        )

    chosen: list[Fact] = []
    shown: Counter[str] = Counter()
    for _, fact in sorted(enumerate(facts), key=lambda pair: -score(*pair)):
        if len(chosen) == most:
            break
        subject = subjects[fact.id] or fact.id
        shown[subject] += 1
        if shown[subject] <= FACTS_PER_SUBJECT:
            chosen.append(fact)
    return chosen
