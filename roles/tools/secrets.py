"""Redacts the secrets that a server echoes."""

import json
from typing import Any
from urllib.parse import quote

_MIN_LENGTH = 6  # Hiding a value such as "1" or "2024" would change the figures around it.


def hidden(text: str, secrets: dict[str, str]) -> str:
    """With each secret replaced by its variable's name, also where it was escaped for JSON or a URL."""
    for name, value in sorted(secrets.items(), key=lambda item: -len(item[1])):
        if len(value) >= _MIN_LENGTH:
            for form in (value, json.dumps(value)[1:-1], repr(value)[1:-1], quote(value, safe="", errors="replace")):
                text = text.replace(form, f"[{name}]")
    return text


def hidden_within(value: Any, secrets: dict[str, str]) -> Any:
    """Likewise for every text of a JSON value."""
    if isinstance(value, dict) and secrets:
        return {hidden(key, secrets): hidden_within(item, secrets) for key, item in value.items()}
    if isinstance(value, list) and secrets:
        return [hidden_within(item, secrets) for item in value]
    return hidden(value, secrets) if isinstance(value, str) else value
