"""The extractor with a model. Code has found the numbers; the model labels them, and may point at statements."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Annotated, Any, Literal

import msgspec
from msgspec.structs import replace

from swarm.roles.extractor import prose_words as words
from swarm.roles.extractor.statements import bases_in
from swarm.roles.models.asking import Ask
from swarm.roles.models.passages import Passage, Quoted, QuotedOnWire
from swarm.state.document import Span
from swarm.state.facts import Candidate, Claim
from swarm.state.folding import any_of, has_han
from swarm.state.labelling import misfit, says_no_more
from swarm.state.periods import find_periods, period_of
from swarm.state.quantities import scan
from swarm.state.statements import Proposal
from swarm.state.terms import terms_of

FEWEST_CHARACTERS = 12
_ENDED = re.compile(r"""[.!。！]["'”’)）]?$""")
_DATES = re.compile(r"(?: [a-z]+)? (?:in|of|for|during|at|on)(?: the)? ")  # Between a number and its own period.
_CHANGE = re.compile(r"(?: change|变动)(?= \(|$)")
_PART = re.compile(r" \([^()]+\)$")
_FORECAST = re.compile(rf"\b{any_of(words.FORECASTS | words.CONDITIONS)}\b|预计|预期|计划|目标|力争", re.IGNORECASE)
_FALL = re.compile(rf"\b{any_of(words.FALLS)}\b|下降|减少|下滑|降低", re.IGNORECASE)


class Label(msgspec.Struct, frozen=True):
    subject: str | None
    period: str | int | None = None


class Labelling:
    """`numbers` has code's claim for each span that is to be labelled."""

    def __init__(self, passage: Passage, numbers: Mapping[Span, Claim]) -> None:
        self._passage = passage
        self._numbers = numbers
        unit = passage.unit
        named = {period for piece in unit.pieces for _, period in find_periods(unit.text, piece.span)}
        self._periods = tuple(sorted(named | {claim.period for claim in numbers.values() if claim.period}))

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
            reply=_reply_type(len(keys), statements, None),
            wire=_reply_type(len(keys), statements, self._periods),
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
        for span, period in find_periods(text, Span(candidate.span.end, candidate.quote.end))[:1]:
            is_its_own = _DATES.fullmatch(text, candidate.span.end, span.start)
            if is_its_own and candidate.claim.period not in (None, old.period, period):
                return f"The sentence dates this number {period}."
        context = f"{self._passage.around(candidate.quote)} {old.subject or ''} {also}"
        return misfit(candidate.claim, old, context, self._periods)


def stating(passage: Passage) -> list[Span]:
    """The sentences that the extractor may propose: whole ones with no amount, since an amount is a fact by itself."""
    unit = passage.unit
    whole = (s for s in passage.sentences if s.end - s.start >= FEWEST_CHARACTERS and _ENDED.search(s.of(unit.text)))
    return [sentence for sentence in whole if not scan(unit.text, sentence, unit.decimal_mark)]


def statements_in(reply: msgspec.Struct, most: int) -> list[Proposal]:
    return [quoted.proposal() for quoted in getattr(reply, "statements", ())[:most] if quoted.quote.strip()]


def _labels(claim: Claim) -> tuple[str | None, ...]:
    return (claim.subject or "").casefold(), claim.period, claim.unit, claim.basis


def _merged(old: Claim, label: Label, sentence: str, periods: Sequence[str]) -> Claim:
    """What code knows for sure is kept: that a figure is a change, a fall or a plan, and the heading's part."""
    subject, basis = " ".join((label.subject or "").split()) or None, old.basis
    if not subject or (old.subject and says_no_more(subject, old.subject)):
        subject = old.subject
    elif old.subject:
        if (change := _CHANGE.search(old.subject)) and "change" not in terms_of(subject):
            subject += "变动" if has_han(subject) else change[0].replace("变动", " change")
        if (part := _PART.search(old.subject)) and not says_no_more(part[0], subject):
            subject += part[0]
    else:
        bases = {*bases_in(sentence), *(["forecast"] if _FORECAST.search(sentence) else [])}
        bases |= {"decrease"} if "change" in terms_of(subject) and _FALL.search(sentence) and old.value > 0 else set()
        basis = ", ".join(sorted(bases)) or None
    period = str(label.period or "").strip()
    period = period if period in periods else period_of(period) or period
    if old.period and (period == old.period[:4] or not any(character.isdigit() for character in period)):
        period = old.period
    is_dated = any(character.isdigit() for character in period)
    return replace(old, subject=subject, period=period if is_dated else None, basis=basis, confidence="medium")


def _keys(count: int) -> list[str]:
    """Letters, so that a model cannot take a key for a figure."""
    return [chr(ord("A") + number) for number in range(count)]


@lru_cache(maxsize=256)
def _reply_type(count: int, statements: int, periods: tuple[str, ...] | None) -> type[msgspec.Struct]:
    """A required key for each number, so that a weak model can neither skip one nor add one."""
    label: Any = Label
    if periods is not None:
        label = msgspec.defstruct("Label", [("subject", str), ("period", Literal[*periods, ""])])
    fields: list[Any] = [(key, label) for key in _keys(count)]
    if statements:
        # Without the bound a small model lists sentences until it is cut off.
        kind: Any = (
            list[Quoted] if periods is None else Annotated[list[QuotedOnWire], msgspec.Meta(max_length=statements)]
        )
        fields.append(("statements", kind, []) if count else ("statements", kind))
    return msgspec.defstruct("Labels", fields)
