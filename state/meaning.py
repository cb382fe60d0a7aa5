"""`Meaning`: a number's measure, dimensions, period, basis and entity. A result's labels derive from it."""

import re
from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import Literal

import msgspec
from msgspec.structs import replace

from swarm.state import period as periods
from swarm.state.document import Span
from swarm.state.lang import DEFAULT, LANGUAGES, UNSPACED, entries
from swarm.state.lang.forms import has_han
from swarm.state.lang.messages import say
from swarm.state.period import Period
from swarm.state.precompiled import compiled

# Where a label stands. A caption is the table's own or its heading, and a scope comes from the sentence before.
Role = Literal["caption", "section", "row", "clause", "qualifier", "column", "heading", "scope", "entity", "base"]
Kind = Literal["level", "change", "share"]
Direction = Literal["rise", "fall"]

DECREASE = "decrease"  # How the `basis` of a result says that a change, whose value is as printed, is a fall.
FORECAST, PARENT, RESTATED = "forecast", "parent company", "restated"
_PATH: dict[Role, int] = {"caption": 0, "section": 2, "row": 3, "clause": 3}
_LEADING_COLUMN = 1
_ASIDES: tuple[Role, ...] = ("column", "heading", "scope")


class Label(msgspec.Struct, frozen=True, omit_defaults=True, gc=False):
    text: str
    role: Role
    span: Span | None = None  # The words that it was made from: in the unit's text, or past the gate in the source's.


class Meaning(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True, gc=False):
    measure: Label | None = None
    dimensions: tuple[Label, ...] = ()  # What narrows it, from the outermost in. None known does not mean "total".
    period: Period | None = None
    period_span: Span | None = None
    period_is_assumed: bool = False  # Nothing near the number dates it, so it has the period of its whole report.
    kind: Kind = "level"
    direction: Direction | None = None  # Of a change whose value is printed without a sign.
    base_period: Period | None = None  # Of a change.
    base: Label | None = None  # Of a share.
    basis: tuple[str, ...] = ()  # Sorted.
    entity: Label | None = None

    @property
    def labels(self) -> tuple[Label, ...]:
        return (*self.dimensions, self.measure) if self.measure else self.dimensions

    def texts(self, *roles: Role) -> list[str]:
        if not self.dimensions:
            return [self.measure.text] if self.measure and self.measure.role in roles else []
        return [label.text for label in self.labels if label.role in roles]

    @property
    def stated_period(self) -> Period | None:
        """The period that a check may rely on."""
        return None if self.period_is_assumed else self.period

    @property
    def path(self) -> list[str]:
        """The sections, and last the row or the sentence's own words. Prose repeats only the end of it."""
        return self._path(with_caption=False)

    @property
    def subject(self) -> str | None:
        return self.worded(self._path(with_caption=True))

    @property
    def own_subject(self) -> str | None:
        """Without the caption, which two tables that give the same figure seldom share."""
        return self.worded(self.path)

    def worded(self, path: list[str], *, asides: Iterable[Role] = _ASIDES, as_level: bool = False) -> str | None:
        """The subject that it has with this path, and with the labels of these roles in brackets after it."""
        if not path:
            return None
        subject = ": ".join(path)
        if not (self.dimensions or self.kind == "change" or (self.measure and self.measure.role == "qualifier")):
            return subject
        for qualifier in self.texts("qualifier"):
            subject += qualifier if has_han(qualifier) else f" {qualifier}"
        narrowing = [label.text for label in self.dimensions if label.role in asides]
        # The header of a column of changes says so itself.
        if self.kind == "change" and not (as_level or self.texts("column")):
            subject = say(UNSPACED if has_han(subject) else DEFAULT, "change_of", subject=subject)
        return subject + "".join(f" ({text})" for text in narrowing)

    def _path(self, *, with_caption: bool) -> list[str]:
        if not self.dimensions:
            return [self.measure.text] if self.measure else []
        ranked = [(_PATH[label.role], label) for label in self.labels if label.role in _PATH]
        if self.measure and self.measure.role not in _PATH:
            ranked.append((_LEADING_COLUMN, self.measure))
        ranked.sort(key=lambda pair: pair[0])
        own = [label.text for _, label in ranked if label.role != "caption"]
        return own if own and not with_caption else [label.text for _, label in ranked]

    @property
    def shown_basis(self) -> str | None:
        if not (self.basis or self.direction):
            return None
        language = UNSPACED if self.measure and has_han(self.measure.text) else DEFAULT
        bases = [say(language, "parent_company") if name == PARENT else name for name in self.basis]
        return ", ".join(sorted([*bases, *[DECREASE] * (self.direction == "fall")])) or None

    def located(self, locate: Callable[[Span], Span | None]) -> "Meaning":
        """With each of its spans moved."""

        def moved(label: Label) -> Label:
            return Label(label.text, label.role, locate(label.span)) if label.span else label

        return replace(
            self,
            measure=self.measure and moved(self.measure),
            dimensions=tuple(map(moved, self.dimensions)),
            period_span=self.period_span and locate(self.period_span),
            base=self.base and moved(self.base),
            entity=self.entity and moved(self.entity),
        )


NO_MEANING = Meaning()


def _endings(key: str, field: str) -> str:
    """What the languages' message has after its first field."""
    templates = (entries(language, "messages").get(key) for language in LANGUAGES)
    return "|".join(re.escape(template.replace(field, "")) for template in templates if template)


@lru_cache(maxsize=1)
def _subject_pattern() -> re.Pattern[str]:
    return compiled(
        rf"(?P<path>.+?)(?: (?P<share>(?:{_endings('share_of', '{base}')})(?P<base>.+?)))?"
        rf"(?P<change>{_endings('change_of', '{subject}')})?(?: \((?P<aside>[^()]+)\))?",
        re.DOTALL,
    )


@lru_cache(maxsize=4096)
def meaning_of(subject: str | None, period: str | None, basis: str | None, entity: str | None) -> Meaning:
    """The parts of labels that come as plain strings: from a model, a user's own worker, or a log of format 1."""
    bases = [PARENT if name == say(UNSPACED, "parent_company") else name for name in basis.split(", ")] if basis else []
    meaning = Meaning(
        period=periods.parse(period),
        direction="fall" if DECREASE in bases else None,
        basis=tuple(sorted(name for name in bases if name != DECREASE)),
        entity=Label(entity, "entity") if entity else None,
    )
    if not (found := _subject_pattern().fullmatch(subject or "")):
        return meaning
    *sections, name = found["path"].split(": ")
    narrowing: tuple[tuple[str, Role], ...] = ((found["share"], "qualifier"), (found["aside"], "heading"))
    return replace(
        meaning,
        measure=Label(name, "clause"),
        dimensions=(*(Label(text, "section") for text in sections), *(Label(*pair) for pair in narrowing if pair[0])),
        kind="change" if found["change"] else "share" if found["share"] else "level",
        base=Label(found["base"], "base") if found["base"] else None,
    )
