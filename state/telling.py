"""A failed check's sentence, completed with where its numbers stand and which of them is to blame."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from decimal import Decimal
from typing import Literal

from swarm.state.checks import PlacedCheck
from swarm.state.facts import Evidence, Place, Sighting
from swarm.state.places import where

MOST_NAMED = 3  # Numbers whose places are given one by one.
_WORDS = {  # English, then Chinese.
    "aside": ("{} ({})", "{}（{}）"),
    "at": ("{}: {}", "{}：{}"),
    "and": ("; ", "；"),
    "others": ("the others", "其余"),
    "end": (".", "。"),
    "fails": ("; the likely culprit is {0}, which fails {1} checks", "；最可能有误的是 {0}，它有 {1} 项检查未通过"),
    "alone": (
        "; the likely culprit is {0}, as other checks bear out the rest",
        "；最可能有误的是 {0}，其余数字另有印证",
    ),
}


@dataclass(frozen=True)
class Telling:
    language: Literal["en", "zh"] = "en"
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
            by_text = defaultdict(list, {_text(stated[0]): stated, self._word("others"): rest})
        places = {text: self._where(evidence) for text, evidence in by_text.items()}
        if len(set(places.values())) > 1 and len(places) <= MOST_NAMED:
            aside = self._word("and").join(self._word("at").format(*pair) for pair in places.items())
        else:
            aside = self._where(item for figure in figures for item in figure)
        return (self._word("aside").format(sentence, aside) if aside else sentence) + self._word("end")

    def blaming(self, sentence: str, culprit: Evidence, checks: int) -> str:
        return (
            _open(sentence)
            + self._word("fails" if checks > 1 else "alone").format(_text(culprit), checks)
            + self._word("end")
        )

    def _where(self, evidence: Iterable[Evidence]) -> str:
        by_source: defaultdict[str, list[Evidence]] = defaultdict(list)
        for item in evidence:
            by_source[item.source].append(item)
        places = (
            f"{f'[{source}] ' * self.names_sources}{where(items, self.language)}" for source, items in by_source.items()
        )
        return ", ".join(filter(None, map(str.strip, places)))

    def _word(self, key: str) -> str:
        return _WORDS[key][self.language == "zh"]


def _open(sentence: str) -> str:
    return sentence.removesuffix(".").removesuffix("。")


def _text(evidence: Evidence) -> str:
    return " ".join(evidence.text.split())
