"""Whether a question asks for a figure or a name, and whether a figure is of the year that it asks about."""

from collections.abc import Sequence

from swarm.state.dictionary import dictionary_with
from swarm.state.lang import patterns
from swarm.state.period import Period
from swarm.state.phrases import one_line
from swarm.state.text.normal_form import blanked
from swarm.state.text.times import find_periods

_PREPOSITION = 8  # The most characters between a measure and its year, as in "revenue during 2023".


def asks_for_a_figure(question: str) -> bool:
    return bool(patterns("questions").how_much.search(one_line(question)) or asks_for_a_measure(question))


def asks_for_a_measure(question: str) -> bool:
    return bool(_measure_end(question))


def asks_for_a_name(question: str) -> bool:
    return bool(patterns("questions").who.search(one_line(question)))


def names_only_other_years(question: str, periods: Sequence[Period | None]) -> bool:
    named, years = find_periods(one_line(question)), {period.year for period in periods if period}
    return bool(named and years and all(periods)) and not any(period.year in years for _, period in named)


def wrong_year(question: str, periods: Sequence[Period | None]) -> str | None:
    """Why figures of these periods cannot be the answer.

    A year may only describe whom the question is about, and a fiscal one may go by its neighbour's name.
    """
    if not (names_only_other_years(question, periods) and (end := _measure_end(question))):
        return None
    said = one_line(question)
    asked = [period.year for span, period in find_periods(said) if _dates_the_measure(said[end : span.start])]
    years = {period.year for period in periods if period}
    if asked and all(abs(year - other) > 1 for year in years for other in asked):
        return f"Its facts are for {max(years)}, and the question asks about {asked[0]}."
    return None


def _dates_the_measure(between: str) -> bool:
    """Whether only a preposition, or a name as in "revenue of Acme Tools in 2023", parts it from the year."""
    return len(between) <= _PREPOSITION or not any(word.islower() for word in between.split()[1:-1])


def _measure_end(question: str) -> int:
    """Where the measure ends in a question such as "What was the 2023 revenue of Acme?". 0 in any other."""
    said = one_line(question)
    about = patterns("questions").what_is.match(blanked(said, [span for span, _ in find_periods(said)]))
    return about.start(1) + len(about[1].rstrip()) if about and dictionary_with().entry(about[1]) else 0
