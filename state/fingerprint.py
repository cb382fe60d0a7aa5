"""The fingerprint of a fact. Sightings with the same one are merged."""

from decimal import Decimal

import msgspec
import xxhash

from swarm.state.facts import Claim, Place
from swarm.state.interval import round_step
from swarm.state.text.tokens import normalise

_DISTINCTIVE = 100  # Times its last place that is not a zero.


def plain(value: Decimal) -> str:
    """One spelling for each value, with no exponent and no trailing zeros."""
    text = f"{value:f}"
    return "0" if not value else text.rstrip("0").rstrip(".") if "." in text else text


def fingerprint(claim: Claim, place: Place) -> str:
    # A row that two tables give under their own captions is one fact, unless it may have its value by chance.
    is_distinctive = abs(claim.value) >= _DISTINCTIVE * round_step(claim)
    subject = normalise((claim.meaning.own_subject if is_distinctive else claim.subject) or "")
    identity = (
        normalise(claim.entity or ""),
        subject or place,  # Nothing says that two unlabelled numbers are the same thing.
        claim.period,
        normalise(claim.basis or ""),
        claim.bound,
        plain(claim.value),
        None if claim.value_to is None else plain(claim.value_to),
        claim.unit,
    )
    return xxhash.xxh3_128_hexdigest(msgspec.json.encode(identity))
