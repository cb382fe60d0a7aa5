"""The exceptions of the Python API. An unreadable source raises none: the result names it."""


class SwarmError(Exception):
    """The store or the fleet could not be used."""


class UsageError(SwarmError):
    """An argument or a setting is wrong, or names no task."""
