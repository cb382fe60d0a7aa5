"""The check that a sentence which repeats a table's row repeats it rightly, be it a level, a change or a rate.

Words alone do not show that a sentence is about a row: it may speak of a segment or a quarter. So a figure that no
row of that name bears out is wrong only if the numbers say so too. Either the sentence's other figures match the row,
or it differs from its cell as a typing error would, in a number with enough digits to make chance unlikely.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import takewhile

import msgspec

from swarm.roles.aligner import wording
from swarm.roles.aligner.directions import opposing, wrong_way
from swarm.roles.aligner.entities import entities_of_sources, same_entity
from swarm.roles.aligner.expected import Expected, expected
from swarm.roles.aligner.likeness import digits, mistyped_digits, slip_between
from swarm.roles.aligner.lines import Line, Lines
from swarm.roles.aligner.mentions import long_sources
from swarm.roles.aligner.messages import unit_slip
from swarm.roles.aligner.runs import Run, Said, runs_in
from swarm.roles.aligner.typos import likely_typo
from swarm.state.checks import Check, Severity
from swarm.state.dictionary import dictionary_with
from swarm.state.meaning import FORECAST
from swarm.state.period import Period
from swarm.state.text.times import find_periods
from swarm.state.work import AlignInput

_NEAR = 3000  # Characters between a sentence and a table that it may be commenting on.
_LONGEST_RUN = 12
_LOOSEST = 6  # Words of a name that its row does not have.
# How plainly a sentence names a row.
_EXACTLY, _AMONG_OTHER_WORDS, _IN_PASSING = range(3)


@dataclass(slots=True)
class _Fit:
    """How one line suits one run."""

    line: Line
    doubt: int
    options: dict[Said, list[Expected]]
    met: dict[Said, Expected]

    @property
    def support(self) -> int:
        """The digits of the run's figures that the line bears out."""
        return sum(digits(said.claim) for said in self.met if _is_exact(said))


def check_repeats(job: AlignInput) -> Iterator[Check]:
    runs = [run for run in runs_in(job.sightings) if run.earlier and len(run.figures) <= _LONGEST_RUN]
    if not runs:
        return
    lines = Lines(job.sightings, dictionary_with(job.dictionary))
    long = long_sources(job.sightings)
    entities = entities_of_sources(job.sightings)
    fitted = []
    for run in runs:
        first = run.figures[0]
        is_long, entity = first.source in long, first.claim.entity or entities.get(first.source)
        named = _named(run, lines, is_long=is_long)
        own = [line for line in named if line.row[0].source == first.source]
        others = [n for n in named if named[n] == _EXACTLY and same_entity(entity, entities.get(n.row[0].source))]
        fitted.append((run, [_fit(run, line, named[line]) for line in own or others], is_long))
    _name_periods([fit for _, fits, _ in fitted for fit in fits], runs)
    for run, fits, is_long in fitted:
        for said in run.figures:
            if any(said in fit.met for fit in fits if fit.doubt < _IN_PASSING):
                turned = _turned(said, run, fits, is_long=is_long)
                yield from [turned] if turned else _passed(said, fits)
            elif _can_fail(said, run) and (
                check := _failed(said, fits, lines, is_long=is_long) or likely_typo(said, run, lines, is_long=is_long)
            ):
                yield check


def _name_periods(fits: list[_Fit], runs: list[Run]) -> None:
    """The third quarter of fiscal 2024 may be the three months to October 2023. Only the figures that agree tell."""
    votes: defaultdict[tuple[str, Period | None], Counter[Period]] = defaultdict(Counter)
    for fit in fits:
        for said, option in fit.met.items():
            named, dated = said.period, option.period
            if named and dated and digits(said.claim) > 2 and named.months == dated.months:
                is_fiscal = dated.has_day and named.is_named
                if option.is_for(named) or (is_fiscal and abs(named.year - dated.year) == 1):
                    votes[said.source, named][named if option.is_for(named) else dated] += 1
    for said in (said for run in runs for said in run.figures):
        for period, count in votes[said.source, said.period].most_common(1):
            if count > 1 and period != said.period:
                said.claim = said.claim.meant(msgspec.structs.replace(said.claim.meaning, period=period))


