"""The base of every kind of model call: it renders the role's prompt and parses the JSON reply."""

from abc import abstractmethod
from collections.abc import Sequence

import msgspec

from swarm.config.prompts import bundled, choose
from swarm.coordinator import events as ev
from swarm.coordinator.jobs import Job
from swarm.coordinator.playbook import ModelCall
from swarm.coordinator.task_state import Run
from swarm.roles.models.prompts import Ask, render
from swarm.roles.models.replies import parse
from swarm.state.calls import Reply, Request

MIN_CALL_BYTES, MAX_CALL_BYTES = 1200, 28_000


class PromptedCall(ModelCall):
    @abstractmethod
    def ask(self, model: str | None = None) -> Ask:
        """`model` is the one that will be called, where that is known."""

    def reply_type(self) -> type[msgspec.Struct]:
        """Override it where the prompt is costly to build again."""
        return self.ask().reply

    def request(self, model: str, complaint: str = "") -> Request:
        return render_request(self.run, self.job.role, self.ask(model), model, complaint)

    def decode(self, reply: Reply) -> msgspec.Struct:
        return parse(reply.text, self.reply_type())


def queue_first(smaller: Sequence[Job]) -> list[ev.Verdict]:
    """Queue the jobs that a job was split into, if there are any."""
    return [ev.JobsQueued(jobs=tuple(smaller), first=True)] if smaller else []


def funds(run: Run, role_name: str) -> int:
    """About how many tokens the role may use in all."""
    settings, role = run.opened.settings, run.role(role_name)
    price = settings.options(role.model).input_price if role.model else None
    limits = [settings.budget.max_tokens, role.budget.max_tokens]
    for cost in (settings.budget.max_cost, role.budget.max_cost) if price else ():
        limits.append(None if cost is None or not price else int(cost / price * 1_000_000))
    return min(limit for limit in limits if limit is not None)


def call_bytes(run: Run, role_name: str) -> int:
    """The data that one call of the role may hold. It leaves room in the context, and in the budget for more calls."""
    model = run.role(role_name).model
    context = run.opened.settings.options(model).context_tokens if model else MAX_CALL_BYTES
    return max(MIN_CALL_BYTES, min(MAX_CALL_BYTES, context, funds(run, role_name) // 8))


def render_request(run: Run, role_name: str, asked: Ask, model: str, complaint: str = "") -> Request:
    role, options = run.role(role_name), run.opened.settings.options(model)
    name = role.prompts.get(asked.prompt, asked.prompt)
    prompts = run.opened.prompts if name in run.opened.prompts else bundled()  # A task may be older than a prompt.
    prompt, schema = choose(prompts, name, options.family or "", asked.language), asked.schema
    system, user = render(asked, prompt, complaint, None if asked.tools or options.structured == "schema" else schema)
    may_think = role.effort not in (None, "none")  # Thinking counts against the cap, and no ask can foresee it.
    cap = role.max_output_tokens if may_think else asked.max_output_tokens or role.max_output_tokens
    return Request(
        model=model,
        system=system,
        user=user,
        reply_schema=schema,
        structured=options.structured,
        max_output_tokens=min(role.max_output_tokens, cap) + run.opened.settings.thinking_room(model, role.effort),
        cap_field=options.cap_field,
        temperature=role.temperature if options.takes_temperature else None,
        effort=role.effort,
        tools=asked.tools,
    )
