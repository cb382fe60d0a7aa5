"""A failed check's sentence, completed with where its numbers stand and which of them is to blame."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from decimal import Decimal

from swarm.state.checks import PlacedCheck
from swarm.state.facts import Evidence, Place, Sighting
from swarm.state.lang.messages import ReportLanguage, say
from swarm.state.places import where

MOST_NAMED = 3  # Numbers whose places are given one by one.


@dataclass(frozen=True)
class Telling:
    language: ReportLanguage = "en"
    names_sources: bool = False

    def of(self, placed: PlacedCheck, sightings: Mapping[Place, Sighting]) -> str:
        check = placed.check
        sentence = _open(check.chinese if self.language == "zh" and check.chinese else check.message)
        figures = [[sightings[place].evidence for place in figure] for figure in placed.places]
        by_text: defaultdict[str, list[Evidence]] = defaultdict(list)
        names: dict[Decimal, str] = {}  # One for each value, however it is printed.
        for at, figure in zip(placed.places, figures, strict=True):
            by_text[names.setdefault(abs(sightings[at[0]].claim.value), _text(figure[0]))] += figure
        if len(by_text) > MOST_NAMED and check.stated in check.figures:
            stated = figures[check.figures.index(check.stated)]
            rest = [item for figure in figures if figure is not stated for item in figure]
            by_text = defaultdict(list, {_text(stated[0]): stated, self._say("the_others"): rest})
        places = {text: self._where(evidence) for text, evidence in by_text.items()}
        if len(set(places.values())) > 1 and len(places) <= MOST_NAMED:
            aside = self._say("semicolon").join(
                self._say("labelled", label=text, text=at) for text, at in places.items()
            )
        else:
            aside = self._where(item for figure in figures for item in figure)
        return self._say("sentence", text=self._say("aside", text=sentence, aside=aside) if aside else sentence)

    def blaming(self, sentence: str, culprit: Evidence, checks: int) -> str:
        key = "culprit_fails" if checks > 1 else "culprit_alone"
        return self._say(key, text=_open(sentence), culprit=_text(culprit), checks=checks)

    def _where(self, evidence: Iterable[Evidence]) -> str:
        by_source: defaultdict[str, list[Evidence]] = defaultdict(list)
        for item in evidence:
            by_source[item.source].append(item)
        places = (
            f"{f'[{source}] ' * self.names_sources}{where(items, self.language)}" for source, items in by_source.items()
        )
        return ", ".join(filter(None, map(str.strip, places)))

    def _say(self, key: str, **values: object) -> str:
        return say(self.language, key, **values)


def _open(sentence: str) -> str:
    return sentence.removesuffix(".").removesuffix("。")


def _text(evidence: Evidence) -> str:
    return " ".join(evidence.text.split())
