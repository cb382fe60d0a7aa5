"""Anthropic's messages. It has no JSON mode, so `structured: json` leaves the shape to the prompt."""

from typing import TYPE_CHECKING, Any

from swarm.roles.models.wire import Answer, at, text_of, usage
from swarm.state.calls import Fault, Request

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

        sdk = anthropic.AsyncAnthropic(
            api_key=key, base_url=base_url, max_retries=0, timeout=http.timeout, http_client=http, open_telemetry=False
        )
        # The SDK imports these on first use, which must not be in the event loop.
        self._messages, self._models = sdk.messages.with_raw_response, sdk.models.with_raw_response
        self._without_bounds = anthropic.transform_schema  # The API rejects a schema that bounds a list or a number.

    async def send(self, request: Request) -> bytes:
        output: dict[str, Any] = {} if request.effort is None else {"effort": request.effort}
        if request.structured == "schema":
            output["format"] = {"type": "json_schema", "schema": self._without_bounds(request.reply_schema)}
        options: dict[str, Any] = {"output_config": output} if output else {}
        if request.temperature is not None:  # The SDK has dropped it, but older models and other servers take it.
            options["extra_body"] = {"temperature": request.temperature}
        response = await self._messages.create(
            model=request.model.partition(":")[2],
            system=request.system,
            messages=[{"role": "user", "content": request.user}],
            max_tokens=request.max_output_tokens,
            **options,
        )
        return bytes(await response.http_response.aread())

    async def list_models(self) -> bytes:
        return await (await self._models.list(limit=1000)).http_response.aread()

    @staticmethod
    def read(body: object) -> Answer:
        text = text_of(body["content"]) if isinstance(body, dict) and "content" in body else None
        cached = [at(body, "usage", f"cache_{kind}_input_tokens") or 0 for kind in ("read", "creation")]
        tokens = usage([at(body, "usage", "input_tokens"), *cached], at(body, "usage", "output_tokens"), text)
        return Answer(text, tokens, _STOPS.get(str(at(body, "stop_reason"))))
