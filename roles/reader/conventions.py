"""Detects a source's language, decimal mark, date order, year end, currency and rounding."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from decimal import Decimal
from functools import lru_cache
from itertools import islice

from msgspec.structs import replace

from swarm.state.document import Conventions, Row, Span, Unit
from swarm.state.lang import entries, lexicon, patterns
from swarm.state.period import Period
from swarm.state.precompiled import compiled
from swarm.state.text import currencies
from swarm.state.text.language import language_of
from swarm.state.text.notation import DecimalMark, Notation
from swarm.state.text.quantities import find_scale, find_unit, unit_of
from swarm.state.text.times import find_periods

_WORDS = patterns("source")
_MAX_STATEMENTS = 200  # Of one kind that are read. They settle the matter long before that.
_REACH = 60
_COVER = 3000  # Characters.

_IN_A_WORD = compiled("(?<=[a-z])[a-z]")
# Those that search a whole text open with a class of characters, to which a search skips quickly.
_NUMBER = compiled(r"\d(?<!\d\d)\d*(?:[.,]\d+)+")
# Shapes that only one convention writes. "1,075" and "1.075" are in neither.
_POINT = compiled(r"\d{1,3}(?:,\d{2,3})+(?:,\d{3}|\.\d+)|\d+\.(?:\d\d?|\d{4,})|(?:0|\d{4,})\.\d+")
_COMMA = compiled(r"\d{1,3}(?:\.\d{3})+(?:\.\d{3}|,\d+)|\d+,\d\d?|0,\d+|\d{4,},\d{3}|\d+,\d{5,}")
_REFERENCE = compiled(rf"(?:\[|[a-z]\(|\b{lexicon('source').source('references')} )\Z", re.IGNORECASE)
_SECTION_NUMBER = compiled(r"^\d{1,2}\.\d{1,2}\.? +[A-Z]", re.MULTILINE)
_DOTTED = compiled(r"-?[1-9]\d{0,2}\.\d{3}")
_SMALL = compiled(r"-?\d{1,3}")
_SPACE_GROUPED = compiled(r"(?:^|[|=] ?)[1-9]\d{0,2}[ \u00a0]\d{3}(?: \(| ?\||\)|$)", re.MULTILINE)
_COMMA_GROUPED = compiled(r"\d,\d{3}")
_DATE = compiled(r"(\d(?<![\d./-]\d)(?:(?<=[0-3])\d)?)([-/.])([0-3]?\d)\2(?:(?:19|20)\d\d|\d\d)(?![\d/]|\.\d)")
_YEAR_AND_MORE = compiled(r"[12](?<![\d-].)[90](?<=19|20)(\d\d)-(\d\d)(?![\d-])")
_LETTERED = compiled(r"[\d.]+%? ?([a-h](?:,?[a-h]){0,4})")


def notation_of(text: str, tables: Iterable[Sequence[Row]], mark: DecimalMark | None) -> Notation:
    """`mark` is the decimal mark if the file's format settles it."""
    language = language_of(text)
    usual = entries(language, "language")
    notation = Notation(language=language)
    currency = _stated_currency(text, notation) or _implied_currency(text)
    day_first = _day_first(text)
    if day_first is None and _DATE.search(text):
        day_first = usual.get("day_first") or _day_first_by_habit(text, language)
    parts = {(int(year), int(more)) for year, more in _YEAR_AND_MORE.findall(text)}
    ends = Counter(period.end.month for _, period in _reported(text, notation) if period.grain == "year")
    truncated, rounded = (len(_statements(key, text)) for key in ("truncated", "rounded"))
    return Notation(
        language=language,
        decimal_mark=mark or decimal_mark(text) or _mark_by_columns(text, tables) or usual.get("decimal_mark", "."),
        spaces_group=len(_SPACE_GROUPED.findall(text)) > max(1, len(_COMMA_GROUPED.findall(text))),
        day_first=day_first,
        short_months=any(1 <= more <= 12 and more != year + 1 for year, more in parts),
        year_end=next((month for month, _ in ends.most_common(1)), None),
        currency=currency,
        has_debits=bool(re.search(rf"[0-9] ?(?i:{lexicon('numbers').whole('debit')})", text)),
        has_arrows="▼" in text or "▽" in text or _points_up(text, currency),
        rounding="truncated" if truncated > rounded else "rounded" if rounded else None,
    )


