"""The NATS subjects, keys and JSON messages. docs/protocol.md describes them for other clients."""

import zlib
from typing import Annotated, Any, Literal, TypeVar

import msgspec
from msgspec import Meta

from swarm.bus.ports import QueueLayout, sha256
from swarm.state.checks import Agreement
from swarm.state.convergence import Stop
from swarm.state.failure import Failure
from swarm.state.task import TASK_ID, Budget, Name, Sha256
from swarm.state.text.language import is_chinese
from swarm.state.tools import Permission
from swarm.state.work import Citation

T = TypeVar("T")
TaskId = Annotated[str, Meta(pattern=rf"^{TASK_ID}\Z")]
Token = Annotated[str, Meta(pattern=r"^[A-Za-z0-9_-]{1,200}\Z")]
Duration = Annotated[float, Meta(ge=0)]
NULL = msgspec.Raw(b"null")

SCHEMA = 1
MAX_QUESTION = 200  # Characters of it in a status.
# Control has a queue of its own, so that a full intake does not refuse a cancel.
QUEUES: QueueLayout = {"intake": ("tasks",)} | {name: (name,) for name in ("control", "jobs", "calls", "results")}
KEPT = "done"

STATUS_KEYS = "status"  # A TaskStatus for every task.
OPEN_KEYS = "open"  # Guarded: a key for every task whose `done` message may not be out yet.
CONTROL_KEYS = "control"  # On one machine, how a process sends a Control to the one that runs a task.
PARSED_KEYS = "parsed"  # By the hash of a job's input, the blob of a task that has its output.
INDEX_KEYS = "index"  # A TaskIndex for a finished task.
EXPIRED_KEYS = "expired"  # When each task expired whose `done` message says so.
PAUSE_KEY = "fleet", "paused"  # Guarded.
SHARDS_KEY = "fleet", "shards"  # Guarded: how many the tasks that are open were hashed to.
STORAGE_KEY = "fleet", "storage"
SEALING_KEY = "fleet", "sealing"  # The public key for URLs.

Hold = Literal["key", "quota", "daily", "paused"]  # Why calls wait.


def shard_of(task_id: str, shards: int) -> int:
    return zlib.crc32(task_id.encode()) % shards


def task_lease(task_id: str) -> str:
    return f"task-{task_id}"


def trace_of(task_id: str, run: str) -> str:
    return sha256(f"{task_id}/{run}".encode())[:32]


def marker_of(task_id: str, run: str, job: str, attempt: int) -> tuple[str, str]:
    """The group and key that whoever begins an attempt at a call must create first."""
    return task_id, f"{run}-{job}-{attempt}"


class Malformed(Exception):
    """A message is not what its subject carries."""


class _Versioned(msgspec.Struct):
    schema: int = SCHEMA


def decode(data: bytes | msgspec.Raw, kind: type[T]) -> T:
    try:
        if hasattr(kind, "schema") and (schema := msgspec.json.decode(data, type=_Versioned).schema) != SCHEMA:
            raise Malformed(f"It has schema {schema}, and this version of factswarm reads schema {SCHEMA}")
        return msgspec.json.decode(data, type=kind)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise Malformed(str(error)[:300]) from error


def pretty(item: object) -> bytes:
    """JSON for a file that a person may open."""
    return msgspec.json.format(msgspec.json.encode(item), indent=1) + b"\n"


class JobMessage(msgspec.Struct, frozen=True, kw_only=True):
    """On `jobs.<role>`, or for a call on `calls.<role>`."""

    schema: int = SCHEMA
    task: TaskId
    run: Token  # Tells this task from a removed one that had the same id.
    job: Token
    role: str
    kind: str = "code"  # Or "pages", "link", "shortlist", "function", "search", "tools", "tool" or "call".
    attempt: int
    timeout_seconds: Annotated[float, Meta(gt=0, le=1e8)]
    sent_at: float  # Unix time.
    reply: Annotated[str, Meta(pattern=r"\.[0-9]+\Z")]  # The full subject for its result.
    input: msgspec.Raw = NULL
    blob: Sha256 | None = None  # Holds the input if it is too large for a message.

    @property
    def shard(self) -> str:
        return self.reply.rpartition(".")[2]


class ResultMessage(msgspec.Struct, frozen=True, kw_only=True):
    """On `results.<shard>`."""

    schema: int = SCHEMA
    task: TaskId
    run: str
    job: str
    role: str
    attempt: int
    output: msgspec.Raw = NULL
    blob: Sha256 | None = None
    failure: Failure | None = None
    queue_seconds: Duration = 0.0
    run_seconds: Duration = 0.0


