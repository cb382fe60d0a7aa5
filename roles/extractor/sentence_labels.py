"""The labels that a sentence's grammar gives a quantity, before headings and periods are applied."""

from msgspec import Struct
from msgspec.structs import replace

from swarm.state.facts import Confidence, weakest
from swarm.state.lang import lexicon, patterns
from swarm.state.meaning import Direction
from swarm.state.text.times import Time

_BASES = lexicon("clauses").spellings("bases")


class Topic(Struct):
    """What a clause is about. Its quantities share it, so a period named after the last also dates the first."""

    subject: str | None
    confidence: Confidence = "high"
    entity: str | None = None
    bases: tuple[str, ...] = ()
    time: Time | None = None
    whole: str | None = None  # What it is a part of, if it means nothing alone.
    qualifier: str = ""  # From the words that open its sentence, as "in Europe" is.
    context: str | None = None  # What the sentence is about, if the clause's own words say too little.
    is_gist: bool = False  # No pattern found its subject, so it has the words that stand around its number.

    def doubt(self, confidence: Confidence) -> None:
        self.confidence = weakest(self.confidence, confidence)


class SentenceLabels(Struct):
    topic: Topic
    change: bool = False  # By how much the subject moved, and not its level.
    direction: Direction | None = None
    earlier: bool = False  # What the subject is compared with. It does not have the topic's period.
    suffix: str = ""  # Narrows the topic's subject, as "per share" does.
    base: str | None = None  # Of a share.
    time: Time | None = None
    bases: tuple[str, ...] = ()
    confidence: Confidence = "high"

    def again(self) -> "SentenceLabels":
        """The same kind of figure, for another period."""
        return replace(self, time=None)


def unknown() -> SentenceLabels:
    return SentenceLabels(Topic(None, "low"))


def direction_of(way: int) -> Direction | None:
    return "rise" if way > 0 else "fall" if way < 0 else None


def bases_in(text: str) -> tuple[str, ...]:
    found = (said for said in patterns("clauses").bases.finditer(text) if text[said.start() - 1 : said.start()] != "-")
    return tuple(_BASES[said[0].casefold()] for said in found if said[0].casefold() in _BASES)
