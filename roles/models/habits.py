"""What a model's refusals have shown about the requests that it takes. No remedy can raise what a call costs."""

import re

from msgspec import Struct
from msgspec.structs import replace

from swarm.config.models import Provider
from swarm.roles.models.api_common import Wire
from swarm.state.calls import Remedy, Reply, Request

_LEAST_CAP = 1024  # A smaller number in a refusal is no model's limit.
_SIMPLER = ("schema", "json", "prompt")


class Habits(Struct):
    is_makers: bool  # The endpoint is that of the API's maker.
    _known: set[Remedy] = set()
    _structured: int = 0
    _cap_field: str | None = None
    _most: int | None = None

    def fitted(self, request: Request) -> Request:
        usual = "max_completion_tokens" if self.is_makers else "max_tokens"
        return replace(
            request,
            temperature=None if "no_temperature" in self._known else request.temperature,
            cap_field=self._cap_field or request.cap_field or usual,
            structured=_SIMPLER[max(self._structured, _SIMPLER.index(request.structured))],
            max_output_tokens=min(request.max_output_tokens, self._most or request.max_output_tokens),
        )

    def wire(self, provider: Provider) -> Wire:
        usual = self.is_makers or "responses" in self._known
        more = {"enable_thinking": False} if "no_thinking" in self._known else {}
        return Wire(more | provider.body, usual if provider.responses is None else provider.responses)

    def learn(self, sent: Request, refusal: Reply) -> None:
        if refusal.remedy == "simpler_json":
            self._structured = max(self._structured, min(_SIMPLER.index(sent.structured) + 1, len(_SIMPLER) - 1))
        elif refusal.remedy == "other_cap_field":
            self._cap_field = "max_completion_tokens" if sent.cap_field == "max_tokens" else "max_tokens"
        elif refusal.remedy == "lower_cap":
            named = map(int, re.findall(r"(?<![\w-])\d{4,7}(?![\w-])", refusal.detail))
            self._most = max((n for n in named if _LEAST_CAP <= n < sent.max_output_tokens), default=self._most)
        elif refusal.remedy:
            self._known.add(refusal.remedy)
