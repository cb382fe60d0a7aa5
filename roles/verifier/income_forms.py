"""The known sums of the standard Chinese income statement.

A total comes first and its parts after it. The form leaves many rows blank, those marked "add" among them, and a PDF
centres some labels, so neither those marks nor indents say where the parts end. The names of the rows do.
"""

from collections.abc import Iterator
from itertools import takewhile

from swarm.roles.extractor.table_labels import bare_name
from swarm.roles.verifier.exemptions import is_exempt
from swarm.roles.verifier.series import Series, SeriesItem
from swarm.roles.verifier.sums import Part, Sum, add_up
from swarm.state.lang import patterns

words = patterns("tables")
said = patterns("relations")

_ROWS = 60  # The form reaches its operating profit well within these.
_BELIEVED = 2.5  # Digits of agreement.


def with_form_sums(series: Series, searched: list[Sum]) -> list[Sum]:
    """The form's sums take the place of those that the search found for the same rows, unless these hold better."""
    for found in _form_sums(series):
        parts = {id(part.item) for part in found.parts}
        rivals = [
            other
            for other in searched
            if other.total is found.total
            or (id(other.total) in parts and any(part.item is found.total for part in other.parts))
        ]
        if all(len(other.held) <= len(found.held) for other in rivals):
            searched = [*(other for other in searched if not any(other is rival for rival in rivals)), found]
    return searched


def _form_sums(series: Series) -> Iterator[Sum]:
    items = series.items[:_ROWS]
    revenue, cost, profit = (
        next((n for n, item in enumerate(items) if name.search(item.label)), None)
        for name in (said.form_revenue, said.form_cost, said.form_profit)
    )
    if cost is None:
        return
    if revenue is not None and revenue < cost:
        yield from _best(series, items[revenue], [[Part(item) for item in items[revenue + 1 : cost]]])
    below = takewhile(lambda item: not said.form_step.match(item.label), items[cost + 1 : profit])
    rows = [item for item in below if not said.form_detail.match(bare_name(item.label))]
    rows = [item for n, item in enumerate(rows) if not (n and words.of_which.match(item.label))]
    # Impairments were costs until 2019. Since then they follow the gains, with either sign.
    losses = [item for item in rows if said.form_loss.search(item.label)]
    rows = [item for item in rows if not said.form_loss.search(item.label)]
    costs = [Part(item) for item in takewhile(lambda item: not said.form_gain.search(item.label), rows)]
    readings = [[Part(item, sign) for item in losses] for sign in (1, -1)] + [[]]
    yield from _best(series, items[cost], [costs + reading for reading in readings])
    if revenue is not None and profit is not None and revenue < cost < profit:
        gains = [Part(item, -1 if said.less.match(item.label) else 1) for item in rows[len(costs) :]]
        fixed = [Part(items[revenue]), Part(items[cost], -1), *gains]
        yield from _best(series, items[profit], [fixed + reading for reading in readings])


def _best(series: Series, total: SeriesItem, readings: list[list[Part]]) -> Iterator[Sum]:
    """A column misses only if no reading holds in it, since last year's may follow the older form."""
    tracks = [track for track in total.terms if series.tracks[track].additive and not series.tracks[track].change]
    sums = [add_up(total, parts, series.tracks, tracks) for parts in readings]
    found = max(sums, key=lambda found: (len(found.held), found.weight))
    if found.weight >= _BELIEVED:
        held = {track for other in sums for track in other.held}
        found.missed = [track for track in found.missed if track not in held and not is_exempt(found, track, series)]
        if len(found.missed) > len(found.held):
            found.missed = []
        found.is_known = True
        yield found
