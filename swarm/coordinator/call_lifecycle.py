"""The life cycle of a model call: scheduling, budget checks, and the events that follow from its reply.

Unlike a job in code, an attempt at a call is published once and never again, because it costs money. Every attempt
ends in exactly one `CallEnded`, which settles what `CallSent` held.
"""

from collections.abc import Container, Iterator
from decimal import Decimal

import msgspec

from swarm.bus.ports import sha256
from swarm.coordinator import call_retries
from swarm.coordinator import events as ev
from swarm.coordinator.call_state import Call
from swarm.coordinator.playbook import Playbook
from swarm.coordinator.task_state import Run
from swarm.protocol import trace_of
from swarm.state.budget import Amount, Charge, Fit, Limit
from swarm.state.calls import BadReply, Fault, Reply, Request, Tokens, input_bytes, price, worst_case
from swarm.state.failure import Failure

UNSTARTED = "unstarted"  # No worker began it, and now none can.
ABANDONED = "abandoned"  # The task stopped first.


class Offer(msgspec.Struct, frozen=True):
    """The limits on calls in flight let this request go now."""

    job: str
    request: Request
    blob: str


class Remembered(msgspec.Struct, frozen=True):
    """The cache has the reply to this request."""

    offer: Offer
    reply: Reply
    blob: str


class Answered(msgspec.Struct, frozen=True):
    job: str
    attempt: int
    reply: Reply
    blob: str | None = None
    timing: ev.Timing = ev.Timing()
    is_held: bool = False  # Its key or quota may yet be put right, so it is to wait rather than fail.


class Unstarted(msgspec.Struct, frozen=True):
    job: str
    attempt: int


class Unsendable(msgspec.Struct, frozen=True):
    """Its prompt's template failed, or the fleet's daily ceiling is spent."""

    job: str
    failure: Failure


Message = Offer | Remembered | Answered | Unstarted | Unsendable


def next_call(run: Run, spent: float, but: Container[str] = ()) -> Call | None:
    """Of the roles not in `but`. Retries go first, and then the verifier, so that what was paid for gets finished."""
    waiting = (c for c in run.calls.open.values() if c.again and not c.sent and c.again.at <= spent)
    if retry := next((call for call in waiting if call.job.role not in but), None):
        return retry
    settings = run.opened.settings
    if len(run.calls.open) >= max(settings.dispatch.window, 2 * settings.calls.concurrency):
        return None
    roles = sorted((role for role in run.started if role not in but), key=lambda role: role != "verifier")
    return next((call for role in roles for call in run.calls.queued[role].values()), None)


def request_for(playbook: Playbook, call: Call) -> Request:
    model = call_retries.model_for(playbook.run, call)
    assert model, "a call with no model left is given up before it is offered"
    return playbook.model_call(call.job).request(model, call.again.complaint if call.again else "")


def fit(run: Run, call: Call, request: Request) -> tuple[Fit, Limit | None]:
    return run.calls.ledger.fit(allowance(run, request), _limits(run, call.job.role))


def decide(playbook: Playbook, message: Message, spent: float, at: str) -> list[ev.Event]:
    run = playbook.run
    call = run.calls.find(message.offer.job if isinstance(message, Remembered) else message.job)
    match message:
        case Offer() if call and not call.sent:
            return _offered(playbook, call, message, at)
        case Unsendable() if call and not call.sent:
            return [_dropped(playbook, call, message.failure, at)]
        case Remembered() if call and not call.sent:
            sent = _sending(run, call, message.offer)
            answer = Answered(sent.job, sent.attempt, message.reply, message.blob)
            return [_answered(playbook, call, sent, answer, spent, at, cached=True)]
        case Answered() if call and call.sent and call.attempt == message.attempt:
            return [_answered(playbook, call, call.sent, message, spent, at)]
        case Unstarted() if call and call.sent and call.attempt == message.attempt:
            return [_unanswered(run, call, UNSTARTED, spent)]
    return []


def abandon(run: Run, spent: float) -> list[ev.Event]:
    return [_unanswered(run, call, ABANDONED, spent) for call in run.calls.in_flight()]


def hopeless(playbook: Playbook, spent: float, at: str) -> list[ev.Event]:
    """Give up the calls of a role that has no model or no time left."""
    run = playbook.run
    events: list[ev.Event] = []
    for role, since in run.started.items():
        most = run.role(role).budget.max_seconds
        late = most is not None and spent - since >= most
        unsent = [call for call in run.calls.open.values() if call.job.role == role and not call.sent]
        first = next(iter(run.calls.queued[role].values()), None)
        if first and (late or not call_retries.model_for(run, first)):  # Or every tick would walk the whole queue.
            unsent += run.calls.queued[role].values()
        for call in unsent:
            if late:
                message = f"The {role}'s time ran out; raise roles.{role}.budget.max_seconds."
                events.append(_dropped(playbook, call, Failure(code=Fault.UNFUNDED, message=message), at))
            elif not call_retries.model_for(run, call):
                events.append(_dropped(playbook, call, call_retries.why_down(run, call), at))
    return events


