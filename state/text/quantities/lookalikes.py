"""Numbers that are not quantities: dates, times, references, list marks, addresses and names."""

import re
from collections.abc import Iterator
from functools import cached_property

from swarm.state.text.folding import HAN, any_of, has_han
from swarm.state.text.quantities import chinese, english
from swarm.state.text.quantities.numerals import NUMBER_WORD
from swarm.state.text.quantities.quantity import Reading

# "may" and "march" are verbs too, so they need their capital.
MONTH = (
    rf"(?<![A-Za-z])(?:(?ai:{any_of(set(english.MONTHS) - {'may', 'mar', 'march'})})|Ma(?:y|r|rch)|MA(?:Y|R|RCH))"
    r"(?![A-Za-z])\.?"
)
_START = r"(?<![0-9.,$€£¥])"
_END = rf"(?![0-9]|[.,][0-9]| ?(?:%|per ?cent|{any_of(english.SCALES)}))"
_DAY = r"(?:3[01]|[12][0-9]|0?[1-9])(?:st|nd|rd|th)?"
_YEAR = r"(?:19|20)[0-9]{2}"
_CODE = r"[0-9]{1,12}[A-Za-z]?(?:[-.][0-9]{1,6}[A-Za-z]?){0,4}(?:\([a-z0-9]{1,3}\)){0,3}"
_ZH = "[0-9〇零一二三四五六七八九十]"
_COUNT = rf"(?:[0-9]{{1,2}}|{any_of(english.SMALL)}|(?:twenty|thirty|fifty)[- ][a-z]{{3,5}})"
_PLURAL_REFERENCES = {word for word in english.REFERENCES if word.endswith("s") or word == "pp."}


class _Group:
    """Patterns that start at the same kind of place. One joint pattern rules out most places for all of them."""

    def __init__(self, *patterns: str) -> None:
        self._patterns = patterns

    def spans(self, text: str, starts: list[int]) -> Iterator[tuple[int, int]]:
        """As `finditer` of each pattern would give them."""
        if starts := [start for start in starts if self._any.match(text, start)]:
            for pattern in self._each:
                end = 0
                for start in starts:
                    if start >= end and (found := pattern.match(text, start)):
                        yield start, (end := found.end())

    @cached_property
    def _any(self) -> re.Pattern[str]:
        return re.compile("|".join(self._patterns))

    @cached_property
    def _each(self) -> list[re.Pattern[str]]:
        return list(map(re.compile, self._patterns))