def for_table(notation: Notation, text: str, rows: Sequence[Row]) -> Notation:
    """A table's own dates outrank its source's, and only a table shows that it marks figures with letters."""
    cells = [cell.span.of(text) for row in rows for cell in row.cells]
    day_first = _day_first("\n".join(cells))
    letters = {found[1] for cell in cells if len(cell) < 16 and (found := _LETTERED.fullmatch(cell))}
    has_notes = bool(letters - lexicon("numbers").words("letters")) or bool(letters and {"a", "b"} <= set(cells))
    return replace(notation, day_first=notation.day_first if day_first is None else day_first, letter_notes=has_notes)


def reporting_period(text: str, notation: Notation) -> tuple[Span, Period] | None:
    """The period that the source reports on, and where it says so: on its cover, or else most often."""
    found = _reported(text, notation)
    counts = Counter(period for _, period in found)
    if found and found[0][0].start < _COVER and not found[0][1].is_day:
        latest = max(period.end for span, period in found if span.start < _COVER)
        return next(pair for pair in found if pair[1].end == latest)
    often = [pair for pair in found if 3 * counts[pair[1]] >= max(counts.values()) > 1]
    return max(often, key=lambda pair: (pair[1].end, counts[pair[1]], -pair[0].start), default=None)


def conventions_of(text: str, notation: Notation, period: Period | None, units: Iterable[Unit]) -> Conventions:
    scales: Counter[Decimal] = Counter()
    signs: Counter[str] = Counter()
    for unit in (unit for unit in units if any(row.block is not None for row in unit.rows)):
        head = unit.text[: unit.rows[:4][-1].span.end]
        scales[found[1] if (found := find_scale(head, None, notation)) else Decimal(1)] += 1
        signs.update(filter(currencies.is_currency, [unit_of(head, notation) or ""]))
    signs = signs or Counter(unit_of(sign, notation) or "" for sign in re.findall(r"[A-Z]{0,2}[$€£¥₹]", text))
    scale = int(max(scales, key=scales.__getitem__, default=1))
    return Conventions(
        language=notation.language,
        decimal_mark=notation.decimal_mark,
        date_order=None if notation.day_first is None else "day_first" if notation.day_first else "month_first",
        year_end=notation.year_end,
        period=period.code if period else None,
        scale=scale if scale > 1 else None,
        currency=notation.currency or max(filter(None, signs), key=signs.__getitem__, default=None),
        rounding=notation.rounding,
    )


@lru_cache(maxsize=4)
def _statements(key: str, text: str) -> list[re.Match[str]]:
    """In lower case, which is searched several times as fast as any case with the boundaries of words."""
    lowered = text.replace("İ", "I").lower()  # That one letter would become two.
    found = re.finditer(_WORDS.lexicon.source(key), lowered)
    return list(islice((said for said in found if not _IN_A_WORD.match(lowered, said.start())), _MAX_STATEMENTS))


