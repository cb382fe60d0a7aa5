"""What a source calls a year that ends early in the calendar.

The year to January 2023 is fiscal 2022 to one company and fiscal 2023 to the next. Only the source can tell, by giving
one figure under both spellings.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable

from swarm.state.facts import Claim, Sighting, by_source
from swarm.state.rounding import may_be_equal
from swarm.state.text.times import ends_early
from swarm.state.text.tokens import normalise

_TELLING = 20  # A figure of fewer steps than this may equal another year's by chance.
_SAMPLE = 8  # Figures compared for one subject and year.


def year_names(sightings: Iterable[Sighting]) -> dict[str, dict[str, str]]:
    """For each source that has such years, their names by their last day. Empty where it does not show them."""
    names = {}
    for source, found in by_source(sightings).items():
        claims = [sighting.claim for sighting in found]
        if dated := [c for c in claims if c.period and c.period.endswith("/12M") and ends_early(c.period)]:
            lag = _lag(dated, claims)
            ends = {(claim.period or "").removesuffix("/12M") for claim in dated}
            names[source] = {} if lag is None else {end: str(int(end[:4]) - lag) for end in ends}
    return names


def _lag(dated: list[Claim], claims: list[Claim]) -> int | None:
    """1 if years are named after their start, 0 if after their end."""
    named: defaultdict[tuple[object, ...], list[Claim]] = defaultdict(list)
    for claim in claims:
        if len(claim.period or "") == len("2023") and _is_telling(claim):
            named[_key(claim, 0)].append(claim)
    shown = {
        (lag, _key(claim, lag))
        for claim in filter(_is_telling, dated)
        for lag in (0, 1)
        if any(may_be_equal(claim, other) for other in named.get(_key(claim, lag), [])[:_SAMPLE])
    }
    votes = Counter(lag for lag, _ in shown)
    return next((lag for lag in (0, 1) if votes[lag] > 2 * votes[1 - lag]), None)


def _is_telling(claim: Claim) -> bool:
    is_labelled = bool(claim.subject) and claim.confidence != "low"
    return is_labelled and not claim.is_vague and abs(claim.value) >= _TELLING * claim.step


def _key(claim: Claim, lag: int) -> tuple[object, ...]:
    subject = normalise(claim.subject or "").removeprefix("total ")
    return subject, claim.basis, claim.unit == "%", int((claim.period or "")[:4]) - lag
