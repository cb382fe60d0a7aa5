"""A figure that the text states twice, with the same name, period, unit and basis, has the same value.

Sources that name different entities are never compared. A sentence takes its scope from what came before it, so the
more values a report has for a name, the less a difference proves.
"""

from collections import Counter
from collections.abc import Iterator

from swarm.roles.aligner.comparisons import conflict, is_cut_short, is_restated, value_witnesses
from swarm.roles.aligner.figures import AlignerFigure, agree, indexes_of
from swarm.roles.aligner.groups import Group, is_distinctive, periods_match, slips_in
from swarm.roles.aligner.messages import describe
from swarm.roles.aligner.overlap import pairs
from swarm.roles.aligner.scope import TaskScope
from swarm.roles.rules.rule import Example, Rule
from swarm.state.checks import Check, Witnesses
from swarm.state.interval import round_step, size_gap
from swarm.state.lang import patterns
from swarm.state.severity import score_of
from swarm.state.text.times import find_periods

_FEW = 3  # More values than this for one subject in prose, and it has several scopes.
_TWICE = """
## Summary

Revenue was $412 million in 2024.

## Review

Revenue was ${} million in 2024.
"""


def check(scope: TaskScope) -> Iterator[Check]:
    for group in scope.groups:
        yield from _agreements(group)
        if 1 < len(group.readings) <= _FEW and not any(slips_in(group)):
            yield from _conflicts(group, scope)


def _agreements(group: Group) -> Iterator[Check]:
    for alike in group.readings:
        first = alike[0]
        # A cost may be printed with either sign, but a rise does not bear out a fall.
        reading = [m for m in alike if not first.is_change or m.claim.value * first.claim.value >= 0]
        telling = is_distinctive(first.claim) or (first.claim.period and len(group.readings) == 1)
        elsewhere = any(not mention.in_table or mention.table != first.table for mention in reading[1:])
        if telling and elsewhere:
            yield Check(kind="conflict", passed=True, figures=indexes_of(*reading))


def _conflicts(group: Group, scope: TaskScope) -> Iterator[Check]:
    sentences = [m for m in group.mentions if not m.in_table and m.claim.confidence != "low"]
    # A sentence that gives the subject two values is about its parts.
    values = {(m.source, m.sighting.evidence.quote, m.claim.value) for m in sentences}
    spoken = Counter((source, quote) for source, quote, _ in values)
    sentences = [m for m in sentences if spoken[m.source, m.sighting.evidence.quote] == 1]
    tabled = {m.source for m in group.mentions if m.in_table}
    rivals = pairs([m for m in sentences if m.source not in tabled])  # A table of its own source settles it.
    reading_of = {mention: reading for reading in group.readings for mention in reading}
    found: dict[frozenset[int], list[Check]] = {}
    for a, b in rivals:
        if reading_of[a] is not reading_of[b] and _may_conflict(a, b, group) and not scope.overlap.are_unrelated(a, b):
            readings = [reading_of[a], reading_of[b]]
            said = describe(sorted((a, b), key=lambda mention: mention.index))
            found.setdefault(frozenset(map(id, readings)), []).append(
                conflict(readings, said, _witnesses(a, b, group, scope))
            )
    yield from (max(checks, key=lambda check: score_of(check, "repeated-figure")) for checks in found.values())


def _may_conflict(a: AlignerFigure, b: AlignerFigure, group: Group) -> bool:
    is_dated = periods_match(a, b) and (a.period or (a.source != b.source and len(group.mentions) == 2))
    is_comparable = a.claim.basis == b.claim.basis or is_restated(a) != is_restated(b)
    is_named = a.terms == b.terms and (_is_sure(a) or _is_sure(b))
    return bool(is_dated and is_comparable and is_named) and not agree(a, b) and not is_cut_short(a, b)


def _is_sure(mention: AlignerFigure) -> bool:
    return mention.claim.confidence == "high" and not mention.heading


def _witnesses(a: AlignerFigure, b: AlignerFigure, group: Group, scope: TaskScope) -> Witnesses:
    quotes = [m.sighting.evidence.quote for m in (a, b)]
    is_rough = any(m.is_change and m.claim.bound == "about" for m in (a, b))
    witnesses = value_witnesses(a, b)
    return {
        **witnesses,
        "same_meaning": _is_sure(a) and _is_sure(b) and a.terms == b.terms,
        "known_measure": scope.dictionary.entry_of(a.claim) is not None,
        "own_period": all(map(_dates_itself, (a, b))),
        "borrowed_period": not any(map(_dates_itself, (a, b))) and a.source == b.source,
        "scope_unsure": not (_is_sure(a) and _is_sure(b)),
        "each_source_once": len({m.source for m in group.mentions}) == len(group.mentions),
        "several_values": len(group.readings) - 2,
        "many_scopes": scope.names.other_scopes(a, b),
        "no_period": not a.period,
        "two_names": a.source == b.source and a.alias != b.alias and not witnesses["like_digits"],
        # As in "sales fell about 7% due to the sale of a plant", in a year when they rose.
        "only_a_cause": a.source == b.source and is_rough and any(map(patterns("rows").cause.search, quotes)),
        "round_figure": _is_round_figure_for(a, b) or _is_round_figure_for(b, a),
        "names_a_part": any(map(patterns("tables").of_which.search, quotes)),
    }


def _dates_itself(mention: AlignerFigure) -> bool:
    """A sentence that takes its period from the one before may well take its scope from there too."""
    return bool(find_periods(mention.sighting.evidence.quote))


def _is_round_figure_for(rounded: AlignerFigure, exact: AlignerFigure) -> bool:
    """As "12,000 staff" may stand for 12,040."""
    step = round_step(rounded.claim)
    close = size_gap(rounded.claim, exact.claim) <= min(step / 2, abs(rounded.claim.value) / 50)
    return step >= 100 * rounded.claim.step and close


RULE = Rule(
    task=check,
    examples=(
        Example(_TWICE, "412", "480"),
        Example("Net income was $4.6m in 2024.\n\nNet income was ${}m in 2024.", "4.6", "5.3"),
    ),
)
