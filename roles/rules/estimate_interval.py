"""An estimate lies inside its own confidence interval or range.

Most confidence intervals also have their estimate in the middle, or for a ratio at the geometric middle. Where the rest
of a column does, one that does not is doubted.
"""

from collections import defaultdict
from collections.abc import Iterator
from decimal import Decimal

from swarm.roles.rules.rule import Example, Rule
from swarm.roles.verifier.estimates import Estimate, estimates_in
from swarm.roles.verifier.messages import like, printed, rounded, stated_as
from swarm.roles.verifier.passages.comparisons import SPELLED_OUT
from swarm.roles.verifier.passages.sentences import forms_of
from swarm.roles.verifier.scope import Scope
from swarm.roles.verifier.series import Series
from swarm.state.checks import Check, failed
from swarm.state.interval import Interval
from swarm.state.lang import patterns
from swarm.state.lang.messages import text

words = patterns("tables")
said = patterns("relations")

_MIN_CENTRED = 3
_ODDS = """
| | Odds ratio | 95% CI |
|---|---|---|
| Smoking | 1.41 | 1.07–1.86 |
| Age over 60 | {} | 0.66–1.03 |
| Male | 1.26 | 0.98–1.61 |
| Diabetes | 3.68 | 2.82–4.79 |
"""


def in_table(scope: Scope) -> Iterator[Check]:
    for series in scope.series:
        columns: defaultdict[int, list[Estimate]] = defaultdict(list)
        for estimate in estimates_in(series) if series.noun == "row" else ():
            columns[estimate.track].append(estimate)
        estimates = [estimate for column in columns.values() for estimate in column]
        inside = sum(estimate.is_inside for estimate in estimates)
        for column in columns.values() if inside or len(estimates) == 1 else ():
            yield from _checks(column, inside, len(estimates) - inside, series, scope)


def in_passage(scope: Scope) -> Iterator[Check]:
    for sentence in scope.sentences:
        at = {figure.at: figure for figure in sentence.figures}
        for pattern in forms_of(sentence, "intervals") if len(at) > 1 else ():
            for found in pattern.finditer(sentence.text):
                point = at[found.start("point")]
                ends = [f for f in sentence.figures if found.start("ends") <= f.at < found.end("ends")]
                spanned = Interval.of(ends[0].claim).joined(Interval.of(ends[-1].claim))
                figures = [figure.index for figure in (point, *ends)]
                if point.claim.bound or (ends[0].claim.unit and point.claim.unit not in (None, ends[0].claim.unit)):
                    continue
                # "Fell by 2.1 (95% CI -3.0 to -1.2)" leaves the sign to the verb.
                if spanned.meets(Interval.of(point.claim)) or spanned.meets(-Interval.of(point.claim)):
                    yield Check(kind="interval", passed=True, figures=tuple(figures))
                    continue
                message = text(
                    "outside", start=text("an_estimate", value=point.text), ends=", ".join(f.text for f in ends)
                )
                size = max(abs(spanned.low), abs(spanned.high))
                is_far = not min(abs(spanned.low), abs(spanned.high)) / 4 < abs(point.value) < size * 4
                witnesses = {**SPELLED_OUT, "outside_interval": 1, "far_off": is_far}
                yield failed("interval", figures, message, witnesses, stated=point.index)


def _checks(column: list[Estimate], inside: int, outside: int, series: Series, scope: Scope) -> Iterator[Check]:
    centred = {way: sum(estimate.is_centred(geometric=way) for estimate in column) for way in (False, True)}
    geometric = centred[True] > centred[False]
    about = f"{series.head} {series.context}"
    is_centred = centred[geometric] >= max(_MIN_CENTRED, 3 * len(column) / 4) and said.confidence.search(about)
    # The more exactly the others are centred, the less one may lie aside.
    usual = sorted(estimate.off_centre(geometric=geometric) for estimate in column)[3 * (len(column) - 1) // 4]
    room = min(max(4 * usual, Decimal("0.012")), Decimal("0.05"))
    for estimate in column:
        point, mark = estimate.point, scope.unit.decimal_mark
        middle = estimate.middle(geometric=geometric) if is_centred else None
        is_off = middle and all(estimate.off_centre(geometric=way) > room for way in (False, True))
        if estimate.is_inside and not is_off:
            if inside > outside:
                yield Check(kind="interval", passed=True, figures=estimate.figures)
            continue
        start = stated_as(series, estimate.item.label, estimate.track, point)
        ends = ", ".join(map(printed, estimate.ends))
        if middle and estimate.is_inside:
            message = text("off_centre", start=start, ends=ends, due=like(rounded(middle.value, point), point, mark))
            is_near = estimate.off_centre(geometric=geometric) < 2 * room
            misses = len(column) - centred[geometric] - 1
            witnesses = {"holds_in_rows": centred[geometric], "fails_elsewhere": misses, "nearly_holds": is_near}
            witnesses |= {"skewed": 1}
        else:
            message = text("outside", start=start, ends=ends)
            is_named = words.interval.search(f"{about} {estimate.item.label}")
            witnesses = {"outside_interval": 1, "holds_in_rows": inside, "fails_elsewhere": outside - 1}
            witnesses |= {"spelled_out": bool(is_named), "holds_nowhere": not inside}
        yield failed("interval", estimate.figures, message, witnesses, stated=point.index)


RULE = Rule(
    table=in_table,
    passage=in_passage,
    examples=(
        Example(_ODDS, "0.83", "0.38"),
        Example("The hazard ratio was {} (95% CI 1.13 to 2.74).", "1.76", "0.76"),
    ),
)
