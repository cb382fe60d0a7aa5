"""The retry policy for model calls: back off, ask again, split the job, use the fallback model, or give up."""

import zlib

from swarm.config.models import MAX_THINKING_TOKENS, THINKING_TOKENS
from swarm.coordinator import events as ev
from swarm.coordinator.call_state import OUTAGES, Call
from swarm.coordinator.playbook import Playbook
from swarm.coordinator.task_state import Run
from swarm.state.calls import Fault, Reply
from swarm.state.failure import Failure

MAX_WAIT_SECONDS = 60.0
SUMMARY_TRIES = 5
MAX_ADAPTATIONS = 4
MORE_FOR_RATE_LIMITS = 3  # With these, the waits outlast a limit that counts by the minute.
TRUSTED_BACKOFF = 4.0  # A provider that says when to come back is not kept waiting much longer.
DEAD_AFTER_JOBS = 4  # That ran out of retries on a model that has never answered.
_FINAL_FOR_ALL = (Fault.KEY, Fault.QUOTA)


def model_for(run: Run, call: Call) -> str | None:
    """The first of its models that is not down."""
    return next((model for model in _models(run, call) if not _down(run, model, call.job.role)), None)


def why_down(run: Run, call: Call) -> Failure:
    return next(filter(None, (_down(run, model, call.job.role) for model in reversed(_models(run, call)))))


def after(
    playbook: Playbook, call: Call, sent: ev.CallSent, reply: Reply, complaint: str, spent: float, at: str
) -> tuple[ev.Again | None, list[ev.Verdict]]:
    """`complaint` is what to tell the model about a reply that did not decode."""
    run = playbook.run
    job, model, fault = call.job, sent.model, reply.fault
    assert fault
    failure = Failure(code=fault, message=reply.message or f"{model} failed: {fault}.", detail=reply.detail or None)
    before = call.again if call.again and call.again.model == model else ev.Again(at=spent, model=model)
    verdicts: list[ev.Verdict] = []
    if before.faults < MAX_ADAPTATIONS and (adapted := _adapted(run, job.role, model, reply)):
        return ev.Again(at=spent, model=model, faults=before.faults + 1, complaint=before.complaint), [adapted]
    if fault in (Fault.OVERFLOW, Fault.TRUNCATED):
        if smaller := playbook.model_call(job).shrink(fault):
            return None, smaller
        if fault is Fault.TRUNCATED:
            failure = Failure(code=fault, message=f"{failure.message} Raise roles.{job.role}.max_output_tokens.")
    elif fault is Fault.BAD_REPLY and not before.complaint:
        return ev.Again(at=spent, model=model, faults=before.faults, complaint=complaint or fault), []
    elif down := _outage(run, job.role, model, reply, failure, spent):
        verdicts.append(down)
    elif fault in OUTAGES or fault is Fault.LOST:
        if before.faults < _retries(run, job.role, fault):
            due = spent + _wait(run, sent, before.faults, reply.retry_after)
            return ev.Again(at=due, model=model, faults=before.faults + 1, complaint=before.complaint), []
        if model not in run.calls.answered and run.calls.exhausted[model] + 1 >= DEAD_AFTER_JOBS:
            verdicts.append(ev.ModelDown(model=model, role=None, failure=failure))
    fallback = run.role(job.role).fallback
    if fallback and fallback != model and not _down(run, fallback, job.role):
        return ev.Again(at=spent, model=fallback), verdicts
    return None, [*verdicts, *playbook.model_call(job).on_failure(failure, at)]


def _adapted(run: Run, role: str, model: str, reply: Reply) -> ev.ModelAdapted | None:
    options, used = run.opened.settings.options(model), reply.tokens.output if reply.tokens else 0
    room = options.thinking_tokens or 0
    if reply.remedy == "text_tools":
        return ev.ModelAdapted(model=model, thinking_tokens=room, tool_calls="text")
    if reply.remedy == "room_to_think" and used < MAX_THINKING_TOKENS and run.role(role).effort != "none":
        room = max(room, THINKING_TOKENS, min(3 * used, MAX_THINKING_TOKENS))
        return ev.ModelAdapted(model=model, thinking_tokens=room, tool_calls=options.tool_calls)
    return None


def _outage(run: Run, role: str, model: str, reply: Reply, failure: Failure, spent: float) -> ev.ModelDown | None:
    patience = run.opened.settings.calls.patience_seconds
    if reply.fault is Fault.SETTING:  # Another role may send what the model does take.
        return ev.ModelDown(model=model, role=role, failure=failure)
    if reply.fault in _FINAL_FOR_ALL or (reply.fault in OUTAGES and (reply.retry_after or 0) > patience):
        return ev.ModelDown(model=model, role=None, failure=failure)
    has_answered, failing = model in run.calls.answered, spent - run.calls.failing_since.get(model, spent)
    if reply.fault is Fault.TIMEOUT and not has_answered:
        failing += run.role(role).timeout_seconds  # It was failing all the while that it was silent.
    if reply.fault in OUTAGES and failing > patience:
        return ev.ModelDown(model=model, role=role if has_answered else None, failure=failure)
    return None


def _retries(run: Run, role: str, fault: Fault) -> int:
    if role == "summarizer":
        return SUMMARY_TRIES - 1
    retries = run.opened.settings.calls.retries
    return retries + MORE_FOR_RATE_LIMITS * bool(retries and fault is Fault.RATE_LIMITED)


def _wait(run: Run, sent: ev.CallSent, faults: int, retry_after: float | None) -> float:
    """The jitter is a hash, so that the core needs no random source."""
    jitter = 1 + zlib.crc32(f"{run.opened.run}/{sent.job}/{sent.attempt}".encode()) / 2**32 / 4
    backoff = run.opened.settings.dispatch.retry_seconds * 2.0**faults * jitter
    return min(backoff, MAX_WAIT_SECONDS) if retry_after is None else max(retry_after, min(backoff, TRUSTED_BACKOFF))


def _models(run: Run, call: Call) -> list[str]:
    role = run.role(call.job.role)
    models = [model for model in (call.job.model or role.model, role.fallback) if model]
    return models[models.index(call.again.model) :] if call.again and call.again.model in models else models


def _down(run: Run, model: str, role: str) -> Failure | None:
    return run.calls.down.get((model, None)) or run.calls.down.get((model, role))
