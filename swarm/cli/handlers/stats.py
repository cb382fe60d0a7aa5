"""`swarm stats`."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta

from swarm.cli.display import note, say
from swarm.cli.handlers.tasks import ask
from swarm.cli.handlers.trace_output import say_lines, say_totals, say_view
from swarm.client import Client, bus_of, is_local
from swarm.errors import UsageError
from swarm.history.trace import stats as totalling
from swarm.history.trace.lines import escaped, tallied
from swarm.state.phrases import one_line

_UNITS = {"m": "minutes", "h": "hours", "d": "days", "w": "weeks"}


def stats(client: Client, since: str | None, order: str, *, json: bool) -> None:
    moment = None if since is None else _moment(since)
    found = ask(client, lambda: totalling.stats(bus_of(client), moment, order, is_local=is_local(client)))
    for task_id, damage in found.damaged.items():
        note(escaped(f"swarm: Task {task_id} is left out. {damage}"))
    if json:
        say_view(found)
    elif not found.tasks:
        note("No tasks.")
    else:
        say(f"Tasks     {found.tasks:,}: {tallied(found.stops.items())}")
        for title, rows in {"ROLE": found.roles, "MODEL": found.models, "TOOL": found.tools}.items():
            _say_rows(title, rows)


def _say_rows(title: str, rows: Sequence[totalling.Row]) -> None:
    if rows:
        say_totals(title, {row.name: row for row in rows})
    for row in rows:
        if last := row.last_failure:
            codes = one_line(tallied(row.failures.items()))
            say_lines([f"- {row.name}: {codes}. The last: swarm trace {last.task_id} --job {last.job}"])


def _moment(text: str) -> datetime:
    try:
        if span := re.fullmatch(r"(\d+) ?([mhdw])", text.strip().lower()):
            return datetime.now(UTC) - timedelta(**{_UNITS[span[2]]: int(span[1])})
        moment = datetime.fromisoformat(text.strip())
    except (ValueError, OverflowError) as error:
        raise UsageError(
            f"--since takes a span such as 90m, 24h or 7d, or a date such as 2026-03-01, not {text!r}."
        ) from error
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)
