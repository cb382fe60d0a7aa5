"""The prompt, reply and transcript of one researcher turn."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

import msgspec

from swarm.config.models import Language
from swarm.roles.models.prompts import Ask
from swarm.roles.models.replies import parse
from swarm.state.calls import BadReply, Function, Reply
from swarm.state.research import ToolRequest, TranscriptEntry, Turn
from swarm.state.tools import ToolSpec, object_schema

FINISH = "finish"
MAX_CITED = 12
FOLDED_CHARACTERS = 400  # Of one turn, once it is folded.
_TEXT = {"type": "string"}
_EVIDENCE = {"type": "array", "items": _TEXT, "maxItems": MAX_CITED}


_FINISH = Function(
    name=FINISH,
    description='Give your answer, with the ids of the excerpts that show it. Give "" if you found none.',
    parameters=object_schema(answer=_TEXT, evidence=_EVIDENCE),
)


def ask(
    variables: Mapping[str, object], tools: Sequence[ToolSpec], most_calls: int, language: Language, *, native: bool
) -> Ask:
    call = object_schema(tool={"type": "string", "enum": [tool.name for tool in tools]}, arguments=_TEXT)
    calls = {"calls": {"type": "array", "items": call, "maxItems": most_calls}} if tools else {}
    functions = (Function(name=t.name, description=t.description, parameters=t.input_schema) for t in tools)
    shown = [f"{t.name} {msgspec.json.encode(t.input_schema).decode()}: {t.description}" for t in tools]
    return Ask(
        prompt="turn",
        language=language,
        variables={**variables, "tools": shown, "most_calls": most_calls, "native": native},
        reply=Turn,
        wire=object_schema(note=_TEXT, **calls, answer=_TEXT, evidence=_EVIDENCE),
        tools=(*functions, _FINISH) if native else (),
    )


def read(reply: Reply) -> Turn:
    """From native calls or from JSON text. Raises BadReply."""
    if not reply.calls:
        return parse(reply.text, Turn)
    if wishes := tuple(ToolRequest(call.name, call.arguments) for call in reply.calls if call.name != FINISH):
        return Turn(note=reply.text, calls=wishes)  # An answer beside them cannot rest on their results.
    return parse(reply.calls[0].arguments, Turn)


def arguments_of(wish: ToolRequest, tool: ToolSpec | None) -> dict[str, Any] | None:
    """None if they are no JSON object. A small model gives the bare value to a tool that reads just one."""
    if isinstance(wish.arguments, dict):
        return wish.arguments
    with suppress(BadReply):
        return parse(wish.arguments.strip() or "{}", dict[str, Any])
    if tool and tool.permission == "read" and "{" not in wish.arguments:
        match tool.input_schema.get("required"):
            case [str(name)]:
                return {name: wish.arguments}
    return None


def transcript(entries: Sequence[TranscriptEntry], most: int) -> list[str]:
    """At most so many characters. Old turns are folded first, then left out, and last the newest is thinned."""
    turns = [_lines(number, entry) for number, entry in enumerate(entries)]

    def size() -> int:
        return sum(len(line) + 1 for lines in turns for line in lines)

    for number, entry in enumerate(entries[:-1]):
        if size() > most:
            turns[number] = _fitting(_lines(number, entry, 2), FOLDED_CHARACTERS)
    for number in range(len(entries) - 1):
        if size() > most:
            turns[number] = []
    for depth in (4, 2):
        if entries and size() > most:
            turns[-1] = _lines(len(entries) - 1, entries[-1], depth)
    return _fitting([line for lines in turns for line in lines], most)


def _lines(number: int, entry: TranscriptEntry, depth: int | None = None) -> list[str]:
    head = [f"Turn {number}. {entry.note}".rstrip()] if number else []
    return head + [line for result in entry.results for line in result[:depth]]


def _fitting(lines: Sequence[str], most: int) -> list[str]:
    """Whole lines only, since half of one may end inside a number."""
    kept = []
    for line in lines:
        if len(line) < most:
            kept.append(line)
            most -= len(line) + 1
    return kept
