"""Builds the passed and failed checks of passage rules, with messages in English and Chinese."""

from collections.abc import Iterator, Sequence
from decimal import Decimal

from swarm.roles.verifier.passages.ranges import range_of, total_of
from swarm.state import checks
from swarm.state.checks import Check, Witnesses
from swarm.state.interval import Interval, exactly, for_share
from swarm.state.interval import share as share_of
from swarm.state.lang.messages import Text, text
from swarm.state.precompiled import compiled
from swarm.state.text.clauses import SentenceFigure
from swarm.state.text.number_format import written_like

_NUMBER = compiled(r"\d(?:[\d,.]*\d)?")
SPELLED_OUT = {"spelled_out": 1}  # The witnesses of a relation that the sentence's own words state.
Given = Sequence[
    tuple[SentenceFigure, Interval | None]
]  # Each with the value that would mend the check, if that is known.


def compare(
    kind: str, stated: SentenceFigure, results: Sequence[Interval | None], given: Given, name: Text, how: Text,
    witnesses: Witnesses | None, *, signed: bool = False,
) -> Iterator[Check]:  # fmt: skip
    """Any one of `results` will do, and the first is the plain reading. With no witnesses it can only pass."""
    said = range_of(stated) if signed else abs(range_of(stated))
    possible = [result for result in results if result]
    figures = (stated, *(figure for figure, _ in given))
    if any(said.meets(result) for result in possible):
        yield from passed_in_text(kind, figures, stated)
        return
    # Some writers cut a number off rather than round it.
    slack = stated.claim.step / (200 if stated.claim.unit == "bps" else 2)
    slack *= not (witnesses and witnesses.get("exact_counts"))
    if witnesses and results[0] and not any(said.meets(result, slack) for result in possible):
        result = results[0].value
        follows, gaps = like(result, stated), gap_like(abs(said.value - result), stated)
        words = text("stated_but", name=name, stated=shown(stated), how=how, result=follows, gap=gaps)
        due = results[0] if signed else results[0].signed_like(stated.value)
        mends = [(stated, due * (100 if stated.claim.unit == "bps" else 1)), *given]
        size = abs(said.value) or 1
        doubts = {"far_off": not size / 3 < abs(result) < size * 3, "nearly_holds": said.meets(results[0], 4 * slack)}
        yield failed_in_text(kind, mends, stated, {**witnesses, **doubts}, words)


def passed_in_text(kind: str, figures: Sequence[SentenceFigure], stated: SentenceFigure | None) -> Iterator[Check]:
    """ "More than 5" fits too much to bear anything out."""
    if all(figure.claim.bound in (None, "about") for figure in figures):
        yield Check(kind=kind, passed=True, figures=_indexes(figures), stated=stated.index if stated else None)


def failed_in_text(kind: str, given: Given, stated: SentenceFigure | None, witnesses: Witnesses, words: Text) -> Check:
    figures, mends = _indexes([figure for figure, _ in given]), {figure.index: mend for figure, mend in given}
    return checks.failed(kind, figures, words, witnesses, stated=stated.index if stated else None, mends=mends)


def sum_check(
    whole: SentenceFigure, parts: Sequence[SentenceFigure], witnesses: Witnesses | None, *, exact: bool = False
) -> Iterator[Check]:
    """With `exact`, the parts are counts."""
    how, added = text("added_up", parts=" + ".join(part.text for part in parts)), total_of(parts)
    added = exactly(added.value) if exact else added
    gap = Interval.around(whole.value - added.value, added.width)
    given = [(part, range_of(part) + gap) for part in parts]
    return compare("sum", whole, [added], given, named("the_whole", "for", whole), how, witnesses, signed=True)


def _indexes(figures: Sequence[SentenceFigure]) -> tuple[int, ...]:
    return tuple(sorted({figure.index for figure in figures}))


def named(name: str, link: str, *figures: SentenceFigure | None) -> Text:
    """ "The change" as "The change in Revenue", if one of the figures has a label to be trusted."""
    label = label_among(*figures)
    return text(f"{name}_{link}", label=label) if label else text(name)


def label_among(*figures: SentenceFigure | None) -> str | None:
    return next(
        (f.claim.meaning.own_subject for f in figures if f and f.claim.subject and f.claim.confidence != "low"), None
    )


def gap_like(value: Decimal, model: SentenceFigure) -> Text:
    """Two percentages are apart by points."""
    gap = like(value, model)
    if model.kind != "P" or not (points := _NUMBER.search(gap)):
        return text("as_is", value=gap)
    return text("percentage_point" if points[0] == "1" else "percentage_points", value=points[0])


def shown(figure: SentenceFigure) -> Text:
    return text(figure.claim.bound or "as_is", value=figure.text)


def like(value: Decimal, model: SentenceFigure) -> str:
    return written_like(value * (100 if model.claim.unit == "bps" else 1), model.text, model.claim)


def share_check(
    share: SentenceFigure, part: SentenceFigure, base: SentenceFigure, witnesses: Witnesses | None
) -> list[Check]:
    size, whole = range_of(part), range_of(base)
    ratio = share_of(size, whole) if part.is_like(base) and base.value > 0 else None
    how, given = (
        text("part_of_base", part=part.text, base=base.text),
        list(zip((part, base), for_share(size, whole, range_of(share)), strict=True)),
    )
    return list(compare("share", share, [ratio], given, text("the_share"), how, witnesses))
