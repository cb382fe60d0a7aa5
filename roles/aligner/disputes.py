"""Builds the failed check for a sentence's number that disagrees with its likeliest link."""

from decimal import Decimal

from swarm.roles.aligner.figures import AlignerFigure, indexes_of
from swarm.roles.aligner.linker.echoes import Echo
from swarm.roles.aligner.linker.links import CLEAR_LEAD, Links, fitting
from swarm.roles.aligner.linker.options import Option
from swarm.roles.aligner.linker.phrases import NumberPhrase
from swarm.roles.aligner.linker.words import name_in
from swarm.roles.aligner.messages import against_echo, against_option
from swarm.roles.aligner.typos import is_swapped, mistyped_digits
from swarm.state.checks import Check, Mends, Witnesses, failed
from swarm.state.facts import Claim
from swarm.state.interval import Interval, for_change, for_growth, for_share, significant_digits, total
from swarm.state.lang import patterns
from swarm.state.lang.forms import has_han
from swarm.state.meaning import FORECAST, PARENT, RESTATED
from swarm.state.text.quantities.vocabulary import DURATIONS

said = patterns("rows")

KINDS = {
    "cell": "conflict",
    "difference": "change",
    "growth": "change",
    "share": "share",
    "sum": "sum",
    "ratio": "ratio",
}
_WORTH_WEIGHING = -0.5  # Log odds that it is wrong.
_TELLING = 1.5  # The weight of the words that two names share.
_FAINT = -1.0  # Log odds of a link.
_MOSTLY = 0.7
_SAME_WORDING = 24  # Characters.


def dispute(links: Links) -> Check | None:
    """None if it is unlikely to be wrong, or has an excuse."""
    rival = links.rival
    if rival is None or links.doubt < _WORTH_WEIGHING or _is_nudged(links, rival):
        return None
    if isinstance(rival, Echo):
        return None if _are_two_things(links.phrase, rival) else _against_echo(links, rival)
    is_real = rival.form == "growth" and said.real.search(rival.line.subject)
    is_of_another_year = rival.features["same_period"] < -1 and rival.features["year_is_named"] == 0
    has_excuse = any(test(links.phrase, rival) for test in (_is_unnamed, _is_adjusted, is_about_another))
    if is_real or is_of_another_year or has_excuse:
        return None
    return _against_option(links, rival)


def misdated(links: Links) -> Option | None:
    """The cell that a number plainly repeats, if the year beside the number is not that cell's."""
    phrase, option = links.phrase, fitting(links.options)
    if not (option and option.form == "cell" and option.line.label == links.options[0].line.label):
        return None
    if not (phrase.period and option.period and names_the_row(option) and not is_about_another(phrase, option)):
        return None
    figure = phrase.figure
    beside = figure.times_before[-1:] if said.dated_before.search(figure.before) else ()
    beside += figure.times_after[:1] if said.dated_after.match(figure.after) else ()
    is_dated = phrase.period.is_year and [time.period for time in beside] == [phrase.period]
    others: list[Option | Echo] = [*links.options, *links.echoes]
    is_elsewhere = all(one.features["same_period"] < -1 for one in others if one.fits)
    is_plain = significant_digits(phrase.claim) > 2 and not (phrase.is_change or option.features["respectively"])
    is_flow = option.period.grain == "year" and not said.opening.search(option.line.subject)
    return option if is_dated and is_elsewhere and is_plain and is_flow else None


def names_the_row(option: Option) -> bool:
    return max(option.features[name] for name in ("label_around", "label_in_subject", "same_entry")) >= 1


