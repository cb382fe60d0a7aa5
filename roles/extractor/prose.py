"""Extracts candidates from prose, labelled from their sentence, the one before and the headings."""

from bisect import bisect_left

from msgspec import Struct
from msgspec.structs import replace

from swarm.roles.extractor import context, subject_first, topic_first
from swarm.roles.extractor.headings import part_named
from swarm.roles.extractor.sentence_labels import SentenceLabels, unknown
from swarm.state.document import Span, Unit
from swarm.state.facts import Candidate, Confidence, weakest
from swarm.state.lang import lexicon, patterns
from swarm.state.lang.forms import printed_forms
from swarm.state.meaning import FORECAST, PARENT, Label, Meaning, Role
from swarm.state.period import Period
from swarm.state.precompiled import compiled
from swarm.state.text.clauses import NumberToken, Sentence, parse, style_of
from swarm.state.text.currencies import MONEY
from swarm.state.text.labels import says_no_more
from swarm.state.text.quantities import Quantity, find_scale, scan
from swarm.state.text.sentences import sentences_within
from swarm.state.text.times import supports

_WORDS = patterns("clauses")
_GENERAL = lexicon("measures").words("general")
_STYLES = {"subject_first": subject_first.statements, "topic_first": topic_first.statements}
_DIGITS = compiled(r"\d+")
_RECENT = 5  # Years before a report's own. An earlier one is history, and dates only its own sentence.
_MAX_TOPIC = 8  # Words.
_MAX_LIST_LEAD = 60  # Characters of a line that opens a list.


class _Paragraph(Struct):
    """What a sentence inherits from those before it."""

    recent: Period | None = None  # The period that it last spoke of.
    planned: Period | None = None  # That of its last forecast, which dates only other forecasts.
    narrow: str = ""  # A subject such as "Marine revenue", which a bare "revenue" after it may still mean.
    scope: Label | None = None  # A segment, an arm of a trial or a kind of institution that a sentence named.
    last: Label | None = None  # What the last sentence with a number was about.


