"""`swarm run --estimate`."""

from pathlib import Path

import anyio
import typer

from swarm.cli.display import note, say, say_json, say_table
from swarm.cli.handlers.audit import RunRequest
from swarm.cli.options import Exit
from swarm.config.loader import Config
from swarm.config.settings import Budget
from swarm.runtime.backend import public_errors
from swarm.runtime.estimate import estimate
from swarm.state.result import RoleUsage, Usage


def show_estimate(
    request: RunRequest, profile: str | None, file: Path | None, overrides: list[str], *, json: bool
) -> None:
    code = Exit.GOAL_MET
    with public_errors():
        config = Config(profile=profile, file=file, overrides=overrides)
        code_only = Config(profile=profile, file=file, overrides=[*overrides, "steps=[]"])
        for files, against, _ in request.tasks():
            found = anyio.run(estimate, files, against, request.fields, config, code_only)
            for gap in found.gaps:
                note(f"swarm: {gap.message}")
                code = Exit.BAD_INPUT
            if json:
                say_json({"sources": [file.name for file in (*files, *against)], "estimate": found.usage})
            else:
                say(f"{files[0].name}:" if request.each else "Expected, with no retry and nothing cached:")
                _show(found.usage, config.settings.budget)
    raise typer.Exit(code)


def _show(usage: Usage, budget: Budget) -> None:
    if not usage.calls:
        say("No calls and no tokens: no role has work for a model.")
        return
    rows = [(row.role, row.model, *_figures(row)) for row in usage.by_role]
    say_table(("ROLE", "MODEL", "CALLS", "TOKENS IN", "TOKENS OUT", "COST"), [*rows, ("all", "", *_figures(usage))])
    is_over = usage.input_tokens + usage.output_tokens > budget.max_tokens * (1 - budget.summary_share)
    ceiling = f"{budget.max_tokens:,} tokens"
    if budget.max_cost is not None:
        is_over |= float(usage.cost or 0) > budget.max_cost * (1 - budget.summary_share)
        ceiling += f" and a cost of {budget.max_cost:g}"
    say(f"The ceiling is {ceiling}.{' Some calls would probably go unfunded.' * is_over}")
    if usage.cost is None:
        say("For a cost, set models.<name>.input_price and output_price.")


def _figures(use: Usage | RoleUsage) -> tuple[str, ...]:
    cost = "unknown" if use.cost is None else f"{use.cost:,.4f}"
    return f"{use.calls:,}", f"{use.input_tokens:,}", f"{use.output_tokens:,}", cost
