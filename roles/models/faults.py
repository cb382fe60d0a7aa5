"""Classifies a provider's errors as `Fault` codes.

Compatible servers agree on little more than the status, so the rest is told from their error codes and wording.
"""

import json
import math
import re
import time
from collections.abc import Mapping
from contextlib import suppress
from email.utils import mktime_tz, parsedate_tz
from typing import Any

from swarm.config.models import Provider
from swarm.roles.models.api_common import at
from swarm.state.calls import Fault, Remedy, Reply, Request, Tokens
from swarm.state.lang import lexicon
from swarm.state.precompiled import compiled

ROLE = "<role>"  # Stands in a message for the role's name, which a request does not carry.
DETAIL_CHARACTERS = 300

_MESSAGES = {
    Fault.RATE_LIMITED: "{model} turned the call away because of its rate limit.",
    Fault.OVERLOADED: "{model} is overloaded or not ready.",
    Fault.UNREACHABLE: "Cannot connect to {model}. Check its server, the network and providers.{provider}.base_url.",
    Fault.SERVER_ERROR: "The server of {model} failed, or sent something other than a model's reply.",
    Fault.TIMEOUT: "{model} did not answer in time.",
    Fault.QUOTA: "The account for {model} is out of quota or credit. Add some, or choose another model.",
    Fault.REJECTED: "{model} rejected the request.",
    Fault.OVERFLOW: "The request does not fit in the context of {model}.",
    Fault.TRUNCATED: "The reply of {model} was cut off at the output cap.",
    Fault.REFUSAL: "{model} refused to answer.",
    Fault.EMPTY: "{model} returned no text.",
    Fault.BAD_REPLY: "{model} could not keep to the shape that was asked for.",
}
# A rate limit's message may point to a page on billing or quotas, so neither word is enough.
_QUOTA = compiled(
    r"insufficient.(quota|balance|credit|funds)|credit.balance|spend(ing)?.limit|usage.limit|billing.(not.active|hard)"
    rf"|arrearage|exceeded your current quota(?!.*retry in)|{lexicon('asking').source('out_of_credit')}"
)
# DashScope words its limit per minute as OpenAI words a spent account.
_THROTTLED = compiled(r"^(?!.*\bfree\b).*(throttling|#token-limit|(aliyun|alibabacloud|dashscope).*your current quota)")
_OVERFLOW = compiled(
    r"context.(length|size|window|limit)|(prompt|input|request|messages?) (is |was )?too (long|large)"
    r"|maximum (model|prompt|input|sequence) length|input (token count|length).{0,40}(exceed|should be)"
    r"|tokens \+ .max_new_tokens|exceeded model token limit|reduce the length of"
)
_REFUSAL = compiled(r"content.(filter|policy|management policy)|was flagged|data.?inspection.?failed")
_BAD_KEY = compiled(r"(invalid|incorrect).(x.)?api.key|api.key.(is )?(not valid|invalid|expired)")
_UNKNOWN_MODEL = compiled(
    r"model.not.(found|exist)|(unknown|invalid|not a valid) model|model \S+ (does not exist|not f)"
)
_FORMAT = (
    r"(response.|text\.)format|json.(schema|object|mode)|structured.output|output.(config\.)?format|output_config:"
)
_CAP = r"max_(completion_|output_)?tokens"
_CAP_TOO_HIGH = compiled(r"too large|at most|range|maximum|less than|<=|\d > \d")
_CAP_REACHED = compiled(r"output limit was reached")
_TOOLS = r"\btools\b|tool.(choice|use|call)|function.?call|schema for function|\bfunctions\b"
# Some servers say it with a 404 or a 500.
_NO_TOOLS = compiled(rf"support\w* ({_TOOLS})|({_TOOLS}).{{0,40}}(requires|not (supported|enabled)|unsupported)")
_BAD_CALL = compiled(r"tool_use_failed|failed to (call a function|parse tool.call)")
_USE_TEXT = "does not take these tools as native calls. Use --set models.{}.tool_calls=text"
_ECHO = compiled(r"""['"]input['"]: .*""")  # A validation error may quote the request, and with it a document.


