"""Computes a finding's id from its values and labels, and never from its position.

A reviewer's decision follows the id into the next draft. So the id covers every failed check of the finding: were it
to rest on the first alone, a new mistake that shares a number with a dismissed one would be dismissed with it.
"""

from collections.abc import Mapping, Sequence
from decimal import Decimal

import msgspec
import xxhash
from msgspec.structs import replace

from swarm.state.checks import PlacedCheck
from swarm.state.culprits import REPEATS
from swarm.state.dictionary import dictionary_with
from swarm.state.facts import Claim, Place, Sighting
from swarm.state.fingerprint import plain
from swarm.state.interval import may_be_equal
from swarm.state.lang import any_of, lexicon
from swarm.state.lang.forms import has_han
from swarm.state.period import Period
from swarm.state.precompiled import compiled
from swarm.state.text.labels import Terms
from swarm.state.text.quantities import scale_of
from swarm.state.text.tokens import tokens

# An id is a stored format, so its words are reduced by rules of its own, which no new stemmer or pack may change.
_WORDS = lexicon("identity")
_ALIKE = _WORDS.spellings("alike")
_UNSPACED = compiled(f"({any_of(word for word in [*_WORDS.words('fillers'), *_ALIKE] if has_han(word))})")
_PLURAL = compiled(_WORDS.source("plural"))


def twin_id(mistake: str, group: Sequence[PlacedCheck], sightings: Mapping[Place, Sighting]) -> str:
    """The mistake together with the whole text of its table or passage. Stored decisions may name a finding so."""
    own = [placed for placed in group if placed.check.kind not in REPEATS] or group
    return _digest([_digest([mistake, sorted({sightings[at[0]].unit for placed in own for at in placed.places})]), 1])


def mistake_id(group: Sequence[PlacedCheck], sightings: Mapping[Place, Sighting]) -> str:
    arithmetic: set[str] = set()
    sums: list[tuple[Sighting, list[Sighting]]] = []
    conflicts: list[list[Sighting]] = []
    for placed in group:
        check, figures = placed.check, [sightings[at[0]] for at in placed.places]
        if check.kind in REPEATS:
            conflicts.append(figures)
            continue
        stated = [figure for index, figure in zip(check.figures, figures, strict=False) if index == check.stated]
        if check.kind == "sum" and stated:
            sums.append((stated[0], [figure for figure in figures if figure is not stated[0]]))
        cells = [figure for figure in figures if figure.cell]
        # A sentence about a row may be worded in many ways, so the row names the mistake.
        naming = stated if stated and (stated[0].cell or not cells) else cells or figures
        values = sorted(_printed(figure) for figure in figures if figure.claim.value)
        arithmetic.add(_digest([check.kind, list(map(_printed, stated)), values, _about(naming, whole=True)]))
    mentions = [m for figures in conflicts if not any(_mends(figures, *terms) for terms in sums) for m in figures]
    return _digest([sorted(arithmetic) or _about(mentions, whole=False), _readings(mentions)])


def _mends(conflict: Sequence[Sighting], total: Sighting, parts: Sequence[Sighting]) -> bool:
    """Whether the conflict only gives one term the value with which the sum holds. That is the same mistake again."""
    places = {mention.evidence.place for mention in conflict}
    terms = [term.claim for term in (total, *parts)]
    disputed = [n for n, term in enumerate((total, *parts)) if term.evidence.place in places]
    if len(disputed) != 1:
        return False
    # A check does not say whether its parts are added, or subtracted from the first.
    readings = ([-1, 1, *[sign] * len(parts)] for sign in (1, -1))
    rest = [(n, term.value) for n, term in enumerate(terms) if n not in disputed]
    dues = [abs(sum((signs[n] * value for n, value in rest), Decimal())) for signs in readings]
    slack = sum(term.step for term in terms)
    others = [m.claim for m in conflict if not may_be_equal(m.claim, terms[disputed[0]], signless=True)]
    return bool(others) and any(
        all(2 * abs(abs(other.value) - due) <= slack + other.step for other in others) for due in dues
    )


def _readings(mentions: Sequence[Sighting]) -> list[str]:
    """The values that contradict each other. A mention that only rounds another adds none."""
    signless = any(mention.cell for mention in mentions)
    claims = {(_value(m.claim, signless=signless), _vagueness(m.claim)): m.claim for m in mentions}
    finer = {vagueness: [c for (_, v), c in claims.items() if v < vagueness] for _, vagueness in set(claims)}
    rounded = (
        key for key, claim in claims.items() if any(may_be_equal(claim, c, signless=signless) for c in finer[key[1]])
    )
    return sorted({value for value, _ in claims.keys() - set(rounded)})


def _vagueness(claim: Claim) -> tuple[bool, float]:
    return bool(claim.bound or claim.value_to is not None), float(claim.step)


def _printed(figure: Sighting) -> str:
    """Without the scale that a caption lends: a table's arithmetic is wrong in the same way in any scale."""
    scale = next(filter(None, (scale_of(context.text) for context in figure.evidence.context)), 1)
    return _value(replace(figure.claim, value=figure.claim.value / scale))


def _value(claim: Claim, *, signless: bool = False) -> str:
    value = -abs(claim.value) if claim.meaning.direction == "fall" else claim.value
    ends = (end for end in (abs(value) if signless else value, claim.value_to) if end is not None)
    return " ".join([claim.bound or "", *map(plain, ends)])


def _about(figures: Sequence[Sighting], *, whole: bool) -> tuple[list[str], str]:
    """The words that all their labels share, and their period."""
    names = [name for figure in figures if (name := _name(figure, whole=whole))]
    dated = [figure for figure in figures if figure.claim.meaning.stated_period]
    periods = [_period(figure.claim.meaning.period) for figure in [f for f in dated if f.cell] or dated]
    return sorted(frozenset.intersection(*names)) if names else [], max(periods, default="")


def _name(figure: Sighting, *, whole: bool) -> Terms:
    """Unless `whole`, without a table's sections, which prose does not repeat."""
    meaning = figure.claim.meaning
    # A heading narrows a sentence's subject, and is lost when the sentence moves.
    subject = meaning.worded(meaning.path if whole else meaning.path[-1:], asides=("column",)) or ""
    if not figure.cell and figure.claim.confidence == "low":
        return frozenset()  # Its label is only the words around it, which any edit changes.
    entry = dictionary_with().entry(subject)
    words = (word for token in tokens(entry.name if entry else subject) for word in _UNSPACED.split(token) if word)
    singular = (
        _PLURAL.sub(lambda ending: "y" * (ending[0] == "ies"), word) if len(word) > 3 else word for word in words
    )
    return frozenset(_ALIKE.get(word, word) for word in singular if word not in _WORDS.words("fillers"))


def _period(period: Period | None) -> str:
    """One place gives a year where another gives its last day."""
    return str(period.whole_year if period and period.months in (12, None) else period)


def _digest(content: Sequence[object]) -> str:
    return xxhash.xxh3_64_hexdigest(msgspec.json.encode(content))
