"""The shell around one task's calls: it finds those that may go now, and those that will never be heard of again.

Before a worker makes a call it writes a marker for that attempt, which can be written only once. So when an attempt
goes silent, the marker settles what became of it. If the coordinator can write the marker itself, the call was never
made and never will be. If a worker has it, the call may have been billed.
"""

import time
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass

import msgspec

from swarm.bus.ports import TOUCH_SECONDS, Bus, MissingBlob
from swarm.coordinator import calling
from swarm.coordinator import events as ev
from swarm.coordinator.calls import Call
from swarm.coordinator.library import Library
from swarm.coordinator.run import Run
from swarm.coordinator.throttle import Throttle, Wish
from swarm.protocol import Malformed, ResultMessage, decode, marker_of
from swarm.reply_cache import ReplyCache, key_of
from swarm.roles.models.asking import BadPrompt, without_complaint
from swarm.roles.models.faults import ROLE
from swarm.state.calls import Fault, Reply, Request
from swarm.state.ledger import Fit

SILENT_SECONDS = 4 * TOUCH_SECONDS  # Twice this without a heartbeat, and a worker counts as dead.
QUEUE_SECONDS = 15.0  # Beyond its deadline, for how long an attempt may wait for a worker.
WITHDRAWN = b"withdrawn"
_LOST = Reply(fault=Fault.LOST, message="A worker died in the middle of a call.")
Tell = Callable[[calling.Message], Awaitable[None]]


@dataclass(frozen=True)
class Shared:
    """What the tasks of one coordinator have in common."""

    throttle: Throttle
    cache: ReplyCache
    is_local: bool  # Then the workers are in this process, and no call survives it.


@dataclass(slots=True)
class _Watch:
    since: float
    checked: float
    was_begun: bool = False


