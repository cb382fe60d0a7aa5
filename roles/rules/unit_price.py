"""A line's amount is its quantity times its price, less any discount that it shows."""

from collections.abc import Iterator
from decimal import Decimal
from functools import partial
from itertools import product

from swarm.roles.rules.rule import Example, Rule
from swarm.roles.verifier.messages import like, printed, rounded, stated_as
from swarm.roles.verifier.passages.comparisons import SPELLED_OUT, compare
from swarm.roles.verifier.passages.ranges import range_of
from swarm.roles.verifier.passages.sentences import forms_of
from swarm.roles.verifier.relations import Fit, Relation, Trio, agreement, best_fit, filled, fit, is_dash, quotient
from swarm.roles.verifier.scope import Scope
from swarm.roles.verifier.series import Series
from swarm.state.checks import Check, failed
from swarm.state.interval import Interval, exactly
from swarm.state.lang import patterns
from swarm.state.lang.messages import text

words = patterns("tables")
said = patterns("relations")

_MAX_COLUMNS = 4  # Of each kind.
_INVOICE = """
| Item | Quantity | Unit price | Amount |
|---|---|---|---|
| Bolts | 120 | 2.50 | 300.00 |
| Hinges | 45 | 6.20 | {} |
"""


def in_table(scope: Scope) -> Iterator[Check]:
    for series in scope.series:
        labels = dict(enumerate(track.label for track in series.tracks)) if series.noun == "row" else {}
        prices = [track for track, label in labels.items() if said.price.search(label) and "%" not in label]
        quantities = [track for track, label in labels.items() if track not in prices and said.quantity.search(label)]
        rest = (track for track in labels if track not in (*prices, *quantities))
        amounts = [track for track in rest if said.line_amount.search(labels[track])] if prices and quantities else []
        cuts = [track for track, label in labels.items() if said.adjustment.search(label)]
        pairs = list(product(quantities[:_MAX_COLUMNS], prices[:_MAX_COLUMNS]))
        for track in amounts[:_MAX_COLUMNS]:
            lines = [row for row in filled(series, track) if not words.total.search(series.items[row].label)]
            plain = [row for row in lines if not any(_has(series, row, cut) for cut in cuts if cut != track)]
            relations = [Relation(series, track, *pair) for pair in pairs]
            found = best_fit(relations, _test, plain or lines)
            if found and len(found.held) >= len(found.missed):
                yield from _checks(found, scope)
            elif not found and len(lines) == len(plain) == len(pairs) == len(amounts) == 1 and len(series.items) < 5:
                yield from _checks(fit(relations[0], _test, lines), scope)


def in_passage(scope: Scope) -> Iterator[Check]:
    for sentence in scope.sentences:
        at = {figure.at: figure for figure in sentence.figures}
        for pattern in forms_of(sentence, "purchases") if len(at) > 2 else ():
            for found in pattern.finditer(sentence.text):
                count, price, amount = (at[found.start(name)] for name in ("count", "price", "amount"))
                if price.is_like(amount) and not count.is_like(price):
                    many, each, paid = map(range_of, (count, price, amount))
                    given = [(count, paid.over(each)), (price, paid.over(many))]
                    how = text("count_at_price", count=count.text, price=price.text)
                    witnesses = None if said.adjustment.search(sentence.text) else SPELLED_OUT
                    # Fees and options make the proceeds of a sale differ a little from the price times the number.
                    is_near = many.times(each).meets(paid, abs(amount.value) / 20)
                    witnesses = witnesses and {**witnesses, "slight_miss": is_near}
                    yield from compare("product", amount, [many.times(each)], given, text("the_amount"), how, witnesses)


def _has(series: Series, row: int, track: int) -> bool:
    return bool((term := series.items[row].terms.get(track)) and term.value)


def _amount(trio: Trio) -> Interval:
    """Things are counted, and a price in cents that gives an amount in cents is a list price."""
    count, price = trio.first, trio.second
    is_whole = count.step == count.scale == 1
    is_listed = is_whole and max(price.step, trio.stated.step) <= Decimal("0.01") and count.value < 1000
    many = exactly(count.value) if is_whole else count.interval
    each = (
        exactly(price.value)
        if is_listed and (count.value * price.value - trio.stated.value) % 1 == 0
        else price.interval
    )
    return many.times(each) * (count.scale * price.scale / trio.stated.scale)


def _test(trio: Trio) -> float | None:
    return None if any(map(is_dash, trio[1:])) or trio.second.percent else agreement(trio.stated, _amount(trio))


def _checks(found: Fit, scope: Scope) -> Iterator[Check]:
    yield from found.passes("product")
    for trio in found.missed:
        stated, exact = trio.stated, _amount(trio)
        due, write = rounded(exact.value, stated), partial(like, term=stated, mark=scope.unit.decimal_mark)
        message = text(
            "cell_sum",
            start=stated_as(found.relation.series, trio.label, found.relation.track, stated),
            parts=f"{printed(trio.first)} × {printed(trio.second)} =",
            computed=write(due),
            gap=write(abs(due - stated.value)),
        )
        paid = stated.interval * (stated.scale / trio.first.scale / trio.second.scale)
        mends = trio.mends(exact, quotient(paid, trio.second.interval), quotient(paid, trio.first.interval))
        witnesses = {**found.witnesses(trio, exact), "known_formula": 1}
        yield failed("product", trio.figures, message, witnesses, stated=stated.index, mends=mends)


RULE = Rule(
    table=in_table,
    passage=in_passage,
    examples=(
        Example(_INVOICE, "279.00", "297.00"),
        Example("We bought 120 chairs at $45 each, for a total of ${}.", "5,400", "4,500"),
    ),
)
