"""Currency units. A sign that several countries share stays a unit of its own, unless the source resolves it."""

from swarm.state.lang import lexicon
from swarm.state.text.notation import Notation

_WORDS = lexicon("numbers")
CODES = _WORDS.words("codes")
DOLLAR = "$"
_SHARED = _WORDS.groups("shared_currencies")
MONEY = CODES.union(*(_WORDS.groups(key) for key in ("signs", "signs_before", "currencies")))
COINS = ("cent", "pence")


def is_currency(unit: str | None) -> bool:
    """A coin is not one: no caption's "in millions" is meant for pence."""
    return unit in MONEY and unit not in COINS


def may_stand_for(shared: str | None, code: str | None) -> bool:
    return code in _SHARED.get(shared or "", ())


def resolved(unit: str | None, notation: Notation) -> str | None:
    """A dollar that the source does not name is taken for the American one."""
    if unit not in _SHARED:
        return unit
    return notation.currency if may_stand_for(unit, notation.currency) else "USD" if unit == DOLLAR else unit
