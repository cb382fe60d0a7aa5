"""Derives findings, field answers, coverage and the `Result` from a task's state."""

from collections.abc import Mapping
from functools import partial

from msgspec import Struct

from swarm.coordinator.events import StoredSource, TaskStopped
from swarm.coordinator.task_state import Run
from swarm.playbooks import fields
from swarm.playbooks.gaps import gaps, undone, unread_parts, why_unread
from swarm.playbooks.research import results
from swarm.state import tie_out
from swarm.state.checks import BY_MODEL, Agreement, Finding, PlacedCheck
from swarm.state.convergence import Coverage, Stop, completeness, needs_review
from swarm.state.facts import Place, Sighting
from swarm.state.failure import Failure
from swarm.state.finding_messages import FindingMessages
from swarm.state.findings import findings
from swarm.state.number_status import NumberStatus, by_page, in_all, unchecked_within, unread_of
from swarm.state.result import CheckCounts, FieldAnswer, Result, SourceInfo
from swarm.state.severity import weigh, weighed, witnessed
from swarm.state.store import reading_order
from swarm.state.urls import shown_url


class Assessment(Struct, frozen=True):
    checks: list[PlacedCheck]
    findings: list[Finding]
    answers: list[FieldAnswer]
    settled: tuple[Place, ...]  # Where the facts stand that state a field or take part in a finding.


def all_checks(run: Run) -> list[PlacedCheck]:
    return weighed(_made(run), run.store.sightings, run.stopped.severities if run.stopped else ())


def agreements(run: Run) -> tuple[Agreement, ...]:
    passed = (placed for placed in _made(run) if placed.check.passed)
    return tuple(dict.fromkeys(Agreement(p.check.kind, p.check.rule, tuple(p.all_places)) for p in passed))


def stopping(run: Run, stop: Stop, reason: str) -> TaskStopped:
    failed = (placed.check for placed in witnessed(_made(run), run.store.sightings) if not placed.check.passed)
    return TaskStopped(stop=stop, reason=reason, severities=tuple(map(weigh, failed)))


def _made(run: Run) -> list[PlacedCheck]:
    """Without those of the rules that are switched off, and in a tie-out only those that concern the draft."""
    # A unit's checks arrive together and in order, so this stable sort undoes the order of arrival.
    checks = sorted(run.unit_checks, key=lambda placed: reading_order(placed.places[0][0]))
    checks += [*sorted(run.paired_checks, key=lambda placed: (placed.places, placed.check.kind)), *run.aligned_checks]
    ignored = run.opened.settings.rules.ignore
    checks = [placed for placed in checks if placed.check.rule not in ignored]
    return tie_out.draft_checks(checks, run.store.sightings, run.against) if run.against else checks


def assess(run: Run) -> Assessment:
    sightings = run.store.labelled()
    checks = all_checks(run)
    found = _findings(run, checks, sightings)
    disputed = {sightings[e.place].fact for finding in found if finding.severity == "error" for e in finding.evidence}
    settled = {evidence.place for finding in found for evidence in finding.evidence}
    answers = []
    for answer, places in fields.fields(run, found, disputed):
        answers.append(answer)
        settled |= places
    return Assessment(checks, found, [*answers, *results.fields(run, disputed)], tuple(sorted(settled)))


def _findings(run: Run, checks: list[PlacedCheck], sightings: Mapping[Place, Sighting]) -> list[Finding]:
    """Code's are made as if there were no model. Those from a model's links follow."""
    telling = FindingMessages(run.language, names_sources=len(run.opened.sources) > 1)
    made = partial(findings, sightings=sightings, telling=telling, by_code=run.store.sightings, against=run.against)
    found = made([placed for placed in checks if placed.check.rule != BY_MODEL])
    if run.explanations:
        found = [telling.explained(f, run.explanations.get(tuple(e.place for e in f.evidence))) for f in found]
    linked = [p for p in checks if p.check.rule == BY_MODEL and not p.check.passed]
    return [*found, *made([*(placed for placed in checks if placed.check.passed), *linked])] if linked else found


