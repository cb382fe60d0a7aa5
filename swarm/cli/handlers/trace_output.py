"""Prints the views of `swarm trace` and `swarm stats`, escaped for the terminal."""

import sys
from collections.abc import Iterable, Mapping

import msgspec

from swarm.cli.display import say, say_table
from swarm.history.trace.lines import columns, escaped
from swarm.history.trace.totals import Totals


def say_totals(title: str, rows: Mapping[str, Totals]) -> None:
    with_calls = any(row.calls or row.cached_calls for row in rows.values())
    table = [{title: escaped(name)} | columns(row, with_calls=with_calls) for name, row in rows.items()]
    say("")
    say_table(list(table[0]), (list(row.values()) for row in table))


def say_lines(lines: Iterable[str]) -> None:
    say(escaped("\n".join(lines)))


def say_view(view: object) -> None:
    sys.stdout.buffer.write(f"{escaped(msgspec.json.encode(view).decode())}\n".encode())
    sys.stdout.flush()
