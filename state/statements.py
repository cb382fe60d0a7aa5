"""The gate for statements: facts that are a sentence rather than a number.

A role points at a statement by quoting it. What is stored is the source's whole sentence, never the role's own
words, so no paraphrase can lose a "not" or change a figure.
"""

import re
from collections.abc import Mapping, Sequence

import msgspec
import xxhash

from swarm.state.document import Span, Unit
from swarm.state.facts import Confidence, Evidence, Pending, Refusal, StatementSighting
from swarm.state.folding import HAN
from swarm.state.gate import Refused, Site, Writer, pending_at
from swarm.state.labelling import foreign_number, unsupported
from swarm.state.labels import normalise

LONGEST = 1500
_SPACES = re.compile(rf"\s+|(?<=[{HAN}])(?=\S)")
_QUOTE_MARKS = {mark: f"[{marks}]" for marks in ("'‘’", '"“”') for mark in marks}


class Proposal(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True, forbid_unknown_fields=True):
    quote: str
    subject: str = ""
    confidence: Confidence = "medium"
    fields: dict[str, str] = {}


class StatementGate:
    """`sentences` are those that the role was shown, and `allowed` those that it may propose.

    `choices` has the role's fields, each with the values that it may take.
    """

    def __init__(
        self,
        unit: Unit,
        sites: Sequence[Site],
        writer: Writer,
        sentences: Sequence[Span],
        allowed: Sequence[Span],
        choices: Mapping[str, Sequence[str]],
    ) -> None:
        self._unit = unit
        self._sites = sites
        self._writer = writer
        self._sentences = sentences
        self._allowed = allowed
        self._choices = choices

    def admit(self, proposal: Proposal, objection: str | None = None) -> list[StatementSighting]:
        """Raises Refused."""
        if unknown := proposal.fields.keys() - self._choices.keys():
            raise Refused(Refusal.SCHEMA, f"The role has no field {min(unknown)[:40]!r}.")
        span, sentence = self.locate(proposal)
        if any(sentence.holds(part) and part not in self._allowed for part in self._sentences):
            raise Refused(Refusal.VALUE, "A statement must be a whole sentence with no amount in it.")
        text = self._unit.text
        attributes = {name: value for name in self._choices if (value := proposal.fields.get(name, "").strip())}
        context = text[: self._unit.body.start] + sentence.of(text)
        if foreign_number(proposal.subject, context):
            raise Refused(Refusal.LABEL, "The label has a number that the text around it lacks.")
        for name, value in attributes.items():
            if value not in self._choices[name] and (self._choices[name] or not _pattern(value).search(context)):
                allowed = "one of its choices" if self._choices[name] else "words of the sentence"
                raise Refused(Refusal.LABEL, f"The field {name} must be {allowed}.")
        if objection:
            raise Refused(Refusal.VERIFIER, objection)
        statement = " ".join(sentence.of(text).split())
        identity = (normalise(statement), *((self._writer.role, attributes) if self._choices else ()))
        return [
            StatementSighting(
                fact=xxhash.xxh3_128_hexdigest(msgspec.json.encode(identity)),
                statement=statement,
                # The sentence holds without a subject in the role's own words.
                subject=None if unsupported(proposal.subject, context) else proposal.subject,
                confidence=proposal.confidence,
                attributes=attributes,
                evidence=self._evidence(span, sentence, site),
            )
            for site in self._sites
        ]

    def hold(self, proposal: Proposal | None, refused: Refused) -> list[Pending]:
        text, subject = (proposal.quote[:LONGEST], proposal.subject[:LONGEST] or None) if proposal else (None, None)
        return pending_at(self._sites, 0, refused, self._writer, text=text, subject=subject, period=None)

    def locate(self, proposal: Proposal) -> tuple[Span, Span]:
        """The quote and its whole sentence. Where the words occur twice, the subject tells which is meant."""
        text, quote = self._unit.text, proposal.quote.strip()
        found: dict[str, tuple[Span, Span]] = {}
        if self._sentences and len(quote) <= LONGEST and normalise(quote):
            for match in _pattern(quote).finditer(text, self._sentences[0].start, self._sentences[-1].end):
                if over := [s for s in self._sentences if s.start < match.end() and match.start() < s.end]:
                    sentence = Span(over[0].start, over[-1].end)
                    found.setdefault(sentence.of(text), (Span(*match.span()), sentence))
        if len(found) > 1 and proposal.subject:
            found = {words: at for words, at in found.items() if not unsupported(proposal.subject, words)} or found
        if len(found) != 1:
            raise Refused(Refusal.SPAN, f"The quote stands in {'several sentences' if found else 'no sentence'}.")
        return next(iter(found.values()))

    def _evidence(self, span: Span, sentence: Span, site: Site) -> Evidence:
        start = site.placement.starts[-1] + span.start - self._unit.body.start
        return Evidence(
            source=site.source,
            start=start,
            end=start + span.end - span.start,
            text=span.of(self._unit.text),
            quote=sentence.of(self._unit.text),
            context=(),
            **site.document.position(start),
            by=self._writer.role,
            job=self._writer.job,
            at=self._writer.at,
            model=self._writer.model,
        )


def _pattern(words: str) -> re.Pattern[str]:
    """The words verbatim, but for spacing and the style of quotation marks, and not inside a word or a number."""
    parts = ("".join(_QUOTE_MARKS.get(c) or re.escape(c) for c in part) for part in _SPACES.split(words) if part)
    before = r"(?<![A-Za-z0-9])(?<![0-9][.,](?=[0-9]))" if words[0].isascii() and words[0].isalnum() else ""
    after = r"(?![A-Za-z0-9]|(?<=[0-9])[.,][0-9])" if words[-1].isascii() and words[-1].isalnum() else ""
    return re.compile(before + r"\s*".join(parts) + after)
