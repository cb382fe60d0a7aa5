"""Declares `swarm mcp`."""

from pathlib import Path
from typing import Annotated

from typer import Argument

from swarm.cli.options import File, MaxTokens, Model, Profile, Sets, with_flags
from swarm.errors import UsageError


def mcp(
    folders: Annotated[
        list[Path], Argument(metavar="FOLDER", help="All that a calling agent may read.", show_default=False)
    ],
    model: Model = None,
    max_tokens: MaxTokens = None,
    profile: Profile = None,
    file: File = None,
    sets: Sets = None,
) -> None:
    """Serve audit, ask, status and facts to another agent, as MCP tools over stdio."""
    import anyio

    from swarm.client import Client, checked_models
    from swarm.config.loader import home
    from swarm.server.mcp import serve
    from swarm.server.mcp.folders import Folders
    from swarm.server.mcp.handlers import CONFINED

    if fixed := CONFINED.keys() & {item.partition("=")[0].strip() for item in sets or ()}:
        raise UsageError(f"{min(fixed)} cannot be set here: `swarm mcp` reads nothing but its folders.")
    overrides = [*with_flags(sets, model, max_tokens), *(f"{key}={value}" for key, value in CONFINED.items())]
    client = Client(local=True, profile=profile, config=file, overrides=overrides)
    uses_model = bool(checked_models(client))
    served = Folders(folders, home())
    anyio.run(lambda: serve(client, served, uses_model=uses_model))
