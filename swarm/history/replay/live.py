"""Live replay: reruns a whole task, or one of its calls, against a model."""

import secrets
from contextlib import aclosing

import msgspec
from msgspec.structs import replace

from swarm.bus.ports import Bus
from swarm.config.loader import ConfigError
from swarm.config.prompts import Prompt
from swarm.config.settings import Settings
from swarm.coordinator import call_lifecycle, call_retries
from swarm.coordinator import events as ev
from swarm.coordinator.call_state import Call
from swarm.coordinator.library import Library
from swarm.coordinator.task_state import Run, apply
from swarm.errors import UsageError
from swarm.history.replay.recording import Recording
from swarm.history.replay.settings import Variation
from swarm.playbooks.stages import Stages
from swarm.protocol import OPEN_KEYS, decode
from swarm.roles.models.client import Caller, first_missing_key, missing_key
from swarm.runtime.admission import start_log
from swarm.runtime.context import timestamp
from swarm.runtime.task_runner import load_documents
from swarm.state.calls import BadReply, Fault, Reply, Request


class Exchange(msgspec.Struct, frozen=True, kw_only=True):
    request: Request
    reply: Reply
    status: str  # "answered", or a Fault.
    complaint: str | None = None  # About a reply that is not what was asked for.
    content: object = None  # As the role reads the reply.
    refused: tuple[str, ...] = ()  # What the gate held back of it, and why.


class JobReplay(msgspec.Struct, frozen=True, kw_only=True):
    schema: int = 1
    task_id: str
    job: str
    role: str
    same: bool
    recorded: Exchange
    live: Exchange


async def start(bus: Bus, here: Bus, recording: Recording, variation: Variation, task_id: str) -> None:
    """Open the new task in this machine's store. What was downloaded or recalled for the old one is read already."""
    opened, run = recording.opened, recording.run
    settings, prompts = _configured(run, variation)
    if problem := first_missing_key(settings):
        raise UsageError(problem)
    await recording.copy_blobs(bus, here, task_id, opened.sources)
    read = [run.read[source.id] for source in opened.sources if not source.blob and source.id in run.read]
    fresh = replace(opened, run=secrets.token_hex(8), at=timestamp(), settings=settings.masked(), prompts=prompts)
    await start_log(here, task_id, fresh, read)
    await here.guarded.put(OPEN_KEYS, task_id, b"1")


async def one_job(bus: Bus, recording: Recording, variation: Variation, job_id: str) -> JobReplay:
    """Word the job's call afresh from the state in which it was first made, and make it once. Nothing is stored."""
    run, record = _before(recording, job_id)
    library, call = Library(), run.calls.find(job_id)
    assert call
    await load_documents(run, library, bus.blobs)
    old_request = decode(recording.texts[record.request], Request)
    recorded = _exchange(run, library, call, old_request, recording.reply(record) or Reply(fault=Fault.LOST))
    run.configure(*_configured(run, variation))
    run.calls.down.clear()
    if (model := call_retries.model_for(run, call := Call(call.job))) is None:
        raise UsageError(f"The {call.job.role} has no model under these settings.")
    provider = run.opened.settings.provider(model)
    if problem := missing_key(model, provider):
        raise UsageError(problem)
    request = call_lifecycle.request_for(Stages(run, library), call)
    async with aclosing(Caller()) as caller:
        reply = await caller.call(request, provider, run.role(call.job.role).timeout_seconds)
    live = _exchange(run, library, call, request, reply)
    same = (recorded.status, recorded.content) == (live.status, live.content)
    return JobReplay(task_id=run.task_id, job=job_id, role=call.job.role, same=same, recorded=recorded, live=live)


def _configured(run: Run, variation: Variation) -> tuple[Settings, dict[str, Prompt]]:
    settings = variation.live(run.opened.settings)
    try:
        return settings, variation.config.prompts(settings)
    except ConfigError as error:
        raise UsageError(f"{error} The settings are the task's own, unless --set changes them.") from error


def _before(recording: Recording, job_id: str) -> tuple[Run, ev.CallRecord]:
    """The state just before the job's first attempt, and the record of its last."""
    events = list(recording.events())
    records = [e.record for e in events if isinstance(e, ev.CallEnded) and e.job == job_id]
    if not records:
        is_code = any(isinstance(event, ev.JobSent) and event.job == job_id for event in events)
        what = f"Job {job_id} made no call to a model" if is_code else f"The task made no call {job_id}"
        raise UsageError(f"{what}. `swarm trace {recording.run.task_id}` lists its calls.")
    run = Run(recording.run.task_id, recording.opened)
    for event in events:
        if isinstance(event, ev.CallSent | ev.CallEnded) and event.job == job_id:
            break
        apply(run, event)
    return run, records[-1]


def _exchange(run: Run, library: Library, call: Call, request: Request, reply: Reply) -> Exchange:
    if reply.fault:
        return Exchange(request=request, reply=reply, status=reply.fault)
    try:
        handler = Stages(run, library).model_call(call.job)
        content = handler.decode(reply)
        verdicts = handler.on_reply(request.model, content, timestamp())
    except BadReply as error:
        return Exchange(request=request, reply=reply, status=Fault.BAD_REPLY, complaint=str(error))
    held = (item for verdict in verdicts if isinstance(verdict, ev.ProposalsJudged) for item in verdict.pending)
    refused = tuple(f"{item.text or item.subject}: {item.message}" for item in held)
    return Exchange(
        request=request, reply=reply, status=ev.ANSWERED, content=msgspec.to_builtins(content), refused=refused
    )
