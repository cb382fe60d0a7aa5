"""Redacts keys and URL secrets that a model, a tool or a question may have repeated."""

import os
import re
from typing import TypeVar

import msgspec

from swarm.config.settings import MASK
from swarm.coordinator.events import TaskOpened
from swarm.roles.models.client import MIN_KEY_LENGTH
from swarm.roles.tools.secrets import hidden
from swarm.state.urls import shown_url

T = TypeVar("T", bound=msgspec.Struct)
# Both work on JSON text, so neither takes in a quote or a backslash.
_LOGIN = re.compile(r'(?<=://)[^\s/?#"\\]+(?=@)')
_SIGNED = re.compile(
    r'([?&;#][\w.-]{0,40}?(?:key|token|secret|password|passwd|pwd|sig|signature|credential|auth|jwt)=)[^\s&#"\\]+',
    re.IGNORECASE,
)


def masked(view: T, opened: TaskOpened) -> T:
    """Before any text is cut to fit a line, since half a secret is no longer found."""
    text = whole = msgspec.json.encode(view).decode()
    for url in sorted({source.url for source in opened.sources if source.url}, key=len, reverse=True):
        if (shown := shown_url(url)) != url:
            text = text.replace(_escaped(url), _escaped(shown))
    names = (provider.key_env for provider in opened.settings.providers.values() if provider.key_env)
    text = hidden(text, {name: key for name in names if len(key := os.environ.get(name, "")) >= MIN_KEY_LENGTH})
    text = _SIGNED.sub(rf"\1{MASK}", _LOGIN.sub(MASK, text))
    return view if text == whole else msgspec.json.decode(text, type=type(view))


def _escaped(text: str) -> str:
    return msgspec.json.encode(text).decode()[1:-1]
