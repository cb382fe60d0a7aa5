"""The messages of the aligner's failed checks."""

from collections.abc import Sequence
from decimal import Decimal

from swarm.roles.aligner.figures import AlignerFigure
from swarm.roles.aligner.linker.options import Option
from swarm.state.facts import Claim, Sighting
from swarm.state.interval import size_gap
from swarm.state.lang import UNSPACED, entries
from swarm.state.lang.forms import has_han
from swarm.state.lang.messages import Text, joined, say, text
from swarm.state.meaning import DECREASE
from swarm.state.period import Period
from swarm.state.text.quantities import scale_of


def describe(mentions: list[AlignerFigure]) -> Text:
    """`mentions` holds one for each of the values, in reading order."""
    first, *others = mentions
    name = _name(min(mentions, key=lambda mention: bool(mention.heading)).claim.subject, first.period)
    mixed = len({mention.in_table for mention in mentions}) > 1
    stated = [
        _where(mention) if mixed else text("in_another_place" if n else "in_one_place", value=printed(mention.sighting))
        for n, mention in enumerate(mentions)
    ]
    said = text(
        "conflict_of_kinds" if mixed else "conflict", name=name, first=stated[0], others=joined("and", stated[1:])
    )
    return finished(said, first, others[0] if len(others) == 1 else None)


def finished(said: Text, a: AlignerFigure, b: AlignerFigure | None, reason: Text | None = None) -> Text:
    """With the difference between two exact figures, and what may explain it."""
    if b and not (a.claim.is_vague or b.claim.is_vague):
        said = text("with_gap", text=said, gap=difference(a, b))
    return text("sentence", text=text("with_reason", text=said, reason=reason) if reason else said)


def against_option(said: AlignerFigure, option: Option, misdated: Option | None) -> Text:
    """`misdated` is what the number does fit: the same for another period."""
    claim, own, cells = said.claim, printed(said.sighting, bases=()), [printed(c.sighting) for c in option.cells]
    name = _name(option.line.subject or claim.subject or said.sighting.evidence.text, option.period)
    value, due, gap = _due(claim, option)
    if option.form == "cell":
        told = text("against_cell", name=name, own=own, cell=cells[0], gap=gap)
    elif option.form == "share":
        told = text("against_share", name=name, share=own, part=cells[0], base=cells[1], actual=_plain(value), gap=gap)
    elif option.other:
        figures = {"first": cells[0], "second": cells[1], "other": option.other.subject}
        told = text("against_pair", name=name, own=own, how=text(f"their_{option.form}"), due=due, gap=gap, **figures)
    else:
        told = text("against_cells", name=name, own=own, old=cells[1], new=cells[0], due=due, gap=gap)
    if misdated and misdated.period:
        told = text(
            "with_reason", text=told, reason=text("figure_of", own=own, period=period_in_words(misdated.period))
        )
    return text("sentence", text=told)


def against_link(said: AlignerFigure, option: Option) -> Text:
    """For a link that a model made."""
    sides = [text("side", value=printed(c.sighting), name=_name(c.subject, c.period)) for c in option.cells]
    _, due, gap = _due(said.claim, option)
    own, terms = printed(said.sighting, bases=()), joined("and", sides)
    if option.form == "cell":
        return text("against_link", own=own, terms=terms, gap=gap)
    return text("against_links", own=own, terms=terms, how=text(f"linked_{option.form}"), due=due, gap=gap)


def _due(claim: Claim, option: Option) -> tuple[Decimal, Text, Text]:
    """What the option comes to, the same in words, and how far the claim is from it."""
    value = round(option.value.value / claim.step, 1) * claim.step
    due = text("in_percent", value=_plain(value)) if claim.unit == "%" else _amount(value, claim, claim.step)
    return value, due, _amount(abs(abs(claim.value) - value), claim, claim.step)


def against_echo(first: AlignerFigure, second: AlignerFigure, words: str) -> Text:
    """`words` are some that both sentences have, for two numbers without one name."""
    if first.subject and first.subject.casefold() == second.subject.casefold() and first.period == second.period:
        return describe([first, second])
    said = text("against_echo", words=words, first=printed(first.sighting), second=printed(second.sighting))
    return finished(said, first, second)


