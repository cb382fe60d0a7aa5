"""The prompt that asks a model to label a passage's numbers, and the parsing of its reply."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import islice
from typing import Annotated, Any

import msgspec
from msgspec.structs import replace

from swarm.roles.extractor.sentence_labels import bases_in
from swarm.roles.models.prompts import Ask, wire_schema
from swarm.roles.models.quotes import Quoted, QuotedOnWire
from swarm.state.document import Span, Unit
from swarm.state.facts import Candidate, Claim
from swarm.state.label_checks import misfit
from swarm.state.lang import patterns
from swarm.state.meaning import FORECAST, meaning_of
from swarm.state.passage import Passage
from swarm.state.period import parse
from swarm.state.statements import Proposal
from swarm.state.text.labels import CHANGE, says_no_more, terms_of
from swarm.state.text.quantities import scan
from swarm.state.text.times import find_periods, period_of

MIN_CHARACTERS = 12
_DIGIT = re.compile("[0-9]")
_ENDED = re.compile(r"""[.!。！]["'”’)）]?$""")
_WORDS, _MOVES = patterns("clauses"), patterns("sentence")


class ModelLabel(msgspec.Struct, frozen=True):
    subject: str | None
    period: str | int | None = None


class _LabelOnWire(msgspec.Struct, frozen=True):
    subject: str
    period: str


class ModelLabeller:
    """`numbers` has code's claim for each span that is to be labelled."""

    def __init__(self, passage: Passage, numbers: Mapping[Span, Claim]) -> None:
        self._passage = passage
        self._numbers = numbers
        self._periods = tuple(sorted(passage.periods | {claim.period for claim in numbers.values() if claim.period}))

    def ask(self, statements: int, wanted: Sequence[str], rejected: Sequence[str]) -> Ask:
        keys = dict(zip(self._numbers, _keys(len(self._numbers)), strict=True))
        return Ask(
            prompt="label",
            language=self._passage.language,
            variables={
                "headings": self._passage.headings,
                "text": self._passage.marked({span: f"[{key}]" for span, key in keys.items()}),
                "numbers": {key: self._passage.words(span) for span, key in keys.items()},
                "periods": self._periods,
                "statements": statements,
                "wanted": wanted,
                "rejected": rejected,
            },
            reply=reply_type(len(keys), statements),
            wire=_schema(len(keys), statements, self._periods),
        )

    def candidates(self, reply: msgspec.Struct) -> list[Candidate]:
        """Only for the numbers that the model says something new about."""
        found = []
        for key, (span, old) in zip(_keys(len(self._numbers)), self._numbers.items(), strict=True):
            sentence = self._passage.sentence_of(span)
            new = _merged(old, getattr(reply, key), self._passage.words(sentence), self._periods)
            if new.subject and (new.subject, new.period) != (old.subject, old.period):
                found.append(Candidate(claim=new, span=span, text=span.of(self._passage.unit.text), quote=sentence))
        # One label for two values tells them apart no better than none.
        values = Counter(key for key, _ in {(_labels(c.claim), c.claim.value) for c in found})
        return [candidate for candidate in found if values[_labels(candidate.claim)] == 1]

    def misfit(self, candidate: Candidate, also: str = "") -> str | None:
        old, text = self._numbers[candidate.span], self._passage.unit.text
        if candidate.claim.period not in (None, old.period):
            for span, period in find_periods(
                text, Span(candidate.span.end, candidate.quote.end), self._passage.unit.notation
            )[:1]:
                if (
                    _WORDS.own_period.fullmatch(text, candidate.span.end, span.start)
                    and candidate.claim.period != period.code
                ):
                    return f"The sentence dates this number {period}."
        context = f"{self._passage.around(candidate.quote)} {old.subject or ''} {also}"
        return misfit(candidate.claim, old, context, self._periods)


def is_stating(unit: Unit, sentence: Span) -> bool:
    """Whether the extractor may propose it: a whole one with no amount, since an amount is a fact by itself."""
    text = sentence.of(unit.text)
    is_whole = len(text) >= MIN_CHARACTERS and _ENDED.search(text, len(text) - 3) is not None
    return is_whole and not scan(unit.text, sentence, unit.notation)


