"""A direction word such as "rose" or "fell" agrees with the table row that the sentence is about.

A sentence that gives only the new level, as in "rose to $440 million", is held against the year before. Rows with
negative figures, ranks, and words such as "improved" are left alone.
"""

from collections.abc import Iterator

from swarm.roles.aligner.directions import wrong_direction
from swarm.roles.aligner.scope import TaskScope
from swarm.roles.rules.rule import Example, Rule
from swarm.state.checks import Check

_ROYALTIES = """
Royalties {} 12.0% to $440 million in 2024.

| (in millions) | 2024 | 2023 |
|---|---|---|
| Royalties | $440 | $500 |
| Fees | 73 | 61 |
"""


def check(scope: TaskScope) -> Iterator[Check]:
    return filter(None, map(wrong_direction, scope.links))


RULE = Rule(
    task=check,
    examples=(Example(_ROYALTIES, "fell", "rose"), Example(_ROYALTIES.replace(" 12.0%", ""), "fell", "rose")),
)
