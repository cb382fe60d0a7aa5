"""Maps symbol fonts and superscript runs to Unicode."""

from collections.abc import Iterable
from itertools import groupby

from swarm.roles.reader.marks import as_seen, raised
from swarm.state.precompiled import compiled

Run = tuple[str, bool]  # Its text, and whether it is raised.

_PRIVATE = 0xF000  # Office adds this to a code in a symbol font.
_PRIVATE_CODE = compiled("[\uf020-\uf0ff]")
_ANY_CODE = compiled("[!-\x7f\xa1-\xff\uf020-\uf0ff]")
# Adobe's Symbol encoding, from 0x20 and from 0xA0. What follows those are the pieces of tall brackets.
_LOW = " !∀#∃%&∋()*+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_‾αβχδεφγηιϕκλμνοπθρστυϖωξψζ{|}~"
_HIGH = "€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…|—↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√·¬∧∨⇔⇐⇑⇒⇓◊〈®©™∑"
_SYMBOL = dict(enumerate(_LOW, 0x20)) | dict(enumerate(_HIGH, 0xA0))
_PICTURE_FONTS = ("wingdings", "webdings", "zapf", "marlett", "monotype sorts")
# Of the pictures only these say something of a figure. A triangle is given as an arrow, as ▲ is also a minus.
_ARROWS = {
    "wingdings": dict(zip(b"\xdf\xe0\xe1\xe2\xe7\xe8\xe9\xea\xef\xf0\xf1\xf2", "←→↑↓" * 3, strict=True)),
    "wingdings 3": dict(zip(b"fghipqrs", "←→↑↓↑↓↑↓", strict=True)),
    "webdings": dict(zip(b"56", "↑↓", strict=True)),
}
_HYPHEN = compiled("[\u2010\u2011]")
_EXPONENT = compiled(r"\s*(?:([-−–])|\+) ?(\d{1,3})(\s*)")


def in_font(text: str, font: str | None, symbol_font: str | None = None) -> str:
    """The characters that `font` draws. `symbol_font` is for the private codes, where a run names one for them."""
    font = (font or "").lower()
    if font in ("symbol", "symbolmt") or font.startswith(_PICTURE_FONTS):
        return _ANY_CODE.sub(lambda code: _drawn(code[0], font), text)
    if text.isascii():
        return text
    return _PRIVATE_CODE.sub(lambda code: _drawn(code[0], (symbol_font or font).lower()), _HYPHEN.sub("-", text))


def joined(runs: Iterable[Run]) -> str:
    """An exponent's sign and digits are often runs of their own, so neighbours are raised together."""
    groups = groupby((run for run in runs if run[0]), key=lambda run: run[1])
    texts = (("".join(text for text, _ in group), up) for up, group in groups)
    return as_seen("".join(superscript(text) if up else text for text, up in texts))


def superscript(text: str) -> str:
    signed = _EXPONENT.fullmatch(text)
    return raised(f"{'-' if signed[1] else ''}{signed[2]}{signed[3]}" if signed else text)


def _drawn(character: str, font: str) -> str:
    signs = _ARROWS.get(font, {}) if font.startswith(_PICTURE_FONTS) else _SYMBOL
    code = ord(character) % _PRIVATE
    return " " if code == ord(" ") else signs.get(code, "•")
