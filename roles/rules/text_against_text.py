"""A number in a sentence agrees with another sentence that says the same thing, though in other words.

So a summary is held against the body, and an abstract against the results. The linker pairs the two by their words,
periods and other numbers. Sentences about two periods, bases or places are left alone.
"""

from collections.abc import Iterator

from swarm.roles.aligner.disputes import dispute
from swarm.roles.aligner.figures import indexes_of
from swarm.roles.aligner.linker.echoes import Echo
from swarm.roles.aligner.scope import TaskScope
from swarm.roles.rules.rule import Example, Rule
from swarm.state.checks import Check

_TRIAL = """
## Abstract

The safety population included {} patients, of whom 131 were women.

## Results

In all, 240 patients were included in the safety population, of whom 131 were women.
"""
_LOAN = """
## Liquidity

On 3 May 2024 we drew ${} million under the credit facility to pay for two ships.

## Notes

On 3 May 2024 the company drew $86.5 million under its credit facility, and used it to pay for two ships.
"""


def check(scope: TaskScope) -> Iterator[Check]:
    for links in scope.links:
        if echo := links.agreeing(links.echoes):
            if links.phrase.way * echo.other.way >= 0:
                yield Check(kind="conflict", passed=True, figures=indexes_of(links.phrase, echo.other))
        elif isinstance(links.rival, Echo) and (found := dispute(links)):
            yield found


RULE = Rule(task=check, examples=(Example(_TRIAL, "240", "260"), Example(_LOAN, "86.5", "78.0")))
