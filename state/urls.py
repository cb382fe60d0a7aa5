"""Removes the login and query from a URL for display. The whole is stored only sealed."""

import re

from swarm.state.precompiled import compiled

MAX_URL = 8192  # Signed links run to thousands of characters.
_PARTS = compiled(
    r"(?P<scheme>[a-z][a-z0-9+.-]*://)(?:[^/?#]*@)?(?P<host>[^/?#]*)(?P<path>[^?#;]*)(?P<more>[?;]?)", re.IGNORECASE
)
_HOST = compiled(r"(?:\[[^\]]*\]|[^:]*)(?::[0-9]{1,5})?")


def is_url(text: str) -> bool:
    return bool(_PARTS.match(text))


def shown_url(url: str) -> str:
    """Without the user, password and fragment, and with stars for the query. Any of them may hold a secret."""
    if not (parts := _PARTS.match(url)):
        return "***"
    if not _HOST.fullmatch(parts["host"]):  # A password with / ? or # in it reads as a port.
        return f"{parts['scheme']}***"
    shown = f"{parts['scheme']}{parts['host']}{parts['path']}"[:900] + (parts["more"] and f"{parts['more']}***")
    return "".join(character if character.isprintable() else "\ufffd" for character in shown)
