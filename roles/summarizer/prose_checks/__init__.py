"""Checks each sentence of a model's summary against the facts that it cites.

Every number in a sentence must be explained: as a figure that a cited fact or a formula gives, as a cited fact's
period, or as part of its label. Each figure must then stand with its own subject, owner, period and basis. Whatever
cannot be shown to hold fails, since a true sentence that is dropped costs less than a false one that is printed.
"""

import re
import unicodedata
from collections.abc import Mapping, Sequence

from swarm.config.models import Language
from swarm.roles.extractor.sentence_labels import bases_in
from swarm.roles.summarizer.prompt_facts import figure as printed
from swarm.roles.summarizer.prompt_facts import spoken
from swarm.roles.summarizer.prose_checks import words
from swarm.roles.summarizer.prose_checks.directions import check_directions
from swarm.roles.summarizer.prose_checks.figures import change_of, states_derived, states_fact
from swarm.roles.summarizer.prose_checks.formulas import Derived, derive
from swarm.roles.summarizer.prose_checks.parser import ParsedSentence, Unsupported
from swarm.roles.summarizer.prose_checks.subjects import Subjects, name_of, terms
from swarm.roles.summarizer.prose_checks.times import names
from swarm.roles.summarizer.prose_checks.vocabulary import foreign_word
from swarm.roles.summarizer.replies import Sentence
from swarm.roles.summarizer.report import CheckedSentence
from swarm.state.document import Span
from swarm.state.facts import Fact
from swarm.state.phrases import one_line, phrase
from swarm.state.precompiled import compiled
from swarm.state.text.normal_form import blanked, fold
from swarm.state.text.quantities import Quantity
from swarm.state.text.tokens import tokens

MAX_CHARACTERS = 500
MAX_HEADING = 80
MAX_FORMULAS = 3
_OWN_IDS = compiled(r" ?[\[(（【]F[0-9]{1,3}(?:[,，、] ?F[0-9]{1,3})*[\])）】]")


