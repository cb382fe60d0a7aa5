"""Labels the quantities in languages where a clause inherits the last one's subject, such as Chinese."""

import re

from swarm.roles.extractor.entities import split_entity
from swarm.roles.extractor.sentence_labels import SentenceLabels, Topic, bases_in, direction_of, unknown
from swarm.state.lang import patterns
from swarm.state.meaning import FORECAST
from swarm.state.precompiled import compiled
from swarm.state.text.clauses import NumberLink, Sentence, SentenceFigure, TextGap
from swarm.state.text.quantities.vocabulary import COUNTERS, DURATIONS
from swarm.state.text.times import Time

_MAX_LENGTH = 24  # Characters of a subject that may be trusted.
_SHORT = 4
_REACH = 120
_BRACKET = compiled("[()]")
_CONSTANT_PRICES = "constant prices"


def statements(sentence: Sentence) -> list[SentenceLabels]:
    reader = _Reader(sentence)
    said = [
        reader.read(*parts)
        for parts in zip(sentence.gaps, sentence.gaps[1:], sentence.figures, sentence.links, strict=False)
    ]
    reader.share_out_periods(said)
    return said


class _Reader:
    """What holds from one clause to the next."""

    def __init__(self, sentence: Sentence) -> None:
        self._sentence = sentence
        self._words = patterns("clauses", sentence.grammar.language)
        self._topic: Topic | None = None
        self._time: Time | None = None
        self._entity: str | None = None
        self._whole: str | None = None  # What the parts after "of which" are parts of.
        self._named: str | None = None  # The last subject that means something alone.
        self._among_parts = False
        self._forecast = False
        self._place: str | None = None  # That the sentence opened with.

    def read(self, gap: TextGap, after: TextGap, figure: SentenceFigure, link: NumberLink) -> SentenceLabels:
        words = self._words
        start = max((found.end() for found in words.clause_break.finditer(gap.text)), default=0)
        phrase = gap.part(start).words[-_REACH:].replace(" ", "")
        self._enter(gap, start)
        own = next((time for time in reversed(gap.times) if not time.comparing), None)
        if own and not (own.relative and self._topic):
            self._time = own
        statement = self._statement(words.bases.sub("", phrase), after, figure, link)
        if own and own.relative and statement.topic.time is not own:
            statement.earlier = own.relation == "before"
        subject = statement.topic.subject or ""
        if not own and self._time and self._time.is_closing and words.flows.search(subject):
            self._time = None  # The year's end dates a stock, and not the output that the sentence goes on to.
            statement.topic.doubt("medium")
        statement.time = own or self._time
        if own and statement.confidence == "medium" and words.copula.fullmatch(phrase):
            statement.confidence = "high"
        if self._place:
            statement.topic.doubt("low")
            statement.topic.context = self._place
        if words.not_a_figure.match(after.text):
            return unknown()
        if figure.claim.unit in DURATIONS and not words.measures.search(subject):
            statement.confidence = "low"
        statement.bases = bases_in(gap.words) + (FORECAST,) * self._forecast
        if statement.change and words.real.search(phrase):
            statement.bases += (_CONSTANT_PRICES,)
        return statement

    def _enter(self, gap: TextGap, start: int) -> None:
        words = self._words
        self._forecast = self._forecast or bool(words.forecasts.search(gap.text))
        if not self._topic and (place := words.place.match(gap.words)):
            self._place = place[0].rstrip("，")
        wholes = [
            found
            for part in words.clause_break.split(gap.part(0, start).words)
            if (found := words.whole.fullmatch(part))
        ]
        if wholes:
            self._whole, self._among_parts = wholes[-1]["whole"][-_MAX_LENGTH:], True
        elif words.of_which.search(gap.text):
            self._whole, self._among_parts = self._topic.subject if self._topic else None, True

    def _statement(self, phrase: str, after: TextGap, figure: SentenceFigure, link: NumberLink) -> SentenceLabels:
        words, unit = self._words, figure.claim.unit
        if moved := words.moved.search(phrase):
            topic = self._about(phrase[: moved.start()])
            is_change = link.role == "change"
            way = self._sentence.grammar.way(link.move) if is_change else 0
            statement = SentenceLabels(topic, change=is_change, direction=direction_of(way))
            if not phrase[: moved.start()] and unit == "pp" and not words.rate.search(topic.subject or ""):
                statement.confidence = "low"  # The points are those of a share or of a rate of growth.
            return statement
        phrase = words.ending.sub("", phrase)
        if unit == "%" and (share := words.share.fullmatch(phrase)):
            statement = SentenceLabels(
                self._about(share["part"]), suffix=share["share"], base=share["base"] or self._whole
            )
            statement.confidence = "medium" if words.bare_share.fullmatch(share["share"]) else "high"
            return statement
        noun = words.noun_after.match(after.text) if unit in COUNTERS else None
        if subject := self._subject(phrase):
            return SentenceLabels(
                self._about(phrase), suffix=noun[0] if noun and not words.measures.search(subject[-2:]) else ""
            )
        if noun:
            return SentenceLabels(self._about(noun[0]), confidence="medium")
        if not self._topic:
            return unknown()
        return SentenceLabels(self._topic, confidence="medium" if after.times or self._time else "low")

    def _subject(self, phrase: str) -> str:
        entity, rest = split_entity(phrase)
        self._entity = entity or self._entity
        leads = self._words.opening.match(rest)
        return self._words.achieved.sub("", self._words.ending.sub("", rest[leads.end() if leads else 0 :])).strip()

    def _about(self, phrase: str) -> Topic:
        words, subject = self._words, self._subject(phrase)
        if not subject:
            return self._topic or Topic(None, "low")
        topic = self._topic = Topic(subject, entity=self._entity)
        is_bare = bool(words.bare_measures.fullmatch(subject))
        if len(subject) > _MAX_LENGTH or len(subject) < 2 or _BRACKET.search(subject):
            topic.subject, topic.confidence, topic.is_gist = _BRACKET.sub("", subject[-2 * _MAX_LENGTH :]), "low", True
        elif is_bare and self._named:
            topic.whole, topic.confidence = self._named, "low"
        elif self._among_parts and self._whole and self._needs_its_whole(subject):
            topic.whole, topic.confidence = self._whole, "medium"
        elif not words.measures.search(subject) or words.pointer.search(subject):
            topic.doubt("medium")
        if not topic.whole and (self._among_parts or topic.is_gist or words.unowned.match(subject)):
            topic.context = self._whole if self._among_parts else self._named
        if is_bare:
            topic.doubt("medium")
        elif not words.unowned.match(subject):
            self._named = topic.subject
        return topic

    def _needs_its_whole(self, subject: str) -> bool:
        return (
            len(subject) <= _SHORT
            or not self._words.measures.search(subject)
            or bool(self._words.class_.match(subject))
        )

    def share_out_periods(self, said: list[SentenceLabels]) -> None:
        """Two years, and then "respectively" with two amounts."""
        gaps, mark = self._sentence.gaps, self._words.list_mark
        for start, gap in enumerate(gaps[:-1]):
            if not self._sentence.grammar.patterns.respectively.search(gap.text):
                continue
            end = start + 1
            while end < len(said) and mark.fullmatch(gaps[end].text):
                end += 1
            first, dated = said[start], len(gap.times) == end - start > 1
            subject = re.sub(f"^{mark.pattern}+", "", first.topic.subject or "") or None
            topic = Topic(subject, first.topic.confidence if dated else "low")
            names = mark.split(subject or "")
            for n in range(start, end):
                own = (
                    Topic(names[n - start], "low", context=subject)
                    if len(names) == end - start > 1 and not dated
                    else topic
                )
                said[n] = SentenceLabels(own, first.change, first.direction, suffix=first.suffix, base=first.base)
                said[n].time = gap.times[n - start] if dated else first.time if len(gap.times) < 2 else None
