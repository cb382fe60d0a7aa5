"""Labels the quantities in languages whose clauses each name their subject, such as English and German.

The parser says whether the words before a quantity tie it to the one before ("to", "compared with", ", up"). If not,
they open a clause. The words after a quantity may date it or narrow its subject. A clause that no pattern explains is
labelled by the words around its number, with low confidence.
"""

from itertools import pairwise

from swarm.roles.extractor.entities import named_entity
from swarm.roles.extractor.phrases import SLOT, phrases
from swarm.roles.extractor.sentence_labels import SentenceLabels, Topic, bases_in, direction_of, unknown
from swarm.state.lang import lexicon
from swarm.state.lang.messages import say
from swarm.state.meaning import FORECAST
from swarm.state.precompiled import compiled
from swarm.state.text.clauses import TIME, NumberLink, Sentence, SentenceFigure, TextGap
from swarm.state.text.currencies import MONEY
from swarm.state.text.times import Time

_REACH = 300  # A subject is not looked for further back than this.
_MAX_LEAD_IN, _MAX_TAIL, _MAX_CONTEXT = 7, 6, 20  # Words.
_TIMES_LISTED = compiled(rf" ?{TIME}(?:,? (?:\w{{3}} )?{TIME})+")
_MORE_TIMES = compiled(rf"(?:[, ]*\w{{3}} {TIME})+(?=,? \w{{3}} \Z)")
_COMPARATIVE = compiled(rf"\( ?{TIME}[^():]{{0,20}}: ")
_GENERAL = lexicon("measures").words("general")


def statements(sentence: Sentence) -> list[SentenceLabels]:
    return _Reader(sentence).read()


