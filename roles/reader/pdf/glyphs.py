"""Recovers glyphs that have no Unicode mapping, for which pdfium gives only the font's codes."""

import ctypes
from collections import defaultdict
from itertools import compress, repeat
from typing import Any

import pypdfium2.raw as pdfium
from msgspec import Struct

from swarm.roles.reader.pdf import raw_calls
from swarm.roles.reader.pdf.objects import address
from swarm.roles.reader.pdf.vocabulary import ILLEGIBLE

_ODD = frozenset({*range(0x20), *range(0x7F, 0xA0), ord(ILLEGIBLE)}) - {0x02, 0x09, 0x0A, 0x0D}
_PRIVATE = range(0xE000, 0xF900)
_OLD_STYLE_DIGITS = range(0xF730, 0xF73A)  # In Adobe's fonts.
_SYMBOL_ARITHMETIC = frozenset(0xF000 + ord(sign) for sign in "0123456789%()+,./<=>")  # In the font Symbol.
_MAX_SYMBOLS = 4  # A font with no more glyphs than this supplies bullets, signs or ligatures.
_ODD_SHARE = 0.03


class Lost(Struct):
    count: int = 0  # Of the glyphs of fonts that cannot be read at all.
    is_drawn: bool = False  # The file holds those fonts, so that OCR can read them.


def mend(text_page: Any, codes: list[int]) -> Lost:
    """Put in `codes` what such glyphs plainly are, and `ILLEGIBLE` for the others."""
    everyone = range(len(codes))
    unmapped = set(compress(everyone, map(raw_calls.char_is_unmapped, repeat(text_page.raw), everyone)))
    odd = {code for code in set(codes) if code in _ODD or code in _PRIVATE}
    fonts: defaultdict[int, list[int]] = defaultdict(list)
    for index in sorted(unmapped.union(compress(everyone, map(odd.__contains__, codes)) if odd else ())):
        if index not in unmapped and codes[index] in _PRIVATE:
            codes[index] = _private(text_page, index, codes)
        else:
            fonts[address(_font(text_page, index))].append(index)
    lost = Lost()
    for indexes in fonts.values():
        font, own = _font(text_page, indexes[0]), [codes[index] for index in indexes]
        if _is_ascii(font, own):
            continue
        is_text = len(set(own)) > _MAX_SYMBOLS
        for index in indexes:
            codes[index] = ord(_by_shape(text_page, index, is_text=is_text))
        if is_text:
            lost = Lost(lost.count + len(indexes), lost.is_drawn or pdfium.FPDFFont_GetIsEmbedded(font) == 1)
    return lost


def _font(text_page: Any, index: int) -> Any:
    return pdfium.FPDFTextObj_GetFont(raw_calls.char_object(text_page.raw, index))


def _name(font: Any) -> bytes:
    name = ctypes.create_string_buffer(256)
    pdfium.FPDFFont_GetBaseFontName(font, name, len(name))
    return name.value


def _is_ascii(font: Any, codes: list[int]) -> bool:
    """Some fonts need no map. Those that are numbered by glyph have their space elsewhere, and use the lowest codes."""
    if sum(not 0x20 <= code < 0x7F for code in codes) > _ODD_SHARE * len(codes):
        return False
    return codes.count(0x20) > 2 * _ODD_SHARE * len(codes) or not _name(font)  # Bitmap fonts have no name or space.


def _private(text_page: Any, index: int, codes: list[int]) -> int:
    code = codes[index]
    if code in _OLD_STYLE_DIGITS or (code in _SYMBOL_ARITHMETIC and b"Symbol" in _name(_font(text_page, index))):
        return code & 0xFF
    following = codes[index + 1] if index + 1 < len(codes) else 0
    is_sign = 0x30 <= following & 0xFF <= 0x39 and _by_shape(text_page, index, is_text=False) in "-−"
    return ord("−") if is_sign else code


def _by_shape(text_page: Any, index: int, *, is_text: bool) -> str:
    left, bottom, right, top = text_page.get_charbox(index)
    line = text_page.get_charbox(index, loose=True)
    width, height, size = right - left, top - bottom, line[3] - line[1]
    if height <= 0.01 * size or width <= 0:
        return " "
    is_dash = height < 0.15 * size and width > 2 * height and 0.25 < (bottom - line[1]) / size < 0.65
    if is_dash and not is_text:
        return "−" if width > 0.33 * size else "-"
    return ILLEGIBLE
