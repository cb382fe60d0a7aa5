"""Runs a benchmark's attempts concurrently through one client.

A task's id follows from its case and attempt. So after any interruption the same ids find the same tasks in the run's
store: a finished one is only judged, and an open one goes on from its log.
"""

import hashlib
import os
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import AsyncExitStack, aclosing
from functools import cache, partial
from pathlib import Path
from typing import Any

import anyio
import msgspec

from swarm.bus.ports import sha256
from swarm.client import Client
from swarm.config.loader import home
from swarm.config.settings import Settings
from swarm.errors import UsageError
from swarm.evaluation.benchmark import Benchmark, flat
from swarm.evaluation.cases import Case, read_cases
from swarm.evaluation.folder import Attempt, Manifest, RunFolder, slug
from swarm.evaluation.judges import judged, said, trouble
from swarm.evaluation.model_judge import ModelJudge
from swarm.evaluation.verdicts import Spend, Verdict
from swarm.roles.models.client import first_missing_key
from swarm.runtime.sources import list_files
from swarm.state.result import Result

MAX_QUOTES = 5
# These say how fast or where the work is done, and not what comes of it.
_OF_NO_EFFECT = ("calls.", "dispatch.", "worker.", "fleet.", "nats.", "logging.", "metrics.")


class _ClientApart(Client):
    """It has the user's config, and a store of its own."""

    def __init__(self, benchmark: Benchmark) -> None:
        super().__init__(
            local=True, profile=benchmark.profile, config=benchmark.config, overrides=benchmark.overrides()
        )
        self.settings = self._config.settings
        self.prompts = self._config.prompts(self.settings)

    def within(self, store: Path) -> Client:
        self._store = store
        return self


class Evaluation:
    def __init__(self, benchmark: Benchmark) -> None:
        self.benchmark = benchmark
        self._all = read_cases(benchmark)
        self.cases = self._all[: benchmark.limit]
        self._client = _ClientApart(benchmark)
        self.settings = self._client.settings
        if not self.settings.models_in_use() and not any(case.file for case in self.cases):
            raise UsageError("No case has a file, so only research can answer them. Give --model.")
        is_wanted = any(case.judge == "model" for case in self._all)
        self.model_judge = ModelJudge(benchmark, self.settings) if is_wanted else None

    def manifest(self) -> Manifest:
        usual, now = (dict(flat(msgspec.to_builtins(settings))) for settings in (Settings(), self.settings))
        conditions: dict[str, Any] = {
            key: value
            for key, value in now.items()
            if value != usual.get(key) and not key.startswith(_OF_NO_EFFECT) and not _is_pace(key)
        }
        conditions |= {"judge": self.benchmark.judge, "tolerance": self.benchmark.tolerance}
        if self._client.prompts:
            conditions["the prompts' digest"] = _digest(self._client.prompts)
        if self.model_judge:
            conditions["judge_model"] = self.model_judge.model
            conditions["the judge prompt's digest"] = _digest(self.model_judge.prompt)
        digest_of = cache(_file_digest)
        return Manifest(
            conditions=msgspec.json.decode(msgspec.json.encode(conditions)),
            cases={case.id: _digest((case.digest, case.judge, bool(case.file))) for case in self._all},
            files={case.id: digest for case in self._all if case.file and (digest := digest_of(case.file))},
        )

    def attempts(self) -> Iterator[tuple[Case, int]]:
        return ((case, number) for number in range(1, self.benchmark.pass_at_k + 1) for case in self.cases)

    def left(self, folder: RunFolder, *, retry: bool) -> list[tuple[Case, int]]:
        def is_left(case: Case, before: Attempt | None) -> bool:
            return before is None or (retry and is_worth_retrying(case, before))

        return [(case, n) for case, n in self.attempts() if is_left(case, folder.attempts.get((case.id, n)))]

    def check_keys(self) -> None:
        if problem := first_missing_key(self.settings) or (self.model_judge and self.model_judge.missing_key()):
            raise UsageError(problem)

    async def run(self, folder: RunFolder, left: list[tuple[Case, int]], on_end: Callable[[Attempt], None]) -> None:
        waiting = deque(left)

        async def work() -> None:
            while waiting:
                case, number = waiting.popleft()
                folder.add(attempt := await self._attempt(case, number, folder.attempts.get((case.id, number))))
                on_end(attempt)

        async with AsyncExitStack() as stack:
            if self.model_judge:
                await stack.enter_async_context(aclosing(self.model_judge))
            await stack.enter_async_context(self._client.within(folder.store))
            workers = await stack.enter_async_context(anyio.create_task_group())
            for _ in range(self.benchmark.concurrency):
                workers.start_soon(work)

    async def _attempt(self, case: Case, number: int, before: Attempt | None) -> Attempt:
        """After a failure the task is made anew. After a judge's failure it is only fetched again."""
        reruns = before.reruns + before.is_broken if before else 0
        spent, judge_spent = (before.spend, before.judge_spend) if before else (Spend(), Spend())
        record = partial(Attempt, task_id=case.id, attempt=number, ground_truth=case.truth, reruns=reruns)
        task = f"{slug(case.id) or 'case'}-{_digest(case.id)[:10]}-{number}{f'-r{reruns}' if reruns else ''}"
        try:
            await self._client.submit([case.file] if case.file else [], question=case.question, task_id=task)
        except UsageError as error:
            return record(verdict=Verdict.FAILED, reason=str(error), spend=spent, judge_spend=judge_spent)
        result = await self._client.wait(task)
        judgement = await judged(case, result, self.benchmark.tolerance, self.model_judge)
        is_counted = before is not None and before.task == task
        return record(
            verdict=judgement.verdict,
            answer=said(result),
            reason=judgement.reason,
            evidence=_evidence(result),
            trouble=trouble(result),
            task=task,
            spend=spent if is_counted else spent + msgspec.convert(result.usage, Spend, from_attributes=True),
            judge_spend=judge_spent + judgement.spend,
        )


def is_worth_retrying(case: Case, attempt: Attempt) -> bool:
    return attempt.is_broken or (attempt.verdict is Verdict.UNJUDGED and case.judge == "model" and bool(case.truth))


def _is_pace(key: str) -> bool:
    return key.endswith((".concurrency", ".per_minute"))


def _digest(item: object) -> str:
    return sha256(msgspec.json.encode(item, order="sorted"))[:16]


def _file_digest(attachment: str) -> str | None:
    """None if it cannot be read, so that it may be put right and tried again."""
    digests = []
    for file in list_files([attachment], home()):
        if file.url:
            digests.append(file.url)
        elif os.path.isfile(file.location) and os.access(file.location, os.R_OK):  # noqa: PTH113
            with Path(file.location).open("rb") as content:
                digests += [ascii(file.name), hashlib.file_digest(content, "sha256").hexdigest()]
    return _digest(digests) if digests else None


def _evidence(result: Result) -> tuple[str, ...]:
    if result.question is None:
        return tuple(finding.message for finding in result.findings[:MAX_QUOTES])
    cited = set(result.answer.evidence if result.answer else ())
    return tuple(dict.fromkeys(fact.evidence[0].quote for fact in result.facts if fact.id in cited))[:MAX_QUOTES]
