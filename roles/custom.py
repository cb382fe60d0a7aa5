"""Custom roles: a prompt with output fields, or a Python function. Both propose statements."""

import pkgutil
from functools import lru_cache
from typing import Annotated, Any, Literal

import msgspec

from swarm.config.models import Role
from swarm.roles.models.prompts import Ask
from swarm.roles.models.quotes import Quoted, QuotedOnWire
from swarm.state.failure import JobError
from swarm.state.passage import Passage
from swarm.state.statements import Proposal

MAX_PROPOSALS = 20  # For one passage.
MAX_ASKED = 6  # Of a model, so that they fit in the default output cap.


def ask(role: Role, passage: Passage, rejected: tuple[str, ...]) -> Ask:
    reply, wire = _reply_types(tuple((name, field.choices) for name, field in role.fields.items()))
    return Ask(
        prompt="own",
        language=passage.language,
        variables={
            "instruction": role.prompt,
            "fields": role.fields,
            "headings": passage.headings,
            "text": passage.marked({}),
            "rejected": rejected,
        },
        reply=reply,
        wire=wire,
    )


def proposals(role: Role, reply: Any) -> list[Proposal]:
    return [
        item.proposal({name: getattr(item, name) or "" for name in role.fields})
        for item in reply.statements[:MAX_PROPOSALS]
        if item.quote.strip()
    ]


def perform(entry: str, payload: bytes, _: bytes) -> bytes:
    """Run a role's function, in a worker's child process. It takes and gives plain JSON values."""
    try:
        function = pkgutil.resolve_name(entry)
    except (ImportError, AttributeError) as error:
        raise JobError("bad_entry", f"Cannot import {entry}: {error}. Install it, or set PYTHONPATH.") from error
    return msgspec.json.encode({"proposals": list(function(msgspec.json.decode(payload)) or ())})


@lru_cache(maxsize=64)
def _reply_types(fields: tuple[tuple[str, tuple[str, ...]], ...]) -> tuple[type[msgspec.Struct], type[msgspec.Struct]]:
    loose: list[Any] = [(name, str | None, None) for name, _ in fields]
    strict: list[Any] = [(name, Literal[*choices, ""] if choices else str) for name, choices in fields]
    return (
        _list_of(None, msgspec.defstruct("Item", loose, bases=(Quoted,), frozen=True)),
        _list_of(MAX_ASKED, msgspec.defstruct("Item", strict, bases=(QuotedOnWire,), frozen=True)),
    )


def _list_of(most: int | None, item: Any) -> type[msgspec.Struct]:
    return msgspec.defstruct("Statements", [("statements", Annotated[list[item], msgspec.Meta(max_length=most)])])
