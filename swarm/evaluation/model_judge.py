"""The `model` judge. Its calls are outside every task, so they are counted apart and have no budget."""

from pathlib import Path
from typing import Literal

import anyio
import msgspec

from swarm.config import prompts
from swarm.config.loader import read_mapping
from swarm.config.settings import Settings
from swarm.config.validation import checked_prompt
from swarm.coordinator.call_retries import MAX_WAIT_SECONDS
from swarm.coordinator.call_state import OUTAGES
from swarm.errors import UsageError
from swarm.evaluation.benchmark import Benchmark
from swarm.evaluation.verdicts import Judgement, Spend, Verdict
from swarm.roles.models.client import Caller, missing_key
from swarm.roles.models.prompts import Ask, render
from swarm.roles.models.replies import parse
from swarm.state.calls import BadReply, Fault, Reply, Request, price, worst_case

PROMPT = prompts.BUNDLED / "evaluation" / "grade.yaml"
TIMEOUT_SECONDS = 120.0


class _Grade(msgspec.Struct, frozen=True, kw_only=True):
    reason: str = ""
    verdict: Literal["correct", "wrong", "unsure"]


class ModelJudge:
    def __init__(self, benchmark: Benchmark, settings: Settings) -> None:
        if not (model := benchmark.judge_model or settings.model):
            raise UsageError("The judge is a model, and none is named. Give --judge-model or --model.")
        if (provider := model.partition(":")[0]) not in settings.providers:
            raise UsageError(
                f"The judge has the unknown provider {provider!r}. Choose from: {', '.join(settings.providers)}."
            )
        path = Path(benchmark.judge_prompt or PROMPT)
        self.model, self.prompt = model, checked_prompt(read_mapping(path), str(path))
        self._settings, self._cap, self._caller = settings, benchmark.judge_max_tokens, Caller()
        self._request("", "", "", "")  # A template that fails does so before the tasks are paid for.

    def missing_key(self) -> str | None:
        return missing_key(self.model, self._settings.provider(self.model))

    async def aclose(self) -> None:
        await self._caller.aclose()

    async def judge(self, question: str, truth: str, answer: str) -> Judgement:
        """An outage is tried again as `calls.retries` says, and a reply that is not the JSON once."""
        spend, complaint, outages = Spend(), "", 0
        while True:
            request = self._request(question, truth, answer, complaint)
            reply = await self._caller.call(request, self._settings.provider(self.model), TIMEOUT_SECONDS)
            spend += self._spend(request, reply)
            if reply.fault in OUTAGES and outages < self._settings.calls.retries:
                wait = reply.retry_after or self._settings.dispatch.retry_seconds * 2**outages
                await anyio.sleep(min(wait, MAX_WAIT_SECONDS))
                outages += 1
                continue
            if reply.fault:
                way_out = " Raise judge_max_tokens." * (reply.fault is Fault.TRUNCATED)
                return Judgement(Verdict.UNJUDGED, f"The judge failed. {reply.message}{way_out}", spend)
            try:
                grade = parse(reply.text, _Grade)
            except BadReply as error:
                if complaint:
                    return Judgement(Verdict.UNJUDGED, "The judge did not reply with a verdict.", spend)
                complaint = str(error)
                continue
            if grade.verdict == "unsure":
                return Judgement(Verdict.UNJUDGED, f"The judge is unsure. {grade.reason[:500]}", spend)
            return Judgement(Verdict(grade.verdict), grade.reason[:500], spend)

    def _request(self, question: str, truth: str, answer: str, complaint: str) -> Request:
        # As JSON, an answer cannot end its own field and write another reference.
        material = msgspec.json.encode({"question": question, "reference": truth, "answer": answer}).decode()
        ask = Ask(prompt="grade", language="en", variables={"material": material}, reply=_Grade)
        options = self._settings.options(self.model)
        system, user = render(ask, self.prompt, complaint, None if options.structured == "schema" else ask.schema)
        return Request(
            model=self.model,
            system=system,
            user=user,
            reply_schema=ask.schema,
            structured=options.structured,
            max_output_tokens=self._cap,
            cap_field=options.cap_field,
            temperature=0.0 if options.takes_temperature else None,
        )

    def _spend(self, request: Request, reply: Reply) -> Spend:
        options, tokens = self._settings.options(self.model), reply.tokens or worst_case(request)
        cost = price(tokens, options.input_price, options.output_price)
        if reply.tokens is None:
            return Spend(calls=1, unconfirmed_tokens=tokens.total, cost=cost)
        return Spend(calls=1, input_tokens=tokens.input, output_tokens=tokens.output, cost=cost)
