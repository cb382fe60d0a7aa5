"""Logging for coordinators and workers. If the sink blocks or breaks, lines are dropped and work goes on."""

import json
import logging
import os
import queue
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime

from swarm.config.settings import Logging
from swarm.protocol import trace_of

BACKLOG = 10_000


def about(task: str, run: str | None = None, job: str | None = None) -> dict[str, str | None]:
    """The `extra` of a line."""
    return {"task": task, "job": job, "trace": run and trace_of(task, run)}


class _Json(logging.Formatter):
    def __init__(self, process: str) -> None:
        super().__init__()
        self._process = process

    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "process": self._process,
            "message": record.getMessage(),
            **{name: getattr(record, name, None) for name in ("task", "job", "trace")},
            "exception": record.exc_info and self.formatException(record.exc_info),
        }
        return json.dumps({name: value for name, value in line.items() if value})


class _Handler(logging.Handler):
    """It writes to the descriptor from a thread, so that it holds no lock that the process needs in order to exit."""

    def __init__(self) -> None:
        super().__init__()
        self.lines: queue.Queue[str | None] = queue.Queue(BACKLOG)
        self.writer = threading.Thread(target=self._write, daemon=True)

    def emit(self, record: logging.LogRecord) -> None:
        with suppress(Exception):
            self.lines.put_nowait(self.format(record))

    def _write(self) -> None:
        for line in iter(self.lines.get, None):
            with suppress(OSError):
                os.write(2, f"{line}\n".encode(errors="replace"))


@contextmanager
def process_log(process: str, settings: Logging) -> Iterator[None]:
    is_text = settings.format == "text" or (settings.format is None and sys.stderr and sys.stderr.isatty())
    handler = _Handler()
    handler.setFormatter(
        logging.Formatter(f"%(asctime)s %(levelname)s {process}: %(message)s") if is_text else _Json(process)
    )
    handler.writer.start()
    logging.getLogger().addHandler(handler)
    logging.getLogger("swarm").setLevel(settings.level.upper())  # Only ours: an SDK's debug lines quote its requests.
    try:
        yield
    finally:
        logging.getLogger().removeHandler(handler)
        with suppress(queue.Full):
            handler.lines.put_nowait(None)
        handler.writer.join(1)
