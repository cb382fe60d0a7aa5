"""A model provider on loopback that speaks both APIs, and keeps its own bill.

    with MockProvider(lambda call: rate_limit(1) if call.ordinal == 0 else fill(call.schema, "x")) as provider:
        swarm("run", "--model", "openai:mock", ..., env=os.environ | provider.env)

`answer` runs in the request's own thread, so it may sleep, or block: `provider.closing.wait()` lasts to the end.
It returns the reply's text, a dict or list to send as JSON text, or what one of the functions below returns.
"""

import json
import math
import socket
import threading
from contextlib import suppress
from dataclasses import dataclass, field, replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

KEY = "sk-mock-7Qw3Zr9Lp2Xv5Tn8"
APIS = ("openai", "anthropic")
_PATHS = {"/v1/chat/completions": "openai", "/v1/responses": "openai", "/v1/messages": "anthropic"}
TOOL_PREAMBLE = 675  # Tokens that are billed for hidden instructions, when there are tools.


@dataclass(frozen=True)
class Call:
    api: str
    model: str
    system: str
    user: str
    schema: dict | None
    cap: int
    body: dict
    headers: dict  # With names in lower case.
    ordinal: int  # From 0, in order of arrival.
    tools: tuple = ()  # Their names.


@dataclass(frozen=True)
class Text:
    text: str | None
    stop: str = "stop"
    calls: tuple = ()  # Names and arguments.
    thought: int = 0  # Tokens, which count against the cap.


@dataclass(frozen=True)
class Raw:
    """Any response. It is billed at the worst, for the input and the whole cap, unless its status turns it away."""

    status: int | None  # None drops the connection.
    body: object = b""  # Bytes, or something to send as JSON.
    headers: dict = field(default_factory=dict)


@dataclass(frozen=True)
class Error:
    openai: tuple  # Status, type, code, message.
    anthropic: tuple
    headers: dict = field(default_factory=dict)
    param: str | None = None

    def raw(self, api):
        status, kind, code, message = getattr(self, api)
        error = {"type": kind, "message": message}
        if api == "openai":
            return Raw(status, {"error": error | {"code": code, "param": self.param}}, self.headers)
        return Raw(status, {"type": "error", "error": error}, self.headers)


INVALID = "invalid_request_error"


def rate_limit(retry_after=None):
    return Error(
        (429, "requests", "rate_limit_exceeded", "Rate limit reached for requests per min."),
        (429, "rate_limit_error", None, "This request would exceed your rate limit."),
        {} if retry_after is None else {"Retry-After": str(retry_after)},
    )


def quota():
    return Error(
        (429, "insufficient_quota", "insufficient_quota", "You exceeded your current quota."),
        (400, INVALID, None, "Your credit balance is too low."),
    )


def bad_key():
    return Error(
        (401, INVALID, "invalid_api_key", f"Incorrect API key provided: {KEY[:10]}********{KEY[-4:]}."),
        (401, "authentication_error", None, "invalid x-api-key"),
    )


def overloaded(retry_after=None):
    return Error(
        (503, "server_error", None, "The engine is overloaded."),
        (503, "overloaded_error", None, "Overloaded"),
        rate_limit(retry_after).headers,
    )


def server_error():
    return Error((500, "server_error", None, "The server had an error."), (500, "api_error", None, "Internal error"))


def overflow():
    return Error(
        (400, INVALID, "context_length_exceeded", "This model's maximum context length is 8192 tokens."),
        (400, INVALID, None, "prompt is too long: 9000 tokens > 8192 maximum"),
    )


def unknown_model():
    return Error((404, INVALID, "model_not_found", "No such model."), (404, "not_found_error", None, "model: unknown"))


def rejected(parameter):
    """By its name on the wire, such as temperature, max_tokens, response_format or output_config.format."""
    return Error(
        (400, INVALID, "unsupported_parameter", f"Unsupported parameter: '{parameter}'."),
        (400, INVALID, None, f"{parameter}: Extra inputs are not permitted"),
        param=parameter,
    )


def truncated(text='{"items": [{"'):
    """Says that it stopped at the cap, and is billed for all of it."""
    return Text(text, "length")


def tool_calls(*calls, text=None):
    """Each is a name and its arguments. Arguments that are a string are sent as they are, to be malformed."""
    return Text(text, "tool_calls", calls)


