"""Finds the usual Chinese partitions, such as the three sectors, whose members make up a whole."""

import re
from collections.abc import Iterator, Sequence
from functools import cache

from swarm.roles.verifier.passages.lists import REACH, Breakdown, ListItem, name_of, wholes_before
from swarm.roles.verifier.passages.sentences import UNSPACED_WORDS
from swarm.state.precompiled import compiled

words = UNSPACED_WORDS


@cache
def _partitions() -> tuple[list[list[re.Pattern[str]]], re.Pattern[str]]:
    """The members of each, and a pattern for any member at all."""
    members = [source.split() for source in words.lexicon.each("partitions")]
    return [list(map(compiled, some)) for some in members], compiled("|".join(map("|".join, members)))


def runs_in(labels: Sequence[str]) -> Iterator[tuple[list[int], list[re.Match[str]]]]:
    """The places of each run of labels that names every member of a partition once, and where they name them."""
    partitions, any_member = _partitions()
    for start, label in enumerate(labels):
        for members in partitions if any_member.search(label) else ():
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


def partitions_in(items: list[ListItem]) -> Iterator[Breakdown]:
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


def _rows(items: list[ListItem]) -> Iterator[list[int]]:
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


def _is_sibling(item: ListItem) -> bool:
    """Whether the list goes on past the partition, say with "other"."""
    return not item.opens and bool(words.further_member.match(item.label))


def _whole(wholes: list[ListItem], first: ListItem) -> ListItem | None:
    """The last amount that is not itself in a list. A second list, after "by region", divides the same one."""
    if first.is_of_which and wholes[0].sentence == first.sentence:
        return wholes[0]
    listing = {item.sentence for item in wholes if item.opens and item.is_fresh}
    heads = [item for item in wholes[:REACH] if item.sentence not in listing]
    if first.is_of_which and (wholes[0].sentence in listing or first.sentence - wholes[0].sentence > 1):
        return None
    if not first.opens:
        return next(
            (i for i in heads if words.three_sectors.search(i.label) and not words.per_head.search(i.label)), None
        )
    rivals = [item for item in heads if item.sentence == heads[0].sentence and not words.average.search(item.label)]
    return rivals[0] if len(rivals) == 1 else heads[0] if heads and not rivals else None


def _divides(whole: ListItem, members: list[ListItem], matches: list[re.Match[str]]) -> bool:
    """Whether the members are all the same measure, and that is the whole's."""
    if words.sources_of_an_average.search(members[0].label):
        return bool(words.per_head.search(whole.label))
    if words.average.search(whole.label + members[0].label):
        return False
    if not members[0].opens:
        return bool(words.sector_output.search(members[0].label))
    before = {found.string[: found.start()] for found in matches}
    after = {name_of(found.string[found.end() :]) for found in matches} - {""}
    if len(members) > 2:
        ending = members[0].label[-2:]
        is_sector = bool(words.value_added.search(ending) and words.three_sectors.search(whole.label))
        return is_sector or ending in whole.label or not after or name_of(members[0].label)[-2:] in whole.label
    if (words.exports.match(matches[0][0]) or words.imports.match(matches[0][0])) and not words.trade.search(
        whole.label
    ):
        return False
    is_same = len(after) <= 1 and all(word[-2:] in whole.label for word in after)
    return is_same and all(word in whole.label or words.before_any_member.fullmatch(word) for word in before)
