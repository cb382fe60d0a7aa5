"""A model on loopback that costs little CPU. It answers from the request alone, in the passage's own words."""

import asyncio
import json
import re
import threading
import time
from typing import Any, cast

_LENGTH = re.compile(rb"content-length: *(\d+)", re.IGNORECASE)
_BEFORE = re.compile(r"\b([A-Za-z]{5,})(?: [a-z]{1,4}){0,3} [$€]?\d[^\[]{0,20}\[([A-Z]{1,2})\]")


def answer(system: str, user: str, keys: dict[str, Any]) -> dict[str, Any]:
    if system.startswith("You label"):
        return _labels(user, keys)
    facts = [parts for line in user.split("\n") if len(parts := line.split(" | ")) == 4]
    if system.startswith("You plan"):
        return {"sections": [{"heading": "Figures", "facts": [parts[0] for parts in facts[n:30:5]]} for n in range(5)]}
    if system.startswith("You write"):
        texts = {name: f"{subject} was {value} in {period}." for name, subject, period, value in facts}
        return {"sentences": [{"facts": [name], "text": text, "formula": ""} for name, text in texts.items()]}
    if system.startswith("You check labels"):
        return {"verdicts": [{"id": item, "verdict": "supported"} for item in re.findall(r"^item\d+", user, re.M)]}
    return {key: [] for key in keys}


def _labels(user: str, keys: dict[str, Any]) -> dict[str, Any]:
    """The words before each number as its subject, and the first sentence without one as a statement."""
    labels = [{"id": key, "subject": words, "period": ""} for words, key in _BEFORE.findall(user)]
    plain = [text for text in user.partition("Passage: ")[2].split(". ") if not re.search(r"\d", text)]
    statements = [{"quote": quote, "subject": "", "confidence": "high"} for quote in plain[:1]]
    return {"labels": labels} | ({"statements": statements} if "statements" in keys else {})


class Model:
    """Serves chat completions from a thread, until the process ends."""

    def __init__(self) -> None:
        self.reset(0)
        loop = asyncio.new_event_loop()
        server = loop.run_until_complete(loop.create_server(lambda: _Connection(self), "127.0.0.1", 0, backlog=1024))
        self.url = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}/v1"
        threading.Thread(target=loop.run_forever, daemon=True).start()

    def reset(self, latency_ms: float, hang: range = range(0)) -> None:
        """The requests whose ordinals are in `hang` get no reply."""
        self.latency, self.hang = latency_ms / 1000, hang
        self.requests: list[bytes] = []
        self.arrivals: list[float] = []


class _Connection(asyncio.Protocol):
    def __init__(self, model: Model) -> None:
        self._model, self._buffer = model, b""

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)

    def data_received(self, data: bytes) -> None:
        self._buffer += data
        head, blank, body = self._buffer.partition(b"\r\n\r\n")
        if not blank or not (length := _LENGTH.search(head)) or len(body) < int(length[1]):
            return
        self._buffer, model, loop = b"", self._model, asyncio.get_running_loop()
        due = loop.time() + model.latency
        model.requests.append(body)
        model.arrivals.append(time.monotonic())
        if len(model.requests) - 1 not in model.hang:
            loop.call_at(due, self._transport.write, _response(body))


def _response(body: bytes) -> bytes:
    request = json.loads(body)
    system, user = (message["content"] for message in request["messages"])
    text = json.dumps(answer(system, user, request["response_format"]["json_schema"]["schema"]["properties"]))
    read, written = len(body) // 4, len(text) // 4 + 1
    reply = {
        "id": "chatcmpl-0",
        "object": "chat.completion",
        "created": int(time.time()),
        "model": request["model"],
        "choices": [{"index": 0, "message": {"role": "assistant", "content": text}, "finish_reason": "stop"}],
        "usage": {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written},
    }
    data = json.dumps(reply).encode()
    return b"HTTP/1.1 200 OK\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n%b" % (len(data), data)