class Dispatcher:
    def __init__(self, bus: Bus, run: Run, library: Library, shared: Shared, wake: Callable[[], None]) -> None:
        self._bus = bus
        self._run = run
        self._library = library
        self._shared = shared
        self._wake = wake
        self._drafts: dict[str, tuple[tuple[object, ...], Request]] = {}  # By role: the next request, not in the cache.
        self._watches: dict[tuple[str, int], _Watch] = {}
        self._replies: dict[tuple[str, int], Reply] = {}  # Until it is known whether they were usable.
        self._inherited = {(call.job.id, call.attempt) for call in run.calls.in_flight()}
        self._sync(waits=False)

    def close(self) -> None:
        self._shared.throttle.update(self._run.task_id, [], time.monotonic(), waits=False)

    async def offer(self, tell: Tell, spent: float) -> None:
        run, blocked = self._run, set[str]()
        self._sync(waits=True)
        while call := calling.next_call(run, spent, blocked):
            try:
                request, remembered = await self._draft(call)
            except BadPrompt as error:
                await tell(calling.Unworded(call.job.id, str(error)))
                continue
            fit = calling.fit(run, call, request)[0]
            if remembered:
                blob = await self._store(remembered)
                await tell(calling.Remembered(await self._offer(call, request), remembered, blob))
            elif fit is Fit.LATER:
                break  # Nor may smaller calls take the room that this one waits for.
            elif fit is Fit.NEVER:
                await tell(calling.Offer(call.job.id, request, ""))
            elif self._shared.throttle.take(run.task_id, self._wish(call, request.model), time.monotonic(), self._wake):
                await tell(await self._offer(call, request))
            else:
                blocked.add(call.job.role)
        self._sync(waits=bool(blocked))

    async def answered(self, result: ResultMessage) -> calling.Message | None:
        call = self._run.calls.open.get(result.job)
        if not (call and call.sent and call.attempt == result.attempt):
            return None
        try:
            if result.failure:
                raise Malformed(result.failure.message)
            reply = decode(await self._bus.blobs.get(result.task, result.blob) if result.blob else result.output, Reply)
        except (Malformed, MissingBlob) as error:
            reply = Reply(fault=Fault.LOST, message="A worker's result could not be read.", detail=str(error))
        reply = msgspec.structs.replace(reply, message=reply.message.replace(ROLE, call.job.role))
        deadline = self._run.role(call.job.role).timeout_seconds
        self._shared.throttle.observe(
            self._wish(call, call.sent.model), reply, result.run_seconds, deadline, time.monotonic()
        )
        if reply.fault is None and self._run.opened.settings.cache.enabled:
            self._replies[result.job, result.attempt] = reply
        timing = ev.Timing(result.queue_seconds, result.run_seconds)
        return calling.Answered(result.job, result.attempt, reply, await self._store(reply), timing)

    async def watch(self, tell: Tell, heartbeats: dict[str, float]) -> None:
        now, flying = time.monotonic(), {(c.job.id, c.attempt): c for c in self._run.calls.in_flight()}
        self._watches = {key: self._watches.get(key) or _Watch(now, now) for key in flying}
        for (job, attempt), watch in self._watches.items():
            if heartbeats.get(job, 0) > watch.checked:
                watch.checked, watch.was_begun = heartbeats[job], False
            is_inherited = (job, attempt) in self._inherited
            if not is_inherited and now - watch.checked < SILENT_SECONDS:
                continue
            self._inherited.discard((job, attempt))
            marker = marker_of(self._run.task_id, self._run.opened.run, job, attempt)
            overdue = now - watch.since > self._run.role(flying[job, attempt].job.role).timeout_seconds + QUEUE_SECONDS
            # One that an earlier coordinator logged may never have been published.
            if (is_inherited or overdue) and await self._bus.keys.claim(*marker, WITHDRAWN):
                await tell(calling.Unstarted(job, attempt))
            elif watch.was_begun or (is_inherited and self._shared.is_local):
                await tell(calling.Answered(job, attempt, _LOST))
            else:
                watch.checked, watch.was_begun = now, await self._bus.keys.get(*marker) is not None

    async def appended(self, events: Sequence[ev.Event]) -> None:
        run, settings = self._run, self._run.opened.settings
        for event in events:
            if isinstance(event, ev.CallEnded):
                reply = self._replies.pop((event.job, event.record.attempt), None)
                if reply and event.record.status == ev.ANSWERED:
                    # Under the request as it was first put, which is what the next run will look for.
                    request = decode(await self._bus.blobs.get(run.task_id, event.record.request), Request)
                    key = key_of(
                        settings,
                        event.record.role,
                        msgspec.structs.replace(request, user=without_complaint(request.user)),
                    )
                    await self._shared.cache.put(key, reply, run.task_id, settings.cache.max_bytes)
                elif event.record.status == calling.ABANDONED:
                    marker = marker_of(run.task_id, run.opened.run, event.job, event.record.attempt)
                    await self._bus.keys.claim(*marker, WITHDRAWN)

    async def _draft(self, call: Call) -> tuple[Request, Reply | None]:
        run, role = self._run, call.job.role
        version = call.job.id, call.attempt, len(run.calls.down)
        if role in self._drafts and self._drafts[role][0] == version:
            return self._drafts[role][1], None
        request = calling.request_for(run, self._library, call)
        self._drafts[role] = version, request
        if not run.opened.settings.cache.enabled or (call.again and call.again.complaint):
            return request, None
        return request, await self._shared.cache.get(key_of(run.opened.settings, role, request))

    async def _offer(self, call: Call, request: Request) -> calling.Offer:
        return calling.Offer(call.job.id, request, await self._store(request))

    async def _store(self, content: Request | Reply) -> str:
        return await self._bus.blobs.put(self._run.task_id, msgspec.json.encode(content))

    def _wish(self, call: Call, model: str) -> Wish:
        return Wish(call.job.role, model, self._run.role(call.job.role).concurrency, self._run.opened.settings.calls)

    def _sync(self, *, waits: bool) -> None:
        flying = [(call.job.role, call.sent.model) for call in self._run.calls.open.values() if call.sent]
        self._shared.throttle.update(self._run.task_id, flying, time.monotonic(), waits=waits)
