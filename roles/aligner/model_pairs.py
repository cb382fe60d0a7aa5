"""The prompt about shortlisted figures, and the checks that follow from the model's reply.

The model says only what belongs together. Code compares the values and words the message.
"""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Literal

import msgspec
from msgspec.structs import astuple

from swarm.config.models import Language
from swarm.roles.aligner.figures import agree
from swarm.roles.aligner.messages import finished, period_in_words, printed
from swarm.roles.aligner.shares import holds
from swarm.roles.aligner.shortlist_figures import ShortlistFigure, figures_of
from swarm.roles.aligner.synonyms import extends
from swarm.roles.models.prompts import Ask
from swarm.roles.rules import made_by
from swarm.state.checks import Check, failed
from swarm.state.facts import Sighting
from swarm.state.lang.messages import Text, text
from swarm.state.text.labels import loose_terms

BATCH = 5
_QUOTE = 240  # Characters of a quote that the model sees.
_LABEL = 100
_BASIS = 60
_BY_MODEL = {"by_model": 1}


class Judgement(msgspec.Struct, frozen=True):
    verdict: str
    basis: str = ""


class _StrictJudgement(msgspec.Struct, frozen=True):
    verdict: Literal["same", "basis", "conflict", "unrelated"]
    basis: str


def ask(kind: str, groups: Sequence[Sequence[Sighting]], language: Language) -> Ask:
    """`kind` is "pairs" or "shares". Each group holds the sightings of one pair, in the order of its figures."""
    keys = _keys(len(groups))
    items = [{"key": key, "figures": list(map(_shown, group))} for key, group in zip(keys, groups, strict=True)]
    reply, wire = _reply_types(kind, len(groups))
    return Ask(prompt=kind, language=language, variables={"keys": keys, "groups": items}, reply=reply, wire=wire)


def verdicts(kind: str, groups: Sequence[Sequence[Sighting]], reply: msgspec.Struct) -> list[Check]:
    """The checks' figures index the flattened groups. An answer that is not one of the words asked for gives none."""
    figures = iter(figures_of([sighting for group in groups for sighting in group]))
    checks = []
    for group, answer in zip(groups, astuple(reply), strict=True):
        sides = [next(figures) for _ in group]
        checks.append(_of_pair(answer, *sides) if kind == "pairs" else _of_share(answer, *sides))
    return list(made_by("model-pair", filter(None, checks)))


def _keys(count: int) -> list[str]:
    return [f"p{n}" for n in range(1, count + 1)]


@lru_cache(maxsize=32)
def _reply_types(kind: str, count: int) -> tuple[type[msgspec.Struct], type[msgspec.Struct]]:
    answers = {"pairs": (Judgement, _StrictJudgement), "shares": (str, Literal["yes", "no"])}[kind]
    reply, wire = (msgspec.defstruct("Verdicts", [(key, answer) for key in _keys(count)]) for answer in answers)
    return reply, wire


def _shown(sighting: Sighting) -> dict[str, str]:
    claim, quote = sighting.claim, " ".join(sighting.evidence.quote.split())
    number = " ".join(sighting.evidence.text.split())
    # The words before a number say more about it than those after.
    start = max(0, min(quote.find(number) - _QUOTE * 2 // 3, len(quote) - _QUOTE))
    label = ", ".join(filter(None, (claim.entity, claim.subject, claim.basis)))
    return {
        "text": number[:_LABEL],
        "label": " ".join(label.split())[-_LABEL:],
        "period": claim.period or "",
        "quote": quote[start : start + _QUOTE],
    }


def _of_pair(answer: Judgement, a: ShortlistFigure, b: ShortlistFigure) -> Check | None:
    verdict, figures = _word(answer.verdict), (a.index, b.index)
    if verdict in ("same", "conflict"):
        if agree(a, b):
            return Check(kind="conflict", passed=True, figures=figures)
        reason = text("by_model")
    elif verdict == "basis" and not agree(a, b) and (basis := _basis(answer.basis, a, b)):
        reason = text("by_model_with_basis", basis=basis)
    else:
        return None
    message = finished(text("pair_differs", first=_side(a), second=_side(b)), a, b, reason)
    return failed("conflict", figures, message, _BY_MODEL)


def _of_share(answer: str, share: ShortlistFigure, part: ShortlistFigure, base: ShortlistFigure) -> Check | None:
    if _word(answer) != "yes" or not base.claim.value:
        return None
    figures = share.index, part.index, base.index
    if holds(share.claim, part.claim, base.claim):
        return Check(kind="share", passed=True, figures=figures)
    places = max(0, -share.claim.step.adjusted()) + 1
    actual = abs(100 * part.claim.value / base.claim.value)
    message = text(
        "share_differs",
        share=_printed(share),
        part=_side(part),
        base=_side(base),
        actual=f"{actual:.{places}f}",
        gap=f"{abs(actual - abs(share.claim.value)):.{places}f}",
    )
    return failed("share", figures, message, _BY_MODEL, stated=share.index)


def _word(answer: str) -> str:
    return answer.strip(" .\n").casefold()


def _basis(named: str, a: ShortlistFigure, b: ShortlistFigure) -> str | None:
    """The source's own words for a basis that only one side has, if the labels are otherwise alike."""
    named = named.strip(" .,;\"'“”。")
    if len(named) > _BASIS or any(side.sighting.evidence.text in named for side in (a, b)):
        return None
    first, second = _verbatim(named, a), _verbatim(named, b)
    terms = frozenset(term for term in loose_terms(named) if not term[0].isdigit())
    # Another word for the subject is no basis.
    if bool(first) == bool(second) or terms <= (b if first else a).terms:
        return None
    alike = any(extends(x - terms, y - terms) for x in (a.terms, a.short_terms) for y in (b.terms, b.short_terms))
    return (first or second) if alike else None


def _verbatim(words: str | None, figure: ShortlistFigure) -> str | None:
    """The words as the source prints them, in the quote or in a label that code cut from the source."""
    if not words or not words.strip():
        return None
    evidence, claim = figure.sighting.evidence, figure.sighting.claim
    pattern = r"(?<![A-Za-z0-9])" + r"\s+".join(map(re.escape, words.split())) + r"(?![A-Za-z0-9])"
    places = (evidence.quote,) if evidence.model else (evidence.quote, claim.subject or "", claim.basis or "")
    found = next(filter(None, (re.search(pattern, place, re.IGNORECASE) for place in places)), None)
    return " ".join(found[0].split()) if found else None


def _side(figure: ShortlistFigure) -> Text:
    name, period = _verbatim(figure.claim.subject, figure), figure.period and period_in_words(figure.period)
    key = ("dated_side" if period else "side") if name else "unnamed_side" if period else "as_is"
    return text(key, value=_printed(figure), name=name, period=period)


def _printed(figure: ShortlistFigure) -> Text:
    return printed(figure.sighting, bases=list(filter(None, [_verbatim(figure.sighting.claim.basis, figure)])))
