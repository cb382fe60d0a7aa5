"""An opening balance is the closing balance of the year before, where the table itself shows that it is."""

from collections.abc import Iterator

from swarm.roles.extractor import table_words as words
from swarm.roles.extractor.table_labels import LaneName
from swarm.roles.extractor.table_layout import Block, Line
from swarm.roles.extractor.table_rows import RowName
from swarm.state.text.times import shifted, supports

# By row index and lane: the closing row whose name the figure takes, and the period.
Carried = dict[tuple[int, int], tuple[RowName, str]]


def carried_forward(text: str, block: Block, rows: dict[int, RowName], lanes: list[LaneName]) -> Carried:
    """A restated opening balance differs from the closing one, so it keeps its own name and its column's period."""
    dated = {number: lane.period for number, lane in enumerate(lanes) if lane.period and not lane.change}
    # The year stands for a period's end, which moves by a day or two where years are counted in weeks.
    places = {(lanes[n].qualifier, int(period[:4]), period.partition("/")[2]): n for n, period in dated.items()}
    if len(places) < max(2, len(dated)):
        return {}
    before = {n: places.get((qualifier, year - 1, length)) for (qualifier, year, length), n in places.items()}
    carried: Carried = {}
    for opening, closing in _balances(block, rows):
        name = rows[closing.index]
        linked = {
            (opening.index, lane): (name, dated[earlier])
            for lane, figure in opening.figures.items()
            if (earlier := before.get(lane)) is not None and earlier in closing.figures
            if figure.quantity.value == closing.figures[earlier].quantity.value != 0
        }
        carried |= linked
        # The first year has no column before it. It follows the others, if the text bears out the year before.
        for lane in opening.figures if linked else ():
            own = dated.get(lane, "")
            is_first = (len(own) == 4 or own.endswith("-12-31")) and before[lane] is None
            if is_first and supports(text, period := shifted(own, -1)):
                carried[opening.index, lane] = name, period
    return carried


def _balances(block: Block, rows: dict[int, RowName]) -> Iterator[tuple[Line, Line]]:
    opening = None
    for line in block.lines:
        if not line.figures or rows[line.index].period:
            continue
        if words.OPENING.search(rows[line.index].label):
            opening = line
        elif opening and words.CLOSING.search(rows[line.index].label):
            yield opening, line
            opening = None
