"""Extracts again from a unit in a later round, looking for required fields that are still empty."""

from collections import Counter

from msgspec.structs import replace

from swarm.state.document import Span, Unit
from swarm.state.facts import Candidate, Claim
from swarm.state.fields import Wanted, wanted
from swarm.state.lang import lexicon
from swarm.state.meaning import Label
from swarm.state.period import Period
from swarm.state.task import Field
from swarm.state.text.labels import CHANGE, covers, stems, terms_of
from swarm.state.text.normal_form import fold
from swarm.state.text.quantities import RATIO_UNITS
from swarm.state.text.times import find_periods, find_times

_CLAUSES, _SENTENCE = lexicon("clauses").words, lexicon("sentence").words
_WEIGHTLESS = stems(_CLAUSES("vague") - _CLAUSES("weighty")) - {CHANGE}
_TURNS = stems(_SENTENCE("rose") | _SENTENCE("fell") | _SENTENCE("plain_verb"))
_TURNS |= stems(
    word for key in ("forecasts", "plans", "conditions", "turning") for word in _CLAUSES(key) if " " not in word
)


def focused(unit: Unit, candidates: list[Candidate], fields: tuple[Field, ...]) -> list[Candidate]:
    """For each field the one number that plainly states it, relabelled. Where several might, none."""
    chosen: dict[Span, Candidate] = {}
    unlabelled = Counter((c.quote, c.claim.unit) for c in candidates if not _is_named(c.claim))
    unrivalled = [c for c in candidates if _is_named(c.claim) or unlabelled[c.quote, c.claim.unit] == 1]
    context = unit.text[: unit.body.start]
    for want in map(wanted, fields):
        says = {quote: want.is_said_in(context + quote.of(unit.text)) for quote in {c.quote for c in candidates}}
        found = [new for c in unrivalled if says[c.quote] and (new := _relabelled(unit, c, want))]
        if len({(c.claim.value, c.claim.value_to, c.claim.unit) for c in found}) == 1:
            chosen.setdefault(found[0].span, found[0])
    return [chosen[span] for span in sorted(chosen)]


def _relabelled(unit: Unit, candidate: Candidate, want: Wanted) -> Candidate | None:
    claim = candidate.claim
    meaning, said = claim.meaning, terms_of(claim.meaning.own_subject or "")
    # What the field's own words find in a label or a sentence needs no new label. These two cases do.
    if _is_named(claim):
        # The label may say more than the description, but nothing else: cost of sales never becomes sales.
        allowed = want.terms.union(_WEIGHTLESS, *want.descriptions)
        if not (covers(allowed, said) and any(terms and covers(said, terms) for terms in want.descriptions)):
            return None
    elif (
        not _is_under_its_name(unit, want)
        or not _is_plain(unit, candidate, want)
        or (claim.unit in RATIO_UNITS and want.unit is None)
    ):
        return None
    if any(term.isdigit() and term not in unit.text for term in want.terms):
        return None
    period = meaning.stated_period or _only_period(unit, candidate)
    measure = Label(want.subject, meaning.measure.role if meaning.measure and candidate.cell else "clause")
    relabelled = replace(meaning, measure=measure, dimensions=(), period=period, period_is_assumed=False, kind="level")
    claim = claim.meant(relabelled, "medium")
    return replace(candidate, claim=claim) if want.may_be_of(period) else None


def _is_named(claim: Claim) -> bool:
    """Whether its own words name it, and not only a heading or the sentence before."""
    return bool(claim.meaning.measure and claim.meaning.measure.role != "caption")


def _is_under_its_name(unit: Unit, want: Wanted) -> bool:
    return any(terms_of(heading) in (want.terms, *filter(None, want.descriptions)) for heading in unit.context[-1:])


def _is_plain(unit: Unit, candidate: Candidate, want: Wanted) -> bool:
    said = terms_of(candidate.quote.of(unit.text))
    return not any(covers(said, frozenset([turn])) for turn in _TURNS - want.terms)


def _only_period(unit: Unit, candidate: Candidate) -> Period | None:
    if not _is_undated(unit, candidate):
        return None
    periods = {period for piece in unit.pieces for _, period in find_periods(unit.text, piece.span, unit.notation)}
    return periods.pop() if len(periods) == 1 else None


def _is_undated(unit: Unit, candidate: Candidate) -> bool:
    """A sentence that speaks of a time, and still left its number without a period, did so for a reason."""
    return not unit.rows and not find_times(fold(unit.text, candidate.quote).text, unit.notation)
