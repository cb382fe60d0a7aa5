"""Reads the period, basis and topic from a unit's title, headings and captions."""

from collections.abc import Iterable
from functools import lru_cache
from itertools import takewhile
from typing import NamedTuple

from swarm.roles.extractor.entities import company_in
from swarm.roles.extractor.table_labels import MAX_LABEL, bare_name, is_scale_note, says_nothing, without
from swarm.state.document import Span, Unit
from swarm.state.lang import patterns
from swarm.state.meaning import FORECAST, PARENT, Label
from swarm.state.period import Period
from swarm.state.precompiled import compiled
from swarm.state.text.normal_form import fold
from swarm.state.text.notation import Notation
from swarm.state.text.quantities import find_scale, find_unit
from swarm.state.text.times import find_periods, find_times

_WORDS, _TABLES = patterns("source"), patterns("tables")
_SHORT_TOPIC = 60
_MAX_TOPIC_LENGTH = 140
_FIRST_SENTENCE = compiled(r"(?<=[a-z)]{2})\. (?=[A-Z]).*")
_ASIDE = compiled(r" ?\([^()]{1,80}\)")
_SENTENCE_ENDS = (":", ".", "：", "。")


class Dated(NamedTuple):
    period: Period
    span: Span | None


def nearest_period(unit: Unit, spans: Iterable[Span]) -> Dated | None:
    """That of the first of the spans to name any, if it names only one."""
    for span in spans:
        if found := periods_in(unit, span):
            return found[0] if len({dated.period for dated in found}) == 1 else None
    return None


def periods_in(unit: Unit, span: Span) -> list[Dated]:
    """Those that may date the figures below. A stamp such as "Exported: …" does not, nor does "since 2017"."""
    text = unit.text
    found = [] if _WORDS.stamp.search(span.of(text)) else find_periods(text, span, unit.notation)
    return [Dated(period, at) for at, period in found if not _WORDS.since.search(text[span.start : at.start])]


def above(unit: Unit, *kinds: str) -> list[Span]:
    """The pieces of these kinds, nearest first."""
    return [piece.span for piece in reversed(unit.pieces[:-1]) if piece.kind in kinds]


def report_period(unit: Unit) -> Dated | None:
    """That of the whole report, for figures that nothing nearer dates."""
    for span in (*above(unit, "title"), *reversed(above(unit, "default"))):
        if (dated := nearest_period(unit, [span])) and not dated.period.is_day:
            return dated
    return None


def bases_of(unit: Unit) -> tuple[str, ...]:
    """The parent company's own statements are not the group's."""
    said = (span.of(unit.text) for span in above(unit, "title", "heading", "caption"))
    is_parents = any(_WORDS.parent_only.search(line) and not _WORDS.with_the_group.search(line) for line in said)
    return (*unit.basis, PARENT) if is_parents else unit.basis


def outlook_basis(unit: Unit) -> tuple[str, ...]:
    nearest = next((span.of(unit.text) for span in above(unit, "heading")), "")
    return (FORECAST,) if _WORDS.outlook.search(nearest) and not patterns("clauses").and_.search(nearest) else ()


def short_topic(unit: Unit) -> Label | None:
    """A name for a row such as "Other" or "Total" to go by: a short caption, or else the nearest heading."""
    for piece in reversed(unit.pieces[:-1]):
        said = piece.span.of(unit.text)[:MAX_LABEL]
        name = _TABLES.numbering.sub("", bare_name(said))
        is_sentence = piece.kind == "caption" and (said.endswith(_SENTENCE_ENDS) or _WORDS.metadata.match(said))
        is_short = piece.kind in ("caption", "heading") and len(name) <= _SHORT_TOPIC
        if is_short and not (is_sentence or says_nothing(name) or is_scale_note(name)):
            return Label(name.rstrip("."), "section", piece.span)
        if piece.kind == "heading":
            break
    return None


def topics(unit: Unit) -> list[Label]:
    """What the nearest heading that says anything, and then the captions, say that the unit is about."""
    captions = [
        label for piece in unit.pieces[:-1] if piece.kind == "caption" and (label := topic_in(unit, piece.span))
    ][-2:]
    # A financial statement is about the whole business, whatever stands above it.
    own = takewhile(lambda span: not _is_plain_statement(span.of(unit.text)), above(unit, "heading"))
    headings = (topic_in(unit, span) for span in own)
    # A numbered table has all that it needs in its own caption.
    is_numbered = any(_TABLES.numbering.match(span.of(unit.text)) for span in above(unit, "caption"))
    heading = None if is_numbered and captions else next(filter(None, headings), None)
    return [heading, *captions] if heading else captions


def _is_plain_statement(heading: str) -> bool:
    return bool(_WORDS.statements.search(heading) and _WORDS.neutral.fullmatch(heading))


def topic_in(unit: Unit, span: Span) -> Label | None:
    """What a heading, a caption or a sentence that announces a table is about, without its period and its scale."""
    said = span.of(unit.text)
    if _WORDS.metadata.match(said) or _WORDS.stamp.search(said) or company_in(said):
        return None
    number = _WORDS.heading_number.match(said := said.strip())
    name = _FIRST_SENTENCE.sub("", _TABLES.numbering.sub("", said[number.end() if number else 0 :]))
    name = bare_name(_WORDS.preamble.sub("", name)[:MAX_LABEL])
    if is_scale_note(name):
        return None
    name = _undated(name, unit.notation)
    for find in (find_scale, find_unit):
        if (found := find(name, None, unit.notation)) and len(name) - (found[0].end - found[0].start) < 8:
            return None
    name = _WORDS.loose_end.sub(
        "", " ".join(name[:_MAX_TOPIC_LENGTH].split()[: -1 if len(name) > _MAX_TOPIC_LENGTH else None])
    )
    return None if says_nothing(name) or _WORDS.neutral.fullmatch(name) else Label(name, "caption", span)


def _undated(name: str, notation: Notation) -> str:
    """Without its periods and the words that lead up to them. A deadline or a starting point is part of a name."""
    if not find_periods(name, None, notation):
        return name
    plain = _ASIDE.sub(lambda aside: "" if find_periods(aside[0], None, notation) else aside[0], fold(name).text)
    times = [time for time in find_times(plain, notation) if time.period]
    is_named = len(times) == 1 and (times[0].deadline or _WORDS.since.search(plain[: times[0].span.start]))
    return name if is_named else without(plain, [Span(time.start, time.span.end) for time in times]).replace(" ,", ",")


@lru_cache(maxsize=256)
def whole_of(topic: str) -> str | None:
    """What a table breaks down, and so what its total is: "Revenue" for "Revenue by region"."""
    found = None if _TABLES.selection.search(topic) else _WORDS.breakdown.fullmatch(topic)
    whole = next(filter(None, found.groups())) if found else ""
    return _WORDS.loose_end.sub("", without(whole, [span for span, _ in find_periods(whole)])) or None
