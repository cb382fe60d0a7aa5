"""The linker: which cell of which table does a number in a sentence mean?

It links first and compares second. A number's own value only picks out the options that lie near it. Words, period and
the sentence's other numbers then rank those, so that a wrong number keeps its link.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from math import exp, log, prod

from swarm.roles.aligner.entities import entities_of_sources, same_entity
from swarm.roles.aligner.linker import features
from swarm.roles.aligner.linker.features import Features, Surroundings
from swarm.roles.aligner.linker.lines import Line, Lines
from swarm.roles.aligner.linker.options import Option, Options
from swarm.roles.aligner.linker.phrases import Phrase, phrases_in
from swarm.roles.aligner.linker.trees import fitted_trees
from swarm.state.dictionary import Dictionary
from swarm.state.facts import Sighting
from swarm.state.interval import significant_digits
from swarm.state.period import Period

_MAX_LINES = 6  # That are scored for one number, besides those that its value fits.
_COMPARED = ("telling_said", "telling_nearby", "label_around", "sentence_known")
_MAX_OPTIONS = 6  # Of one line.


@dataclass(slots=True)
class Scored:
    option: Option
    features: Features
    is_shortlisted: bool  # By its words alone. The others are here only because their value fits.


@dataclass(slots=True)
class Links:
    phrase: Phrase
    ranked: list[Scored]  # The likeliest first.

    @property
    def fitting(self) -> Scored | None:
        return next((one for one in self.ranked if one.option.fits), None)

    @property
    def odds(self) -> float:
        """The log odds that it repeats any of its options. Those with one value count once."""
        likeliest = {float(one.option.value.value): one.option.odds for one in reversed(self.ranked[:_MAX_LINES])}
        misses = prod(1 / (1 + exp(odds)) for odds in likeliest.values())
        return log((1 - misses + 1e-9) / misses)


def links_in(
    sightings: Sequence[Sighting], contexts: Mapping[str, tuple[str, ...]], dictionary: Dictionary
) -> Iterator[Links]:
    for links in candidates_in(sightings, contexts, dictionary):
        for one in links.ranked:
            one.option.odds = fitted_trees().score(one.features)
        links.ranked.sort(key=lambda one: -one.option.odds)
        yield links


def candidates_in(
    sightings: Sequence[Sighting], contexts: Mapping[str, tuple[str, ...]], dictionary: Dictionary
) -> Iterator[Links]:
    """Each number with its options, not yet scored."""
    in_prose = [sighting.cell is None for sighting in sightings]
    if all(in_prose) or not any(in_prose):
        return
    lines, entities, latest = Lines(sightings, contexts, dictionary), entities_of_sources(sightings), _latest(sightings)
    options, tables, unit = Options(lines), Counter[tuple[str, str]](), None
    for phrases in phrases_in(sightings, contexts, dictionary):
        first = phrases[0]
        tables, unit = tables if first.table == unit else Counter(), first.table
        entries = set().union(*(phrase.entries for phrase in phrases))
        said = first.zones["sentence"].union(*(phrase.zones["subject"] for phrase in phrases))
        entity = first.claim.entity or entities.get(first.source)
        named = [
            line
            for line in lines.named(said, entries, first.index)
            if line.table[0] == first.source or same_entity(entity, entities.get(line.table[0]))
        ]
        found = {
            phrase: [option for line in named for option in options.of(phrase, line)]
            for phrase in phrases
            if phrase.claim.value and phrase.claim.value_to is None
        }
        around = Surroundings(phrases, found, latest.get(first.source), tables)
        yield from (Links(phrase, _described(phrase, own, around, lines)) for phrase, own in found.items() if own)
        for table, fitting in around.fitting.items():
            tables[table] += any(significant_digits(phrase.claim) > 2 for phrase, _ in fitting)


def _described(phrase: Phrase, options: list[Option], around: Surroundings, lines: Lines) -> list[Scored]:
    by_line: defaultdict[Line, list[Option]] = defaultdict(list)
    for option in options:
        by_line[option.line].append(option)
    own = features.of_phrase(phrase, len(around.phrases))
    named = {line: features.of_line(phrase, line, lines) for line in by_line}
    ranks = {line: features.naming(found) + _timely(phrase, by_line[line]) for line, found in named.items()}
    ranked = sorted(by_line, key=lambda line: (-round(ranks[line], 1), abs(line.cells[0].index - phrase.index)))
    nearest = sorted(by_line, key=lambda line: abs(line.cells[0].index - phrase.index))
    best = {name: max(found[name] for found in named.values()) for name in _COMPARED}
    described = []
    for place, line in enumerate(ranked):
        sizes = set(line.sizes)
        rivals = [other for other in ranked[: 2 * _MAX_LINES] if sizes.isdisjoint(other.sizes)]
        standing = {
            "naming": ranks[line],
            "rank": place,
            "lead": ranks[line] - ranks[rivals[0]] if rivals else 3.0,
            "rivals": sum(ranks[other] > ranks[line] - 0.5 for other in rivals),
            "rivals_in_table": sum(ranks[other] > ranks[line] - 0.5 for other in rivals if other.table == line.table),
            "lead_in_table": min(
                (ranks[line] - ranks[other] for other in rivals if other.table == line.table), default=3
            ),
            **{f"{name}_behind": best[name] - named[line][name] for name in _COMPARED},
            "nearer_tables": len({other.table for other in nearest[: nearest.index(line)]} - {line.table}),
        }
        timely = sorted(by_line[line], key=lambda option: -features.same_period(phrase.period, option.period))
        for count, option in enumerate(timely):
            is_shortlisted = place < _MAX_LINES and count < _MAX_OPTIONS
            if is_shortlisted or option.fits:
                all_of = own | named[line] | standing | features.of_option(phrase, option, around, lines)
                described.append(Scored(option, all_of, is_shortlisted))
    return described


def _timely(phrase: Phrase, options: list[Option]) -> float:
    return max(features.same_period(phrase.period, option.period) for option in options) / 4


def _latest(sightings: Sequence[Sighting]) -> dict[str, Period]:
    """By source: the period that most of its tables end with."""
    last: dict[tuple[str, str], Period] = {}
    for sighting in sightings:
        if sighting.cell and (period := sighting.claim.meaning.period):
            table = sighting.evidence.source, sighting.unit
            last[table] = max(period, last.get(table, period), key=lambda one: one.end)
    counts = Counter((source, period.whole_year) for (source, _), period in last.items())
    return {source: period for (source, period), _ in sorted(counts.items(), key=lambda pair: (pair[1], pair[0]))}