def is_about_another(phrase: NumberPhrase, option: Option) -> bool:
    """Whether the sentence gives it a basis, a place or a base that the table does not have."""
    line, cell = option.line, option.cells[0]
    known = line.terms | line.context | (option.other.terms if option.other else frozenset())
    has_other_basis = phrase.other_basis and not said.other_basis.search(" ".join((line.subject, *line.heading)))
    is_forecast = FORECAST in phrase.claim.meaning.basis and FORECAST not in cell.claim.meaning.basis
    is_against_another = option.form != "cell" and phrase.zones["rival"] and phrase.zones["rival"].isdisjoint(known)
    is_repaid = said.repaid.search(phrase.lead[-_SAME_WORDING:]) and not said.repayment.search(line.subject)
    is_a_part = said.a_part.match(phrase.figure.after) and option.form != "share" and phrase.claim.unit != "%"
    return any(
        (has_other_basis, is_forecast, is_against_another, is_repaid, is_a_part, phrase.zones["narrowing"] - known)
    )


def _is_adjusted(phrase: NumberPhrase, option: Option) -> bool:
    """Whether the sentence has a basis, such as "adjusted" or "pro forma", and the table shows none."""
    own, theirs = ({*one.claim.meaning.basis} - {RESTATED, PARENT} for one in (phrase, option.cells[0]))
    return bool(own) and not theirs and name_in(*own).isdisjoint(option.line.terms | option.line.context)


def _is_unnamed(phrase: NumberPhrase, option: Option) -> bool:
    """Whether little but its value speaks for the link. "n" and "SD" name nothing, and "12 months" says only when."""
    seen, line, unit = option.features, option.line, phrase.claim.unit
    is_symbol = max(map(len, line.terms), default=0) < 3 and not has_han(line.subject)
    is_a_term = seen["selects"] or (unit in DURATIONS and unit != line.cells[0].claim.unit and unit not in line.terms)
    is_said = seen["label_in_sentence"] > _MOSTLY or seen["same_entry"] > 0 or seen["line_fits_sentence"]
    return bool(is_symbol or is_a_term or (option.odds < _FAINT and not is_said))


def _are_two_things(phrase: NumberPhrase, echo: Echo) -> bool:
    """Reports say the same of each segment and year in the same words. Then the other numbers differ too."""
    a, b, seen = phrase, echo.other, echo.features
    is_parallel = seen["is_taken"] or seen["siblings_differ"] > seen["siblings_in_step"] / 2
    is_reworded = seen["same_sentence"] > _MOSTLY and seen["words_unsaid"] and seen["its_words_unsaid"]
    is_parallel = is_parallel or (is_reworded and not seen["siblings_fit"])  # "Above the median", and "below" it.
    # A few words are the same for every part of a business, and a paragraph seldom repeats itself.
    is_of_a_part = a.zones["scope"] != b.zones["scope"] and seen["name_weight"] < _TELLING and not seen["siblings_fit"]
    is_narrower = any(x.zones["narrowing"] - y.zones["sentence"] - y.zones["headings"] for x, y in ((a, b), (b, a)))
    has_other_names = all(x.zones["names"] - y.zones["sentence"] for x, y in ((a, b), (b, a)))
    is_apart = seen["same_period"] < 0 or not seen["same_years"] or (seen["is_next"] and seen["same_passage"])
    has_other_basis = a.other_basis != b.other_basis or a.claim.basis != b.claim.basis
    return any((is_parallel, is_of_a_part, is_narrower, has_other_names, is_apart, has_other_basis))


def is_cut_short(claim: Claim, due: Interval) -> bool:
    """Or nudged by one in its last place, as a figure is when it was worked out before rounding."""
    gap, digits = due.value - abs(claim.value), significant_digits(claim)
    return (digits > 1 and 0 < gap < claim.step) or (digits > 2 and abs(gap) <= claim.step)


def _is_nudged(links: Links, rival: Option | Echo) -> bool:
    candidates: list[Option | Echo] = [*links.options, *links.echoes]
    return any(is_cut_short(links.phrase.claim, one.value) for one in candidates if one.odds > rival.odds - CLEAR_LEAD)


def of_values(claim: Claim, due: Interval) -> Witnesses:
    gap, typed = abs(abs(claim.value) - due.value), mistyped_digits(claim.value, due.value, claim.step)
    return {
        "like_digits": max(0, typed - 2) * (gap >= 9 * claim.step),
        "one_digit_off": typed == 2,
        "swapped_digits": typed > 1 and is_swapped(claim.value, due.value, claim.step),
        "nearly_holds": gap <= 2 * claim.step + due.width,
        "slight_miss": not typed and gap * 30 < due.value,
        "far_off": not typed and not due.value / 2 < abs(claim.value) < due.value * Decimal("1.7"),
        "bounded": claim.bound is not None,
    }


