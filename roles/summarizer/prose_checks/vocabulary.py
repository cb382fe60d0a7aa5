"""Rejects words that are neither in the cited facts nor plain reporting words, since they could be claims."""

from collections.abc import Sequence

from swarm.roles.summarizer.prose_checks import words
from swarm.roles.summarizer.prose_checks.parser import ParsedSentence
from swarm.roles.summarizer.prose_checks.subjects import HAN_ALIKE, terms, with_initials
from swarm.state.facts import Fact
from swarm.state.lang import any_of
from swarm.state.lang.forms import HAN, has_han
from swarm.state.precompiled import compiled
from swarm.state.text.normal_form import blanked, fold
from swarm.state.text.tokens import stem, tokens

_REPORTING = words.FILLER | words.PACK.words("weak") | words.PACK.words("reporting")
_TOPICS = words.PACK.words("topics")
_LATIN = compiled(rf"[^\W\d_{HAN}]+")
_HAN_RUN = compiled(f"[{HAN}]+")
_HAN_WORDS = {
    is_heading: compiled(f"(?=({any_of(filter(has_han, _REPORTING | (_TOPICS if is_heading else set())))}))")
    for is_heading in (False, True)
}


def foreign_word(reading: ParsedSentence, facts: Sequence[Fact], *, is_heading: bool = False) -> str | None:
    text = blanked(reading.text, [*reading.values, *(time.span for time in reading.times)])
    parts = ((f.entity, f.subject, f.basis, f.unit, f.statement, f.evidence[0].quote) for f in facts)
    source = fold(" ".join(part for found in parts for part in found if part)).text
    known = terms(source).union(map(stem, tokens(source)), _LATIN.findall(source.casefold()))
    initials = "".join(word[0] for word in with_initials(source))
    for word in _LATIN.findall(text.replace("&", "")):
        lower = word.casefold()
        if lower in _REPORTING or lower in known or (is_heading and lower in _TOPICS):
            continue
        if not (terms(word) <= known or (word.isupper() and lower in initials)):
            return str(word)
    for short, full in HAN_ALIKE.items():
        source += f" {short}" * (full in source)
    for run in _HAN_RUN.findall(text):
        covered = {at + n for at in range(len(run) - 1) if run[at : at + 2] in source for n in (0, 1)}
        covered.update(*(range(*found.span(1)) for found in _HAN_WORDS[is_heading].finditer(run)))
        if len(covered) < len(run) and run not in source:
            return "".join(character for at, character in enumerate(run) if at not in covered)
    return None
