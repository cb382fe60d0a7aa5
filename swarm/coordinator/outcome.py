"""What a task's state amounts to: findings, answers to its fields, coverage, gaps and the result."""

from collections.abc import Iterator
from dataclasses import dataclass

from swarm.coordinator.events import StoredSource
from swarm.coordinator.run import Run
from swarm.state.checks import Finding, PlacedCheck
from swarm.state.convergence import Coverage, completeness, needs_review
from swarm.state.facts import Place
from swarm.state.failure import Failure
from swarm.state.fields import matching
from swarm.state.findings import findings
from swarm.state.result import CheckCounts, FieldAnswer, Gap, Result, SourceInfo
from swarm.state.store import reading_order


@dataclass(frozen=True)
class Standing:
    checks: list[PlacedCheck]
    findings: list[Finding]
    answers: list[FieldAnswer]
    settled: tuple[Place, ...]  # Where the facts stand that state a field or take part in a finding.


def standing(run: Run) -> Standing:
    sightings = run.store.sightings
    # A unit's checks arrive together and in order, so this stable sort undoes the order of arrival.
    checks = [*sorted(run.unit_checks, key=lambda placed: reading_order(placed.places[0][0])), *run.aligned_checks]
    found = findings(checks, sightings)
    disputed = {sightings[e.place].fact for finding in found if finding.severity == "error" for e in finding.evidence}
    settled = {evidence.place for finding in found for evidence in finding.evidence}
    in_order = run.store.in_order() if run.opened.fields else []
    answers = []
    for field in run.opened.fields:
        matches = matching(field, in_order)
        settled.update(match.evidence.place for match in matches)
        facts = dict.fromkeys(match.fact for match in matches)
        answers.append(
            FieldAnswer(
                name=str(field),
                facts=tuple(fact for fact in facts if fact not in disputed),
                disputed=tuple(fact for fact in facts if fact in disputed),
            )
        )
    return Standing(checks, found, answers, tuple(sorted(settled)))


def coverage(run: Run, answers: list[FieldAnswer] | None = None) -> Coverage:
    if answers is None:
        answers = standing(run).answers if run.opened.fields else []
    unread = len(run.opened.sources) - len(run.read) + sum(len(read.unread_pages) for read in run.read.values())
    return Coverage(
        fields=len(answers),
        fields_filled=sum(bool(answer.facts) for answer in answers),
        units=len(run.units) + unread + run.needs_aligning,
        units_processed=len(run.processed),
    )


def result(run: Run) -> Result:
    assert run.stopped, "only a task that has stopped has a result"
    now = standing(run)
    complete = completeness(coverage(run, now.answers), run.stopped.stop)
    passed = sum(placed.check.passed for placed in now.checks)
    return Result(
        task_id=run.task_id,
        stop=run.stopped.stop,
        reason=run.stopped.reason,
        error=run.stopped.error,
        rounds=run.round,
        completeness=complete,
        review=needs_review(run.stopped.stop, complete, run.opened.settings.review.below_completeness),
        sources=tuple(_source_info(run, source) for source in run.opened.sources),
        fields=tuple(now.answers),
        facts=tuple(run.store.facts()),
        findings=tuple(now.findings),
        checks=CheckCounts(passed=passed, failed=len(now.checks) - passed),
        cited=run.report.cited if run.report else (),
        pending=tuple(run.store.pending()),
        gaps=(*_source_gaps(run), *_work_gaps(run), *_field_gaps(now.answers)),
    )


def no_source(run: Run) -> Failure:
    first, *others = run.opened.sources
    more = f" The result names {len(others)} more." if others else ""
    return Failure(code="no_source", message=f"No source could be read. {first.name}: {_why_unread(run, first)}{more}")


def _source_info(run: Run, source: StoredSource) -> SourceInfo:
    read = run.read.get(source.id)
    return SourceInfo(
        id=source.id,
        name=source.name,
        title=read.title if read else None,
        location=source.location,
        url=None,
        accessed=run.opened.at,
        error=None if read else _why_unread(run, source),
    )


def _why_unread(run: Run, source: StoredSource) -> str:
    failed = run.failed.get(f"read-{source.id}")
    why = failed[1].message if failed else source.error or "the task stopped before it was read"
    return f"{why[:1].upper()}{why[1:].rstrip('.')}."


def _source_gaps(run: Run) -> Iterator[Gap]:
    for source in run.opened.sources:
        if (read := run.read.get(source.id)) is None:
            yield Gap(kind="unread_source", message=f"{source.name} was not read. {_why_unread(run, source)}")
        elif read.unread_pages:
            pages = f"page{'s' * (len(read.unread_pages) > 1)} {_ranges(read.unread_pages)}"
            yield Gap(kind="unread_page", message=f"{source.name} has no text to read on {pages}, only a picture.")


def _work_gaps(run: Run) -> Iterator[Gap]:
    for message in sorted(run.failed_units.values()):
        yield Gap(kind="failed_unit", message=message)
    if left := len(run.units - run.processed - run.failed_units.keys()):
        yield Gap(kind="unprocessed", message=f"The task stopped with {left} of {len(run.units)} units unprocessed.")
    if run.needs_aligning:
        failures = (failure.message for job, failure in run.failed.values() if job.role == "aligner")
        why = next(failures, "The task stopped first.")
        yield Gap(kind="not_compared", message=f"Not all facts were compared with each other. {why}")


def _field_gaps(answers: list[FieldAnswer]) -> Iterator[Gap]:
    for answer in answers:
        if not answer.facts:
            why = "Only disputed figures state" if answer.disputed else "No fact states"
            yield Gap(kind="missing_field", message=f'{why} the required field "{answer.name}".')


def _ranges(pages: tuple[int, ...]) -> str:
    present = set(pages)
    firsts = [page for page in sorted(present) if page - 1 not in present]
    lasts = [page for page in sorted(present) if page + 1 not in present]
    return ", ".join(str(a) if a == b else f"{a}-{b}" for a, b in zip(firsts, lasts, strict=True))
