"""An in-memory cache of the results of read-only tools."""

import time
from collections import OrderedDict

import msgspec

from swarm.state.tools import ToolOutput

Result = tuple[ToolOutput, bytes]
MAX_BYTES = 32 * 2**20
_OVERHEAD_BYTES = 1000  # So that small results are bounded in number too.


class ResultCache:
    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._entries: OrderedDict[bytes, tuple[float, int, Result]] = OrderedDict()  # Oldest first.
        self._bytes = 0
        self._cleared_at = 0.0

    def get(self, key: bytes) -> Result | None:
        if key not in self._entries:
            return None
        asked_at, _, (output, content) = self._entries[key]
        age = time.time() - asked_at  # A monotonic clock stands still while a laptop sleeps.
        return (msgspec.structs.replace(output, age_seconds=age), content) if 0 <= age < self._seconds else None

    def put(self, key: bytes, result: Result, asked_at: float) -> None:
        """A result that was asked for before the last `clear` may be stale already."""
        self._drop(key)
        size = len(key) + len(msgspec.json.encode(result[0])) + len(result[1]) + _OVERHEAD_BYTES
        if result[0].is_error or not self._seconds or asked_at <= self._cleared_at or size > MAX_BYTES / 2:
            return
        self._entries[key] = asked_at, size, result
        self._bytes += size
        while self._bytes > MAX_BYTES:
            self._drop(next(iter(self._entries)))

    def clear(self) -> None:
        self._entries.clear()
        self._bytes, self._cleared_at = 0, time.time()

    def _drop(self, key: bytes) -> None:
        if entry := self._entries.pop(key, None):
            self._bytes -= entry[1]