def thinking(tokens, reply):
    return replace(_as_text(reply), thought=tokens)


def _as_text(reply):
    return reply if isinstance(reply, Text) else Text(reply if isinstance(reply, str) else _json(reply))


def refusal():
    return Text(None, "refusal")


def null_content():
    return Text(None)


def html():
    return Raw(200, b"<html><body><h1>Sign in to this network</h1></body></html>", {"Content-Type": "text/html"})


def dropped():
    return Raw(None)


def fill(schema, text):
    """A value that fits the schema, with `text` in every free string, the first of each choice, and no empty list."""
    if "const" in schema or "enum" in schema:
        return schema["const"] if "const" in schema else schema["enum"][0]
    if "anyOf" in schema:
        return fill(schema["anyOf"][0], text)
    match schema["type"]:
        case "object":
            return {name: fill(inner, text) for name, inner in schema.get("properties", {}).items()}
        case "array":
            length = min(schema.get("minItems") or 1, schema.get("maxItems", math.inf))
            return [fill(schema["items"], text) for _ in range(length)]
        case "string":
            return text.ljust(schema.get("minLength", 0))[: schema.get("maxLength")]
        case "integer" | "number":
            return min(max(1, schema.get("minimum", 1)), schema.get("maximum", math.inf))
    return {"boolean": True, "null": None}[schema["type"]]


class MockProvider:
    """An exception in `answer` gives the client a 500, and is raised again when the block ends."""

    def __init__(self, answer, *, bytes_per_token=4, models=("mock",), host="127.0.0.1"):
        self.host = host
        self.answer, self.bytes_per_token, self.models = answer, bytes_per_token, models
        self.calls = []
        self.listings = 0
        self.billed = 0  # A call's input counts from its arrival, and is taken off again if it is turned away.
        self.bills = {}  # By the call's ordinal, once it has ended.
        self.in_flight = self.peak = 0
        self.closing = threading.Event()
        self._lock, self._errors, self._connections = threading.Lock(), [], set()

    def __enter__(self):
        self._server = _Server((self.host, 0), _Handler)
        self._server.provider = self
        self.url = f"http://{self.host}:{self._server.server_port}"
        self.env = {"OPENAI_BASE_URL": f"{self.url}/v1", "ANTHROPIC_BASE_URL": self.url}
        self.env |= {"OPENAI_API_KEY": KEY, "ANTHROPIC_API_KEY": KEY}
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        errors = list(self._errors)
        self.closing.set()
        self._server.shutdown()
        self._server.server_close()
        for connection in list(self._connections):
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)
        if errors:
            raise errors[0]

    def _count(self, text):
        return math.ceil(len(text.encode(errors="replace")) / self.bytes_per_token)

    def _respond(self, api, body, headers):
        system, user, schema, cap = _asked(api, body)
        read = self._count(system + user + (_json(schema) if schema else ""))
        if tools := body.get("tools", ()):
            read += TOOL_PREAMBLE + self._count(_json(tools))
        names = tuple(tool.get("function", tool)["name"] for tool in tools)
        with self._lock:
            self.calls.append(
                call := Call(api, body["model"], system, user, schema, cap, body, headers, len(self.calls), names)
            )
            self.billed += read
            self.in_flight += 1
            self.peak = max(self.peak, self.in_flight)
        try:
            outcome = self.answer(call)
        except Exception as error:
            self._errors.append(error)
            outcome = server_error()
        if isinstance(outcome, Error):
            outcome = outcome.raw(api)
        if isinstance(outcome, Raw):
            status = outcome.status or 500
            written = -read if (300 <= status < 500 and status != 408) or status in (503, 529) else cap
        else:
            outcome, written = self._generate(call, outcome, read)
        with self._lock:  # Before the client can know, so that it never sees a stale count.
            self.billed += written
            self.bills[call.ordinal] = read + written
            self.in_flight -= 1
        return outcome

    def _generate(self, call, reply, read):
        reply = _as_text(reply)
        thought = min(reply.thought, call.cap)
        written = thought + self._count((reply.text or "") + (_json(reply.calls) if reply.calls else ""))
        if written > call.cap:
            kept = (reply.text or "").encode(errors="replace")[: int((call.cap - thought) * self.bytes_per_token)]
            reply = Text(kept.decode(errors="ignore"), "length", tuple((name, {}) for name, _ in reply.calls[:1]))
        written = call.cap if reply.stop == "length" else written
        body = {"id": f"reply-{call.ordinal}", "model": call.model}
        if "input" in call.body:
            parts = [
                {"type": "refusal"} if reply.stop == "refusal" else {"type": "output_text", "text": reply.text or ""}
            ]
            made = [{"type": "function_call", "name": name, "arguments": _json(given)} for name, given in reply.calls]
            body["output"] = [*[{"type": "reasoning"}] * bool(thought), {"type": "message", "content": parts}, *made]
            body["status"] = "incomplete" if reply.stop == "length" else "completed"
            body["incomplete_details"] = {"reason": "max_output_tokens"} if reply.stop == "length" else None
            return Raw(200, body | {"usage": {"input_tokens": read, "output_tokens": written}}), written
        if call.api == "openai":
            refused = reply.stop == "refusal"
            message = {"role": "assistant", "content": reply.text, "refusal": "I cannot help." if refused else None}
            for number, (name, arguments) in enumerate(reply.calls):
                function = {"name": name, "arguments": arguments if isinstance(arguments, str) else _json(arguments)}
                made = {"id": f"call_{number}", "type": "function", "function": function}
                message.setdefault("tool_calls", []).append(made)
            body["choices"] = [{"index": 0, "message": message, "finish_reason": "stop" if refused else reply.stop}]
            body["usage"] = {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written}
            body["usage"]["completion_tokens_details"] = {"reasoning_tokens": thought}
            return Raw(200, body | {"object": "chat.completion", "created": 0}), written
        body["content"] = [] if reply.text is None else [{"type": "text", "text": reply.text}]
        for number, (name, arguments) in enumerate(reply.calls):
            body["content"].append({"type": "tool_use", "id": f"toolu_{number}", "name": name, "input": arguments})
        body["content"][:0] = [{"type": "thinking", "thinking": ""}] * bool(thought)
        stops = {"stop": "end_turn", "length": "max_tokens", "tool_calls": "tool_use"}
        body["stop_reason"] = stops.get(reply.stop, reply.stop)
        body["usage"] = {"input_tokens": read, "output_tokens": written, "cache_read_input_tokens": None}
        return Raw(200, body | {"type": "message", "role": "assistant"}), written


