"""`swarm doctor`: checks the config, keys, models, tools and bus, and suggests fixes."""

import difflib
from collections.abc import Callable
from contextlib import aclosing
from typing import Literal

import anyio
import msgspec
import typer
from msgspec.structs import replace

from swarm.cli.options import Exit
from swarm.config.loader import Config, home
from swarm.config.settings import Settings, mask_url
from swarm.errors import SwarmError
from swarm.metrics.members import alive
from swarm.metrics.survey import storage_report
from swarm.roles.models.client import Caller
from swarm.roles.models.faults import ROLE
from swarm.roles.models.prompts import wire_schema
from swarm.roles.models.replies import parse
from swarm.runtime.backend import open_bus, public_errors
from swarm.runtime.storage import REFUSE_SHARE, described
from swarm.state.calls import BadReply, Fault, Function, Reply, Request

LISTING_SECONDS = 15.0
_USERS_FAULTS = (Fault.KEY, Fault.QUOTA, Fault.SETTING, Fault.REJECTED, Fault.OVERFLOW, Fault.TRUNCATED)
_TOOL = Function(name="ready", description="Says that you are ready.", parameters={"type": "object", "properties": {}})


class Check(msgspec.Struct, frozen=True):
    check: str
    status: Literal["ok", "failed", "skipped"]
    message: str
    exit_code: int = 0


class _Probe(msgspec.Struct):
    ready: bool


def doctor(load: Callable[[], Config], *, json: bool) -> None:
    """Prints each check as it ends, and exits with the highest code among those that failed."""
    codes = []

    def show(check: Check) -> None:
        codes.append(check.exit_code)
        typer.echo(msgspec.json.encode(check) if json else f"{check.status:<8}{check.check}: {check.message}")

    anyio.run(_examine, load, show)
    if any(codes):
        raise typer.Exit(max(codes))


async def _examine(load: Callable[[], Config], show: Callable[[Check], None]) -> None:
    settings, check = _config(load)
    show(check)
    show(await _store())
    if settings is None:
        for name in ("models", "bus"):
            show(Check(name, "skipped", "Fix the config first."))
        return
    if not settings.models_in_use():
        show(Check("models", "ok", "None is configured, so every role runs on code alone."))
    async with aclosing(Caller()) as caller:
        for model, roles in settings.models_in_use().items():
            show(await _model(caller, settings, model, roles))
    if settings.tools.folder:
        for check in await _tools(settings):
            show(check)
    show(await _bus(settings))


def _config(load: Callable[[], Config]) -> tuple[Settings | None, Check]:
    try:
        with public_errors():
            config = load()
            prompts = config.prompts(config.settings)
    except SwarmError as error:
        return None, Check("config", "failed", str(error), Exit.BAD_INPUT)
    return config.settings, Check("config", "ok", f"The settings {'and prompts ' if prompts else ''}load.")


async def _store() -> Check:
    try:
        async with open_bus(None):
            return Check("store", "ok", f"It opens in {home()}.")
    except SwarmError as error:
        return Check("store", "failed", str(error), Exit.INTERNAL)


async def _bus(settings: Settings) -> Check:
    if not (url := settings.nats.url):
        return Check("bus", "skipped", "NATS_URL is not set. Only a fleet needs it.")
    try:
        async with open_bus(settings) as bus:
            coordinators, workers = await alive(bus, "coordinator"), await alive(bus, "worker")
            storage = await storage_report(bus)
    except SwarmError as error:
        return Check("bus", "failed", str(error), Exit.INTERNAL)
    if storage and storage.share >= REFUSE_SHARE:
        return Check("bus", "failed", f"Its storage is nearly full: {described(storage)}.", Exit.INTERNAL)
    who = f"{len(coordinators)} coordinator(s) and {len(workers)} worker(s) are alive"
    return Check("bus", "ok", f"{mask_url(url)} answers. {who}{'' if coordinators and workers else ', so tasks wait'}.")


async def _tools(settings: Settings) -> list[Check]:
    """Starts each server and asks for its tools. None is called."""
    from swarm.roles.tools.toolbox import Toolbox

    async with anyio.create_task_group() as servers:
        listed = await Toolbox(settings, servers).list(None)
        servers.cancel_scope.cancel()
    failed = [Check(f"tools:{name}", "failed", why.message, Exit.BAD_INPUT) for name, why in listed.down.items()]
    names = ", ".join(f"{tool.name} ({tool.permission})" for tool in listed.tools)
    return [Check("tools", "ok", f"These can be used: {names}."), *failed]


async def _model(caller: Caller, settings: Settings, model: str, roles: list[str]) -> Check:
    provider = settings.provider(model)
    listing = await caller.list_models(model, provider, LISTING_SECONDS)
    # Any other fault proves nothing: a server may have no listing, or a key no right to it.
    if isinstance(listing, Reply) and listing.fault in (Fault.UNREACHABLE, Fault.TIMEOUT):
        return _failed(model, listing, roles[0])
    replies, notes = [], list[str]()
    probes = {msgspec.json.encode(probe := _probe(settings, model, role)): (role, probe) for role in reversed(roles)}
    for role, probe in probes.values():
        seconds = settings.role(role).timeout_seconds
        reply = await caller.call(probe, provider, seconds)
        if reply.remedy == "text_tools":
            notes.append(" It takes no native tools, so they will be described in text.")
            reply = await caller.call(replace(probe, tools=()), provider, seconds)
        if reply.fault is Fault.TRUNCATED:
            way_out = f"Raise models.{model}.thinking_tokens" if reply.remedy else f"See roles.{role}.max_output_tokens"
            reply = replace(reply, message=f"{reply.message} {way_out}.")
        if reply.fault:
            return _failed(model, reply, role, listing if isinstance(listing, list) else None)
        replies.append(reply)
    counts = [reply.tokens.total for reply in replies if reply.tokens]
    message = f"It answers, for {', '.join(roles)}. The test used {sum(counts)} tokens."
    if len(counts) < len(replies):
        message = f"It answers, for {', '.join(roles)}. It reports no usage, so each call is charged at its worst case."
    try:
        for reply in replies:
            if not reply.calls:
                parse(reply.text, _Probe)
    except BadReply:
        message += " Its reply was not the JSON that was asked for, so expect gaps."
    return Check(model, "ok", message + "".join(notes[:1]))


def _probe(settings: Settings, model: str, role_name: str) -> Request:
    """With the role's own parameters, and a few words in place of its prompt."""
    options, role = settings.options(model), settings.role(role_name)
    tools = (_TOOL,) * (role_name == "researcher" and options.tool_calls == "native")
    return Request(
        model=model,
        tools=tools,
        system='Reply with exactly this JSON object: {"ready": true}',
        user="Are you ready?",
        reply_schema=wire_schema(_Probe),
        structured="prompt" if tools else options.structured,
        max_output_tokens=role.max_output_tokens + settings.thinking_room(model, role.effort),
        cap_field=options.cap_field,
        temperature=role.temperature if options.takes_temperature else None,
        effort=role.effort,
    )


def _failed(model: str, reply: Reply, role: str, offered: list[str] | None = None) -> Check:
    provider, _, name = model.partition(":")
    message = reply.message.replace(ROLE, role)
    if reply.detail:
        message += f" ({reply.detail})"
    if reply.fault is Fault.SETTING and offered and name not in offered:
        message += "".join(f" Did you mean {provider}:{near}?" for near in difflib.get_close_matches(name, offered, 1))
    return Check(model, "failed", message, Exit.BAD_INPUT if reply.fault in _USERS_FAULTS else Exit.INTERNAL)
