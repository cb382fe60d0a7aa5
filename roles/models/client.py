"""Makes one call to a model, and turns whatever happens into a `Reply`. Only the coordinator retries."""

import os
import re
from dataclasses import dataclass
from typing import TYPE_CHECKING

import anyio
from msgspec.structs import replace

from swarm.config.models import PROVIDERS, Provider
from swarm.config.settings import Settings
from swarm.roles.models import faults
from swarm.roles.models.anthropic_api import Anthropic
from swarm.roles.models.api_common import Api, at
from swarm.roles.models.openai_api import OpenAi
from swarm.state.calls import Fault, Reply, Request, Tokens

if TYPE_CHECKING:
    import httpx2

CLOSE_SECONDS = 10.0
MIN_KEY_LENGTH = 16  # A local server is often given a plain word for a key, such as its own name.
_APIS: dict[str, tuple[type[Api], str]] = {
    "openai": (OpenAi, "https://api.openai.com/v1"),
    "anthropic": (Anthropic, "https://api.anthropic.com"),
}
_MAKERS = re.compile(r"https://(\w+\.)?api\.(openai|anthropic)\.com(:443)?(/|\Z)", re.IGNORECASE)
_ACCOUNT_HEADERS = ("openai-organization", "openai-project")
_NO_KEY = "none"  # The SDKs insist on one.


def missing_key(name: str, provider: Provider) -> str | None:
    """What is wrong with the key, if anything. `name` is the provider's, or that of one of its models."""
    key = _key(provider)
    if not (key.isascii() and key.isprintable()):
        return f"{provider.key_env} holds characters that no key has. Set it again to use {name}."
    is_optional = provider.key_env in (None, *(known.key_env for known in PROVIDERS.values()))
    if key or (is_optional and not _is_makers(provider)):
        return None
    if provider.key_env:
        return f"{name} needs a key. Set {provider.key_env} in the environment or in .env."
    return f"{name} needs a key. Name the variable that holds it in providers.{name.partition(':')[0]}.key_env."


def first_missing_key(settings: Settings) -> str | None:
    """Among the models in use."""
    return next(
        filter(None, (missing_key(model, settings.provider(model)) for model in settings.models_in_use())), None
    )


@dataclass(frozen=True)
class _Client:
    api: Api
    http: "httpx2.AsyncClient"


class Caller:
    """Keeps an SDK client for each provider. Its methods raise nothing but a cancellation."""

    def __init__(self) -> None:
        self._clients: dict[Provider, _Client] = {}
        self._opening = anyio.Lock()

    async def call(self, request: Request, provider: Provider, timeout_seconds: float) -> Reply:
        """At most one HTTP request. The deadline covers all of it, but not the import of an SDK."""
        if request.cap_field is None:
            request = replace(request, cap_field="max_completion_tokens" if _is_makers(provider) else "max_tokens")
        raw = await self._exchange(request.model, provider, request, timeout_seconds)
        if isinstance(raw, Reply):
            return raw
        body, key = faults.decoded(raw), _key(provider)
        answer = _APIS[provider.api][0].read(body)
        if answer.text is None:
            detail = faults.scrubbed(faults.error_parts(raw)[1], key)
            return faults.failure(
                answer.fault or Fault.SERVER_ERROR, request.model, tokens=answer.tokens, detail=detail
            )
        # A proxy may echo the request.
        text = answer.text.replace(key, "[key]") if len(key) >= MIN_KEY_LENGTH else answer.text
        version = at(body, "model")
        version = version[:200] if isinstance(version, str) and version and version.isprintable() else None
        calls = answer.calls if request.tools else ()
        # A reply with a fault has no calls: their arguments may be cut short.
        if fault := answer.fault or (None if answer.text.strip() or calls else Fault.EMPTY):
            return faults.failure(fault, request.model, text=text, tokens=answer.tokens, version=version)
        return Reply(text=text, calls=calls, tokens=answer.tokens, version=version)

    async def list_models(self, model: str, provider: Provider, timeout_seconds: float) -> list[str] | Reply:
        """The names that this model's provider offers, or the fault. It costs nothing."""
        raw = await self._exchange(model, provider, None, timeout_seconds)
        if isinstance(raw, Reply):
            return raw
        if not isinstance(items := at(faults.decoded(raw), "data"), list):
            return faults.failure(Fault.SERVER_ERROR, model)
        return [name for item in items if isinstance(name := at(item, "id"), str) and name.isprintable()]

    async def aclose(self) -> None:
        clients, self._clients = self._clients, {}
        with anyio.move_on_after(CLOSE_SECONDS, shield=True):
            for client in clients.values():
                await client.http.aclose()

    async def _exchange(self, model: str, provider: Provider, request: Request | None, seconds: float) -> bytes | Reply:
        if problem := missing_key(model, provider):
            return Reply(fault=Fault.KEY, message=problem, tokens=Tokens())
        try:
            api = await self._api(provider)
        except Exception as error:
            message = f"Cannot set up a client for {model}. Check its address, any proxy, and the SDK's installation."
            # Only the type, as the text may quote an address with its password.
            return Reply(fault=Fault.SETTING, message=message, tokens=Tokens(), detail=type(error).__name__)
        try:
            with anyio.move_on_after(seconds):  # An SDK's own timeout starts again with every byte that arrives.
                return await (api.send(request) if request else api.list_models())
        except Exception as error:
            return _failure(error, model, provider, request)
        return faults.failure(Fault.TIMEOUT, model)

    async def _api(self, provider: Provider) -> Api:
        if provider not in self._clients:
            async with self._opening:
                if provider not in self._clients:
                    self._clients[provider] = await anyio.to_thread.run_sync(_open, provider, abandon_on_cancel=True)
        return self._clients[provider].api


def _key(provider: Provider) -> str:
    return os.environ.get(provider.key_env, "").strip() if provider.key_env else ""


def _is_makers(provider: Provider) -> bool:
    endpoint = provider.endpoint()
    return endpoint is None or bool(_MAKERS.match(endpoint))


def _open(provider: Provider) -> _Client:
    from swarm.roles.models.transport import Http

    kind, makers_url = _APIS[provider.api]
    url, key = provider.endpoint() or makers_url, _key(provider) or _NO_KEY
    http = Http(url, key, _ACCOUNT_HEADERS if _is_makers(provider) else ())
    return _Client(kind(url, key, http), http)


def _failure(error: Exception, model: str, provider: Provider, request: Request | None) -> Reply:
    import httpx2

    key = _key(provider)
    if isinstance(response := getattr(error, "response", None), httpx2.Response) and not response.is_success:
        try:
            body = response.content
        except httpx2.ResponseNotRead:
            body = b""
        return replace(
            faults.classify(response.status_code, body, model, provider, request),
            detail=faults.scrubbed(faults.error_parts(body)[1], key),
            retry_after=faults.retry_after(response.headers),
        )
    cause = error if isinstance(error, httpx2.HTTPError) else error.__cause__ or error
    detail = faults.scrubbed(str(cause) or type(cause).__name__, key)
    if isinstance(cause, httpx2.UnsupportedProtocol | httpx2.InvalidURL):
        return faults.bad_endpoint(model, provider)
    if isinstance(cause, httpx2.ConnectError | httpx2.ConnectTimeout | httpx2.ProxyError):
        return faults.failure(Fault.UNREACHABLE, model, tokens=Tokens(), detail=detail)
    return faults.failure(Fault.SERVER_ERROR, model, detail=detail)