def _json(value):
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def _asked(api, body):
    said = {message["role"]: message["content"] for message in body.get("messages") or body["input"]}
    if "input" in body:
        return (
            said["system"],
            said["user"],
            body.get("text", {}).get("format", {}).get("schema"),
            body["max_output_tokens"],
        )
    if api == "anthropic":
        schema = body.get("output_config", {}).get("format", {}).get("schema")
        return body.get("system", ""), said["user"], schema, body["max_tokens"]
    schema = body.get("response_format", {}).get("json_schema", {}).get("schema")
    return said.get("system", ""), said["user"], schema, body.get("max_completion_tokens") or body["max_tokens"]


class _Server(ThreadingHTTPServer):
    request_queue_size = 1024


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        self.server.provider._connections.add(self.connection)
        with suppress(OSError):  # The client has gone.
            super().handle()
        self.server.provider._connections.discard(self.connection)

    def do_GET(self):
        provider = self.server.provider
        if self.path.partition("?")[0] != "/v1/models":
            return self._send(Raw(404))
        provider.listings += 1
        return self._send(Raw(200, {"data": [{"id": name} for name in provider.models], "has_more": False}))

    def do_POST(self):
        data = self.rfile.read(length := int(self.headers.get("Content-Length", 0)))
        if not data or len(data) < length:  # The client died while it was sending.
            return self._send(dropped())
        if not (api := _PATHS.get(self.path)):
            return self._send(Raw(404))
        headers = {name.lower(): value for name, value in self.headers.items()}
        return self._send(self.server.provider._respond(api, json.loads(data), headers))

    def _send(self, raw):
        if raw.status is None:
            self.close_connection = True
            return
        data = raw.body if isinstance(raw.body, bytes) else json.dumps(raw.body).encode()
        self.send_response(raw.status)
        for name, value in ({"Content-Type": "application/json", "Content-Length": len(data)} | raw.headers).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass
