"""The sentence that reports a conflict, in both languages."""

from collections.abc import Sequence
from decimal import Decimal

from msgspec.structs import replace

from swarm.roles.aligner.mentions import Mention, indexes_of
from swarm.state.checks import Check
from swarm.state.facts import Claim, Sighting
from swarm.state.rounding import size_gap
from swarm.state.text.folding import has_han
from swarm.state.text.quantities import scale_of

_SCALES = ((10**12, " trillion"), (10**9, " billion"), (10**6, " million"), (10**3, " thousand"))
_HAN_SCALES = ((10**8, "亿"), (10**4, "万"))
_HAN_BOUNDS = {"about": "约", "more_than": "超过", "at_least": "至少", "less_than": "不足", "at_most": "不超过"}

Reason = tuple[str, str]  # What may explain a warning, in English and in Chinese.


def describe(mentions: list[Mention], reason: Reason | None) -> tuple[str, str]:
    """In English and in Chinese. `mentions` holds one for each of the values, in reading order."""
    first, *others = mentions
    name, han_name = _names(min(mentions, key=lambda mention: bool(mention.heading)).claim.subject, first.claim.period)
    mixed = len({mention.in_table for mention in mentions}) > 1
    stated = [f"as {printed(mention.sighting)}{_where(mention) if mixed else ''}" for mention in mentions]
    sentence = f"{name} is stated {stated[0]}, but {'' if mixed else 'also '}{' and '.join(stated[1:])}"
    places = [
        ("表中" if m.in_table else "正文中") if mixed else "另一处" if n else "一处" for n, m in enumerate(mentions)
    ]
    chinese = han_name + "，".join(f"{at}为{han_printed(m.sighting)}" for at, m in zip(places, mentions, strict=True))
    if len(others) == 1 and not any(m.claim.is_vague for m in mentions):
        sentence += f", a difference of {difference(first, others[0])}"
        chinese += f"，相差{difference(first, others[0], han=True)}"
    return (f"{sentence}; {reason[0]}.", f"{chinese}；{reason[1]}。") if reason else (f"{sentence}.", f"{chinese}。")


def against_row(said: Mention, subject: str, cells: Sequence[Mention], value: Decimal) -> tuple[str, str]:
    """For a figure in a sentence that should be `value`: one cell, or the change from the second cell to the first."""
    name, han_name = _names(cells[0].claim.subject if len(cells) == 1 else subject, cells[0].claim.period)
    claim, own = said.claim, replace(said.sighting, claim=replace(said.claim, basis=None))
    value = round(value / claim.step, 1) * claim.step
    gap, han_gap = (_amount(abs(abs(claim.value) - value), claim, claim.step, han=han) for han in (False, True))
    shown, han_shown = ([show(cell.sighting) for cell in cells] for show in (printed, han_printed))
    if len(cells) == 1:
        return (
            f"{name} is stated as {printed(own)} in the text, but as {shown[0]} in a table, a difference of {gap}.",
            f"{han_name}正文中为{han_printed(own)}，表中为{han_shown[0]}，相差{han_gap}。",
        )
    is_rate = claim.unit == "%" and cells[0].claim.unit != "%"
    due, han_due = (f"{_plain(value)}%" if is_rate else _amount(value, claim, claim.step, han=h) for h in (False, True))
    return (
        f"The change in {name} is stated as {printed(own)}, but a table goes from {shown[1]} to {shown[0]}, "
        f"which is {due}, a difference of {gap}.",
        f"{han_name}的变动正文中为{han_printed(own)}，但表中由{han_shown[1]}变为{han_shown[0]}，即{han_due}，相差{han_gap}。",
    )


def against_direction(said: Mention, move: str, subject: str, later: Mention, earlier: Mention) -> tuple[str, str]:
    name, han_name = _names(subject, later.claim.period)
    way = ("a rise", "上升") if later.claim.value > earlier.claim.value else ("a fall", "下降")
    size = " ".join(said.sighting.evidence.text.split())
    return (
        f'The text says "{move}" of {name}, by {size}, but a table goes from {printed(earlier.sighting)} '
        f"to {printed(later.sighting)}, which is {way[0]}.",
        f"正文称{han_name}“{move}”{size}，但表中由{han_printed(earlier.sighting)}变为{han_printed(later.sighting)}，是{way[1]}。",
    )


def against_share(share: Mention, part: Mention, base: Mention, actual: Decimal) -> tuple[str, str]:
    name, han_name = _names(share.subject, share.claim.period)
    gap = abs(actual - share.claim.value)
    return (
        f"{name} is stated as {printed(share.sighting)}, but a table has {printed(part.sighting)} of "
        f"{printed(base.sighting)}, which is {actual:.1f}%, a difference of {gap:.1f} percentage points.",
        f"{han_name}正文中为{han_printed(share.sighting)}，但表中{han_printed(part.sighting)}占"
        f"{han_printed(base.sighting)}的{actual:.1f}%，相差{gap:.1f}个百分点。",
    )


def twin_rows(a: Mention, b: Mention) -> tuple[str, str]:
    name, han_name = _names(a.claim.subject, a.claim.period)
    return (
        f'{name} is stated as {printed(a.sighting)}, but as {printed(b.sighting)} for "{b.claim.subject}" in a table '
        f"that repeats its other figures, a difference of {difference(a, b)}.",
        f"{han_name}为{han_printed(a.sighting)}，但另一表中其余数字相同的“{b.claim.subject}”为{han_printed(b.sighting)}，"
        f"相差{difference(a, b, han=True)}。",
    )


def unit_slip(a: Mention, b: Mention, factor: Decimal) -> Check:
    """Beside a table, whose scale serves many figures, the sentence is the likelier mistake."""
    name, han_name = _names(b.claim.subject, b.claim.period)
    return Check(
        kind="unit",
        passed=False,
        figures=indexes_of(a, b),
        # A caption's scale is for money, and may have been lent to a count that it excepts.
        severity="error" if any(m.claim.unit for m in (a, b)) or not (a.in_table or b.in_table) else "warning",
        message=f"{name} is stated as {printed(a.sighting)}{_where(a)}, but as {printed(b.sighting)}{_where(b)}, "
        f"{factor:,} times apart, which is likely a unit slip.",
        chinese=f"{han_name}一处为{han_printed(a.sighting)}，另一处为{han_printed(b.sighting)}，相差{factor:,}倍，很可能是单位有误。",
        stated=None if a.in_table == b.in_table else b.index if a.in_table else a.index,
    )


def _names(subject: str | None, period: str | None) -> tuple[str, str]:
    if not period:
        return f'"{subject}"', f"“{subject}”"
    end, _, length = period.partition("/")
    han = f"截至{end}的{length[:-1]}{'个月' if length[-1] == 'M' else '周'}" if length and "-" in end else period
    return f'"{subject}" for {period_in_words(period)}', f"“{subject}”（{han}）"


def period_in_words(period: str) -> str:
    end, _, length = period.partition("/")
    return (
        f"the {length[:-1]} {'months' if length[-1] == 'M' else 'weeks'} to {end}" if length and "-" in end else period
    )


def _where(mention: Mention) -> str:
    return " in a table" if mention.in_table else " in the text"


def printed(sighting: Sighting) -> str:
    evidence, claim = sighting.evidence, sighting.claim
    scales = [scale for context in evidence.context if (scale := scale_of(context.text))]
    notes = [f"in{word}s" for size, word in _SCALES if size in scales] or [
        c.text for c in evidence.context if scale_of(c.text)
    ]
    notes += [claim.basis] if claim.basis else []
    bound = f"{claim.bound.replace('_', ' ')} " if claim.bound else ""
    return bound + " ".join(evidence.text.split()) + (f" ({', '.join(notes)})" if notes else "")


def han_printed(sighting: Sighting) -> str:
    evidence, claim = sighting.evidence, sighting.claim
    notes = [context.text for context in evidence.context if scale_of(context.text)][:1]
    notes += [claim.basis.replace("decrease", "下降")] if claim.basis else []
    bound = _HAN_BOUNDS[claim.bound] if claim.bound else ""
    return bound + " ".join(evidence.text.split()) + (f"（{'，'.join(notes)}）" if notes else "")


def difference(a: Mention, b: Mention, *, han: bool = False) -> str:
    signless = a.in_table or b.in_table
    gap = size_gap(a.claim, b.claim) if signless else abs(a.claim.value - b.claim.value)
    return _amount(gap, a.claim, min(a.claim.step, b.claim.step), han=han)


def _amount(gap: Decimal, claim: Claim, step: Decimal, *, han: bool) -> str:
    if claim.unit in ("%", "pp"):
        return f"{_plain(gap)}个百分点" if han else f"{_plain(gap)} percentage point{'' if gap == 1 else 's'}"
    scales = _HAN_SCALES if han or has_han(claim.subject or "") else _SCALES
    size, word = next(((size, word) for size, word in scales if step * 100 >= size and step > 1), (1, ""))
    return _plain(gap / size) + word


def _plain(value: Decimal) -> str:
    return f"{value.normalize():,f}"
