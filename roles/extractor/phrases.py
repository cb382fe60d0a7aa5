"""Finds noun phrases for subjects, in languages that put spaces between words."""

from functools import cache

from swarm.roles.extractor.entities import named_entity
from swarm.roles.extractor.sentence_labels import Topic, bases_in
from swarm.state.lang import lexicon, patterns
from swarm.state.precompiled import compiled

SLOT = "…"  # Where the number stands in a label that was cut from its clause.

_MAX_WORDS = 14
_SURE_WORDS = 8
_GIST_BEFORE, _GIST_AFTER = 20, 18  # Words.
_ASIDE = compiled(r" ?\([^()]{0,200}\)")
_NOUN = compiled(r"[^\W\d_][\w&'/-]*")


class Phrases:
    def __init__(self, language: str) -> None:
        self.words = patterns("clauses", language)
        own, sentence = self.words.lexicon.words, patterns("sentence", language).lexicon.words
        self._function_words = lexicon("words", language).words("function_words")
        self._verbs = own("holds") | own("past_verbs")
        self._ends_a_noun = (
            self._function_words | sentence("reasons") | own("links") | own("past_verbs") | own("adverbs")
        )
        self._second_halves, self._vague, self._adjectives = sentence("second_halves"), own("vague"), own("adjectives")
        self._inside_a_noun = own("inside_a_noun")
        self._change_nouns = patterns("sentence", language).change_noun

    def topic_of(self, phrase: str) -> Topic:
        """The topic that a phrase names, with its basis and its owner taken out of the subject."""
        words, bases = self.words, bases_in(phrase)
        phrase = " ".join(words.basis_phrase.sub("", _ASIDE.sub("", phrase)).split()).strip(" ,:;-–—")
        if opening := words.opening.match(phrase):
            phrase = phrase[opening.end() :]
        entity = None
        if owned := words.possessive.fullmatch(phrase):
            entity = named_entity(owned[1])
            phrase = owned[2] if entity else phrase
        lower = phrase.lower().split()
        if not lower or len(lower) > _MAX_WORDS or not _NOUN.search(phrase) or words.clause_word.search(phrase):
            return Topic(None, "low", bases=bases)
        may_lead = words.pointers.fullmatch(lower[0]) and not words.sure_pointers.fullmatch(lower[0])
        may_lead = may_lead or (len(lower[0]) > 1 and phrase.split()[0].isupper() and not phrase.isupper())  # "OR"
        if not may_lead and (words.pointers.fullmatch(lower[0]) or lower[0] in self._function_words):
            return Topic(None, "low", bases=bases)
        topic = Topic(phrase, entity=entity, bases=bases)
        if self.is_vague(phrase) or lower[-1] in self._function_words:
            topic.doubt("low")
        elif (
            len(lower) > _SURE_WORDS
            or self._change_nouns.fullmatch(lower[0])
            or words.sure_pointers.search(phrase)
            or (may_lead and lower[0] not in self._function_words)
        ):
            topic.doubt("medium")
        return topic

    def is_vague(self, phrase: str) -> bool:
        return all(word in self._vague for word in phrase.lower().split())

    def leading_noun(self, text: str) -> str:
        """The noun phrase that the text starts with: "new stores" of "new stores located in Ohio"."""
        taken: list[str] = []
        parts = text.split(maxsplit=7)[:6]
        for word, following in zip(parts, [*parts[1:], ""], strict=False):
            found = _NOUN.match(word)
            joins = bool(self.words.and_.fullmatch(word)) and following.strip(",.") in self._second_halves
            if not found or (found[0].lower() in self._ends_a_noun and not joins):
                break
            if taken and self.words.plural.fullmatch(taken[-1]) and self.words.participle.fullmatch(found[0]):
                break
            taken.append(found[0])
            if found.end() < len(word):
                break
        return " ".join(taken)

    def trailing_noun(self, text: str) -> tuple[str, str]:
        """Split "we reported net income" into what comes before its last noun phrase, and that phrase."""
        parts = text.split()
        cut = len(parts)
        while cut and len(parts) - cut < _SURE_WORDS:
            word = parts[cut - 1].lower()
            is_verb = word in self._verbs or (self.words.past_form.fullmatch(word) and word not in self._adjectives)
            if is_verb or not word[-1].isalnum() or (word in self._ends_a_noun and word not in self._inside_a_noun):
                break
            cut -= 1
        return " ".join(parts[:cut]), " ".join(parts[cut:])

    def trimmed(self, text: str, *, last: int | None = None, first: int | None = None) -> str:
        """So many of its words, without those at either end that only join it to others."""
        parts = _ASIDE.sub("", text).split()
        text = " ".join(parts[-last:] if last else parts[:first])
        text = self.words.idle_end.sub("", self.words.idle_start.sub("", text))
        return text if _NOUN.search(text) else ""

    def gist(self, before: str, after: str) -> str:
        """The words around a number, as far as its clause goes, with a mark in its place if it stands among them."""
        end = self.words.clause_end.search(after)
        following = self.words.idle_end.sub("", " ".join(after[: end.start() if end else None].split()[:_GIST_AFTER]))
        lead = self.trimmed(before, last=_GIST_BEFORE)
        if not _NOUN.search(following):
            return lead
        if not lead:
            is_tied = following.split()[0] in self._function_words
            return f"{SLOT} {following}" if is_tied else following
        whole = " ".join(_ASIDE.sub("", before).split()[-_GIST_BEFORE:])
        return f"{whole[whole.find(lead) :].rstrip('( ')} {SLOT} {following}"


phrases = cache(Phrases)
