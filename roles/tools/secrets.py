"""A server may echo the secrets that it was given."""

import json
from urllib.parse import quote

_SHORTEST = 6  # Hiding a value such as "1" or "2024" would change the figures around it.


def hidden(text: str, secrets: dict[str, str]) -> str:
    """With each secret replaced by its variable's name, also where it was escaped for JSON or a URL."""
    for name, value in sorted(secrets.items(), key=lambda item: -len(item[1])):
        if len(value) >= _SHORTEST:
            for form in (value, json.dumps(value)[1:-1], repr(value)[1:-1], quote(value, safe="", errors="replace")):
                text = text.replace(form, f"[{name}]")
    return text
