"""The model-written summary: an outline, each section, and then at once a style pass and a rewrite of what failed.

`SummaryWriter.due` starts over each time, and gets as far as the answers so far allow. A step is asked at most
TRIES times, so a report takes at most (MAX_SECTIONS + 3) * TRIES asks.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property, partial
from typing import TypeVar

import msgspec

from swarm.roles.models.prompts import Ask
from swarm.roles.summarizer import summarize
from swarm.roles.summarizer.prompt_facts import line, offered, size_of, undisputed
from swarm.roles.summarizer.prose_checks import MAX_CHARACTERS, Checker
from swarm.roles.summarizer.replies import (
    MAX_FACTS,
    MAX_SECTIONS,
    MAX_SENTENCES,
    Corrections,
    Draft,
    Edits,
    Outline,
    Sentence,
    Topic,
    bounded,
)
from swarm.roles.summarizer.report import CheckedSentence, Prose
from swarm.state.calls import Fault
from swarm.state.phrases import one_line
from swarm.state.work import Report, SummarizeInput

T = TypeVar("T", bound=msgspec.Struct)
TRIES = 3
SENTENCE_TOKENS = 110  # With its JSON, and room for a tokenizer that is poor at digits or Chinese.
FRAME_TOKENS = 40
_SHARES = {"outline": 0.1, "section": 0.4, "style": 0.3, "rewrite": 0.2}  # Of the output cap.


class SummaryLimits(msgspec.Struct, frozen=True):
    input_bytes: int  # The most that the fact lines of one request may take.
    output_tokens: int  # For all the calls together. Asking again after a fault comes on top.


class _Line(msgspec.Struct):
    section: int
    sentence: Sentence
    verdict: CheckedSentence | str = ""  # Or why it failed.


class SummaryWriter:
    """Keeps what is worked out from all the facts, which is the same at every step."""

    def __init__(self, job: SummarizeInput, room: SummaryLimits) -> None:
        self.job, self.room = job, room
        self.facts = offered(job, room.input_bytes)
        several = len({fact.entity for fact in self.facts.values()} - {None}) > 1
        self.lines = {name: line(name, fact, job.language, names_entity=several) for name, fact in self.facts.items()}

    def due(self, answers: Mapping[str, bytes | Fault]) -> dict[str, Ask] | Prose | None:
        """The asks that are due, by key, or else the prose if there is any.

        `answers` has the JSON or the fault of earlier asks.
        """
        author = _Author(self, answers)
        topics = author.outline()
        lines = author.draft(topics)
        if lines and not author.due:
            author.check(self._checker, topics, lines, author.style(lines))
            if not author.due and (prose := author.prose(self._checker, topics, lines)).sections:
                return prose
        return author.due or None

    def report(self, job: SummarizeInput, prose: Prose | None) -> Report:
        """`job` has the same facts, and the usage and gaps as they are by now."""
        return summarize(job, prose) if prose else msgspec.structs.replace(summarize(job), unwritten=bool(self.facts))

    @cached_property
    def _checker(self) -> Checker:
        return Checker(undisputed(self.job.result), self.job.language)


def expected(job: SummarizeInput, room: SummaryLimits) -> list[Ask]:
    """The asks of a run in which nothing fails, with a fact's line standing in for a sentence."""
    author = _Author(SummaryWriter(job, room), {})
    if not (names := list(author.facts)):
        return []
    count = author.most_sections(names)
    groups = [names[n::count][:MAX_FACTS] for n in range(count)]
    asks = [author.ask_section("", count, group) for group in groups]
    sentences = [author.lines[name] for group in groups for name in group[: author.most_sentences(count, group)]]
    texts = {f"T{n}": text for n, text in enumerate(sentences, 1)}
    return [author.ask_outline(names), *asks, author.ask_style(texts, list(texts))]


