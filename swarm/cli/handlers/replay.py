"""`swarm replay`: from the recording, live, or for a single call."""

import secrets
from collections.abc import Iterator
from difflib import unified_diff
from pathlib import Path

import msgspec

from swarm.cli.display import Progress, note, say, say_json, usage_lines
from swarm.cli.handlers.audit import OutputOptions
from swarm.cli.handlers.diff import INDENT, lines, verdict
from swarm.cli.handlers.results import finished
from swarm.cli.handlers.tasks import ask, client_for
from swarm.cli.options import Exit
from swarm.client import Client, bus_of, is_local
from swarm.config.loader import Config
from swarm.coordinator import events as ev
from swarm.history.diff import Differences, between
from swarm.history.replay import live
from swarm.history.replay.offline import replayed
from swarm.history.replay.recording import Recording
from swarm.history.replay.settings import Variation
from swarm.protocol import pretty
from swarm.runtime.out_folder import default_out
from swarm.runtime.task_log import TaskLog
from swarm.state.phrases import count, one_line
from swarm.state.result import Result


class Replay(msgspec.Struct, frozen=True):
    task_id: str
    local: bool | None
    file: Path | None
    overrides: list[str]
    out: Path | None
    json: bool

    def offline(self) -> Exit:
        client = self._client()
        OutputOptions(self.out, self.json, None).prepare()

        async def work() -> Exit:
            before, recording, variation = await self._load(client)
            async with replayed(bus_of(client), recording, before, variation) as again:
                if self.out:
                    await again.save(self.out)
            calls = sum(isinstance(event, ev.CallEnded) for event in recording.events())
            used, result = f"{count(calls, 'call')} to models and {len(before.actions):,} to tools", again.result
            head = f"Replay    {self.task_id}{f', from the recording of {used}' * bool(calls)}"
            return self._show(result, again.differences, head)

        return ask(client, work)

    def live(self) -> Exit:
        client, here = self._client(), Client(local=True, config=self.file, overrides=self.overrides)
        new_id, progress = f"{self.task_id[:40]}-live-{secrets.token_hex(3)}", Progress()
        folder = self.out or default_out(new_id)
        OutputOptions(self.out, self.json, None).prepare()

        async def work() -> Exit:
            async with here:
                before, recording, variation = await self._load(client)
                await live.start(bus_of(client), bus_of(here), recording, variation, new_id)
                note(f"The new task is {new_id}.")
                with progress.showing():
                    result = await here.wait(new_id, out=folder, on_progress=progress.show)
                found = between(before, result, (recording.events(), await TaskLog(bus_of(here), new_id).read()))
            report = f"Report    {folder / 'report.md'}; its wording is not compared"
            head = f"Replay    {self.task_id}, live as {new_id}", *usage_lines(result.usage), report
            return self._show(result, found, *head)

        return ask(client, work)

    def job(self, job_id: str) -> Exit:
        client = self._client()

        async def work() -> live.JobReplay:
            recording = await Recording.load(bus_of(client), await client.status(self.task_id))
            return await live.one_job(bus_of(client), recording, self._variation(client), job_id)

        again = ask(client, work)
        if self.json:
            say_json(again)
        else:
            say(*_job_lines(again))
        return Exit.INCOMPLETE if again.live.status != ev.ANSWERED else Exit.GOAL_MET if again.same else Exit.FINDING

    def _client(self) -> Client:
        return client_for(self.task_id, self.local, self.file, self.overrides)

    def _variation(self, client: Client) -> Variation:
        return Variation(Config(file=self.file, overrides=self.overrides), self.file is not None, is_local(client))

    async def _load(self, client: Client) -> tuple[Result, Recording, Variation]:
        before = await finished(client, self.task_id)
        return before, await Recording.load(bus_of(client), await client.status(self.task_id)), self._variation(client)

    def _show(self, result: Result, found: Differences, *head: str) -> Exit:
        if self.json:
            say_json(msgspec.structs.asdict(result) | {"differences": found})
        else:
            counts = f"{count(len(result.facts), 'fact')}, {count(len(result.findings), 'finding')}"
            say(*head, f"Result    {result.stop}, {counts}", *lines(found))
        return verdict(found)


def _job_lines(again: live.JobReplay) -> Iterator[str]:
    yield f"Job       {again.job} of {again.task_id}, by the {again.role}"
    for title, exchange in (("Recorded", again.recorded), ("Live", again.live)):
        reply, tokens = exchange.reply, exchange.reply.tokens
        used = f", {tokens.input:,} tokens in, {tokens.output:,} out" if tokens else ""
        yield f"{title:<10}{exchange.request.model}: {exchange.status}{used}"
        why = (reply.message, reply.detail, exchange.complaint, *(f"refused {line}" for line in exchange.refused))
        yield from (f"{INDENT}- {one_line(line)}" for line in why if line)
    prompts = [f"{e.request.system}\n\n{e.request.user}".splitlines() for e in (again.recorded, again.live)]
    yield from _changes("Prompt", *prompts, context=1)
    replies = [pretty(e.content).decode() if e.content else e.reply.text for e in (again.recorded, again.live)]
    yield from _changes("Reply", *(text.splitlines() for text in replies), context=1000)


def _changes(title: str, *texts: list[str], context: int) -> Iterator[str]:
    old, new = texts
    changed = [line for line in list(unified_diff(old, new, n=context))[2:] if not line.startswith("@@")]
    yield f"{title:<10}{'differs (- recorded, + live)' if changed else 'the same'}"
    for line in changed:
        text = line[1:]
        yield f"{INDENT}{line[0]} {' ' * (len(text) - len(text.lstrip(' ')))}{one_line(text)}"
