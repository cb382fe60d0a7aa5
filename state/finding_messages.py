"""Writes a finding's message: the culprit, the arithmetic with its places, and the witnesses."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal

from msgspec import Struct
from msgspec.structs import replace

from swarm.state.checks import Check, Finding, PlacedCheck
from swarm.state.culprits import Suspect
from swarm.state.facts import Evidence, Place, Sighting
from swarm.state.lang import DEFAULT, entries
from swarm.state.lang.messages import ReportLanguage, say
from swarm.state.places import where
from swarm.state.text.number_format import written_like
from swarm.state.weights import strength, weights

_MAX_WITNESSES = 2  # On each side, that a message names.
MAX_NAMED = 3  # Numbers whose places are given one by one.


class FindingMessages(Struct, frozen=True):
    language: ReportLanguage = "en"
    names_sources: bool = False

    def message(self, arithmetic: str, check: Check, suspect: Suspect | None, culprit: Sighting | None) -> str:
        """A number that may be right never opens it, or the reader would change that one."""
        opening, said = "", ""
        if suspect and culprit:
            said = "fails_again" if suspect.fails else "mend_is_stated" if suspect.is_mend_stated else ""
            mend = mend_of(suspect, culprit)
            key = "culprit_with_mend" if mend else "culprit"
            verdict = self._say(f"verdict_{check.severity}")
            opening = self._say(
                key, verdict=verdict, culprit=_text(culprit.evidence), mend=mend, why=self._why(suspect)
            )
        elif check.severity == "error" and len(check.mends) > 1:
            opening = self._say("one_is_wrong")
        return self._say("between_sentences").join(filter(None, (opening, arithmetic, self._witnesses(check, said))))

    def arithmetic(self, copies: Sequence[PlacedCheck], sightings: Mapping[Place, Sighting]) -> str:
        """Of one check, with the places of all its copies."""
        check = copies[0].check
        alike = [placed.places for placed in copies if len(placed.places) == len(copies[0].places)]
        places_of = [[place for at in figure for place in at] for figure in zip(*alike, strict=True)]
        sentence = _open(check.chinese if self.language == "zh" and check.chinese else check.message)
        figures = [[sightings[place].evidence for place in figure] for figure in places_of]
        by_text: defaultdict[str, list[Evidence]] = defaultdict(list)
        names: dict[Decimal, str] = {}  # One for each value, however it is printed.
        for at, figure in zip(places_of, figures, strict=True):
            by_text[names.setdefault(abs(sightings[at[0]].claim.value), _text(figure[0]))] += figure
        if len(by_text) > MAX_NAMED and check.stated in check.figures:
            stated = figures[check.figures.index(check.stated)]
            rest = [item for figure in figures if figure is not stated for item in figure]
            by_text = defaultdict(list, {_text(stated[0]): stated, self._say("the_others"): rest})
        places = {text: self._where(evidence) for text, evidence in by_text.items()}
        if len(set(places.values())) > 1 and len(places) <= MAX_NAMED:
            aside = self._say("semicolon").join(
                self._say("labelled", label=text, text=at) for text, at in places.items()
            )
        else:
            aside = self._where(item for figure in figures for item in figure)
        return self._say("sentence", text=self._say("aside", text=sentence, aside=aside) if aside else sentence)

    def explained(self, finding: Finding, words: str | None) -> Finding:
        if not words or finding.severity == "error":
            return finding
        message = self._say("between_sentences").join((finding.message, self._say("explained", words=words)))
        return replace(finding, message=message, explanation=words)

    def _why(self, suspect: Suspect) -> str:
        if suspect.fails:
            return self._say("why_it_fails", count=suspect.fails + 1)
        return self._say("why_mend_is_stated") if suspect.is_mend_stated else ""

    def _witnesses(self, check: Check, already_said: str) -> str:
        """The weightiest for it, and for a warning also those against."""
        table = weights()
        told = entries(self.language, "witnesses") or entries(DEFAULT, "witnesses")
        ranked = sorted(
            (pair for pair in check.witnesses if pair[0] != already_said),
            key=lambda pair: (
                pair[0] not in table.bars,
                -abs(table.of(check.rule, pair[0]) * strength(pair[1])),
                pair[0],
            ),
        )
        said = [(name, told.get(f"{name}_once" * (n == 1), told.get(name, "")).format(count=n)) for name, n in ranked]
        support, doubts = (
            self._say("and_also").join([text for name, text in said if text and is_on(name)][:_MAX_WITNESSES])
            for is_on in (table.support.__contains__, lambda name: name not in table.support)
        )
        doubts = doubts if check.severity == "warning" else ""
        key = "evidence_and_doubts" if support and doubts else "evidence" if support else "doubts"
        return self._say(key, support=support, doubts=doubts) if support or doubts else ""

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


def mend_of(suspect: Suspect, culprit: Sighting) -> str | None:
    """None also if it would be printed alike, as when only a word gives the sign."""
    mend = written_like(suspect.mend.value, culprit.evidence.text, culprit.claim) if suspect.mend else None
    return mend if mend != _text(culprit.evidence) else None


def _open(sentence: str) -> str:
    return sentence.removesuffix(".").removesuffix("。")


def _text(evidence: Evidence) -> str:
    return " ".join(evidence.text.split())
