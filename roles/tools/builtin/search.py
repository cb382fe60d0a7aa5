"""The `web_search` tool. The engine's address is the operator's, so it is not behind the address guard.

A message has none of the engine's own words, which could echo the key.
"""

import json
import logging
import os
import re
import ssl
from typing import Any

import anyio
import httpx2

from swarm.config.tools import Tools
from swarm.roles.download import ACCEPT_LANGUAGE, read_body
from swarm.roles.log_levels import quieten
from swarm.roles.tools.builtin.hits import ranked
from swarm.state.failure import JobError
from swarm.state.lang.forms import has_han
from swarm.state.precompiled import compiled
from swarm.state.tools import Hit

MAX_QUERY = 500
MAX_ANSWER_BYTES = 2_000_000
_HEADERS = {"User-Agent": "factswarm", "Accept-Language": ACCEPT_LANGUAGE}
_SEARXNG_COMMAND = compiled(r"(?<!\S)[!:<]+")  # These would choose an engine, a language, a timeout or a redirect.
_KANA = compiled("[\u3041-\u3096\u30a1-\u30fa]")
_NO_PROXY = dict.fromkeys(("all://localhost", "all://127.0.0.1", "all://[::1]"))


async def search(query: str, tools: Tools) -> tuple[Hit, ...]:
    if len(query) > MAX_QUERY:
        raise JobError("bad_arguments", f"the query has more than {MAX_QUERY} characters; use a few keywords")
    query = " ".join(query.split())
    is_chinese = has_han(query) and not _KANA.search(query)  # A Chinese query often has names in Latin letters.
    with anyio.move_on_after(tools.search.timeout_seconds):
        if tools.searxng.base_url:
            return ranked(query, await _searxng(query, tools.searxng.base_url, is_chinese=is_chinese))
        return ranked(query, await _serper(query, tools, is_chinese=is_chinese))
    cause = f"the search took more than {tools.search.timeout_seconds:g} s"
    raise JobError("timeout", f"{cause}; try again or raise tools.search.timeout_seconds", retry=True)


async def _searxng(query: str, base_url: str, *, is_chinese: bool) -> list[Hit]:
    if not (query := _SEARXNG_COMMAND.sub("", query).strip()):
        raise JobError("bad_arguments", "the query has no words")
    fields = {"q": query, "format": "json"} | ({"language": "zh-CN"} if is_chinese else {})
    status, answer = await _ask("SearXNG", "GET", base_url, params=fields)
    if status == 403:
        raise JobError("setting", "SearXNG refused to answer in JSON; add json to search.formats in its settings.yml")
    if status == 429:
        way_out = "try later, or let this machine past its limiter"
        raise JobError("rate_limited", f"SearXNG turned the search away as one too many; {way_out}", retry=True)
    hits = _hits("SearXNG", status, answer.get("results"), url="url", snippet="content")
    if not hits and answer.get("unresponsive_engines"):
        cause = "SearXNG found nothing, and some of its engines did not answer"
        raise JobError("unreachable", f"{cause}; they may be limiting it, so try later", retry=True)
    return hits


async def _serper(query: str, tools: Tools, *, is_chinese: bool) -> list[Hit]:
    variable = tools.serper.key_env or ""
    if not re.fullmatch("[!-~]+", key := os.environ.get(variable, "").strip()):
        raise JobError("key", f"Serper needs a key; set {variable} in the worker's environment or in .env")
    # Ten hits come by default. More would cost a second credit, and free accounts may not ask for them.
    fields = {"q": query} | ({"hl": "zh-cn", "gl": "cn"} if is_chinese else {})
    status, answer = await _ask("Serper", "POST", tools.serper.base_url, json=fields, headers={"X-API-KEY": key})
    words = str(answer.get("message")).lower()
    if status in (401, 403):
        raise JobError("key", f"Serper did not accept the key; check {variable}")
    if status == 402 or (status in (400, 429) and "credit" in words):
        raise JobError("quota", "the Serper account is out of credit; add some")
    if status == 429:
        raise JobError("rate_limited", "Serper turned the search away because of its rate limit", retry=True)
    if status == 400:
        raise JobError("bad_arguments", "Serper rejected the query; try plain keywords, with no quotes or operators")
    found = answer.get("organic", [] if "searchParameters" in answer else None)
    return _hits("Serper", status, found, url="link", snippet="snippet")


async def _ask(engine: str, method: str, base_url: str, **parts: Any) -> tuple[int, dict[str, Any]]:
    """The status, and the body if it is a JSON object. No redirect is followed: it would take the key along."""
    quieten("httpx2", logging.WARNING)  # At INFO it prints the query.
    url = f"{base_url.rstrip('/').removesuffix('/search')}/search"
    try:
        async with (
            httpx2.AsyncClient(timeout=None, mounts=_NO_PROXY, headers=_HEADERS) as client,
            client.stream(method, url, **parts) as response,
        ):
            body = await read_body(response, MAX_ANSWER_BYTES)
    except (httpx2.InvalidURL, httpx2.DecodingError, JobError, ValueError):
        raise _not_an_engine(engine) from None
    except (httpx2.TransportError, ssl.SSLError, OSError):
        way_out = f"check that it runs, and tools.{engine.lower()}.base_url"
        raise JobError("unreachable", f"{engine} could not be reached; {way_out}", retry=True) from None
    try:
        answer = json.loads(body)
    except (ValueError, RecursionError):
        answer = None
    return response.status_code, answer if isinstance(answer, dict) else {}


def _hits(engine: str, status: int, found: object, *, url: str, snippet: str) -> list[Hit]:
    if status >= 500 or status == 408:
        raise JobError("http_error", f"{engine} failed with status {status}; try later", retry=True)
    if status != 200 or not isinstance(found, list):
        raise _not_an_engine(engine, f" (status {status})")
    texts = ({k: v for k, v in item.items() if isinstance(v, str)} for item in found if isinstance(item, dict))
    return [Hit(url=hit.get(url, ""), title=hit.get("title", ""), snippet=hit.get(snippet, "")) for hit in texts]


def _not_an_engine(engine: str, status: str = "") -> JobError:
    way_out = f"check tools.{engine.lower()}.base_url"
    return JobError("setting", f"the answer{status} is not {engine}'s list of results in JSON; {way_out}")
