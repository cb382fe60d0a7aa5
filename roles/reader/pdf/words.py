"""Characters from pdfium, gathered into words. Each character costs two calls; its style is asked once a word."""

import ctypes
import math
import re
import unicodedata
from bisect import bisect_left
from collections import Counter
from ctypes import byref
from typing import Any

import pypdfium2.raw as pdfium

from swarm.roles.reader.pdf import direct
from swarm.roles.reader.pdf.layout import Word

# The cosine and sine of the direction in which text runs, in the page's own coordinates.
Direction = tuple[int, int]

_MAX_HOSTS = 100  # Words of a line that are tried as the bearer of a superscript.
_SMALLER = 0.87  # The most that a superscript has of its bearer's size.
_NAME_BYTES = ctypes.c_ulong(256)
_LINE_END_HYPHENS = {0x02, 0xAD, 0xFFFE}
_INVISIBLE = {0x200B, 0x200C, 0x200D, 0xFEFF, 0xFFFF}
_LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl"})
_RAISED = str.maketrans("0123456789()-−+", "⁰¹²³⁴⁵⁶⁷⁸⁹⁽⁾⁻⁻⁺")
_BOLD = re.compile(rb"bold|black|heavy|demi|-medi(?:ital)?$|cmbx|simhei", re.IGNORECASE)
_ITALIC = re.compile(rb"ital|oblique|-it$|cmti", re.IGNORECASE)


def upright(x: float, y: float, direction: Direction) -> tuple[float, float]:
    cos, sin = direction
    return x * cos + y * sin, x * sin - y * cos


