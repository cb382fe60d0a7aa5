"""Chooses and applies a judge. A failure of the task or the judge never counts as right or wrong."""

import re
import unicodedata
from dataclasses import replace

from swarm.evaluation.amounts import AnswerFigure, difference, read_amount
from swarm.evaluation.cases import Case
from swarm.evaluation.facts import judge_facts
from swarm.evaluation.model_judge import ModelJudge
from swarm.evaluation.verdicts import Judgement, Verdict
from swarm.roles.research.answer_checks import amounts
from swarm.state.phrases import count, severities
from swarm.state.research import Answer
from swarm.state.result import Result
from swarm.state.text.labels import covers, terms_of
from swarm.state.text.normal_form import fold
from swarm.state.text.quantities import scale_of

# The gaps that say that the task could not do its work, and those that say only that it found nothing.
_BROKEN = ("unread_source", "unread_page", "model", "failed_unit", "not_compared")
_NOT_FOUND = ("unanswered", "missing_field")
_BETWEEN_ITEMS = re.compile(r"[;、]|(?<![0-9]),|,(?![0-9]{3}(?![0-9]))")


async def judged(case: Case, result: Result, tolerance: float, model: ModelJudge | None) -> Judgement:
    if case.expected and not result.error:
        judgement = judge_facts(case.expected, result)
    elif result.answer is None:
        why = next((gap.message for gap in result.gaps), result.reason)
        judgement = Judgement(Verdict.NO_ANSWER, why) if case.is_answerable else Judgement(Verdict.CORRECT)
    elif not case.is_answerable:
        return Judgement(Verdict.WRONG, f"It said {said(result)} to a question that has no answer.")
    elif not case.truth:
        return Judgement(Verdict.UNJUDGED, "The data has no ground truth for it.")
    elif case.judge == "model":
        assert model
        return await model.judge(case.question or "", case.truth, said(result))
    else:
        return judge_answer(case, result.answer, None if case.judge == "exact" else tolerance)
    # A task that read nothing also finds nothing, so silence is right only after all of the work.
    wants_silence = not case.is_answerable or bool(case.expected and case.expected.findings == ())
    if judgement.verdict is Verdict.CORRECT and wants_silence:
        undone = trouble(result) or next((gap.message for gap in result.gaps if gap.kind not in _NOT_FOUND), "")
    else:
        undone = trouble(result) if judgement.verdict is Verdict.NO_ANSWER else ""
    return Judgement(Verdict.FAILED, undone) if undone else judgement


def trouble(result: Result) -> str:
    broken = (gap.message for gap in result.gaps if gap.kind in _BROKEN)
    return result.error.message if result.error else next(broken, "")


def said(result: Result) -> str:
    if result.question is None and not result.error:
        return f"{count(len(result.facts), 'fact')}, {severities(result.findings)}"
    return _whole(result.answer) if result.answer else ""


def judge_answer(case: Case, answer: Answer, tolerance: float | None) -> Judgement:
    """The exact judge, or with a `tolerance` the numeric one."""
    truth, got, whole = read_amount(case.truth), _amount_of(answer), _whole(answer)
    expected = f"It said {whole}, and the truth is {case.truth}"
    if _items(whole) == _items(case.truth):
        return Judgement(Verdict.CORRECT)
    if got is None and tolerance is not None and any(map(str.isnumeric, whole)) and not amounts(whole):
        return Judgement(Verdict.UNJUDGED, f"{expected}. Code cannot read that number.")
    if truth is None or got is None or (tolerance is None and (truth.before or got.before)):
        return Judgement(Verdict.WRONG, f"{expected}.")
    question = case.question or ""
    faults = [difference(a, b, tolerance) for a in truth.as_asked(question) for b in got.as_asked(question)]
    if all(faults):
        return Judgement(Verdict.WRONG, f"{expected}{'' if faults[0] == 'value' else f': another {faults[0]}'}.")
    # Words that the parser does not know may be a unit, as in "5 crates", or turn the sign, as in "a loss of".
    if truth.after and got.unit and not truth.unit and not covers(terms_of(case.truth), terms_of(got.unit)):
        return Judgement(Verdict.UNJUDGED, f"{expected}. Code cannot tell whether the units are the same.")
    if not got.before and covers(terms_of(f"{case.truth} {question}"), terms_of(got.after)):
        return Judgement(Verdict.CORRECT)
    if tolerance is None:
        return Judgement(Verdict.WRONG, f"{expected}.")
    return Judgement(Verdict.UNJUDGED, f"{expected}. Code cannot tell what the words beside the number mean.")


def _whole(answer: Answer) -> str:
    return " ".join(filter(None, (answer.value, answer.unit))).replace(" %", "%")


def _amount_of(answer: Answer) -> AnswerFigure | None:
    """An answer's unit is one in the parser's own spelling, after a word for its scale if it has one."""
    scale, _, unit = (answer.unit or "").partition(" ")
    if not (unit or scale_of(scale)):
        scale, unit = "", scale
    amount = read_amount(f"{answer.value} {scale}")
    return replace(amount, unit=unit) if amount and unit else amount


def _items(text: str) -> list[str]:
    """Case, width, spacing, and quotes or a full stop around an item do not count. Other marks do: C++ is not C."""
    text = fold(unicodedata.normalize("NFKC", text)).text.casefold()
    return [re.sub(r"""^["'“「《]+|["'”」》.。]+$""", "", item.strip()) for item in _BETWEEN_ITEMS.split(text)]
