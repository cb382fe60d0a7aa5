"""The view of one job: its attempts, its input, and a tool's output."""

from difflib import get_close_matches
from typing import Any

import msgspec

from swarm.bus.ports import Bus
from swarm.coordinator import events as ev
from swarm.coordinator.library import Library
from swarm.coordinator.task_state import Run
from swarm.errors import UsageError
from swarm.history.trace.loader import load, shown_job
from swarm.history.trace.redaction import masked
from swarm.history.trace.schema import JobTrace, View
from swarm.playbooks.stages import Stages
from swarm.protocol import TaskStatus, decode
from swarm.state.document import Document
from swarm.state.urls import shown_url
from swarm.state.work import ReadInput


class JobView(View, kw_only=True):
    job: JobTrace
    led_to: list[str]
    input: Any = None  # Of a job in code that was sent. The log does not keep it, so it is made again from the state.
    output: str | None = None  # The file that a tool returned, as text.


async def job_view(bus: Bus, status: TaskStatus, job_id: str) -> JobView:
    library, given = Library(), list[msgspec.Struct]()

    async def watch(run: Run, event: ev.Event) -> None:
        if isinstance(event, ev.JobSent) and event.job == job_id and not given:
            for source in run.read:
                library.add(source, await document(bus, run, source))
            given.append(Stages(run, library).code_job(run.open[job_id].job).input())

    loaded = await load(bus, status, watch=watch)
    tracer = loaded.whole()
    if (job := tracer.jobs.get(job_id)) is None:
        near = get_close_matches(job_id[:200], tracer.jobs)
        hint = f" Did you mean {' or '.join(near)}?" if near else ""
        listing = loaded.damage or f"`swarm trace {status.task_id} --all` lists its jobs."
        raise UsageError(f"Task {status.task_id} has no job {job_id[:200]!r}.{hint} {listing}")
    view = JobView(
        task_id=status.task_id,
        damage=loaded.damage,
        job=shown_job(tracer, job),
        led_to=[other.id for other in tracer.jobs.values() if other.after == job_id],
        input=msgspec.to_builtins(_safe(given[0])) if given else None,
        output=await _output(bus, tracer.run, job),
    )
    return masked(view, tracer.run.opened)


async def document(bus: Bus, run: Run, source: str) -> Document:
    return decode(await bus.blobs.get(run.task_id, run.read[source].blob), Document)


def _safe(given: msgspec.Struct) -> msgspec.Struct:
    is_url = isinstance(given, ReadInput) and given.url
    return msgspec.structs.replace(given, url=shown_url(is_url)) if is_url else given


async def _output(bus: Bus, run: Run, job: JobTrace) -> str | None:
    """A file that is not text, such as a PDF, is shown as its reader read it."""
    action = job.action and run.research.outcome(job.action)
    if not (action and action.output and action.output.blob):
        return None
    try:
        return (await bus.blobs.get(run.task_id, action.output.blob)).decode("utf-8-sig")
    except UnicodeError:
        return (await document(bus, run, action.source)).text if action.source in run.read else None
