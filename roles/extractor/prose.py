"""Candidates from prose: every quantity, labelled from its sentence and the headings above it."""

import re
from bisect import bisect_left
from dataclasses import dataclass

from msgspec.structs import replace

from swarm.roles.extractor import prose_words as words
from swarm.roles.extractor.chinese_clauses import chinese_statements
from swarm.roles.extractor.english_clauses import english_statements
from swarm.roles.extractor.headings import part_named
from swarm.roles.extractor.marking import gaps_around
from swarm.roles.extractor.statements import Statement, unknown
from swarm.roles.reader.sentences import sentences_within
from swarm.state.document import Span, Unit
from swarm.state.facts import Candidate, Confidence, weakest
from swarm.state.text.folding import HAN, any_of, has_han
from swarm.state.text.quantities import Quantity, scan
from swarm.state.text.times import find_periods, is_day, supports

_DIGITS = re.compile(r"\d+")
_OUTLOOK = re.compile(r"\b(?:outlook|guidance|forecasts?)\b|展望", re.IGNORECASE)
_PAST = re.compile(r"\b(?:was|were|totall?ed|amounted)\b")  # An outlook may look back, too.
_ENGLISH_VERB = re.compile(rf" {any_of(words.LINKS | words.MOVES)} ")  # Beside it, Chinese is only a name.
_ASIDE = re.compile(
    rf"\((?!{any_of(words.COMPARISONS | words.MOVES)} |an? |(?i:fiscal|fy))[A-Za-z]+,? [A-Za-z]+ [^()]{{0,200}}\)"
    rf"|[(（](?!同比|比上年|上年)[{HAN}]{{2}}[^()（）]{{0,80}}[)）]"
)


@dataclass(slots=True)
class _Setting:
    """What a sentence inherits."""

    period: str | None  # Of the nearest heading that names one.
    part: str | None  # A heading that may name a segment, a region or a product.
    may_be_part: bool  # It stands under a heading that is neither a name nor known to be general.
    is_outlook: bool
    recent: str | None = None  # The period that the paragraph last spoke of.
    planned: str | None = None  # That of its last forecast, which dates only other forecasts.
    narrow: str = ""  # A subject such as "Marine revenue", which a bare "revenue" after it may still mean.
    in_list: bool = False  # After a line such as "Marine:", which may be what "Revenue: 5" is about.


def prose_candidates(unit: Unit) -> list[Candidate]:
    text, body = unit.text, unit.body
    quantities = scan(text, body, unit.decimal_mark)
    if not quantities:
        return []
    setting = _setting(unit)
    starts = [quantity.span.start for quantity in quantities]
    candidates: list[Candidate] = []
    position = body.start
    for sentence in sentences_within(text, body):
        inside = quantities[len(candidates) : bisect_left(starts, sentence.end)]
        if "\n" in text[position : sentence.start]:
            setting.narrow = ""
            if setting.period:
                setting.recent = setting.planned = None
        position = sentence.end
        if inside:
            quote = Span(min(sentence.start, inside[0].span.start), max(sentence.end, inside[-1].span.end))
            candidates += _in_sentence(text, quote, inside, setting)
        elif not sentence.of(text).endswith((".", "。")):
            setting.in_list = True
    return candidates


