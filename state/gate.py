"""The gate: validates each candidate before it enters the fact store.

The gate trusts no role. It reads each number again from the stored source, so a candidate can choose a span and
a label but never a value.
"""

import unicodedata
from collections.abc import Callable, Iterable, Mapping, Sequence
from decimal import Decimal
from functools import cached_property, partial
from itertools import product
from operator import attrgetter

import msgspec

from swarm.state.amounts import amounts_in
from swarm.state.document import Document, Placement, Span, Unit
from swarm.state.facts import Candidate, Claim, Context, Evidence, Pending, Refusal, Sighting, Unread
from swarm.state.fingerprint import fingerprint
from swarm.state.meaning import meaning_of
from swarm.state.precompiled import compiled
from swarm.state.text.quantities import Quantity, read_figures, scale_of, scan, unit_of
from swarm.state.text.times import supports

PROPOSERS = frozenset({"extractor"})
QUOTE_REACH = 400  # Characters kept on each side of a number, or a wide table's quotes would grow quadratically.
_READ = attrgetter("value", "value_to", "step", "bound", "unit")
_DIGITS = compiled(r"\d+")


class Site(msgspec.Struct, frozen=True):
    """One place at which a unit stands."""

    source: str
    document: Document
    placement: Placement


class Writer(msgspec.Struct, frozen=True):
    role: str
    job: str
    at: str
    model: str | None = None


class Refused(Exception):
    def __init__(self, reason: Refusal, message: str) -> None:
        self.reason = reason
        self.message = message


