"""The state of a task's model calls: queues, calls in flight, spending, and models that are down."""

from collections import OrderedDict, defaultdict
from collections.abc import Iterator

from msgspec import Struct, field

from swarm.coordinator import events as ev
from swarm.coordinator.jobs import Job
from swarm.state.budget import Amount, Ledger
from swarm.state.calls import Fault
from swarm.state.failure import Failure

# The provider's trouble, and not that of one request.
OUTAGES = frozenset({Fault.RATE_LIMITED, Fault.OVERLOADED, Fault.UNREACHABLE, Fault.SERVER_ERROR, Fault.TIMEOUT})


class Call(Struct):
    job: Job
    attempt: int = 0  # The last that was made.
    again: ev.Again | None = None  # How the current or next attempt differs from a first one.
    sent: ev.CallSent | None = None  # While it is in flight.


class CallState(Struct):
    queued: defaultdict[str, OrderedDict[str, Call]] = field(default_factory=lambda: defaultdict(OrderedDict))
    open: dict[str, Call] = {}  # In flight, or waiting to be tried again.
    ledger: Ledger = field(default_factory=Ledger)

    down: dict[tuple[str, str | None], Failure] = {}  # By model and role; None is every role.
    failing_since: dict[str, float] = {}  # By model, until it answers again.
    answered: set[str] = set()
    exhausted: defaultdict[str, int] = field(default_factory=lambda: defaultdict(int))  # Jobs that ran out of retries.

    def find(self, job_id: str) -> Call | None:
        return self.open.get(job_id) or next((q[job_id] for q in self.queued.values() if job_id in q), None)

    def take(self, job_id: str) -> Call:
        call = self.find(job_id)
        assert call, "events name only calls that wait or are open"
        self.open.pop(job_id, None)
        self.queued[call.job.role].pop(job_id, None)
        return call

    def in_flight(self) -> list[Call]:
        return [call for call in self.open.values() if call.sent]

    def unfinished(self) -> Iterator[Job]:
        yield from (call.job for calls in (self.open, *self.queued.values()) for call in calls.values())

    def send(self, event: ev.CallSent) -> None:
        call = self.open[event.job] = self.take(event.job)
        call.attempt, call.sent = event.attempt, event
        self.ledger.hold(call.job.role, event.allowance)

    def end(self, event: ev.CallEnded) -> None:
        call, record = self.take(event.job), event.record
        self.ledger.settle(record.role, record.model, call.sent.allowance if call.sent else Amount(), record.charge)
        if event.again:
            self.open[event.job] = Call(call.job, record.attempt, event.again)
        if record.status in OUTAGES:
            self.failing_since.setdefault(record.model, event.at)
            self.exhausted[record.model] += not event.again or event.again.model != record.model
        elif record.charge.tokens.total or record.status == ev.ANSWERED:
            self.failing_since.pop(record.model, None)
            self.answered.add(record.model)
