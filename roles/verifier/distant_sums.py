"""Finds items that are the sum or difference of two earlier ones, as net book value is of cost and depreciation.

No label marks these, so they must hold to many digits in several tracks.
"""

from collections.abc import Iterator, Sequence
from decimal import Decimal

from swarm.roles.verifier.exemptions import is_exempt
from swarm.roles.verifier.series import Series, SeriesItem, is_rate
from swarm.roles.verifier.sums import Part, Sum, add_up

_MAX_LENGTH = 60  # Items.
_PROBES = 2  # Tracks, in one of which it must hold exactly.
_BELIEVED = 5.0  # Digits of agreement.


def distant_sums(series: Series, known: Sequence[Sum]) -> Iterator[Sum]:
    items = series.items
    totals = {id(found.total) for found in known}
    members = [{id(found.total), *(id(part.item) for part in found.parts)} for found in known]
    for index, total in enumerate(items if series.noun == "row" and len(items) <= _MAX_LENGTH else ()):
        tracks = [t for t, term in total.terms.items() if series.tracks[t].additive and not term.percent]
        if id(total) in totals or len(tracks) < 3 or is_rate(total.label):
            continue
        tried = (add_up(total, parts, series.tracks, tracks) for parts in _pairs(total, items[:index], tracks))
        fresh = (f for f in tried if not any({id(total), *(id(p.item) for p in f.parts)} <= ids for ids in members))
        best = max(fresh, key=lambda found: (-len(found.missed), found.weight), default=None)
        if best and best.weight >= _BELIEVED and len(best.held) > 1:
            best.missed = [track for track in best.missed if not is_exempt(best, track, series)]
            if len(best.missed) <= 1:
                yield best


def _pairs(total: SeriesItem, above: Sequence[SeriesItem], tracks: list[int]) -> Iterator[list[Part]]:
    telling = sorted(tracks, key=lambda track: -abs(total.terms[track].value / total.terms[track].step))[:_PROBES]
    for track in telling:
        seen: dict[Decimal, SeriesItem] = {}
        for item in above:
            if (term := item.terms.get(track)) and term.value:
                for sign in (1, -1):
                    if first := seen.get(total.terms[track].value - sign * term.value):
                        yield [Part(first), Part(item, sign)]
                seen[term.value] = item
