"""The settings of what is remembered between tasks."""

import msgspec

from swarm.config.models import Word


class Memory(msgspec.Struct, frozen=True, kw_only=True):
    namespace: Word | None = None  # With none, nothing is remembered or recalled.
