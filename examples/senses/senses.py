"""An MCP server whose tools put an image, an audio file or a hard problem to a model, and return text."""

import base64
import mimetypes
import os
from pathlib import Path

from mcp.server import MCPServer
from openai import OpenAI

server, client = MCPServer("senses"), OpenAI()


def media(name: str) -> Path:
    return Path(os.environ["MEDIA"]) / Path(name).name  # Never a file outside that folder.


def ask(model: str, content: str | list) -> str:
    reply = client.chat.completions.create(model=model, messages=[{"role": "user", "content": content}])
    return reply.choices[0].message.content or ""


@server.tool()
def look(name: str, question: str) -> str:
    """Answer a question about an image file."""
    url = f"data:{mimetypes.guess_type(name)[0]};base64,{base64.b64encode(media(name).read_bytes()).decode()}"
    parts = [{"type": "text", "text": question}, {"type": "image_url", "image_url": {"url": url}}]
    return ask(os.environ["VISION_MODEL"], parts)


@server.tool()
def transcribe(name: str) -> str:
    """The words in an audio file."""
    return client.audio.transcriptions.create(model=os.environ["AUDIO_MODEL"], file=media(name)).text


@server.tool()
def reason(problem: str) -> str:
    """Think a hard problem through. Give all the facts that it needs."""
    return ask(os.environ["REASONING_MODEL"], problem)


server.run()
