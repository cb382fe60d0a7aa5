"""Writes an annotated copy in a child process."""

from collections.abc import Callable
from importlib import import_module

import msgspec

from swarm.export.annotate.messages import Copy, CopyRequest


def write(work: str, data: bytes, original: bytes) -> bytes:
    order = msgspec.msgpack.decode(data, type=CopyRequest)
    module = import_module(f"{__package__}.{order.format.rpartition('.')[2]}")
    annotate: Callable[[bytes, CopyRequest], Copy] = module.annotate
    return msgspec.msgpack.encode(annotate(original, order))
