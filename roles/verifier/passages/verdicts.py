"""From a stated number and what the others give to a check, with its sentence in both languages."""

import re
from collections.abc import Iterator, Sequence
from decimal import ROUND_HALF_UP, Decimal

from swarm.roles.verifier.passages.ranges import Range, range_of
from swarm.roles.verifier.passages.sentences import Figure
from swarm.state.checks import Check, Severity
from swarm.state.text.folding import has_han

Words = tuple[str, str]  # English, then Chinese.

_NUMBER = re.compile(r"\d(?:[\d,.]*\d)?")
_SIGN = re.compile(r"[-−–+()]")
_DECIMAL_COMMA = re.compile(r",\d{1,2}\Z")


def compare(
    kind: str, stated: Figure, results: Sequence[Range | None], given: Sequence[Figure], name: Words, how: Words,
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
        yield failed(kind, figures, stated, severity, (
            f"{name[0]} is stated as {shown(stated)}, but {how[0]} {follows}, a difference of {gaps[0]}.",
            f"文中{name[1]}为{stated.text}，但{how[1]}{follows}，相差{gaps[1]}。",
        ))  # fmt: skip


def passed(kind: str, figures: Sequence[Figure], stated: Figure | None) -> Iterator[Check]:
    """ "More than 5" fits too much to bear anything out."""
    if all(figure.claim.bound in (None, "about") for figure in figures):
        yield Check(kind=kind, passed=True, figures=_indexes(figures), stated=stated.index if stated else None)


def failed(kind: str, figures: Sequence[Figure], stated: Figure | None, severity: Severity, words: Words) -> Check:
    return Check(
        kind=kind,
        passed=False,
        figures=_indexes(figures),
        severity=severity,
        message=words[0],
        chinese=words[1],
        stated=stated.index if stated else None,
    )


def _indexes(figures: Sequence[Figure]) -> tuple[int, ...]:
    return tuple(sorted({figure.index for figure in figures}))


def named(name: Words, link: str, *figures: Figure | None) -> Words:
    """ "The change" as "The change in Revenue", if one of the figures has a label to be trusted."""
    label = label_among(*figures)
    return (f'{name[0]} {link} "{label}"', f"“{label}”的{name[1]}") if label else name


def label_among(*figures: Figure | None) -> str | None:
    return next((f.claim.subject for f in figures if f and f.claim.subject and f.claim.confidence != "low"), None)


def gap_like(value: Decimal, model: Figure) -> Words:
    """Two percentages are apart by points."""
    gap = like(value, model)
    if model.kind != "P":
        return gap, gap
    points = gap.rstrip("%％ percnt")
    return f"{points} percentage point{'' if points == '1' else 's'}", f"{points}个百分点"


def shown(figure: Figure) -> str:
    return f"{figure.claim.bound.replace('_', ' ')} {figure.text}" if figure.claim.bound else figure.text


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
