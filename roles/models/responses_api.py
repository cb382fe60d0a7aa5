"""The bodies of OpenAI's Responses API, the only one on which its larger models take tools."""

from typing import Any

from swarm.roles.models.api_common import ApiReply, at, calls_of, text_of, usage
from swarm.state.calls import Fault, Request, offered

_STOPS = {"max_output_tokens": Fault.TRUNCATED, "content_filter": Fault.REFUSAL}


def body_of(request: Request) -> dict[str, Any]:
    formats = {
        "schema": {"type": "json_schema", "name": "reply", "strict": True, "schema": request.reply_schema},
        "json": {"type": "json_object"},
    }
    shape = None if request.tools else formats.get(request.structured)
    body = {
        "model": request.model.partition(":")[2],
        "input": [{"role": "system", "content": request.system}, {"role": "user", "content": request.user}],
        "max_output_tokens": request.max_output_tokens,
        "store": False,  # Or the provider keeps the user's text.
        "text": shape and {"format": shape},
        "tools": [{"type": "function", "strict": False, **offered(tool)} for tool in request.tools] or None,
        "temperature": request.temperature,
        "reasoning": request.effort and {"effort": request.effort},
    }
    return {name: value for name, value in body.items() if value is not None}


def read(body: object) -> ApiReply:
    items = at(body, "output")
    contents = (at(item, "content") for item in items if at(item, "type") == "message")
    parts = [part for content in contents if isinstance(content, list) for part in content]
    text = text_of([{"text": at(part, "text")} for part in parts if at(part, "type") == "output_text"])
    calls = calls_of((at(item, "name"), at(item, "arguments")) for item in items if at(item, "type") == "function_call")
    tokens = usage([at(body, "usage", "input_tokens")], at(body, "usage", "output_tokens"), bool(text or calls))
    fault = _STOPS.get(str(at(body, "incomplete_details", "reason")))
    if any(at(part, "type") == "refusal" for part in parts):
        fault = Fault.REFUSAL
    elif not fault and at(body, "status") not in ("completed", None):
        fault = Fault.SERVER_ERROR
    has_thought = any(at(item, "type") == "reasoning" for item in items)
    has_thought |= bool(at(body, "usage", "output_tokens_details", "reasoning_tokens"))
    return ApiReply(text, tokens, fault, calls, has_thought)
