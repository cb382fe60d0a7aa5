"""`Links`: one number of a sentence with its scored candidates."""

from collections.abc import Sequence
from math import log
from typing import TypeVar

from msgspec import Struct

from swarm.roles.aligner.linker.echoes import Echo
from swarm.roles.aligner.linker.options import Option
from swarm.roles.aligner.linker.phrases import NumberPhrase
from swarm.state.interval import Interval

Candidate = TypeVar("Candidate", Option, Echo)

# Log odds.
NO_LINK = -12.0
CLEAR_LEAD = 1.2  # Of a link over one that the value fits.
_FAINT = -3.5
_AGREED = 2.5  # That a match is no chance.
_CELL_FIRST = 1.0  # Sentences copy tables, so a cell is the better thing to hold a number against.


class Links(Struct, eq=False):
    phrase: NumberPhrase
    options: list[Option]  # The likeliest first.
    echoes: list[Echo]
    doubt: float = NO_LINK  # The log odds that the number is wrong.

    @property
    def is_disputed(self) -> bool:
        return self.rival is not None

    @property
    def rival(self) -> Option | Echo | None:
        """What it most likely means, if that has another value."""
        option, echo = _rival(self.options), _rival(self.echoes)
        return echo if echo and not (option and option.odds + _CELL_FIRST > echo.odds) else option

    def agreeing(self, candidates: Sequence[Candidate]) -> Candidate | None:
        """The one of these that bears it out, if it is no chance and no other is far likelier."""
        found = fitting(candidates)
        is_exact = self.phrase.claim.bound in (None, "about")
        return found if found and is_exact and not _rival(candidates) and self.beyond_chance(found) >= _AGREED else None

    def beyond_chance(self, candidate: Option | Echo) -> float:
        """The odds of a link that the value fits: the more digits do, the higher."""
        claim = self.phrase.claim
        return candidate.odds + log(1 + abs(claim.value) / (Interval.of(claim).width + candidate.value.width))


def fitting(candidates: Sequence[Candidate]) -> Candidate | None:
    return next((one for one in candidates if one.fits), None)


def _rival(candidates: Sequence[Candidate]) -> Candidate | None:
    if not candidates or candidates[0].odds < _FAINT:
        return None
    found = fitting(candidates)
    return None if found and found.odds > candidates[0].odds - CLEAR_LEAD else candidates[0]
