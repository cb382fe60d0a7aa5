"""Formatting that the trace views share. Text from a model, a tool or a source is escaped."""

import re
from collections.abc import Iterable

from swarm.history.trace.schema import Attempt, JobTrace
from swarm.history.trace.totals import Totals
from swarm.state.failure import Failure
from swarm.state.phrases import clip, count

MAX_CHARACTERS = 160  # Of someone else's words within a line.
# What could drive a terminal, reorder a line or hide in it. Tabs and line feeds cannot.
UNSAFE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u061c\u200b\u200e\u200f\u2028-\u202e\u2060-\u2069\ufeff]")


def escaped(text: str) -> str:
    """Spelled as in JSON, so JSON text keeps its meaning."""
    return UNSAFE.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


def quoted(text: str, indent: str = "  ") -> list[str]:
    """With a bar before each line, so that none can pass for the trace's own."""
    return [f"{indent}│ {line}".rstrip(" ") for line in text.rstrip("\n").split("\n")]


def short(text: str) -> str:
    return clip(text, MAX_CHARACTERS)


def seconds(value: float) -> str:
    return f"{value:,.2f} s"


def why(failure: Failure) -> str:
    said = " ".join(filter(None, (failure.message, failure.detail and f"({failure.detail})")))
    return f"{failure.code}: {clip(said, 2 * MAX_CHARACTERS)}" if said else failure.code


def job_line(job: JobTrace, *, with_use: bool = True) -> str:
    state = "cached" if job.state == "done" and job.attempts and job.attempts[-1].outcome == "cached" else job.state
    told = "; ".join(filter(None, (why(job.failure) if job.failure else "", decision(job), short(job.outcome))))
    total = Totals()
    total.add(job)
    models = " then ".join(dict.fromkeys(attempt.model for attempt in job.attempts if attempt.model))
    used = ", ".join(filter(None, (models, spending(total)))) if with_use else ""
    return "  ".join(
        filter(None, (job.id, state, ": ".join(filter(None, (short(job.about), told))), used and f"[{used}]"))
    )


def decision(job: JobTrace) -> str:
    """About a tool call that needed approval, or that repeats another."""
    if (action := job.action) is None:
        return ""
    if action.same_as:
        return f"the same as {action.same_as}"
    if action.status == "waiting":
        return f"a {action.permission} call that waits for approval since {action.at}"
    if not action.decided_at:
        return ""
    verb = action.status if action.status in ("denied", "expired") else "approved"
    return f"{verb}{f' by {short(action.by)}' if action.by else ''} at {action.decided_at}"


def attempt_line(job: JobTrace, attempt: Attempt) -> str:
    total = Totals()
    total.add(job, [attempt])
    outcome = why(attempt.failure) if attempt.failure else attempt.outcome or "no result yet"
    resent = f", sent again {count(attempt.resent, 'time')} after silence" if attempt.resent else ""
    used = ", ".join(filter(None, (attempt.model, attempt.outcome and spending(total))))
    return f"attempt {attempt.number}  {outcome}{resent}{f'  [{used}]' if used else ''}"


def spending(total: Totals) -> str:
    parts = [
        total.input_tokens and f"{total.input_tokens:,} tokens in, {total.output_tokens:,} out",
        total.unconfirmed_tokens and f"{total.unconfirmed_tokens:,} unconfirmed",
        total.cost and f"cost {_cost(total)}",
        total.longest_held_seconds >= 1
        and f"held {'up to ' * (total.attempts > 1)}{seconds(total.longest_held_seconds)}",
        (total.queue_seconds or total.run_seconds)
        and f"queue {seconds(total.queue_seconds)}, run {seconds(total.run_seconds)}",
    ]
    return ", ".join(str(part) for part in parts if part)


def columns(row: Totals, *, with_calls: bool) -> dict[str, str]:
    unconfirmed = f" (+{row.unconfirmed_tokens:,} unconfirmed)" if row.unconfirmed_tokens else ""
    counts = {"JOBS": row.jobs, "FAILED": row.failed, "RETRIES": row.retries, "TIMEOUTS": row.timeouts}
    calls = {
        "CALLS": f"{row.calls:,}",
        "CACHED": f"{row.cached_calls:,}",
        "TOKENS": f"{row.input_tokens + row.output_tokens:,}{unconfirmed}",
        "COST": _cost(row),
    }
    times = {"QUEUE": row.queue_seconds, "RUN": row.run_seconds, "MOST HELD": row.longest_held_seconds}
    return (
        {name: f"{number:,}" for name, number in counts.items()}
        | (calls if with_calls else {})
        | {name: seconds(value) for name, value in times.items()}
    )


def tallied(counts: Iterable[tuple[str, int]]) -> str:
    return ", ".join(f"{number:,} {name}" for name, number in sorted(counts, key=lambda item: -item[1]))


def _cost(total: Totals) -> str:
    if total.cost is None:
        return "unknown" if total.unpriced_calls else "-"
    return f"{total.cost:,.4f}{'+' * bool(total.unpriced_calls)}"
