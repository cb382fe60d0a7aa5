"""Finds the companies or places that a question names, and the sources that are about them.

Names are cut out of the question in three passes: the entities that facts have, the places that bulletins speak of,
and whatever else looks like a name. One of the last kind that no source is about is a stranger, and gets no figures.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property, lru_cache

from msgspec import Struct

from swarm.roles.research.answers.synonyms import is_common
from swarm.roles.research.answers.terms import needed, offered
from swarm.roles.research.answers.vocabulary import PACK, UNSPACED_PACK
from swarm.state.document import Unit
from swarm.state.facts import Sighting, by_source
from swarm.state.lang import DEFAULT, Lexicon, any_of
from swarm.state.lang.forms import HAN, has_han
from swarm.state.text.labels import Terms
from swarm.state.text.normal_form import fold
from swarm.state.text.tokens import normalise, tokens

_OFTEN = 0.1  # A source that has a name in this share of its passages is about it.
_SELDOM = 0.03  # Of the figures.
_OPENING = 2  # Passages.
_NATION, _LEVELS = min(PACK.words("nation")), PACK.spellings("levels")
_FORMS, _HAN_FORMS = Lexicon("questions", (DEFAULT,)).source("name_ending"), UNSPACED_PACK.source("name_ending")
_STRANGERS = tuple(map(re.compile, PACK.each("strangers")))
_HAN_SUFFIX = re.compile(f"(?<=..){_HAN_FORMS}$")
_HAN_OURS = re.compile(
    any_of(word for key in ("idle", "no_name") for word in UNSPACED_PACK.words(key) if len(word) > 1)
)


class Owners(Struct, frozen=True):
    groups: tuple[tuple[str | None, list[Sighting]], ...]  # The figures of each company or place, and its name.
    strangers: tuple[str, ...]  # Names in the question that no source is about.
    tokens: Terms  # Of the owners' names, which a label may have too.
    rest: str  # The question without them.
    is_sure: bool  # No name was cut out that may be a product's, a region's or a stranger's.


class _Source:
    def __init__(self, name: str, sightings: list[Sighting], units: Mapping[str, Unit]) -> None:
        self.sightings = sightings
        self.name = normalise(name)
        self.entities = Counter(short_name(s.claim.entity) for s in sightings if s.claim.entity)
        commonest = self.entities.most_common(1)
        self.main = commonest[0][0] if commonest and commonest[0][1] >= _OFTEN * len(sightings) else None
        self._texts = [units[unit].text for unit in dict.fromkeys(s.unit for s in sightings) if unit in units]

    def is_named_after(self, name: str) -> bool:
        return name in self.name if has_han(name) else name in tokens(self.name)

    def places_in(self, question: str) -> list[str]:
        """A bulletin with no title still calls its place a city or a province somewhere, and names it often."""
        if self.main or (level := self.level) is None:
            return []
        place = re.compile(f"([{HAN}]{{2}}){level[1]}(?!{PACK.source('after_no_place')})")
        before = {found[1] for text in self._texts for found in place.finditer(text)}
        names = sorted(name for name in before if name in question and not _HAN_OURS.search(name + level[1]))
        return [name for name in names if level != _NATION and self.is_about(name)]

    @cached_property
    def level(self) -> str | None:
        counts = {level: sum(level in text for text in self._texts) for level in _LEVELS.values()}
        return max(counts, key=counts.__getitem__) if any(counts.values()) else None

    def is_surely_about(self, name: str, *, owns: bool) -> bool:
        """`owns` says that the question speaks of it as of a company."""
        opens = has_han(name) and any(name in text for text in self._texts[:_OPENING])
        return (
            name == self.main
            or self.is_named_after(name)
            or opens
            or (owns and not has_han(name) and self.is_about(name))
        )

    def is_about(self, name: str) -> bool:
        if name == self.main or self.is_named_after(name):
            return True
        said = _pattern(name)
        count = sum(said.search(text) is not None for text in self._texts)
        return count > 0 and count >= (2 * _OFTEN if self.main else _OFTEN / 2) * len(self._texts)


class Directory:
    """Whom the sources are about."""

    def __init__(self, sightings: Sequence[Sighting], units: Mapping[str, Unit], names: Mapping[str, str]) -> None:
        self.sources = [_Source(names.get(source, ""), found, units) for source, found in by_source(sightings).items()]
        rows = {(s.unit, s.claim.subject): s.claim.meaning for s in sightings}
        subjects = {row: meaning.own_subject or "" for row, meaning in rows.items()}
        self.subjects = Counter(subjects[s.unit, s.claim.subject] for s in sightings)
        self.labels = frozenset().union(*map(offered, self.subjects))
        self.entities = Counter(sighting.claim.entity for sighting in sightings if sighting.claim.entity)

    def labelled(self, name: str) -> int:
        """How many figures have the name in their labels."""
        if not (terms := needed(name)) <= self.labels:
            return 0
        return sum(count for label, count in self.subjects.items() if terms <= offered(label))


def owners_of(question: str, directory: Directory) -> Owners:
    sources, labels, entities = _at_its_level(question, directory.sources), directory.labels, directory.entities
    rest = fold(question).text

    named: dict[str, str] = {}
    for entity in sorted(entities, key=len, reverse=True):
        short = short_name(entity)
        is_main = any(source.main == short for source in sources)
        if not (_pattern(entity).search(rest) or _pattern(short).search(rest)):
            continue
        if not is_main and directory.labelled(entity) > entities[entity]:
            continue  # A brand or a subsidiary, whose figures are rows of its owner's tables.
        for name in (entity, short) if is_main or not needed(short) <= labels else (entity,):
            if not is_common(name) and (said := _pattern(name).search(rest)):
                named.setdefault(short, said["name"])
                rest = _pattern(name).sub(" ", rest)
    for name in (name for source in sources for name in source.places_in(rest)):
        named.setdefault(name, name)
        rest = _pattern(name).sub(" ", rest)
    strangers, is_sure = [], True
    for name in _names_in(rest):
        short, in_labels = short_name(name), needed(_HAN_SUFFIX.sub("", name)) <= labels
        # A title may name a drug or a country, which its labels then have often.
        is_rare = directory.labelled(name) <= _SELDOM * directory.subjects.total() or _owns(name, rest)
        if not in_labels or (is_rare and any(source.is_named_after(short) for source in sources)):
            if any(source.is_about(short) for source in sources):
                named.setdefault(short, name)
                is_sure &= any(source.is_surely_about(short, owns=_owns(name, rest)) for source in sources)
            elif not named or _owns(name, rest) or has_han(name) or _is_paired(name, rest):
                strangers.append(name)
            else:
                continue
            rest = _pattern(name).sub(" ", rest)

    terms = frozenset().union(*map(offered, (*named, *(source.main or "" for source in sources))))
    if named:
        groups = [(said, _figures_of(short, sources)) for short, said in named.items()]
        if _NATION in question:
            national = (s for s in sources if s.level == _NATION and not s.main)
            groups.append((_NATION, [sighting for source in national for sighting in source.sightings]))
    else:
        # Sources that name nobody may well be about the stranger.
        is_anothers = any(source.main or source.level for source in sources)
        groups = [] if strangers and is_anothers else _by_owner(sources)
    return Owners(tuple(groups), tuple(strangers), terms, rest, is_sure and not strangers)


def _at_its_level(question: str, sources: list[_Source]) -> list[_Source]:
    """A city's figure does not answer for the country, unless the question sets the two side by side."""
    asked = {level for word, level in _LEVELS.items() if word in question}
    if not asked:
        return sources
    names = [short_name(name) for name in _names_in(question)]
    return [
        source
        for source in sources
        if source.level in (None, *asked)
        or source.places_in(question)
        or (source.main and source.main in question)
        or any(map(source.is_about, names))
    ]


