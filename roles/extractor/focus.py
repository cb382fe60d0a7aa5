"""A second look at a unit, for required fields that the first labels did not fill."""

from collections import Counter

from msgspec.structs import replace

from swarm.roles.extractor import prose_words as words
from swarm.roles.extractor.marking import gaps_around
from swarm.state.document import Span, Unit
from swarm.state.facts import Candidate
from swarm.state.fields import RATIO_UNITS, Wanted, rank_claim, wanted
from swarm.state.task import Field
from swarm.state.text.folding import listed
from swarm.state.text.labels import covers, terms_of
from swarm.state.text.times import find_periods

_WEIGHTLESS = terms_of(" ".join(sorted(words.VAGUE - words.CHANGE_NOUNS - {"change", "cost", "costs", "rate"})))
# With one of these in its sentence, a number without a subject is likely a change, a part or a plan.
_TURNING_WORDS = listed("cost including excluding per not higher lower adjusted 其中 下降 减少 增加 预计 成本")
_TURNS = frozenset().union(*map(terms_of, words.MOVES | words.FORECASTS | words.CONDITIONS | _TURNING_WORDS)) - {"to"}


def focused(unit: Unit, candidates: list[Candidate], fields: tuple[Field, ...]) -> list[Candidate]:
    """For each field the one number that plainly states it, relabelled. Where several might, none."""
    chosen: dict[Span, Candidate] = {}
    unlabelled = Counter((c.quote, c.claim.unit) for c in candidates if not c.claim.subject)
    unrivalled = [c for c in candidates if c.claim.subject or unlabelled[c.quote, c.claim.unit] == 1]
    context = unit.text[: unit.body.start]
    for want in map(wanted, fields):
        if any(rank_claim(want, candidate.claim) for candidate in candidates):
            continue
        says = {quote: want.is_said_in(context + quote.of(unit.text)) for quote in {c.quote for c in candidates}}
        found = [new for c in unrivalled if says[c.quote] and (new := _relabelled(unit, c, want))]
        if len({(c.claim.value, c.claim.value_to, c.claim.unit) for c in found}) == 1:
            chosen.setdefault(found[0].span, found[0])
    return [chosen[span] for span in sorted(chosen)]


def _relabelled(unit: Unit, candidate: Candidate, want: Wanted) -> Candidate | None:
    claim = candidate.claim
    if claim.subject:
        # The field may say more than the first label did, but nothing else: cost of sales never becomes sales.
        allowed = want.terms.union(_WEIGHTLESS, *want.descriptions)
        if not covers(allowed, terms_of(claim.subject)):
            return None
        if claim.confidence == "low" and terms_of(claim.subject) >= want.terms and not _is_plain(unit, candidate, want):
            return None
    elif not _is_plain(unit, candidate, want) or (claim.unit in RATIO_UNITS and want.unit is None):
        return None
    if any(term.isdigit() and term not in unit.text for term in want.terms):
        return None
    period = claim.period or _only_period(unit, candidate)
    claim = replace(claim, subject=want.subject, period=period, confidence="medium")
    return replace(candidate, claim=claim) if rank_claim(want, claim) else None


def _is_plain(unit: Unit, candidate: Candidate, want: Wanted) -> bool:
    said = terms_of(candidate.quote.of(unit.text))
    return not any(covers(said, frozenset([turn])) for turn in _TURNS - want.terms)


def _only_period(unit: Unit, candidate: Candidate) -> str | None:
    if not _is_undated(unit, candidate):
        return None
    periods = {period for piece in unit.pieces for _, period in find_periods(unit.text, piece.span)}
    return periods.pop() if len(periods) == 1 else None


def _is_undated(unit: Unit, candidate: Candidate) -> bool:
    """A sentence that speaks of a time, and still left its number without a period, did so for a reason."""
    return not unit.rows and not gaps_around(unit.text, candidate.quote, [])[0].times