class Gate:
    """Judges one writer's candidates for one unit, at every site of that unit.

    `admitted` has what the gate has already read in this unit, so that a new label needs no second reading.
    """

    def __init__(
        self, unit: Unit, sites: Sequence[Site], writer: Writer, admitted: Mapping[Span, Sighting] | None = None
    ) -> None:
        self._admitted = admitted or {}
        self._unit = unit
        self._sites = sites
        self._writer = writer
        self._scanned: dict[Span, dict[Span, Quantity]] = {}
        self._contexts: dict[tuple[object, ...], tuple[Context, ...]] = {}

    def decode(self, proposals: Iterable[msgspec.Raw]) -> tuple[list[Candidate], list[Pending]]:
        """The first check, the schema. It comes apart from the rest because the verifier reads what passes."""
        candidates, pending = [], []
        for proposal in proposals:
            try:
                candidates.append(msgspec.json.decode(proposal, type=Candidate))
            except (msgspec.DecodeError, UnicodeError) as error:
                pending += self._hold(None, Refused(Refusal.SCHEMA, f"Not a candidate: {error}"))
        return candidates, pending

    def admit(
        self,
        candidates: Sequence[Candidate],
        objections: Mapping[int, str],
        misfit: Callable[[Candidate], str | None] | None = None,
    ) -> tuple[dict[int, list[Sighting]], list[Pending]]:
        """The sightings of each candidate that passes, by its index, and the others with their reasons.

        `misfit` holds the further rules for a model's labels.
        """
        admitted: dict[int, list[Sighting]] = {}
        pending: list[Pending] = []
        taken: set[Span] = set()
        for index, candidate in enumerate(candidates):
            try:
                if self._writer.role not in PROPOSERS:
                    raise Refused(Refusal.ROLE, f"The role {self._writer.role!r} may not propose facts.")
                if candidate.span in taken:
                    raise Refused(Refusal.SPAN, "This span already has a fact.")
                evidence = [self._evidence(candidate, site) for site in self._sites]
                claim = _with_its_meaning(self._reread(candidate))
                self._check_label(claim)
                if misfit and (reason := misfit(candidate)):
                    raise Refused(Refusal.LABEL, reason)
                if index in objections:
                    raise Refused(Refusal.VERIFIER, objections[index])
            except Refused as refused:
                pending += self._hold(candidate, refused)
                continue
            taken.add(candidate.span)
            admitted[index] = [
                Sighting(
                    fact=fingerprint(claim, found.place),
                    claim=self._located(claim, site),
                    evidence=found,
                    unit=site.placement.unit,
                    cell=candidate.cell,
                )
                for site, found in zip(self._sites, evidence, strict=True)
            ]
        return admitted, pending

    def unread(self, admitted: Iterable[Span]) -> tuple[Unread, ...]:
        """The unit's amounts that lie at none of these spans, at every site."""
        left = amounts_in(self._unit, set(admitted))
        found = []
        for site, span in product(self._sites, left):
            at, document = self._locate(span, site), site.document
            text, heading = at.of(document.text), document.heading_at(at.start)
            found.append(
                Unread(
                    source=site.source,
                    start=at.start,
                    end=at.end,
                    text=text,
                    heading=heading,
                    **document.position(at.start),
                )
            )
        return tuple(found)

    def _located(self, claim: Claim, site: Site) -> Claim:
        meaning = claim.meaning.located(partial(site.placement.locate, self._unit))
        return msgspec.structs.replace(claim, meaning=meaning)

    def _evidence(self, candidate: Candidate, site: Site) -> Evidence:
        text = site.document.text
        if not (self._unit.body.holds(candidate.quote) and candidate.quote.holds(candidate.span)):
            raise Refused(Refusal.SPAN, "The number must lie in its quote, and the quote in the unit's body.")
        span, quote = self._locate(candidate.span, site), self._locate(candidate.quote, site)
        if span.of(text) != candidate.text:
            raise Refused(Refusal.SPAN, f"The source has {span.of(text)[:80]!r} there.")
        if (lenders := (candidate.scale_from, candidate.unit_from, site.source, site.placement)) not in self._contexts:
            lent_at = [self._locate(lent, site) for lent in dict.fromkeys(lenders[:2]) if lent is not None]
            self._contexts[lenders] = tuple(Context(start=at.start, end=at.end, text=at.of(text)) for at in lent_at)
        return Evidence(
            source=site.source,
            start=span.start,
            end=span.end,
            text=candidate.text,
            quote=_around(span, quote, text),
            context=self._contexts[lenders],
            **site.document.position(span.start),
            by=self._writer.role,
            job=self._writer.job,
            at=self._writer.at,
            model=self._writer.model,
        )

    def _locate(self, span: Span, site: Site) -> Span:
        if (found := site.placement.locate(self._unit, span)) is None:
            raise Refused(Refusal.SPAN, "A span lies outside the unit.")
        return found

    def _reread(self, candidate: Candidate) -> Claim:
        """The claim with the parser's own numbers in it, provided that they are what the candidate says."""
        claim, text, notation = candidate.claim, self._unit.text, self._unit.notation
        if (old := self._admitted.get(candidate.span)) and not (old.cell or old.evidence.context):
            is_plain = not (candidate.cell or candidate.scale_from or candidate.unit_from)
            if is_plain and repr(_READ(claim)) == repr(_READ(old.claim)):  # Also 1.0 differs from 1.
                return claim
        if (printed := self._printed(candidate)) is None:
            raise Refused(Refusal.VALUE, f"{candidate.text[:80]!r} is not a whole quantity.")
        scale, unit = Decimal(1), printed.unit
        if candidate.scale_from is not None:
            if printed.scaled or (lent := scale_of(candidate.scale_from.of(text), notation)) is None:
                raise Refused(Refusal.VALUE, "The context lends this number no scale.")
            scale = lent
        if candidate.unit_from is not None and (unit or not (unit := unit_of(candidate.unit_from.of(text), notation))):
            raise Refused(Refusal.VALUE, "The context lends this number no unit.")
        read = msgspec.structs.replace(
            claim,
            value=printed.value * scale,
            value_to=None if printed.value_to is None else printed.value_to * scale,
            step=printed.step * scale,
            bound=printed.bound,
            unit=unit,
        )
        finite = claim.value.is_finite() and claim.step.is_finite() and (claim.value_to or claim.value).is_finite()
        if not finite or read != claim:
            raise Refused(Refusal.VALUE, f"The source reads {_shown(read)}, not {_shown(claim)}.")
        return read

    def _printed(self, candidate: Candidate) -> Quantity | None:
        """Parse the whole passage or cell, so that no span can cut "200" out of "1,200 million"."""
        unit, within = self._unit, self._unit.body
        if unit.rows or candidate.cell:
            row, cell = candidate.cell or (-1, -1)
            if not (0 <= row < len(unit.rows) and 0 <= cell < len(unit.rows[row].cells)):
                return None
            within = unit.rows[row].cells[cell].span
            if figures := read_figures(unit.text, unit.rows[row].cells[cell], unit.notation):
                return next((figure for figure in figures if figure.span == candidate.span), None)
        if within not in self._scanned:
            self._scanned[within] = {found.span: found for found in scan(unit.text, within, unit.notation)}
        return self._scanned[within].get(candidate.span)

    def _check_label(self, claim: Claim) -> None:
        for label in filter(None, (claim.entity, claim.subject, claim.basis)):
            if _DIGITS.search(label) and (invented := _numbers(label) - self._context_numbers):
                raise Refused(Refusal.LABEL, f"The label has the number {min(invented)}, which its context lacks.")
        period = claim.meaning.period
        if claim.period is not None and not (period and supports(self._unit.text, period, self._unit.notation)):
            raise Refused(Refusal.LABEL, f"The period {claim.period!r} does not come from the context.")

    @cached_property
    def _context_numbers(self) -> set[str]:
        return _numbers(self._unit.text)

    def _hold(self, candidate: Candidate | None, refused: Refused) -> list[Pending]:
        if candidate is None:
            return pending_at(self._sites, 0, refused, self._writer, text=None, subject=None, period=None)
        body, claim = self._unit.body, candidate.claim
        offset = candidate.span.start - body.start if body.holds(candidate.span) else 0
        return pending_at(
            self._sites, offset, refused, self._writer, text=candidate.text, subject=claim.subject, period=claim.period
        )