def _offered(playbook: Playbook, call: Call, offer: Offer, at: str) -> list[ev.Event]:
    run = playbook.run
    match fit(run, call, offer.request):
        case Fit.NOW, _:
            return [_sending(run, call, offer)]
        case Fit.NEVER, Limit() as limit:
            what = "token" if limit.tokens is not None else "cost"
            message = f"The {what} budget does not cover every call; raise {limit.setting}."
            return [_dropped(playbook, call, Failure(code=Fault.UNFUNDED, message=message), at)]
    return []


def _sending(run: Run, call: Call, offer: Offer) -> ev.CallSent:
    return ev.CallSent(
        job=offer.job,
        attempt=call.attempt + 1,
        model=offer.request.model,
        request=offer.blob,
        input_bytes=input_bytes(offer.request),
        allowance=allowance(run, offer.request),
    )


def _dropped(playbook: Playbook, call: Call, why: Failure, at: str) -> ev.CallDropped:
    return ev.CallDropped(job=call.job.id, verdicts=tuple(playbook.model_call(call.job).on_failure(why, at)))


def _answered(
    playbook: Playbook,
    call: Call,
    sent: ev.CallSent,
    answer: Answered,
    spent: float,
    at: str,
    *,
    cached: bool = False,
) -> ev.CallEnded:
    run = playbook.run
    reply, job, again, complaint = answer.reply, call.job, None, ""
    verdicts: list[ev.Verdict] = []
    if reply.fault is None:
        try:
            handler = playbook.model_call(job)
            verdicts = handler.on_reply(sent.model, handler.decode(reply), at)
        except BadReply as error:
            message, complaint = f"{sent.model} did not reply with the JSON that was asked for.", str(error)
            reply = msgspec.structs.replace(reply, fault=Fault.BAD_REPLY, message=message)
    if answer.is_held:
        again = call.again or ev.Again(at=spent, model=sent.model)
    elif reply.fault is not None:
        again, verdicts = call_retries.after(playbook, call, sent, reply, complaint, spent, at)
    if cached:
        charge = Charge(cached=1, cost=_cost(run, sent.model, Tokens()))
    elif reply.tokens is None:
        charge = _in_full(run, sent)
    else:
        charge = Charge(calls=1, tokens=reply.tokens, cost=_cost(run, sent.model, reply.tokens))
    record = _record(run, call, sent, reply.fault or ev.ANSWERED, charge)
    record = msgspec.structs.replace(record, reply=answer.blob, timing=answer.timing)
    return ev.CallEnded(job=job.id, record=record, at=spent, again=again, verdicts=tuple(verdicts))


def _unanswered(run: Run, call: Call, status: str, spent: float) -> ev.CallEnded:
    sent = call.sent
    assert sent
    charge = _in_full(run, sent) if status == ABANDONED else Charge(cost=_cost(run, sent.model, Tokens()))
    again = call.again or ev.Again(at=spent, model=sent.model)
    return ev.CallEnded(job=sent.job, record=_record(run, call, sent, status, charge), at=spent, again=again)


def _record(run: Run, call: Call, sent: ev.CallSent, status: str, charge: Charge) -> ev.CallRecord:
    return ev.CallRecord(
        round=run.round,
        role=call.job.role,
        model=sent.model,
        attempt=sent.attempt,
        trace=trace_of(run.task_id, run.opened.run),
        span=sha256(f"{run.opened.run}/{sent.job}/{sent.attempt}".encode())[:16],
        request=sent.request,
        input_bytes=sent.input_bytes,
        status=status,
        charge=charge,
    )


def _in_full(run: Run, sent: ev.CallSent) -> Charge:
    is_priced = _cost(run, sent.model, Tokens()) is not None
    return Charge(calls=1, unconfirmed=sent.allowance.tokens, cost=sent.allowance.cost if is_priced else None)


def allowance(run: Run, request: Request) -> Amount:
    most = worst_case(request)
    return Amount(most.total, _cost(run, request.model, most) or Decimal(0))


def _cost(run: Run, model: str, tokens: Tokens) -> Decimal | None:
    options = run.opened.settings.options(model)
    return price(tokens, options.input_price, options.output_price)


def _limits(run: Run, role: str) -> Iterator[Limit]:
    task, own = run.opened.settings.budget, run.role(role).budget
    held_back = task.summary_share if role != "summarizer" and run.role("summarizer").model else 0
    share = 1 - Decimal(str(held_back))
    yield Limit("budget.max_tokens", tokens=int(task.max_tokens * share))
    if task.max_cost is not None:
        yield Limit("budget.max_cost", cost=Decimal(str(task.max_cost)) * share)
    if own.max_tokens is not None:
        yield Limit(f"roles.{role}.budget.max_tokens", role, tokens=own.max_tokens)
    if own.max_cost is not None:
        yield Limit(f"roles.{role}.budget.max_cost", role, cost=Decimal(str(own.max_cost)))
