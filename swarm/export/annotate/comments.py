"""Words a result's findings as comments, and chooses the numbers that they stand on."""

from collections import defaultdict
from collections.abc import Iterator, Set

from swarm.config.models import Language
from swarm.export.annotate.messages import Comment, CopyRequest, MarkKind
from swarm.export.page.crop_messages import Rect
from swarm.export.page.crops import boxes_of
from swarm.state.checks import Finding, Severity
from swarm.state.decisions import verdict_of
from swarm.state.document import Document, Span
from swarm.state.facts import Evidence, Place, Unread
from swarm.state.lang.messages import say
from swarm.state.phrases import clip, kind_of, label, names, one_line, phrase
from swarm.state.places import where
from swarm.state.result import Result, SourceInfo

MAX_OTHERS = 10  # Places that one comment lists.
MAX_SIDES = 4  # Of a conflict, that each get the comment.
_MAX_LABEL = 60


class Commentary:
    def __init__(self, result: Result, language: Language, ticked: Set[Place]) -> None:
        self._result, self._ticked = result, ticked
        self._language: Language = language
        self._names = {source.id: source.name for source in result.sources}
        self._facts = {item.place: fact for fact in result.facts if fact.value is not None for item in fact.evidence}
        self._standing = [(n, finding) for n, finding in enumerate(result.findings, 1) if not finding.is_dismissed]

    def request(self, source: SourceInfo, document: Document, kind: str) -> CopyRequest:
        comments = [
            Comment(
                text=text,
                severity=severity,
                tag=tag,
                start=item.start,
                end=item.end,
                page=item.page,
                boxes=boxes_of(Span(item.start, item.end), document),
                sheet=item.sheet,
                cell=item.cell,
            )
            for item, text, severity, tag in self._comments(source.id)
        ]
        return CopyRequest(
            format=kind,
            comments=comments,
            at=f"{source.accessed[:19]}Z",
            outdated=self._say("comment outdated"),
            text=document.text if kind == "office.word" else "",
            marks=self._marks(source, document, {comment.start for comment in comments}),
            legend={
                mark: names("marks", self._language)[mark] for mark in ("agreed", "unchecked", "disputed", "ticked")
            },
        )

    def _comments(self, source: str) -> Iterator[tuple[Evidence, str, Severity, str]]:
        for number, finding in self._standing:
            for item in _anchors(finding, source):
                yield item, self._text(number, finding, item), finding.severity, str(number)
        for row in self._result.tie_out:
            if row.status == "not_found" and row.evidence.source == source and row.evidence.place not in self._ticked:
                yield row.evidence, self._say("comment not found", one_line(row.evidence.text)), "warning", "?"

    def _text(self, number: int, finding: Finding, own: Evidence) -> str:
        others = [item for item in finding.evidence if item.place != own.place]
        lines = [
            self._say("comment title", number, self._say(finding.severity), kind_of(finding, self._language)),
            one_line(finding.message),
            *(self._say("also") + one_line(text) for text in finding.also),
        ]
        if finding.mend and finding.culprit:
            lines.append(self._say("comment mend", one_line(finding.culprit.text), finding.mend))
        if others:
            lines += [self._say("comment others"), *(f"• {self._place(item, own)}" for item in others[:MAX_OTHERS])]
            lines += [f"• … ({len(others) - MAX_OTHERS:,})"] * (len(others) > MAX_OTHERS)
        if said := finding.review:
            parts = self._say(verdict_of(said) or ""), said.note, said.by and f"({said.by})"
            lines.append(self._say("comment review", one_line(" ".join(filter(None, parts)))))
        return "\n".join(lines)

    def _place(self, item: Evidence, own: Evidence) -> str:
        fact = self._facts[item.place]
        parts = (
            fact.subject and clip(label(fact, self._language), _MAX_LABEL),
            item.source != own.source and f"[{item.source}] {self._names[item.source]}",
            where([item], self._language),
        )
        about = say(self._language, "comma").join(part for part in parts if part)
        return one_line(say(self._language, "labelled", label=item.text, text=about) if about else item.text)

    def _marks(
        self, source: SourceInfo, document: Document, commented: Set[int]
    ) -> dict[int, dict[MarkKind, list[Rect]]]:
        marks: defaultdict[int, defaultdict[MarkKind, list[Rect]]] = defaultdict(lambda: defaultdict(list))
        for item, kind in self._statuses(source) if document.boxes else ():
            if item.page and item.start not in commented and (boxes := boxes_of(Span(item.start, item.end), document)):
                marks[item.page]["ticked" if (source.id, item.start) in self._ticked else kind].append(boxes[-1])
        return {page: dict(kinds) for page, kinds in marks.items()}

    def _statuses(self, source: SourceInfo) -> Iterator[tuple[Evidence | Unread, MarkKind]]:
        """A number that only a dismissed finding disputes has no mark, nor has one that a draft does not use."""
        disputed = {item.place for _, finding in self._standing for item in finding.evidence}
        unmarked = {"disputed", *["unchecked"] * source.against}
        for item in (item for fact in self._result.facts for item in fact.evidence if item.source == source.id):
            if item.status and (item.place in disputed or item.status not in unmarked):
                yield item, item.status
        yield from ((item, "unchecked") for item in self._result.unread if item.source == source.id)

    def _say(self, key: str, *values: object) -> str:
        return phrase(key, self._language).format(*values)


def _anchors(finding: Finding, source: str) -> list[Evidence]:
    """The wrong number wherever it is printed. If none is blamed, each side of a conflict, or else the total."""
    own = [item for item in finding.evidence if item.source == source]
    chosen = finding.culprit or (None if finding.kind == "conflict" else finding.stated)
    if chosen is None:
        return own[:MAX_SIDES] if finding.kind == "conflict" else own[-1:]
    copies = {(item.quote, item.cell or item.page): item for item in reversed(own) if _is_copy(item, chosen)}
    copies |= {(chosen.quote, chosen.cell or chosen.page): chosen} if chosen.source == source else {}
    return sorted(copies.values(), key=lambda item: item.start) or own[-1:]


def _is_copy(item: Evidence, of: Evidence) -> bool:
    return (item.text, item.quote) == (of.text, of.quote)