def _named(run: Run, lines: Lines, *, is_long: bool) -> dict[Line, int]:
    index = run.figures[0].index
    named = {} if is_long else {line: _IN_PASSING for line, _ in lines.named(run.earlier, index)}
    for line, rest in lines.named(run.clause, index):
        is_turned = any(
            word in wording.listed("turns") and not wording.name_in(word) <= line.name for word in run.clause
        )
        is_plain = not rest and run.is_first
        named[line] = _IN_PASSING if is_turned or len(rest) > _LOOSEST else _EXACTLY if is_plain else _AMONG_OTHER_WORDS
    if run.phrase != run.clause:
        for line, rest in lines.named(run.phrase, index):
            named[line] = min(named.get(line, _IN_PASSING), _IN_PASSING if rest else _AMONG_OTHER_WORDS)
    return named


def _fit(run: Run, line: Line, doubt: int) -> _Fit:
    options = {said: expected(said, line) for said in run.figures}
    met = {
        said: min(agreeing, key=lambda option: (not option.is_for(said.period), len(option.cells)))
        for said, found in options.items()
        if (agreeing := [option for option in found if option.miss(said) <= 0])
    }
    return _Fit(line, doubt, options, met)


def _passed(said: Said, fits: list[_Fit]) -> Iterator[Check]:
    for fit in fits:
        if (option := fit.met.get(said)) and _is_exact(said):
            signs = (fit.doubt == _EXACTLY) + option.is_for(said.period) + (len(fit.met) > 1)
            if signs and digits(said.claim) + signs >= 4:
                yield option.passed(said)
                return


def _turned(said: Said, run: Run, fits: list[_Fit], *, is_long: bool) -> Check | None:
    if not (said.move and said.is_plain and _can_fail(said, run)):
        return None
    fit = max((fit for fit in fits if said in fit.met), key=lambda fit: (-fit.doubt, fit.support))
    option = opposing(said, fit.options[said])
    if not option or not opposing(said, [o for other in fits for o in other.options[said]]):
        return None
    is_elsewhere = is_long or option.cells[0].source != said.source
    # A level that the sentence and the table date differently shows that the columns may have been misread.
    is_misdated = any(s.period and not (s.is_change or o.is_for(s.period)) for s, o in fit.met.items())
    if is_misdated or _differs_in_basis(said, option) or fit.support < 1 + 2 * fit.doubt + 3 * is_elsewhere:
        return None
    return wrong_way(said, run, fit.line, option)


def _is_exact(said: Said) -> bool:
    return said.claim.value_to is None and said.claim.bound in (None, "about")


def _can_fail(said: Said, run: Run) -> bool:
    is_plan = FORECAST in said.claim.meaning.basis or not wording.listed("plans").isdisjoint(run.earlier)
    return _is_exact(said) and bool(said.claim.value) and not is_plan


def _failed(said: Said, fits: list[_Fit], lines: Lines, *, is_long: bool) -> Check | None:
    due = [(fit, option) for fit in fits for option in fit.options[said] if _is_due(said, option, fit)]
    # It may be cut short instead of rounded, or have been misread as a level or as a change.
    if any(option.miss(said) <= said.claim.step / 2 for _, option in due):
        return None
    other = replace(
        said,
        claim=said.claim.meant(
            msgspec.structs.replace(said.claim.meaning, kind="level" if said.is_change else "change")
        ),
    )
    readings = (option for fit in fits for option in (*fit.options[said], *expected(other, fit.line)))
    if not due or (digits(said.claim) > 2 and any(option.miss(said) <= 0 for option in readings)):
        return None
    most = min(3, max(fit.support for fit in fits))
    due = [(fit, option) for fit, option in due if fit.support >= most]
    values = [{abs(o.cells[0].claim.value) for fit, o in due if fit.doubt <= level} for level in range(_IN_PASSING + 1)]
    suspects = []
    for fit, option in due:
        if _differs_in_basis(said, option):
            continue
        cell = option.cells[0]
        doubt = _doubt(said, option, fit, len(values[fit.doubt]), is_long=is_long)
        if len(option.cells) == 1 and (factor := slip_between(said.sighting, cell.sighting)):
            if digits(said.claim) + fit.support >= 2 + min(doubt, 3) and said.is_plain:
                return unit_slip(said, cell, factor)
        elif _verdict(said, option, fit, doubt) and (
            severity := _verdict(said, option, fit, doubt + 2 * _is_another_rows(said, option, lines))
        ):
            typed = mistyped_digits(said.claim.value, option.value, said.claim.step)
            rank = severity != "error", -typed, doubt, len(option.cells), option.miss(said)
            suspects.append((rank, severity, fit, option))
    if not suspects:
        return None
    _, severity, fit, option = min(suspects, key=lambda suspect: suspect[0])
    return option.failed(said, fit.line, severity)


