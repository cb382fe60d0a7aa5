"""The check that a change, a new value and an old one agree, and that the word for its direction is right."""

from collections.abc import Iterator
from decimal import Decimal

from swarm.roles.verifier.passages.movements import Movement, movements_in
from swarm.roles.verifier.passages.ranges import range_of
from swarm.roles.verifier.passages.verdicts import compare, failed, gap_like, label_among, named
from swarm.roles.verifier.scope import Scope
from swarm.state.checks import Check, Severity
from swarm.state.interval import Interval, exactly, growth
from swarm.state.interval import share as share_of
from swarm.state.lang.messages import text
from swarm.state.text.clauses import Figure

_LOOSELY = Decimal("0.15")  # How far from twice "doubled" may lie.


def check_stated_changes(scope: Scope) -> Iterator[Check]:
    for movement in movements_in(scope.sentences):
        if movement.new and movement.old:
            yield from _between(movement, movement.new, movement.old)
            yield from _direction(movement, movement.new, movement.old)
        yield from _amount_and_rate(movement)


def _severity(movement: Movement) -> Severity | None:
    return "error" if movement.is_sure and not movement.other_basis else None


def _between(movement: Movement, new: Figure, old: Figure) -> Iterator[Check]:
    now, then = range_of(new), range_of(old)
    pairs = [(now, then)]
    if not movement.is_ordered:
        pairs.append((then, now))
    if movement.is_signed:
        pairs.append((-now, then))
    gaps = [abs(a - b) for a, b in pairs]
    rates = [growth(a, b) for a, b in pairs]
    how = text("from_to", old=old.text, new=new.text)
    severity = _severity(movement)
    for change in movement.changes:
        results: list[Interval | None]
        if new.kind == "P" and change.kind in "PD":
            results = [*gaps, *(rates if change.kind == "P" else [])]  # Many write "2%" for two points.
        elif change.kind == "P":
            results = rates
        elif change.kind == "X":  # "Grew by 2 times" is a tripling, but "rose 3 times" is too.
            results = [rates[0] and rates[0] * Decimal("0.01"), now.over(then)]
        elif change.is_like(new):
            results = [*gaps]
        else:
            continue
        yield from compare("change", change, results, (new, old), named("the_change", "in", new, old), how, severity)
    if (multiple := movement.multiple) and multiple.kind in "XP":
        ratio = now.over(then)
        results = [ratio and ratio * (100 if multiple.kind == "P" else 1)]
        yield from compare("change", multiple, results, (new, old), text("the_ratio"), how, severity)


def _amount_and_rate(movement: Movement) -> Iterator[Check]:
    """ "rose $1 million, or 5%, to $21 million" implies the old value."""
    level = movement.old or movement.new
    amount = next((change for change in movement.changes if change.kind == "A"), None)
    rate = next((change for change in movement.changes if change.kind == "P"), None)
    if not (level and amount and rate and amount.is_like(level) and movement.is_ordered):
        return
    size, known = abs(range_of(amount)), abs(range_of(level))
    if movement.old:
        bases = [known]
        how = text("amount_on", amount=amount.text, level=level.text)
    else:
        if_rose, if_fell = abs(known - size), known + size
        bases = [if_fell, if_rose] if movement.direction < 0 or amount.value < 0 else [if_rose, if_fell]
        bases = bases if movement.is_signed or level.value < 0 or not movement.direction else bases[:1]
        how = text("change_to", amount=amount.text, level=level.text)
    results = [share_of(size, base) for base in bases]
    severity = _severity(movement) if movement.old_is_level else None
    yield from compare("change", rate, results, (amount, level), named("the_change", "in", level), how, severity)


def _direction(movement: Movement, new: Figure, old: Figure) -> Iterator[Check]:
    if not (movement.direction and _severity(movement) and movement.is_ordered) or movement.is_signed:
        return
    if any(change.value < 0 for change in movement.changes):
        return
    now, then = range_of(new), range_of(old)
    gap = new.value - old.value
    label = label_among(new, old)
    says = text("says_of" if label else "says", word=movement.word, label=label)
    # Rounding keeps the order of two values that are printed to the same place.
    is_apart = not now.meets(then) or (new.claim.step == old.claim.step and not (new.claim.bound or old.claim.bound))
    if gap * movement.direction < 0 and is_apart:
        size, way = gap_like(abs(gap), new), text("a_rise" if gap > 0 else "a_fall")
        words = text("wrong_way", says=says, old=old.text, new=new.text, way=way, size=size)
        severity: Severity = "warning" if movement.is_sequel and not movement.changes else "error"
        yield failed("change", (new, old), None, severity, words)
    elif (factor := movement.factor) and (ratio := now.over(then)):
        is_open = movement.is_open and (ratio.value - factor) * movement.direction > 0
        if not is_open and not ratio.meets(exactly(factor), factor * _LOOSELY):
            words = text("wrong_factor", says=says, old=old.text, new=new.text, factor=f"{ratio.value:.2f}")
            falls_short = (ratio.value - factor) * movement.direction < 0
            yield failed("change", (new, old), None, "error" if falls_short else "warning", words)
