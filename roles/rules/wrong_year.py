"""A figure that a sentence gives for one year is not the table's figure for another.

The year must stand right beside the number, which needs three digits, and the sentence must name the row.
"""

from collections.abc import Iterator

from swarm.roles.aligner.disputes import misdated, names_the_row
from swarm.roles.aligner.figures import indexes_of
from swarm.roles.aligner.messages import of_another_period
from swarm.roles.aligner.scope import TaskScope
from swarm.roles.rules.rule import Example, Rule
from swarm.state.checks import Check, failed
from swarm.state.interval import significant_digits

_RESULTS = """
Revenue was £48.2 million ({}: £41.1 million).

| £000 | 2024 | 2023 |
|---|---|---|
| Revenue | 48,210 | 41,050 |
| Gross profit | 18,110 | 14,650 |
"""


def check(scope: TaskScope) -> Iterator[Check]:
    for links in scope.links:
        if option := misdated(links):
            phrase, [cell] = links.phrase, option.cells
            witnesses = {
                "names_the_row": names_the_row(option),
                "sentence_agrees": int(option.features["line_fits_sentence"] / 2),
                "many_digits": significant_digits(phrase.claim) - 2,
            }
            said = of_another_period(phrase, cell)
            yield failed("conflict", indexes_of(phrase, cell), said, witnesses, stated=phrase.index)


RULE = Rule(task=check, examples=(Example(_RESULTS, "2023", "2022"),))
