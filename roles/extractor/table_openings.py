"""Labels an opening balance as the closing balance of the year before, where the two are equal."""

from collections.abc import Iterator

from swarm.roles.extractor.table_columns import ColumnName
from swarm.roles.extractor.table_rows import RowName
from swarm.state.document import Unit
from swarm.state.lang import patterns
from swarm.state.period import Period
from swarm.state.table import Block, BodyLine
from swarm.state.text.times import supports

words = patterns("tables")

# By row index and column: the closing row whose name the figure takes, and the period.
Carried = dict[tuple[int, int], tuple[RowName, Period]]


def carried_forward(unit: Unit, block: Block, rows: dict[int, RowName], columns: list[ColumnName]) -> Carried:
    """A restated opening balance differs from the closing one, so it keeps its own name and its column's period."""
    dated = {number: column.period for number, column in enumerate(columns) if column.period and not column.change}
    # The year stands for a period's end, which moves by a day or two where years are counted in weeks.
    places = {(columns[n].qualifier, period.year, period.months or 12): n for n, period in dated.items()}
    if len(places) < max(2, len(dated)):
        return {}
    before = {n: places.get((qualifier, year - 1, length)) for (qualifier, year, length), n in places.items()}
    carried: Carried = {}
    for opening, closing in _balances(block, rows):
        name = rows[closing.index]
        linked = {
            (opening.index, column): (name, dated[earlier])
            for column, figure in opening.figures.items()
            if (earlier := before.get(column)) is not None and earlier in closing.figures
            if figure.quantity.value == closing.figures[earlier].quantity.value != 0
        }
        carried |= linked
        # The first year has no column before it. It follows the others, if the text bears out the year before.
        for column in opening.figures if linked else ():
            own = dated.get(column)
            is_first = own and own.by_its_end.is_year and before[column] is None
            if own and is_first and supports(unit.text, period := own.shifted(-1), unit.notation):
                carried[opening.index, column] = name, period
    return carried


def _balances(block: Block, rows: dict[int, RowName]) -> Iterator[tuple[BodyLine, BodyLine]]:
    openings: list[BodyLine] = []
    for line in block.lines:
        if not line.figures or rows[line.index].period:
            continue
        if words.opening.search(rows[line.index].label):
            openings.append(line)
        elif openings and words.closing.search(rows[line.index].label):
            yield openings.pop(), line