def _with_its_meaning(claim: Claim) -> Claim:
    """A worker may have changed a claim's labels and left its meaning as it was. Then the labels count."""
    worded = claim.meant(claim.meaning)
    if worded == claim:
        return claim
    return msgspec.structs.replace(claim, meaning=meaning_of(claim.subject, claim.period, claim.basis, claim.entity))


def pending_at(
    sites: Sequence[Site],
    offset: int,
    refused: Refused,
    writer: Writer,
    *,
    text: str | None,
    subject: str | None,
    period: str | None,
) -> list[Pending]:
    """`offset` counts from the start of the unit's body."""
    return [
        Pending(
            reason=refused.reason,
            message=refused.message,
            source=site.source,
            start=site.placement.starts[-1] + offset,
            page=site.document.page_at(site.placement.starts[-1] + offset),
            text=text,
            subject=subject,
            period=period,
            by=writer.role,
            job=writer.job,
            model=writer.model,
        )
        for site in sites
    ]


def _numbers(text: str) -> set[str]:
    return {unicodedata.normalize("NFKC", digits) for digits in _DIGITS.findall(text)}


def _shown(claim: Claim) -> str:
    parts = (claim.bound, claim.value, claim.value_to and f"to {claim.value_to}", claim.unit, f"(step {claim.step})")
    return " ".join(str(part) for part in parts if part is not None)


def _around(span: Span, quote: Span, text: str) -> str:
    """The quote, shortened if need be at a place where no number is cut in two."""
    start, end = max(quote.start, span.start - QUOTE_REACH), min(quote.end, span.end + QUOTE_REACH)
    while quote.start < start < span.start and text[start - 1] in "0123456789,.":
        start += 1
    while span.end < end < quote.end and text[end] in "0123456789,.":
        end -= 1
    return text[start:end]
