"""The libraries that roles use log URLs and queries, which may hold secrets, or a line for every request."""

import logging


def quieten(logger: str, level: int) -> None:
    """Unless the program that hosts us has chosen a level for it."""
    if (log := logging.getLogger(logger)).level == logging.NOTSET:
        log.setLevel(level)
