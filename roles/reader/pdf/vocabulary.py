"""Patterns for layout hints. Their words are in each pack's `pdf.toml`."""

import re

from swarm.state.lang import lexicon
from swarm.state.precompiled import compiled

_WORDS = lexicon("pdf")
_any, _whole = _WORDS.source, _WORDS.whole


def _pattern(source: str) -> re.Pattern[str]:
    return compiled(source, re.IGNORECASE)


ILLEGIBLE = "\ufffd"  # Stands for what is printed and cannot be read.

_CURRENCY = _any("currency")
_NOTE = r"(?:\s?(?:[⁰¹²³⁴-⁹⁽⁾*†‡]{1,8}|\([a-z]\)|\[\w\])|\(\d\)){0,3}"
_YEAR = r"(?:19|20)\d\d"

CJK = compiled(r"[\u2e80-\u9fff\uf900-\ufaff\uff00-\uffef]")
DIGIT = compiled(r"\d")
CURRENCY = compiled(rf"\(?{_CURRENCY}\(?|\(")
CLOSER = _pattern(rf"(?:\)|\)?[%％]\)?|{_any('unit')}|\[\w\]){_NOTE}")
VALUE = _pattern(
    rf"(?:[-+−–(（ ]{{0,3}}(?:{_CURRENCY}[-−–( ]{{0,3}})?"
    rf"(?:\.?\d(?:[\d,.'’]{{0,30}}\d)?(?: \d{{3}}(?:[.,]\d{{1,4}})?){{0,4}}|[-−–—]{{1,3}})"
    rf"[ )）%％]{{0,4}}(?:{_any('unit')}\)?)?|{_any('no_value')}|\*{{1,2}}|{ILLEGIBLE}){_NOTE}"
)
AMOUNT = _pattern(rf"{_CURRENCY} ?\d|\d ?[%％]|\d ?{_any('magnitude')}")
_GROUPED = r"\d{1,3}(?:,\d{2,3}){0,7},\d{3}(?:\.\d{1,6})?|\d{1,3}(?:\.\d{3}){1,8}(?:,\d{1,6})?"
WHOLE_NUMBER = compiled(rf"[-−(]?{_CURRENCY}?(?:{_GROUPED}|\d{{1,20}}(?:[.,]\d{{1,6}})?)[)%]{{0,2}}")
RANGE = _pattern(rf"\d{{1,3}} ?(?:[-–]|{_any('range')}) ?\d{{1,3}}")
THOUSANDS = compiled(r"(?<![\d,.])(?<!\d[ ’\x27])000(?![,.]?\d)")  # As in the heading "£000".
_REFERENCE = r"[A-Z]?\d{1,2}(?:\.\d{1,2})?(?: ?\(\w{1,3}\)|[a-z])?"
NOTE_REFERENCE = compiled(rf"{_REFERENCE}(?: ?[,&] ?{_REFERENCE}){{0,4}}")
YEAR = compiled(rf"{_YEAR}{_NOTE}")
HAS_YEAR = compiled(rf"(?<![\d,.]){_YEAR}(?!\d)")
PERIOD = _WORDS.pattern("period")
SCALE = _pattern(rf"(?<![\d,.])(?<!\d ){_whole('scale')}")
OPEN_ENDED = _pattern(rf"(?:{_whole('connective')}|[,&/\-–])$")
PART = _pattern(_any("part"))
TOTAL = _WORDS.pattern("total")
FIGURE_CAPTION = _pattern(rf"{_any('figure')}\s*\d")
NOTE_COLUMN = _pattern(_any("note_column"))
SOURCE = _pattern(_any("source"))
CONTINUED = _pattern(rf"(?<!\w){_any('continued')}$")
PAGE_NUMBER = _pattern(rf"[-–—\s]{{0,3}}{_any('page')}[-–—.\s]{{0,3}}")
ABBREVIATION = _pattern(rf"{_whole('abbreviation')}\.$")
NOT_A_TITLE = _pattern(rf"\.\w{{2,4}}$|^{_any('default_title')}|^\(|^[!-~]*$")
SENTENCE_END = compiled(r"[.!?:;。！？：；][\"”’)）⁰¹²³⁴-⁹⁽⁾]{0,4}$")
BULLET = compiled(r"[•●○◦▪■□◆◇►➢✓·\ue000-\uf8ff]")
MARKER = compiled(rf"{BULLET.pattern}|[-–*o]|[(\[（]?(?:\d{{1,2}}|[a-z]|[ivx]{{1,4}})[)\]）.、]")
LEADER = compiled(r"[.·…_]{4,}|…{2,}")
NUMBERING = compiled(
    rf"(?P<lead>(?i:{_any('division')} )?\(?(?:[A-Z](?=\d)|(?:\d{{1,2}}\.){{0,3}}(?=\d)|))"
    r"(?:(?P<digits>\d{1,2})|(?P<sign>[①-⑳])|(?P<letter>[a-zA-Z])(?=[.)]))(?P<end>[.):]?) (?![a-z\d])"
)
NUMBERED_HEADINGS = tuple(compiled(_any(level)) for level in ("chapter", "section", "subsection"))
