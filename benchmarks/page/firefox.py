"""The system's Firefox through Marionette, its own remote protocol. Playwright drives only a build of its own."""

import json
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from io import BufferedRWPair
from pathlib import Path
from typing import Any

SECONDS = 60  # For a start, an answer or an element.
NO_STORAGE = {"dom.storage.enabled": False, "network.cookie.cookieBehavior": 2}


class Firefox:
    def __init__(self, stream: BufferedRWPair) -> None:
        self._stream = stream
        self._receive()
        self.ask("NewSession", timeouts={"implicit": SECONDS * 500})
        self.ask("SetWindowRect", width=1280, height=880)

    def ask(self, command: str, **parameters: object) -> Any:
        message = json.dumps([0, 1, f"WebDriver:{command}", parameters]).encode()
        self._stream.write(b"%d:%b" % (len(message), message))
        self._stream.flush()
        _, _, error, answer = self._receive()
        assert not error, error["message"]
        return answer.get("value") if isinstance(answer, dict) else answer

    def visit(self, url: str) -> None:
        self.ask("Navigate", url=url)

    def click(self, selector: str) -> None:
        self.ask("ElementClick", id=self._find(selector))

    def type(self, selector: str, text: str) -> None:
        self.ask("ElementSendKeys", id=self._find(selector), text=text)

    def text(self, selector: str) -> Any:
        return self.ask("GetElementText", id=self._find(selector))

    def evaluate(self, expression: str) -> Any:
        return self.ask("ExecuteScript", script=f"return {expression}", args=[])

    def _find(self, selector: str) -> Any:
        [name] = self.ask("FindElement", using="css selector", value=selector).values()
        return name

    def _receive(self) -> Any:
        length = b"".join(iter(lambda: self._stream.read(1) or b":", b":"))
        return json.loads(self._stream.read(int(length)))


@contextmanager
def firefox(profile: Path, preferences: Mapping[str, object], program: str | None = None) -> Iterator[Firefox]:
    """All but loopback goes to a proxy that takes no connection, so that it calls nobody."""
    program = program or shutil.which("firefox-esr") or sys.exit("There is no firefox-esr on PATH.")
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        proxy = {"type": 1, "socks": "127.0.0.1", "socks_port": closed.getsockname()[1], "socks5_remote_dns": True}
        settings = {"marionette.port": 0, "network.proxy.failover_direct": False, **preferences}
        settings |= {f"network.proxy.{name}": value for name, value in proxy.items()}
        Path(profile).mkdir()
        Path(profile, "user.js").write_text(
            "".join(f"user_pref({json.dumps(pair)[1:-1]});\n" for pair in settings.items())
        )
        command = [program, "--headless", "--marionette", "--no-remote", "--profile", profile]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
            try:
                with (
                    socket.create_connection(("127.0.0.1", _port(profile)), SECONDS) as link,
                    link.makefile("rwb") as stream,
                ):
                    yield Firefox(stream)
            finally:
                process.terminate()


def _port(profile: Path) -> int:
    path, deadline = profile / "MarionetteActivePort", time.monotonic() + SECONDS
    while not (path.exists() and path.read_text()) and time.monotonic() < deadline:
        time.sleep(0.05)
    return int(path.read_text())
