"""The `facts` judge: compares a result with the expected figures and findings."""

from collections.abc import Iterator, Sequence
from typing import Annotated, Any

import msgspec
from msgspec import Meta

from swarm.evaluation.amounts import AnswerFigure, difference, of_fact, of_quantity, read_amount
from swarm.evaluation.verdicts import Judgement, Verdict
from swarm.roles.research.answer_checks import amounts
from swarm.state.checks import Finding, Severity
from swarm.state.facts import Fact
from swarm.state.period import Period, parse, year_end
from swarm.state.phrases import amount
from swarm.state.result import Result
from swarm.state.text.labels import covers, terms_of
from swarm.state.text.quantities import RATIO_UNITS


class _Fact(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    value: str
    subject: str = ""
    period: str = ""


class _Finding(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    figures: Annotated[tuple[str, ...], Meta(min_length=1)]  # As the source prints them.
    severity: Severity | None = None


class Expected(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    facts: tuple[_Fact, ...] = ()
    findings: tuple[_Finding, ...] | None = None  # With None they are not judged.


def expected_in(truth: dict[str, Any] | str) -> Expected:
    """A text stands for each figure in it. Raises ValueError."""
    if isinstance(truth, str):
        figures = [truth] if (whole := read_amount(truth)) and not whole.before else _figures(truth)
        truth = {"facts": [{"value": figure} for figure in figures]}
    try:
        expected = msgspec.convert(_as_texts(truth), Expected)
    except msgspec.ValidationError as error:
        raise ValueError(f"ground_truth: {error}") from error
    if not expected.facts and expected.findings is None:
        raise ValueError("ground_truth has no figure and no `findings`, so any result would pass")
    printed = (figure for finding in expected.findings or () for figure in finding.figures)
    for figure in (*(fact.value for fact in expected.facts), *printed):
        _amount(figure)
    return expected


def judge_facts(expected: Expected, result: Result) -> Judgement:
    """To a question, only the facts that its report shows count."""
    cited = set(result.cited)
    facts = [fact for fact in result.facts if result.question is None or fact.id in cited]
    faults = [fault for wanted in expected.facts if (fault := _fault(wanted, facts))]
    if expected.findings is not None:
        faults += _finding_faults(expected.findings, result.findings)
    if not faults:
        return Judgement(Verdict.CORRECT)
    wrong = [why for verdict, why in faults if verdict is Verdict.WRONG]
    missed = [why for verdict, why in faults if verdict is not Verdict.WRONG]
    return Judgement(Verdict.WRONG if wrong else Verdict.NO_ANSWER, " ".join([*wrong, *missed]))


def _figures(text: str) -> list[str]:
    return list(dict.fromkeys(found.span.of(text) for found in amounts(text)))


def _as_texts(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _as_texts(inner) for key, inner in value.items()}
    return [_as_texts(inner) for inner in value] if isinstance(value, list) else None if value is None else str(value)


def _amount(figure: str) -> AnswerFigure:
    if found := read_amount(figure):
        return found
    raise ValueError(f"{figure!r} in ground_truth is not one number")


def _fault(wanted: _Fact, facts: Sequence[Fact]) -> tuple[Verdict, str] | None:
    truth, terms = _amount(wanted.value), terms_of(wanted.subject)
    name, misread = " ".join(filter(None, (wanted.subject, wanted.period))), None
    for fact in facts:
        said = of_fact(fact)
        if said is None or not covers(terms_of(f"{fact.entity or ''} {fact.subject or ''} {fact.basis or ''}"), terms):
            continue
        has_value = difference(truth, said, 0) is None
        has_period = not wanted.period or _is_period(parse(wanted.period), fact.meaning.period)
        if has_value and has_period:
            return None
        is_same_measure = bool(terms) and any(
            terms == terms_of(f"{label or ''} {fact.basis or ''}") for label in (fact.subject, fact.meaning.own_subject)
        )
        is_same_kind = (said.unit in RATIO_UNITS) == (truth.unit in RATIO_UNITS)
        if (has_value and fact.period) or (has_period and is_same_measure and is_same_kind):
            misread = misread or fact
    if misread:
        return Verdict.WRONG, f"{name} is {wanted.value}, and was read as {amount(misread)} for {misread.period}."
    return Verdict.NO_ANSWER, f"No fact states {f'{name}: ' if name else ''}{wanted.value}."


def _is_period(wanted: Period | None, period: Period | None) -> bool:
    """A year is also its last day."""
    return bool(wanted and period and (wanted.is_same(period) or (wanted.is_year and period == year_end(wanted.year))))


def _finding_faults(expected: Sequence[_Finding], findings: Sequence[Finding]) -> Iterator[tuple[Verdict, str]]:
    for finding in findings:
        if not any(_cites(finding, figure) for wanted in expected for figure in wanted.figures):
            yield Verdict.WRONG, f"A false {finding.severity}: {finding.message}"
    for wanted in expected:
        fitting = (finding for finding in findings if wanted.severity in (None, finding.severity))
        if not any(all(_cites(finding, figure) for figure in wanted.figures) for finding in fitting):
            yield Verdict.NO_ANSWER, f"No {wanted.severity or 'finding'} cites {' and '.join(wanted.figures)}."


def _cites(finding: Finding, figure: str) -> bool:
    """The figure may leave out its sign, and the scale that is printed beside it."""
    wanted = _amount(figure)
    for evidence in finding.evidence:
        digits = "".join(character for character in evidence.text if character.isdigit() or character in ".,")
        printed = (*map(of_quantity, amounts(evidence.text)), read_amount(evidence.text), read_amount(digits))
        if any(said and abs(said.value) == abs(wanted.value) for said in printed):
            return True
    return False