def failure(fault: Fault, model: str, **rest: Any) -> Reply:
    return Reply(fault=fault, message=_MESSAGES[fault].format(model=model, provider=model.partition(":")[0]), **rest)


def bad_endpoint(model: str, provider: Provider) -> Reply:
    where = f"providers.{model.partition(':')[0]}.base_url" if provider.base_url else f"{provider.api.upper()}_BASE_URL"
    message = f"The address of {model} is not that of an API, or it redirects. Check {where}."
    return Reply(fault=Fault.SETTING, message=message, tokens=Tokens())


def classify(status: int, body: bytes, model: str, provider: Provider, request: Request | None) -> Reply:
    """For any status but 2xx. `request` is None for a listing of models."""
    words = _ECHO.sub("", " ".join(error_parts(body)).lower())
    turned_away = (status < 500 and status != 408) or status in (503, 529)
    tokens = Tokens() if turned_away else None
    name = model.partition(":")[0]

    def advice(fault: Fault, message: str, remedy: Remedy | None = None) -> Reply:
        return Reply(fault=fault, message=message, tokens=tokens, remedy=remedy)

    if status < 400:
        return bad_endpoint(model, provider)
    if status == 429 and _THROTTLED.search(f"{name} {provider.base_url} {words}"):
        return failure(Fault.RATE_LIMITED, model, tokens=tokens)
    if status == 402 or (status < 500 and _QUOTA.search(words)):
        return failure(Fault.QUOTA, model, tokens=tokens)
    # A request that is too large is over the limit however long it waits.
    if (status == 429 or (status == 400 and "rate_limit_error" in words)) and "request too large" not in words:
        return failure(Fault.RATE_LIMITED, model, tokens=tokens)
    if status in (400, 403) and _REFUSAL.search(words):
        return failure(Fault.REFUSAL, model, tokens=tokens)
    if status in (401, 403) or (status == 400 and _BAD_KEY.search(words)):
        fix = f"Check {provider.key_env}" if provider.key_env else f"Name its variable in providers.{name}.key_env"
        return advice(Fault.KEY, f"{model} did not accept the key. {fix}.")
    if status == 413 or (status in (400, 422, 429, 500) and _OVERFLOW.search(words)):
        return failure(Fault.OVERFLOW, model, tokens=tokens)
    if request and request.tools and status in (400, 500) and _BAD_CALL.search(words):
        return failure(Fault.BAD_REPLY, model)  # The model did run, and the server could not read its call.
    if request and status in (400, 404) and re.search(r"v1/responses|responses api", words) and not provider.responses:
        return advice(Fault.SETTING, f"{model} needs the Responses API. Set providers.{name}.responses.", "responses")
    if request and status == 400 and "enable_thinking" in words:
        return advice(Fault.SETTING, f"{model} refuses enable_thinking. See providers.{name}.body.", "no_thinking")
    if request and request.tools and status in (404, 500, 501) and _NO_TOOLS.search(words):
        return advice(Fault.SETTING, f"{model} {_USE_TEXT.format(model)}", "text_tools")
    if status in (404, 405) or (status in (400, 422) and _UNKNOWN_MODEL.search(words)):
        return advice(Fault.SETTING, f"{model} was not found. Check the model's name, and providers.{name}.base_url.")
    if status == 400 and _CAP_REACHED.search(words):
        return failure(Fault.TRUNCATED, model)  # The model did run.
    if status in (400, 422) and request and (rejected := _rejected_setting(words, request, provider)):
        return advice(Fault.SETTING, *rejected)
    by_status = {408: Fault.TIMEOUT, 503: Fault.OVERLOADED, 529: Fault.OVERLOADED}
    return failure(by_status.get(status, Fault.REJECTED if status < 500 else Fault.SERVER_ERROR), model, tokens=tokens)