class _Reader:
    def __init__(self, sentence: Sentence) -> None:
        self._sentence = sentence
        self._grammar = sentence.grammar
        self._phrases = phrases(sentence.grammar.language)
        self._words = self._phrases.words
        self._said: list[SentenceLabels] = []
        self._units: dict[int, str | None] = {}  # Of the statements, by their identity.
        self._context: str | None = None  # What the sentence has been about so far.

    def read(self) -> list[SentenceLabels]:
        sentence, said = self._sentence, self._said
        main: SentenceLabels | None = None  # The last statement that later ones may continue.
        rest = sentence.gaps[0]
        for n, (figure, link) in enumerate(zip(sentence.figures, sentence.links, strict=True)):
            tail, following = sentence.split_tail(n)
            # In "5 in both 2024 and 2023 and 6 in 2022", the second year is not that of the 6.
            if tail.times and (more := _MORE_TIMES.match(following.text)):
                following = following.part(more.end())
            is_inclusion = bool(self._words.inclusion.search(rest.words[-_REACH:]))
            statement = self._named_statistic(n) or (main and self._continued(n, link, rest, main))
            if not statement:
                statement = self._opened(n, rest, tail, link)
            elif any(statement.topic is other.topic for other in (main, *said[-1:]) if other):
                statement.time = rest.own_time or _compared_time(rest) if statement.earlier else None
                self._read_tail(statement, tail, figure)
            if said and (dated := _COMPARATIVE.search(rest.text)) and not statement.earlier:
                self._as_comparative(statement, rest.part(*dated.span()).times[0], named=rest.text[dated.end() :])
                statement.bases += bases_in(dated[0])
            if statement.earlier and statement.time and said and said[-1].earlier and link.role == "same":
                said[-1].time = said[-1].time or statement.time
            if statement.topic.confidence != "low" or not is_inclusion or main is None:
                main = statement
            said.append(statement)
            self._units[id(statement)] = figure.claim.unit
            rest = following
        self._share_out_periods()
        self._mark_forecasts()
        return said

    def _continued(self, n: int, link: NumberLink, rest: TextGap, main: SentenceLabels) -> SentenceLabels | None:
        figure, previous, last = self._sentence.figures[n], self._sentence.figures[n - 1], self._said[-1]
        unit, is_like = figure.claim.unit, figure.claim.unit == previous.claim.unit
        if self._is_list(rest) and is_like and not link.move:
            if unit is None and self._phrases.leading_noun(self._sentence.gaps[n + 1].text.strip()):
                return None
            listed = last.again()
            listed.confidence = "low"  # Unless it has a period of its own.
            return listed
        if not link.continues:
            return None
        if link.role in ("old", "other"):
            # "5, including 2 of fees, compared with 4" goes back to the 5, but "2 of fees (2022: 1)" does not.
            about = main if rest.text.lstrip(")").startswith(",") and link.role == "other" else last
            return self._earlier(link, about, is_like=unit == self._units[id(about)])
        if link.role == "new":
            return SentenceLabels(last.topic) if last.change or last.earlier else None
        if link.role == "change":
            way = direction_of(self._grammar.way(link.move))
            return SentenceLabels(last.topic, change=True, direction=way)
        if link.role != "same" or not self._words.or_.fullmatch(rest.words.lstrip(")").strip()):
            return None
        restated = last.again()
        if is_like and rest.text.strip() == "(" and self._sentence.gaps[n + 1].text.startswith(")"):
            return SentenceLabels(
                last.topic, last.change, last.direction, earlier=True, suffix=last.suffix, base=last.base
            )
        restated.suffix = "" if last.change or unit != "%" else last.suffix
        if not last.change and (is_like or unit == "%"):
            restated.confidence = "low"  # Unless the words after it say what else it is.
        return restated

    def _as_comparative(self, statement: SentenceLabels, time: Time, named: str) -> None:
        """ "(2023: profit of £0.4m)" and "(2023 restated: £41.1m)"."""
        if not named.strip():
            statement.topic = self._said[-1].topic
        statement.time, statement.earlier = time, True

    def _is_list(self, rest: TextGap) -> bool:
        joined = self._grammar.patterns.joined
        return bool(joined.fullmatch(rest.text) or joined.fullmatch(f" {rest.text}"))

    def _earlier(self, link: NumberLink, about: SentenceLabels, *, is_like: bool) -> SentenceLabels | None:
        topic = about.topic
        if move := self._grammar.patterns.change_noun.search(link.label):
            return SentenceLabels(topic, change=True, direction=direction_of(self._grammar.way(move[0])), earlier=True)
        if link.label and not set(self._phrases.trimmed(link.label).split()) <= set(
            (topic.subject or "").lower().split()
        ):
            return None
        # "Rose 5%, against 3%" compares two changes, but "rose 5 from 20" gives a level.
        is_rate = self._sentence.figures[len(self._said)].kind == "P"
        is_change = (
            about.change
            and is_like
            and link.role == "other"
            and (is_rate or not link.is_exact or "(" in self._sentence.figures[len(self._said)].before)
        )
        suffix, base = (about.suffix, about.base) if is_like else ("", None)
        return SentenceLabels(topic, change=is_change, earlier=True, suffix=suffix, base=base, bases=about.bases)

    def _named_statistic(self, n: int) -> SentenceLabels | None:
        """ "(OR = 1.5, p < 0.05)": each is named just before it, and is about what the sentence has said so far."""
        gap, figure = self._sentence.gaps[n], self._sentence.figures[n]
        before = gap.words[-40:].rstrip()
        found = self._words.statistic.search(
            f"{before}<" if figure.claim.bound and not before.endswith("=") else before
        )
        opened = max(self._sentence.text.rfind(mark, 0, figure.at) for mark in "([")
        is_aside = opened > max(self._sentence.text.rfind(mark, 0, figure.at) for mark in ")]")
        if not found or not (is_aside or before.endswith("=") or len(found[0].strip()) == 1):
            return None
        words = gap.words[: len(gap.words.rstrip()) - len(before) + found.start()]
        self._context = self._outside_brackets(words) or self._context
        return SentenceLabels(Topic(found[0].strip(" :,"), "medium", context=self._context, is_gist=True))

    def _outside_brackets(self, words: str) -> str:
        """The clause that a bracket follows, or if it is only a few words, those after what came before."""
        own = self._phrases.trimmed(
            words.rpartition("(")[0] if "(" in words else words.partition(")")[2] or words, last=_MAX_CONTEXT
        )
        if own and self._context and len(own.split()) < 4:
            return f"{self._context.rpartition(' … ')[0] or self._context} … {own}"
        return own

    def _opened(self, n: int, gap: TextGap, tail: TextGap, link: NumberLink) -> SentenceLabels:
        words, figure = self._words, self._sentence.figures[n]
        start = max((found.end() for found in words.new_clause.finditer(gap.text.rstrip())), default=0)
        if n and not start and (joined := words.joined.match(gap.text)):
            start = joined.end()
        clause = gap.part(max(start, len(gap.text) - _REACH))
        text = words.roughly.sub("", clause.words).strip(" ,")
        lead_ins = []
        while lead_in := words.lead_in.match(text):
            lead_ins.append(lead_in[0].rstrip(","))
            text = text[lead_in.end() :].strip(" ,")
        statement = self._subject_first(text, tail, figure, link) or self._subject_after(text, tail, figure, link)
        if not (statement and statement.topic.subject):
            statement = self._by_its_words(n, gap if not text else clause, text, link, statement or unknown())
        topic = statement.topic
        for phrase in lead_ins:
            self._apply_lead_in(topic, phrase)
        opening = gap.part(0, start).words.strip(" ,;")
        if not gap.text[start - 2 : start].startswith(";") and not words.bare_opening.fullmatch(opening):
            topic.doubt("medium")
        if words.inclusion.search(gap.words):
            topic.doubt("low")
        named = [time for time in (clause.times or gap.times if not n else clause.times) if not time.comparing]
        if len(named) > 1 or (
            named and topic.time and not topic.time.relative and named[0].period != topic.time.period
        ):
            topic.doubt("medium")
        if named and (topic.time is None or topic.time.relative):
            topic.time = named[0]
        if statement.time is None and topic.time is None:
            _date(statement, tail)
        self._give_context(topic, gap.words if not n else "")
        return statement

    def _give_context(self, topic: Topic, opening: str) -> None:
        """A part or an aside is told by what its sentence began with."""
        if self._context is None:
            own = topic.subject or ""
            lead = "" if topic.confidence == "high" else opening[: max(0, opening.find(own[:20]))]
            self._context = topic.context = self._phrases.trimmed(lead, last=_MAX_CONTEXT) or None
            self._context = self._context or topic.subject
        elif topic.confidence == "low":
            topic.context = self._context

    def _by_its_words(
        self, n: int, gap: TextGap, text: str, link: NumberLink, failed: SentenceLabels
    ) -> SentenceLabels:
        after = self._sentence.gaps[n + 1].words
        if is_bracketed := gap.text.rstrip().endswith("("):
            text, after = self._around_brackets(n)
        if link.role == "change" and link.move:
            text = text[: max(0, text.lower().rfind(link.move))] if link.move in text.lower() else text
            after = after.removeprefix(link.move)
        subject = self._phrases.gist(self._words.basis_phrase.sub("", text), after)
        if self._words.sure_pointers.fullmatch(subject):
            subject = ""
        if is_bracketed and subject and SLOT not in subject and self._sentence.gaps[n].text.startswith(")"):
            subject += f" {SLOT}"
        topic = Topic(subject or None, "low", bases=failed.topic.bases or bases_in(text), is_gist=True)
        statement = SentenceLabels(topic, earlier=link.role == "old" and bool(link.move))
        if link.role == "change":
            statement.change, statement.direction = True, direction_of(self._grammar.way(link.move))
        elif self._sentence.figures[n].kind == "P" and (whole := self._words.of_whole.match(after)):
            statement.base = self._phrases.leading_noun(self._phrases.trimmed(after[whole.end() :])) or None
        return statement

    def _around_brackets(self, n: int) -> tuple[str, str]:
        """In "Democrats (69%) and independents (68%) favor it", each number needs the words around the other too."""
        gaps = [gap.words for gap in self._sentence.gaps]
        is_bare = [before.endswith("(") and after.startswith(")") for before, after in pairwise(gaps)]
        first, last = n, n + 1
        while first and is_bare[first - 1]:
            first -= 1
        while last < len(is_bare) and is_bare[last]:
            last += 1
        before, after = ("".join(part).replace(" ()", "") for part in (gaps[first : n + 1], gaps[n + 1 : last + 1]))
        return self._words.new_clause.split(before.rstrip(" ("))[-1].rpartition(")")[2], after.partition(")")[2]

    def _subject_first(
        self, text: str, tail: TextGap, figure: SentenceFigure, link: NumberLink
    ) -> SentenceLabels | None:
        """ "Revenue was 5", "Revenue rose by 5" and "We reported revenue of 5"."""
        words, topic_of = self._words, self._phrases.topic_of
        is_change, way = link.role == "change", direction_of(self._grammar.way(link.move))
        inverted = words.inverted.match(text)
        if share := words.share_verb.search(text):
            if figure.kind != "P" or not words.of_whole.match(tail.words):
                return None
            statement = SentenceLabels(topic_of(text[: share.start()]))
            statement.topic.doubt("medium")  # "One customer" is another one each time.
        elif inverted or ((predicate := words.predicate.search(text)) and not words.there.match(text)):
            phrase = inverted["subject"] if inverted else text[: predicate.start() if predicate else None]
            if (actor := words.actor.match(phrase)) and words.forecasts.fullmatch(actor["verb"]):
                phrase = phrase[actor.end() :]
            earlier = link.role == "old" and bool(link.move)
            statement = SentenceLabels(topic_of(phrase), is_change, way if is_change else None, earlier=earlier)
            if text.endswith(":") and _GENERAL.isdisjoint(phrase.lower().split()):
                statement.topic.doubt("medium")
        elif of := words.of.search(text):
            statement = self._noun_of(text[: of.start()])
        else:
            return None
        subject = statement.topic.subject or ""
        if grown := words.grown.fullmatch(subject):
            statement.topic.subject, statement.change = grown["after"] or grown["before"], True
            statement.direction = (
                direction_of(self._grammar.way(subject.split()[0].lower())) if grown["after"] else None
            )
        elif is_change and self._grammar.patterns.change_noun.fullmatch(subject.rpartition(" ")[2].lower()):
            return None  # "An increase of 5 in fees" has its subject after it.
        self._read_tail(statement, tail, figure)
        return statement

    def _noun_of(self, text: str) -> SentenceLabels:
        before, noun = self._phrases.trailing_noun(text)
        topic = self._phrases.topic_of(noun)
        if self._words.determiner.fullmatch(before):
            return SentenceLabels(topic)
        if not topic.subject or not self._words.actor.fullmatch(before):
            return unknown()
        if verb := self._apply_actor(topic, before):
            topic.context = self._phrases.trimmed(before, last=_MAX_CONTEXT) or verb
        return SentenceLabels(topic)

    def _subject_after(
        self, text: str, tail: TextGap, figure: SentenceFigure, link: NumberLink
    ) -> SentenceLabels | None:
        """ "We had 5 stores", "a 5% rise in traffic" and "We made $5 in revenue"."""
        words, after, unit = self._words, tail.words, figure.claim.unit
        if link.role == "change" and (changed := words.change_after.match(after)):
            topic = self._phrases.topic_of(changed["what"] or "")
            topic.doubt("medium")
            return SentenceLabels(topic, change=True, direction=direction_of(self._grammar.way(link.move)))
        measured = words.measured.match(after) if unit not in (None, "%") else None
        if (not measured and unit is not None) or not words.actor.fullmatch(text):
            return None
        noun = self._phrases.leading_noun(after[measured.end() :] if measured else after)
        topic = self._phrases.topic_of(noun)
        if not topic.subject:
            return None
        if verb := self._apply_actor(topic, text):
            topic.subject = f"{topic.subject} {verb}"
        if (rest := after.partition(noun)[2].strip()) and not words.idle_tail.fullmatch(rest):
            topic.subject = (
                f"{topic.subject} {self._words.idle_end.sub('', ' '.join(rest.split()[:_MAX_CONTEXT]))}".strip()
            )
            topic.doubt("medium" if len(rest.split()) < _MAX_TAIL else "low")
        statement = SentenceLabels(topic)
        _date(statement, tail)
        return statement

    def _apply_actor(self, topic: Topic, text: str) -> str | None:
        """Weigh the "Acme reported" before a subject. Returns the verb if it is part of the meaning, as "opened" is."""
        words = self._words
        actor = words.actor.fullmatch(text)
        assert actor
        who, verb = actor["who"].strip(" ,"), actor["verb"].lower()
        if entity := named_entity(who):
            topic.entity = entity
        elif not words.owners.fullmatch(who) and not actor["there"]:
            topic.doubt("low" if who else "medium")
            topic.context = self._phrases.trimmed(who, last=_MAX_CONTEXT) or None
        if words.employs.fullmatch(verb) and words.people.fullmatch(topic.subject or ""):
            topic.subject = min(words.lexicon.words("employees"))
        if words.holds.fullmatch(verb) or actor["there"]:
            return None
        topic.doubt("medium")
        return verb

    def _apply_lead_in(self, topic: Topic, phrase: str) -> None:
        lower = phrase[0].lower() + phrase[1:]
        if bases := bases_in(phrase):
            topic.bases += bases
        elif self._words.basis_lead_in.match(lower):
            topic.bases += (lower.replace(", ", " "),)
        elif topic.subject and not self._words.asides.fullmatch(phrase):
            if len(phrase.split()) <= _MAX_LEAD_IN and self._words.narrowing_lead_in.match(lower):
                topic.qualifier = f"{topic.qualifier} {lower}".strip()
            else:
                topic.doubt("medium")

    def _read_tail(self, statement: SentenceLabels, tail: TextGap, figure: SentenceFigure) -> None:
        words, topic, unit = self._words, statement.topic, figure.claim.unit
        statement.bases += (bases := bases_in(tail.words))
        after = "" if bases else tail.words.strip(" ,")
        own_time = _date(statement, tail)
        if rival := words.than_another.fullmatch(after):
            statement.change, statement.direction = False, None
            statement.suffix, statement.confidence = self._say("compared_with", rival=rival[1]), "low"
        elif (changed := words.change_after.fullmatch(after)) or words.than.match(after):
            statement.change, statement.direction = True, direction_of(self._grammar.way(after.split()[0].lower()))
            if changed and changed["what"]:
                statement.suffix, statement.confidence = after.partition(" ")[2], "low"
        elif (whole := words.of_whole.match(after)) and unit == "%" and not statement.change:
            statement.base = after[whole.end() :]
            statement.suffix, statement.confidence = self._say("share_of", base=statement.base), "high"
        elif unit in MONEY and words.per.fullmatch(after):
            statement.suffix, statement.confidence = "" if words.per_word.search(topic.subject or "") else after, "high"
        elif not after or after.lower() in (topic.subject or "").lower() or words.idle_tail.fullmatch(after):
            if own_time and statement.confidence == "low" and not (unit == "%" and statement.earlier):
                statement.confidence = "high"
        else:
            narrows = words.narrowing_tail.match(after) and len(after.split()) <= _MAX_TAIL and not statement.earlier
            statement.suffix = words.idle_end.sub("", " ".join(after.split()[:_MAX_CONTEXT]))
            statement.confidence = "medium" if narrows else "low"

    def _say(self, key: str, **values: object) -> str:
        return say(self._grammar.language, key, **values)

    def _share_out_periods(self) -> None:
        """ "was 5, 4 and 3 in 2023, 2022 and 2021, respectively", with the years before the values or after them."""
        said, gaps, patterns = self._said, self._sentence.gaps, self._grammar.patterns
        start = 0
        for end in range(1, len(said) + 1):
            if end < len(said) and patterns.joined.fullmatch(gaps[end].text) and said[end].topic is said[start].topic:
                continue
            run, before, after = said[start:end], gaps[start], gaps[end]
            start = end
            if len(run) == 1:
                if patterns.respectively.search(after.text[:80]):
                    run[0].confidence = "low"
                continue
            listed = _TIMES_LISTED.search(after.text)
            elsewhere = next((gap.times for gap in (before, gaps[0], gaps[-1]) if len(gap.times) == len(run)), ())
            times = after.part(*listed.span()).times if listed else elsewhere
            narrowed = self._phrases.trimmed(patterns.respectively.split(after.words)[0])
            for n, statement in enumerate(run):
                if len(times) == len(run):
                    statement.time, statement.confidence = times[n], "medium" if narrowed else "high"
                    statement.suffix, statement.base = run[-1].suffix, run[-1].base
                else:
                    statement.confidence = "low"

    def _mark_forecasts(self) -> None:
        """A word such as "expect" or "if" governs everything after it in its sentence."""
        forecast = conditional = False
        for statement, gap in zip(self._said, self._sentence.gaps, strict=False):
            looks_ahead = bool(self._words.forecasts.search(gap.text))
            forecast, conditional = forecast or looks_ahead, conditional or bool(self._words.condition.search(gap.text))
            if forecast and (looks_ahead or not statement.earlier):
                statement.bases += (FORECAST,)
            if conditional:
                statement.confidence = "low"


def _compared_time(gap: TextGap) -> Time | None:
    """The "last year" of "compared with last year's $4 million"."""
    return (
        gap.times[-1] if gap.times and len(gap.text) - gap.text.rfind(TIME) < 20 and gap.times[-1].comparing else None
    )


def _date(statement: SentenceLabels, tail: TextGap) -> bool:
    """Give the statement the time named after its quantity. The first such time is also that of its topic."""
    time = tail.own_time
    if time is None:
        return False
    if statement.change and time.relative and not statement.earlier:
        return False  # "up 5% on last year"
    statement.time = time
    if statement.topic.time is None and not statement.earlier:
        statement.topic.time = time
    return True
