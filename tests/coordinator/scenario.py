"""The pure coordinator driven by hand, with the real roles and no bus, clock or process."""

import json
from datetime import datetime, timedelta
from functools import cache

import msgspec
from omegaconf import OmegaConf

from swarm.bus.ports import sha256
from swarm.config.prompts import BUNDLED
from swarm.config.settings import Settings
from swarm.config.validation import checked, checked_prompt
from swarm.coordinator import call_lifecycle
from swarm.coordinator.events import Event, JobSent, StoredSource, TaskOpened, Timing
from swarm.coordinator.library import Library
from swarm.coordinator.playbook import Now, Output
from swarm.coordinator.state_machine import Failed, Retry, Succeeded, Tick, step
from swarm.coordinator.task_state import fold
from swarm.playbooks import outcome
from swarm.playbooks.stages import Stages
from swarm.roles.jobs import perform
from swarm.state.calls import Reply, Tokens, input_bytes
from swarm.state.document import Document
from swarm.state.failure import Failure, JobError
from swarm.state.task import Field

START = datetime(2025, 1, 2, 3, 4, 5)
FLAKY = Failure(code="crashed", message="It broke.", retry=True)
PROMPTS = {p.stem: checked_prompt(msgspec.yaml.decode(p.read_bytes()), p.name) for p in BUNDLED.glob("*.yaml")}
SINGLY = {"dispatch": {"units_per_job": 1}}  # So that a test can fail or hold up the job of one unit.
remembered = cache(perform)


class Scenario:
    """`answer` takes a Request and gives a Reply, or the content of a good one. `against` names some of `sources`."""

    def __init__(self, sources, fields=(), *, answer=None, question="", against=(), **settings):
        self.model, self.requests = answer, []
        settings = checked(OmegaConf.to_container(OmegaConf.merge(msgspec.to_builtins(Settings()), SINGLY, settings)))
        sources = {name: data if isinstance(data, bytes) else data.encode() for name, data in sources.items()}
        self.blobs = {sha256(data): data for data in sources.values()}
        self.log = [
            TaskOpened(
                run="r",
                at="2025-01-02T03:04:05Z",
                digest=None,
                sources=tuple(
                    StoredSource(id=f"S{n}", name=name, read_as=name, blob=sha256(data), against=name in against)
                    for n, (name, data) in enumerate(sources.items(), 1)
                ),
                fields=tuple(Field(name=field) if isinstance(field, str) else field for field in fields),
                settings=settings,
                question=question,
                prompts=PROMPTS if settings.models_in_use() else {},
            )
        ]
        self.spent = 0.0
        self.restart()

    def restart(self, keep=None):
        """Forget all but the first `keep` events, as they would come back from storage."""
        self.log = msgspec.json.decode(msgspec.json.encode(self.log[:keep]), type=list[Event])
        self.run, self.library, self.sent = fold("t", self.log), Library(), []
        self._publish(job for job, entry in self.run.open.items() if not entry.retrying)

    def tell(self, message, after=0.0):
        self.spent += after
        events = self._step(message)
        while call := call_lifecycle.next_call(self.run, self.spent):
            request = call_lifecycle.request_for(Stages(self.run, self.library), call)
            if not (offered := self._step(call_lifecycle.Offer(call.job.id, request, "blob"))):
                break
            events += offered
            if call.sent:
                self.sent.append((call.job, call.attempt, request))
                self.requests.append((self.spent, call.job, request))
        return events

    def time_of_day(self):
        return f"{START + timedelta(seconds=self.spent):%FT%TZ}"

    def _step(self, message):
        events = step(Stages(self.run, self.library), message, Now(self.spent, self.time_of_day()))
        self.log += events
        loaded = len(self.library.documents)
        self._publish(event.job for event in events if isinstance(event, JobSent))
        return events + self._step(Tick()) if len(self.library.documents) > loaded else events

    def retry(self, **budget):
        settings = self.run.opened.settings
        self.tell(Retry(msgspec.structs.replace(settings, budget=msgspec.structs.replace(settings.budget, **budget))))
        return self.finish()

    def reply(self, sent):
        """What a healthy worker would answer."""
        job, attempt, payload = sent
        if job.is_call:
            if not isinstance(reply := self.model(payload), Reply):
                text = reply if isinstance(reply, str) else json.dumps(reply)
                reply = Reply(text=text, tokens=Tokens(input_bytes(payload) // 4, len(text) // 4))
            return call_lifecycle.Answered(job.id, attempt, reply)
        source = self.blobs[msgspec.json.decode(payload)["blob"]] if job.role == "reader" else b""
        if job.role == "reader" and (ranges := (given := json.loads(payload)).get("ranges")):
            payload = json.dumps(given | {"laid_out": [json.loads(self.blobs[blob]) for blob in ranges]}).encode()
        if job.kind == "search":
            source = self.documents(payload)
        try:
            return self.success(sent, remembered(job.kind or job.role, payload, source))
        except JobError as error:
            return Failed(job.id, attempt, error.failure, Timing())

    def documents(self, search):
        return b"[%b]" % b",".join(self.blobs[blob] for *_, blob in json.loads(search)["sources"])

    def success(self, sent, output, by=None):
        job, attempt, _ = sent
        self.blobs[sha256(output)] = output
        return Succeeded(job.id, attempt, Output(by or job.role, output, sha256(output)), Timing())

    def failure(self, sent, failure=FLAKY):
        return Failed(sent[0].id, sent[1], failure, Timing())

    def until(self, role, answer=None):
        """Answer jobs in order until one for `role` is next, and hand that over. None when the task has finished."""
        while not self.run.is_finished:
            if not self.sent:
                self.tell(Tick(), after=0.25)
            elif (sent := self.sent.pop(0))[0].role == role:
                return sent
            else:
                self.tell((answer and answer(sent)) or self.reply(sent))
        return None

    def finish(self, answer=None):
        self.until(None, answer)
        return outcome.result(self.run)

    def _publish(self, job_ids):
        for source in self.run.read.keys() - self.library.documents.keys():
            self.library.add(source, msgspec.json.decode(self.blobs[self.run.read[source].blob], type=Document))
        for entry in [self.run.open[job] for job in job_ids if job in self.run.open]:
            payload = msgspec.json.encode(Stages(self.run, self.library).code_job(entry.job).input())
            self.sent.append((entry.job, entry.attempt, payload))
