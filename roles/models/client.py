"""Makes one call to a model, and turns whatever happens into a `Reply`. Only the coordinator retries.

A refusal that names its remedy costs nothing, so the request is put right and sent again at once.
"""

import os
import re
from typing import TYPE_CHECKING

import anyio
import msgspec
from msgspec.structs import replace

from swarm.config.models import PROVIDERS, Provider
from swarm.config.settings import Settings
from swarm.roles.models import faults
from swarm.roles.models.anthropic_api import Anthropic
from swarm.roles.models.api_common import Api, ApiReply, Wire, at
from swarm.roles.models.habits import Habits
from swarm.roles.models.openai_api import OpenAi
from swarm.state.calls import Fault, FunctionCall, Remedy, Reply, Request, Tokens
from swarm.state.precompiled import compiled

if TYPE_CHECKING:
    import httpx2

CLOSE_SECONDS = 10.0
MIN_KEY_LENGTH = 16  # A local server is often given a plain word for a key, such as its own name.
_APIS: dict[str, tuple[type[Api], str]] = {
    "openai": (OpenAi, "https://api.openai.com/v1"),
    "anthropic": (Anthropic, "https://api.anthropic.com"),
}
_MAKERS = compiled(r"https://(\w+\.)?api\.(openai|anthropic)\.com(:443)?(/|\Z)", re.IGNORECASE)
_ACCOUNT_HEADERS = ("openai-organization", "openai-project")
_MAX_FORMS = 6  # Of one request.
_LEAST_CONTEXT = 2000
_THOUGHT = compiled(r"\A\s*<think.*?(</think(ing)?>|\Z)", re.DOTALL)
_NO_KEY = "none"  # The SDKs insist on one.


def missing_key(name: str, provider: Provider) -> str | None:
    """What is wrong with the key, if anything. `name` is the provider's, or that of one of its models."""
    key = _key(provider)
    if not (key.isascii() and key.isprintable()):
        return f"{provider.key_env} holds characters that no key has. Set it again to use {name}."
    is_optional = provider.key_env in (None, *(PROVIDERS[api].key_env for api in _APIS))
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


class _Client(msgspec.Struct, frozen=True):
    api: Api
    http: "httpx2.AsyncClient"


