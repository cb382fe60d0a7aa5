"""In a sentence, the new value, the old one, the change between them and the word for its direction agree.

Growth at constant prices or currency, and organic growth, can only pass. A rank may "rise" from 9 to 4.
"""

from collections.abc import Iterator
from decimal import Decimal

from swarm.roles.rules.rule import Example, Rule
from swarm.roles.verifier.passages.comparisons import (
    SPELLED_OUT,
    Given,
    compare,
    failed_in_text,
    gap_like,
    label_among,
    named,
)
from swarm.roles.verifier.passages.movements import Movement, movements_in
from swarm.roles.verifier.passages.ranges import range_of
from swarm.roles.verifier.scope import Scope
from swarm.state.checks import Check, Witnesses
from swarm.state.interval import Interval, exactly, for_change, for_growth, growth, significant_digits
from swarm.state.interval import share as share_of
from swarm.state.lang.messages import text
from swarm.state.text.clauses import SentenceFigure

_LOOSELY = Decimal("0.15")  # How far from twice "doubled" may lie.


def check(scope: Scope) -> Iterator[Check]:
    for movement in movements_in(scope.sentences):
        if movement.new and movement.old:
            between = list(_between(movement, movement.new, movement.old))
            yield from between
            # A change of the right size shows that the two values belong together, whatever they are called.
            movement.is_sure |= any(made.passed for made in between) and all(
                significant_digits(change.claim) > 1 for change in movement.changes
            )
            yield from _direction(movement, movement.new, movement.old)
        yield from _amount_and_rate(movement)


def _witnesses(movement: Movement) -> Witnesses | None:
    return SPELLED_OUT if movement.is_sure and not movement.other_basis else None


def _between(movement: Movement, new: SentenceFigure, old: SentenceFigure) -> Iterator[Check]:
    now, then = range_of(new), range_of(old)
    pairs = [(now, then)]
    if not movement.is_ordered:
        pairs.append((then, now))
    if movement.is_signed:
        pairs.append((-now, then))
    gaps = [abs(a - b) for a, b in pairs]
    rates = [growth(a, b) for a, b in pairs]
    how = text("from_to", old=old.text, new=new.text)
    witnesses = _witnesses(movement)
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
        name, given = named("the_change", "in", new, old), _mends(change, new, old)
        yield from compare("change", change, results, given, name, how, witnesses)
    if (multiple := movement.multiple) and multiple.kind in "XP":
        ratio = now.over(then)
        results = [ratio and ratio * (100 if multiple.kind == "P" else 1)]
        yield from compare("change", multiple, results, [(new, None), (old, None)], text("the_ratio"), how, witnesses)


def _mends(change: SentenceFigure, new: SentenceFigure, old: SentenceFigure) -> Given:
    now, then = range_of(new), range_of(old)
    size = range_of(change).signed_like(new.value - old.value)
    if change.kind == "X" or min(new.value, old.value) <= 0:
        return [(new, None), (old, None)]
    mend = for_growth if change.kind == "P" and new.kind != "P" else for_change
    return list(zip((new, old), mend(now, then, size), strict=True))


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
    witnesses = _witnesses(movement) if movement.old_is_level else None
    fraction = abs(range_of(rate)) * Decimal("0.01")
    factor = exactly(1) if movement.old else exactly(1) + fraction.signed_like(known.value - bases[0].value)
    ratio = fraction.over(factor)  # Of the amount to the level.
    given = [(amount, ratio and known.times(ratio)), (level, ratio and size.over(ratio))]
    yield from compare("change", rate, results, given, named("the_change", "in", level), how, witnesses)


def _direction(movement: Movement, new: SentenceFigure, old: SentenceFigure) -> Iterator[Check]:
    if not (movement.direction and _witnesses(movement) and movement.is_ordered) or movement.is_signed:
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
        witnesses = {**SPELLED_OUT, "next_sentence": movement.is_sequel and not movement.changes}
        yield failed_in_text("change", [(new, None), (old, None)], None, witnesses, words)
    elif (factor := movement.factor) and (ratio := now.over(then)):
        is_open = movement.is_open and (ratio.value - factor) * movement.direction > 0
        if not is_open and not ratio.meets(exactly(factor), factor * _LOOSELY):
            words = text("wrong_factor", says=says, old=old.text, new=new.text, factor=f"{ratio.value:.2f}")
            falls_short = (ratio.value - factor) * movement.direction < 0
            yield failed_in_text(
                "change", [(new, None), (old, None)], None, {**SPELLED_OUT, "loose_word": not falls_short}, words
            )


RULE = Rule(
    passage=check,
    examples=(
        Example("Revenue increased by {}% to $21 million from $20 million.", "5", "15"),
        Example("Costs {} 10% from $410 million in 2022 to $450 million in 2023.", "rose", "fell"),
    ),
)
