"""The check that a change, a new value and an old one agree, and that the word for its direction is right."""

from collections.abc import Iterator
from decimal import Decimal

from swarm.roles.verifier.passages.movements import Movement, movements_in
from swarm.roles.verifier.passages.ranges import Range, exactly, range_of
from swarm.roles.verifier.passages.sentences import Figure
from swarm.roles.verifier.passages.verdicts import Words, compare, failed, gap_like, label_among, named
from swarm.roles.verifier.scope import Scope
from swarm.state.checks import Check, Severity

_NAME = "The change", "变动"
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
    rates = [_rate(a, b) for a, b in pairs]
    how: Words = f"from {old.text} to {new.text} is", f"由{old.text}到{new.text}应为"
    severity = _severity(movement)
    for change in movement.changes:
        results: list[Range | None]
        if new.kind == "P" and change.kind in "PD":
            results = [*gaps, *(rates if change.kind == "P" else [])]  # Many write "2%" for two points.
        elif change.kind == "P":
            results = rates
        elif change.kind == "X":  # 增长2倍 is a tripling, but "rose 3 times" is too.
            results = [rates[0] and rates[0] * Decimal("0.01"), now.over(then)]
        elif change.is_like(new):
            results = [*gaps]
        else:
            continue
        yield from compare("change", change, results, (new, old), named(_NAME, "in", new, old), how, severity)
    if (multiple := movement.multiple) and multiple.kind in "XP":
        ratio = now.over(then)
        results = [ratio and ratio * (100 if multiple.kind == "P" else 1)]
        yield from compare("change", multiple, results, (new, old), ("The ratio", "倍数"), how, severity)


def _rate(now: Range, then: Range) -> Range | None:
    ratio = (now if then.value > 0 else -now).over(abs(then))
    return ratio and abs(ratio - exactly(1)) * 100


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
        how = f"{amount.text} on {level.text} is", f"{amount.text}相对于{level.text}应为"
    else:
        if_rose, if_fell = abs(known - size), known + size
        bases = [if_fell, if_rose] if movement.direction < 0 or amount.value < 0 else [if_rose, if_fell]
        bases = bases if movement.is_signed or level.value < 0 or not movement.direction else bases[:1]
        how = f"a change of {amount.text} to {level.text} is", f"变动{amount.text}后为{level.text}，应为"
    results = [(ratio := size.over(base)) and ratio * 100 for base in bases]
    severity = _severity(movement) if movement.old_is_level else None
    yield from compare("change", rate, results, (amount, level), named(_NAME, "in", level), how, severity)


def _direction(movement: Movement, new: Figure, old: Figure) -> Iterator[Check]:
    if not (movement.direction and _severity(movement) and movement.is_ordered) or movement.is_signed:
        return
    if any(change.value < 0 for change in movement.changes):
        return
    now, then = range_of(new), range_of(old)
    gap = new.value - old.value
    label = label_among(new, old)
    about = (f' of "{label}"', f"“{label}”") if label else ("", "")
    said = (
        f'The text says "{movement.word}"{about[0]}, but from {old.text} to {new.text} is',
        f"文中称{about[1]}“{movement.word}”，但由",
    )
    # Rounding keeps the order of two values that are printed to the same place.
    is_apart = not now.meets(then) or (new.claim.step == old.claim.step and not (new.claim.bound or old.claim.bound))
    if gap * movement.direction < 0 and is_apart:
        size, way = gap_like(abs(gap), new), ("a rise", "上升") if gap > 0 else ("a fall", "下降")
        words = f"{said[0]} {way[0]} of {size[0]}.", f"{said[1]}{old.text}到{new.text}是{way[1]}{size[1]}。"
        severity: Severity = "warning" if movement.is_sequel and not movement.changes else "error"
        yield failed("change", (new, old), None, severity, words)
    elif (factor := movement.factor) and (ratio := now.over(then)):
        is_open = "more than" in movement.lead and (ratio.value - factor) * movement.direction > 0
        if not is_open and not ratio.meets(exactly(factor), factor * _LOOSELY):
            times = f"{ratio.value:.2f}"
            words = f"{said[0]} a factor of {times}.", f"{said[1]}{old.text}到{new.text}是{times}倍。"
            falls_short = (ratio.value - factor) * movement.direction < 0
            yield failed("change", (new, old), None, "error" if falls_short else "warning", words)
