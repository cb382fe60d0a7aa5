"""The child process that runs roles, and the frames that it exchanges with its parent."""

import faulthandler
import gc
import os
import pkgutil
import struct
import sys
import traceback
from pathlib import PurePath

import msgspec

from swarm.state import precompiled
from swarm.state.failure import Failure, JobError
from swarm.worker.pulse import answer_pings

HEADER = struct.Struct(">Q")  # The length of the MessagePack that follows.
GRACE_SECONDS = 5.0
_ENCODER = msgspec.msgpack.Encoder()


class ChildRequest(msgspec.Struct, frozen=True, kw_only=True):
    entry: str  # "module:function". It takes `work`, `input` and `source`, and returns JSON.
    role: str
    work: str
    input: bytes
    source: bytes  # The file, for a reader.
    timeout_seconds: float
    is_plain: bool = False  # It runs only the swarm's own Python, and no parser of a binary format.


class ChildReply(msgspec.Struct, frozen=True, kw_only=True):
    output: bytes = b""
    failure: Failure | None = None


def frame(message: ChildRequest | ChildReply) -> bytearray:
    _ENCODER.encode_into(message, data := bytearray(HEADER.size), HEADER.size)  # It may be too large to copy.
    HEADER.pack_into(data, 0, len(data) - HEADER.size)
    return data


def answer(call: ChildRequest) -> ChildReply:
    try:
        return ChildReply(output=pkgutil.resolve_name(call.entry)(call.work, call.input, call.source))
    except JobError as error:
        return ChildReply(failure=error.failure)
    except Exception as error:
        raised = traceback.extract_tb(error.__traceback__)[-1]
        where = f"{PurePath(raised.filename).name}, line {raised.lineno}"
        message = f"The {call.role} failed with {type(error).__name__}: {str(error)[:300]} ({where})"
        return ChildReply(failure=Failure(code="crashed", message=message, retry=True))


def main() -> None:
    answer_pings(int(sys.argv[1]))
    gc.set_threshold(200_000, 20, 100)
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # Whatever a library prints must not land among the frames.
    with open(os.devnull, "w") as nowhere:  # noqa: PTH123
        while len(header := sys.stdin.buffer.read(HEADER.size)) == HEADER.size:
            call = msgspec.msgpack.decode(sys.stdin.buffer.read(*HEADER.unpack(header)), type=ChildRequest)
            # The parent enforces the timeout. This ends a hung child whose parent was killed.
            faulthandler.dump_traceback_later(call.timeout_seconds + GRACE_SECONDS, file=nowhere, exit=True)
            answers.write(frame(answer(call)))
            answers.flush()
            precompiled.keep()  # This process ends by being killed.
            faulthandler.cancel_dump_traceback_later()


if __name__ == "__main__":
    try:
        main()
    except (BrokenPipeError, msgspec.DecodeError):
        os._exit(1)  # The parent died in the middle of a frame.
