"""The interface between the coordinator's core and the playbooks.

The core sends, retries and funds jobs without knowing what they are for. A `Playbook` chooses the next jobs, and gives
each job a handler for its kind: a `CodeJob`, which a worker computes, or a `ModelCall`.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import msgspec

from swarm.coordinator.events import Event, GivenUp, Verdict
from swarm.coordinator.jobs import Job
from swarm.coordinator.library import Library
from swarm.coordinator.task_state import Run
from swarm.protocol import Control
from swarm.state.calls import Fault, Reply, Request
from swarm.state.convergence import Stop
from swarm.state.failure import Failure


class Now(msgspec.Struct, frozen=True):
    spent: float  # Seconds on the task's clock, which stands still while no coordinator runs the task.
    at: str  # The time of day.
    not_lost: frozenset[str] = frozenset()  # Jobs that are known to wait in their queue, or to have left it lately.


class Output(msgspec.Struct, frozen=True):
    """What a worker returned for a job in code."""

    by: str  # The role that the sender claims.
    data: bytes
    blob: str = ""  # Where a reader's output is stored.


@dataclass(frozen=True)
class JobHandler:
    run: Run
    library: Library
    job: Job


class CodeJob(JobHandler, ABC):
    @property
    def timeout_seconds(self) -> float:
        return self.run.role(self.job.role).timeout_seconds

    @property
    def retries(self) -> int:
        return self.run.opened.settings.dispatch.retries

    @abstractmethod
    def input(self) -> msgspec.Struct: ...

    @abstractmethod
    def on_output(self, output: Output, at: str) -> list[Verdict]:
        """Raises Malformed if the output is not what the role returns."""

    def on_failure(self, failure: Failure, at: str) -> list[Verdict]:
        """After the last attempt."""
        return []


class ModelCall(JobHandler, ABC):
    @abstractmethod
    def request(self, model: str, complaint: str = "") -> Request:
        """`complaint` says what was wrong with an earlier reply."""

    @abstractmethod
    def decode(self, reply: Reply) -> msgspec.Struct:
        """Raises BadReply."""

    @abstractmethod
    def on_reply(self, model: str, content: msgspec.Struct, at: str) -> list[Verdict]:
        """`content` is from `decode`. Raises BadReply."""

    def on_failure(self, failure: Failure, at: str) -> list[Verdict]:
        """After the last attempt, or in place of the first."""
        return [GivenUp(job=self.job, failure=failure)]

    def shrink(self, fault: Fault) -> list[Verdict]:
        """For a request or a reply that was too long. Empty if the job cannot be made smaller."""
        return []


@dataclass(frozen=True)
class Playbook(ABC):
    run: Run
    library: Library

    @abstractmethod
    def code_job(self, job: Job) -> CodeJob: ...

    @abstractmethod
    def model_call(self, job: Job) -> ModelCall: ...

    @abstractmethod
    def next_stage(self, now: Now) -> list[Event]:
        """When no job is left. Empty while the task waits for an approval."""

    @abstractmethod
    def meanwhile(self, now: Now) -> list[Event]:
        """What need not wait for the end of the stage."""

    @abstractmethod
    def cut_short(self, stop: Stop, reason: str) -> list[Event]:
        """The events that stop the task without any worker, since there may be none."""

    @abstractmethod
    def on_control(self, control: Control, now: Now) -> list[Event]:
        """For an approval or a denial."""

    @abstractmethod
    def overdue(self, now: Now) -> list[Event]:
        """The approvals that have expired."""
