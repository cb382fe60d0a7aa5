"""The codes of the rules, and the setting that switches some off."""

from typing import Literal

import msgspec

# Each is the name of a module in roles/rules/. Where two come to the same comparison, the earlier one has it.
RuleCode = Literal[
    "table-total",
    "roll-forward",
    "balance-sheet",
    "table-change",
    "table-share",
    "table-hundred",
    "table-ratio",
    "translated-column",
    "unit-price",
    "count-percent",
    "group-total",
    "estimate-interval",
    "p-value",
    "typed-over-formula",
    "short-sum",
    "text-change",
    "text-parts",
    "text-share",
    "text-hundred",
    "text-formula",
    "listed-count",
    "impossible-percent",
    "unit-slip",
    "repeated-row",
    "repeated-figure",
    "text-against-table",
    "text-against-text",
    "text-direction",
    "wrong-year",
    "tie-out",
    "model-pair",
]


class Rules(msgspec.Struct, frozen=True, kw_only=True):
    ignore: tuple[RuleCode, ...] = ()
    """Rules whose checks are left out. The numbers that only they cover count as unchecked."""