# Trying every pattern at every character would be most of the parser's time, so they are grouped by where they can
# start. These start at a run of digits or a mark: dates, times, scores, fractions, note marks, phones and addresses.
_AT_FIGURE = re.compile(r"[0-9'(\[〔【+](?<![0-9]{2})")
_FROM_FIGURE = _Group(
    rf"{_START}{_DAY}(?:(?: ?[-–] ?| and | to ){_DAY})?(?: of |[- ])?{MONTH}(?:-[0-9]{{2,4}})?",
    rf"{_START}{_YEAR}(?P<iso>[-/.])[01]?[0-9](?P=iso)[0-3]?[0-9](?![0-9])",
    rf"{_START}[0-9]{{1,2}}(?P<mark>[-/.])[0-9]{{1,2}}(?P=mark)(?:{_YEAR}|[0-9]{{2}})(?![0-9])",
    rf"{_START}{_YEAR} ?[-–—/~] ?(?:{_YEAR}|[0-9]{{2}}){_END}(?![万亿元])",
    rf"(?<![0-9A-Za-z])'[0-9]{{2}}{_END}",
    rf"{_START}[0-9]{{1,2}}(?:[:.][0-9]{{2}}){{0,2}} ?(?i:[ap]\.m\b|[ap]m\b|o'clock)",
    rf"{_START}[0-9]{{1,3}}(?::[0-9]{{1,2}}){{1,2}}{_END}",
    rf"{_START}(?:[0-9]{{1,2}} )?[0-9]{{1,3}}/[0-9]{{1,4}}(?![0-9]|[.,][0-9])",
    r"[\[〔【] ?[0-9]{1,4}(?:[,\-–] ?[0-9]{1,3}){0,12} ?[\]〕】]",
    rf"(?<![$€£¥])(?<![$€£¥] )\([0-9]{{1,2}}\)(?! ?(?:%|percent|bps|basis|{any_of(english.SCALES)}))",
    r"(?:^|(?<=[。;:] )|(?<=[。;]))[0-9]{1,2}(?:[.)](?![0-9])(?!$)|、)",
    rf"^[0-9]{{1,2}}(?:\.[0-9]{{1,2}}){{1,3}}\.?(?= [A-Z][a-z]|(?![万亿千百元个倍吨米])[{HAN}]{{4}})",
    r"\b(?:[0-9]{1,2}-[KQF]|401 ?\(?[kK]\)?|[0-9]{1,4}\([a-z]\)(?:\([0-9]\))?)(?![A-Za-z])",
    rf"{_START}[0-9]{{1,2}} (?:U\.S\.C|C\.?F\.?R)\.?(?: {_CODE})?",
    rf"{_START}(?:\+?[0-9]{{1,3}}[-. ])?(?:\([0-9]{{3,4}}\) ?|[0-9]{{3}}[-.])[0-9]{{3,4}}[-. ][0-9]{{4}}(?![0-9])",
    r"\+[0-9]{1,3}(?: \(0\))?(?:[- ][0-9]{2,8}){2,5}",
    rf"{_START}(?:0[0-9]{{2,3}}-[0-9]{{7,8}}|[0-9]{{2}}-[0-9]{{7}}|[0-9]{{5}}-[0-9]{{4}}|[0-9]{{3}}-[0-9]{{4}}){_END}",
    rf"{_START}[0-9]{{1,8}}(?:-[0-9]{{1,8}}){{2,8}}",
    rf"(?:(?<=, [A-Z]{{2}} )|(?<=D\.C\. ))[0-9]{{5}}{_END}",
    rf"{_START}[0-9]{{1,5}}(?:-[0-9]{{1,5}})?(?= (?:[A-Z0-9][\w.]{{0,20}} ){{1,3}}{any_of(english.STREETS)}\b)",
)
# These start at the word or sign before a figure, at a number word, or at a link.
_AT_WORD = re.compile(
    rf"(?<![A-Za-z])(?=[A-Za-z.]++(?i: year)?[ '-]{{0,2}}[0-9]|{NUMBER_WORD})|(?=http|www|doi:|arXiv)|[§#№¶]"
)
_FROM_WORD = _Group(
    rf"{MONTH} ?{_DAY}(?:,{_YEAR}|(?: ?[-–] ?{_DAY})?){_END}",
    rf"{MONTH}[-'][0-9]{{2}}{_END}",
    rf"(?i:\b(?:fiscal|fy) (?:year )?'?[0-9]{{2}}){_END}",
    rf"(?i:\b{any_of(_PLURAL_REFERENCES)}) {_CODE}{_END}(?:(?:,| and|, and| through| to) {_CODE}{_END}){{1,12}}",
    rf"(?:(?i:\b{any_of(english.REFERENCES)})(?: |(?<=\.))|[§#№¶] ?){_CODE}{_END}(?![a-z])",
    r"(?:https?://|www\.|doi:|arXiv:)[!-~]++",
)
_FROM_EITHER = _Group(
    rf"(?i:\b{_COUNT}(?:-? (?:and|or) {_COUNT})?[- ](?:month|week)s?(?: periods?| end(?:ed|ing)))",
    rf"(?i:(?<=\bfirst ){_COUNT} months)",
    rf"(?i:\b{_COUNT}[- ]{any_of(english.FRACTIONS)}\b|\bthree[- ]quarters\b)",
)
# These have Chinese in them, and start at a numeral or at a word for a reference.
_AT_HAN = re.compile(f"{_ZH[:-1]}表图{''.join(sorted(word[0] for word in chinese.REFERENCES))}]")
_WITH_HAN = _Group(
    rf"{_START}(?:{_YEAR}|[一二][〇零九]{_ZH}{{2}})(?:[-–—~至、和]{_YEAR})?(?:年|财年)",
    rf"{_START}{_ZH}{{1,2}}(?:月?[-–—~至]{_ZH}{{1,2}})?月(?:{_ZH}{{1,3}}[日号])?",
    rf"{_START}{_ZH}{{1,2}}(?:季度|日(?![元圆均])|世纪|年代)",
    rf"{_START}[0-9]{{1,2}}[时点][0-9]{{1,2}}分",
    rf"{_ZH}{{1,3}}分之{_ZH}{{1,3}}",
    rf"{any_of(chinese.REFERENCES)}:?(?:{_CODE}|{_ZH}{{1,4}}){_END}(?![万亿元])",
    rf"(?:(?<![{HAN}])|(?<=[见如下上]))[表图]{_CODE}",
    rf"{_START}[0-9]{{1,6}}(?:号|届|楼|室)",
    "[一二三]次(?:产业|能源|分配)",  # Terms, in which nothing is counted.
)

