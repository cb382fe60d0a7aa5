"""Formats the numbers and cell names in the message of a failed table check."""

from decimal import Decimal

from swarm.roles.verifier.series import Series, SeriesFigure
from swarm.state.lang.messages import Text, text
from swarm.state.precompiled import compiled
from swarm.state.text.notation import DecimalMark

_FOUR_DIGITS = compiled(r"\d{4}")
_SWAP_MARKS = str.maketrans(",.", ".,")


def like(value: Decimal, term: SeriesFigure, mark: DecimalMark, unit: str | None = None) -> str:
    """The value, written in the manner of the term."""
    ungrouped = abs(term.value) >= 1000 and bool(_FOUR_DIGITS.search(term.text.partition(mark)[0]))
    written = f"{value:f}" if ungrouped else f"{value:,f}"
    unit = ("%" if term.unit == "%" else "") if unit is None else unit
    return (written.translate(_SWAP_MARKS) if mark == "," else written) + unit


def rounded(value: Decimal, term: SeriesFigure) -> Decimal:
    """To the term's last place."""
    return Decimal(f"{value:.{max(0, -term.step.adjusted())}f}") + 0


def printed(term: SeriesFigure) -> str:
    return " ".join(term.text.split())


def stated_as(series: Series, item: str, track: int, term: SeriesFigure) -> Text:
    """The opening of a message."""
    row, column = item, series.tracks[track].label
    if series.noun == "column":
        row, column = column, row
    name = text("quoted", text=row) if row else text("the_total")
    return text("cell_is_stated", name=text("under", name=name, column=column) if column else name, value=printed(term))
