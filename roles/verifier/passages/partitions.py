"""Finds the usual Chinese partitions, such as the three sectors, whose members make up a whole."""

import re
from collections.abc import Iterator, Sequence

from swarm.roles.verifier.passages import chinese
from swarm.roles.verifier.passages.lists import REACH, Breakdown, Item, name_of, wholes_before

_ANY_MEMBER = re.compile("|".join(member.pattern for members in chinese.PARTITIONS for member in members))


def runs_in(labels: Sequence[str]) -> Iterator[tuple[list[int], list[re.Match[str]]]]:
    """The places of each run of labels that names every member of a partition once, and where they name them."""
    for start, label in enumerate(labels):
        for members in chinese.PARTITIONS if _ANY_MEMBER.search(label) else ():
            left, places, matches = list(members), [], []
            for at in range(start, min(start + len(members), len(labels))):
                named = [(member, found) for member in left if (found := member.search(labels[at]))]
                if len(named) != 1:
                    break
                left.remove(named[0][0])
                places.append(at)
                matches.append(named[0][1])
            if not left:
                yield places, matches


def partitions_in(items: list[Item]) -> Iterator[Breakdown]:
    seen = set()
    for row in _rows(items):
        for places, matches in runs_in([items[at].label for at in row]):
            at, members = row[places[0]], [items[row[place]] for place in places]
            wholes = wholes_before(items, at)
            if not wholes or (key := tuple(member.figure.index for member in members)) in seen:
                continue
            seen.add(key)
            whole = _whole(wholes, members[0])
            following = row[places[-1] + 1 : places[-1] + 2]
            goes_on = any(items[n].sentence == members[-1].sentence and _is_sibling(items[n]) for n in following)
            is_sure = whole is not None and not goes_on and _divides(whole, members, matches)
            figures = [item.figure for item in ([whole] if whole else []) + wholes]
            yield Breakdown(figures, [member.figure for member in members], False, is_exhaustive=is_sure)


def _rows(items: list[Item]) -> Iterator[list[int]]:
    """The places of the items of each unit, with and without those of lists that are nested in a sentence."""
    nested, is_nested = set(), False
    for at, item in enumerate(items):
        is_nested = not item.is_fresh and (is_nested or bool(item.opens))
        if is_nested:
            nested.add(at)
    for unit in dict.fromkeys(item.figure.claim.unit for item in items):
        row = [at for at, item in enumerate(items) if item.figure.claim.unit == unit]
        yield row
        if nested:
            yield [at for at in row if at not in nested]


def _is_sibling(item: Item) -> bool:
    """Whether the list goes on past the partition, say with 其他."""
    return not item.opens and item.label.startswith(("其他", "其它", "港澳"))


def _whole(wholes: list[Item], first: Item) -> Item | None:
    """The last amount that is not itself in a list. A second list, after 按…分, divides the same one."""
    if first.opens == "其中" and wholes[0].sentence == first.sentence:
        return wholes[0]
    listing = {item.sentence for item in wholes if item.opens and item.is_fresh}
    heads = [item for item in wholes[:REACH] if item.sentence not in listing]
    if first.opens == "其中" and (wholes[0].sentence in listing or first.sentence - wholes[0].sentence > 1):
        return None
    if not first.opens:
        return next((i for i in heads if chinese.THREE_SECTORS.search(i.label) and "人均" not in i.label), None)
    rivals = [item for item in heads if item.sentence == heads[0].sentence and not chinese.AVERAGE.search(item.label)]
    return rivals[0] if len(rivals) == 1 else heads[0] if heads and not rivals else None


def _divides(whole: Item, members: list[Item], matches: list[re.Match[str]]) -> bool:
    """Whether the members are all the same measure, and that is the whole's."""
    if chinese.SOURCES_OF_AN_AVERAGE.search(members[0].label):
        return "人均" in whole.label
    if chinese.AVERAGE.search(whole.label + members[0].label):
        return False
    if not members[0].opens:
        return "产业增加值" in members[0].label
    before = {found.string[: found.start()] for found in matches}
    after = {name_of(found.string[found.end() :]) for found in matches} - {""}
    if len(members) > 2:
        ending = members[0].label[-2:]
        is_sector = ending == "加值" and bool(chinese.THREE_SECTORS.search(whole.label))
        return is_sector or ending in whole.label or not after or name_of(members[0].label)[-2:] in whole.label
    if matches[0][0] in ("出口", "进口") and not re.search("进出口|贸易", whole.label):
        return False
    is_same = len(after) <= 1 and all(word[-2:] in whole.label for word in after)
    return is_same and all(word in whole.label or word in ("接待", "一般公共预算") for word in before)
