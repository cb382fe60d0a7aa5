"""The prompt that asks a model to label the numbers of some passages, and the parsing of its reply."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import islice
from string import ascii_uppercase
from typing import Annotated

import msgspec
from msgspec.structs import replace

from swarm.roles.extractor.sentence_labels import bases_in
from swarm.roles.models.prompts import Ask
from swarm.roles.models.quotes import Quoted, QuotedOnWire
from swarm.state.document import Span, Unit
from swarm.state.facts import Candidate, Claim
from swarm.state.label_checks import misfit
from swarm.state.lang import patterns
from swarm.state.meaning import FORECAST, meaning_of
from swarm.state.passage import Passage
from swarm.state.period import parse
from swarm.state.precompiled import compiled
from swarm.state.statements import Proposal
from swarm.state.text.labels import CHANGE, says_no_more, terms_of
from swarm.state.text.quantities import scan
from swarm.state.text.times import find_periods, period_of

MIN_CHARACTERS = 12
MAX_NUMBERS, MAX_STATEMENTS = 48, 10  # In one call.
TOKENS_PER_LABEL = 38
# Letters, so that a model cannot take a key for a figure.
_KEYS = [first + last for first in ("", "A") for last in ascii_uppercase]
_DIGIT = compiled("[0-9]")
_ENDED = compiled(r"""[.!。！]["'”’)）]?$""")
_WORDS, _MOVES = patterns("clauses"), patterns("sentence")


class ModelLabel(msgspec.Struct, frozen=True):
    id: str = ""
    subject: str | None = None
    period: str | int | None = None


class Labels(msgspec.Struct, frozen=True):
    labels: tuple[ModelLabel, ...] | None = None
    statements: tuple[Quoted, ...] | None = None

    def __post_init__(self) -> None:
        if self.labels is None and self.statements is None:
            raise ValueError("Object missing required field `labels`")


class _LabelOnWire(msgspec.Struct, frozen=True):
    id: Annotated[str, msgspec.Meta(pattern=r"^[A-Z]{1,2}$")]
    subject: str
    period: str


class _LabelsOnWire(msgspec.Struct):
    """Without the bounds a small model goes on until it is cut off."""

    labels: Annotated[list[_LabelOnWire], msgspec.Meta(max_length=MAX_NUMBERS)]
    statements: Annotated[list[QuotedOnWire], msgspec.Meta(max_length=MAX_STATEMENTS)]


class _NumbersOnWire(msgspec.Struct):
    labels: Annotated[list[_LabelOnWire], msgspec.Meta(max_length=MAX_NUMBERS)]


class ModelLabeller:
    """For one passage. `numbers` has code's claim for each span that is to be labelled."""

    def __init__(self, passage: Passage, numbers: Mapping[Span, Claim], after: int = 0) -> None:
        """`after` is how many numbers the call's earlier passages have."""
        self.passage = passage
        self.keys = dict(zip(numbers, _KEYS[after:], strict=False))
        self.periods = tuple(sorted(passage.periods | {claim.period for claim in numbers.values() if claim.period}))
        self._numbers = numbers

    def candidates(self, reply: Labels) -> list[Candidate]:
        """Only for the numbers that the model says something new about."""
        found, labels = [], {label.id.strip(" []").upper(): label for label in reversed(reply.labels or ())}
        for span, key in self.keys.items():
            if label := labels.get(key):
                old, sentence = self._numbers[span], self.passage.sentence_of(span)
                new = _merged(old, label, self.passage.words(sentence), self.periods)
                if new.subject and (new.subject, new.period) != (old.subject, old.period):
                    found.append(Candidate(claim=new, span=span, text=span.of(self.passage.unit.text), quote=sentence))
        # One label for two values tells them apart no better than none.
        values = Counter(key for key, _ in {(_labels(c.claim), c.claim.value) for c in found})
        return [candidate for candidate in found if values[_labels(candidate.claim)] == 1]

    def misfit(self, candidate: Candidate, also: str = "") -> str | None:
        old, text = self._numbers[candidate.span], self.passage.unit.text
        if candidate.claim.period not in (None, old.period):
            for span, period in find_periods(
                text, Span(candidate.span.end, candidate.quote.end), self.passage.unit.notation
            )[:1]:
                if (
                    _WORDS.own_period.fullmatch(text, candidate.span.end, span.start)
                    and candidate.claim.period != period.code
                ):
                    return f"The sentence dates this number {period}."
        context = f"{self.passage.around(candidate.quote)} {old.subject or ''} {also}"
        return misfit(candidate.claim, old, context, self.periods)


def ask(labellers: Sequence[ModelLabeller], statements: int, wanted: Sequence[str], rejected: Sequence[str]) -> Ask:
    """Several passages stand each under its own last heading."""
    texts = [one.passage.marked({span: f"[{key}]" for span, key in one.keys.items()}) for one in labellers]
    headed = (
        "".join(f"\n# {h}" for h in one.passage.headings[-1:]) + f"\n{t}"
        for one, t in zip(labellers, texts, strict=True)
    )
    first, numbers = labellers[0], {key: one.passage.words(span) for one in labellers for span, key in one.keys.items()}
    return Ask(
        prompt="label",
        language=first.passage.language,
        variables={
            "headings": first.passage.headings if len(texts) == 1 else [],
            "text": texts[0] if len(texts) == 1 else "\n".join(headed),
            "numbers": numbers,
            "periods": sorted({period for one in labellers for period in one.periods}),
            "statements": statements,
            "wanted": wanted,
            "rejected": rejected,
        },
        reply=Labels,
        wire=_LabelsOnWire if statements else _NumbersOnWire,
        max_output_tokens=None if statements else TOKENS_PER_LABEL * (len(numbers) + 4),
    )


def is_stating(unit: Unit, sentence: Span) -> bool:
    """Whether the extractor may propose it: a whole one with no amount, since an amount is a fact by itself."""
    text = sentence.of(unit.text)
    is_whole = len(text) >= MIN_CHARACTERS and _ENDED.search(text, len(text) - 3) is not None
    return is_whole and not scan(unit.text, sentence, unit.notation)


def count_stating(passage: Passage, most: int) -> int:
    unit = passage.unit
    likeliest = sorted(passage.sentences, key=lambda s: bool(_DIGIT.search(unit.text, s.start, s.end)))
    return sum(islice(filter(None, (is_stating(unit, sentence) for sentence in likeliest)), most))


def statements_in(reply: Labels, most: int) -> list[Proposal]:
    return [quoted.proposal() for quoted in (reply.statements or ())[:most] if quoted.quote.strip()]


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
