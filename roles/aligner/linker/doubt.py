"""The features of the model that estimates whether a mismatched number is wrong.

In a published report that is mostly a number which no other place states. It is likelier to be wrong if the link is
sure, the values are near, nothing else fits it, and the numbers around it do agree with their candidates.
"""

from collections.abc import Sequence
from decimal import Decimal
from math import exp, log, log10, prod

from swarm.roles.aligner.linker.echoes import Echo
from swarm.roles.aligner.linker.features import Features
from swarm.roles.aligner.linker.links import NO_LINK, Candidate, Links, fitting
from swarm.roles.aligner.linker.options import Option
from swarm.roles.aligner.typos import is_swapped, mistyped_digits
from swarm.state.facts import Claim
from swarm.state.interval import Interval

_LIKELIEST = 8
_AROUND, _FURTHER = 4, 12  # Linked numbers on each side.
_USUAL_MISS = 0.35  # As a natural logarithm.
_OF_OPTION = (
    *("form", "same_period", "line_fits_sentence", "row_fits", "label_around", "clause_unknown", "tail_unknown"),
    *("proper_unknown", "sentence_known", "scale_is_guessed", "finer_by", "is_taken", "naming", "lead", "rivals"),
    *("is_plan", "other_basis", "confidence", "is_plain", "turn_before", "has_parts"),
)
_OF_ECHO = ("likeness", "same_wording", "siblings_fit", "same_period", "copies", "same_passage", "siblings_miss")
_OF_VALUES = (
    *("odds", "any", "any_near", "miss", "steps", "fitting", "beyond_chance", "behind", "nearly", "lead"),
    *("like_digits", "swapped"),
)


def features_of(links: Links, all_links: Sequence[Links], at: int) -> Features:
    """`links` is, or stands in for, the one at this place of `all_links`."""
    claim = links.phrase.claim
    return {
        "digits": log10(1 + abs(claim.value) / _step(claim)),
        "is_rate": claim.unit == "%",
        "is_change": links.phrase.is_change,
        "is_bounded": claim.bound == "about",
        "against_echo": isinstance(links.rival, Echo),
        **_of_candidates("option", links, links.options, _OF_OPTION),
        **_of_candidates("echo", links, links.echoes, _OF_ECHO),
        **_of_neighbours(links, all_links, at),
    }


def _of_candidates(side: str, links: Links, candidates: Sequence[Candidate], copied: Sequence[str]) -> Features:
    if not candidates:
        return {f"{side}_{name}": NO_LINK for name in (*_OF_VALUES, *copied)}
    claim, best, found = links.phrase.claim, candidates[0], fitting(candidates)
    stated, values = abs(Interval.of(claim)), [(one.value, one.odds) for one in candidates[:_LIKELIEST]]
    due = values[0][0]
    typed = mistyped_digits(claim.value, due.value, claim.step)
    # Those with one value count once.
    chances = {abs(log((value.value or 1) / stated.value)): 1 / (1 + exp(-odds)) for value, odds in reversed(values)}
    seen = (
        best.odds,
        _any(list(chances.values())),
        _any([chance * exp(-((miss / _USUAL_MISS) ** 2) / 2) for miss, chance in chances.items()]),
        abs(log((due.value or 1) / stated.value)),
        max(-1.0, min(20.0, float(stated.gap(due) / _step(claim)))),
        found.odds if found else NO_LINK,
        links.beyond_chance(found) if found else NO_LINK,
        best.odds - (found.odds if found else NO_LINK),
        best.odds - next((odds for value, odds in values if stated.meets(value, _step(claim))), NO_LINK),
        best.odds - next((odds for value, odds in values if not value.meets(due)), NO_LINK),
        typed,
        typed > 1 and is_swapped(claim.value, due.value, claim.step),
    )
    named = dict(zip(_OF_VALUES, seen, strict=True)) | {name: best.features[name] for name in copied}
    return {f"{side}_{name}": value for name, value in named.items()}


def _step(claim: Claim) -> Decimal:
    """The 5 of "more than 5" is not rounded."""
    return claim.step if claim.bound in (None, "about") else claim.step / 100


def _any(chances: Sequence[float]) -> float:
    """The log odds that one of them comes true."""
    none = prod(1 - chance for chance in chances)
    return log((1.0001 - none) / (none + 0.0001))


def _of_neighbours(links: Links, all_links: Sequence[Links], at: int) -> Features:
    def around(reach: int) -> list[Links]:
        others = *all_links[max(0, at - reach) : at], *all_links[at + 1 : at + 1 + reach]
        return [other for other in others if other.options and other.phrase.source == links.phrase.source]

    table, quote = links.options and links.options[0].line.table, links.phrase.sighting.evidence.quote
    groups = {
        "near": around(_AROUND),
        "table": [other for other in around(_FURTHER) if other.options[0].line.table == table],
        "sentence": [other for other in around(_FURTHER) if other.phrase.sighting.evidence.quote == quote],
    }
    seen: Features = {}
    for name, others in groups.items():
        agreeing = sum(_agrees(other.options) for other in others)
        seen[f"{name}_agree"], seen[f"{name}_differ"] = agreeing, len(others) - agreeing
        seen[f"{name}_rate"] = (agreeing + 0.5) / (len(others) + 1)
        seen[f"{name}_surprise"] = agreeing - sum(1 / (1 + exp(-other.options[0].odds)) for other in others)
    return seen


def _agrees(options: Sequence[Option]) -> bool:
    return any(one.fits for one in options if one.odds > options[0].odds - 2)
