"""Formats one job, one fact or one integrity check for the terminal."""

from collections.abc import Iterator

import msgspec

from swarm.coordinator import events as ev
from swarm.coordinator.research_events import Action
from swarm.history.trace.fact import FactView, Ruling, Trail
from swarm.history.trace.integrity import Verification
from swarm.history.trace.job import JobView
from swarm.history.trace.lines import attempt_line, decision, job_line, quoted, seconds, short, why
from swarm.history.trace.schema import JobTrace
from swarm.state.calls import Reply, Request
from swarm.state.phrases import amount, count, label, one_line
from swarm.state.places import where

MAX_LINES, MAX_WIDTH = (
    40,
    400,
)  # Of a job's input, and of its verdicts. Prompts, replies and a tool's output are never cut.
MAX_SIGHTINGS = 10
ID_CHARACTERS = 12


def job_lines(view: JobView, *, whole: bool) -> Iterator[str]:
    job = view.job
    ended = "" if job.ended is None else f", ended at {seconds(job.ended)}"
    rows = {
        "Job": f"{job.id} of task {view.task_id}: {job.role}, {job.kind}",
        "About": "" if job.action else job.about,
        "State": f"{job.state}; queued at {seconds(job.queued)}{ended}",
        "Failure": job.failure and why(job.failure),
        "Decision": decision(job),
        "Outcome": short(job.outcome),
        "After": job.after,
        "Led to": ", ".join(view.led_to),
    }
    yield from (f"{name:<10}{one_line(text)}" for name, text in rows.items() if text)
    if job.action:
        yield from _tool_call(job.action, view.output)
    elif view.input is not None:
        yield from ("", "Input, made again from the log", *_cut(quoted("\n".join(_fields(view.input))), whole))
    prompts: dict[str | None, int] = {}
    for attempt in job.attempts:
        yield from ("", f"{attempt_line(job, attempt).replace('a', 'A', 1)}, log entry {attempt.entry}")
        if (first := prompts.setdefault(attempt.request_hash, attempt.number)) != attempt.number and attempt.request:
            yield f"  The prompt is that of attempt {first}."
        elif attempt.request:
            yield from _prompt(attempt.request)
        if attempt.reply:
            yield from _reply(attempt.reply, "  ")
    if verdicts := [one_line(line) for verdict in job.verdicts for line in _verdicts(verdict)]:
        yield from ("", "Verdicts", *_cut([f"  {line}" for line in verdicts], whole))


def fact_lines(view: FactView, *, whole: bool) -> Iterator[str]:
    fact, told = view.fact, set[str]()
    about = ", ".join(filter(None, (fact.entity, label(fact), fact.period)))
    yield f"Fact      {fact.id} of task {view.task_id}"
    if view.replaces:
        yield f"          It took the place of {view.replaces}, when its number got another label."
    yield f"          {one_line(about)}{f': {one_line(amount(fact))}' if fact.value is not None else ''}"
    shown = view.sightings if whole else view.sightings[:MAX_SIGHTINGS]
    for number, trail in enumerate(shown, 1):
        yield from ("", f"Sighting {number} of {len(view.sightings):,}: {_place(trail)}")
        yield from _trail(view, trail, told)
    if len(shown) < len(view.sightings):
        yield from ("", f"… and {len(view.sightings) - len(shown):,} more. --all shows them.")
    if fact.value is not None:
        yield from ("", f"Checks    by {', '.join(view.checked_by)}" if view.checked_by else "Checks    none")
        yield f"Findings  {len(view.findings) or 'none'}"
        yield from (f"          - {f.id} {f.severity}: {one_line(f.message)}" for f in view.findings)


def verification_lines(found: Verification) -> Iterator[str]:
    yield f"Task      {found.task_id}: {'intact' if found.intact else 'ALTERED'}"
    for problem in found.problems:
        entry = f"Entry {problem.entry}: " if problem.kind in ("text", "blob") else ""
        yield f"Problem   {entry}{one_line(problem.message)}"
    if found.head:
        texts = f"{found.texts:,} prompts and replies"
        yield f"Checked   {found.entries:,} log entries, {texts}, {count(found.blobs, 'blob')}"
        result = "follows from the log" if found.result_checked else "none to compare with the log"
        yield from [f"Result    {result}"] * found.intact
        yield f"Head      {found.head}"


def _tool_call(action: Action, file: str | None) -> Iterator[str]:
    yield from ("", f"Tool {one_line(action.tool)} ({action.permission}), with the arguments")
    yield from quoted(msgspec.json.format(msgspec.json.encode(action.arguments)).decode())
    output = action.output
    hits = (f"{hit.url}\n  {hit.title}\n  {hit.snippet}" for hit in (output.hits if output else ()))
    said = action.failure.message if action.failure else output.text if output else ""
    if text := "\n".join(filter(None, (said, *hits, file))):
        title = "Error" if action.failure else "Output"
        yield from ("", f"{title}{f', which gave source {action.source}' if action.source else ''}", *quoted(text))


