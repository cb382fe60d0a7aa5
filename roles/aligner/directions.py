"""The check that a change whose size a table's row bears out also goes the row's way."""

import re
from collections.abc import Sequence

from swarm.roles.aligner import wording
from swarm.roles.aligner.expected import Expected
from swarm.roles.aligner.lines import Line
from swarm.roles.aligner.mentions import indexes_of
from swarm.roles.aligner.messages import against_direction
from swarm.roles.aligner.runs import Run, Said
from swarm.state.checks import Check, failed

_BRACKETS = re.compile(r"[(（][^()（）]*[)）]")


def opposing(said: Said, options: Sequence[Expected]) -> Expected | None:
    """Two cells that went the other way, unless any reading of that size goes the sentence's way or is unclear."""
    way = said.way
    pairs = [option for option in options if len(option.cells) == 2 and option.miss(said) <= 0]
    for later, earlier in (option.cells for option in pairs):
        if min(later.claim.value, earlier.claim.value) <= 0 or (later.claim.value - earlier.claim.value) * way >= 0:
            return None
    due = (option for option in pairs if not said.period or option.is_for(said.period))
    return next(due, None) if said.claim.value > 0 else None


def wrong_way(said: Said, run: Run, line: Line, option: Expected) -> Check | None:
    later, earlier = option.cells
    label = _BRACKETS.sub("", line.subject).casefold()
    turning = wording.words.signed.findall(" ".join(run.clause))
    if (
        any(word not in label for word in turning)
        or wording.words.rank.search(label)
        or later.claim.basis != earlier.claim.basis
    ):
        return None
    message = against_direction(said, said.move, line.subject, later, earlier)
    return failed("change", indexes_of(said, later, earlier), message, stated=said.index)
