"""A word such as "rose" or "fell" goes the way of the table's row that bears out the number after it.

Rows with negative figures, ranks, and words such as "improved" are left alone.
"""

import re
from collections.abc import Iterator

from swarm.roles.aligner.linker import Links
from swarm.roles.aligner.mentions import indexes_of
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
        if links.phrase.way and links.phrase.is_change and links.phrase.claim.value > 0:
            yield from _turned(links)


def _turned(links: Links) -> Iterator[Check]:
    phrase = links.phrase
    fitting = [one for one in links.ranked if one.option.fits and one.option.form in ("difference", "growth")]
    if not fitting or fitting[0].option.odds < _WORTH_WEIGHING or phrase.claim.is_vague:
        return
    for later, earlier in (one.option.cells for one in fitting):
        if (
            min(later.claim.value, earlier.claim.value) <= 0
            or (later.claim.value - earlier.claim.value) * phrase.way >= 0
        ):
            return
    option, seen = fitting[0].option, fitting[0].features
    later, earlier = option.cells
    label = _BRACKETS.sub("", option.line.subject).casefold()
    if all(word in label for word in said.signed.findall(phrase.lead)) and not said.rank.search(label):
        witnesses = {
            "names_the_row": max(seen["label_around"], seen["label_in_subject"], seen["same_entry"]) >= 1,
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
