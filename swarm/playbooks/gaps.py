"""Lists a task's gaps: unread sources, failed jobs, and unfilled fields."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator

from swarm.config.models import RESEARCH_ROLES
from swarm.coordinator.events import StoredSource
from swarm.coordinator.jobs import Job
from swarm.coordinator.task_state import Run
from swarm.playbooks.research import results
from swarm.state.calls import Fault
from swarm.state.facts import Fact, Unread
from swarm.state.failure import Failure
from swarm.state.lang import UNKNOWN
from swarm.state.number_status import mostly_unread
from swarm.state.phrases import count, described
from swarm.state.places import where
from swarm.state.result import FieldAnswer, Gap, GapKind
from swarm.state.store import reading_order

MAX_SOURCES = 5  # Named in one gap.
MAX_NEAREST = 3
_WORK = {
    "aligner": "links by the aligner",
    "summarizer": "prose by the summarizer",
    "planner": "planning",
    "researcher": "research",
}
_CUT_SHORT = Failure(code="unprocessed", message="The task stopped first.")
_KINDS: dict[str, GapKind] = {
    **dict.fromkeys(Fault, "model"),
    Fault.UNFUNDED: "unfunded",
    _CUT_SHORT.code: "unprocessed",
}


def gaps(run: Run, answers: list[FieldAnswer], facts: Iterable[Fact]) -> tuple[Gap, ...]:
    return (
        *_source_gaps(run),
        *_number_gaps(run),
        *_work_gaps(run),
        *_step_gaps(run),
        *_field_gaps(answers, facts),
        *results.gaps(run, answers),
    )


def reading_id(run: Run, source: str) -> str:
    return f"read{run.retries or ''}-{source}{'-whole' * (source in run.ranges)}"


def undone(run: Run) -> list[tuple[Job, Failure]]:
    """The calls and steps that did not get done, each with the reason. Hints are optional, and tools have own gaps."""
    unreached = (Job(id=role, role=role, kind="shortlist") for role in run.stepped if role not in run.stepped_once)
    cut = (*run.dropped.values(), *run.redo.values(), *(unreached if run.stopped and run.read else ()))
    lost = (*run.failed.values(), *((job, _CUT_SHORT) for job in cut))
    own = ((job, why) for job, why in lost if job.kind not in ("", "pages", "link", "hints", "tools", "tool"))
    return [(piece, why) for job, why in own for piece in job.pieces]


def why_unread(run: Run, source: StoredSource) -> str:
    failed = run.failed.get(reading_id(run, source.id))
    if source.url and not run.opened.settings.urls.enabled:
        return "URL sources are off; set urls.enabled to true (in a fleet, on the coordinator), or give the file."
    why = failed[1].message if failed else source.error or "the task stopped before it was read"
    return f"{why[:1].upper()}{why[1:].rstrip('.')}."


def _source_gaps(run: Run) -> Iterator[Gap]:
    for source in run.opened.sources:
        if (read := run.read.get(source.id)) is None:
            if source.kind == "given":
                yield Gap(kind="unread_source", message=f"{source.name} was not read. {why_unread(run, source)}")
            continue
        yield from (Gap(kind="unread_part", message=f"{source.name} {omission}") for omission in read.omissions)
        if read.unread_pages:
            pages = f"page{'s' * (len(read.unread_pages) > 1)} {_ranges(read.unread_pages)}"
            remedy = "To read it, install factswarm[ocr] or raise limits.max_ocr_pages."
            yield Gap(kind="unread_page", message=f"{source.name} has only a picture on {pages}. {remedy}")


def unread_parts(run: Run) -> list[list[Unread]]:
    """The tables and pages whose amounts went mostly unread. A source in another language has its own gap."""
    read = (run.read.get(source.id) for source in run.opened.sources if source.kind == "given")
    own = {
        found.source for found in read if found and not (found.conventions and found.conventions.language == UNKNOWN)
    }
    return [items for items in mostly_unread(run.unread.values(), run.store.sightings) if items[0].source in own]


def _number_gaps(run: Run) -> Iterator[Gap]:
    for items in unread_parts(run):
        place = ", ".join(filter(None, (where(items), items[0].heading and f'under "{items[0].heading[:80]}"')))
        name, example = run.source(items[0].source).name, " ".join(items[0].text.split())[:40]
        yield Gap(
            kind="unread_numbers",
            message=f"{name} has {len(items)} amounts{f' ({place})' * bool(place)} that could not be read, "
            f'such as "{example}". '
            "They are most of those there, and were not checked.",
        )


def _work_gaps(run: Run) -> Iterator[Gap]:
    for message in sorted(run.failed_units.values()):
        yield Gap(kind="failed_unit", message=message)
    if left := len(run.units - run.processed - run.failed_units.keys()):
        yield Gap(kind="unprocessed", message=f"The task stopped with {left} of {len(run.units)} units unprocessed.")
    if run.needs_aligning:
        failures = (failure.message for job, failure in run.failed.values() if job.role == "aligner" and not job.kind)
        why = next(failures, _CUT_SHORT.message)
        yield Gap(kind="not_compared", message=f"Not all facts were compared with each other. {why}")


def _step_gaps(run: Run) -> Iterator[Gap]:
    """One for each cause, however many jobs it cost."""
    causes: defaultdict[tuple[str, str], list[tuple[Job, Failure]]] = defaultdict(list)
    for job, why in sorted(undone(run), key=lambda pair: pair[0].id):
        causes[why.code, why.message].append((job, why))
    for (code, message), lost in sorted(causes.items()):
        in_order = (*RESEARCH_ROLES, *(step.role for step in run.opened.settings.steps))
        roles = [role for role in in_order if any(job.role == role for job, _ in lost)]
        work = "; ".join(_work_of(run, role, [job for job, _ in lost if job.role == role]) for role in roles)
        yield Gap(
            kind=_KINDS.get(code, "failed_unit"), message=f"{message} Not done: {work}.", detail=lost[0][1].detail
        )


def _work_of(run: Run, role: str, jobs: list[Job]) -> str:
    pages: defaultdict[str, set[int]] = defaultdict(set)
    for source, page in filter(None, (job.where for job in jobs)):
        pages[source].update([page] if page else [])
    if not pages:
        return "the short answer" if jobs[0].kind == "answer" else _WORK.get(role, f"work of the {role} step")
    names = {source.id: source.name for source in run.opened.sources}
    places = [
        names[source]
        + (f" {'pp.' if len(pages[source]) > 1 else 'p.'} {_ranges(pages[source])}" if pages[source] else "")
        for source in sorted(pages, key=lambda source: reading_order((source, 0)))
    ]
    passages = count(len({job.about for job in jobs if job.where}), "passage")
    return f"{role}, {passages} of {', '.join(places[:MAX_SOURCES])}{' and others' * (len(places) > MAX_SOURCES)}"


def _field_gaps(answers: list[FieldAnswer], facts: Iterable[Fact]) -> Iterator[Gap]:
    unfilled = [answer for answer in answers if answer.kind == "field" and not answer.facts]
    by_id = {fact.id: fact for fact in facts} if unfilled else {}
    for answer in unfilled:
        why = "Only disputed figures state" if answer.disputed else "No fact states"
        near = "; ".join(described(by_id[fact]) for fact in (answer.disputed or answer.nearest)[:MAX_NEAREST])
        named = f" {'They include' if answer.disputed else 'Nearest'}: {near}." if near else ""
        yield Gap(kind="missing_field", message=f'{why} the required field "{answer.name}".{named}')


def _ranges(pages: Collection[int]) -> str:
    present = set(pages)
    firsts = [page for page in sorted(present) if page - 1 not in present]
    lasts = [page for page in sorted(present) if page + 1 not in present]
    return ", ".join(str(a) if a == b else f"{a}-{b}" for a, b in zip(firsts, lasts, strict=True))
