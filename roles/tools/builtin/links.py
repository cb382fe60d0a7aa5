"""Normalises URLs, so that two for the same page compare equal."""

import re
import string
from urllib.parse import quote, urlsplit

from swarm.state.precompiled import compiled
from swarm.state.urls import MAX_URL

_PORTS = {"http": 80, "https": 443}
_TRACKING = compiled(
    r"utm_\w+|(?:g|d|fb|ms|y|tw|tt|msc)cli?k?id|[gw]braid|gad_source|srsltid|mc_[ce]id|igshid|mkt_tok|_g[al]|_hs(?:enc|mi)"
    r"|ref_src|spm",
    re.IGNORECASE,
)
_ESCAPE = compiled("%([0-9A-Fa-f]{2})?")
_UNRESERVED = frozenset(f"{string.ascii_letters}{string.digits}-._~")


def is_web(url: str) -> bool:
    """An http or https URL that is well formed and not too long."""
    try:
        parts = urlsplit(url)
        is_sound = len(url) <= MAX_URL and url.isprintable() and parts.port != 0
        return is_sound and parts.scheme in _PORTS and bool(parts.hostname) and " " not in parts.netloc
    except ValueError:
        return False


def canonical(url: str) -> str:
    """A key to compare, not an address to fetch: a server may insist on the slash that it drops. It never raises."""
    if not is_web(url := url.strip()):
        return url
    parts = urlsplit(url)
    host = (parts.hostname or "").lower()
    host = f"[{host}]" if ":" in host else host.rstrip(".") or host
    port = "" if parts.port in (None, _PORTS[parts.scheme]) else f":{parts.port}"
    pairs = _spelt(parts.query).split("&")
    query = "&".join(pair for pair in pairs if pair and not _TRACKING.fullmatch(pair.partition("=")[0]))
    return f"{parts.scheme}://{host}{port}{_spelt(parts.path).rstrip('/')}{query and '?'}{query}"


def host_of(url: str) -> str:
    """Empty for what is not a web URL."""
    return (urlsplit(url).hostname or "").rstrip(".").removeprefix("www.") if is_web(url) else ""


def _spelt(part: str) -> str:
    """With one spelling for each character."""

    def plain(escape: re.Match[str]) -> str:
        code = escape[1] or "25"
        return character if (character := chr(int(code, 16))) in _UNRESERVED else f"%{code.upper()}"

    return _ESCAPE.sub(plain, quote(part, safe="%/:?@!$&'()*+,;="))
