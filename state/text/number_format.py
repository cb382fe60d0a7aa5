"""Formats a value like a printed number: in its scale, to its precision, and with its separators."""

import re
from decimal import ROUND_HALF_UP, Decimal

from swarm.state.facts import Claim
from swarm.state.lang.forms import has_han
from swarm.state.precompiled import compiled

_NUMBER = compiled(r"\d+(?:[,.'’\u00a0\u202f]\d+| \d{3}(?!\d))*|\.\d+")
_SIGN = compiled(r"[-−–+()△▲]")
_LAST_MARK = compiled(r"([.,])(\d+)\Z")


def written_like(value: Decimal, text: str, claim: Claim) -> str:
    """`text` is how `claim` is printed."""
    text = " ".join(text.split())
    numbers = _NUMBER.findall(text)
    steps = abs(value / claim.step).to_integral_value(ROUND_HALF_UP)
    if value and claim.value and not 1 < abs(100 * value / claim.value) < 10_000:
        return f"{value.normalize() + 0:,f}"  # It is of another scale.
    if len(numbers) != 1 or Decimal(re.sub(r"\D", "", numbers[0])) != abs(claim.value / claim.step):
        return f"{(steps * claim.step).copy_sign(value).normalize() + 0:,f}" + "%" * (claim.unit == "%")
    digits = _with_marks(steps, numbers[0], claim, groups=not has_han(text))
    if (value < 0) == (claim.value < 0):
        return _NUMBER.sub(digits, text)
    return "-" * (value < 0) + _NUMBER.sub(digits, _SIGN.sub("", text)).strip()


def _with_marks(steps: Decimal, number: str, claim: Claim, *, groups: bool) -> str:
    mark, decimals = found.groups() if (found := _LAST_MARK.search(number)) else ("", "")
    whole = number.removesuffix(mark + decimals)
    used = re.sub(r"\d", "", whole)
    # Three last digits are decimals only if the rest shows it, or if they are finer than any scale in thousands.
    is_grouped = len(decimals) == 3 and (mark in used or (not used and whole.strip("0") and claim.step >= 1))
    places = 0 if is_grouped else len(decimals)
    usual = ("." if mark == "," else ",") * (groups and len(whole) <= 3)
    separator = mark if is_grouped else used[:1] or usual
    return f"{steps.scaleb(-places):,.{places}f}".translate({ord(","): separator, ord("."): mark})