def _against_option(links: Links, option: Option) -> Check:
    phrase, seen, other = links.phrase, option.features, fitting(links.options)
    is_borne_out = seen["line_fits_sentence"] or seen["row_fits"]
    is_of_the_row = other and (other.line, other.form, other.other) == (option.line, option.form, option.other)
    earlier = other if is_of_the_row else None
    witnesses: Witnesses = {
        **of_values(phrase.claim, option.value),
        "names_the_row": names_the_row(option),
        "same_meaning": seen["same_period"] > 0
        and not (seen["clause_unexplained"] or seen["tail_unknown"] or seen["rivals"]),
        "sentence_agrees": int(seen["line_fits_sentence"] / 2 + seen["row_fits"]),
        "wrong_period": bool(earlier) and significant_digits(phrase.claim) > 2,
        "fits_another": int(max(0, links.beyond_chance(other))) if other and not earlier else 0,
        "period_unsure": bool(earlier) and seen["same_period"] <= 0,
        "row_unsure": option.odds < _FAINT
        or not (is_borne_out or (names_the_row(option) and not seen["proper_unknown"])),
        "run_differs": not is_borne_out and seen["run_misses"] > 0,
        "worked_out": option.form != "cell",
        "other_source": option.cells[0].source != phrase.source,
    }
    message, figures = against_option(phrase, option, earlier), indexes_of(phrase, *option.cells)
    mends = mends_of(phrase, option)
    return failed(KINDS[option.form], figures, message, witnesses, stated=phrase.index, mends=mends, odds=links.doubt)


def _against_echo(links: Links, echo: Echo) -> Check:
    phrase, other, seen = links.phrase, echo.other, echo.features
    witnesses: Witnesses = {
        **of_values(phrase.claim, echo.value),
        "same_wording": seen["same_wording"] >= _SAME_WORDING,
        "sentences_agree": int(seen["siblings_fit"] / 2),
        "same_meaning": seen["same_subject"] == 1 and seen["same_period"] > 0,
        "only_words": seen["siblings_fit"] < 2 or seen["siblings_differ"] > 0,
        "other_source": other.source != phrase.source,
    }
    first, second = sorted((phrase, other), key=lambda one: one.index)
    words = first.subject or second.subject or " ".join(first.lead.split()[-6:])
    mends = {
        a.index: abs(Interval.of(b.claim)).signed_like(a.claim.value) for a, b in ((first, second), (second, first))
    }
    said = against_echo(first, second, words)
    return failed("conflict", indexes_of(first, second), said, witnesses, mends=mends, odds=links.doubt)


def mends_of(phrase: AlignerFigure, option: Option) -> Mends:
    stated = abs(Interval.around(phrase.claim.value, phrase.claim.step))
    first, last = (Interval.of(cell.claim) for cell in (option.cells[0], option.cells[-1]))
    unscaled = stated * (1 / option.scale)
    mends: tuple[Interval | None, ...]
    match option.form:
        case "cell":
            mends = (unscaled.signed_like(first.value),)
        case "share" | "ratio":
            mends = for_share(first, last, stated * (100 if option.form == "ratio" else 1))
        case "growth":
            mends = for_growth(first, last, stated.signed_like(abs(first.value) - abs(last.value)))
        case "difference":
            mends = for_change(first, last, unscaled.signed_like(first.value - last.value))
        case "sum":
            terms = [Interval.of(cell.claim) for cell in option.cells]
            mends = tuple(unscaled - total(terms[:n] + terms[n + 1 :]) for n in range(len(terms)))
    own = {phrase.index: option.value.signed_like(phrase.claim.value)}
    return {**own, **{cell.index: mend for cell, mend in zip(option.cells, mends, strict=True)}}
