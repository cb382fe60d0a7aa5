"""Prints a trace as a tree. Jobs with the same outcome collapse into one line."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from swarm.history.trace.lines import attempt_line, job_line, seconds, short, spending, tallied
from swarm.history.trace.schema import OPEN, JobTrace, Section, Trace
from swarm.history.trace.totals import Totals
from swarm.state.phrases import count, one_line

FEW = 3  # Of jobs with one story.
MAX_FAILURES = 20  # Of those that failed in the very same way.
MAX_ATTEMPTS = 8


@dataclass
class _Node:
    line: str
    children: list["_Node"] = field(default_factory=list)


def head_lines(trace: Trace, progress: str | None, *, whole: bool) -> list[str]:
    given = [source.name for source in trace.sources if source.kind == "given"]
    names = ", ".join(given[:FEW]) + (f" and {len(given) - FEW:,} more" if len(given) > FEW else "")
    about = f'"{trace.question}"' if trace.question else names
    state = ", ".join(filter(None, (trace.state, trace.stop)))
    states = tallied(Counter(job.state for job in trace.jobs).items())
    unread = [f"Unread    {s.id} {short(s.name)}: {short(s.error)}" for s in trace.sources if s.error]
    if len(unread) > MAX_FAILURES and not whole:
        unread[MAX_FAILURES:] = [f"          … and {len(unread) - MAX_FAILURES:,} more. --all lists them."]
    return [
        f"Task      {trace.task_id}{f': {short(about)}' if about else ''}",
        f"State     {state}{f' after {seconds(trace.seconds)}' if trace.entries else ''}",
        *([f"          {one_line(trace.reason)}"] if trace.reason else []),
        *([f"Progress  {progress}"] if progress else []),
        f"Jobs      {states or 'none'}",
        *unread,
    ]


class Tree:
    def __init__(self, trace: Trace, *, whole: bool) -> None:
        self.is_folded = False
        self._jobs = {job.id: job for job in trace.jobs}
        self._whole = whole
        self.lines = [line for node in self._sections(trace.sections) for line in (node.line, *_drawn(node.children))]

    def _sections(self, sections: list[Section]) -> list[_Node]:
        """A stage with nothing to do is left out."""
        return [self._section(s) for s in sections if s.kind != "stage" or s.jobs]

    def _section(self, section: Section) -> _Node:
        within = [self._jobs[name] for name in section.all_jobs()]
        line = ": ".join(filter(None, (short(section.title), short(section.outcome))))
        if within:
            is_open = any(job.state in OPEN for job in within)
            end = "on" if is_open else f"to {seconds(max(job.ended or 0 for job in within))}"
            line += f"  [from {seconds(min(job.queued for job in within))} {end}]"
        jobs = [self._jobs[name] for name in section.jobs]
        nodes = self._nested(jobs) if section.kind == "thread" else self._folded(jobs)
        return _Node(line, nodes + self._sections(section.sections))

    def _nested(self, jobs: list[JobTrace]) -> list[_Node]:
        """A turn holds its tool calls, a search its fetches, and each of them the reading of what it brought."""
        nodes, turns = dict[str | None, _Node](), list[_Node]()
        for job in jobs:
            nodes[job.id] = self._job(job)
            (nodes[job.after].children if job.after in nodes else turns).append(nodes[job.id])
        return turns

    def _folded(self, jobs: list[JobTrace]) -> list[_Node]:
        if self._whole:
            return list(map(self._job, jobs))
        groups = defaultdict[object, list[JobTrace]](list)
        for job in jobs:
            attempts = frozenset((attempt.model, attempt.outcome, bool(attempt.resent)) for attempt in job.attempts)
            groups[job.role, job.kind, job.state, job.failure, job.is_troubled, attempts].append(job)
        return [node for group in groups.values() for node in self._group(group)]

    def _group(self, jobs: list[JobTrace]) -> list[_Node]:
        first = jobs[0]
        most = MAX_FAILURES if first.has_failed else FEW
        if len(jobs) <= most:
            return list(map(self._job, jobs))
        self.is_folded = True
        if first.state != "done" or first.is_troubled or _has_history(first):
            return [*map(self._job, jobs[: most - 1]), _Node(_many(jobs[most - 1 :], "more like these"))]
        if (outcome := first.attempts[0].outcome) == "cached":
            return [_Node(_many(jobs, f"{first.role} jobs cached"))]
        slowest = max(jobs, key=lambda job: job.attempts[0].run_seconds)
        return [_Node(_many(jobs, f"{first.role} jobs {outcome}"), [_Node(f"slowest: {job_line(slowest)}")])]

    def _job(self, job: JobTrace) -> _Node:
        lines = [attempt_line(job, attempt) for attempt in job.attempts] if _has_history(job) else []
        if len(lines) > MAX_ATTEMPTS and not self._whole:
            self.is_folded = True
            lines[FEW:-FEW] = [f"… {count(len(lines) - 2 * FEW, 'more attempt')}"]
        return _Node(job_line(job, with_use=not lines), list(map(_Node, lines)))


def _has_history(job: JobTrace) -> bool:
    """Whether its attempts say more than its own line does."""
    return len(job.attempts) > 1 or any(a.resent or (a.failure and not job.failure) for a in job.attempts)


def _many(jobs: Sequence[JobTrace], what: str) -> str:
    total = Totals()
    for job in jobs:
        total.add(job)
    used = spending(total)
    return f"{len(jobs):,} {what}: {jobs[0].id} … {jobs[-1].id}{f'  [{used}]' if used else ''}"


def _drawn(nodes: list[_Node], indent: str = "") -> Iterator[str]:
    for node in nodes:
        branch, trunk = ("└─ ", "   ") if node is nodes[-1] else ("├─ ", "│  ")
        yield f"{indent}{branch}{node.line}"
        yield from _drawn(node.children, indent + trunk)
