"""The Chat Completions API, which most servers offer. `responses_api` has the one that OpenAI itself prefers."""

from typing import TYPE_CHECKING, Any

from swarm.roles.models import responses_api
from swarm.roles.models.api_common import ApiReply, Wire, at, calls_of, get, post, text_of, usage
from swarm.state.calls import Fault, Request, offered

if TYPE_CHECKING:
    import httpx2

_STOPS = {
    "length": Fault.TRUNCATED,
    "model_length": Fault.TRUNCATED,
    "content_filter": Fault.REFUSAL,
    # The server gave up halfway. Such text must not be repaired into a reply.
    "error": Fault.SERVER_ERROR,
    "abort": Fault.SERVER_ERROR,
    "insufficient_system_resource": Fault.SERVER_ERROR,
}


class OpenAi:
    def __init__(self, base_url: str, key: str, http: "httpx2.AsyncClient") -> None:
        import openai

        self._sdk = openai.AsyncOpenAI(
            api_key=key, base_url=base_url, max_retries=0, timeout=http.timeout, http_client=http
        )
        self._url = base_url.rstrip("/")

    async def send(self, request: Request, wire: Wire) -> bytes:
        if wire.responses:
            return await post(self._sdk, f"{self._url}/responses", {**wire.more, **responses_api.body_of(request)})
        schema = {"name": "reply", "strict": True, "schema": request.reply_schema}
        formats = {"schema": {"type": "json_schema", "json_schema": schema}, "json": {"type": "json_object"}}
        options: dict[str, Any] = {
            request.cap_field or "max_tokens": request.max_output_tokens,
            "response_format": None if request.tools else formats.get(request.structured),
            "tools": [{"type": "function", "function": offered(tool)} for tool in request.tools] or None,
            "tool_choice": "auto" if request.tools else None,
            "temperature": request.temperature,
            "reasoning_effort": request.effort,
        }
        body = {
            "model": request.model.partition(":")[2],
            "messages": [{"role": "system", "content": request.system}, {"role": "user", "content": request.user}],
        } | {name: value for name, value in options.items() if value is not None}
        return await post(self._sdk, f"{self._url}/chat/completions", {**wire.more, **body})

    async def list_models(self) -> bytes:
        return await get(self._sdk, "/models")

    @staticmethod
    def read(body: object) -> ApiReply:
        if isinstance(at(body, "output"), list):
            return responses_api.read(body)
        choice = at(body, "choices", 0)
        message = at(choice, "message")
        text = text_of(message.get("content")) if isinstance(message, dict) else None
        listed = at(message, "tool_calls")
        functions = [at(call, "function") for call in listed] if isinstance(listed, list) else []
        calls = calls_of((at(function, "name"), at(function, "arguments")) for function in functions)
        has_written = bool(text or calls)
        tokens = usage([at(body, "usage", "prompt_tokens")], at(body, "usage", "completion_tokens"), has_written)
        if tokens and type(total := at(body, "usage", "total_tokens")) is int and total > tokens.total:
            tokens = usage([tokens.input], total - tokens.input, has_written)  # Some count reasoning only there.
        fault = Fault.REFUSAL if at(message, "refusal") else _STOPS.get(str(at(choice, "finish_reason")))
        thoughts = at(message, "reasoning_content"), at(message, "reasoning")
        has_thought = any((*thoughts, at(body, "usage", "completion_tokens_details", "reasoning_tokens")))
        return ApiReply(text, tokens, fault, calls, has_thought)