def main_direction(text_page: Any) -> Direction:
    """Taken from the text, since a page's own rotation says only how a viewer should turn it."""
    count = pdfium.FPDFText_CountChars(text_page)
    matrix = pdfium.FS_MATRIX()
    votes: Counter[Direction] = Counter()
    for index in range(0, count, count // 40 + 1):
        if pdfium.FPDFText_GetUnicode(text_page, index) > 0x20:
            pdfium.FPDFText_GetMatrix(text_page, index, matrix)
            if direction := _direction(matrix):
                votes[direction] += 1
    return votes.most_common(1)[0][0] if votes else (1, 0)


def _direction(matrix: Any) -> Direction | None:
    a, b = matrix.a, matrix.b
    if abs(b) < 0.1 * abs(a):
        return (1 if a > 0 else -1), 0
    if abs(a) < 0.1 * abs(b):
        return 0, (1 if b > 0 else -1)
    return None


class _Styles:
    def __init__(self, text_page: Any, direction: Direction) -> None:
        self._text_page = text_page
        self._direction = direction
        self._matrix = pdfium.FS_MATRIX()
        self._x, self._y = ctypes.c_double(), ctypes.c_double()
        self._name = ctypes.create_string_buffer(_NAME_BYTES.value)
        self._faces: dict[bytes, tuple[bool, bool]] = {}

    def start_word(self, index: int, left: float, right: float, spaced: bool) -> Word | None:
        """A word with no text yet, in the style of this character. None if it runs in another direction."""
        page, matrix = self._text_page, self._matrix
        direct.char_matrix(page, index, byref(matrix))
        if _direction(matrix) != self._direction:
            return None
        size = abs(direct.font_size(page, index)) * math.hypot(matrix.c, matrix.d)
        direct.char_origin(page, index, byref(self._x), byref(self._y))
        baseline = upright(self._x.value, self._y.value, self._direction)[1]
        if not math.isfinite(size + baseline + left + right):
            return None
        named = direct.font_name(page, index, self._name, _NAME_BYTES, None)
        name = self._name.value if named else b""
        if name not in self._faces:
            self._faces[name] = bool(_BOLD.search(name)), bool(_ITALIC.search(name))
        # Bitmap fonts state no true size.
        size = size if size > 1 else max(2 * (right - left), 1)
        return Word("", left, right, baseline, size, *self._faces[name], spaced)


def read_words(text_page: Any, direction: Direction) -> tuple[list[Word], str]:
    """The words that run in `direction`, in the file's order, and the text of all others."""
    styles, box = _Styles(text_page, direction), pdfium.FS_RECTF()
    get_code, get_box, into_box, is_upright = direct.char_code, direct.char_box, byref(box), direction == (1, 0)
    words: list[Word] = []
    sideways: list[str] = []
    word: Word | None = None
    spaced, last_left, last_foot = False, 0.0, 0.0
    for index in range(pdfium.FPDFText_CountChars(text_page)):
        code = get_code(text_page, index)
        if 0x20 < code < 0x7F:
            char = chr(code)
        elif code in _LINE_END_HYPHENS:
            char = "-"
        elif code in _INVISIBLE or code > 0x10FFFF:
            continue
        elif code <= 0x20 or 0x7F <= code <= 0xA0 or (char := chr(code)).isspace():
            # pdfium guesses at spaces too, and is fooled by letter-spacing and small capitals.
            word, spaced = None, spaced or not direct.char_is_generated(text_page, index)
            continue
        get_box(text_page, index, into_box)
        if is_upright:
            left, right, foot = box.left, box.right, box.bottom
        else:
            (left, foot), (right, _) = sorted(
                (upright(box.left, box.bottom, direction), upright(box.right, box.top, direction))
            )
        touches = word is not None and last_left - 0.5 <= left <= word.right + 0.2 * word.size
        if not touches or abs(foot - last_foot) > 0.3:
            fresh = styles.start_word(index, left, right, spaced)
            if fresh is None:
                sideways.append(f" {char}" if spaced else char)
                word, spaced = None, False
                continue
            if not (touches and word and _level(word, fresh)):
                words.append(word := fresh)
        if word:
            word.text += char
            if right > word.right:
                word.right = right
        spaced, last_left, last_foot = False, left, foot
    for word in words:
        word.text = _clean(word.text)
    return _lower_raised(words), _clean("".join(sideways)).strip()


def _level(a: Word, b: Word) -> bool:
    return abs(a.baseline - b.baseline) < 0.1 * a.size and abs(a.size - b.size) < 0.1 * a.size


def _clean(text: str) -> str:
    if text.isascii():
        return text
    # A character beyond U+FFFF arrives as two halves.
    whole = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return unicodedata.normalize("NFC", whole.translate(_LIGATURES))


def _lower_raised(words: list[Word]) -> list[Word]:
    """Put superscripts on their neighbour's line, with raised digits spelt so that they never extend a number."""
    ordered = sorted(words, key=lambda word: word.baseline)
    baselines = [word.baseline for word in ordered]
    largest = max((word.size for word in words), default=0)
    for word in words:
        if len(word.text) > 8 or word.size > _SMALLER * largest:
            continue
        start = bisect_left(baselines, word.baseline + 0.15 * word.size)
        stop = min(bisect_left(baselines, word.baseline + 1.1 * word.size), start + _MAX_HOSTS)
        hosts = [host for host in ordered[start:stop] if _may_carry(host, word)]
        if not hosts:
            continue
        host = min(hosts, key=lambda host: (host.left > word.left, abs(word.left - host.right)))
        if any(char.isdigit() for char in word.text):
            word.text = word.text.translate(_RAISED)
        if host.left < word.left:
            word.left, word.spaced = host.right, False
        word.baseline, word.size, word.bold, word.italic = host.baseline, host.size, host.bold, host.italic
    return words


def _may_carry(host: Word, word: Word) -> bool:
    if word.size > _SMALLER * host.size or not 0.15 < (host.baseline - word.baseline) / host.size < 0.75:
        return False
    return -0.3 < (word.left - host.right) / host.size < 0.85 or -0.3 < (host.left - word.right) / host.size < 1.5
