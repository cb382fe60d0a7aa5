"""The rules. Each file here is one, and its name is the rule's code.

A rule proposes a relation between numbers and tests it. It gives a `Check` whether that passes or fails, and for a
failure the witnesses that it saw. It never says how severe a failure is: state/severity.py does.
"""

from collections.abc import Iterable, Iterator
from functools import cache
from importlib import import_module

from msgspec.structs import replace

from swarm.config.rules import rule_codes
from swarm.roles.rules.rule import Rule
from swarm.state.checks import Check

# Where two rules come to the same comparison, the earlier one has it. A rule that is not listed comes after these.
PRECEDENCE = """
    table-total roll-forward balance-sheet table-change table-share table-hundred table-ratio translated-column
    unit-price count-percent group-total estimate-interval p-value typed-over-formula short-sum text-change
    text-parts text-share text-hundred text-formula listed-count impossible-percent unit-slip repeated-row
    repeated-figure text-against-table text-against-text text-direction wrong-year tie-out model-pair
""".split()  # noqa: SIM905


@cache
def rules() -> dict[str, Rule]:
    codes = dict.fromkeys((*PRECEDENCE, *rule_codes()))
    return {code: import_module(f"{__name__}.{code.replace('-', '_')}").RULE for code in codes}


def made_by(code: str, checks: Iterable[Check]) -> Iterator[Check]:
    return (replace(check, rule=code) for check in checks)