def _figures_of(name: str, sources: list[_Source]) -> list[Sighting]:
    about = [source for source in sources if source.is_about(name)]
    if about and all(source in about for source in sources if source.main):
        stems = {word for source in about for word in tokens(source.name)}
        about += [s for s in sources if s not in about and (any(s.main for s in about) or s.name in stems)]
    return [
        sighting
        for source in sources
        for is_about in [source in about]
        for sighting in source.sightings
        if (entity := sighting.claim.entity and short_name(sighting.claim.entity)) == name
        or (is_about and (entity is None or (entity == source.main and name not in source.entities)))
    ]


def _by_owner(sources: list[_Source]) -> list[tuple[str, list[Sighting]]]:
    mains = {source.main for source in sources} - {None}
    groups: defaultdict[str | None, list[Sighting]] = defaultdict(list)
    for source in sources:
        groups[source.main if len(mains) > 1 else None] += source.sightings
    return [("", figures) for figures in groups.values()]


def _names_in(question: str) -> Iterator[str]:
    found = [said["name"] for pattern in _STRANGERS for said in pattern.finditer(question)]
    names = []
    for name in found:
        words = name.split()
        while words and is_common(words[0]):
            del words[0]
        if words and not re.search("[0-9]", name) and not _HAN_OURS.search(name) and not is_common(" ".join(words)):
            names.append(" ".join(words))
    return iter(dict.fromkeys(names))


def _owns(name: str, rest: str) -> bool:
    said = re.escape(name)
    if has_han(name):
        return rest.startswith(name)
    return re.search(rf"{said}{_FORMS}'|{PACK.whole('before_an_owner')} {said}", rest) is not None


def _is_paired(name: str, rest: str) -> bool:
    """With a name that has been cut out."""
    joint = PACK.source("pairing")
    return re.search(rf"  {joint} {re.escape(name)}|{re.escape(name)} {joint}  ", rest) is not None


@lru_cache(maxsize=1024)
def short_name(entity: str) -> str:
    """What a name is known by: "Northwind" for "Northwind Traders"."""
    name = normalise(entity)
    if has_han(name):
        return _HAN_SUFFIX.sub("", name)
    first = name.partition(" ")[0]
    return name if len(first) < 3 or is_common(first) else first


def _pattern(name: str) -> re.Pattern[str]:
    if has_han(name):
        return re.compile(rf"(?P<name>{re.escape(name)}){_HAN_FORMS}?")
    return re.compile(rf"(?<![A-Za-z])(?P<name>{re.escape(name)}){_FORMS}(?:'s?)?(?![A-Za-z])", re.IGNORECASE)
