"""What the grammar of a sentence says about each of its quantities, before headings and periods are applied."""

import re
from dataclasses import dataclass, replace

from swarm.roles.extractor import prose_words as words
from swarm.roles.extractor.marking import Time
from swarm.state.facts import Confidence, weakest
from swarm.state.text.folding import any_of

BASIS = re.compile(rf"(?<![A-Za-z-]){any_of(words.BASES)}(?![A-Za-z])", re.IGNORECASE)


@dataclass(slots=True)
class Topic:
    """What a clause is about. Its quantities share it, so a period named after the last also dates the first."""

    subject: str | None
    confidence: Confidence = "high"
    entity: str | None = None
    bases: tuple[str, ...] = ()
    time: Time | None = None

    def doubt(self, confidence: Confidence) -> None:
        self.confidence = weakest(self.confidence, confidence)


@dataclass(slots=True)
class Statement:
    topic: Topic
    change: bool = False  # By how much the subject moved, and not its level.
    fell: bool = False
    earlier: bool = False  # What the subject is compared with. It does not have the topic's period.
    suffix: str = ""  # Narrows the topic's subject, as "per share" does.
    time: Time | None = None
    bases: tuple[str, ...] = ()
    confidence: Confidence = "high"

    def again(self) -> "Statement":
        """The same kind of figure, for another period."""
        return replace(self, time=None)


def unknown() -> Statement:
    return Statement(Topic(None, "low"))


def bases_in(text: str) -> tuple[str, ...]:
    return tuple(words.BASES[found.casefold()] for found in BASIS.findall(text) if found.casefold() in words.BASES)
