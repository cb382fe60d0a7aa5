"""`Rule` and `Example`. A rule's opening comment and examples become its manual page and its tests."""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

from msgspec import Struct

from swarm.state.checks import Check

if TYPE_CHECKING:
    from swarm.roles.aligner.scope import TaskScope
    from swarm.roles.verifier.scope import Scope


class Example(Struct, frozen=True):
    text: str  # Markdown, with {} where the number stands.
    right: str
    wrong: str
    is_workbook: bool = False  # The text is one table, from cell A1 on, whose cells may be formulas.


class Rule(Struct, frozen=True, kw_only=True):
    examples: tuple[Example, ...]
    table: Callable[["Scope"], Iterable[Check]] | None = None
    passage: Callable[["Scope"], Iterable[Check]] | None = None
    task: Callable[["TaskScope"], Iterable[Check]] | None = None  # Across all units and sources.
