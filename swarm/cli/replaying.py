"""`swarm replay` and `swarm diff`."""

import typer


def register(app: typer.Typer) -> None:
    pass
