"""The settings of tools. They belong to the worker that runs them."""

from typing import Annotated

import msgspec
from msgspec import Meta

from swarm.config.models import Count

BaseUrl = Annotated[str, Meta(pattern=r"^https?://[^\s@?#]+\Z")]
Timeout = Annotated[float, Meta(gt=0, le=3600)]


class Fetch(msgspec.Struct, frozen=True, kw_only=True):
    timeout_seconds: Timeout = 30.0
    per_host: Count = 2  # Requests at once.
    spacing_seconds: Annotated[float, Meta(ge=0, le=3600)] = 0.5  # Between the starts of two requests to one host.


class Search(msgspec.Struct, frozen=True, kw_only=True):
    timeout_seconds: Timeout = 15.0


class Searxng(msgspec.Struct, frozen=True, kw_only=True):
    base_url: BaseUrl | None = None


class Serper(msgspec.Struct, frozen=True, kw_only=True):
    key_env: Annotated[str, Meta(pattern=r"^[A-Z_][A-Z0-9_]*\Z")] | None = None  # The variable that holds the key.
    base_url: BaseUrl = "https://google.serper.dev"


class Tools(msgspec.Struct, frozen=True, kw_only=True):
    folder: str | None = None  # Of tool files. It is absolute once it is loaded.
    cache_seconds: Annotated[float, Meta(ge=0, le=30 * 24 * 3600)] = 300.0  # For the results of read-only tools.
    fetch: Fetch = Fetch()
    search: Search = Search()
    searxng: Searxng = Searxng()
    serper: Serper = Serper()
