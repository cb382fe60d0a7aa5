"""Computes a run's accuracy and cost, and compares them with an earlier run's."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from pathlib import Path

import msgspec

from swarm.errors import UsageError
from swarm.evaluation.benchmark import Benchmark
from swarm.evaluation.cases import Case
from swarm.evaluation.folder import SUMMARY, Attempt, Manifest, decoded
from swarm.evaluation.verdicts import Spend, Verdict
from swarm.state.fingerprint import plain

Z_95 = 1.96


class VerdictCounts(msgspec.Struct, frozen=True, kw_only=True):
    total: int
    correct: int = 0
    wrong: int = 0
    no_answer: int = 0
    failed: int = 0
    unjudged: int = 0
    accuracy: float  # Correct, out of all.


class CaseScore(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    verdict: Verdict
    digest: str  # Of the question and the ground truth.
    file: str | None = None  # Its digest.
    spend: Spend | None = None


class Summary(msgspec.Struct, frozen=True, kw_only=True):
    """As written to summary.json. It names no path, so it can be kept as a baseline."""

    schema: int = 1
    benchmark: str
    model: str | None
    judge: str
    pass_at_k: int
    score: VerdictCounts  # Of cases.
    interval: tuple[float, float]  # Wilson's, at 95%.
    attempts: VerdictCounts
    troubled: int  # Attempts that were judged although part of their task failed.
    spend: Spend
    judge_spend: Spend
    by: str | None
    groups: dict[str, VerdictCounts]
    cases: dict[str, CaseScore]


class Comparison(msgspec.Struct, frozen=True, kw_only=True):
    """Over the cases that are the same in both runs."""

    before: VerdictCounts
    now: VerdictCounts
    gained: list[str]
    lost: list[str]
    newly_wrong: list[str]  # They had no answer before.
    left_out: list[str]  # In one run only, or with another question, ground truth or file.
    spend_before: Spend
    spend_now: Spend

    @property
    def has_regressed(self) -> bool:
        return bool(self.lost or self.newly_wrong)


def summarise(
    benchmark: Benchmark, model: str | None, cases: Sequence[Case], manifest: Manifest, attempts: Sequence[Attempt]
) -> Summary:
    by_case: defaultdict[str, list[Attempt]] = defaultdict(list)
    for attempt in attempts:
        by_case[attempt.task_id].append(attempt)
    scores: dict[str, CaseScore] = {}
    groups: defaultdict[str, list[Verdict]] = defaultdict(list)
    for case in cases:
        verdict = min((attempt.verdict for attempt in by_case[case.id]), key=list(Verdict).index)
        spend = sum((attempt.spend for attempt in by_case[case.id]), Spend())
        file = manifest.files.get(case.id)
        scores[case.id] = CaseScore(
            verdict=verdict, digest=case.digest, file=file, spend=spend if spend.calls else None
        )
        if benchmark.by:
            groups[_group(case.metadata.get(benchmark.by))].append(verdict)
    score = tally(case.verdict for case in scores.values())
    return Summary(
        benchmark=benchmark.name,
        model=model,
        judge=" ".join(filter(None, (benchmark.judge, manifest.conditions.get("judge_model")))),
        pass_at_k=benchmark.pass_at_k,
        score=score,
        interval=_interval(score),
        attempts=tally(attempt.verdict for attempt in attempts),
        troubled=sum(bool(attempt.trouble) and attempt.verdict is not Verdict.FAILED for attempt in attempts),
        spend=sum((attempt.spend for attempt in attempts), Spend()),
        judge_spend=sum((attempt.judge_spend for attempt in attempts), Spend()),
        by=benchmark.by,
        groups={name: tally(verdicts) for name, verdicts in sorted(groups.items())},
        cases=scores,
    )


def tally(verdicts: Iterable[Verdict]) -> VerdictCounts:
    counts = Counter(verdict.value for verdict in verdicts)
    return VerdictCounts(total=counts.total(), accuracy=round(counts["correct"] / counts.total(), 6), **counts)


def read_summary(path: Path) -> Summary:
    """From a run's folder, or from a copy of its summary."""
    try:
        file = path / SUMMARY if path.is_dir() else path
        return decoded(file.read_text(encoding="utf-8-sig").encode(), Summary, file)
    except (OSError, UnicodeError) as error:
        raise UsageError(f"Cannot compare with {path}. Give a finished run's folder, or its {SUMMARY}.") from error


def shared(earlier: Summary, digests: Mapping[str, str], files: Mapping[str, str | None]) -> list[str]:
    """A file that has gone missing is no change to its case: the case is lost."""

    def is_same(case: str, was: CaseScore | None) -> bool:
        return was is not None and was.digest == digests[case] and len({was.file, files.get(case)} - {None}) <= 1

    if same := [case for case in digests if is_same(case, earlier.cases.get(case))]:
        return same
    raise UsageError(f"The earlier run, of {earlier.benchmark}, has no case in common with this one.")


def compare(earlier: Summary, summary: Summary) -> Comparison:
    cases = summary.cases.items()
    same = shared(earlier, {name: case.digest for name, case in cases}, {name: case.file for name, case in cases})
    moves = {case: (earlier.cases[case].verdict, summary.cases[case].verdict) for case in same}
    return Comparison(
        before=tally(was for was, _ in moves.values()),
        now=tally(now for _, now in moves.values()),
        gained=[case for case, (was, now) in moves.items() if was != now == Verdict.CORRECT],
        lost=[case for case, (was, now) in moves.items() if Verdict.CORRECT == was != now],
        newly_wrong=[case for case, move in moves.items() if move == (Verdict.NO_ANSWER, Verdict.WRONG)],
        left_out=[case for case in earlier.cases | summary.cases if case not in moves],
        spend_before=sum((earlier.cases[case].spend or Spend() for case in same), Spend()),
        spend_now=sum((summary.cases[case].spend or Spend() for case in same), Spend()),
    )


def _group(value: object) -> str:
    return "(none)" if value is None else plain(value) if isinstance(value, Decimal) else str(value)


def _interval(score: VerdictCounts) -> tuple[float, float]:
    weight = score.total + Z_95**2
    middle = (score.correct + Z_95**2 / 2) / weight
    reach = Z_95 * math.sqrt(score.correct * (1 - score.correct / score.total) + Z_95**2 / 4) / weight
    return round(max(0.0, middle - reach), 4), round(min(1.0, middle + reach), 4)
