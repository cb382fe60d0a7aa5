"""Resolves the currency in a number format, such as [$$-1009] or [$kr-sv-SE]."""

import re
import unicodedata
from datetime import date
from functools import lru_cache
from locale import windows_locale

from babel import Locale, UnknownLocaleError
from babel.numbers import get_currency_symbol, get_territory_currencies, is_currency

from swarm.state.precompiled import compiled

_OWN_SIGNS = {"USD": "$", "EUR": "€", "GBP": "£", "INR": "₹"}  # What these signs mean if nothing else is said.
_LOCALE_ID = compiled(r"[0-9a-f]{3,8}", re.IGNORECASE)
_LOCALES = {**windows_locale, 0x4809: "en_SG", 0x3C09: "en_HK"}  # Older Pythons have these wrong, or lack them.
_OLDEST = date(1990, 1, 1)


@lru_cache(maxsize=1024)
def currency_name(sign: str, locale: str) -> str:
    """Its ISO code where the sign alone would leave a doubt, and otherwise the sign."""
    place = _locale(locale) if sign and not is_currency(sign) else None
    if place is None or place.territory is None:
        return sign
    codes = get_territory_currencies(place.territory, _OLDEST, date.max)[::-1]  # The newest first.
    code = next((code for code in codes if _plain(get_currency_symbol(code, place)).endswith(_plain(sign))), None)
    if codes and "EUR" not in codes and _plain(sign).isalpha():
        code = codes[0]  # Abbreviations vary, as Fr. and SFr. do, and outlive a revaluation.
    if code and sign.endswith("$") and sign == get_currency_symbol(code, "en"):
        return sign  # Such as R$ or HK$, which no other currency has.
    return _OWN_SIGNS.get(code, code) if code else sign


def _locale(written: str) -> Locale | None:
    # The digits before the last four choose a calendar and numerals.
    name = _LOCALES.get(int(written[-4:], 16), "") if _LOCALE_ID.fullmatch(written) else written
    try:
        return Locale.parse(name.replace("-", "_"))
    except (ValueError, UnknownLocaleError):
        return None


def _plain(sign: str) -> str:
    return unicodedata.normalize("NFKC", sign).replace(".", "").lower()