def _prompt(request: Request) -> Iterator[str]:
    options = {"output cap": request.max_output_tokens, "temperature": request.temperature, "effort": request.effort}
    yield f"  Prompt ({', '.join(f'{name} {value}' for name, value in options.items() if value is not None)}), system"
    yield from (*quoted(request.system), "  Prompt, user", *quoted(request.user))
    if request.structured == "schema":
        yield from ("  Schema of the reply", *quoted(_json(request.reply_schema)))
    if request.tools:
        yield from ("  Tools", *quoted("\n".join(map(_json, request.tools))))


def _reply(reply: Reply, indent: str) -> Iterator[str]:
    if text := "\n".join(filter(None, (reply.text, *(f"{call.name} {call.arguments}" for call in reply.calls)))):
        yield f"{indent}Raw reply{f' of {short(reply.version)}' if reply.version else ''}"
        yield from quoted(text, indent)


def _verdicts(verdict: ev.Verdict) -> Iterator[str]:
    if isinstance(verdict, ev.UnitJudged | ev.ProposalsJudged):
        for held in verdict.pending:
            yield f"refused {held.text or ''} as {_labels(held.subject, held.period)} ({held.reason}): {held.message}"
    if isinstance(verdict, ev.UnitJudged | ev.FactsAligned | ev.PairsJudged):
        yield from (
            f"to weigh, {p.check.rule or p.check.kind}: {p.check.message}" for p in verdict.checks if not p.check.passed
        )
    if isinstance(verdict, ev.UnitJudged | ev.ProposalsJudged):
        for s in verdict.sightings:
            yield f"fact {s.fact[:ID_CHARACTERS]}: {s.evidence.text} as {_labels(s.claim.subject, s.claim.period)}"
    if isinstance(verdict, ev.ProposalsJudged):
        yield from (f'fact {s.fact[:ID_CHARACTERS]}: "{s.statement}"' for s in verdict.statements)
    if isinstance(verdict, ev.CandidatesProposed):
        yield from (f"proposed {c.text} as {_labels(c.claim.subject, c.claim.period)}" for c in verdict.candidates)


def _place(trail: Trail) -> str:
    seen = trail.evidence
    span = f"characters {seen.start:,} to {seen.end:,}"
    return one_line(", ".join(filter(None, (f"{seen.source} {trail.source.name}", where([seen]), span, seen.status))))


def _trail(view: FactView, trail: Trail, told: set[str]) -> Iterator[str]:
    """`told` has the jobs whose replies stand further up."""
    yield from quoted(f"{trail.before}⟦{trail.text}⟧{trail.after}")
    for context in trail.evidence.context:
        yield f'  Its scale or unit comes from "{short(context.text)}" at character {context.start:,}.'
    for ruling in trail.rulings:
        yield f"  {_ruling(ruling)}"
        yield from (line for name in ruling.jobs for line in _behind(view.jobs[name], told))
    yield f"  The source ({trail.source.kind}){f': {short(trail.source.location)}' if trail.source.location else ''}"
    yield from (line for name in trail.brought_by for line in _behind(view.jobs[name], told))


def _ruling(ruling: Ruling) -> str:
    labels = _labels(ruling.subject, ruling.period)
    maker = f"{ruling.model} proposed it." if ruling.model else "Code alone made it, with no model."
    if ruling.verdict == "refused":
        return one_line(f"The gate refused it as {labels} ({ruling.reason}: {ruling.message}) {maker}")
    later = ", and a later label replaced this" * (ruling.verdict == "replaced")
    return one_line(f"The gate admitted it{f' as {labels}' if ruling.subject or ruling.period else ''}{later}. {maker}")


def _behind(job: JobTrace, told: set[str]) -> Iterator[str]:
    yield f"    {job_line(job)}"
    if job.id not in told and job.attempts and (reply := job.attempts[-1].reply):
        told.add(job.id)
        yield from _reply(reply, "      ")


def _labels(subject: str | None, period: str | None) -> str:
    return f'"{", ".join(filter(None, (subject, period)))}"'


def _fields(value: object, path: str = "") -> Iterator[str]:
    """A line for each field, or for each item of a list of objects. A text keeps its own lines."""
    if isinstance(value, dict) and value:
        for name, item in value.items():
            yield from _fields(item, f"{path}.{name}" if path else name)
    elif isinstance(value, list | tuple) and value and isinstance(value[0], dict):
        yield from (f"{path}[{index}]: {_json(item)}" for index, item in enumerate(value))
    elif isinstance(value, str) and "\n" in value:
        yield from (f"{path}:", *(f"  {line}" for line in value.split("\n")))
    else:
        yield f"{path}: {_json(value)}"


def _cut(lines: list[str], whole: bool) -> list[str]:
    if whole:
        return lines
    rest = [f"  … and {len(lines) - MAX_LINES:,} more lines. --all shows them."] * (len(lines) > MAX_LINES)
    return [line if len(line) <= MAX_WIDTH else f"{line[:MAX_WIDTH]}…" for line in lines[:MAX_LINES]] + rest


def _json(value: object) -> str:
    return msgspec.json.encode(value).decode()