class _Author:
    def __init__(self, writing: SummaryWriter, answers: Mapping[str, bytes | Fault]) -> None:
        job = writing.job
        self._job, self._room, self._answers, self.facts = job, writing.room, answers, writing.facts
        self.lines = writing.lines
        self.due: dict[str, Ask] = {}
        self._lossy = False

    def outline(self) -> list[Topic]:
        reply, names = self._answer("outline", list(self.facts), self.ask_outline, Outline)
        topics: dict[tuple[str, ...], str] = {}
        for topic in reply.sections if reply else ():
            if chosen := tuple(name for name in names if name in topic.facts)[:MAX_FACTS]:
                topics.setdefault(chosen, one_line(topic.heading)[:MAX_CHARACTERS])
        return [Topic(heading, chosen) for chosen, heading in topics.items()][: self.most_sections(names)]

    def draft(self, topics: Sequence[Topic]) -> dict[str, _Line]:
        lines: list[_Line] = []
        for n, topic in enumerate(topics):
            ask = partial(self.ask_section, topic.heading, len(topics))
            reply, _ = self._answer(f"section-{n + 1}", topic.facts, ask, Draft)
            written = [sentence for sentence in (reply.sentences if reply else ()) if sentence.text.strip()]
            lines += [_Line(n, sentence) for sentence in dict.fromkeys(written)][:MAX_FACTS]
        return {f"T{n}": item for n, item in enumerate(lines, 1)}

    def style(self, lines: Mapping[str, _Line]) -> dict[str, str]:
        texts = {name: _clipped(item.sentence.text) for name, item in lines.items()}
        fitting = self._fitting(list(texts), "style", lambda names: [texts[name] for name in names])
        reply, names = self._answer("style", fitting, partial(self.ask_style, texts), Edits)
        return {edit.id: edit.text for edit in (reply.sentences if reply else ()) if edit.id in names}

    def check(
        self, checker: Checker, topics: Sequence[Topic], lines: Mapping[str, _Line], edits: Mapping[str, str]
    ) -> None:
        def judge(sentence: Sentence, given: Sequence[str]) -> CheckedSentence | str:
            return checker.sentence(sentence, {name: self.facts[name] for name in given})

        for item in lines.values():
            item.verdict = judge(item.sentence, topics[item.section].facts)

        def facts(names: Sequence[str]) -> list[str]:
            given = {fact for name in names for fact in topics[lines[name].section].facts}
            return [fact for fact in self.facts if fact in given]

        def complaints(names: Sequence[str]) -> list[str]:
            return [f"{name} | {_clipped(lines[name].sentence.text)} | {lines[name].verdict}" for name in names]

        def ask(names: Sequence[str]) -> Ask:
            return self._ask("rewrite", Corrections, len(names), facts(names), sentences=complaints(names))

        failed = [name for name, item in lines.items() if isinstance(item.verdict, str)]
        reply, names = self._answer("rewrite", self._fitting(failed, "rewrite", complaints), ask, Corrections)
        for name, fix in {fix.id: fix for fix in (reply.sentences if reply else ()) if fix.id in names}.items():
            lines[name].verdict = judge(Sentence(fix.facts, fix.text, fix.formula), facts(names))
        for name, text in edits.items():
            edited = judge(msgspec.structs.replace(lines[name].sentence, text=text), topics[lines[name].section].facts)
            if not isinstance(edited, str):  # An edit that fails costs nothing.
                lines[name].verdict = edited

    def prose(self, checker: Checker, topics: Sequence[Topic], lines: Mapping[str, _Line]) -> Prose:
        kept: dict[int, list[CheckedSentence]] = {}
        said: set[str] = set()
        for item in lines.values():
            if isinstance(item.verdict, CheckedSentence) and item.verdict.text not in said:
                said.add(item.verdict.text)
                kept.setdefault(item.section, []).append(item.verdict)
        return Prose(
            sections=[(checker.heading(topics[n].heading, passages), passages) for n, passages in kept.items()],
            dropped=len(lines) - len(said),
            unwritten=len(topics) - len({item.section for item in lines.values()}),
            lossy=self._lossy,
        )

    def most_sections(self, names: Sequence[str]) -> int:
        affordable = self._share("section") // (FRAME_TOKENS + 3 * SENTENCE_TOKENS)
        return min(len(names), max(2, min(MAX_SECTIONS, affordable, len(names) // 3)))

    def most_sentences(self, sections: int, names: Sequence[str]) -> int:
        affordable = (self._share("section") // sections - FRAME_TOKENS) // SENTENCE_TOKENS
        return max(1, min(MAX_SENTENCES, len(names), affordable))

    def ask_outline(self, names: Sequence[str]) -> Ask:
        most = self.most_sections(names)
        return self._ask("outline", Outline, most, names, least=min(2, most), most=most, most_facts=MAX_FACTS)

    def ask_section(self, heading: str, sections: int, names: Sequence[str]) -> Ask:
        most = self.most_sentences(sections, names)
        return self._ask("section", Draft, most, names, among=sections, heading=heading, most=most)

    def ask_style(self, texts: Mapping[str, str], names: Sequence[str]) -> Ask:
        sentences = [f"{name} | {texts[name]}" for name in names]
        return self._ask("style", Edits, len(names), (), sentences=sentences)

    def _ask(
        self,
        prompt: str,
        reply: type[msgspec.Struct],
        items: int,
        facts: Sequence[str],
        among: int = 1,
        **variables: object,
    ) -> Ask:
        """The cap has room for one item more, since a model that runs over its count would lose the whole reply."""
        return Ask(
            prompt=prompt,
            language=self._job.language,
            variables={
                "facts": [self.lines[name] for name in facts],
                "question": self._job.result.question,
                **variables,
            },
            reply=reply,
            wire=bounded(reply),
            max_output_tokens=max(1, min(self._share(prompt) // among, FRAME_TOKENS + (items + 1) * SENTENCE_TOKENS)),
        )

    def _answer(
        self, step: str, items: Sequence[str], ask: Callable[[Sequence[str]], Ask], kind: type[T]
    ) -> tuple[T | None, Sequence[str]]:
        """The reply, and the items that it was asked about. None if the step failed, or if it is now due."""
        for attempt in range(TRIES):
            if not items:
                break
            self._lossy |= attempt > 0
            key = f"{step}-shed-{attempt}" if attempt else step
            if (answer := self._answers.get(key)) is None:
                self.due[key] = ask(items)
            elif isinstance(answer, bytes):
                try:
                    return msgspec.json.decode(answer, type=kind), items
                except (msgspec.DecodeError, UnicodeError):
                    break
            if answer not in (Fault.OVERFLOW, Fault.TRUNCATED):
                break
            items = items[: len(items) // 2]
        return None, items

    def _fitting(self, names: list[str], step: str, shown: Callable[[Sequence[str]], Iterable[str]]) -> list[str]:
        """The first sentences that fit in a request and whose new wording fits in its reply."""
        names = names[: max(1, self._share(step) // (SENTENCE_TOKENS * 2 // 3))]
        while len(names) > 1 and size_of(shown(names)) > self._room.input_bytes:
            names.pop()
        return names

    def _share(self, step: str) -> int:
        return int(self._room.output_tokens * _SHARES[step])


def _clipped(text: str) -> str:
    return one_line(text)[:MAX_CHARACTERS]
