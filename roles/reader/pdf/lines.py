"""Groups words into lines, and splits each line at its wide gaps."""

from collections.abc import Iterable
from itertools import pairwise

from msgspec.structs import replace

from swarm.roles.reader.pdf import vocabulary as known
from swarm.roles.reader.pdf.layout import PdfLine, PdfPhrase, Word

# Gaps, in font sizes. A space is about 0.3, and 0.6 in a typewriter face.
_SPACE = 0.13
_BETWEEN_NUMBERS = 0.42
_BETWEEN_PHRASES = 0.85


def lines_of(words: Iterable[Word]) -> list[PdfLine]:
    """From the top down."""
    levels: list[list[Word]] = []
    for word in sorted(words, key=lambda word: word.baseline):
        if not levels or word.baseline - levels[-1][0].baseline > 0.4 * min(word.size, levels[-1][0].size):
            levels.append([])
        levels[-1].append(word)
    tidied = (_tidy(sorted(level, key=lambda word: word.left)) for level in _with_stray_signs(levels))
    return [_line(level) for level in tidied if level]


def _with_stray_signs(levels: list[list[Word]]) -> list[list[Word]]:
    """Currency signs in cells of their own may sit a little above or below their figures."""
    merged: list[list[Word]] = []
    for level in levels:
        is_near = merged and level[0].baseline - merged[-1][0].baseline < 0.7 * level[0].size
        if is_near and (_is_stray(level) or _is_stray(merged[-1])):
            merged[-1] += level
        else:
            merged.append(level)
    return merged


def _is_stray(level: list[Word]) -> bool:
    """More currency signs than figures, and nothing else."""
    signs = sum(known.CURRENCY.fullmatch(word.text) is not None for word in level)
    figures = sum(known.VALUE.fullmatch(word.text) is not None for word in level) if signs else 0
    return signs > figures and all(known.CURRENCY.fullmatch(word.text) or _ends_number(word) for word in level)


def phrase_of(words: list[Word]) -> PdfPhrase:
    parts = [words[0].text]
    for before, word in pairwise(words):
        parts.append(f" {word.text}" if _needs_space(before, word) else word.text)
    text = "".join(parts)
    is_value = len(text) < 40 and known.VALUE.fullmatch(text) is not None
    if is_value and len(words) > 1:
        text = words[0].text
        for before, word in pairwise(words):
            attached = known.CURRENCY.fullmatch(before.text) or word.text[0] in ")%％"
            text += word.text if attached or not _needs_space(before, word) else f" {word.text}"
    return PdfPhrase(words, text, is_value)


def _needs_space(before: Word, word: Word) -> bool:
    gap = (word.left - before.right) / word.size
    is_ascii = before.text.isascii() and word.text.isascii()
    chinese = 0 if is_ascii else bool(known.CJK.match(before.text[-1])) + bool(known.CJK.match(word.text))
    if chinese:  # Typesetters pad digits and letters inside Chinese, and spread the characters of short labels.
        return gap > 0.45 and (chinese == 1 or min(len(before.text.lstrip("#")), len(word.text)) > 1)
    return gap > _SPACE or word.spaced


def _tidy(words: list[Word]) -> list[Word]:
    """Drop dot leaders, and the second copy of a word that is printed twice to look bold."""
    kept: list[Word] = []
    dots = 0
    for word in words:
        if kept and kept[-1].text == word.text and word.left - kept[-1].left < 0.3 * (word.right - word.left):
            kept[-1].bold = True
            continue
        dots = dots + 1 if word.text in (".", "·") else 0
        if dots == 3:
            del kept[-2:]
        if dots < 3:
            kept += [word] if word.text.isalnum() or not known.LEADER.search(word.text) else _around_leader(word)
    return kept


def _around_leader(word: Word) -> list[Word]:
    head, *_, tail = known.LEADER.split(word.text)
    advance = min(0.55 * word.size, 1.5 * (word.right - word.left) / len(word.text))
    parts = (
        replace(word, text=head, right=word.left + advance * len(head)),
        replace(word, text=tail, left=word.right - advance * len(tail), spaced=True),
    )
    return [part for part in parts if part.text]


