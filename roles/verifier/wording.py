"""How a failed check of a table writes its numbers and names its cell."""

import re
from decimal import Decimal

from swarm.roles.verifier.lines import Series, Term
from swarm.state.document import DecimalMark

_FOUR_DIGITS = re.compile(r"\d{4}")
_SWAP_MARKS = str.maketrans(",.", ".,")


def like(value: Decimal, term: Term, mark: DecimalMark, unit: str | None = None) -> str:
    """The value, written in the manner of the term."""
    ungrouped = abs(term.value) >= 1000 and bool(_FOUR_DIGITS.search(term.text.partition(mark)[0]))
    written = f"{value:f}" if ungrouped else f"{value:,f}"
    unit = ("%" if term.unit == "%" else "") if unit is None else unit
    return (written.translate(_SWAP_MARKS) if mark == "," else written) + unit


def rounded(value: Decimal, term: Term) -> Decimal:
    """To the term's last place."""
    return Decimal(f"{value:.{max(0, -term.step.adjusted())}f}") + 0


def printed(term: Term) -> str:
    return " ".join(term.text.split())


def stated_as(series: Series, item: str, track: int, term: Term) -> tuple[str, str]:
    """The opening of a message, in English and in Chinese."""
    row, column = item, series.tracks[track].label
    if series.noun == "column":
        row, column = column, row
    english = (f'"{row}"' if row else "The total") + (f' under "{column}"' if column else "")
    chinese = (f"“{column}”下的" if column else "") + (f"“{row}”" if row else "合计")
    return f"{english} is stated as {printed(term)}", f"{chinese}列示为 {printed(term)}"
