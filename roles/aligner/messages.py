"""The sentence that reports a conflict."""

from decimal import Decimal

from swarm.roles.aligner.groups import Mention
from swarm.state.facts import Sighting
from swarm.state.folding import has_han
from swarm.state.quantities import scale_of

_SCALES = ((10**12, " trillion"), (10**9, " billion"), (10**6, " million"), (10**3, " thousand"))
_HAN_SCALES = ((10**8, "亿"), (10**4, "万"))
_BOUNDS = {
    "about": "about",
    "more_than": "more than",
    "at_least": "at least",
    "less_than": "less than",
    "at_most": "at most",
}


def describe(mentions: list[Mention], reason: str) -> str:
    """`mentions` holds one for each of the values, in reading order."""
    first, *others = mentions
    subject = min(mentions, key=lambda mention: bool(mention.heading)).claim.subject
    name = f'"{subject}"' + (f" for {period_in_words(first.claim.period)}" if first.claim.period else "")
    mixed = len({mention.in_table for mention in mentions}) > 1
    stated = [f"as {printed(mention.sighting)}{_where(mention) if mixed else ''}" for mention in mentions]
    sentence = f"{name} is stated {stated[0]}, but {'' if mixed else 'also '}{' and '.join(stated[1:])}"
    if len(others) == 1 and not any(m.claim.value_to is not None or m.claim.bound for m in mentions):
        sentence += f", a difference of {difference(first, others[0])}"
    return f"{sentence}; {reason}." if reason else f"{sentence}."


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
    bound = f"{_BOUNDS[claim.bound]} " if claim.bound else ""
    return bound + " ".join(evidence.text.split()) + (f" ({', '.join(notes)})" if notes else "")


def difference(a: Mention, b: Mention) -> str:
    signless = a.in_table or b.in_table
    gap = abs(abs(a.claim.value) - abs(b.claim.value)) if signless else abs(a.claim.value - b.claim.value)
    if a.claim.unit == "%":
        return f"{_plain(gap)} percentage point{'' if gap == 1 else 's'}"
    step = min(a.claim.step, b.claim.step)
    scales = _HAN_SCALES if has_han(a.claim.subject or "") else _SCALES
    size, word = next(((size, word) for size, word in scales if step * 100 >= size and step > 1), (1, ""))
    return _plain(gap / size) + word


def _plain(value: Decimal) -> str:
    return f"{value.normalize():,f}"
