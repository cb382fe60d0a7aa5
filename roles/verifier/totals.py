"""Finds the totals and subtotals of a series, and the items that each adds up.

Items wait on a stack. Each new one is tried as the total of the last few, and when it is, it takes their place, so
nested subtotals are added once. A label alone proves little, since many a "Total" is not the sum of the rows above
it. What proves a sum is that it holds, to more digits than chance would give, in the other tracks.
"""

from collections.abc import Iterable, Iterator
from decimal import Decimal
from itertools import product

from swarm.roles.verifier.exemptions import is_exempt, unproven
from swarm.roles.verifier.series import Series, SeriesItem, is_rate
from swarm.roles.verifier.sums import Adder, Part, Sum, add_up
from swarm.state.lang import patterns

words = patterns("tables")
said = patterns("relations")

_REACH = 40  # Items that a total may reach back over, beyond those since the last named total.
_MIXED_SIGNS = 5  # The longest run in which every choice of signs is tried.
_LIST = 300  # A longer series is a list of records: only a label makes an item of it a total.
_WIDE = 16  # The same for columns.
_PROBES = 12  # Tracks in which the search is made. What it finds is then added up in all of them.

# Digits of agreement needed to believe in a sum.
_NAMED = 0.3
_NAMED_WITH_MISS = 1.0
_UNNAMED = 2.5
_UNNAMED_WITH_MISS = 3.3
_BEYOND_CHANCE = 4.3  # In a single track.


def sums_in(series: Series) -> Iterator[Sum]:
    """Every sum that is believed, with the tracks in which it holds and those in which it is wrong."""
    items = series.items
    stack: list[SeriesItem] = []
    loose = 0  # How many of the items on top of the stack came after the last named total.
    start = 0  # Of the items after the last named total.
    is_a_list = len(items) > (_LIST if series.noun == "row" else _WIDE)
    index = 0
    while index < len(items):
        item = items[index]
        index += 1
        if stack and words.of_which.match(item.label):
            while index < len(items) and items[index].indent > item.indent:
                index += 1
            continue
        named = _is_named(item, series)
        found = None
        if named or not is_a_list or (items[index - 2].label and not item.label):
            # "Total, less A, less B" gives C, but C is a part of the total that comes next.
            last_part = index < len(items) and _is_named(items[index], series) and items[index].section is None
            subtracts = named or not last_part or bool(words.result.search(item.label))
            found = _total_of_stack(item, stack, loose, series, subtracts=subtracts)
            found = found or _gross_profit(item, stack, series)
        taken = len(found.parts) if found else 0
        if named and (found is None or found.missed) and 0 < loose < index - 1 - start:
            # What was taken for a subtotal on the way may have been chance.
            flat = add_up(
                item, [_part(part) for part in items[start : index - 1]], series.tracks, _tracks(item, series)
            )
            if flat.weight and len(flat.held) > (len(found.held) if found else 0):
                found, taken = _settled(flat, _tracks(item, series), series), loose
        if found:
            yield found
            del stack[-taken:]
            loose = max(loose - taken, 0)
        elif below := _total_on_top(index - 1, loose, series):
            found, index = below
            yield found
        stack.append(item)
        loose, start = (0, index) if named else (loose + 1, start)


def _is_named(item: SeriesItem, series: Series) -> bool:
    return bool((words.total if series.noun == "row" else said.total_column).search(item.label))


def _tracks(total: SeriesItem, series: Series) -> list[int]:
    if words.per_share.search(total.label) and not words.shares.search(total.label):
        return []
    if is_rate(total.label) and not _is_named(total, series):
        return []
    return [track for track, term in total.terms.items() if series.tracks[track].additive and not term.per_share]


def _part(item: SeriesItem) -> Part:
    return Part(item, cost=bool(said.less.match(item.label)) and not said.less_than.match(item.label))


def _total_of_stack(
    total: SeriesItem, stack: list[SeriesItem], loose: int, series: Series, *, subtracts: bool
) -> Sum | None:
    tracks = _tracks(total, series)
    if len(stack) < 2 or not tracks:
        return None
    named = _is_named(total, series)
    probes = tracks[:_PROBES]
    run = stack[-(_REACH + (loose if named or total is series.items[-1] else 0)) :]
    best = max(_believed(_plain_runs(total, run, series, probes), named), key=_rank, default=None)
    if subtracts and (best is None or best.missed):
        signed = _believed(_signed_runs(total, run, series, probes), False)
        rival = max(signed, key=_rank, default=None)
        if rival and (best is None or len(rival.held) > len(best.held)):
            best = rival
    if not named:
        return best and _settled(best, tracks, series)
    if best is None:
        return _total_of_whole_run(total, stack, loose, series)
    # Round numbers in a lone column often fit some of the rows by chance: 200 + 300 under 100, 200, 300.
    by_chance = len(series.tracks) == 1 and _is_round(best)
    whole = _total_of_whole_run(total, stack, loose, series) if by_chance and len(best.parts) < loose else None
    return whole or _settled(best, tracks, series)