def _rejected_setting(words: str, request: Request, provider: Provider) -> tuple[str, Remedy | None] | None:
    """Of the parameters that were sent, the one that the error names first."""
    model, openai = request.model, provider.api == "openai"
    fixes: dict[str, tuple[str, Remedy | None]] = {}
    if request.temperature is not None:
        fixes["temperature"] = "does not take this temperature.", "no_temperature"
    if request.tools:
        fixes[_TOOLS] = _USE_TEXT.format(model), "text_tools"
    elif request.structured == "schema" or (openai and request.structured == "json"):
        fixes[_FORMAT] = "does not take this format of reply.", "simpler_json"
    if request.effort is not None:  # The user chose it, so it is theirs to change.
        fixes["effort|output_config:"] = f"does not take this effort. Use --set roles.{ROLE}.effort=null", None
    if _CAP_TOO_HIGH.search(words):
        fixes[_CAP] = f"does not allow so high an output cap. Lower roles.{ROLE}.max_output_tokens", "lower_cap"
    elif openai:
        fixes[_CAP] = "takes an output cap under neither of its names.", "other_cap_field"
    named = [(match.start(), fix) for pattern, fix in fixes.items() if (match := re.search(pattern, words))]
    if not named:
        return None
    message, remedy = min(named, key=lambda pair: pair[0])[1]
    return f"{model} {message}", remedy


def status_within(body: object) -> int | None:
    """A router that has already sent its 200 puts the provider's status in the body."""
    code = str(at(body, "error", "code"))
    return int(code) if re.fullmatch(r"[45]\d\d", code) else None


def decoded(body: bytes) -> Any:
    """None if it is not JSON. This parser, unlike msgspec's, lets a lone surrogate through."""
    try:
        return json.loads(body.decode("utf-8-sig", "replace"))
    except (ValueError, RecursionError):
        return None


def error_parts(body: bytes) -> tuple[str, str]:
    """An error's codes with the parameter that it names, and its message."""
    error = decoded(body)
    if error is None:
        return "", " ".join(re.sub(r"<[^<>]*>", " ", body[:4000].decode(errors="replace")).split())
    if isinstance(error, list) and error:
        error = error[0]
    if isinstance(error, dict):
        error = error.get("error") or error
    if not isinstance(error, dict):
        error = {"message": error}
    details = error.get("details")
    codes = [*map(error.get, ("param", "code", "type")), isinstance(details, dict) and details.get("error_code")]
    message = f"{error.get('message') or error.get('detail') or ''} {at(error, 'metadata', 'raw') or ''}"[:4000]
    return " ".join(code[:100] for code in codes if isinstance(code, str)), " ".join(message.split())


def scrubbed(text: str, key: str) -> str:
    """Short, printable, and without the key, a part of it or a masked echo of it."""

    def hide(match: re.Match[str]) -> str:
        word = match[0].rstrip(".")
        masked = "***" in word or re.search(r"\w(\.\.\.|…)\w", word) or word.startswith("sk-")
        part = any(word[at : at + 8] in key for at in range(len(word) - 7))
        return "[key]" + match[0][len(word) :] if masked or part or word == key else match[0]

    if len(key) >= 8:
        text = text.replace(key, "[key]")
    text = re.sub(r"[A-Za-z0-9_*.…+/=-]+", hide, text[:4000])
    return "".join(char if char.isprintable() else " " for char in text)[:DETAIL_CHARACTERS]


def retry_after(headers: Mapping[str, str]) -> float | None:
    """Seconds, from milliseconds, seconds or a date."""
    for name, per_second in (("retry-after-ms", 1000), ("retry-after", 1)):
        with suppress(ValueError):
            if math.isfinite(seconds := float(headers.get(name, "")) / per_second):
                return max(0.0, seconds)
    with suppress(ValueError, OverflowError):
        if date := parsedate_tz(headers.get("retry-after", "")):
            return max(0.0, mktime_tz(date) - time.time())
    return None
