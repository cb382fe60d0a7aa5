"""Offline replay, with no network or key. It uses a scratch store and leaves the task's own unchanged."""

import time
from collections.abc import AsyncIterator
from contextlib import aclosing, asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec

from swarm.bus.embedded import open_embedded
from swarm.bus.ports import Bus
from swarm.coordinator.playbook import CodeJob
from swarm.coordinator.task_state import Run
from swarm.history.diff import Differences, between, other_parts
from swarm.history.replay.player import Player
from swarm.history.replay.recording import Outcome, Recording
from swarm.history.replay.settings import Variation
from swarm.playbooks import outcome
from swarm.protocol import QUEUES, Done, JobMessage, decode
from swarm.roles.models.client import Caller
from swarm.runtime.records import Records
from swarm.runtime.status import publish_done
from swarm.state.result import Result
from swarm.worker.attempts import ENTRY, Attempts
from swarm.worker.pool import Pool
from swarm.worker.tools import Tools


@dataclass(frozen=True)
class Replayed:
    result: Result
    differences: Differences
    run: Run
    store: Bus  # With the run's blobs.

    async def save(self, folder: Path) -> None:
        await publish_done(self.store, self.run, self.result)
        done = decode(await self.store.notices.kept(f"done.{self.run.task_id}") or b"", Done)
        async with aclosing(Records(self.store, local=True)) as records:
            await records.save(folder, self.result, done)


@asynccontextmanager
async def replayed(bus: Bus, recording: Recording, before: Result, variation: Variation) -> AsyncIterator[Replayed]:
    task_id, settings = recording.run.task_id, variation.for_worker(variation.recorded(recording.opened.settings))
    with TemporaryDirectory(prefix="swarm-replay-") as folder:
        async with open_embedded(Path(folder), QUEUES) as store, aclosing(Pool(1)) as pool:
            await recording.copy_blobs(bus, store, task_id, recording.run.opened.sources)
            # The player hands over only jobs in code, so neither a model nor a tool is ever reached.
            attempts = Attempts(store, Caller(), Tools(store), lambda _: settings, ENTRY)

            async def work(handler: CodeJob) -> Outcome:
                async with pool.child() as child:
                    done = await attempts.make(handler.job.role, _message(handler), 1, child)
                return done.failure or done.blob or bytes(done.output)

            player = Player(recording, store.blobs, work, variation.recorded)
            await player.play()
            result = outcome.result(player.run)
            yield Replayed(result, compared(recording, before, player, result), player.run, store)


def compared(recording: Recording, before: Result, player: Player, after: Result) -> Differences:
    found = between(before, after, (recording.events(), player.events))
    told = {"facts": found.facts, "findings": found.findings, "gaps": found.gaps} | {
        shift.name: True for shift in found.outcome
    }
    other = [name for name in other_parts(before, after) if not told.get(name)]
    old, new = (run.report and run.report.markdown for run in (recording.run, player.run))
    other += ["report"] * (old != new)
    same = found.same and not (other or player.unrecorded)
    return msgspec.structs.replace(found, same=same, other=tuple(other), unrecorded=tuple(sorted(player.unrecorded)))


def _message(handler: CodeJob) -> JobMessage:
    run, job = handler.run, handler.job
    return JobMessage(
        task=run.task_id,
        run=run.opened.run,
        job=job.id,
        role=job.role,
        kind=job.kind or "code",
        attempt=1,
        timeout_seconds=handler.timeout_seconds,
        sent_at=time.time(),
        reply="results.0",
        input=msgspec.Raw(msgspec.json.encode(handler.input())),
    )
