"""Sends one task's model calls as rate limits and budgets allow, and takes their replies."""

import logging
import math
import time
from collections.abc import Awaitable, Callable, Sequence

import msgspec

from swarm.bus.ports import MissingBlob, sha256
from swarm.coordinator import call_lifecycle, call_retries
from swarm.coordinator import events as ev
from swarm.coordinator.call_state import Call
from swarm.coordinator.playbook import Playbook
from swarm.protocol import Hold, Malformed, ResultMessage, decode
from swarm.roles.models.faults import ROLE
from swarm.roles.models.prompts import BadPrompt, without_complaint
from swarm.runtime.context import Context
from swarm.runtime.holds import DAILY
from swarm.runtime.rate_limiter import SlotRequest, caps_of
from swarm.runtime.reply_cache import Key, key_of, model_key, recall
from swarm.state.budget import Amount, Fit
from swarm.state.calls import Fault, Reply, Request
from swarm.state.failure import Failure

Tell = Callable[[call_lifecycle.Message], Awaitable[None]]
_HOLDS: dict[Fault | None, Hold] = {Fault.KEY: "key", Fault.QUOTA: "quota"}
log = logging.getLogger(__name__)


class _Draft(msgspec.Struct, frozen=True):
    version: tuple[object, ...]
    offer: call_lifecycle.Offer
    text: msgspec.Raw
    key: Key | None


class Batch(msgspec.Struct):
    """What goes with the events of one log entry."""

    texts: dict[str, msgspec.Raw] = {}
    replies: dict[tuple[str, int], tuple[Key, Reply]] = {}

    def usable(self, events: Sequence[ev.Event]) -> dict[Key, Reply]:
        ended = (
            (e.job, e.record.attempt) for e in events if isinstance(e, ev.CallEnded) and e.record.status == ev.ANSWERED
        )
        return dict(self.replies[attempt] for attempt in ended if attempt in self.replies)

    def add(self, reply: Reply) -> str:
        data = msgspec.json.encode(reply)
        self.texts[name := sha256(data)] = msgspec.Raw(data)
        return name


