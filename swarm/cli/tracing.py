"""`swarm trace` and `swarm stats`."""

import typer


def register(app: typer.Typer) -> None:
    pass
