"""Groups pdfium's characters into words. Each character costs two calls, and the font is read once a word."""

import ctypes
import math
import re
import unicodedata
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing
from ctypes import byref
from typing import Any

import pypdfium2.raw as pdfium
from msgspec.structs import replace

from swarm.roles.reader.line_breaks import width
from swarm.roles.reader.pdf import raw_calls
from swarm.roles.reader.pdf.frame import Direction, Frame, Rect, upright, upright_rect
from swarm.roles.reader.pdf.layout import Word
from swarm.roles.reader.pdf.objects import address
from swarm.roles.reader.pdf.vocabulary import DIGIT, ILLEGIBLE

HIDDEN = 0xFFFF  # In place of the code of a character that is not to be read.

_MAX_HOSTS = 100  # Words of a line that are tried as the bearer of a superscript.
_SMALLER = 0.87  # The most that a superscript has of its bearer's size.
_NAME_BYTES = ctypes.c_ulong(256)
_LINE_END_HYPHENS = {0x02, 0xAD, 0xFFFE}
_INVISIBLE = {0x200B, 0x200C, 0x200D, 0xFEFF, HIDDEN}
_LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl"})
_RAISED = str.maketrans("0123456789()-−+", "⁰¹²³⁴⁵⁶⁷⁸⁹⁽⁾⁻⁻⁺")
_BOLD = re.compile(rb"bold|black|heavy|demi|-medi(?:ital)?$|cmbx|simhei", re.IGNORECASE)
_ITALIC = re.compile(rb"ital|oblique|-it$|cmti", re.IGNORECASE)


def direction_at(page: Any, rect: Rect) -> Direction | None:
    """Of the text in the middle of this part of the page."""
    matrix = pdfium.FS_MATRIX()
    with closing(page.get_textpage()) as text_page:
        index = text_page.get_index((rect[0] + rect[2]) / 2, (rect[1] + rect[3]) / 2, 4, 4)
        return _direction(matrix) if index is not None and pdfium.FPDFText_GetMatrix(text_page, index, matrix) else None


def _direction(matrix: Any) -> Direction | None:
    a, b = matrix.a, matrix.b
    if abs(b) < 0.1 * abs(a):
        return (1 if a > 0 else -1), 0
    if abs(a) < 0.1 * abs(b):
        return 0, (1 if b > 0 else -1)
    return None


class _Styles:
    def __init__(self, text_page: Any, shown: Frame) -> None:
        self._text_page = text_page
        self._frames = {way: replace(shown, direction=way) for way in ((1, 0), (0, 1), (-1, 0), (0, -1))}
        self._matrix = pdfium.FS_MATRIX()
        self._x, self._y = ctypes.c_double(), ctypes.c_double()
        self._name = ctypes.create_string_buffer(_NAME_BYTES.value)
        self._faces: dict[bytes, tuple[bool, bool]] = {}
        self._line: tuple[float, float] | None = None  # The top and bottom of the last character, if it was upright.
        self._setting = 0.0, 0.0, shown  # Its baseline, size and frame.

    def start_word(self, index: int, box: Any, spaced: bool) -> Word | None:
        """A word with no text yet, in the style of this character. None if it is slanted."""
        if (line := (box.top, box.bottom)) == self._line:
            left, right = box.left, box.right
        else:
            if not self._ask_setting(index):
                return None
            direction = self._setting[2].direction
            self._line = line if direction == (1, 0) else None
            left, right, _ = _along(box, direction)
        baseline, size, frame = self._setting
        if not math.isfinite(size + baseline + left + right):
            return None
        name = self._name.value if raw_calls.font_name(self._text_page, index, self._name, _NAME_BYTES, None) else b""
        if name not in self._faces:
            self._faces[name] = bool(_BOLD.search(name)), bool(_ITALIC.search(name))
        # Bitmap fonts state no true size.
        size = size if size > 1 else max(2 * (right - left), 1)
        return Word("", left, right, baseline, size, *self._faces[name], spaced, frame)

    def _ask_setting(self, index: int) -> bool:
        page, matrix = self._text_page, self._matrix
        raw_calls.char_matrix(page, index, byref(matrix))
        if (direction := _direction(matrix)) is None:
            return False
        size = abs(raw_calls.font_size(page, index)) * math.hypot(matrix.c, matrix.d)
        raw_calls.char_origin(page, index, byref(self._x), byref(self._y))
        self._setting = upright(self._x.value, self._y.value, direction)[1], size, self._frames[direction]
        return True


def _along(box: Any, direction: Direction) -> tuple[float, float, float]:
    """Where a character starts and ends, and its foot."""
    left, _, right, foot = upright_rect((box.left, box.bottom, box.right, box.top), direction)
    return left, right, -foot


