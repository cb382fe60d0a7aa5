"""Every check that code makes, one module for each code in config/rules.py.

A rule proposes a relation between numbers and tests it. It gives a `Check` whether that passes or fails, and for a
failure the witnesses that it saw. It never says how severe a failure is: state/severity.py does.
"""

from collections.abc import Iterable, Iterator
from functools import cache
from importlib import import_module
from typing import get_args

from msgspec.structs import replace

from swarm.config.rules import RuleCode
from swarm.roles.rules.rule import Rule
from swarm.state.checks import Check


@cache
def rules() -> dict[str, Rule]:
    return {code: import_module(f"{__name__}.{code.replace('-', '_')}").RULE for code in get_args(RuleCode)}


def made_by(code: str, checks: Iterable[Check]) -> Iterator[Check]:
    return (replace(check, rule=code) for check in checks)