class Prose:
    def __init__(self, unit: Unit) -> None:
        self._unit = unit
        self._text = unit.text
        self._digits = set(_DIGITS.findall(unit.text))
        # A day in a heading is when the report came out. Of "2023 compared with 2022", the first is the subject.
        named = (context.periods_in(unit, span) for span in context.above(unit, "title", "heading"))
        self._heading = next((found[0] for found in named if found and not found[0].period.is_day), None)
        self._report = context.report_period(unit)
        self._part, self._may_be_part = part_named(unit, context.above(unit, "heading"))
        # A long heading makes a claim of its own, and may be the title of a chart that stands between.
        self._topics = [label for label in context.topics(unit) if unit.rows or len(label.text.split()) <= _MAX_TOPIC]
        self._bases, self._outlook = context.bases_of(unit), context.outlook_basis(unit)
        scales = (find_scale(unit.text, span, unit.notation) for span in context.above(unit, "default"))
        self._scale = None if unit.rows else next(filter(None, scales), None)
        self._paragraph = _Paragraph()
        self._list_lead: Label | None = None  # A line such as "Marine:", which may be what "Revenue: 5" is about.

    def candidates(self, within: Span) -> list[Candidate]:
        text = self._text
        quantities = scan(text, within, self._unit.notation)
        starts = [quantity.span.start for quantity in quantities]
        candidates: list[Candidate] = []
        position, done, is_labelled = within.start, 0, True
        for sentence in sentences_within(text, within) if quantities else ():
            inside = quantities[done : (done := max(done, bisect_left(starts, sentence.end)))]
            if "\n" in text[position : sentence.start]:
                last = self._paragraph
                self._paragraph = _Paragraph() if self._heading else _Paragraph(last.recent, last.planned)
            position = sentence.end
            # Digits on a line of their own, as a chart leaves them, need a label just above. Else they are unread.
            is_loose = not (is_labelled or self._unit.rows or any(map(str.isalpha, sentence.of(text))))
            is_labelled = not (inside or sentence.of(text).endswith((".", "。")))
            if is_loose:
                continue
            if inside:
                quote = Span(min(sentence.start, inside[0].span.start), max(sentence.end, inside[-1].span.end))
                candidates += self._in_sentence(quote, inside)
            elif is_labelled:
                lead = sentence.of(text).strip(" :：")
                self._list_lead = Label(lead[-_MAX_LIST_LEAD:], "caption", sentence)
            self._note_scope(sentence)
        return candidates

    def _note_scope(self, sentence: Span) -> None:
        if found := _WORDS.scope.search(self._text, sentence.start, sentence.end):
            self._paragraph.scope = Label(found["scope"], "scope", Span(*found.span("scope")))

    def _in_sentence(self, span: Span, quantities: list[Quantity]) -> list[Candidate]:
        text, notation = self._text, self._unit.notation
        # A number in "sales (of stores open at least 14 months) rose 5%" must not part the subject from its verb.
        asides = [Span(*found.span()) for found in _WORDS.aside.finditer(text, span.start, span.end)]
        numbers = [NumberToken(n, quantity.span, quantity.claim()) for n, quantity in enumerate(quantities)]
        outside = [n for n in numbers if not any(aside.holds(n.span) for aside in asides)]
        sentence = parse(text, span, outside, notation)
        said = _read(sentence)
        # The ages and terms in "40% of those 65 and older" are words of the label of the share.
        main = [n for n in outside if n.claim.unit == "%" or n.claim.unit in MONEY]
        unsure = [n.key for n in main if n.key in said and said[n.key].topic.is_gist]
        if unsure and len(main) < len(outside) and sentence.grammar.spaced:
            again = _read(parse(text, span, main, notation))
            for key in again.keys() & unsure:
                again[key].topic.doubt("low")
                said[key] = again[key]
        for aside in asides:
            inner = _read(parse(text, aside, [n for n in numbers if aside.holds(n.span)], notation))
            for statement in inner.values():
                statement.topic.doubt("low")
                statement.topic.context = next((s.topic.subject for s in said.values() if s.topic.subject), None)
            said |= inner
        # A time that dates no figure may still be the one that the sentence is about.
        used = {id(time) for statement in said.values() for time in (statement.time, statement.topic.time)}
        has_stray_time = any(not time.comparing and id(time) not in used for time in sentence.times)
        candidates = []
        current: Period | None = None
        looks_ahead = False
        for number in numbers:
            statement = said.get(number.key) or unknown()
            bases = self._bases_of(statement, Span(span.start, number.span.start))
            period, sure = self._period(statement, current, is_forecast=FORECAST in bases)
            has_time = bool(statement.time or statement.topic.time)
            if has_stray_time and not has_time:
                sure = weakest(sure, "medium")
            if has_time and not (current or statement.earlier):
                current, looks_ahead = period, FORECAST in bases
            if period and not supports(text, period, notation):
                period, sure = None, "low"
            sure = weakest(
                sure, self._sureness(statement, span, number), statement.confidence, statement.topic.confidence
            )
            meaning = self._meaning(statement, sentence, span, period, bases)
            claim = number.claim.meant(meaning, sure if statement.topic.subject else "low")
            candidate = Candidate(claim=claim, span=number.span, text=number.span.of(text), quote=span)
            candidates.append(self._scaled(candidate, quantities[number.key]))
        self._remember(candidates[0].claim.meaning, current, looks_ahead=looks_ahead, spaced=sentence.grammar.spaced)
        return candidates

    def _scaled(self, candidate: Candidate, quantity: Quantity) -> Candidate:
        """Under "(Dollars in millions)", a whole amount with no scale of its own. A price is not one."""
        claim, text = candidate.claim, self._text
        if not self._scale or quantity.scaled or claim.unit not in MONEY or claim.step != 1:
            return candidate
        if _WORDS.per.match(text, candidate.span.end + 1) or _WORDS.per_word.search(claim.subject or ""):
            return candidate
        scaled = quantity.claim(self._scale[1]).meant(claim.meaning, weakest(claim.confidence, "medium"))
        return replace(candidate, claim=scaled, scale_from=self._scale[0])

    def _remember(self, first: Meaning, current: Period | None, *, looks_ahead: bool, spaced: bool) -> None:
        paragraph = self._paragraph
        if looks_ahead:
            paragraph.recent, paragraph.planned = None, current
        elif current and self._report and self._report.period.year - current.year > _RECENT:
            paragraph.recent = None
        elif current and (spaced or not (current.is_day and self._heading)):
            paragraph.recent, paragraph.planned = current, None
        if first.measure and first.measure.role == "clause":
            name = first.measure.text
            if not _is_general(name):
                paragraph.narrow = "" if _WORDS.total.match(name) else name.lower()
            if not _WORDS.unowned.match(name):
                paragraph.last = Label(name, "caption", first.measure.span)
                if owner := _WORDS.owner.match(name):
                    paragraph.scope = Label(owner[1], "scope", first.measure.span)

    def _sureness(self, statement: SentenceLabels, sentence: Span, number: NumberToken) -> Confidence:
        named = (statement.topic.subject or "").lower()
        is_item = self._list_lead and self._text[sentence.start : number.span.start].rstrip().endswith(":")
        is_narrowed = self._may_be_part or self._paragraph.narrow.endswith(f" {named}")
        return (
            "medium" if is_item or self._scope(statement, sentence) or (_is_general(named) and is_narrowed) else "high"
        )

    def _scope(self, statement: SentenceLabels, sentence: Span) -> Label | None:
        """That of the sentence before, for a subject that names none."""
        subject = statement.topic.subject or ""
        is_open = _is_general(subject) or _WORDS.unowned.match(subject)
        return self._paragraph.scope if is_open and not _WORDS.scope.search(sentence.of(self._text)) else None

    def _bases_of(self, statement: SentenceLabels, before: Span) -> set[str]:
        bases = {*self._bases, *statement.topic.bases, *statement.bases}
        looks_back = statement.earlier or _WORDS.past.search(self._text, before.start, before.end)
        return bases if looks_back else bases | set(self._outlook)

    def _period(
        self, statement: SentenceLabels, current: Period | None, *, is_forecast: bool
    ) -> tuple[Period | None, Confidence]:
        """`current` is the period that the sentence has so far been about."""
        heading = self._heading and self._heading.period
        inherited = (self._paragraph.planned if is_forecast else None) or self._paragraph.recent or heading
        topic_time = statement.topic.time
        time = statement.time or (None if statement.earlier else topic_time)
        if time is None:
            if statement.earlier:
                return None, "low"
            return current or inherited, "high" if current or (inherited and inherited == heading) else "medium"
        if time.deadline:
            return None, "low"
        if time.period:
            return time.period, "high"
        if statement.earlier and topic_time and topic_time is not time:
            current = topic_time.resolve(inherited) or current
        if period := time.resolve(current or (inherited if time.relative else heading or inherited)):
            return period, "medium" if time.relative and not statement.earlier and period != inherited else "high"
        return None, "low" if statement.earlier or time.relation not in ("this_year", "same") else "medium"

    def _assumed(self, statement: SentenceLabels, sentence: Sentence, bases: set[str]) -> Period | None:
        """What the report's own period makes of a figure that nothing else dates."""
        if not self._report or FORECAST in bases:
            return None
        time, report = statement.time or (None if statement.earlier else statement.topic.time), self._report.period
        if time:
            return None if time.deadline else time.resolve(report)
        # "£48m (2022: £41m)" is about the year after its comparative, but any other time may be the one meant.
        if (named := _only_period(sentence)) and 0 <= report.year - named.year <= _RECENT and not statement.earlier:
            return named
        others = [time.period for time in sentence.times if time.period and not time.comparing]
        is_clear = all(other.year == report.year - 1 for other in others)
        return report if is_clear and not statement.earlier else None

    def _meaning(
        self, statement: SentenceLabels, sentence: Sentence, span: Span, period: Period | None, bases: set[str]
    ) -> Meaning:
        topic, printed = statement.topic, printed_forms(span.of(self._text))

        def label(text: str | None, role: Role) -> Label | None:
            # A label is cut and joined from the text, which can make a run of digits that the text does not have.
            if not text or not all(digits in self._digits for digits in _DIGITS.findall(text)):
                return None
            text = text.translate(printed)
            at = self._text.find(text, span.start, span.end)
            return Label(text, role, Span(at, at + len(text)) if at >= 0 else span)

        measure, scope = label(topic.subject, "clause"), self._scope(statement, span)
        if scope and _WORDS.parent.fullmatch(scope.text):
            scope, bases = None, bases | {PARENT}
        is_general = _is_general(topic.subject or "") and not topic.qualifier
        around = self._around(statement, label(topic.context, "caption"), span)
        labels = [
            *around,
            label(topic.whole, "section"),
            *(label(text, "qualifier") for text in (topic.qualifier, statement.suffix)),
            self._part if is_general else None,
            scope,
        ]
        dimensions = [label for label in labels if label]
        if not measure:
            measure = around[-1] if around else None
            dimensions = [label for label in dimensions if label is not measure] if measure else []
        assumed = None if period else self._assumed(statement, sentence, bases)
        assumed = assumed if assumed and supports(self._text, assumed, self._unit.notation) else None
        period = period or assumed
        at = self._text.find(period.name, span.start, span.end) if period and period.name else -1
        source = self._report if assumed else self._heading
        compared = next((time for time in sentence.times if time.comparing), None) if statement.change else None
        return Meaning(
            measure=measure,
            dimensions=tuple(dimensions),
            period=period,
            period_span=Span(at, at + len(period.name))
            if period and at >= 0
            else source.span
            if period and source
            else None,
            period_is_assumed=bool(assumed),
            kind="change" if statement.change else "share" if statement.base else "level",
            direction=statement.direction if statement.change else None,
            base_period=compared.resolve(period) if compared else None,
            base=label(statement.base, "base"),
            basis=tuple(sorted(basis for basis in bases if label(basis, "qualifier"))),
            entity=label(topic.entity, "entity"),
        )

    def _around(self, statement: SentenceLabels, own: Label | None, sentence: Span) -> list[Label]:
        """For a subject that says too little alone: its heading, and what its sentence or the last one was about."""
        topic = statement.topic
        subject = topic.subject or ""
        is_weak = topic.confidence == "low" or bool(
            _WORDS.unowned.match(subject) or _WORDS.bare_measures.fullmatch(subject)
        )
        if not (is_weak or own):
            return []
        is_item = self._list_lead and not sentence.of(self._text).rstrip().endswith(".")
        points_back = not subject or _WORDS.sure_pointers.match(subject) or len(subject.split()) < 3
        nearer = (
            own
            or (self._paragraph.last if points_back and not topic.whole else None)
            or (self._list_lead if is_item else None)
        )
        labels = [*(self._topics[-1:] if is_weak else ()), *([nearer] if nearer else ())]
        said = f"{topic.whole or ''} {subject}"
        return [label for label in labels if not says_no_more(label.text, said)]


def _only_period(sentence: Sentence) -> Period | None:
    """If it names one time, as "for 2023" does and "the 2023 plan" does not, and compares nothing with it."""
    if len(sentence.times) != 1 or any(link.role in ("old", "other") for link in sentence.links):
        return None
    [time] = sentence.times
    return time.period if time.start < time.span.start and not (time.comparing or time.deadline) else None


def _read(sentence: Sentence) -> dict[int, SentenceLabels]:
    said = _STYLES[style_of(sentence.grammar.language)](sentence)
    return {figure.index: statement for figure, statement in zip(sentence.figures, said, strict=True)}


def _is_general(subject: str) -> bool:
    """Whether every part of a business has such a figure, and nothing says that this is the whole's."""
    return bool(subject) and set(subject.lower().split()) <= _GENERAL and not _WORDS.total.match(subject)
