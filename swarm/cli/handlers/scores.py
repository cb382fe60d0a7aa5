"""Prints an evaluation's score and its comparison with an earlier run."""

from collections.abc import Sequence

from swarm.cli.display import MAX_LISTED, say, say_table
from swarm.evaluation.folder import Attempt
from swarm.evaluation.scores import Comparison, Summary, VerdictCounts
from swarm.evaluation.verdicts import Spend, Verdict
from swarm.state.phrases import clip, count, one_line

MAX_LINE_LENGTH = 200
MAX_GROUPS = 40
_COLUMNS = ("correct", "wrong", "no_answer", "failed", "unjudged")
_WORST_FIRST = (Verdict.FAILED, Verdict.UNJUDGED, Verdict.WRONG, Verdict.NO_ANSWER)


def show_summary(summary: Summary, about: str, attempts: Sequence[Attempt]) -> None:
    score, (low, high), k = summary.score, summary.interval, summary.pass_at_k
    most = (score.correct + score.unjudged) / score.total
    line("Benchmark", f"{summary.benchmark}: {count(score.total, 'case')}, {summary.model or 'no model'}")
    line("", about)
    line(f"Pass@{k}" if k > 1 else "Accuracy", f"{_share(score)}, 95% interval {low:.1%} to {high:.1%}")
    line("", f"Up to {most:.1%}, if those that are unjudged are right." * bool(score.unjudged))
    line("Verdicts", _verdicts(score))
    line("Attempts", f"{_share(summary.attempts)}: {_verdicts(summary.attempts)}" * (k > 1))
    if troubles := [a.trouble for a in attempts if a.trouble and a.verdict is not Verdict.FAILED]:
        line("Trouble", f"Part of the work failed in {count(len(troubles), 'judged attempt')}. {troubles[0]}")
    line("Cost", _spend(summary.spend) if summary.spend.calls else "no call to a model")
    line("Judge", f"{summary.judge}{f': {_spend(summary.judge_spend)}' * bool(summary.judge_spend.calls)}")
    missed = [a for verdict in _WORST_FIRST for a in attempts if a.verdict is verdict]
    _list("Missed", [f"{a.task_id}{f' #{a.attempt}' * (k > 1)}: {_word(a.verdict)}. {a.reason}" for a in missed])
    if summary.groups:
        groups = list(summary.groups.items())[:MAX_GROUPS]
        rows = ([name[:40], t.total, f"{t.accuracy:.1%}", *(getattr(t, c) for c in _COLUMNS)] for name, t in groups)
        say("")
        say_table(
            [one_line(head).upper() for head in (summary.by or "", "cases", "accuracy", *map(_word, _COLUMNS))], rows
        )
        say(*[f"… and {len(summary.groups) - MAX_GROUPS:,} more"] * (len(summary.groups) > MAX_GROUPS), "")


def show_comparison(comparison: Comparison, earlier: Summary, summary: Summary) -> None:
    before, now = comparison.spend_before, comparison.spend_now
    moves = (
        f"{len(comparison.gained):,} gained, {len(comparison.lost):,} lost, {len(comparison.newly_wrong):,} newly wrong"
    )
    line("Compared", f"{_share(comparison.before)} before, {_share(comparison.now)} now: {moves}")
    if (earlier.judge, earlier.pass_at_k) != (summary.judge, summary.pass_at_k):
        line("", f"The earlier run was scored in another way: pass@{earlier.pass_at_k}, judge {earlier.judge}.")
    if before.calls or now.calls:
        change = f" ({now.tokens / before.tokens - 1:+.1%})" if before.tokens else ""
        money = "" if before.cost is None or now.cost is None else f"; cost {before.cost:,.4f}, now {now.cost:,.4f}"
        line("", f"{count(before.tokens, 'token')} before, {now.tokens:,} now{change}{money}")
    for head, cases in (
        ("Lost", comparison.lost),
        ("Now wrong", comparison.newly_wrong),
        ("Gained", comparison.gained),
    ):
        _list(head, [f"{c}: {_word(earlier.cases[c].verdict)}, now {_word(summary.cases[c].verdict)}" for c in cases])
    if left_out := comparison.left_out:
        line("Left out", f"{count(len(left_out), 'case')} that changed or are in one run only, such as {left_out[0]}")


def line(head: str, text: str) -> None:
    if text:
        say(f"{head:<10}{one_line(text)}")


def _list(head: str, items: Sequence[str]) -> None:
    for number, item in enumerate(items[:MAX_LISTED]):
        line("" if number else head, f"- {clip(item, MAX_LINE_LENGTH)}")
    line("", f"… and {len(items) - MAX_LISTED:,} more" * (len(items) > MAX_LISTED))


def _word(verdict: str) -> str:
    return verdict.replace("_", " ")


def _share(score: VerdictCounts) -> str:
    return f"{score.accuracy:.1%} ({score.correct:,} of {score.total:,})"


def _verdicts(score: VerdictCounts) -> str:
    return ", ".join(f"{getattr(score, column):,} {_word(column)}" for column in _COLUMNS)


def _spend(spend: Spend) -> str:
    unconfirmed = f", {spend.unconfirmed_tokens:,} unconfirmed" * bool(spend.unconfirmed_tokens)
    cost = "no prices are set" if spend.cost is None else f"cost {spend.cost:,.4f}"
    tokens = f"{spend.input_tokens:,} tokens in, {spend.output_tokens:,} out{unconfirmed}"
    return f"{count(spend.calls, 'call')}, {tokens}; {cost}"