def coverage(run: Run, answers: list[FieldAnswer] | None = None) -> Coverage:
    if answers is None:
        answers = assess(run).answers if run.opened.fields or run.question else []
    given = [run.read.get(source.id) for source in run.opened.sources if source.kind == "given"]
    unread = sum(len(read.unread_pages) + len(read.omissions) if read else 1 for read in given) + len(unread_parts(run))
    lacking = [job for job, _ in undone(run) if job.role != "summarizer" and not job.is_research]
    return Coverage(
        fields=len(answers) + len(results.missing(run)) + results.lacks_short_answer(run, answers),
        fields_filled=sum(bool(answer.facts) for answer in answers),
        units=len(run.units) + unread + run.needs_aligning + len({job.role for job in lacking if not job.where}),
        units_processed=len(run.processed - {job.about for job in lacking}),
    )


def result(run: Run) -> Result:
    assert run.stopped, "only a task that has stopped has a result"
    now = assess(run)
    complete = completeness(coverage(run, now.answers), run.stopped.stop)
    passed = sum(placed.check.passed for placed in now.checks)
    tally, pending = NumberStatus(now.checks), tuple(run.store.pending())
    facts = tuple(map(tally.marked, run.store.facts()))
    unread = [item for item in unread_of(run.unread.values(), run.store.sightings) if item.source not in run.against]
    pages = by_page(facts, unread, {source: read.unread_pages for source, read in run.read.items()})
    pages = [page for page in pages if page.source not in run.against]
    tied = (
        tie_out.rows(now.checks, now.findings, run.store.labelled(), run.against, run.language) if run.against else ()
    )
    summaries = {source: read.summaries for source, read in run.read.items()}
    cut_short = run.stopped.reason if run.stopped.stop in (Stop.BUDGET_EXHAUSTED, Stop.CANCELLED) else None
    return Result(
        task_id=run.task_id,
        stop=run.stopped.stop,
        reason=run.stopped.reason,
        error=run.stopped.error,
        rounds=run.round,
        completeness=complete,
        review=needs_review(run.stopped.stop, complete, run.opened.settings.review.below_completeness),
        lossy=bool(run.report and run.report.lossy) or any(t.sheds for t in run.research.threads.values()),
        question=run.question or None,
        answer=results.short_answer(run, now.answers, facts, cut_short),
        notes=results.notes(run),
        usage=run.calls.ledger.usage(),
        sources=tuple(_source_info(run, source) for source in run.opened.sources),
        fields=tuple(now.answers),
        facts=facts,
        findings=tuple(map(tally.marked, now.findings)),
        checks=CheckCounts(passed=passed, failed=len(now.checks) - passed),
        numbers=in_all(pages),
        pages=tuple(pages),
        unread=tuple(unread),
        unchecked_in_summary=() if run.question or run.against else tuple(unchecked_within(facts, summaries)),
        cited=run.report.cited if run.report else (),
        pending=pending,
        gaps=gaps(run, now.answers, facts),
        actions=results.records(run),
        tie_out=tuple(map(tally.marked_row, tied)),
    )


def no_source(run: Run) -> Failure:
    if not run.opened.sources:
        return Failure(code="no_source", message="There is nothing to answer from. Give sources, or a model.")
    first, *others = (source for source in run.opened.sources if not source.against)
    more = f" The result names {len(others)} more." if others else ""
    what = "draft" if run.against else "source"
    return Failure(code="no_source", message=f"No {what} could be read. {first.name}: {why_unread(run, first)}{more}")


def _source_info(run: Run, source: StoredSource) -> SourceInfo:
    read = run.read.get(source.id)
    is_page = source.kind != "given" and (source.location or "").lower().startswith(("http://", "https://"))
    return SourceInfo(
        id=source.id,
        name=source.name,
        title=read.title if read else None,
        location=source.location,
        url=source.location if is_page else source.url and shown_url(source.url),
        accessed=(read and read.at) or run.opened.at,
        error=None if read else why_unread(run, source),
        kind=source.kind,
        conventions=read.conventions if read else None,
        against=source.against,
    )
