"""Declares `swarm serve`."""

from typing import Annotated

from typer import Option

from swarm.cli.options import File, Local, MaxTokens, Model, Profile, Sets, with_flags


def serve(
    host: Annotated[str, Option(metavar="ADDRESS", help="0.0.0.0 lets other machines in.")] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535, metavar="N", help="0 takes any that is free.")] = 8750,
    names: Annotated[
        list[str] | None, Option("--allow-host", metavar="NAME", help="A name by which people reach this server.")
    ] = None,
    max_upload: Annotated[int, Option(min=1, metavar="MB", help="The most that one task may send.")] = 200,
    model: Model = None,
    max_tokens: MaxTokens = None,
    local: Local = None,
    profile: Profile = None,
    file: File = None,
    sets: Sets = None,
) -> None:
    """Serve a page and an HTTP API on which a team submits and reviews reports. SWARM_SERVE_TOKEN sets the token."""
    from swarm.cli.handlers import serve
    from swarm.client import Client

    overrides = with_flags(sets, model, max_tokens)
    client = Client(local=local, profile=profile, config=file, overrides=overrides)
    serve.serve(client, overrides, host, port, names or [], max_upload * 1_000_000)
