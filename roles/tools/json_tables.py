"""Converts JSON to Markdown tables, so that every number has a row and a column label."""

import json
import re
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

_MAX_COLUMNS = 60  # Records that share few keys would make a huge, empty table.


def parsed(text: str) -> Any:
    """The JSON value, with its numbers as they were written, or None."""
    try:
        return json.loads(text, parse_float=Decimal, parse_int=Decimal, parse_constant=str)
    except (ValueError, ArithmeticError, RecursionError):
        return None


def as_markdown(value: Any) -> str:
    return "\n\n".join(_blocks(value, ()))


def _blocks(value: Any, path: tuple[str, ...]) -> Iterator[str]:
    heading = f"## {' / '.join(path)}\n\n" if path else ""
    if isinstance(value, str):
        yield heading + value
    elif rows := _rows(value):
        yield heading + _table(rows)
    elif isinstance(value, dict) and value:
        plain = {key: item for key, item in value.items() if _is_cell(item)}
        if plain:
            yield heading + _table([["", "value"], *([_words(key), item] for key, item in plain.items())])
        for key in (key for key in value if key not in plain):
            yield from _blocks(value[key], (*path, _words(key)))
    elif isinstance(value, list) and value and all(map(_is_cell, value)):
        yield heading + "\n".join(f"- {_cell(item)}" for item in value)
    elif isinstance(value, list) and value:
        for item in value:
            yield from _blocks(item, (*path, *_name(item)))
    else:
        yield heading + (_cell(value) or "(empty)")


def _rows(value: Any) -> list[list[Any]] | None:
    """A table's rows, its header first, for the usual shapes of one."""
    if isinstance(value, dict) and len(value) == 2 and isinstance(columns := value.get("columns"), list):
        body = next(item for key, item in value.items() if key != "columns")
        is_grid = isinstance(body, list) and all(isinstance(row, list) and len(row) == len(columns) for row in body)
        return _named_first([[*map(_words, columns)], *body]) if is_grid and columns else None
    items = list(value.values()) if isinstance(value, dict) else value
    if not isinstance(items, list) or not items:
        return None
    if isinstance(value, list) and all(isinstance(row, list) and row and len(row) == len(items[0]) for row in items):
        has_header = len(items) > 1 and all(isinstance(cell, str) for cell in items[0])
        return items if has_header else [[""] * len(items[0]), *items]
    if not all(isinstance(item, dict) for item in items):
        return None
    records = [dict(_flat(item, "")) for item in items]
    keys = list(dict.fromkeys(key for record in records for key in record))
    if not 0 < len(keys) <= _MAX_COLUMNS or not all(_is_cell(cell) for record in records for cell in record.values()):
        return None
    rows: list[list[Any]] = [[*map(_words, keys)], *([record.get(key) for key in keys] for record in records)]
    if isinstance(value, list):
        return _named_first(rows)
    return [[name, *row] for name, row in zip(["", *map(_words, value)], rows, strict=True)]


def _named_first(rows: list[list[Any]]) -> list[list[Any]]:
    """A reader takes the first column for the rows' names, and a record often begins with an id."""
    for at in range(len(rows[0])):
        if all(isinstance(row[at], str) for row in rows[1:]):
            return [[row[at], *row[:at], *row[at + 1 :]] for row in rows]
    return rows


def _flat(record: dict[str, Any], prefix: str) -> Iterator[tuple[str, Any]]:
    for key, item in record.items():
        if isinstance(item, dict) and item:
            yield from _flat(item, f"{prefix}{key}\t")
        else:
            yield prefix + key, item


def _name(item: Any) -> tuple[str, ...]:
    texts = (text for text in item.values() if isinstance(text, str)) if isinstance(item, dict) else ()
    return tuple(_cell(text) for text in texts if 0 < len(text) <= 80)[:1]


def _is_cell(value: Any) -> bool:
    if isinstance(value, list):
        return all(isinstance(item, str) and len(item) <= 40 for item in value) and len(value) <= 10
    return not value or not (isinstance(value, dict) or (isinstance(value, str) and "\n" in value.strip()))


def _table(rows: list[list[Any]]) -> str:
    lines = [f"| {' | '.join(map(_cell, row))} |" for row in rows]
    return "\n".join([lines[0], "|" + "---|" * len(rows[0]), *lines[1:]])


def _cell(value: Any) -> str:
    if value is None:
        return ""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, list):
        return "; ".join(map(_cell, value))
    if isinstance(value, dict):
        return "; ".join(f"{_cell(key)}: {_cell(item)}" for key, item in value.items())
    if isinstance(value, int | float | Decimal):
        number = Decimal(str(value))
        return f"{number:f}" if abs(number.adjusted()) < 40 else str(number)
    return re.sub(r"[\\|<*`\[]", r"\\\g<0>", " ".join(str(value).split()))


def _words(key: Any) -> str:
    """net_sales and netSales as words. Names such as kWh and iPhone stay whole."""
    text = key if isinstance(key, str) else _cell(key)
    return " ".join(re.sub(r"_|(?<=[a-z]{2})(?=[A-Z][a-z])", " ", text).split())