def read_words(text_page: Any, codes: list[int], shown: Frame) -> tuple[dict[Direction, list[Word]], str]:
    """The words that run in each direction, in the file's order, and the slanted text."""
    styles, box = _Styles(text_page, shown), pdfium.FS_RECTF()
    get_box, into_box = raw_calls.char_box, byref(box)
    words: defaultdict[Direction, list[Word]] = defaultdict(list)
    slanted: list[str] = []
    word: Word | None = None
    direction, is_upright = (1, 0), True
    spaced, last_left, last_foot = False, 0.0, 0.0
    for index, code in enumerate(codes):
        if 0x20 < code < 0x7F:
            char = chr(code)
        elif code in _LINE_END_HYPHENS:
            char = "-"
        elif code in _INVISIBLE or code > 0x10FFFF:
            continue
        elif code <= 0x20 or 0x7F <= code <= 0xA0 or (char := chr(code)).isspace():
            # pdfium guesses at spaces too, and is fooled by letter-spacing and small capitals.
            word, spaced = None, spaced or not raw_calls.char_is_generated(text_page, index)
            continue
        get_box(text_page, index, into_box)
        left, right, foot = (box.left, box.right, box.bottom) if is_upright else _along(box, direction)
        touches = word is not None and last_left - 0.5 <= left <= word.right + 0.2 * word.size
        if touches and word and left - 0.4 > word.right and _starts_label(text_page, index, word, char):
            touches = False
        if not touches or abs(foot - last_foot) > 0.3:
            fresh = styles.start_word(index, box, spaced)
            if fresh is None:
                slanted.append(f" {char}" if spaced else char)
                word, spaced = None, False
                continue
            if fresh.frame.direction != direction:
                direction, touches = fresh.frame.direction, False
                is_upright, (left, right, foot) = direction == (1, 0), _along(box, direction)
            if not (touches and word and _level(word, fresh)):
                words[direction].append(word := fresh)
        if word:
            word.text += char
            if right > word.right:
                word.right = right
        spaced, last_left, last_foot = False, left, foot
    for own in words.values():
        for word in own:
            word.text = _clean(word.text)
        _lower_raised(own)
    return dict(words), " ".join(_clean("".join(slanted)).replace(ILLEGIBLE, "").split())


def _starts_label(text_page: Any, index: int, word: Word, char: str) -> bool:
    """A cell that is aligned to the left may all but touch the figure in the cell before."""
    if not (char.isalpha() and not char.islower() and word.text[0] in "0123456789(-"):
        return False
    return address(raw_calls.char_object(text_page, index)) != address(raw_calls.char_object(text_page, index - 1))


def typed_words(text: str, rect: Rect, frame: Frame) -> Iterator[Word]:
    """Text that has a place and no type, set as a viewer might."""
    left, top, right, bottom = rect
    lines = text.splitlines()
    size = max(min(10, (bottom - top) / len(lines) / 1.2), 1)
    advance = min(size / 2, (right - left) / max(map(width, lines)))
    for number, line in enumerate(lines):
        baseline = (top + bottom) / 2 + size * (0.3 + 1.2 * (number - (len(lines) - 1) / 2))
        start = left
        for part in line.split():
            end = start + advance * width(part)
            yield Word(part, start, end, baseline, size, bold=False, italic=False, spaced=True, frame=frame)
            start = end + advance / 2


def legible(words: list[Word]) -> tuple[list[Word], bool]:
    """Without what is all illegible, and whether a number was lost: one such glyph may be its sign or a digit."""
    marred = [word for word in words if ILLEGIBLE in word.text]
    if not marred:
        return words, False
    ends = {(round(word.baseline), round(x)) for word in marred for x in (word.left, word.right)}
    has_lost_figure = False
    for word in words:
        edges = ((round(word.baseline), round(x) + step) for x in (word.left, word.right) for step in (-1, 0, 1))
        if DIGIT.search(word.text) and not ends.isdisjoint(edges):
            word.text, has_lost_figure = ILLEGIBLE, True
        elif not word.text.strip(ILLEGIBLE):
            word.text = ""
    return [word for word in words if word.text], has_lost_figure


def _level(a: Word, b: Word) -> bool:
    return abs(a.baseline - b.baseline) < 0.1 * a.size and abs(a.size - b.size) < 0.1 * a.size


def _clean(text: str) -> str:
    if text.isascii():
        return text
    # A character beyond U+FFFF arrives as two halves.
    whole = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return unicodedata.normalize("NFC", whole.translate(_LIGATURES))


def _lower_raised(words: list[Word]) -> None:
    """Put superscripts on their neighbour's line, with raised digits spelt so that they never extend a number."""
    ordered = sorted(words, key=lambda word: word.baseline)
    baselines = [word.baseline for word in ordered]
    largest = max((word.size for word in words), default=0)
    for before, word in zip([None, *words], words, strict=False):
        if len(word.text) > 8 or word.size > _SMALLER * largest:
            continue
        start = bisect_left(baselines, word.baseline + 0.15 * word.size)
        stop = min(bisect_left(baselines, word.baseline + 1.1 * word.size), start + _MAX_HOSTS)
        hosts = [host for host in ordered[start:stop] if _may_carry(host, word)]
        if not hosts or (before and _is_in_sentence(before, word)):
            continue
        host = min(hosts, key=lambda host: (host.left > word.left, abs(word.left - host.right)))
        if any(char.isdigit() for char in word.text):
            word.text = word.text.translate(_RAISED)
        if host.left < word.left:
            word.left, word.spaced = host.right, False
        word.baseline, word.size, word.bold, word.italic = host.baseline, host.size, host.bold, host.italic


def _is_in_sentence(before: Word, word: Word) -> bool:
    """Then the larger type beside it is of another column."""
    is_next = _level(before, word) and 0 < word.left - before.right < 0.6 * word.size
    return is_next and len(before.text) > 1 and before.text.isalpha()


def _may_carry(host: Word, word: Word) -> bool:
    if word.size > _SMALLER * host.size or not 0.15 < (host.baseline - word.baseline) / host.size < 0.75:
        return False
    return -0.3 < (word.left - host.right) / host.size < 0.85 or -0.3 < (host.left - word.right) / host.size < 1.5