def _gross_profit(total: SeriesItem, stack: list[SeriesItem], series: Series) -> Sum | None:
    """Sales less their cost. The labels prove this sum, however few digits bear it out."""
    if len(stack) < 2 or not said.gross_profit.fullmatch(total.label):
        return None
    sales, cost = stack[-2:]
    if not (said.sales.fullmatch(sales.label) and said.cost_of_sales.fullmatch(cost.label)):
        return None
    tracks = [t for t in _tracks(total, series) if t in sales.terms and t in cost.terms and not series.tracks[t].change]
    found = add_up(total, [Part(sales), Part(cost, cost=True)], series.tracks, tracks)
    found.is_known = True
    if found.held:
        return _settled(found, tracks, series)
    # With no track to show otherwise, a margin may be a percentage without its sign.
    is_amount = len(found.missed) == 1 and not said.margin.search(total.label)
    return found if is_amount and len(stack) == 2 else None


def _is_round(found: Sum) -> bool:
    plain = all(part.sign > 0 for part in found.parts)
    return plain and all(term.value % (10 * term.step) == 0 for _, term in found.terms(found.held[0]))


def _total_of_whole_run(total: SeriesItem, stack: list[SeriesItem], loose: int, series: Series) -> Sum | None:
    """With no track to bear it out, the parts can only be all the items since the section or the table began."""
    own = stack[len(stack) - loose :]
    start = max((index for index, item in enumerate(own) if item.section is not None), default=0)
    alone = len(own) == len(stack) and start == 0
    parts = own[start:]
    if not (alone or (own and own[start].section)):
        # The total at the foot of an invoice: subtotals, and what is added to them.
        before = stack[-_REACH : len(stack) - loose]
        if (
            total is not series.items[-1]
            or len(stack) > _REACH
            or not all(words.subtotal.search(i.label) for i in before)
        ):
            return None
        parts, alone = stack, True
    whole = add_up(total, [_part(item) for item in parts], series.tracks, _tracks(total, series))
    return unproven(whole, series, alone=alone)


def _rank(found: Sum) -> tuple[int, int, float, bool, int]:
    """Of runs that fit alike, because they differ by rows of zeros, take the one that starts its section."""
    opens = found.parts[0].item.section is not None
    return -len(found.missed) - len(found.bare), len(found.held), round(found.weight, 1), opens, len(found.parts)


def _plain_runs(total: SeriesItem, run: list[SeriesItem], series: Series, tracks: list[int]) -> Iterator[Sum]:
    variants = [[_part(item) for item in run]]
    if any(part.cost for part in variants[0]):
        variants.append([Part(item) for item in run])
    for parts in variants:
        adder = Adder(total, series.tracks, tracks)
        for length, part in enumerate(reversed(parts), 1):
            adder.add(part)
            if (length <= _REACH * 2 or length >= len(parts) - _REACH) and adder.any_holds():
                yield adder.result(parts[-length:])


def _signed_runs(total: SeriesItem, run: list[SeriesItem], series: Series, tracks: list[int]) -> Iterator[Sum]:
    """Costs are often printed without a sign: the first item less the rest, or any mix in a short run."""
    for length in range(2, min(len(run), 14) + 1):
        items = run[-length:]
        if length <= _MIXED_SIGNS:
            patterns = [
                signs for signs in product((1, -1), repeat=length) if -1 in signs and (signs[0] > 0 or length == 2)
            ]
        else:
            patterns = [(1, *[-1] * (length - 1))]
        columns = [[float(i.terms[t].value) if t in i.terms else 0.0 for i in items] for t in tracks]
        goals = [(float(total.terms[t].value), float(total.terms[t].step) * (length + 1)) for t in tracks]
        for signs in patterns:
            # A quick look in floating point spares the exact sum for nearly all patterns.
            sums = (sum(map(float.__mul__, column, signs)) for column in columns)
            if any(abs(value - goal) <= near for value, (goal, near) in zip(sums, goals, strict=True)):
                parts = [Part(item, sign) for item, sign in zip(items, signs, strict=True)]
                found = add_up(total, parts, series.tracks, tracks)
                found.weight -= 0.25 * (length - 2) if 1 in signs[1:] else 0  # One of many patterns tried.
                if not (_are_all_alike(found) or _cancels_out(found)):
                    yield found


def _cancels_out(found: Sum) -> bool:
    """Among equal instalments, a - b + c is always d."""
    sizes = ({abs(term.value) for _, term in found.terms(track)} for track in found.held)
    return len(found.parts) > 2 and all(len(of_track) == 1 for of_track in sizes)


def _are_all_alike(found: Sum) -> bool:
    """Among percentages of one size, a - b + c is near enough to d in every column."""
    totals = [found.total.terms[track] for track in found.held]
    is_coarse = all(abs(total.value) < min(Decimal(100), 1000 * total.step) for total in totals)
    is_named = any(pattern.search(found.total.label) for pattern in (words.result, words.total))
    is_mixed = len(found.parts) > 2 and any(part.sign > 0 for part in found.parts[1:])
    return is_coarse and (not is_named or (is_mixed and all(total.percent for total in totals)))


