"""The exceptions of the Python API. An unreadable source raises none: the result names it."""

import sys
from importlib.util import find_spec


class SwarmError(Exception):
    """The store or the fleet could not be used."""


class UsageError(SwarmError):
    """An argument or a setting is wrong, or names no task."""


def check_platform() -> None:
    """The store and the workers rest on POSIX locks and signals."""
    if sys.platform == "win32" or not find_spec("fcntl"):
        raise UsageError("factswarm does not run on Windows. Use WSL, or open a `swarm serve` that runs on a server.")
