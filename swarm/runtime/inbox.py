"""The queue of messages for a task's runner. It survives a restart of the runner."""

import time

import anyio
from msgspec import Struct

from swarm.bus.ports import TOUCH_SECONDS, Delivery
from swarm.protocol import Control, ResultMessage


class InboxMessage(Struct, frozen=True):
    content: ResultMessage | Control
    delivery: Delivery | None = None


class Inbox:
    def __init__(self) -> None:
        self.letters: list[InboxMessage] = []
        self.heartbeats: dict[str, float] = {}  # When each job last sent one.
        self._arrived = anyio.Event()

    def post(self, letter: InboxMessage) -> None:
        self.letters.append(letter)
        self.wake()

    def wake(self) -> None:
        self._arrived.set()

    async def wait(self, seconds: float) -> None:
        if not self.letters:
            with anyio.move_on_after(seconds):
                await self._arrived.wait()
        self._arrived = anyio.Event()

    async def acknowledge(self, count: int) -> None:
        handled, self.letters = self.letters[:count], self.letters[count:]
        for letter in handled:
            if letter.delivery:
                await letter.delivery.ack()

    def retries(self) -> list[Control]:
        contents = (letter.content for letter in self.letters)
        return [content for content in contents if isinstance(content, Control) and content.action == "retry"]

    def running(self) -> set[str]:
        oldest = time.monotonic() - 3 * TOUCH_SECONDS
        self.heartbeats = {job: seen for job, seen in self.heartbeats.items() if seen > oldest}
        return set(self.heartbeats)
