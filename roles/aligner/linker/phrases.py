"""Groups a sentence's numbers by noun phrase, and collects the words around each.

"Revenue rose 7% to $21 million from $20 million, driven by a $2 million rise in fees" has a run of three numbers that
hang on one name, and a run of one.
"""

from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import dataclass

from swarm.roles.aligner.figures import AlignerFigure
from swarm.roles.aligner.linker.words import listed, name_in, words_in
from swarm.roles.aligner.sentences import sentences_in
from swarm.roles.aligner.typos import has_scale
from swarm.state.dictionary import Dictionary
from swarm.state.facts import Sighting
from swarm.state.lang import patterns
from swarm.state.precompiled import compiled
from swarm.state.text.clauses import NumberLink, Sentence, SentenceFigure
from swarm.state.text.currencies import is_currency
from swarm.state.text.labels import Terms
from swarm.state.text.quantities import RATIO_UNITS

said = patterns("rows")

MAX_FIGURES = 24  # A sentence with more is a table that was not recognised.
_REACH, _LINK = 300, 14  # Characters.
_MARKS = compiled("[APDXUTBC]")
_ASIDE = compiled(r"\([^()]*\)")
_PROPER = compiled(r"(?<=[a-z,] )[A-Z][A-Za-z]+")
_PAUSE = compiled(r"(?<!\d),|,(?! ?\d)|[;:()，。]|\.(?!\d)")


@dataclass(slots=True, eq=False)
class NumberPhrase(AlignerFigure):
    figure: SentenceFigure
    link: NumberLink
    run: int  # The place in its sentence of the first number of its run.
    place: int
    clause: tuple[str, ...]  # The words that its run hangs on, in order.
    lead: str  # All that stands between its run and the number before, as patterns see it.
    tail: str  # What follows it, up to a pause.
    zones: dict[str, Terms]
    entries: set[str]  # The field dictionary's names for it.
    headings: tuple[str, ...]
    has_scale: bool
    years: frozenset[int]  # That its sentence names.
    compares: bool  # As in "5% more than".
    other_basis: bool  # Its own clause says "at constant currency" or the like.
    move: str = ""  # The word that says which way its run went.
    way: int = 0  # 1 or -1 if that word surely means up or down.

    @property
    def name(self) -> Terms:
        return self.zones["subject"] | self.zones["clause"] | self.zones["tail"]

    @property
    def is_figure(self) -> bool:
        """A small count, as in "three segments", equals too many cells by chance. "4.7% Notes" is a name."""
        claim = self.claim
        is_count = claim.step == 1 and claim.unit not in RATIO_UNITS and not is_currency(claim.unit)
        is_small = (abs(claim.value) < 10 or not any(map(str.isdigit, self.figure.text))) and claim.unit != "times"
        is_name = claim.unit == "%" and said.named_by_rate.match(self.figure.after)
        return bool(claim.value) and claim.value_to is None and not (is_count and is_small) and not is_name


def phrases_in(
    sightings: Sequence[Sighting], contexts: Mapping[str, tuple[str, ...]], dictionary: Dictionary, sources: Set[str]
) -> Iterator[list[NumberPhrase]]:
    """Sentence by sentence."""
    earlier: Terms = frozenset()
    unit = None
    for whole in sentences_in(sightings, sources):
        if not 0 < len(whole.figures) <= MAX_FIGURES:
            continue
        first = sightings[whole.figures[0].index]
        earlier, unit = earlier if first.unit == unit else frozenset(), first.unit
        found = list(_phrases(whole, sightings, contexts.get(unit, ()), earlier, dictionary))
        earlier = found[0].zones["sentence"]
        yield found


def _phrases(
    sentence: Sentence, sightings: Sequence[Sighting], headings: tuple[str, ...], earlier: Terms, dictionary: Dictionary
) -> Iterator[NumberPhrase]:
    figures = sentence.figures
    gaps = [_MARKS.sub(" ", text[-_REACH:]) for text in (*(f.before for f in figures), figures[-1].after[:_REACH])]
    names = [name_in(gap) for gap in gaps]
    # A number may be part of a name, as in "aged 25 to 34".
    whole = name_in(*gaps, *(figure.text for figure in figures if figure.claim.step == 1 and not figure.claim.unit))
    times = (time for figure in figures for time in (*figure.times_before, *figure.times_after))
    years = frozenset(time.period.year for time in times if time.period)
    quote = sightings[figures[0].index].evidence.quote[: MAX_FIGURES * _REACH]
    proper, narrowing = name_in(*_PROPER.findall(quote)), name_in(*said.narrowing.findall(quote))
    run, move = 0, ""
    for place, (figure, link) in enumerate(zip(figures, sentence.links, strict=True)):
        resumes = link.is_exact or (_resumes(link) and not said.turns.search(gaps[place][-_LINK:]))
        if place and (names[place] or said.turns.search(gaps[place])) and not resumes:
            run, move = place, ""
        move = link.move or move
        meaning, clause = figure.claim.meaning, _clause(gaps[run])
        if not run and said.fronted.fullmatch(gaps[0].strip()) and gaps[1].startswith(","):
            clause = said.clause_end.split(gaps[1])[0]  # "At $5 million, net income set a record."
        tail = _PAUSE.split(figure.after[:_REACH], maxsplit=1)[0]
        tail = said.reasons.split(tail, maxsplit=1)[0]
        zones = {
            "clause": frozenset(words_in(clause)),
            "lead": names[run],
            "own": names[place],
            "tail": name_in(_MARKS.sub(" ", tail)),
            "after": names[place + 1],
            "head": name_in(_clause(gaps[0])),
            "before": frozenset().union(*names[: place + 1]),
            "sentence": whole,
            "subject": name_in(*meaning.path, *meaning.texts("qualifier")),
            "scope": name_in(*meaning.texts("heading", "scope")),
            "earlier": earlier,
            "headings": name_in(*headings[-2:]),
        }
        zones["proper"] = proper & (zones["clause"] | zones["tail"] | zones["subject"])
        zones["names"] = proper
        zones["narrowing"] = narrowing & (zones["clause"] | zones["tail"])
        zones["rival"] = name_in(*said.rival.findall(figure.after[:_REACH]))
        entries = (dictionary.entry(name) for name in (*meaning.path[-1:], said.move_or_link.sub(" ", clause), clause))
        way = sentence.grammar.way(move) if move in listed("sure_ways") else 0
        sighting = sightings[figure.index]
        yield NumberPhrase(
            figure.index,
            sighting,
            figure.claim,
            figure,
            link,
            run,
            place,
            words_in(clause),
            figures[run].before[-_REACH:],
            tail,
            zones,
            {entry.name for entry in entries if entry},
            headings,
            has_scale(sighting),
            years,
            bool(said.compares.match(figure.after)),
            bool(said.other_basis.search(f"{figures[run].before[-_REACH:]} {tail}")),
            move,
            way,
        )


def _resumes(link: NumberLink) -> bool:
    """In "was 5, or 9% of sales, compared to 4", the comparison goes back to the first figure."""
    return link.continues and link.role in ("old", "other", "change")


def _clause(before: str) -> str:
    """The last clause that names anything."""
    clauses = reversed(said.clause_end.split(said.relative_clause.sub(" ", _ASIDE.sub(" ", before))))
    return next((clause for clause in clauses if words_in(clause)), "")
