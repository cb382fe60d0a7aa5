"""A pool of child processes, started on first use and replaced when they die or time out.

anyio's own process pool would import the user's main script again in every child, so `swarm.run` would need a
`__main__` guard around it.
"""

import asyncio
import os
import signal
import sys
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

import anyio
import msgspec
from anyio.abc import Process
from anyio.streams.buffered import BufferedByteReceiveStream

from swarm.state.failure import Failure
from swarm.worker.child import HEADER, ChildReply, ChildRequest, answer, frame
from swarm.worker.pulse import until_frozen

SMALL_BYTES = 64_000
SPARING_SECONDS = 1.5


class Shortcut:
    """Does small jobs in this process, until they have cost as much as child processes would to start."""

    def __init__(self) -> None:
        self._left = SPARING_SECONDS

    def run(self, call: ChildRequest) -> ChildReply | None:
        """None if it is a child's to do, and then so is every later one."""
        if not call.is_plain or len(call.input) + 8 * len(call.source) > SMALL_BYTES or self._left <= 0:
            self._left = 0
            return None
        started = time.process_time()
        reply = answer(call)
        self._left -= time.process_time() - started
        return reply


class Child:
    def __init__(self, shortcut: Shortcut | None = None) -> None:
        self._shortcut = shortcut
        self._process: Process | None = None
        self._pulse = -1  # The descriptor on which it answers pings.
        self._was_frozen = False

    async def run(self, call: ChildRequest) -> ChildReply:
        if self._shortcut and (reply := self._shortcut.run(call)):
            return reply
        try:
            with anyio.fail_after(call.timeout_seconds):
                return await self._exchange(call)
        except TimeoutError:
            await self.stop()
            message = f"The {call.role} took over {call.timeout_seconds:g} s; raise roles.{call.role}.timeout_seconds."
            return ChildReply(failure=Failure(code="timeout", message=message, retry=True))
        except (anyio.IncompleteRead, anyio.BrokenResourceError, OSError):
            status = await self.stop()
            ending = "was frozen, and was replaced" if self._was_frozen else f"crashed with exit status {status}"
            message = f"The {call.role}'s process {ending}."
            return ChildReply(failure=Failure(code="crashed", message=message, retry=True))
        except BaseException:
            await self.stop()  # Or its answer would be taken for that of the next job.
            raise

    async def stop(self) -> int | None:
        process, self._process = self._process, None
        if process is None:
            return None
        os.close(self._pulse)
        with anyio.CancelScope(shield=True):
            with suppress(ProcessLookupError):
                if process.returncode is None:
                    os.kill(process.pid, signal.SIGKILL)  # Process.kill() would reap it behind asyncio's back.
            with suppress(anyio.BrokenResourceError, OSError):
                await process.aclose()
        return process.returncode

    async def _exchange(self, call: ChildRequest) -> ChildReply:
        if self._process is None or self._process.returncode is not None:
            await self.stop()
            with anyio.CancelScope(shield=True):
                await self._start()
        assert self._process and self._process.stdin and self._process.stdout
        self._was_frozen = False
        watch = asyncio.create_task(self._kill_if_frozen(self._process))  # A task group would wrap the errors.
        try:
            await self._process.stdin.send(frame(call))  # type: ignore[arg-type]
            answers = BufferedByteReceiveStream(self._process.stdout)
            (length,) = HEADER.unpack(await answers.receive_exactly(HEADER.size))
            return msgspec.msgpack.decode(await answers.receive_exactly(length), type=ChildReply)
        finally:
            watch.cancel()

    async def _start(self) -> None:
        pulse, theirs = os.pipe()
        try:
            self._process = await anyio.open_process(
                [sys.executable, "-P", "-m", "swarm.worker.child", str(theirs)],
                env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
                stderr=None,
                pass_fds=[theirs],
                start_new_session=True,  # Ctrl-C is for the parent, which then stops its children.
            )
            self._pulse = os.dup(pulse)
            os.set_blocking(self._pulse, False)
        finally:
            os.close(pulse)
            os.close(theirs)

    async def _kill_if_frozen(self, process: Process) -> None:
        await until_frozen(process.pid, self._pulse)
        self._was_frozen = True
        with suppress(ProcessLookupError):
            os.kill(process.pid, signal.SIGKILL)


class Pool:
    def __init__(self, size: int, shortcut: Shortcut | None = None) -> None:
        self._children = [Child(shortcut) for _ in range(size)]
        self._idle = list(self._children)
        self._free = anyio.Semaphore(size)

    @property
    def is_idle(self) -> bool:
        return len(self._idle) == len(self._children)

    @asynccontextmanager
    async def child(self) -> AsyncIterator[Child]:
        async with self._free:
            child = self._idle.pop()
            try:
                yield child
            finally:
                self._idle.append(child)

    async def aclose(self) -> None:
        for child in self._children:
            await child.stop()
