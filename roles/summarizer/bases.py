"""The report's Bases section: each source's conventions, and key measures that have several bases or scopes."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from decimal import Decimal
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from swarm.config.models import Language
from swarm.roles.summarizer.report import ReportSection, ReportWriter, escape, printed
from swarm.state.dictionary import Dictionary
from swarm.state.document import Conventions
from swarm.state.facts import Fact
from swarm.state.lang import LANGUAGES, UNKNOWN, any_of, lexicon
from swarm.state.lang.messages import say
from swarm.state.meaning import PARENT
from swarm.state.period import Period
from swarm.state.phrases import amount, month_name, names, period, phrase
from swarm.state.result import Result
from swarm.state.text.labels import Terms, stems, terms_of
from swarm.state.text.normal_form import fold
from swarm.state.text.quantities import RATIO_UNITS
from swarm.state.text.tokens import tokens

MAX_MEASURES = 6
MAX_BASES = 4  # Of one measure, besides the plain one.
MAX_PARTS = 3
MAX_SOURCES = 10
_GENERAL = stems(lexicon("measures").words("general"))
_DERIVING = stems(lexicon("measures").words("deriving"))
_KEY = set(map(terms_of, lexicon("measures").words("key")))
_SEGMENT = stems(lexicon("questions").words("axes"))


class Variant(NamedTuple):
    fact: Fact
    name: str  # The source's words for the measure.
    part: str  # Such as a segment. Empty for the whole.


def bases(result: Result, dictionary: Dictionary, language: Language) -> ReportSection:
    """A report on a question has only the conventions."""
    return _BasesWriter(result, language).bases([] if result.question else side_by_side(result, dictionary))


def side_by_side(result: Result, dictionary: Dictionary) -> list[list[Variant]]:
    """For each key measure of each source, its figures of one period. Required fields lead, then rival bases."""
    by_id = {fact.id: fact for fact in result.facts}
    fields = (by_id[i] for field in result.fields if field.kind == "field" for i in (*field.facts, *field.disputed))
    keys = _Keys(dictionary, [fact.meaning.measure.text for fact in fields if fact.meaning.measure])
    found: defaultdict[tuple[object, ...], defaultdict[Period, list[Variant]]] = defaultdict(lambda: defaultdict(list))
    for fact in result.audited_facts:
        when = fact.meaning.stated_period
        is_level = fact.value is not None and fact.meaning.kind == "level"
        if when and is_level and fact.confidence != "low" and (variant := keys.variant(fact)):
            measure = fact.evidence[0].source, fact.entity, keys.of(variant.name), fact.unit in RATIO_UNITS
            found[measure][when].append(variant)
    groups = []
    for periods in found.values():
        rivals = [(when, shown) for when, variants in periods.items() if len(shown := _rivals(variants)) > 1]
        if rivals:
            groups.append(max(rivals, key=lambda pair: (_has_bases(pair[1]), pair[0].end, pair[0].months or 0))[1])
    return sorted(groups, key=lambda group: (keys.of(group[0].name) not in keys.required, not _has_bases(group)))


class _Keys:
    def __init__(self, dictionary: Dictionary, required: Sequence[str]) -> None:
        self._dictionary = dictionary
        self.required = {self.of(name) for name in required}
        self._unlisted = (self.required | _KEY) - {frozenset()}

    def of(self, name: str) -> Terms:
        entry = self._dictionary.entry(name)
        return terms_of(entry.name if entry else name)

    def variant(self, fact: Fact) -> Variant | None:
        """As in "Revenue", "Europe: Revenue", "Revenue: Europe", and a row of revenue in the column "Europe"."""
        meaning = fact.meaning
        # The heading of a passage may name a segment, but as often only a topic.
        if not meaning.measure or meaning.texts("qualifier", "heading"):
            return None
        above = meaning.texts("section") or meaning.texts("caption")
        for name in (_bare(text, meaning.basis) for text in (meaning.measure.text, *above[-1:])):
            if self._is_key(name, fact):
                others = (_bare(label.text, meaning.basis) for label in meaning.labels if label.role != "caption")
                parts = [text for text in others if terms_of(text) and self.of(text) != self.of(name)]
                # Only some measures are divided among the parts of a business, and a part is no measure itself.
                is_divided = self.of(name) <= _GENERAL or self.of(name) in self.required
                is_divided &= fact.unit not in RATIO_UNITS
                is_measure = any(terms_of(part) & (_GENERAL | _DERIVING) - terms_of(name) - _SEGMENT for part in parts)
                return Variant(fact, name, ", ".join(parts)) if not parts or (is_divided and not is_measure) else None
        return None

    def _is_key(self, name: str, fact: Fact) -> bool:
        entry = self._dictionary.entry(name)
        return entry.fits_unit(fact.unit) if entry else terms_of(name) in self._unlisted


@lru_cache(maxsize=4096)
def _bare(label: str, basis: tuple[str, ...]) -> str:
    """Without the words that only say its basis: "Adjusted net income" is net income."""
    return " ".join(_words_for(basis).sub(" ", fold(label).text).replace("( )", " ").split()).strip(" ,")


@lru_cache(maxsize=64)
def _words_for(basis: tuple[str, ...]) -> re.Pattern[str]:
    spellings = lexicon("clauses").groups("bases")
    said = [
        *(word for name in basis for word in (name, *spellings.get(name, ()))),
        *lexicon("measures").words("plain_bases"),
    ]
    if PARENT in basis:
        said += (word for language in LANGUAGES for word in tokens(say(language, "parent_company")))
    return re.compile(rf"(?<![a-z-]){any_of(said)}(?![a-z])", re.IGNORECASE)


def _rivals(variants: list[Variant]) -> list[Variant]:
    """The whole on each basis, the plain one first, and then its largest parts. A table's figure is preferred."""
    best: dict[tuple[tuple[str, ...], Terms], Variant] = {}
    for variant in sorted(variants, key=lambda v: (v.fact.meaning.texts("clause") != [], -len(v.fact.evidence))):
        best.setdefault((variant.fact.meaning.basis, terms_of(variant.part)), variant)
    wholes = sorted((v for v in best.values() if not v.part), key=lambda variant: variant.fact.meaning.basis)
    if not wholes:
        return []
    whole = wholes[0].fact
    wholes[1:] = [other for other in wholes[1:] if other.fact.value != whole.value]
    # A source divides a figure in several ways. The parts shown are those of the page that comes nearest to the whole.
    divisions: defaultdict[object, dict[Decimal, Variant]] = defaultdict(dict)
    for variant in best.values():
        fact = variant.fact
        if (
            variant.part
            and (fact.meaning.basis, fact.unit) == (whole.meaning.basis, whole.unit)
            and _size(fact) < _size(whole)
        ):
            divisions[fact.evidence[0].page, *fact.meaning.texts("caption")].setdefault(_size(fact), variant)
    parts = min(divisions.values(), key=lambda parts: abs(sum(parts) - _size(whole)), default={})
    return [*wholes[: 1 + MAX_BASES], *(parts[size] for size in sorted(parts, reverse=True)[:MAX_PARTS])]


