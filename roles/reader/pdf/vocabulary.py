"""The words and signs that hint at layout, by language."""

import re

_WORDS = {
    "en": {
        "no_value": r"n/?a|n\.a\.?|n/?m|n\.m\.?|nil|none",
        "unit": r"pp?ts?\.?|pp|bps|x|[kmb]|bn",
        "scale": r"thousands?|millions?|billions?|['’]?000s?",
        "period": r"ended|ending|as (?:of|at)|years?|quarters?|months|weeks|fiscal|january|february|march|april|may"
        r"|june|july|august|september|october|november|december",
        "connective": r"and|or|of|for|to|in|on|from|by|with|the|at|before|after|per|under|as|not|than|into",
        "part": r"of which|thereof",
        "figure": r"(?:table|figure|fig\.|chart)\s*\d",
        "continued": r"\(?(?:continued|cont['’]?d\.?|cont\.)\)?",
        "page": r"(?:page\s*)?(?:\d{1,4}|[a-z]-\d{1,3}|(?=[ivx])x{0,3}(?:ix|iv|v?i{0,3}))(?:\s*(?:of|/)\s*\d{1,4})?",
        "abbreviation": r"inc|corp|co|ltd|plc|l\.p|s\.a|n\.v|u\.s",
    },
    "zh": {
        "no_value": r"不适用|无",
        "unit": r"[万亿]?元|个百分点",
        "scale": r"单位\s*[:：]",
        "period": r"年度|截至|季度",
        "connective": r"[的及和与或、]",
        "figure": r"[图表]\s*\d",
        "continued": r"[（(]?续上?[表页]?[)）]?",
        "page": r"第\s*\d{1,4}\s*页(?:\s*[,，/]?\s*共\s*\d{1,4}\s*页)?",
    },
}


def _any(kind: str) -> str:
    return "|".join(words[kind] for words in _WORDS.values() if kind in words)


def _pattern(source: str) -> re.Pattern[str]:
    return re.compile(source, re.IGNORECASE)


def _whole_word(kind: str) -> str:
    return rf"(?<![a-z])(?:{_any(kind)})(?![a-z])"


_CURRENCY = r"(?:(?:US|HK|[ACSR])?\$|[€£¥￥₹]|RMB)"
_NOTE = r"(?:\s?(?:[⁰¹²³⁴-⁹⁽⁾*†‡]{1,8}|\([a-z]\)|\[\w\])|\(\d\)){0,3}"
_YEAR = r"(?:19|20)\d\d"
_HANZI_NUMBER = "[一二三四五六七八九十]{1,3}"

CJK = re.compile(r"[\u2e80-\u9fff\uf900-\ufaff\uff00-\uffef]")
CURRENCY = re.compile(rf"\(?{_CURRENCY}\(?|\(")
CLOSER = _pattern(rf"(?:\)|\)?[%％]\)?|{_any('unit')}|\[\w\]){_NOTE}")
VALUE = _pattern(
    rf"(?:[-+−–(（ ]{{0,3}}(?:{_CURRENCY}[-−–( ]{{0,3}})?"
    rf"(?:\.?\d(?:[\d,.'’]{{0,30}}\d)?(?: \d{{3}}(?:[.,]\d{{1,4}})?){{0,4}}|[-−–—]{{1,3}})"
    rf"[ )）%％]{{0,4}}(?:{_any('unit')})?|{_any('no_value')}|\*{{1,2}}){_NOTE}"
)
WHOLE_NUMBER = re.compile(r"[-−(]?\d{1,3}(?:,\d{3}){1,8}(?:\.\d{1,6})?[)%]?")
AMOUNT = _pattern(rf"{_CURRENCY} ?\d|\d ?[%％]|\d ?(?:million|billion|[万亿])|^\d{{1,3}} ?(?:[-–]|to) ?\d{{1,3}}$")
YEAR = re.compile(rf"{_YEAR}{_NOTE}")
HAS_YEAR = re.compile(rf"(?<![\d,.]){_YEAR}(?!\d)")
PERIOD = _pattern(_whole_word("period"))
SCALE = _pattern(rf"(?<![\d,.])(?<!\d )(?:{_whole_word('scale')}|{_WORDS['zh']['scale']})")
OPEN_ENDED = _pattern(rf"(?:(?<![a-z])(?:{_any('connective')})|[,&/\-–])$")
PART = _pattern(_any("part"))
FIGURE_CAPTION = _pattern(_any("figure"))
CONTINUED = _pattern(rf"(?<!\w)(?:{_any('continued')})$")
PAGE_NUMBER = _pattern(rf"[-–—\s]{{0,3}}(?:{_any('page')})[-–—.\s]{{0,3}}")
ABBREVIATION = _pattern(rf"(?<![a-z])(?:{_any('abbreviation')})\.$")
SENTENCE_END = re.compile(r"[.!?:;。！？：；][\"”’)）⁰¹²³⁴-⁹⁽⁾]{0,4}$")
BULLET = re.compile(r"[•●○◦▪■□◆◇►➢✓·\ue000-\uf8ff]")
MARKER = re.compile(rf"{BULLET.pattern}|[-–*o]|[(\[（]?(?:\d{{1,2}}|[a-z]|[ivx]{{1,4}})[)\]）.、]")
LEADER = re.compile(r"[.·…_]{4,}|…{2,}")
# From the outermost in. Chinese reports often set these in the same type as the text.
NUMBERED_HEADINGS = (
    re.compile(rf"第{_HANZI_NUMBER}[章节部]"),
    re.compile(rf"{_HANZI_NUMBER}、"),
    re.compile(rf"[（(]{_HANZI_NUMBER}[)）]"),
)
