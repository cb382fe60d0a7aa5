"""Selects and formats the facts for the summarizer's prompts."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from decimal import Decimal
from itertools import chain, zip_longest

from swarm.config.models import Language
from swarm.roles.summarizer.key_facts import key_facts
from swarm.state.dictionary import dictionary_with
from swarm.state.document import Span
from swarm.state.facts import Fact
from swarm.state.period import Period
from swarm.state.phrases import label, length_of, month_name, names, one_line, phrase
from swarm.state.result import FieldAnswer, Result
from swarm.state.text.quantities import scan
from swarm.state.text.tokens import normalise
from swarm.state.work import SummarizeInput

MAX_OFFERED = 80
MAX_ERROR = Decimal("0.05")  # Of rounding: 4.2 may become 4, but 1.4 may not become 1.
NUMBERS_PER_STATEMENT = 4
MAX_QUOTED = 400


def undisputed(result: Result) -> list[Fact]:
    """Those that prose can be checked against: no error disputes them, and a number says what it counts."""
    wrong = {e.place for finding in result.findings if finding.severity == "error" for e in finding.evidence}

    def is_disputed(fact: Fact) -> bool:
        if fact.value is not None:
            return any(e.place in wrong for e in fact.evidence)
        sentences = ((e.source, e.start - max(0, e.quote.find(e.text)), len(e.quote)) for e in fact.evidence)
        return any(own == source and 0 <= at - start < size for own, start, size in sentences for source, at in wrong)

    return [fact for fact in result.audited_facts if (fact.subject or fact.statement) and not is_disputed(fact)]


def offered(job: SummarizeInput, most_bytes: int) -> dict[str, Fact]:
    """By the short id that the model sees, most relevant first."""
    result, language = job.result, job.language
    usable = {fact.id: fact for fact in undisputed(result)}
    answers = [usable[i] for i in answering(result.fields) if i in usable]
    if result.question:
        return fitting(answers, most_bytes, language)
    unclear = _told_apart_by_nothing(usable.values())
    ranked = key_facts(
        [fact for fact in usable.values() if fact.value is not None and fact.id not in unclear],
        MAX_OFFERED,
        dictionary_with(job.dictionary),
    )
    statements = [fact for fact in usable.values() if fact.value is None]
    for n, statement in enumerate(statements[:MAX_OFFERED], 1):
        ranked.insert(n * (NUMBERS_PER_STATEMENT + 1) - 1, statement)
    top = list({fact.id: fact for fact in (*answers, *ranked)}.values())
    return fitting(top[: max(1, len(usable) * 4 // 5)], most_bytes, language)


def answering(fields: Iterable[FieldAnswer]) -> list[str]:
    """The ids of their facts. The fields take turns."""
    return list(dict.fromkeys(filter(None, chain.from_iterable(zip_longest(*(field.facts for field in fields))))))


def fitting(facts: Sequence[Fact], most_bytes: int, language: Language) -> dict[str, Fact]:
    chosen: dict[str, Fact] = {}
    for fact in facts[:MAX_OFFERED]:
        name = f"F{len(chosen) + 1}"
        if (size := size_of([line(name, fact, language)])) <= most_bytes:
            chosen[name] = fact
            most_bytes -= size
    return chosen


def _told_apart_by_nothing(facts: Iterable[Fact]) -> set[str]:
    """Facts with the same labels and different values. A sentence about one would pass it off as the only one."""
    groups: defaultdict[tuple[str | None, ...], dict[str, Decimal]] = defaultdict(dict)
    for fact in facts:
        if fact.value is not None:
            groups[fact.entity, normalise(fact.subject or ""), fact.period, fact.basis, fact.unit][fact.id] = fact.value
    spans = ((group, min(group.values()), max(group.values())) for group in groups.values())
    return {name for group, low, high in spans if high - low > abs(high) * MAX_ERROR for name in group}


def size_of(lines: Iterable[str]) -> int:
    return sum(len(text.encode()) + 1 for text in lines)


def line(name: str, fact: Fact, language: Language, *, names_entity: bool = True) -> str:
    if fact.value is None:  # The source's words, not a model's paraphrase of them.
        quote = one_line(fact.evidence[0].quote)
        return f'{name} | "{quote[:MAX_QUOTED]}{"…" * (len(quote) > MAX_QUOTED)}"'
    subject = f"{fact.entity}: {label(fact, language)}" if fact.entity and names_entity else label(fact, language)
    when = spoken_period(fact.meaning.stated_period, language)
    return one_line(f"{name} | {subject} | {when or '-'} | {figure(fact, language)}")


def figure(fact: Fact, language: Language) -> str:
    """As the source prints it, unless that needs a header to be understood."""
    printed = one_line(fact.evidence[0].text)
    read = [(q.value, q.value_to, q.unit) for q in scan(printed, Span(0, len(printed)))]
    if read != [(fact.value, fact.value_to, fact.unit)]:
        ends = (spoken(value, fact.unit, language) for value in (fact.value, fact.value_to) if value is not None)
        printed = phrase("range", language).join(ends)
    return f"{phrase(fact.bound, language)} {printed}" if fact.bound else printed


def spoken(value: Decimal, unit: str | None, language: Language) -> str:
    """Exact, and with its scale in words, since models miscount zeros."""
    scales = names("spoken_scales", language).items()
    power, scale = next(((int(n), word) for n, word in scales if abs(value) >= 10 ** int(n)), (0, ""))
    digits = f"{value.scaleb(-power).normalize() if power else value:,f}{scale}"
    if unit == "USD" and language == "en":
        return f"{'-' * (value < 0)}${digits.lstrip('-')}"
    name = names("units", language).get(unit or "", unit or "")
    return f"{digits} {name}" if name[:1].isascii() and name[:1].isalpha() else digits + name


def spoken_period(period: Period | None, language: Language) -> str:
    """As prose would put it, so that a model can copy it."""
    if period is None:
        return ""
    if period.part:
        form = "quarter" if period.grain == "quarter" else f"half {period.part}"
    else:
        form = "year" if period.is_named else "day" if period.has_day else "month"
    month = month_name(period.end.month, language)
    end = phrase(f"spoken {form}", language).format(year=period.year, part=period.part, month=month, day=period.end.day)
    return (length_of(period, language) or "{}").format(end)
