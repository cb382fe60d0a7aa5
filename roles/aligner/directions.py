"""Builds the failed check for a direction word, such as "rose", that the linked table row contradicts."""

from swarm.roles.aligner.disputes import is_about_another, names_the_row
from swarm.roles.aligner.figures import AlignerFigure, indexes_of
from swarm.roles.aligner.linker.links import Links
from swarm.roles.aligner.linker.options import Option
from swarm.roles.aligner.messages import against_direction
from swarm.state.checks import Check, failed
from swarm.state.interval import may_be_equal, significant_digits
from swarm.state.lang import patterns
from swarm.state.precompiled import compiled

said = patterns("rows")

_BRACKETS = compiled(r"[(（][^()（）]*[)）]")
_WORTH_WEIGHING = -1.5  # Log odds of a link.
_Move = tuple[Option, AlignerFigure, AlignerFigure]  # A link, with its later and its earlier cell.


def wrong_direction(links: Links) -> Check | None:
    phrase = links.phrase
    if not phrase.way or phrase.claim.is_vague or not (move := _of_change(links) or _of_level(links)):
        return None
    option, later, earlier = move
    seen, label = option.features, _BRACKETS.sub("", option.line.subject).casefold()
    is_chance = significant_digits(phrase.claim) < 2 and not seen["line_fits_sentence"] and option.odds < 0
    has_other_sign = said.rank.search(label) or not all(word in label for word in said.signed.findall(phrase.lead))
    if is_chance or has_other_sign or is_about_another(phrase, option):
        return None
    witnesses = {
        "names_the_row": names_the_row(option),
        "size_agrees": significant_digits(phrase.claim),
        "sentence_agrees": int(seen["line_fits_sentence"] / 2),
        "period_unsure": seen["same_period"] < 0 or later.claim.basis != earlier.claim.basis,
        "names_a_part": bool(seen["clause_unexplained"] or seen["tail_unknown"]),
    }
    message = against_direction(phrase, phrase.move, option.line.subject, later, earlier)
    figures = indexes_of(phrase, later, earlier)
    return failed("change", figures, message, witnesses, stated=phrase.index, odds=option.odds)


def _of_change(links: Links) -> _Move | None:
    """As in "rose 12%": every change of that size goes the other way."""
    fitting = [one for one in links.options if one.fits and one.form in ("difference", "growth") and not one.other]
    if not fitting or fitting[0].odds < _WORTH_WEIGHING or not all(one.is_turned_by(links.phrase) for one in fitting):
        return None
    return fitting[0], fitting[0].cells[0], fitting[0].cells[-1]


def _of_level(links: Links) -> _Move | None:
    """As in "rose to 440", with no other figure or time. A quarter is left alone, as it may mean the one before."""
    phrase, option = links.phrase, links.agreeing(links.options)
    if not (option and option.form == "cell" and names_the_row(option)):
        return None
    is_alone = option.features["figures"] == 1 and len(phrase.years) < 2
    if not is_alone or phrase.is_change or phrase.link.role != "new":
        return None
    later, period = option.cells[0], option.period
    if not (period and period.grain == "year" and option.features["same_period"] >= 0) or later.is_change:
        return None
    years = ((cell.period, cell) for cell in option.line.cells if cell.period)
    before = [cell for other, cell in years if other.grain == "year" and other.year == period.year - 1]
    if len(before) != 1 or may_be_equal(later.claim, before[0].claim):
        return None
    new, old = later.claim.value, before[0].claim.value
    return (option, later, before[0]) if min(new, old) > 0 and (new - old) * phrase.way < 0 else None
