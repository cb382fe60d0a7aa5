"""Parses the scale and unit in a caption or a header, such as "in millions"."""

import re
from collections.abc import Iterator
from decimal import Decimal
from functools import cache, lru_cache

from swarm.state.document import Span
from swarm.state.lang import UNKNOWN, any_of
from swarm.state.lang.forms import has_han
from swarm.state.precompiled import compiled
from swarm.state.text.currencies import resolved
from swarm.state.text.normal_form import fold
from swarm.state.text.notation import PLAIN, Notation
from swarm.state.text.quantities.vocabulary import ALPHA, vocabulary

_ZEROS = r"(?:'? ?000(?:,000)?(?:'?s)?)(?![0-9]|[.,][0-9])"
_LETTERS = compiled(r"[^\W\d]+")
_REACH = 24
_SHORT = 200  # What a text of up to this length lends is remembered: it is asked for each figure under it.


class _Patterns:
    def __init__(self, language: str) -> None:
        self.vocabulary = known = vocabulary(language)
        source = known.words.source
        sign, large, within = any_of(known.signs), known.spaced_scales, source("in")
        named = any_of(name for name in known.currencies if not has_han(name))
        short = any_of(known.powers("short_scales") | known.money_scales)
        self.powers = known.money_scales | known.powers("caption_scales") | known.all_scales
        self.local = compiled(
            rf"(?<![A-Za-z])(?:(?P<sign>{any_of(known.signs_before)})|(?P<name>(?i:{named})))"
            rf"[ ,(]{{0,2}}(?i:{within} )?"
            r"(?P<word>[^\W\d]+)"
            rf"|(?P<first>[^\W\d]+)\.? (?:de )?(?:(?P<then>{sign})|(?P<then_name>(?i:{named})))(?![A-Za-z])"
        )
        self.scale = compiled(
            rf"(?P<oku>(?i:\b{source('hundred_million')}))"
            rf"|(?i:\b(?!{source('no_scale_in_caption')})(?:{within} ?(?P<in>{large})s?\b"
            rf"|(?:{within} )?(?P<cut>{source('caption_scales')})(?![\w'-])"
            rf"|(?=(?P<word>{large})){source('scale_in_caption')}))"
            rf"|(?<![A-Za-z])(?!{source('no_scaled_sign')}\b)(?>{any_of(known.signs_before)})[ ']?(?:{within} )?"
            rf"(?:(?P<letter>(?ai:{short}))(?![A-Za-z0-9])|(?P<signed>{_ZEROS}))"
            rf"|(?<![A-Za-z])(?P<scaled>{known.scaled_sign})(?![A-Za-z])"
            rf"|(?<![0-9,.])(?P<zeros>(?=')(?:{_ZEROS})|000'?s\b|\(000\)|{source('omitted')})"
            rf"|{source('unspaced_scale')}"
        )
        ratios = any_of(word for word in known.ratios if len(word) > 2 and not has_han(word))
        self.unit = compiled(
            rf"(?<![A-Za-z])(?P<scaled>{known.scaled_sign})(?![A-Za-z])"
            rf"|(?:(?<![A-Za-z])|(?![A-Za-z]))(?P<sign>{any_of(known.signs_before)})"
            rf"(?:(?<![A-Za-z])|(?![A-Za-z])|(?=(?ai:{short})\b))(?! ?\(?(?!000)[0-9])"
            rf"|(?P<word>[%‰]|(?i:\b(?:{named}|{ratios}|{source('percentage')})\b))|{source('unspaced_unit')}"
        )
        # Any other unit counts only where it is set apart as one: "(MWh)", "Age, years", or alone in its cell.
        measures = any_of(word for word in known.units if len(word) > 1 and not has_han(word))
        self.measure = compiled(
            rf"(?:^|[(\[]|, |; |\b(?i:{within}) |(?i:{large})s? (?:of )?|000s? )"
            rf"(?:(?P<symbol>{source('compound_units')}|{source('symbols')})|(?P<word>(?i:{measures})))"
            rf"(?![{ALPHA}0-9])(?= ?(?:[)\],;*]|\(|$))"
        )
        self.after_number = compiled(
            rf"(?:(?<![0-9])(?!(?:19|20)[0-9]{{2}} ?\Z)[0-9]+|(?i:{known.words.whole('one', 'numerals')}))"
            rf"[- ]?(?:{any_of(known.scales)} ?)?\Z"
        )
        self.per = compiled(rf"{source('per')}\Z", re.IGNORECASE)
        self.leads = compiled(rf"[$€£₹(]|(?i:{within} )")


