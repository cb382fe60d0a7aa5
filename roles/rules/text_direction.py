"""A direction word such as "rose" or "fell" agrees with the table row that the sentence is about.

Rows with negative figures, ranks, and words such as "improved" are left alone.
"""

import re
from collections.abc import Iterator

from swarm.roles.aligner.disputes import is_about_another, names_the_row
from swarm.roles.aligner.figures import indexes_of
from swarm.roles.aligner.linker.links import Links
from swarm.roles.aligner.messages import against_direction
from swarm.roles.aligner.scope import TaskScope
from swarm.roles.rules.rule import Example, Rule
from swarm.state.checks import Check, failed
from swarm.state.interval import significant_digits
from swarm.state.lang import patterns

said = patterns("rows")

_BRACKETS = re.compile(r"[(（][^()（）]*[)）]")
_WORTH_WEIGHING = -1.5  # Log odds of a link.
_ROYALTIES = """
Royalties {} 12.0% to $440 million in 2024.

| (in millions) | 2024 | 2023 |
|---|---|---|
| Royalties | $440 | $500 |
| Fees | 73 | 61 |
"""


def check(scope: TaskScope) -> Iterator[Check]:
    for links in scope.links:
        if links.phrase.way and not links.phrase.claim.is_vague:
            yield from _turned(links)


def _turned(links: Links) -> Iterator[Check]:
    phrase = links.phrase
    fitting = [one for one in links.options if one.fits and one.form in ("difference", "growth") and not one.other]
    if not fitting or fitting[0].odds < _WORTH_WEIGHING or not all(one.is_turned_by(phrase) for one in fitting):
        return
    option, seen = fitting[0], fitting[0].features
    is_chance = significant_digits(phrase.claim) < 2 and not seen["line_fits_sentence"] and option.odds < 0
    if is_chance or is_about_another(phrase, option):
        return
    later, earlier = option.cells
    label = _BRACKETS.sub("", option.line.subject).casefold()
    if all(word in label for word in said.signed.findall(phrase.lead)) and not said.rank.search(label):
        witnesses = {
            "names_the_row": names_the_row(option),
            "size_agrees": significant_digits(phrase.claim),
            "sentence_agrees": int(seen["line_fits_sentence"] / 2),
            "period_unsure": seen["same_period"] < 0 or later.claim.basis != earlier.claim.basis,
            "names_a_part": bool(seen["clause_unexplained"] or seen["tail_unknown"]),
        }
        message = against_direction(phrase, phrase.move, option.line.subject, later, earlier)
        yield failed(
            "change", indexes_of(phrase, later, earlier), message, witnesses, stated=phrase.index, odds=option.odds
        )


RULE = Rule(task=check, examples=(Example(_ROYALTIES, "fell", "rose"),))
