"""Generates the table candidates for each number of a sentence, with their features."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence

from swarm.roles.aligner.linker import features
from swarm.roles.aligner.linker.features import Surroundings
from swarm.roles.aligner.linker.line_index import LineIndex, TableLine
from swarm.roles.aligner.linker.options import Option, Options, partners_in
from swarm.roles.aligner.linker.phrases import NumberPhrase
from swarm.state.facts import Sighting
from swarm.state.interval import significant_digits
from swarm.state.period import Period

_MAX_LINES = 6  # That are scored for one number, besides those that its value fits.
_COMPARED = ("telling_said", "telling_nearby", "label_around", "sentence_known")
_MAX_OPTIONS = 8  # Of one line.


class Cells:
    def __init__(self, lines: LineIndex, sightings: Sequence[Sighting]) -> None:
        self._lines, self._options, self._latest = lines, Options(lines), _latest(sightings)
        # By passage: each of its sentences so far, and a table that bears out one of its numbers.
        self._borne_out: defaultdict[tuple[str, str], set[tuple[int, tuple[str, str]]]] = defaultdict(set)

    def of(
        self, phrases: Sequence[NumberPhrase], sentence: Sequence[NumberPhrase], is_comparable: Callable[[str], bool]
    ) -> dict[NumberPhrase, list[Option]]:
        if not phrases:
            return {}
        first, lines = sentence[0], self._lines
        entries = set().union(*(phrase.entries for phrase in sentence))
        said = first.zones["sentence"].union(*(phrase.zones["subject"] for phrase in sentence))
        named = [line for line in lines.named(said, entries, first.index) if is_comparable(line.table[0])]
        partners = partners_in(named, said)
        found = {
            phrase: [option for line in named for option in self._options.of(phrase, line, partners.get(line, ()))]
            for phrase in sentence
            if phrase.is_figure
        }
        passage = self._borne_out[first.table]
        tables = Counter(table for index, table in passage if index < first.index)
        around = Surroundings(sentence, found, self._latest.get(first.source), tables)
        for table, fitting in around.fitting.items():
            if tables[table] < features.MAX_FITS and any(significant_digits(one.claim) > 2 for one, _ in fitting):
                passage.add((first.index, table))
        return {phrase: _described(phrase, found[phrase], around, lines) if found[phrase] else [] for phrase in phrases}


def _described(phrase: NumberPhrase, options: list[Option], around: Surroundings, lines: LineIndex) -> list[Option]:
    by_line: defaultdict[TableLine, list[Option]] = defaultdict(list)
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
        if place >= _MAX_LINES and not any(option.fits for option in by_line[line]):
            continue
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
        timely = sorted(by_line[line], key=lambda o: (-features.same_period(phrase.period, o.period), bool(o.other)))
        for count, option in enumerate(timely):
            option.is_shortlisted = place < _MAX_LINES and count < _MAX_OPTIONS
            if option.is_shortlisted or option.fits:
                option.features = own | named[line] | standing | features.of_option(phrase, option, around, lines)
                described.append(option)
    return described


def _timely(phrase: NumberPhrase, options: list[Option]) -> float:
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
