"""The words by which the reader knows a document's structure, by language. Each entry is a regular expression."""

import re
from collections.abc import Mapping

Words = Mapping[str, tuple[str, ...]]

# A full stop after one of these never ends a sentence.
LEADING_ABBREVIATIONS: Words = {
    "en": ("mr|mrs|ms|dr|prof|messrs|sen|rep|gov|gen|lt|col|rev|st|mt", r"vs?|cf|e\.g|i\.e|approx|ca|incl|excl|avg"),
}
# A full stop after one of these ends a sentence only before a word that usually opens one.
ABBREVIATIONS: Words = {
    "en": (
        "inc|corp|co|ltd|plc|bros|jr|sr|dept|univ|assn|intl|ave|blvd|etc|al|est",
        "jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec",
        "nos?|figs?|vol|pp?|sec|ch|art|para|eq|ref|tab|rs|sq|ft|oz|lbs?|mio|mrd|mln|mil",
    ),
}
OPENERS: Words = {
    "en": (
        "The|This|That|These|Those|There|It|Its|We|Our|They|Their|He|She|His|Her|An?",
        "In|On|At|As|For|By|Of|During|After|Before|However|But|If|When|While|Total|Net|Revenues?|Sales",
    ),
}
# No sentence or title ends in one of these, so a line that does runs on.
LINKS: Words = {
    "en": (
        "an?|the|of|to|from|by|in|on|at|for|with|and|or|than|about|approximately|over|nearly",
        "was|were|is|are|has|had|have|rose|fell|grew|reached|totall?ed|increased|decreased",
    ),
}
# What a printed number may go on with.
SCALES: Words = {"en": ("thousand|million|billion|trillion|bn|percent|per|basis|points?|to",)}
TABLES: Words = {
    "en": (r"(?<!above )(?<!preceding )\btables?\b(?! above| of contents)",),
    "zh": ("下表", r"^续?表\s?\d"),
}
# A sentence with one of these announces what comes next.
ANNOUNCEMENTS: Words = {
    "en": (r"\bas follows\b", r"\bthe following\b", r"\b(?:shown|presented|summari[sz]ed|set out|listed) below"),
    "zh": ("如下",),
}
# Text with one of these says what the figures of a table are counted in.
SCALE_STATEMENTS: Words = {
    "en": (
        r"\bin (?:\S{1,8} ){0,2}?[$€£¥]?(?<!\d )(?<!of )(?:thousands|millions|billions)\b"
        r"(?! of (?!(?:\S{1,10} ){0,2}(?:dollars|euros?|pounds|yen|yuan|francs|shares|units|usd|eur|gbp|rmb|\S*\$)))",
        r"\bin (?:(?:[$€£¥]|us\$|usd|eur|gbp|chf|rmb) ?)?(?:thousand|million|billion)\b",
        r"(?:^|\()(?:[^\s\d]{1,10} ?)?(?:thousand|million|billion)s?(?:[),]|$| of (?:\S{1,10} )?(?:dollars|euros))",
        r"(?:[$€£¥]|\b(?:usd|eur|gbp|chf|rmb)) ?(?:['’]?000s?|mm?|mn|bn|k|millions?|billions?|thousands?)\b(?![,.]?\d)",
        r"(?:\(|\bin )['’]?000['’]?s?\b",
        r"\bin(?:thousands|millions|billions)\b|(?:\(|\bin )(?:\S{1,4} )?(?:thous\b|thsd\b|t[hs][sd]\.|mio\b|bln\b)",
        r"\bnearest (?:thousand|million)\b",
        r"\(in (?:whole )?(?:dollars|euros|percent|%)",
    ),
    "zh": (r"单位\s?(?:[:：]|均?为)", r"[(（](?:人民币)?(?:[千万亿]|百万)[美港欧]?元[)）]"),
}
# How a note under a table begins when it speaks of the whole table.
TABLE_NOTES: Words = {
    "en": (r"notes?\b", r"all\b", "amounts", "figures", "values", "dollars", r"in\b", r"\((?!\w\))", r"[$€£]"),
    "zh": ("注", "说明", "(?:金额)?单位", r"（(?!\w）)"),
}
# Digits after one of these are references, as in "notes 1,2" or "section 4.2".
REFERENCES: Words = {"en": (r"notes?|items?|sections?|pages?|tables?|figures?|exhibits?|chapters?|version",)}


def alternatives(words: Words) -> str:
    return "(?:" + "|".join(entry for entries in words.values() for entry in entries) + ")"


def pattern(words: Words) -> re.Pattern[str]:
    return re.compile(alternatives(words), re.IGNORECASE)
