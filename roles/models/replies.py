"""Parses a model's reply into a struct, and repairs slightly broken JSON."""

import re
from contextlib import suppress
from typing import TypeVar

import msgspec

from swarm.state.calls import BadReply
from swarm.state.precompiled import compiled

T = TypeVar("T")
MAX_REPAIRED = 50_000  # Characters. Repair takes far longer than decoding.
_THINKING = compiled(r"\A.*</think(?:ing)?>", re.DOTALL)


def parse(text: str, kind: type[T]) -> T:
    with suppress(msgspec.DecodeError, UnicodeError, RecursionError):
        return msgspec.json.decode(text, type=kind, strict=False)
    # Whatever follows the last closing brace goes too, so that a half-written item is not repaired into a whole one.
    answer = _THINKING.sub("", text)
    body = answer[answer.find("{") : answer.rfind("}") + 1] if "{" in answer else ""
    if not body or answer.lstrip().startswith("<think"):
        raise BadReply("it holds no complete JSON object")
    try:
        try:
            return msgspec.json.decode(body, type=kind, strict=False)
        except msgspec.ValidationError:
            raise
        except msgspec.DecodeError:
            if len(body) > MAX_REPAIRED:
                raise
            from json_repair import repair_json

            return msgspec.json.decode(repair_json(body, ensure_ascii=False), type=kind, strict=False)
    except (ValueError, msgspec.DecodeError, RecursionError) as error:
        raise BadReply(str(error)[:200]) from error