class Checker:
    def __init__(self, known: Sequence[Fact], language: Language) -> None:
        """`known` has the facts that a sentence could be taken to be about, whether it cites them or not."""
        self._language: Language = language
        self._subjects = {name_of(fact) for fact in known if fact.value is not None}
        self._entities = sorted({fact.entity for fact in known if fact.entity})

    def sentence(self, sentence: Sentence, given: Mapping[str, Fact]) -> CheckedSentence | str:
        """The sentence with the facts that it rests on, or why it fails."""
        if not sentence.facts or not set(sentence.facts) <= given.keys():
            return "it must cite one or more facts, and only from: " + ", ".join(given)
        derived: list[Derived] = []
        hint = "copy a cited fact's figure with its unit and sign, or give a formula"
        for formula in filter(str.strip, re.split("[;；]", sentence.formula[:MAX_CHARACTERS])[:MAX_FORMULAS]):
            try:
                derived += derive(formula, given)
            except Unsupported as error:  # It matters only if a figure needs it.
                hint = str(error)
        cited = [*(given[name] for name in sentence.facts), *(fact for item in derived for fact in item.facts)]
        try:
            text = _cleaned(sentence.text)
            text += "" if text.endswith((*".!?。！？", '."', ".”", "。”")) else phrase("full stop", self._language)
            return self._passage(text, list({fact.id: fact for fact in cited}.values()), derived, hint)
        except Unsupported as error:
            return str(error)

    def heading(self, text: str, passages: Sequence[CheckedSentence]) -> str:
        """The model's own if it holds, or else the subject of the section's first fact."""
        facts = list({fact.id: fact for passage in passages for fact in passage.facts}.values())
        try:
            if len(text := _cleaned(text)) <= MAX_HEADING:
                reading = _read(text, facts)
                check_directions(reading, Subjects(reading, facts, self._subjects), facts, {}, ())
                if not (
                    reading.figures
                    or words.NEGATION.search(reading.bare)
                    or foreign_word(reading, facts, is_heading=True)
                ):
                    return text
        except Unsupported:
            pass
        subject = next((fact.subject for fact in facts if fact.subject and fact.value is not None), None)
        return subject[:1].upper() + subject[1:] if subject else phrase("statements", self._language)

    def _passage(self, text: str, cited: list[Fact], derived: list[Derived], hint: str) -> CheckedSentence:
        subjects = Subjects(ParsedSentence(text, cited), cited, self._subjects)
        # A citation that the sentence makes no use of would lend it a year or a source that is not its own.
        operands = [fact for item in derived for fact in item.facts]
        facts = [fact for fact in cited if subjects.is_named(fact) or fact in operands]
        if not any(map(subjects.is_named, facts)):
            raise Unsupported("it must name what its facts are about, in their words")
        reading = _read(text, facts)
        subjects = Subjects(reading, facts, self._subjects)
        stated: dict[int, Fact] = {}
        computed: dict[int, Derived] = {}
        formulas: list[str] = []
        for figure in reading.figures:
            sources: list[Fact | Derived] = [fact for fact in facts if states_fact(reading, figure, fact)]
            sources += [item for item in derived if states_derived(reading, figure, item)]
            faults = [self._misplaced(reading, subjects, figure.span, source, facts) for source in sources]
            if all(faults):
                why = faults[0] if faults else f"does not follow from the cited facts: {hint}"
                raise Unsupported(f'"{figure.span.of(reading.text)}" {why}')
            if isinstance(source := sources[faults.index("")], Fact):
                stated[figure.span.start] = source
            else:
                computed[figure.span.start] = source
                formulas.append(self._shown(source, figure))
        check_directions(reading, subjects, facts, stated, [at for at in computed if computed[at].kind == "gap"])
        _check_negation(reading, facts)
        used = [*stated.values(), *(fact for item in computed.values() for fact in item.facts)]
        for fact in used:
            _check_basis(reading, fact)
        if word := foreign_word(reading, facts):
            raise Unsupported(f'"{word}" is not in the cited facts; use only their words')
        return CheckedSentence(text, tuple(f for f in facts if f in used or subjects.is_named(f)), tuple(formulas))

    def _misplaced(
        self, reading: ParsedSentence, subjects: Subjects, figure: Span, source: Fact | Derived, cited: Sequence[Fact]
    ) -> str:
        """What the sentence pins this figure on wrongly, if anything."""
        fact = source if isinstance(source, Fact) else source.facts[0]
        is_joint = isinstance(source, Derived) and source.kind != "change"
        facts = source.facts if isinstance(source, Derived) and is_joint else (fact,)
        at, is_share = figure.start, isinstance(source, Derived) and source.kind == "share"
        if not (subjects.is_joint(figure, facts, is_share=is_share) if is_joint else subjects.is_about(at, fact)):
            return f"is about {' and '.join(repr(fact.subject) for fact in facts)}; name that just before it"
        times = [reading.times[n] for n in reading.pertaining(at, [time.span for time in reading.times])]
        clause = reading.clause(at)
        per = words.PER.search(reading.bare, clause.start, clause.end)
        if per and per[0].casefold() not in f"{fact.subject} {fact.evidence[0].quote}".casefold():
            return f'is not "{per[0]}"'
        is_level = isinstance(source, Fact) and change_of(fact) is None
        if is_level and reading.looks_back(clause):
            years = {when.year for other in cited if (when := other.meaning.stated_period)}
            if not (when := fact.meaning.stated_period) or when.year + 1 not in years:
                return "is not of the year before; give its period"
            times = [time for time in times if reading.clause(time.span.start) == clause]
        if not all(any(names(time, one, reading.text) for one in facts) for time in times):
            return "belongs to another period; give the fact's period in full"
        owners, own = self._owners(reading), terms(f"{fact.entity} {fact.subject}")
        named = {owners[n][1] for n in reading.pertaining(at, [span for span, _ in owners])}
        if fact.entity and named and not is_joint and not any(terms(name) & own for name in named):
            return f"belongs to {fact.entity}"
        return ""

    def _owners(self, reading: ParsedSentence) -> list[tuple[Span, str]]:
        """A name counts from its first word on, which is how prose shortens it."""
        found = (
            (Span(*match.span()), short)
            for short in dict.fromkeys(word for name in self._entities for word in tokens(name)[:1])
            for match in re.finditer(rf"(?<![A-Za-z]){re.escape(short)}(?![A-Za-z])", reading.text, re.IGNORECASE)
            if short and not match[0].islower()
        )
        return sorted(found, key=lambda owner: owner[0].start)

    def _shown(self, derived: Derived, figure: Quantity) -> str:
        step = figure.step.normalize() / (10 if figure.bound else 1)
        value = (derived.value / step).to_integral_value("ROUND_HALF_UP") * step
        operands = (printed(fact, self._language) for fact in derived.facts)
        formula = derived.template.format(*(f"({text})" if text[0] == "-" else text for text in operands))
        return f"{formula} {'=' if value == derived.value else '≈'} {spoken(value, derived.unit, self._language)}"


def _cleaned(text: str) -> str:
    """Invisible characters could hide a number from the checks and not from the reader."""
    if len(text) > MAX_CHARACTERS:
        raise Unsupported("it is too long")
    visible = (sign for sign in unicodedata.normalize("NFC", text) if unicodedata.category(sign) not in ("Cf", "Mn"))
    if not (text := one_line(_OWN_IDS.sub("", "".join(visible)))):
        raise Unsupported("it is empty")
    return text


def _read(text: str, facts: Sequence[Fact]) -> ParsedSentence:
    reading = ParsedSentence(text, facts)
    if words.LINK.search(blanked(reading.text, reading.labels)):
        raise Unsupported("it must not have a link, a source tag or a page")
    if stray := reading.stray_number():
        raise Unsupported(f'"{stray}" is not in the cited facts')
    for time in reading.times:
        if not any(names(time, fact, reading.text) for fact in facts):
            raise Unsupported(f'"{time.span.of(reading.text)}" is not the full period of a cited fact')
    return reading


def _check_basis(reading: ParsedSentence, fact: Fact) -> None:
    for basis in map(str.casefold, fact.meaning.basis):
        if basis in words.PACK.words("plain_bases") or basis in bases_in(reading.text):
            continue
        if not (
            words.FORECAST.search(reading.text) if words.FORECAST.search(basis) else terms(basis) <= terms(reading.text)
        ):
            raise Unsupported(f'it must say that {fact.subject!r} is "{basis}"')


def _check_negation(reading: ParsedSentence, facts: Sequence[Fact]) -> None:
    denials = [bool(words.NEGATION.search(fold(fact.evidence[0].quote).text)) for fact in facts if fact.value is None]
    if words.NEGATION.search(reading.bare) and not any(denials):
        raise Unsupported("it denies something that its facts do not deny")
    if any(denials) and not words.NEGATION.search(reading.text):
        raise Unsupported("it leaves out what its statement denies")
