"""Anthropic's Messages API. It has no JSON mode, so `structured: json` leaves the shape to the prompt."""

from typing import TYPE_CHECKING, Any

from swarm.roles.models.api_common import ApiReply, Wire, at, calls_of, get, post, text_of, usage
from swarm.state.calls import Fault, Request, offered

if TYPE_CHECKING:
    import httpx2

_STOPS = {
    "max_tokens": Fault.TRUNCATED,
    "model_context_window_exceeded": Fault.OVERFLOW,
    "refusal": Fault.REFUSAL,
    "schema_enforcement_failed": Fault.BAD_REPLY,
}


class Anthropic:
    def __init__(self, base_url: str, key: str, http: "httpx2.AsyncClient") -> None:
        import anthropic

        self._sdk = anthropic.AsyncAnthropic(
            api_key=key, base_url=base_url, max_retries=0, timeout=http.timeout, http_client=http, open_telemetry=False
        )
        self._url = f"{base_url.rstrip('/')}/v1/messages"
        self._without_bounds = anthropic.transform_schema  # The API rejects a schema that bounds a list or a number.

    async def send(self, request: Request, wire: Wire) -> bytes:
        output: dict[str, Any] = {} if request.effort is None else {"effort": request.effort}
        if request.structured == "schema" and not request.tools:
            output["format"] = {"type": "json_schema", "schema": self._without_bounds(request.reply_schema)}
        body: dict[str, Any] = {
            "model": request.model.partition(":")[2],
            "system": request.system,
            "messages": [{"role": "user", "content": request.user}],
            "max_tokens": request.max_output_tokens,
        }
        if request.tools:
            body["tools"] = [offered(tool, "input_schema") for tool in request.tools]
            body["tool_choice"] = {"type": "auto"}
        if output:
            body["output_config"] = output
        if request.temperature is not None:  # The SDK has dropped it, but older models and other servers take it.
            body["temperature"] = request.temperature
        return await post(self._sdk, self._url, {**wire.more, **body})

    async def list_models(self) -> bytes:
        return await get(self._sdk, "/v1/models?limit=1000")

    @staticmethod
    def read(body: object) -> ApiReply:
        text = text_of(body["content"]) if isinstance(body, dict) and "content" in body else None
        blocks = content if isinstance(content := at(body, "content"), list) else []
        calls = calls_of((at(use, "name"), at(use, "input")) for use in blocks if at(use, "type") == "tool_use")
        cached = [at(body, "usage", f"cache_{kind}_input_tokens") or 0 for kind in ("read", "creation")]
        inputs = [at(body, "usage", "input_tokens"), *cached]
        tokens = usage(inputs, at(body, "usage", "output_tokens"), bool(text or calls))
        has_thought = any("thinking" in str(at(block, "type")) for block in blocks)
        has_thought |= bool(at(body, "usage", "output_tokens_details", "thinking_tokens"))
        return ApiReply(text, tokens, _STOPS.get(str(at(body, "stop_reason"))), calls, has_thought)
