"""The gate for statements, which are facts that are a sentence rather than a number.

A role points at a statement by quoting it. What is stored is the source's whole sentence, never the role's own
words, so no paraphrase can lose a "not" or change a figure.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence

import msgspec
import xxhash

from swarm.state.document import Span, Unit
from swarm.state.facts import Confidence, Evidence, Pending, Refusal, StatementSighting
from swarm.state.gate import Refused, Site, Writer, pending_at
from swarm.state.label_checks import foreign_number, unsupported
from swarm.state.lang.forms import HAN, has_han
from swarm.state.precompiled import compiled
from swarm.state.text.tokens import normalise

MAX_LENGTH = 1500
_PARTS = compiled(rf"[^\s{HAN}]*[{HAN}]|\S+")  # Between two of these, spacing is free.
_OPENS = compiled(r"(?![A-Za-z0-9])|(?<![A-Za-z0-9])(?<![0-9][.,](?=[0-9]))")
_CLOSES = compiled(r"(?<![A-Za-z0-9])|(?![A-Za-z0-9]|(?<=[0-9])[.,][0-9])")


class Proposal(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True, forbid_unknown_fields=True):
    quote: str
    subject: str = ""
    confidence: Confidence = "medium"
    fields: dict[str, str] = {}


class StatementGate:
    """`sentences` are those that the role was shown, and `allowed` tells those that it may propose.

    `choices` has the role's fields, each with the values that it may take.
    """

    def __init__(
        self,
        unit: Unit,
        sites: Sequence[Site],
        writer: Writer,
        sentences: Sequence[Span],
        allowed: Callable[[Span], bool],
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
        if any(sentence.holds(part) and not self._allowed(part) for part in self._sentences):
            raise Refused(Refusal.VALUE, "A statement must be a whole sentence with no amount in it.")
        text = self._unit.text
        attributes = {name: value for name in self._choices if (value := proposal.fields.get(name, "").strip())}
        context = text[: self._unit.body.start] + sentence.of(text)
        if foreign_number(proposal.subject, context):
            raise Refused(Refusal.LABEL, "The label has a number that the text around it lacks.")
        for name, value in attributes.items():
            if value not in self._choices[name] and (self._choices[name] or not any(_find(value, context))):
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
        text, subject = (
            (proposal.quote[:MAX_LENGTH], proposal.subject[:MAX_LENGTH] or None) if proposal else (None, None)
        )
        return pending_at(self._sites, 0, refused, self._writer, text=text, subject=subject, period=None)

    def locate(self, proposal: Proposal) -> tuple[Span, Span]:
        """The quote and its whole sentence. Where the words occur twice, the subject tells which is meant."""
        text, quote = self._unit.text, proposal.quote.strip()
        found: dict[str, tuple[Span, Span]] = {}
        if self._sentences and len(quote) <= MAX_LENGTH and normalise(quote):
            for span in _find(quote, text[: self._sentences[-1].end], self._sentences[0].start):
                if over := [s for s in self._sentences if s.start < span.end and span.start < s.end]:
                    sentence = Span(over[0].start, over[-1].end)
                    found.setdefault(sentence.of(text), (span, sentence))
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


def _find(words: str, text: str, start: int = 0) -> Iterator[Span]:
    """The words verbatim, but for spacing and the style of quotation marks, and not inside a word or a number.

    Compiling a pattern for each quote would cost more than the rest of the gate.
    """
    words, text = _straightened(words.strip()), _straightened(text)
    parts = _PARTS.findall(words) if has_han(words) else words.split()
    while (start := text.find(parts[0], start)) >= 0:
        end = start + len(words) if text.startswith(words, start) else _end_of(parts, text, start)
        if end and _OPENS.match(text, start) and _CLOSES.match(text, end):
            yield Span(start, end)
            start = end
        else:
            start += 1


def _end_of(parts: Sequence[str], text: str, position: int) -> int | None:
    for part in parts:
        while text[position : position + 1].isspace():
            position += 1
        if not text.startswith(part, position):
            return None
        position += len(part)
    return position


def _straightened(text: str) -> str:
    return text.replace("‘", "'").replace("’", "'").replace("“", '"').replace("”", '"')