def _doubt(said: Said, option: Expected, fit: _Fit, values: int, *, is_long: bool) -> int:
    """How many reasons there are to doubt that the sentence means this row.

    `values` counts the different ones in the rows that it names at least as plainly.
    """
    cell = option.cells[0]
    is_elsewhere = is_long or cell.source != said.source
    is_far = is_long and abs(cell.sighting.evidence.start - said.sighting.evidence.start) > _NEAR
    has_rivals = values > (1 if is_far else 3)
    doubt = fit.doubt + is_elsewhere + has_rivals
    part = " ".join(said.claim.meaning.texts("heading", "scope")) if is_long else None
    is_narrowed = not said.is_plain or bool(part and not wording.name_in(part) <= fit.line.name)
    if is_narrowed or not same_entity(said.claim.entity, cell.claim.entity):
        doubt += 2 if is_long or fit.doubt > _EXACTLY else 1
    is_the_only_reading = values == 1 and option.is_for(said.period)
    return doubt - 1 if doubt == fit.doubt == _IN_PASSING and is_the_only_reading else doubt


def _is_another_rows(said: Said, option: Expected, lines: Lines) -> bool:
    claims = (cell.claim for cell in lines.beside(option.cells[0]))
    return any(2 * abs(abs(c.value) * option.scale - abs(said.claim.value)) <= said.claim.step for c in claims)


def _is_due(said: Said, option: Expected, fit: _Fit) -> bool:
    """Whether it is the line's figure for the period that the sentence means, at the scale that the others show."""
    for known, found in fit.met.items():
        if known is not said and (known.claim.unit == "%") == (said.claim.unit == "%") and digits(known.claim) > 1:
            is_taken = known.is_change == said.is_change and found.period == option.period
            if is_taken or found.scale != option.scale:
                return False
    if said.is_change and any(known.is_change and found.period == option.period for known, found in fit.met.items()):
        return True
    if said.is_change and not option.period:
        return len(fit.line.changes) <= 2 or said.period is not None
    if option.is_for(said.period):
        return True
    # Where the figure's own period is in doubt, any that the sentence names will do, or one that the others leave.
    quote = said.sighting.evidence.quote
    is_unsure = not said.period or said.claim.confidence == "low"
    is_named = is_unsure and any(option.is_for(period) for _, period in find_periods(quote))
    return is_named or (not said.period and bool(fit.met))


def _differs_in_basis(said: Said, option: Expected) -> bool:
    quote, cell = said.sighting.evidence.quote, option.cells[0]
    if said.is_change and len(option.cells) > 1 and wording.words.real.search(cell.subject):
        return True
    label = f"{cell.subject} {cell.claim.basis or ''}".casefold()
    before, _, after = quote.partition(said.sighting.evidence.text)
    around = before + "".join(takewhile(lambda character: not character.isdigit(), after.partition("(")[0]))
    if any(found.casefold() not in label for found in wording.words.other_basis.findall(around)):
        return True
    bases = said.claim.meaning.basis
    return any(basis not in label for basis in bases) or (cell.claim.basis or "") not in quote.casefold()


def _verdict(said: Said, option: Expected, fit: _Fit, doubt: int) -> Severity | None:
    """Each doubt about the row calls for one more digit of evidence."""
    typed = mistyped_digits(said.claim.value, option.value, said.claim.step)
    # In "rose $5 million or 7%", the half that is right vouches for the very two cells that the other half needs.
    is_paired = said.is_change and any(found.cells == option.cells for found in fit.met.values())
    support = fit.support + is_paired
    if typed and typed + support >= 2 + doubt + (said.claim.unit == "%" and fit.support < 2):
        return "error"
    # Many things grow by 17%, so a rate vouches for less than an amount does.
    is_vouched = fit.support > 1 and (support if said.claim.unit == "%" else fit.support) >= 2 + doubt
    is_alike = option.value / 3 <= abs(said.claim.value) <= option.value * 3
    is_dated = said.is_change or option.is_for(said.period)
    if fit.doubt == _EXACTLY and said.is_plain and is_vouched and is_alike and is_dated:
        # A rate that the table does not print may be worked out on another basis.
        is_derived = said.claim.unit == "%" and len(option.cells) > 1 and not any(s.is_change for s in fit.met)
        return "warning" if is_derived or option.cells[0].source != said.source else "error"
    return None
