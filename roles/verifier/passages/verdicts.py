"""From a stated number and what the others give to a check, with its sentence in both languages."""

import re
from collections.abc import Iterator, Sequence
from decimal import ROUND_HALF_UP, Decimal

from swarm.roles.verifier.passages.ranges import range_of
from swarm.state import checks
from swarm.state.checks import Check, Severity
from swarm.state.interval import Interval
from swarm.state.lang.forms import has_han
from swarm.state.lang.messages import Text, text
from swarm.state.text.clauses import Figure

_NUMBER = re.compile(r"\d(?:[\d,.]*\d)?")
_SIGN = re.compile(r"[-−–+()]")
_DECIMAL_COMMA = re.compile(r",\d{1,2}\Z")


def compare(
    kind: str, stated: Figure, results: Sequence[Interval | None], given: Sequence[Figure], name: Text, how: Text,
    severity: Severity | None, *, signed: bool = False,
) -> Iterator[Check]:  # fmt: skip
    """Any one of `results` will do, and the first is the plain reading. With no severity it can only pass."""
    said = range_of(stated) if signed else abs(range_of(stated))
    possible = [result for result in results if result]
    figures = (stated, *given)
    if any(said.meets(result) for result in possible):
        yield from passed(kind, figures, stated)
        return
    # Some writers cut a number off rather than round it.
    slack = stated.claim.step / (200 if stated.claim.unit == "bps" else 2)
    if severity and results[0] and not any(said.meets(result, slack) for result in possible):
        result = results[0].value
        follows, gaps = like(result, stated), gap_like(abs(said.value - result), stated)
        words = text("stated_but", name=name, stated=shown(stated), how=how, result=follows, gap=gaps)
        yield failed(kind, figures, stated, severity, words)


def passed(kind: str, figures: Sequence[Figure], stated: Figure | None) -> Iterator[Check]:
    """ "More than 5" fits too much to bear anything out."""
    if all(figure.claim.bound in (None, "about") for figure in figures):
        yield Check(kind=kind, passed=True, figures=_indexes(figures), stated=stated.index if stated else None)


def failed(kind: str, figures: Sequence[Figure], stated: Figure | None, severity: Severity, words: Text) -> Check:
    return checks.failed(kind, _indexes(figures), words, severity, stated.index if stated else None)


def _indexes(figures: Sequence[Figure]) -> tuple[int, ...]:
    return tuple(sorted({figure.index for figure in figures}))


def named(name: str, link: str, *figures: Figure | None) -> Text:
    """ "The change" as "The change in Revenue", if one of the figures has a label to be trusted."""
    label = label_among(*figures)
    return text(f"{name}_{link}", label=label) if label else text(name)


def label_among(*figures: Figure | None) -> str | None:
    return next(
        (f.claim.meaning.own_subject for f in figures if f and f.claim.subject and f.claim.confidence != "low"), None
    )


def gap_like(value: Decimal, model: Figure) -> Text:
    """Two percentages are apart by points."""
    gap = like(value, model)
    if model.kind != "P" or not (points := _NUMBER.search(gap)):
        return text("as_is", value=gap)
    return text("percentage_point" if points[0] == "1" else "percentage_points", value=points[0])


def shown(figure: Figure) -> Text:
    return text(figure.claim.bound or "as_is", value=figure.text)


def like(value: Decimal, model: Figure) -> str:
    """The value in the scale, unit and precision of the model."""
    value *= 100 if model.claim.unit == "bps" else 1
    numbers = _NUMBER.findall(model.text)
    steps = value / model.claim.step
    if len(numbers) != 1:
        plain = f"{(steps.to_integral_value(ROUND_HALF_UP) * model.claim.step).normalize():,f}"
        return plain + ("%" if model.kind == "P" else "")
    has_comma = bool(_DECIMAL_COMMA.search(numbers[0]))
    places = len(numbers[0].rpartition("," if has_comma else ".")[2]) if has_comma or "." in numbers[0] else 0
    grouping = "" if has_comma or has_han(model.text) else ","
    digits = f"{abs(steps).to_integral_value(ROUND_HALF_UP).scaleb(-places):{grouping}.{places}f}"
    written = _NUMBER.sub(digits.replace(".", ",") if has_comma else digits, _SIGN.sub("", model.text))
    return f"-{written}" if value < 0 else written