def _reported(text: str, notation: Notation) -> list[tuple[Span, Period]]:
    found = []
    for cue in _statements("reporting_period", text):
        start, end = max(0, cue.start() - _REACH // 3), min(len(text), cue.end() + _REACH)
        near = (
            pair
            for pair in find_periods(text, Span(start, end), notation)
            if cue.end() < pair[0].end < end + (end == len(text))
        )
        for span, period in islice(near, 1):
            if _WORDS.fieldwork.match(cue[0]):
                found.append((span, period.whole_year))
            elif span.start <= cue.start():
                found.append((span, period))
    return found


def decimal_mark(text: str) -> DecimalMark | None:
    """The mark that most of the unambiguous numbers use."""
    commas = points = 0
    for number in _NUMBER.finditer(text):
        at = number.start()
        if _REFERENCE.search(text, max(0, at - 10), at) or _SECTION_NUMBER.match(text, at):
            continue
        if _POINT.fullmatch(number.group()):
            points += 1
        elif _COMMA.fullmatch(number.group()):
            commas += 1
    return "," if commas > points else "." if points else None


def _mark_by_columns(text: str, tables: Iterable[Sequence[Row]]) -> DecimalMark | None:
    """A column with 850 and 16.000 groups thousands by the dot, unless its sum shows that the dot is a point."""
    votes: Counter[DecimalMark] = Counter()
    for rows in tables:
        columns: defaultdict[int, list[str]] = defaultdict(list)
        for cell in (cell for row in rows for cell in row.cells[1:]):
            if _DOTTED.fullmatch(said := cell.span.of(text)) or _SMALL.fullmatch(said):
                columns[cell.column].append(said)
        for cells in columns.values():
            if any("." in said for said in cells) and (plain := [said for said in cells if "." not in said]):
                as_points, as_groups = ([Decimal(said.replace(".", dot)) for said in cells] for dot in (".", ""))
                votes["."] += 3 * (sum(as_points[:-1]) == as_points[-1])
                votes[","] += 3 * (sum(as_groups[:-1]) == as_groups[-1]) + any(len(said) > 2 for said in plain)
    return "," if votes[","] > votes["."] else None


def _day_first(text: str) -> bool | None:
    """By the dates that can be read only one way."""
    votes = Counter(int(a) > 12 for a, _, b in _DATE.findall(text) if (int(a) > 12) != (int(b) > 12))
    return None if votes[True] == votes[False] else votes[True] > votes[False]


def _day_first_by_habit(text: str, language: str) -> bool | None:
    """By the dates that have their month's name."""
    month = lexicon("time", language).source("month_name")
    before, after = (len(re.findall(form, text)) for form in (rf"\b\d\d? {month} \d{{4}}", rf"{month} \d\d?, \d{{4}}"))
    return None if before == after else before > after


def _stated_currency(text: str, notation: Notation) -> str | None:
    votes: Counter[str] = Counter()
    shared = lexicon("numbers").groups("shared_currencies")
    for said in _statements("presented_in", text):
        found = find_unit(after := text[said.end() : said.end() + _REACH // 2], None, notation)
        if found and not found[0].start and found[1] in currencies.CODES:
            # "Millions of dollars" does not say whose.
            rivals = (code for codes in shared.values() if found[1] in codes for code in codes)
            if all(unit_of(found[0].of(after), replace(notation, currency=code)) == found[1] for code in rivals):
                votes[found[1]] += 1
    # Prices in another currency are "expressed in" it too, but seldom as often as the accounts' own.
    return next((code for code, _ in votes.most_common(1)), None)


def _implied_currency(text: str) -> str | None:
    """The one country whose krone, rupee or yen the source also names in full. A dollar takes more than that."""
    words = lexicon("numbers")
    shared = {code for sign, codes in words.groups("shared_currencies").items() if sign != "$" for code in codes}
    names = {code: code for code in shared} | words.spellings("signs") | words.spellings("currencies")
    present = [name for name, code in names.items() if code in shared and name in text]
    named = {names[name] for name in present if re.search(rf"(?<![A-Za-z]){re.escape(name)}(?![A-Za-z])", text)}
    return named.pop() if len(named) == 1 else None


def _points_up(text: str, currency: str | None) -> bool:
    """Whether a triangle stands only before percentages, as it does on a slide that shows growth."""
    marked = re.findall(r"▲ ?[\d.,]+ ?(%?)", text)
    return bool(marked) and all(marked) and "△" not in text and currency != "JPY"
