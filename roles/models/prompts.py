"""`Ask`, a role's request to a model, and the rendering of its prompt template and JSON schema."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import TYPE_CHECKING, Any

import msgspec
from msgspec.structs import astuple

from swarm.config.models import Language
from swarm.config.prompts import Prompt
from swarm.state.calls import Function
from swarm.state.lang import entries
from swarm.state.precompiled import compiled

if TYPE_CHECKING:
    from jinja2 import Template

_FENCE = compiled(r"<(?=\s*/?\s*data\b)|<(?=\|)", re.IGNORECASE)  # Also a chat template's own <|tokens|>.
_MAX_CHOICES = 8


class BadPrompt(Exception):
    pass


class Ask(msgspec.Struct, frozen=True, kw_only=True):
    prompt: str  # The name of a bundled prompt, which config may swap.
    language: Language
    variables: Mapping[str, object]
    reply: type[msgspec.Struct]  # What the reply is decoded into.
    # A narrower type to hold the model to, such as one with enums. A reply that breaks only this one still decodes,
    # so that a single bad item is judged by itself. It may be given as its `wire_schema`.
    wire: type[msgspec.Struct] | dict[str, Any] | None = None
    max_output_tokens: int | None = None  # If it needs less than the role's cap.
    tools: tuple[Function, ...] = ()  # With any, the model replies by calling them.

    @property
    def schema(self) -> dict[str, Any]:
        return self.wire if isinstance(self.wire, dict) else wire_schema(self.wire or self.reply)


def render(ask: Ask, prompt: Prompt, complaint: str = "", shape: dict[str, Any] | None = None) -> tuple[str, str]:
    """The system and user messages. `complaint` says what was wrong with an earlier reply.

    `shape` is the reply's schema, for a server that will not hold the model to it. Unless it comes before the
    data, and a last word after, a small model copies the data back.
    """
    try:
        identity, contract, output, data = (_filled(t, ask.variables).strip() for t in astuple(prompt))
    except Exception as error:  # A template is the user's code.
        raise BadPrompt(f"A template for the prompt {ask.prompt} failed: {error}.") from error
    said = entries(ask.language, "asking")
    user = f"<data>\n{_FENCE.sub('‹', data)}\n</data>"
    if shape:
        user = said["shape"].format(msgspec.json.encode(_blank(shape)).decode(), user)
    if complaint:
        user += "\n\n" + said["again_with_tools" if ask.tools else "again"].format(complaint)
    return f"{identity}\n\n{contract}\n{said['guard']}\n\n{output}", user


def without_complaint(user: str) -> str:
    data, fence, rest = user.partition("</data>")
    return data + fence + rest.partition("\n\n")[0]


def _filled(text: str, variables: Mapping[str, object]) -> str:
    return template(text).render(variables) if "{" in text or "\r" in text else text


def _blank(schema: dict[str, Any]) -> object:
    if "properties" in schema:
        return {name: _blank(inner) for name, inner in schema["properties"].items()}
    if 0 < len(choices := schema.get("enum", ())) <= _MAX_CHOICES:
        return "|".join(filter(None, choices))
    return [_blank(schema["items"])] if "items" in schema else "..."


@lru_cache(maxsize=256)
def template(text: str) -> "Template":
    from jinja2 import StrictUndefined, Template

    made: Template = Template(text, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    made.globals = dict(made.globals)  # Every rendering copies them, which is slow from a ChainMap.
    return made


@lru_cache(maxsize=128)
def wire_schema(kind: type[msgspec.Struct]) -> dict[str, Any]:
    """The subset of JSON Schema that every provider enforces: no references, closed objects, all fields required.

    Callers share the result, so none may change it.
    """
    root = msgspec.json.schema(kind)

    def inlined(node: dict[str, Any]) -> dict[str, Any]:
        if reference := node.get("$ref"):
            return inlined(root["$defs"][reference.rpartition("/")[2]])
        kept = {key: value for key, value in node.items() if key not in ("title", "default", "description")}
        if "enum" in kept:
            kept["type"] = "string"
        if "items" in kept:
            kept["items"] = inlined(kept["items"])
        if "anyOf" in kept:
            kept["anyOf"] = [inlined(choice) for choice in kept["anyOf"]]
        if "properties" in kept:
            kept["properties"] = {name: inlined(value) for name, value in kept["properties"].items()}
            kept |= {"required": list(kept["properties"]), "additionalProperties": False}
        return kept

    return inlined(root)