_REACH = 32
_WORD_BEFORE = re.compile(r"(?<![\w&'.])([A-Za-z][\w&'.]*)([ -])\Z")
_WORD_AFTER = re.compile(r"[ -]([A-Za-z]+)")
_GLUED_AFTER = re.compile(r"[A-Za-z_@]|-[A-Z](?![a-z])")
_SUFFIX = re.compile(r"\.[a-z]{2,4}\b")  # Of a file's or a host's name.
_YEAR_CUES = frozenset(("in", "since", "until", "by", "from", "of", "year", "fiscal", "the", "during", "and", "to"))
_PRONOUN_CUES = frozenset(("no", "the", "this", "that", "each", "any", "every", "which", "a", "day", "number"))
_MAX_BARE_DIGITS = 9


def mask(text: str) -> bytearray:
    """One byte for each character, set where a number would be no quantity."""
    masked = bytearray(len(text))
    figures, words = ([found.start() for found in at.finditer(text)] for at in (_AT_FIGURE, _AT_WORD))
    spans = [*_FROM_FIGURE.spans(text, figures), *_FROM_WORD.spans(text, words)]
    spans += _FROM_EITHER.spans(text, sorted(figures + words))
    if has_han(text):
        spans += _WITH_HAN.spans(text, [found.start() for found in _AT_HAN.finditer(text)])
    for start, end in spans:
        masked[start:end] = b"\1" * (end - start)
    return masked


def is_name_or_year(reading: Reading, text: str) -> bool:
    """Whether the words around a numeral in digits show that it counts nothing."""
    before = text[reading.start - 1 : reading.start]
    if (before.isascii() and before.isalpha() and text[reading.start].isalnum()) or before == "_":
        return True
    if _GLUED_AFTER.match(text, reading.end) and text[reading.end - 1].isdigit() and reading.unit is None:
        return True
    printed = text[reading.start : reading.end]
    if printed[:2] == "PS" and printed[2:].isdigit() and len(printed) == 3:
        return True
    if not reading.bare:
        return False
    previous, word = _word_before(reading, text)
    if previous and previous[2] == "-" and word.lower() not in english.FUNCTION_WORDS:
        return True
    if not printed.isdigit():
        return False
    following = _word_after(reading, text)
    if len(printed) == 4 and 1900 <= reading.number < 2100:
        return word.lower() in _YEAR_CUES or following not in english.COUNTED
    if len(printed) == 4 and 1400 <= reading.number < 1900 and word.lower() in ("in", "since", "until"):
        return following not in english.COUNTED
    if len(printed) > _MAX_BARE_DIGITS:
        return True
    if not previous or len(printed) > 5 or following in english.COUNTED or not _is_proper(word):
        return False
    # "Index 500" is a name, but a line such as "Stores 500" is a label and its value.
    return previous.start() > 0 or bool(following)


def is_pronoun(reading: Reading, text: str) -> bool:
    """Whether a number word counts nothing, as in "no one", "one of them" and "Formula One"."""
    if not reading.bare:
        return False
    previous, word = _word_before(reading, text)
    if word.lower() in english.REFERENCES or (previous and previous[2] == "-") or _SUFFIX.match(text, reading.end):
        return True
    if text[reading.start].isupper() and previous and not word.endswith("."):
        return True
    if reading.number > 1:
        return False
    if text[reading.end : reading.end + 1] in ("-", "'"):
        return True
    following = _word_after(reading, text)
    return reading.number == 1 and (word.lower() in _PRONOUN_CUES or following in english.FUNCTION_WORDS | {""})


def _word_before(reading: Reading, text: str) -> tuple[re.Match[str] | None, str]:
    found = _WORD_BEFORE.search(text, max(0, reading.start - _REACH), reading.start)
    return found, found[1] if found else ""


def _word_after(reading: Reading, text: str) -> str:
    found = _WORD_AFTER.match(text, reading.end, reading.end + _REACH)
    return found[1].lower() if found else ""


def _is_proper(word: str) -> bool:
    lower = word.lower()
    if word == lower or word.endswith((".", "'s")) or lower in english.MONTHS:
        return False
    return lower not in english.FUNCTION_WORDS | {"total", "almost"} and not lower.endswith(("ed", "ly", "ing"))
