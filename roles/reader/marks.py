"""Normalises invisible characters and superscripts, which must not join a number or split a word."""

import unicodedata

from swarm.state.precompiled import compiled

_INVISIBLE = dict.fromkeys(map(ord, "\u00ad\u200b\u200c\u200d\u200e\u200f\u2060\ufeff"))
_RAISED = str.maketrans("0123456789()[]-−–abcdefgh", "⁰¹²³⁴⁵⁶⁷⁸⁹⁽⁾⁽⁾⁻⁻⁻ᵃᵇᶜᵈᵉᶠᵍʰ", " ")
_NOTE_MARK = compiled(r"[(\[\-−]?\d{1,3}[)\]]?(?:[-–, ]{0,2}[(\[]?\d{1,3}[)\]]?){0,8}|[()]|[a-h](?:,? ?[a-h]){0,3}")


def as_seen(text: str) -> str:
    """Without invisible characters, and with each accent joined to its letter."""
    return text if text.isascii() else unicodedata.normalize("NFC", text.translate(_INVISIBLE))


def raised(text: str) -> str:
    """A raised note mark stays raised, so that it is never one more digit or the scale of the number before it."""
    mark = text.strip()
    return text.replace(mark, mark.replace(",", "").translate(_RAISED)) if _NOTE_MARK.fullmatch(mark) else text
