"""The features of a number and a table candidate. None says how near their values are.

Nothing here counts pages, characters or numbers, so text that is not about the same things changes no link.
"""

from collections import Counter
from collections.abc import Sequence
from math import log10

from msgspec import Struct

from swarm.roles.aligner.linker.line_index import LineIndex, TableLine
from swarm.roles.aligner.linker.options import SCALED, Option
from swarm.roles.aligner.linker.phrases import NumberPhrase
from swarm.roles.aligner.linker.words import name_in
from swarm.state.interval import significant_digits
from swarm.state.lang import lexicon, patterns
from swarm.state.meaning import FORECAST
from swarm.state.period import Period
from swarm.state.text.currencies import is_currency
from swarm.state.text.labels import Terms
from swarm.state.text.quantities import RATIO_UNITS
from swarm.state.text.quantities.units import conversion

said = patterns("rows")

Features = dict[str, float]
MAX_FITS = 4  # Earlier sentences of a passage that count for one table.
_NET = name_in(*lexicon("rows").words("optional"))
_ZONES = (
    "clause",
    "lead",
    "own",
    "tail",
    "after",
    "head",
    "before",
    "sentence",
    "subject",
    "scope",
    "earlier",
    "headings",
    "proper",
)
_LABEL_IN = [(f"label_in_{zone}", zone) for zone in _ZONES]
_ROLES = ("new", "old", "other", "change", "multiple", "same")
_FORMS = ("cell", "difference", "growth", "share", "sum", "ratio")


class Surroundings(Struct):
    """What the other numbers of a sentence, and of its passage so far, are borne out by."""

    phrases: Sequence[NumberPhrase]
    options: dict[NumberPhrase, list[Option]]
    latest: Period | None  # The period that most of the source's tables end with.
    tables: Counter[tuple[str, str]]
    fitting: dict[tuple[str, str], list[tuple[NumberPhrase, Option]]] = {}  # By table.

    def __post_init__(self) -> None:
        for phrase, options in self.options.items():
            for option in options:
                if option.fits and not phrase.claim.is_vague:
                    self.fitting.setdefault(option.line.table, []).append((phrase, option))


def of_phrase(phrase: NumberPhrase, count: int) -> Features:
    claim, meaning, figure = phrase.claim, phrase.claim.meaning, phrase.figure
    quote = phrase.sighting.evidence.quote
    before = quote[: max(0, quote.find(phrase.sighting.evidence.text))]
    return {
        "is_change": phrase.is_change,
        "is_share": meaning.kind == "share",
        "is_rate": claim.unit in RATIO_UNITS,
        "is_money": is_currency(claim.unit),
        "digits": log10(1 + abs(claim.value) / claim.step),
        "bound": claim.bound == "about",
        "confidence": ("low", "medium", "high").index(claim.confidence),
        "is_dated": phrase.period is not None,
        "role": _ROLES.index(phrase.link.role),
        "continues": phrase.link.continues + phrase.link.is_exact,
        "place": phrase.place,
        "run": phrase.run,
        "figures": count,
        "has_move": bool(phrase.move),
        "is_plan": 2 * (FORECAST in meaning.basis) + bool(said.plans.search(before)),
        "turn_in_lead": bool(said.turns.search(phrase.lead[-60:])) + bool(said.turns.search(phrase.lead)),
        "turn_before": bool(said.turns.search(before)),
        "turn_in_tail": bool(said.turns.search(figure.after[:30])),
        "tail_opens_a_name": bool(said.of.match(phrase.tail.lstrip())),
        "has_parts": bool(said.has_parts.match(figure.after.lstrip(","))),
        "only_has": bool(said.having.search(phrase.lead[-25:])),
        "other_basis": bool(said.other_basis.search(before)) * 2 + bool(said.other_basis.search(figure.after)),
        "respectively": bool(said.respectively.search(quote)),
        "compares": phrase.compares,
        "joins": bool(said.joins.search(phrase.lead)) + bool(said.joins.search(phrase.tail)),
        "selects": bool(said.selects.search(figure.before[-20:])),
        "has_own_unit": bool(claim.unit) and claim.unit not in RATIO_UNITS and not is_currency(claim.unit),
        "years": len(phrase.years),
        "sentence_words": len(phrase.zones["sentence"]),
        "clause_words": len(phrase.clause),
        "tail_words": len(phrase.zones["tail"]),
        "scope_words": len(phrase.zones["scope"]),
    }