def against_source(own: AlignerFigure, source: AlignerFigure) -> Text:
    name = _name(own.subject or source.subject, own.period or source.period)
    said = text("against_source", name=name, own=printed(own.sighting), source=printed(source.sighting))
    return finished(said, own, source)


def formula(option: Option) -> Text:
    """Empty for a cell by itself."""
    first, second = (" ".join(cell.sighting.evidence.text.split()) for cell in (option.cells[0], option.cells[-1]))
    return Text("", "") if option.form == "cell" else text(f"formula_{option.form}", first=first, second=second)


def of_another_period(said: AlignerFigure, cell: AlignerFigure) -> Text:
    assert cell.period
    name, period = _name(cell.subject, said.period), period_in_words(cell.period)
    return text("another_period", name=name, own=printed(said.sighting), cell=printed(cell.sighting), period=period)


def against_direction(
    said: AlignerFigure, move: str, subject: str, later: AlignerFigure, earlier: AlignerFigure
) -> Text:
    return text(
        "against_direction" if said.is_change else "against_level",
        move=move,
        name=_name(subject, later.period),
        size=" ".join(said.sighting.evidence.text.split()),
        old=printed(earlier.sighting),
        new=printed(later.sighting),
        way=text("a_rise" if later.claim.value > earlier.claim.value else "a_fall"),
    )


def twin_rows(a: AlignerFigure, b: AlignerFigure) -> Text:
    first, second = printed(a.sighting), printed(b.sighting)
    return text(
        "twin_rows", name=_name(a.subject, a.period), first=first, second=second, other=b.subject, gap=difference(a, b)
    )


def unit_slip(a: AlignerFigure, b: AlignerFigure, factor: Decimal) -> Text:
    return text(
        "unit_slip",
        name=_name(b.subject, b.period),
        first=printed(a.sighting),
        second=printed(b.sighting),
        first_where=_where(a),
        second_where=_where(b),
        factor=f"{factor:,}",
    )


def _name(subject: str | None, period: Period | None) -> Text:
    return (
        text("figure_for", subject=subject, period=period_in_words(period)) if period else text("quoted", text=subject)
    )


def period_in_words(period: Period) -> Text:
    if period.is_named or period.is_day or not period.has_day:
        return text("as_is", value=period)
    key, count = ("weeks_to", period.weeks) if period.grain == "weeks" else ("months_to", period.months)
    return text(key, count=count, end=period.end)


def _where(mention: AlignerFigure) -> Text:
    return text("in_a_table" if mention.in_table else "in_the_text", value=printed(mention.sighting))


def printed(sighting: Sighting, bases: Sequence[str] | None = None) -> Text:
    """With its bound, the scale that it was lent, and its own bases or these."""
    evidence, claim = sighting.evidence, sighting.claim
    lent = next(((context.text, scale) for context in evidence.context if (scale := scale_of(context.text))), None)
    if bases is None:
        bases = sorted([*claim.meaning.basis, *[DECREASE] * (claim.meaning.direction == "fall")])

    def worded(language: str) -> str:
        notes = (
            [entries(language, "messages").get("in_scale", {}).get(str(lent[1].adjusted()), lent[0])] if lent else []
        )
        notes += [say(language, basis) if basis == DECREASE else basis for basis in bases]
        value = say(language, claim.bound or "as_is", value=" ".join(evidence.text.split()))
        return say(language, "aside", text=value, aside=say(language, "comma").join(notes)) if notes else value

    return Text(*map(worded, Text._fields))


def difference(a: AlignerFigure, b: AlignerFigure) -> Text:
    signless = a.in_table or b.in_table
    gap = size_gap(a.claim, b.claim) if signless else abs(a.claim.value - b.claim.value)
    return _amount(gap, a.claim, min(a.claim.step, b.claim.step))


def _amount(gap: Decimal, claim: Claim, step: Decimal) -> Text:
    if claim.unit in ("%", "pp"):
        return text("percentage_point" if gap == 1 else "percentage_points", value=_plain(gap))

    def worded(language: str) -> str:
        scales = entries(UNSPACED if has_han(claim.subject or "") else language, "messages")["scales"]
        power = next((power for power in scales if step * 100 >= 10 ** int(power) and step > 1), None)
        return str(scales[power].format(value=_plain(gap.scaleb(-int(power))))) if power else _plain(gap)

    return Text(*map(worded, Text._fields))


def _plain(value: Decimal) -> str:
    return f"{value.normalize():,f}"