_patterns = cache(_Patterns)


def find_scale(text: str, within: Span | None = None, notation: Notation = PLAIN) -> tuple[Span, Decimal] | None:
    """The first words that name a scale and belong to no number. A language without a pack has none that is sure."""
    if notation.language == UNKNOWN:
        return None
    start = within.start if within else 0
    said = within.of(text) if within else text
    found = (_remembered_scale if len(said) <= _SHORT else _scale)(said, notation.language)
    return found and (Span(start + found[0].start, start + found[0].end), Decimal(10 ** found[1]))


def find_unit(text: str, within: Span | None = None, notation: Notation = PLAIN) -> tuple[Span, str] | None:
    """The first sign or word that names a unit and belongs to no number."""
    start = within.start if within else 0
    said = within.of(text) if within else text
    found = (_remembered_unit if len(said) <= _SHORT else _unit)(said, notation.language)
    return found and (Span(start + found[0].start, start + found[0].end), resolved(found[1], notation) or found[1])


def scale_of(text: str, notation: Notation = PLAIN) -> Decimal | None:
    found = find_scale(text, None, notation)
    return found[1] if found else None


def unit_of(text: str, notation: Notation = PLAIN) -> str | None:
    found = find_unit(text, None, notation)
    return found[1] if found else None


def is_only_a_unit(text: str, notation: Notation = PLAIN) -> bool:
    """As the headers "pence", "(%)" and "£m" are."""
    spans = [found[0] for find in (find_unit, find_scale) if (found := find(text, None, notation))]
    rest = text[: min(span.start for span in spans)] + text[max(span.end for span in spans) :] if spans else ""
    return bool(spans) and not rest.strip("()（） ")


def _scale(text: str, language: str) -> tuple[Span, int] | None:
    patterns = _patterns(language)
    known = patterns.vocabulary
    has_local = not known.local_words.isdisjoint(_LETTERS.findall(text.lower()))
    for span, found in _unattached(patterns.local, text, patterns) if has_local else ():
        name = (found["name"] or found["then_name"] or "").lower()
        scales = known.local_scales(
            known.signs_before.get(found["sign"] or found["then"]) or known.currencies.get(name)
        )
        word = (found["word"] or found["first"]).lower()
        if power := scales.get(word) or scales.get(f"{word}."):
            return span, power
    for span, found in _unattached(patterns.scale, text, patterns):
        word = found[found.lastgroup or 0]
        if found["oku"]:
            power = 8
        elif found["scaled"]:
            power = known.scaled_signs.get(word, (None, 0))[1]
        else:
            power = 3 * word.count("000") or patterns.powers.get(word.lower(), 0)
        if power:
            return span, power
    return None


def _unit(text: str, language: str) -> tuple[Span, str] | None:
    patterns = _patterns(language)
    known = patterns.vocabulary
    for span, found in _unattached(patterns.unit, text, patterns):
        if found["scaled"] in known.scaled_signs:
            return span, known.scaled_signs[found["scaled"]][0]
        if not found["scaled"]:
            word = found[found.lastgroup or 0]
            return span, known.signs_before.get(word) or known.units.get(word.lower(), "%")
    folded = fold(text)
    for found in patterns.measure.finditer(folded.text):
        if unit := found["symbol"] or known.units.get(found["word"].lower()):
            return folded.span(*found.span(found.lastgroup or 0)), unit
    return None


_remembered_scale, _remembered_unit = lru_cache(maxsize=4096)(_scale), lru_cache(maxsize=4096)(_unit)


def _unattached(pattern: re.Pattern[str], text: str, patterns: _Patterns) -> Iterator[tuple[Span, re.Match[str]]]:
    folded = fold(text)
    for found in pattern.finditer(folded.text):
        if patterns.per.search(folded.text, max(0, found.start() - _REACH), found.start()):
            continue
        is_own_phrase = patterns.leads.match(found[0])
        if is_own_phrase or not patterns.after_number.search(
            folded.text, max(0, found.start() - _REACH), found.start()
        ):
            yield folded.span(*found.span()), found