def _line(words: list[Word]) -> PdfLine:
    main = max(words, key=lambda word: len(word.text))
    worded = [word for word in words if word.text.isalpha() or any(map(str.isalpha, word.text))] or words
    groups = [words] if _is_justified(words) else _rejoined(_split(words))
    bold, italic = all(word.bold for word in worded), all(word.italic for word in worded)
    return PdfLine([phrase_of(group) for group in groups], main.baseline, main.size, bold, italic)


def _is_justified(words: list[Word]) -> bool:
    """Prose stretched to the margin has wide gaps too, but all alike."""
    if len(words) < 5 or sum(word.text[0].islower() for word in words) < 2:
        return False
    gaps = [gap for a, b in pairwise(words) if (gap := (b.left - a.right) / b.size) > _SPACE]
    return len(gaps) > 3 and max(gaps) < 2.5 and max(gaps) - min(gaps) < 0.25


def _split(words: list[Word]) -> list[list[Word]]:
    groups = [[words[0]]]
    for before, word, after in zip(words, words[1:], [*words[2:], None], strict=False):
        gap = (word.left - before.right) / max(word.size, before.size)
        names_unit = gap < _BETWEEN_NUMBERS and after and after.text.isalpha()  # As in "2023 $ million".
        if gap > _BETWEEN_PHRASES or (
            _starts_next_number(before, word, gap) and not (names_unit and not known.DIGIT.search(word.text))
        ):
            groups.append([])
        groups[-1].append(word)
    return groups


def _starts_next_number(before: Word, word: Word, gap: float) -> bool:
    if known.CURRENCY.fullmatch(word.text):
        return gap > _BETWEEN_NUMBERS or (word.text != "(" and _ends_number(before))
    if not (_ends_number(before) and known.VALUE.fullmatch(word.text)):
        return False
    # One space may group thousands, but not in numbers that have separators of their own.
    return gap > _BETWEEN_NUMBERS or bool(gap > _SPACE and "," in before.text and "," in word.text)


def _ends_number(word: Word) -> bool:
    return word.text in (")", "%", ")%") or known.VALUE.fullmatch(word.text) is not None


def _rejoined(groups: list[list[Word]]) -> list[list[Word]]:
    """Bring back what is set apart but belongs together: a sign and its number, a bullet and its text."""
    joined = [groups[0]]
    for group in groups[1:]:
        last, first = joined[-1][-1], group[0]
        gap = (first.left - last.right) / first.size
        alone = len(joined[-1]) == 1
        is_label = len(joined) == 1 and gap > 15 and last.text[0].isalpha()  # A row for each currency.
        if len(joined[-1]) > 1 and last.text == "$" and _starts_amount(group):
            joined.append([joined[-1].pop(), *group])
        elif (
            (alone and not is_label and known.CURRENCY.fullmatch(last.text) and _starts_amount(group))
            or (len(group) == 1 and gap < 2 and known.CLOSER.fullmatch(first.text) and _ends_number(last))
            or (alone and len(joined) == 1 and gap < 5 and _is_marker(last, first))
            or (gap < 3.2 and _is_spread(last, first))
        ):
            joined[-1].extend(group)
        else:
            joined.append(group)
    return joined


def _starts_amount(group: list[Word]) -> bool:
    start = "".join(word.text for word in group[:2]) if group[0].text == "(" else group[0].text
    return known.VALUE.fullmatch(start) is not None and not known.YEAR.fullmatch(start)


def _is_marker(word: Word, following: Word) -> bool:
    starts_amount = known.CURRENCY.fullmatch(following.text) or _ends_number(following)
    return bool(known.BULLET.fullmatch(word.text) or (known.MARKER.fullmatch(word.text) and not starts_amount))


def _is_spread(last: Word, first: Word) -> bool:
    """A short Chinese label is spread to the width of the longer ones."""
    is_open = len(last.text.lstrip("#")) == 1 or last.text.endswith("：")
    return is_open and bool(known.CJK.match(last.text[-1]) and known.CJK.match(first.text)) and not _ends_number(first)
