"""A count is the number of the items that are listed after it.

Only a closed list of short names after a colon or in brackets is counted, and only if it can be read in just one way.
"""

from collections.abc import Iterator

from swarm.roles.rules.rule import Example, Rule
from swarm.roles.verifier.passages.comparisons import SPELLED_OUT, failed_in_text, passed_in_text
from swarm.roles.verifier.passages.sentences import forms_of, words_of
from swarm.roles.verifier.scope import Scope
from swarm.state.checks import Check
from swarm.state.interval import exactly
from swarm.state.lang import Patterns
from swarm.state.lang.messages import text

_MAX_COUNT = 15
_MAX_WORDS, _MAX_CHARACTERS = 5, 45  # Of an item.


def check(scope: Scope) -> Iterator[Check]:
    for sentence in scope.sentences:
        at, words = {figure.at: figure for figure in sentence.figures}, words_of(sentence)
        for pattern in forms_of(sentence, "listings"):
            for found in pattern.finditer(sentence.text):
                count, listed = at[found.start("count")], found["items"]
                if count.claim.bound or count.claim.step != 1 or not 1 < count.value <= _MAX_COUNT:
                    continue
                fewest, most = _items(listed, words)
                if fewest == most == count.value:
                    yield from passed_in_text("count", [count], count)
                elif fewest > 1 and not fewest <= count.value <= most and _is_closed(listed, found[0], words):
                    message = text("listed", count=count.text, items=fewest)
                    # "Austin, Texas and Reno, Nevada" are two, and "two plants in each of" are more.
                    witnesses = {
                        **SPELLED_OUT,
                        "closed_list": 1,
                        "items_unsure": fewest < most or fewest > count.value + 1,
                    }
                    yield failed_in_text("count", [(count, exactly(fewest))], count, witnesses, message)


def _items(listed: str, words: Patterns) -> tuple[int, int]:
    """The fewest and the most that it may have, since "and" may join two items or stand inside one."""
    pieces = [
        piece for piece in (listed.split(";") if ";" in listed else words.item_break.split(listed)) if piece.strip()
    ]
    joins = [len(words.item_join.findall(piece)) for piece in pieces]
    has_last = bool(pieces) and bool(joins[-1]) and not words.item_join.match(pieces[-1].strip())
    inner = sum(joins) - bool(pieces and joins[-1])
    return len(pieces) + has_last, len(pieces) + has_last + inner


def _is_closed(listed: str, whole: str, words: Patterns) -> bool:
    pieces = words.item_break.split(words.item_join.sub(",", listed).replace(";", ","))
    is_short = all(len(piece.split()) <= _MAX_WORDS and len(piece) <= _MAX_CHARACTERS for piece in pieces)
    is_aside = listed.count(",") + listed.count(";") == 0 and ":" not in whole  # "(age and sex)" may be anything.
    return is_short and not is_aside and bool(words.item_join.search(listed)) and not words.not_an_item.search(whole)


RULE = Rule(passage=check, examples=(Example("The company runs {} plants: Leeds, Ghent and Turin.", "three", "four"),))