class Heartbeat(msgspec.Struct, frozen=True, kw_only=True):
    """On `heartbeats.<shard>`, while a job runs."""

    schema: int = SCHEMA
    task: TaskId
    job: str


class Control(msgspec.Struct, frozen=True, kw_only=True):
    """On `control.<id>`."""

    schema: int = SCHEMA
    action: Literal["cancel", "status", "retry", "approve", "deny"]
    budget: Budget = Budget()  # For a retry: new limits for the task as a whole.
    model: Name | None = None  # For a retry: in place of the task's own.
    retries: int | None = None  # For a retry: it counts only if the task's status has this number, so only once.
    approval: Token | None = None  # The id of the write to approve or deny.
    by: Name | None = None  # Who does so, on their own word.
    signature: Token | None = None  # An approver's, for a privileged write.


class Forwarded(msgspec.Struct, frozen=True, kw_only=True):
    """On `results.<shard>`, from the coordinator that took a task or a control to the one that holds the shard."""

    schema: int = SCHEMA
    task: TaskId
    control: Control | None = None  # A result decodes as one without.


class JobCounts(msgspec.Struct, frozen=True, kw_only=True):
    queued: int = 0
    running: int = 0
    retrying: int = 0
    done: int = 0
    failed: int = 0


class Approval(msgspec.Struct, frozen=True, kw_only=True):
    """A write that waits."""

    id: str  # Stands for this one call with these arguments.
    tool: str
    arguments: dict[str, Any]
    permission: Permission
    expires: str
    approvers: dict[str, str] = {}  # For a privileged write, the public keys of those who may approve it.


class TaskStatus(msgspec.Struct, frozen=True, kw_only=True):
    """Where a task stands. It is "interrupted" while it is unfinished and no process runs it."""

    schema: int = SCHEMA
    task_id: str
    state: Literal["queued", "running", "interrupted", "finished"]
    created: str | None = None
    digest: str | None = None  # Of its sources' content and roles, its fields and its question.
    question: str | None = None  # Its start.
    first_source: str | None = None
    sources: int = 0
    sources_done: int = 0
    round: int = 0
    units: int = 0
    units_done: int = 0
    facts: int = 0
    pending: int = 0
    jobs: JobCounts = JobCounts()
    calls: int = 0
    tokens: int = 0  # Unconfirmed ones included.
    retries: int = 0
    held: Hold | Literal["unreadable"] | None = None  # The last if no coordinator here can read its log.
    waits_its_turn: bool = False  # Other tasks have the workers or the calls that it needs.
    unserved: tuple[str, ...] = ()  # Its roles that have no live worker.
    approvals: tuple[Approval, ...] = ()
    ended: str | None = None
    stop: Stop | None = None
    findings: int | None = None
    errors: int | None = None  # Among the findings.
    numbers: int | None = None
    numbers_checked: int | None = None
    completeness: float | None = None
    review: bool = False
    conflict: str | None = None  # Only in an event: the digest of another task that was refused, as it had this id.


class StorageReport(msgspec.Struct, frozen=True, kw_only=True):
    schema: int = SCHEMA
    used: int
    limit: int | None

    @property
    def share(self) -> float:
        return self.used / self.limit if self.limit else 0.0


class RoleTime(msgspec.Struct, frozen=True, kw_only=True):
    """Sums over a role's attempts, many of which run at once."""

    attempts: int = 0
    queue_seconds: float = 0.0
    run_seconds: float = 0.0


class Files(msgspec.Struct, frozen=True, kw_only=True):
    """What a finished task has besides its result."""

    schema: int = SCHEMA
    report: str
    config: str
    documents: dict[str, Sha256]  # By source id.
    pdfs: dict[str, Sha256] = {}  # The files themselves, of the sources that were sent as PDFs.
    originals: dict[str, Sha256] = {}  # The same for the other sources that were sent as files.
    agreements: tuple[Agreement, ...] = ()
    citations: tuple[Citation, ...] = ()  # Those of the report.
    language: Literal["en", "zh"] | None = None
    new_facts: tuple[int, ...] = ()  # For each round.
    times: dict[str, RoleTime] = {}  # By role.

    @property
    def report_language(self) -> Literal["en", "zh"]:
        return self.language or ("zh" if is_chinese(self.report) else "en")


class Done(msgspec.Struct, frozen=True, kw_only=True):
    """The part of the message on `done.<id>` that leads to the whole."""

    schema: int = SCHEMA
    blob: Sha256
    files: Sha256
    digest: str | None = None


class Expired(msgspec.Struct, frozen=True, kw_only=True):
    """In place of that message, once the task has been removed for its age. Any other decodes with None."""

    schema: int = SCHEMA
    task_id: str = ""
    digest: str | None = None
    expired: str | None = None
