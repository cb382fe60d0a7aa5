"""Sends several units to the extractor or the verifier as one job.

The input is that of the first unit, with the others under `more`. So a worker that knows nothing of batches answers
for the first, and the rest are sent singly. So are all those of a batch that fails.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import msgspec
from msgspec.structs import replace

from swarm.coordinator import events as ev
from swarm.coordinator.jobs import Job, batch
from swarm.coordinator.library import Library
from swarm.coordinator.playbook import CodeJob, Output
from swarm.protocol import decode
from swarm.state.failure import Failure

MAX_CHARACTERS = 30_000  # Of a batch's units, so that a long table is still shared among workers.


class _More(msgspec.Struct):
    more: list[msgspec.Raw] = []


def batched(jobs: Iterable[Job], library: Library, most: int) -> Iterator[Job]:
    """Each batch has the id of its first job. One that looks for a field goes alone."""
    group, size = list[Job](), 0
    for job in jobs:
        length = len(library.unit(job.about).text)
        if group and (len(group) == most or size + length > MAX_CHARACTERS or job.focus or group[-1].focus):
            yield batch(group[0].id, group)
            group, size = [], 0
        group.append(job)
        size += length
    if group:
        yield batch(group[0].id, group)


@dataclass(frozen=True)
class Batch(CodeJob):
    single: type[CodeJob]

    @property
    def retries(self) -> int:
        return 0

    def input(self) -> msgspec.Struct:
        first, *more = (handler.input() for handler in self._handlers())
        return replace(first, more=tuple(more))

    def on_output(self, output: Output, at: str) -> list[ev.Verdict]:
        outputs = [output.data, *map(bytes, decode(output.data, _More).more)]
        verdicts, following, seen = list[ev.Verdict](), list[Job](), set[str]()
        for handler, data in zip(self._handlers(), outputs, strict=False):
            for verdict in handler.on_output(Output(output.by, data), at):
                if isinstance(verdict, ev.JobsQueued):
                    following += verdict.jobs
                elif isinstance(verdict, ev.UnitJudged):
                    new = {sighting.fact for sighting in verdict.sightings} - self.run.store.known - seen
                    seen |= new
                    verdicts.append(replace(verdict, new_facts=len(new)))
                else:
                    verdicts.append(verdict)
        jobs = (*([batch(following[0].id, following)] if following else ()), *self._singly()[len(outputs) :])
        return [*verdicts, ev.JobsQueued(jobs=jobs, first=True)] if jobs else verdicts

    def on_failure(self, failure: Failure, at: str) -> list[ev.Verdict]:
        return [ev.JobsQueued(jobs=tuple(self._singly()), first=True)]

    def _handlers(self) -> list[CodeJob]:
        return [self.single(self.run, self.library, piece) for piece in self.job.pieces]

    def _singly(self) -> list[Job]:
        return [replace(piece, id=f"{self.job.id}-{number}") for number, piece in enumerate(self.job.pieces, 1)]