def _size(fact: Fact) -> Decimal:
    return abs(fact.value or Decimal(0))


def _has_bases(group: list[Variant]) -> bool:
    return sum(not variant.part for variant in group) > 1


class _BasesWriter(ReportWriter):
    def bases(self, groups: list[list[Variant]]) -> ReportSection:
        section = ReportSection()
        if lines := list(islice(self._conventions(), MAX_SOURCES)):
            section.blocks += [self._say("about conventions"), "\n".join(lines)]
        if shown := groups[:MAX_MEASURES]:
            rows = (self._variant(variant, group[0]) for group in shown for variant in group)
            section.blocks += [self._say("about bases"), self._table(["bases columns"], rows), self._say("more bases")]
            section.cited += [variant.fact.id for group in shown for variant in group]
        blocks = [self._heading("bases"), *section.blocks, *self.legend().blocks] if section.blocks else []
        return ReportSection(blocks, section.cited)

    def _conventions(self) -> Iterator[str]:
        """Sources that share them share a line."""
        sources: defaultdict[Conventions, list[str]] = defaultdict(list)
        for source in self._result.sources:
            if source.conventions:
                sources[source.conventions].append(f"[{source.id}]")
        for conventions, tags in sources.items():
            yield f"- {' '.join(tags)} {escape(say(self._language, 'semicolon').join(self._described(conventions)))}"

    def _described(self, own: Conventions) -> Iterator[str]:
        language, name = self._language, self._say(f"language {own.language}")
        yield name if own.language == UNKNOWN else self._say("written in").format(name)
        yield self._say(f"decimal {own.decimal_mark}")
        if own.date_order:
            yield self._say(own.date_order)
        if own.year_end:
            yield self._say("year end").format(month_name(own.year_end, language))
        if own.period:
            yield self._say("reports on").format(period(own.period, language))
        power = str(Decimal(own.scale or 1).adjusted())
        scale = names("scales", language).get(power, f"{own.scale:,}" if (own.scale or 1) > 1 else "")
        if scale or own.currency:
            currency = names("units", language).get(own.currency or "", own.currency or "")
            yield self._say("default amounts").format(self._say("scaled").format(scale, currency).strip())
        if own.rounding:
            yield self._say(own.rounding)

    def _variant(self, variant: Variant, first: Variant) -> tuple[str, ...]:
        fact, language = variant.fact, self._language
        name = f"{fact.entity}: {first.name}" if fact.entity and len(self._result.sources) > 1 else first.name
        scope = [*(phrase(basis, language) for basis in fact.meaning.basis), *filter(None, [variant.part])]
        return (
            escape(name) if variant is first else "",
            escape(period(fact.period, language)) if variant is first else "",
            escape(", ".join(scope) or self._say("plain basis")) + self._mark(fact.evidence),
            escape(amount(fact, language)),
            printed(fact.evidence[0]),
            self._cite(fact.evidence),
        )