def of_line(phrase: NumberPhrase, line: TableLine, lines: LineIndex) -> Features:
    zones, share = phrase.zones, lines.share
    named, telling = line.terms, lines.telling(line.table)
    known = named | line.context
    said_anywhere = zones["sentence"] | zones["earlier"] | zones["headings"] | zones["scope"]
    nearby = zones["clause"] | zones["own"] | zones["tail"]
    is_entry = line.entry is not None and line.entry in phrase.entries
    last = max((at for at, word in enumerate(phrase.clause) if word in line.label), default=-9)
    return {
        **{name: share(line.label, zones[zone]) for name, zone in _LABEL_IN},
        "label_around": share(line.label, zones["clause"] | zones["tail"]),
        "same_entry": is_entry - (bool(line.entry and phrase.entries) and not is_entry),
        "same_words": (line.label == zones["clause"]) + (line.label == zones["subject"]),
        "is_plain": line.label <= nearby | zones["subject"] and nearby - _NET <= known,
        "in_order": _holds(phrase.clause, line.words),
        "words_between": len(phrase.clause) - 1 - last,
        "label_weight": line.weight,
        "label_words": len(line.label),
        "label_unsaid": lines.weight(line.label - zones["sentence"]),
        "columns_nearby": share(line.columns, zones["lead"] | zones["own"] | zones["tail"] | zones["subject"]),
        "columns_in_sentence": share(line.columns, zones["sentence"]),
        "columns_anywhere": share(line.columns, said_anywhere),
        "sections_in_sentence": share(line.sections, zones["sentence"]),
        "sections_anywhere": share(line.sections, said_anywhere),
        "context_anywhere": share(line.context, said_anywhere),
        "headings_known": share(zones["headings"], known),
        "scope_known": share(zones["scope"], known),
        "same_headings": _same_headings(phrase.headings, line.heading),
        "clause_unexplained": _unexplained(zones["clause"], named, lines, is_entry),
        "clause_unknown": _unexplained(zones["clause"], known, lines, is_entry),
        "subject_unexplained": _unexplained(zones["subject"], named, lines, is_entry),
        "tail_unknown": _unexplained(zones["tail"], known, lines, False),
        "proper_unknown": len(zones["proper"] - known),
        "head_unknown": _unexplained(zones["head"], known, lines, False),
        "sentence_known": share(zones["sentence"], known),
        "telling_said": sum(telling[word] for word in named & zones["sentence"]),
        "telling_nearby": sum(telling[word] for word in named & nearby),
        "telling_unsaid": sum(telling[word] for word in named - said_anywhere),
        "said_of_others": sum(telling.get(word, 0) for word in zones["sentence"] - known),
        "nearby_of_others": sum(telling.get(word, 0) for word in nearby - known),
        "is_total": line.is_total,
        "is_first": lines.in_column(line)[0] is line,
        "is_first_in_row": lines.in_row(line)[0] is line,
        "label_in_context": share(line.label, line.context),
        "columns_in_context": share(line.columns, line.context),
        "periods": len(line.cells),
        "row_lines": len(lines.in_row(line)),
    }


def naming(features: Features) -> float:
    """A rough score, by which lines are ranked against their rivals."""
    label = max(
        features["label_around"],
        features["label_in_subject"],
        features["same_entry"],
        0.6 * features["label_in_sentence"],
    )
    columns = features["columns_in_sentence"] + features["columns_nearby"] if features["columns_nearby"] >= 0 else 1.4
    sections = features["sections_anywhere"] if features["sections_anywhere"] >= 0 else 0.6
    contrast = (
        min(features["telling_said"], 4) / 2
        - min(features["said_of_others"], 4) / 4
        - min(features["telling_unsaid"], 4) / 4
    )
    return (
        3 * label
        + columns
        + sections / 2
        + contrast
        + features["sentence_known"]
        - min(features["clause_unknown"], 2) / 2
    )


def of_option(phrase: NumberPhrase, option: Option, around: Surroundings, lines: LineIndex) -> Features:
    line, cell, claim = option.line, option.cells[0], phrase.claim
    periods = [other.period for other in line.cells if other.period]
    named = [time.period for time in (*phrase.figure.times_before, *phrase.figure.times_after) if time.period]
    bases = set(claim.meaning.basis), set(cell.claim.meaning.basis)
    is_converted = conversion(cell.claim.unit, claim.unit) is not None
    return {
        "form": _FORMS.index(option.form),
        "kinds_differ": (phrase.is_change != (cell.is_change or option.form in ("difference", "growth"))),
        "same_period": same_period(phrase.period, option.period),
        "row_has_the_period": max((same_period(phrase.period, period) for period in periods), default=0),
        "period_is_named": any(same_period(period, option.period) > 0 for period in named),
        "later_periods": sum(option.period is not None and period.end > option.period.end for period in periods),
        "years_back": around.latest.year - option.period.year if around.latest and option.period else -1,
        "months": (option.period.months or 0) if option.period else -1,
        "same_basis": (bases[0] == bases[1]) + (bases[0] >= bases[1]) + 2 * (bases[0] <= bases[1]),
        "same_unit": (claim.unit == cell.claim.unit or is_converted) + bool(cell.claim.unit) * 2,
        "scale_is_guessed": option.scale != 1 and not (is_converted and claim.unit != cell.claim.unit),
        "finer_by": log10(claim.step / (cell.claim.step * option.scale)) if option.form in SCALED else 0,
        "cell_confidence": ("low", "medium", "high").index(cell.claim.confidence),
        "times_printed": min(6, lines.printed[abs(float(cell.claim.value))]),
        "year_is_named": _is_named(option.period, phrase),
        "base_year_is_named": _is_named(option.cells[-1].period, phrase) if len(option.cells) > 1 else -2,
        "span": abs(option.period.year - base.year) if option.period and (base := option.cells[-1].period) else -1,
        **_of_other(phrase, line, option.other, lines),
        "passage_fits_table": around.tables[line.table],
        **_siblings(phrase, option, around),
    }


