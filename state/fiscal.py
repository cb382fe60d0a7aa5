"""Detects how a source names a fiscal year that ends early in the calendar year.

The year to January 2023 is fiscal 2022 to one company and fiscal 2023 to the next. Only the source can tell, by giving
one figure under both spellings.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable
from datetime import date

from swarm.state.facts import Claim, Sighting, by_source
from swarm.state.interval import may_be_equal
from swarm.state.period import Period
from swarm.state.text.labels import terms_of

_TELLING = 20  # A figure of fewer steps than this may equal another year's by chance.
_SAMPLE = 8  # Figures compared for one subject and year.


def year_names(sightings: Iterable[Sighting]) -> dict[str, dict[date, int]]:
    """For each source that has such years, their names by their last day. Empty where it does not show them."""
    names = {}
    for source, found in by_source(sightings).items():
        claims = [(s.claim, period) for s in found if (period := s.claim.meaning.stated_period)]
        if dated := [(c, p) for c, p in claims if p.grain == "year" and p.ends_early]:
            lag = _lag(dated, claims)
            names[source] = {} if lag is None else {period.end: period.year - lag for _, period in dated}
    return names


def _lag(dated: list[tuple[Claim, Period]], claims: list[tuple[Claim, Period]]) -> int | None:
    """1 if years are named after their start, 0 if after their end."""
    named: defaultdict[tuple[object, ...], list[Claim]] = defaultdict(list)
    for claim, period in claims:
        if period.is_year and _is_telling(claim):
            named[_key(claim, period.year)].append(claim)
    shown = {
        (lag, _key(claim, period.year - lag))
        for claim, period in dated
        if _is_telling(claim)
        for lag in (0, 1)
        if any(may_be_equal(claim, other) for other in named.get(_key(claim, period.year - lag), [])[:_SAMPLE])
    }
    votes = Counter(lag for lag, _ in shown)
    return next((lag for lag in (0, 1) if votes[lag] > 2 * votes[1 - lag]), None)


def _is_telling(claim: Claim) -> bool:
    is_labelled = bool(claim.subject) and claim.confidence != "low"
    return is_labelled and not claim.is_vague and abs(claim.value) >= _TELLING * claim.step


def _key(claim: Claim, year: int) -> tuple[object, ...]:
    return terms_of(claim.meaning.own_subject or ""), claim.basis, claim.unit == "%", year
