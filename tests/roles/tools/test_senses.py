"""The server in examples/senses does what it says."""

import json
import shutil

import pytest

from tests.processes import ROOT
from tests.web_server import _Handler, page, serve


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "for-the-test")
    shutil.copytree(ROOT / "examples" / "senses", tmp_path / "tools", dirs_exist_ok=True)
    return tmp_path / "tools"


@pytest.mark.anyio
async def test_its_server_looks_listens_and_reasons(folder, bench, tmp_path, monkeypatch):
    bodies = []

    def post(handler):
        bodies.append(handler.rfile.read(int(handler.headers["Content-Length"])))
        handler.do_GET()

    monkeypatch.setattr(_Handler, "do_POST", post, raising=False)
    (tmp_path / "media").mkdir()
    for name in ("chart.png", "call.wav"):
        (tmp_path / "media" / name).write_text(name)
    reply = json.dumps({"text": "Heard.", "choices": [{"message": {"content": "Said."}}]}).encode()
    with serve() as provider:
        for path in ("/chat/completions", "/audio/transcriptions"):
            provider.pages[path] = page(reply, content_type="application/json")
        file = folder / "senses.yaml"
        file.write_text(file.read_text().replace("env:\n", f"env:\n  OPENAI_BASE_URL: {provider.url}\n"))
        assert await bench.text("senses__look", {"name": "chart.png", "question": "What?"}) == "Said."
        assert await bench.text("senses__transcribe", {"name": "call.wav"}) == "Heard."
        assert await bench.text("senses__reason", {"problem": "Why?"}) == "Said."
    sent = (b"data:image/png;base64,Y2hhcnQucG5n", b"call.wav", b"Why?")
    assert [part in body for part, body in zip(sent, bodies, strict=True)] == [True] * 3
