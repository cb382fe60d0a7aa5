"""`Notation`: a source's decimal mark and date order. The reader detects it once, and every parser gets it."""

from typing import Literal

import msgspec

from swarm.state.lang import DEFAULT

DecimalMark = Literal[".", ","]
Rounding = Literal["rounded", "truncated"]


class Notation(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True, cache_hash=True):
    language: str = DEFAULT
    decimal_mark: DecimalMark = "."
    spaces_group: bool = False  # "18 240" is one number.
    day_first: bool | None = None  # In 03/04/2023. None if nothing tells.
    short_months: bool = False  # 2011-12 is a December, and not a split year.
    year_end: int | None = None  # The month in which its fiscal year ends.
    currency: str | None = None  # What a shared sign such as "$" or "kr" stands for.
    has_debits: bool = False  # "Cr" is a credit, and not crore.
    has_arrows: bool = False  # "▲" says that a figure rose, and is no minus sign.
    letter_notes: bool = False  # The "c" of "36c" marks a note or significance, and is no unit.
    rounding: Rounding | None = None  # If it says that its figures may not add up, or that they are rounded down.


PLAIN = Notation()