class CallDispatcher:
    def __init__(self, context: Context, playbook: Playbook, wake: Callable[[], None]) -> None:
        self.batch = Batch()
        self.held: Hold | None = None
        self.due = math.inf  # When a call that waits for a rate or a pause may go.
        self._waits = False  # For a slot.
        self._context = context
        self._run = playbook.run
        self._playbook = playbook
        self._wake = wake
        self._drafts: dict[str, _Draft] = {}  # By role: the next request, which is not in the cache.
        self._keys: dict[str, Key | None] = {}  # By job, while it is in flight.
        self._drawn: dict[tuple[str, int], tuple[str, Amount]] = {}  # By attempt: the reserve's day, and what it gave.
        self.reconfigure()
        self._sync(waits=False)

    def reconfigure(self) -> None:
        self._caps = caps_of(self._run.opened.settings)
        self._models: dict[str, str] = {}  # Their keys in the cache.

    def close(self) -> None:
        """Calls that are still in flight go on counting, until the task's next runner counts them."""
        self._sync(waits=False)

    async def offer(self, tell: Tell, spent: float) -> None:
        run, blocked, waits = self._run, set[str](), False
        self.held, self.due = None, math.inf
        self._sync(waits=True)
        while call := call_lifecycle.next_call(run, spent, blocked):
            try:
                draft, remembered = await self._draft(call)
            except BadPrompt as error:
                await tell(call_lifecycle.Unsendable(call.job.id, Failure(code=Fault.SETTING, message=str(error))))
                continue
            offer, now = draft.offer, time.monotonic()
            if remembered:
                self.batch.texts[offer.blob] = draft.text
                await tell(call_lifecycle.Remembered(offer, remembered, self.batch.add(remembered)))
            elif (fit := call_lifecycle.fit(run, call, offer.request)[0]) is Fit.LATER:
                break  # Nor may smaller calls take the room that this one waits for.
            elif fit is Fit.NEVER:
                await tell(offer)
            elif isinstance(stop := self._stop(offer.request, now), Failure):
                await tell(call_lifecycle.Unsendable(call.job.id, stop))
            elif stop or self._lacks_worker(call.job.role):
                blocked.add(call.job.role)
            elif self._take(call, draft, now):
                await tell(offer)
            else:
                blocked.add(call.job.role)
                waits = True
        self._waits = waits
        self._sync(waits=waits)

    def clock_rate(self) -> float | None:
        """The share of the time that its calls would have taken with no other task about. None if it has none."""
        if self._waits:
            return self._context.limiter.share(self._run.task_id, self._caps)
        if self._run.calls.in_flight():
            return 1.0
        return 0.0 if self.held else None

    async def answered(self, result: ResultMessage) -> call_lifecycle.Message | None:
        run, now = self._run, time.monotonic()
        call = run.calls.open.get(result.job)
        if not (call and call.sent and call.attempt == result.attempt):
            return None
        try:
            if result.failure:
                raise Malformed(result.failure.message)
            blobs = self._context.bus.blobs
            reply = decode(await blobs.get(result.task, result.blob) if result.blob else result.output, Reply)
        except (Malformed, MissingBlob) as error:
            reply = Reply(fault=Fault.LOST, message="A worker's result could not be read.", detail=str(error))
        if reply.message:
            reply = msgspec.structs.replace(reply, message=reply.message.replace(ROLE, call.job.role))
        role, model = run.role(call.job.role), call.sent.model
        self._context.limiter.observe(self._wish(call, model), reply, result.run_seconds, role.timeout_seconds, now)
        key = self._keys.pop(result.job, None)
        if reply.fault is None and (key := key or self._inherited_key(call)):
            self.batch.replies[result.job, result.attempt] = key, reply
        is_held = role.fallback in (None, model) and self._is_held(model, reply, now)
        timing = ev.Timing(result.queue_seconds, result.run_seconds)
        return call_lifecycle.Answered(result.job, result.attempt, reply, self.batch.add(reply), timing, is_held)

    def settle(self, events: Sequence[ev.Event]) -> None:
        """Return to the daily reserve what the calls that ended did not use."""
        if reserve := self._context.reserve:
            for event in events:
                if isinstance(event, ev.CallEnded):
                    day, drawn = self._drawn.pop((event.job, event.record.attempt), ("", Amount()))
                    if day == reserve.day:
                        reserve.left += drawn - event.record.charge.amount

    def _is_held(self, model: str, reply: Reply, now: float) -> bool:
        holds = self._context.holds
        if reason := _HOLDS.get(reply.fault):
            is_news = not holds.is_known(model)
            if (is_held := holds.refused(model, reason, now)) and is_news:
                log.error("Calls to %s are held. %s", model, reply.message)
            return is_held
        if reply.fault is None and holds.lift(model) and not self._context.is_local:
            log.info("%s answers again.", model)
        return False

    def _stop(self, request: Request, now: float) -> Failure | bool:
        """Whether the fleet keeps this call waiting, or why it may not be made at all."""
        holds, reserve = self._context.holds, self._context.reserve
        if reason := holds.reason(request.model, now):
            self.held = reason
            if not holds.may_probe(request.model, now):
                return True
        if reserve and not reserve.covers(call_lifecycle.allowance(self._run, request)):
            if not reserve.is_dry:
                return True
            if not holds.refused(DAILY, "daily", now):
                message = f"The fleet's ceiling for the day is spent; retry tomorrow, or raise {reserve.limit.setting}."
                return Failure(code=Fault.UNFUNDED, message=message)
            self.held = "daily"
            return True
        return now > self._context.good_until

    def _lacks_worker(self, role: str) -> bool:
        """One call then waits in its queue, which an autoscaler sees. More would only take the slots of other roles."""
        return not self._context.is_served(role) and self._context.limiter.used[f"role {role}"] > 0

    def _take(self, call: Call, draft: _Draft, now: float) -> bool:
        context, request = self._context, draft.offer.request
        wish = self._wish(call, request.model)
        if not context.limiter.take(self._run.task_id, wish, now, self._wake):
            if (due := context.limiter.due(wish)) > now:
                self.due = min(self.due, due)
            return False
        context.holds.sent(request.model, now)
        self._keys[call.job.id], self.batch.texts[draft.offer.blob] = draft.key, draft.text
        if reserve := context.reserve:
            allowance = call_lifecycle.allowance(self._run, request)
            self._drawn[call.job.id, call.attempt + 1] = reserve.day, allowance
            reserve.left -= allowance
            context.holds.lift(DAILY)
        return True

    async def _draft(self, call: Call) -> tuple[_Draft, Reply | None]:
        version = call.job.id, call.attempt, len(self._run.calls.down)
        if (draft := self._drafts.get(call.job.role)) and draft.version == version:
            return draft, None
        draft = self._drafts[call.job.role] = self._worded(call, version)
        if draft.key is None or (call.again and call.again.complaint):
            return draft, None
        return draft, await recall(self._context.bus, draft.key)

    def _worded(self, call: Call, version: tuple[object, ...] = ()) -> _Draft:
        settings, request = self._run.opened.settings, call_lifecycle.request_for(self._playbook, call)
        text, key = msgspec.json.encode(request), None
        first = name = sha256(text)
        if settings.cache.enabled:
            if call.again and call.again.complaint:  # The next run will look for the request as it was first put.
                plain = msgspec.structs.replace(request, user=without_complaint(request.user))
                first = sha256(msgspec.json.encode(plain))
            if request.model not in self._models:
                self._models[request.model] = model_key(settings, request.model)
            key = key_of(self._models[request.model], call.job.role, first)
        return _Draft(version, call_lifecycle.Offer(call.job.id, request, name), msgspec.Raw(text), key)

    def _inherited_key(self, call: Call) -> Key | None:
        """Of a call that an earlier runner sent, if it would be worded the same now."""
        if not (self._run.opened.settings.cache.enabled and call.sent and call_retries.model_for(self._run, call)):
            return None
        draft = self._worded(call)
        return draft.key if draft.offer.blob == call.sent.request else None

    def _wish(self, call: Call, model: str) -> SlotRequest:
        opened, left = self._run.opened, sum(map(len, self._run.calls.queued.values()))
        return SlotRequest(call.job.role, model, self._caps, opened.settings.calls.patience_seconds, opened.at, left)

    def _sync(self, *, waits: bool) -> None:
        flying = [(call.job.role, call.sent.model) for call in self._run.calls.open.values() if call.sent]
        self._context.limiter.update(self._run.task_id, flying, time.monotonic(), waits=waits)
