"""Silences libraries that log every request, or URLs and queries that may hold secrets."""

import logging


def quieten(logger: str, level: int) -> None:
    """Unless the program that hosts us has chosen a level for it."""
    if (log := logging.getLogger(logger)).level == logging.NOTSET:
        log.setLevel(level)
