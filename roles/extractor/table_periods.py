"""Resolves a table's inherited and relative periods, such as "Prior year"."""

from swarm.roles.extractor.context import Dated, above, nearest_period, report_period
from swarm.state.document import Unit
from swarm.state.lang import patterns
from swarm.state.lang.forms import has_han
from swarm.state.period import Period, parse, year_end
from swarm.state.precompiled import compiled
from swarm.state.table import Block
from swarm.state.text.normal_form import fold
from swarm.state.text.notation import Notation
from swarm.state.text.times import Time, find_times, period_of

words = patterns("tables")

_MAX_TIME = 30  # Characters.
_MONTH_AND_DIGITS = compiled(r"([^\W\d]+)\.? (\d\d)")
_LAST_DAYS = 28


def inherited_period(unit: Unit, block: Block) -> Dated | None:
    """The period that the corner of the header names, else the nearest caption or heading that names any."""
    # A title's period is the report's. It is the table's too only where no heading comes between.
    kinds = ("caption", "heading") if above(unit, "heading") else ("caption", "title")
    return nearest_period(unit, [*block.corner, *above(unit, *kinds)])


def lone_time(label: str, notation: Notation) -> Time | None:
    """If the label is a time with no year and says no more, as "Q1" and "Prior year" do."""
    if not 0 < len(label) <= _MAX_TIME:
        return None
    said = fold(label).text
    times = find_times(said, notation)
    if len(times) != 1 or times[0].period or times[0].comparing:
        return None
    rest = said[: times[0].start] + said[times[0].span.end :]
    return None if words.beside_a_time.sub("", rest).strip() else times[0]


def part_of_year(label: str, year: Period | None, notation: Notation) -> Period | None:
    """The period that a label such as "Q1" or "March" names within the year of the whole table."""
    time = lone_time(label, notation) if year and year.is_named else None
    return (
        time.resolve(year.whole_year)
        if year and time and not time.relation and (not time.is_closing or len(time.groups) > 1)
        else None
    )


def relative_period(label: str, unit: Unit, block: Block) -> Period | None:
    """The period of a column such as "Prior year". It may count from the report's under any heading."""
    time = lone_time(label, unit.notation)
    if not time or not (time.relation in ("before", "same", "this_year", "opening") or time.is_closing):
        return None
    around = " ".join(span.of(unit.text) for span in above(unit, "heading", "caption"))
    dated = inherited_period(unit, block)
    if dated is None and not any(found.relation == "before" for found in find_times(fold(around).text, unit.notation)):
        dated = nearest_period(unit, [*block.corner, *above(unit, "caption", "heading", "title")]) or report_period(
            unit
        )
    if dated is None:
        return None
    base = dated.period
    if time.relation == "opening" or (time.relation == "before" and time.is_closing):
        from_january = words.of_the_year.search(label) or base.is_day or (base.start.month, base.start.day) == (1, 1)
        return year_end(base.year - 1) if from_january else None
    if time.is_closing:
        return base.last_day
    # In a later quarter's Chinese report, "this period" is the quarter in some tables and the year to date in others.
    if base.grain == "quarter" and (base.part or 1) > 1 and has_han(label):
        if words.year_to_date.search(around):
            base = parse({2: f"{base.year}-H1", 3: f"{base.last_day}/9M"}.get(base.part or 0, str(base.year))) or base
        elif not words.this_quarter.search(label + around):
            return None
    return base.shifted(-1) if time.relation == "before" else base


def short_months(labels: list[str], notation: Notation) -> dict[str, Period]:
    """ "Oct 23" is a day, unless it stands among other months with the same digits that no month ends on."""
    found = {label: said for label in labels if (said := _MONTH_AND_DIGITS.fullmatch(label))}
    numbers = {int(said[2]) for said in found.values()}
    if len(found) < 2 or max(numbers) >= _LAST_DAYS or max(numbers) - min(numbers) > 1:
        return {}
    periods = {label: period_of(f"{said[1]}-{said[2]}", notation) for label, said in found.items()}
    is_run = len({said[1] for said in found.values()}) > 1
    return {label: period for label, period in periods.items() if period and is_run}