def count_stating(passage: Passage, most: int) -> int:
    unit = passage.unit
    likeliest = sorted(passage.sentences, key=lambda s: bool(_DIGIT.search(unit.text, s.start, s.end)))
    return sum(islice(filter(None, (is_stating(unit, sentence) for sentence in likeliest)), most))


def statements_in(reply: msgspec.Struct, most: int) -> list[Proposal]:
    return [quoted.proposal() for quoted in getattr(reply, "statements", ())[:most] if quoted.quote.strip()]


def _labels(claim: Claim) -> tuple[str | None, ...]:
    return (claim.subject or "").casefold(), claim.period, claim.unit, claim.basis


def _merged(old: Claim, label: ModelLabel, sentence: str, periods: Sequence[str]) -> Claim:
    """What code knows for sure is kept: that a figure is a change, a fall or a plan, and the heading's part."""
    meaning, subject = old.meaning, " ".join((label.subject or "").split())
    is_named = bool(meaning.measure and meaning.measure.role != "caption")
    is_sure = is_named and old.confidence != "low"
    if subject and not (is_sure and says_no_more(subject, meaning.own_subject or "")):
        said = meaning_of(subject, None, None, None)
        parts = [part for part in meaning.dimensions if part.role == "heading" and not says_no_more(part.text, subject)]
        is_change = CHANGE in terms_of(subject)
        kind = said.kind if is_change or meaning.kind != "change" else "change"
        meaning = replace(
            meaning, measure=said.measure, dimensions=(*said.dimensions, *parts), kind=kind, base=said.base
        )
        if not is_named:
            looks_ahead = any(getattr(_WORDS, key).search(sentence) for key in ("forecasts", "plans", "conditions"))
            fell = is_change and old.value > 0 and (_MOVES.fell.search(sentence) or _MOVES.also_falls.search(sentence))
            basis = tuple(sorted({*bases_in(sentence), *[FORECAST] * looks_ahead}))
            meaning = replace(meaning, basis=basis, direction="fall" if fell else meaning.direction)
    code = str(label.period or "").strip()
    period = parse(code) if code in periods else period_of(code)
    is_dated = any(character.isdigit() for character in code)
    if is_dated and not (meaning.period and period == meaning.period.whole_year and not meaning.period_is_assumed):
        meaning = replace(meaning, period=period, period_span=None, period_is_assumed=False)
    claim = old.meant(meaning, "medium")
    return replace(claim, period=code) if is_dated and not period else claim  # So that the gate refuses it by name.


def _keys(count: int) -> list[str]:
    """Letters, so that a model cannot take a key for a figure."""
    return [chr(ord("A") + number) for number in range(count)]


@lru_cache(maxsize=512)
def reply_type(count: int, statements: int, *, on_wire: bool = False) -> type[msgspec.Struct]:
    """A required key for each number, so that a weak model can neither skip one nor add one."""
    fields: list[Any] = [(key, _LabelOnWire if on_wire else ModelLabel) for key in _keys(count)]
    if statements:
        # Without the bound a small model lists sentences until it is cut off.
        kind: Any = Annotated[list[QuotedOnWire], msgspec.Meta(max_length=statements)] if on_wire else list[Quoted]
        fields.append(("statements", kind, []) if count else ("statements", kind))
    return msgspec.defstruct("Labels", fields)


def _schema(count: int, statements: int, periods: Sequence[str]) -> dict[str, Any]:
    """The periods differ from passage to passage, and a type for each set of them would be slow to make."""
    schema = wire_schema(reply_type(count, statements, on_wire=True))
    if not count:
        return schema
    label, period = schema["properties"]["A"], {"enum": ["", *periods], "type": "string"}
    label = label | {"properties": label["properties"] | {"period": period}}
    return schema | {"properties": schema["properties"] | dict.fromkeys(_keys(count), label)}
