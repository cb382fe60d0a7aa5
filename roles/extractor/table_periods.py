"""The periods that a table takes from its surroundings, and those of columns that count from them."""

import re

from swarm.roles.extractor import table_words as words
from swarm.roles.extractor.table_layout import Block
from swarm.state.document import Span, Unit
from swarm.state.text.times import find_periods, is_day, last_day, period_of, shifted, supports

_SHORT = re.compile(r"(Q[1-4]|[1-4]Q|H[12]|[12]H)[-–/ ]([0-9]{2})")


def inherited_period(unit: Unit, block: Block) -> str | None:
    """The period that the corner of the header names, else the nearest caption or heading that names any."""
    # A title's period is the report's. It is the table's too only where no heading comes between.
    headed = any(piece.kind == "heading" for piece in unit.pieces)
    pieces = [piece.span for piece in reversed(unit.pieces[:-1]) if not (headed and piece.kind == "title")]
    return _nearest(unit.text, [*block.corner, *pieces])


def relative_period(label: str, unit: Unit, block: Block) -> str | None:
    """The period of a column such as "Prior year" or 期末余额. It may count from the title's under any heading."""
    if not any(pattern.fullmatch(label) for pattern in words.RELATIVE_COLUMNS):
        return None
    above = " ".join(piece.span.of(unit.text) for piece in unit.pieces[:-1] if piece.kind != "title")
    base = inherited_period(unit, block)
    if base is None and not words.EARLIER_TABLE.search(above):
        base = _nearest(unit.text, [*block.corner, *(piece.span for piece in reversed(unit.pieces[:-1]))])
    if base is None:
        return None
    end = last_day(base)
    # In a later quarter's report, 本期 and 期初 count from the start of the quarter in some tables only.
    is_later_quarter = base.endswith(("Q2", "Q3", "Q4"))
    if words.PERIOD_END.fullmatch(label):
        return end
    if words.YEAR_START.fullmatch(label):
        from_january = "年" in label or base[4:] in ("", "-Q1", "-H1") or is_day(base)
        return f"{int(base[:4]) - 1}-12-31" if from_january else None
    if is_later_quarter and not label.isascii():
        if words.YEAR_TO_DATE.search(above) and end:
            base = {"2": f"{base[:4]}-H1", "3": f"{end}/9M", "4": base[:4]}[base[-1]]
        elif "本报告期" not in label + above:
            return None
    return shifted(base, -1) if words.YEAR_BEFORE.fullmatch(label) else base


def short_period(label: str, text: str) -> str | None:
    """The period of a column such as "Q1-22", if the table or its captions name that year elsewhere."""
    found = _SHORT.fullmatch(label)
    period = period_of(found[1] + found[2]) if found else None
    return period if period and supports(text, period) else None


def _nearest(text: str, spans: list[Span]) -> str | None:
    for span in spans:
        if periods := {period for _, period in find_periods(text, span)}:
            return periods.pop() if len(periods) == 1 else None
    return None