def same_period(said: Period | None, printed: Period | None) -> float:
    """From 2 for the very same to -2 for plainly another, and 0 if either is unknown."""
    if not (said and printed):
        return 0
    if said.by_its_end == printed.by_its_end or said.may_be(printed):
        return 1 + (said.by_its_end == printed.by_its_end)
    if said.is_year and said.year == printed.year:
        return 0.5  # As in "the same period of 2024".
    # A fiscal period may go by the name of the year before or after.
    is_fiscal = said.is_named != printed.is_named and (said.months or 12) == (printed.months or 12)
    return -1 if is_fiscal and abs(said.year - printed.year) <= 1 else -2


def _siblings(phrase: NumberPhrase, option: Option, around: Surroundings) -> Features:
    """By the digits of the sentence's other numbers that the same line, row or table bears out."""
    line = option.line
    by_line: dict[NumberPhrase, int] = {}
    by_row, by_table, by_column, is_taken, shares_cells = set(), set(), set(), False, False
    for other, found in around.fitting.get(line.table, ()):
        if other is phrase:
            continue
        digits = significant_digits(other.claim)
        if found.line is line:
            by_line[other] = digits
            is_taken |= (found.form, found.cells[0]) == (option.form, option.cells[0])
            shares_cells |= not set(found.cells).isdisjoint(option.cells)
        elif found.cells[0].row_index == option.cells[0].row_index:
            by_row.add(other)
        elif found.line.columns == line.columns and found.period == option.period and digits > 1:
            by_column.add(other)
        by_table.update([other] * (digits > 1))
    run = [other for other in around.phrases if other.run == phrase.run and other is not phrase]
    alike = [other for other in run if other.is_figure and other.zones["tail"] <= phrase.zones["tail"]]
    elsewhere = [other for other in alike if any(one.fits for one in around.options.get(other, ()))]
    return {
        "line_fits_run": sum(by_line.get(other, 0) for other in run),
        "line_fits_sentence": sum(by_line.values()),
        "row_fits": len(by_row),
        "column_fits": len(by_column),
        "table_fits": len(by_table),
        "run_misses": sum(other not in by_line and other not in by_row for other in alike),
        "run_fits_elsewhere": sum(other not in by_line and other not in by_row for other in elsewhere),
        "is_taken": is_taken,
        "shares_cells": shares_cells,
    }


def _is_named(period: Period | None, phrase: NumberPhrase) -> int:
    return -1 if not (period and phrase.years) else period.year in phrase.years


def _of_other(phrase: NumberPhrase, line: TableLine, other: TableLine | None, lines: LineIndex) -> Features:
    """How well the sentence names the line of an option's second cell."""
    if other is None:
        return dict.fromkeys(("base_is_named", "other_is_named", "own_is_named", "other_is_total"), -2)
    zones = phrase.zones
    return {
        "base_is_named": lines.share(other.terms - line.terms or other.label, zones["tail"] | zones["own"]),
        "other_is_named": lines.share(other.terms - line.terms, zones["sentence"]),
        "own_is_named": lines.share(line.terms - other.terms, zones["sentence"]),
        "other_is_total": other.is_total + (other.entry == "revenue"),
    }


def _holds(clause: tuple[str, ...], words: tuple[str, ...]) -> bool:
    return any(clause[at : at + len(words)] == words for at in range(len(clause)))


def _same_headings(first: tuple[str, ...], second: tuple[str, ...]) -> int:
    """2 under the same innermost heading, 1 under the one above it, and 0 otherwise or under none."""
    return 2 * (bool(first) and first[-1] in second) or (len(first) > 1 and first[-2] in second)


def _unexplained(terms: Terms, known: Terms, lines: LineIndex, is_entry: bool) -> float:
    return 0.0 if is_entry else lines.weight(terms - known)
