"""A scenario that keeps its log as the shell would, and a replay of it in this process."""

import anyio
import msgspec
from msgspec.structs import replace

from swarm.bus.ports import sha256
from swarm.coordinator import call_lifecycle
from swarm.coordinator.events import TaskReopened
from swarm.coordinator.state_machine import Retry, Tick
from swarm.history.replay.offline import compared
from swarm.history.replay.player import Player
from swarm.history.replay.recording import Recording
from swarm.playbooks import outcome
from swarm.runtime.task_log import LogEntry
from swarm.state.failure import JobError
from tests.coordinator.scenario import Scenario, remembered
from tests.playbooks.research.world import World


class Taping:
    def __init__(self, *args, **options):
        super().__init__(*args, **options)
        self.entries, self._texts = [LogEntry(1, self.log[0].at, 0.0, list(self.log), {})], {}

    def tell(self, message, after=0.0):
        if isinstance(message, Retry):
            self.log.append(reopened := TaskReopened(settings=message.settings, at=self.spent))
            self._keep([reopened])
            self.restart(len(self.log))
            message = Tick()
        return self._keep(super().tell(message, after) + super().tell(Tick()))

    def _keep(self, events):
        if events:
            self.entries.append(LogEntry(len(self.entries) + 1, self.time_of_day(), self.spent, events, self._texts))
            self._texts = {}
        return events

    def _step(self, message):
        if isinstance(message, call_lifecycle.Offer):
            message = call_lifecycle.Offer(message.job, message.request, self._named(message.request))
        elif isinstance(message, call_lifecycle.Answered):
            message = call_lifecycle.Answered(message.job, message.attempt, message.reply, self._named(message.reply))
        return super()._step(message)

    def _named(self, text):
        data = msgspec.json.encode(text)
        self._texts[sha256(data)] = msgspec.Raw(data)
        return sha256(data)

    async def get(self, _, digest):
        return self.blobs[digest]

    def replay(self, perform=remembered, **sections):
        """The differences, and the result. `perform` stands for today's code."""

        async def work(handler):
            job, payload = handler.job, msgspec.json.encode(handler.input())
            wanted, source = msgspec.json.decode(payload), b""
            if job.role == "reader":
                source = self.blobs[wanted["blob"]] if wanted["blob"] else wanted["text"].encode()
            elif job.kind == "search":
                source = self.documents(payload)
            try:
                output = perform(job.kind or job.role, payload, source)
            except JobError as error:
                return error.failure
            self.blobs[sha256(output)] = output
            return sha256(output)

        recording = Recording.of("t", self.entries)
        player = Player(recording, self, work, lambda settings: replace(settings, **sections))
        anyio.run(player.play)
        result = outcome.result(player.run)
        return compared(recording, outcome.result(self.run), player, result), result


class TapedAudit(Taping, Scenario):
    pass


class TapedWorld(Taping, World):
    pass