def _believed(sums: Iterable[Sum], named: bool) -> Iterator[Sum]:
    for found in sums:
        named_here = named or _closes_its_run(found)
        netted = len(found.parts) <= 3 or all(part.sign > 0 for part in found.parts)
        evident = netted and found.weight >= _BEYOND_CHANCE and all(_is_near(found, t) for t in found.missed)
        # A long run that adds up to the digit as it is printed is no chance either.
        is_plain = len(found.parts) > 3 and all(part.sign > 0 for part in found.parts) and found.weight >= _UNNAMED
        evident = evident or (is_plain and all(found.gaps[t] == 0 for t in found.held) and len(found.missed) == 1)
        if not (named_here or evident or len(found.held) > 1 or words.result.search(found.total.label)):
            continue  # In one track, among all the runs and signs tried, something often fits.
        if not found.missed:
            needed = _NAMED if named_here else _UNNAMED
        elif len(found.missed) > max(1, len(found.held) // 2):
            continue
        elif named_here:
            needed = _NAMED_WITH_MISS
        elif evident or len(found.held) > 1 or (netted and words.result.search(found.total.label)):
            needed = _UNNAMED_WITH_MISS if len(found.held) > 1 else _UNNAMED + 0.5 * (not is_plain)
        else:
            continue
        if found.weight >= needed:
            yield found


def _is_near(found: Sum, track: int) -> bool:
    tally = found.tally(track)
    return abs(tally.gap) < min(abs(tally.value), abs(tally.total.value))


def _closes_its_run(found: Sum) -> bool:
    """A row without a label under rows that have one, or a closing balance under the opening one."""
    first, last = found.parts[0].item.label, found.total.label
    if not last and any(part.sign < 0 for part in found.parts) and found.weight < _UNNAMED_WITH_MISS:
        return False  # In a list, a row often goes on under the label of the one above.
    if said.dated_balance.search(first) and said.dated_balance.search(last):
        return True
    return bool(first and not last) or bool(words.opening.search(first) and words.closing.search(last))


def _settled(found: Sum, tracks: list[int], series: Series) -> Sum:
    """The sum in all its tracks, without those that it is not meant for."""
    is_known = found.is_known
    found = add_up(found.total, found.parts, series.tracks, tracks)
    if found.missed:
        found = add_up(found.total, _signed_by_label(found), series.tracks, tracks)
    found.is_known = is_known
    found.missed = [track for track in found.missed if not is_exempt(found, track, series)]
    if len(found.missed) > max(1, len(found.held) // 2):
        found.missed = []
    return found


def _signed_by_label(found: Sum) -> list[Part]:
    """A part that is nil wherever the sum holds fits with either sign. If it is a cost, it goes as other costs do."""
    costs = [part for part in found.parts if said.deduction.search(part.item.label)]
    signs = {-1 if part.cost else part.sign for part in costs if found.proves(part)}
    if signs != {-1}:
        return list(found.parts)
    unproven_costs = {id(part) for part in costs if not (part.cost or found.proves(part))}
    return [Part(part.item, -1) if id(part) in unproven_costs else part for part in found.parts]


def _total_on_top(index: int, loose: int, series: Series) -> tuple[Sum, int] | None:
    """A total that comes before its parts, and the index of the first item after them."""
    items = series.items
    total = items[index]
    if index + 2 >= len(items):
        return None
    first = items[index + 1]
    named = _is_named(total, series) and (loose == 0 or total.section is not None or series.noun == "column")
    itemised = bool(words.of_which.match(first.label))
    indented = first.indent > total.indent and first.section is None
    tracks = _tracks(total, series)
    if not (named or itemised or indented) or not tracks:
        return None
    parts: list[Part] = []
    adder = Adder(total, series.tracks, tracks[:_PROBES])
    ends: dict[int, int] = {}  # For each number of parts, the index of the first item after them.
    runs = []
    end = index + 1
    while end < len(items) and (index == 0 or end <= index + _REACH):
        item = items[end]
        if (indented and item.indent <= total.indent) or _is_named(item, series):
            break
        end += 1
        if not (parts and (item.indent > first.indent or (not itemised and words.of_which.match(item.label)))):
            parts.append(_part(item))
            adder.add(parts[-1])
            if len(parts) <= _REACH and adder.any_holds():
                runs.append(adder.result(list(parts)))
        ends[len(parts)] = end
    if len(parts) > _REACH:
        runs.append(adder.result(parts))
    if best := max(_believed(runs, named), key=_rank, default=None):
        best = _settled(best, tracks, series)
        if itemised and len(best.held) < 2:
            best.missed = []  # "Of which" does not promise all the parts.
        return best, ends[len(best.parts)]
    whole = add_up(total, parts, series.tracks, tracks)
    alone = index == 0 and end == len(items) and bool(words.bare_total.fullmatch(total.label)) and not itemised
    return (whole, end) if alone and unproven(whole, series, alone=True) else None
