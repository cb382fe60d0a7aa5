"""A number in a sentence agrees with the table cell that it repeats, or with what follows from two cells.

That is their change, growth, share, sum or ratio. The linker finds the row by the sentence's words, its period and its
other numbers, and never by the value in question. A number that is cut short instead of rounded is left alone. So is a
forecast, a figure at constant prices or currency, and one for a place or a part that the table does not name.
"""

from collections import defaultdict
from collections.abc import Iterator
from decimal import Decimal

from msgspec.structs import replace

from swarm.roles.aligner.disputes import KINDS, dispute, misdated
from swarm.roles.aligner.figures import indexes_of
from swarm.roles.aligner.linker.links import Links
from swarm.roles.aligner.linker.options import Option
from swarm.roles.aligner.scope import TaskScope
from swarm.roles.rules.rule import Example, Rule
from swarm.state.checks import Check, speaking

_RESULTS = """

| (in millions) | 2024 | 2023 |
|---|---|---|
| Revenue | $24,250 | $22,119 |
| Operating income | 9,713 | 9,082 |
| Net income | 6,747 | 6,379 |
"""
_SEGMENTS = """

| (in millions) | 2024 |
|---|---|
| Ferries | 300 |
| Cargo | 900 |
| Total revenue | 1,200 |
"""


def check(scope: TaskScope) -> Iterator[Check]:
    # The values that sentences give for the same cells under the same name. Several are of several segments.
    values: defaultdict[object, set[Decimal]] = defaultdict(set)
    for links in (links for links in scope.links if isinstance(links.rival, Option)):
        values[_subject_of(links)].add(links.phrase.claim.value)
    for links in scope.links:
        if misdated(links):
            continue
        if option := links.agreeing(links.options):
            if not _is_turned(links):
                yield Check(kind=KINDS[option.form], passed=True, figures=indexes_of(links.phrase, *option.cells))
        elif isinstance(links.rival, Option) and (found := dispute(links)):
            others = len(values[_subject_of(links)]) - 1
            doubts = speaking({"several_values": others, "scope_unsure": bool(others)})
            yield replace(found, witnesses=found.witnesses + doubts)


def _subject_of(links: Links) -> object:
    best = links.options[0]
    return best.form, best.line.terms, best.period, links.phrase.clause, links.phrase.link.role


def _is_turned(links: Links) -> bool:
    """A column of changes may bear out its size, while the row goes the other way."""
    return any(one.fits and one.is_turned_by(links.phrase) for one in links.options[:3])


RULE = Rule(
    task=check,
    examples=(
        Example("Net income was ${} billion in 2024." + _RESULTS, "6.75", "8.90"),
        Example("Operating income increased ${} million, or 7%, in 2024." + _RESULTS, "631", "760"),
        Example("At ${} billion, net income set a record in 2024." + _RESULTS, "6.7", "8.9"),
        Example("Net income was more than ${} billion in 2024." + _RESULTS, "6", "8"),
        Example("Ferries accounted for {}% of revenue in 2024." + _SEGMENTS, "25", "32"),
    ),
)