def _in_sentence(text: str, sentence: Span, quantities: list[Quantity], setting: _Setting) -> list[Candidate]:
    is_chinese = has_han(sentence.of(text)) and not _ENGLISH_VERB.search(text, sentence.start, sentence.end)
    main = _outside_asides(text, sentence, quantities)
    gaps = gaps_around(text, sentence, main)
    said = (chinese_statements if is_chinese else english_statements)(gaps, main)
    by_span = {quantity.span: statement for quantity, statement in zip(main, said, strict=True)}
    statements = [by_span.get(quantity.span) or unknown() for quantity in quantities]
    # A time that dates no figure may still be the one that the sentence is about.
    used = {time for statement in said for time in (statement.time, statement.topic.time)}
    stray_time = any(not time.comparing and time not in used for gap in gaps for time in gap.times)
    candidates = []
    current: str | None = None
    looks_ahead = False
    for quantity, statement in zip(quantities, statements, strict=True):
        basis = _basis(statement, setting.is_outlook and not _PAST.search(text, sentence.start, quantity.span.start))
        is_forecast = "forecast" in (basis or "")
        period, sure = _period(statement, current, setting, is_forecast=is_forecast)
        if statement.time is statement.topic.time is None:
            sure = weakest(sure, "medium" if stray_time else "high")
        if not (current or statement.earlier) and (statement.time or statement.topic.time):
            current, looks_ahead = period, is_forecast
        is_item = setting.in_list and text[sentence.start : quantities[0].span.start].rstrip().endswith(":")
        named = (statement.topic.subject or "").lower()
        is_general = _is_general(named)
        if is_item or (is_general and (setting.may_be_part or setting.narrow.endswith(f" {named}"))):
            sure = weakest(sure, "medium")
        if not is_general and quantity is quantities[0]:
            setting.narrow = "" if named.startswith("total ") else named or setting.narrow
        if period and not supports(text, period):
            period, sure = None, "low"
        subject = _subject(statement, setting, is_chinese)
        # A label is cut and joined from the text, which can make a run of digits that the text does not have.
        if any(digits not in text for digits in _DIGITS.findall(f"{subject} {basis}")):
            subject = basis = None
        if subject is None:
            basis, period = None, period if statement.time or statement.topic.time or not stray_time else None
        claim = replace(
            quantity.claim(),
            entity=statement.topic.entity,
            subject=subject,
            period=period,
            basis=basis,
            confidence=weakest(sure, statement.confidence, statement.topic.confidence) if subject else "low",
        )
        candidates.append(Candidate(claim=claim, span=quantity.span, text=quantity.span.of(text), quote=sentence))
    if looks_ahead:
        setting.recent, setting.planned = None, current
    elif current and not (is_chinese and is_day(current) and setting.period):
        setting.recent, setting.planned = current, None
    return candidates


def _outside_asides(text: str, sentence: Span, quantities: list[Quantity]) -> list[Quantity]:
    """A number in "sales (of stores open at least 14 months) rose 5%" must not part the subject from its verb."""
    asides = [Span(*found.span()) for found in _ASIDE.finditer(text, sentence.start, sentence.end)]
    return [quantity for quantity in quantities if not any(aside.holds(quantity.span) for aside in asides)]


def _period(
    statement: Statement, current: str | None, setting: _Setting, *, is_forecast: bool
) -> tuple[str | None, Confidence]:
    """`current` is the period that the sentence has so far been about."""
    inherited = (setting.planned if is_forecast else None) or setting.recent or setting.period
    topic_time = statement.topic.time
    time = statement.time or (None if statement.earlier else topic_time)
    if time is None:
        if statement.earlier:
            return None, "low"
        if current:
            return current, "high"
        return inherited, "high" if inherited and inherited == setting.period else "medium"
    if time.deadline:
        return None, "low"
    if time.period:
        return time.period, "high"
    if statement.earlier and topic_time and topic_time is not time:
        current = topic_time.resolve(inherited) or current
    period = time.resolve(current or (inherited if time.relative else setting.period or inherited))
    if period is None:
        return None, "low"
    return period, "medium" if time.relative and not statement.earlier and period != inherited else "high"


def _subject(statement: Statement, setting: _Setting, is_chinese: bool) -> str | None:
    subject = statement.topic.subject
    if not subject:
        return None
    is_general = _is_general(subject)
    subject += statement.suffix
    if statement.change:
        subject += "变动" if is_chinese else " change"
    return f"{subject} ({setting.part})" if is_general and setting.part else subject


def _is_general(subject: str) -> bool:
    """Whether every part of a business has such a figure, and nothing says that this is the whole's."""
    said = subject.lower().split()
    return subject in words.HAN_PART_MEASURES or (set(said) <= words.MEASURES and said[:1] != ["total"])


def _basis(statement: Statement, is_outlook: bool) -> str | None:
    # The value is as printed, so the basis is what tells a fall of 5% from a rise of 5%.
    bases = {*statement.topic.bases, *statement.bases, *(["decrease"] if statement.fell else [])}
    if is_outlook and not statement.earlier:
        bases.add("forecast")
    return ", ".join(sorted(bases)) or None


def _setting(unit: Unit) -> _Setting:
    context = list(reversed(unit.pieces[:-1]))
    headings = [piece.span.of(unit.text) for piece in context if piece.kind == "heading"]
    named = ([period for _, period in find_periods(unit.text, piece.span)] for piece in context)
    # A day in a heading is when the report came out. Of "2023 compared with 2022", the first is the subject.
    periods = next((found for found in named if found and not is_day(found[0])), [None])
    nearest = headings[0] if headings else ""
    is_outlook = _OUTLOOK.search(nearest) and not re.search(r"\band\b|&", nearest)
    part, may_be_part = part_named(headings, unit.body.of(unit.text))
    return _Setting(period=periods[0], part=part, may_be_part=may_be_part, is_outlook=bool(is_outlook))
