"""A number in a sentence agrees with the table cell that it repeats, or with the change or share that cells give.

The linker finds the row by the sentence's words, its period and its other numbers, and never by the value in question.
A number that is cut short instead of rounded is left alone. So is growth at constant prices or currency.
"""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from math import log

from swarm.roles.aligner.likeness import mistyped_digits
from swarm.roles.aligner.linker import Links
from swarm.roles.aligner.linker.options import Option
from swarm.roles.aligner.linker.phrases import Phrase
from swarm.roles.aligner.mentions import indexes_of
from swarm.roles.aligner.messages import against_option
from swarm.roles.aligner.scope import TaskScope
from swarm.roles.rules.rule import Example, Rule
from swarm.state.checks import Check, Mends, Witnesses, failed
from swarm.state.interval import Interval, for_change, for_growth, for_share, significant_digits
from swarm.state.lang import patterns

_KINDS = {"cell": "conflict", "difference": "change", "growth": "change", "share": "share"}
_AROUND = 4  # Linked numbers on each side.
# Log odds.
_AGREED = 2.5  # That a match is no chance.
_WORTH_WEIGHING = -1.8  # Of a link.
_CLEAR_LEAD = 1.2  # Of a link over one that the value fits.
_RESULTS = """

| (in millions) | 2024 | 2023 |
|---|---|---|
| Revenue | $24,250 | $22,119 |
| Operating income | 9,713 | 9,082 |
| Net income | 6,747 | 6,379 |
"""


def check(scope: TaskScope) -> Iterator[Check]:
    for at, links in enumerate(scope.links):
        phrase, best, fitting = links.phrase, links.ranked[0], links.fitting
        if fitting and (fitting.option.odds > best.option.odds - _CLEAR_LEAD or best.option.odds < _WORTH_WEIGHING):
            if _beyond_chance(phrase, fitting.option) >= _AGREED and phrase.claim.bound in (None, "about"):
                option = fitting.option
                yield Check(kind=_KINDS[option.form], passed=True, figures=indexes_of(phrase, *option.cells))
        elif best.option.odds >= _WORTH_WEIGHING and not _is_excused(links):
            yield _failure(links, scope.links[max(0, at - _AROUND) : at + _AROUND + 1])


def _beyond_chance(phrase: Phrase, option: Option) -> float:
    width = Interval.of(phrase.claim).width + option.value.width
    return option.odds + log(1 + abs(phrase.claim.value) / width)


def _is_excused(links: Links) -> bool:
    phrase, best = links.phrase, links.ranked[0]
    if best.option.form == "growth" and (
        best.features["other_basis"] or patterns("rows").real.search(best.option.line.subject)
    ):
        return True
    size, step = abs(phrase.claim.value), phrase.claim.step
    likely = (one.option for one in links.ranked if one.option.odds > best.option.odds - _CLEAR_LEAD)
    return significant_digits(phrase.claim) > 1 and any(0 < option.value.value - size < step for option in likely)


def _neighbours(links: Links, around: Sequence[Links]) -> Witnesses:
    """Whether the numbers around it that seem to repeat the same table do so."""
    table = links.ranked[0].option.line.table
    alike = [other for other in around if other is not links and other.ranked[0].option.line.table == table]
    agreeing = sum(bool(other.fitting and other.fitting.option.line.table == table) for other in alike)
    return {"neighbours_agree": agreeing, "neighbours_differ": len(alike) - agreeing}


def _failure(links: Links, around: Sequence[Links]) -> Check:
    phrase, best, fitting = links.phrase, links.ranked[0], links.fitting
    option, seen, claim = best.option, best.features, phrase.claim
    due = option.value
    gap, typed = abs(abs(claim.value) - due.value), mistyped_digits(claim.value, due.value, claim.step)
    rivals = (one.option.odds for one in links.ranked[1:] if not one.option.value.meets(due))
    is_misdated = bool(fitting and fitting.option.line is option.line and fitting.option.form == option.form)
    witnesses: Witnesses = {
        "names_the_row": max(seen["label_around"], seen["label_in_subject"], seen["same_entry"]) >= 1,
        "same_meaning": seen["same_period"] > 0
        and not (seen["clause_unexplained"] or seen["tail_unknown"] or seen["rivals"]),
        "sentence_agrees": int(seen["line_fits_sentence"] / 2 + seen["row_fits"]),
        **_neighbours(links, around),
        "only_table": len({one.option.line.table for one in links.ranked}) == 1,
        "sure_link": int(max(0, min(7, option.odds))),
        "clear_lead": int(min(7, 2 * (option.odds - max(rivals, default=-9)))),
        "wrong_period": is_misdated and significant_digits(claim) > 2,
        "like_digits": max(0, typed - 2) * (gap > 9 * claim.step),
        "one_digit_off": typed == 2,
        "fits_another": int(max(0, _beyond_chance(phrase, fitting.option))) if fitting and not is_misdated else 0,
        "period_unsure": is_misdated and seen["same_period"] <= 0,
        "nearly_holds": gap <= 2 * claim.step + due.width,
        "slight_miss": not typed and gap * 30 < due.value,
        "far_off": not typed and not due.value / 2 < abs(claim.value) < due.value * Decimal("1.7"),
        "worked_out": option.form != "cell",
        "bounded": claim.bound is not None,
        "other_source": option.cells[0].source != phrase.source,
    }
    message = against_option(phrase, option, fitting.option if fitting and is_misdated else None)
    figures, mends = indexes_of(phrase, *option.cells), _mends(phrase, option)
    return failed(_KINDS[option.form], figures, message, witnesses, stated=phrase.index, mends=mends, odds=links.odds)


def _mends(phrase: Phrase, option: Option) -> Mends:
    stated = abs(Interval.around(phrase.claim.value, phrase.claim.step))
    first, last = (Interval.of(cell.claim) for cell in (option.cells[0], option.cells[-1]))
    mends: tuple[Interval | None, ...]
    if option.form == "cell":
        mends = ((stated * (1 / option.scale)).signed_like(first.value),)
    elif option.form == "share":
        mends = for_share(first, last, stated)
    elif option.form == "growth":
        mends = for_growth(first, last, stated.signed_like(abs(first.value) - abs(last.value)))
    else:
        mends = for_change(first, last, (stated * (1 / option.scale)).signed_like(first.value - last.value))
    own = {phrase.index: option.value.signed_like(phrase.claim.value)}
    return {**own, **{cell.index: mend for cell, mend in zip(option.cells, mends, strict=True)}}


RULE = Rule(
    task=check,
    examples=(
        Example("Net income was ${} billion in 2024." + _RESULTS, "6.75", "8.90"),
        Example("Revenue increased ${} billion, or 10%, to $24.3 billion in 2024." + _RESULTS, "2.1", "1.2"),
    ),
)
