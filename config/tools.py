"""The settings of tools. They belong to the worker that runs them."""

from typing import Annotated

import msgspec
from msgspec import Meta

from swarm.config.models import BaseUrl, Count, Variable

Timeout = Annotated[float, Meta(gt=0, le=3600)]


class Fetch(msgspec.Struct, frozen=True, kw_only=True):
    timeout_seconds: Timeout = 30.0
    """For one attempt: the wait for a turn, the download and finding the main text."""
    per_host: Count = 2
    """Requests that one worker has open to one host."""
    spacing_seconds: Annotated[float, Meta(ge=0, le=3600)] = 0.5
    """Between the starts of one worker's requests to one host."""


class Search(msgspec.Struct, frozen=True, kw_only=True):
    timeout_seconds: Timeout = 15.0
    """For one search."""


class Searxng(msgspec.Struct, frozen=True, kw_only=True):
    base_url: BaseUrl | None = None
    """The address of a SearXNG instance. It is used in preference to Serper."""


class Serper(msgspec.Struct, frozen=True, kw_only=True):
    key_env: Variable | None = None
    """The variable that holds a Serper key. Naming it turns Serper on."""
    base_url: BaseUrl = "https://google.serper.dev"
    """The address of Serper's API."""


class Tools(msgspec.Struct, frozen=True, kw_only=True):
    folder: str | None = None
    """Of [tool files](#a-tool-file). A relative one starts at the config file, and is absolute once it is loaded."""
    cache_seconds: Annotated[float, Meta(ge=0, le=30 * 24 * 3600)] = 300.0
    """For how long the result of a read-only tool is reused. 0 turns the cache off."""
    fetch: Fetch = Fetch()
    search: Search = Search()
    searxng: Searxng = Searxng()
    serper: Serper = Serper()
