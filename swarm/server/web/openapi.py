"""Describes the HTTP API in OpenAPI 3.1, from the table that routes it."""

import re
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field
from importlib.metadata import version
from typing import Any

import msgspec
from starlette.requests import Request
from starlette.responses import Response

from swarm.server.web.messages import Problem


@dataclass(frozen=True)
class Operation:
    method: str
    path: str
    handler: Callable[[Request], Awaitable[Response]]  # Its docstring is the summary.
    gives: type | str  # A struct, or a media type.
    takes: type | Mapping[str, Any] | None = None  # A struct, or the schema of a multipart form.
    query: Mapping[str, str] = field(default_factory=dict)  # The JSON type of each parameter.
    others: Mapping[str, tuple[str, type]] = field(default_factory=dict)  # By status.


def described(operations: Sequence[Operation]) -> dict[str, Any]:
    named = (kind for op in operations for kind in (op.gives, op.takes, *(kind for _, kind in op.others.values())))
    kinds = list(dict.fromkeys([Problem, *(kind for kind in named if isinstance(kind, type))]))
    references, schemas = msgspec.json.schema_components(kinds, ref_template="#/components/schemas/{name}")

    def content(kind: type | str | Mapping[str, Any]) -> dict[str, Any]:
        if isinstance(kind, type):
            return {"application/json": {"schema": references[kinds.index(kind)]}}
        return {kind: {}} if isinstance(kind, str) else {"multipart/form-data": {"schema": kind}}

    paths: dict[str, dict[str, Any]] = {}
    for op in operations:
        path = op.path.replace(":path}", "}")
        answers = {"200": ("Done.", op.gives), **op.others, "default": ("Why it was refused.", Problem)}
        parameters = [(name, "path", "string") for name in re.findall(r"{(\w+)}", path)]
        parameters += [(name, "query", kind) for name, kind in op.query.items()]
        paths.setdefault(path, {})[op.method.lower()] = {
            "operationId": op.handler.__name__,
            "summary": op.handler.__doc__,
            "parameters": [
                {"name": name, "in": place, "required": place == "path", "schema": {"type": kind}}
                for name, place, kind in parameters
            ],
            **({"requestBody": {"required": True, "content": content(op.takes)}} if op.takes else {}),
            "responses": {
                code: {"description": why, "content": content(kind)} for code, (why, kind) in answers.items()
            },
        }
    return {
        "openapi": "3.1.0",
        "info": {"title": "factswarm", "version": version("factswarm")},
        "paths": paths,
        "components": {"schemas": schemas, "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}}},
        "security": [{"token": []}],
    }