class Caller:
    """Keeps an SDK client for each provider. Its methods raise nothing but a cancellation."""

    def __init__(self) -> None:
        self._clients: dict[bytes, _Client] = {}  # By the provider's settings,
        self._habits: dict[tuple[bytes, str], Habits] = {}  # and by those and the model.
        self._opening = anyio.Lock()

    async def call(self, request: Request, provider: Provider, timeout_seconds: float) -> Reply:
        """At most one request is billed. The deadline covers all of them, but not the import of an SDK."""
        api = await self._api(request.model, provider)
        if isinstance(api, Reply):
            return api
        habits = self._habits.setdefault((msgspec.json.encode(provider), request.model), Habits(_is_makers(provider)))
        tried: list[tuple[Request, Wire]] = []
        with anyio.move_on_after(timeout_seconds):  # An SDK's own timeout starts again with every byte that arrives.
            while (form := (habits.fitted(request), habits.wire(provider))) not in tried and len(tried) < _MAX_FORMS:
                tried.append(form)
                reply = await self._send(api, provider, *form)
                if reply.fault is not Fault.SETTING or reply.tokens != Tokens():
                    break
                habits.learn(form[0], reply)
            return reply
        return faults.failure(Fault.TIMEOUT, request.model)

    async def _send(self, api: Api, provider: Provider, request: Request, wire: Wire) -> Reply:
        try:
            raw = await api.send(request, wire)
        except Exception as error:
            return _failure(error, request.model, provider, request)
        body, key = faults.decoded(raw), _key(provider)
        answer = api.read(body)
        if not (answer.text or answer.calls) and (status := faults.status_within(body)):
            reply = faults.classify(status, raw, request.model, provider, request)
            detail = faults.scrubbed(faults.error_parts(raw)[1], key)
            return replace(reply, tokens=answer.tokens or reply.tokens, detail=detail)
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
        if fault := _fault(request, answer, calls):
            remedy: Remedy | None = "room_to_think" if fault is Fault.TRUNCATED and _mostly_thought(answer) else None
            return faults.failure(fault, request.model, text=text, tokens=answer.tokens, version=version, remedy=remedy)
        return Reply(text=text, calls=calls, tokens=answer.tokens, version=version)

    async def list_models(self, model: str, provider: Provider, timeout_seconds: float) -> list[str] | Reply:
        """The names that this model's provider offers, or the fault. It costs nothing."""
        if isinstance(api := await self._api(model, provider), Reply):
            return api
        try:
            with anyio.move_on_after(timeout_seconds) as waiting:
                raw = await api.list_models()
        except Exception as error:
            return _failure(error, model, provider, None)
        if waiting.cancelled_caught:
            return faults.failure(Fault.TIMEOUT, model)
        if not isinstance(items := at(faults.decoded(raw), "data"), list):
            return faults.failure(Fault.SERVER_ERROR, model)
        return [name for item in items if isinstance(name := at(item, "id"), str) and name.isprintable()]

    async def aclose(self) -> None:
        clients, self._clients = self._clients, {}
        with anyio.move_on_after(CLOSE_SECONDS, shield=True):
            for client in clients.values():
                await client.http.aclose()

    async def _api(self, model: str, provider: Provider) -> Api | Reply:
        if problem := missing_key(model, provider):
            return Reply(fault=Fault.KEY, message=problem, tokens=Tokens())
        try:
            if (name := msgspec.json.encode(provider)) not in self._clients:
                async with self._opening:
                    if name not in self._clients:
                        self._clients[name] = await anyio.to_thread.run_sync(_open, provider, abandon_on_cancel=True)
        except Exception as error:
            message = f"Cannot set up a client for {model}. Check its address, any proxy, and the SDK's installation."
            # Only the type, as the text may quote an address with its password.
            return Reply(fault=Fault.SETTING, message=message, tokens=Tokens(), detail=type(error).__name__)
        return self._clients[name].api


def _fault(request: Request, answer: ApiReply, calls: tuple[FunctionCall, ...]) -> Fault | None:
    if answer.tokens and _was_cut_short(request, answer.tokens.input):
        return Fault.OVERFLOW
    return answer.fault or (None if (answer.text or "").strip() or calls else Fault.EMPTY)


def _was_cut_short(request: Request, read: int) -> bool:
    """Ollama drops what is past its context with no error. Then far too few tokens are read, or a power of two."""
    if read < _LEAST_CONTEXT:
        return False
    bytes_per_token = len(f"{request.system}{request.user}".encode()) / read
    return bytes_per_token > 8 or (bytes_per_token > 4.2 and read.bit_count() == 1)


def _mostly_thought(answer: ApiReply) -> bool:
    written, thought = _THOUGHT.subn("", answer.text or "")
    has_thought = answer.has_thought or bool(thought) or not (written or answer.calls)
    return has_thought and (answer.tokens is None or len(written.encode()) < 3 * answer.tokens.output)


def _key(provider: Provider) -> str:
    return os.environ.get(provider.key_env, "").strip() if provider.key_env else ""


def _is_makers(provider: Provider) -> bool:
    endpoint = provider.endpoint()
    return endpoint is None or bool(_MAKERS.match(endpoint))


def _open(provider: Provider) -> _Client:
    from swarm.roles.models.transport import Http

    kind, makers_url = _APIS[provider.api]
    url, key = provider.endpoint() or makers_url, _key(provider) or _NO_KEY
    login = {provider.key_header: key} if provider.key_header else {"Authorization": f"Bearer {key}"}
    http = Http(url, provider.headers | login, _ACCOUNT_HEADERS if _is_makers(provider) else ())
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
