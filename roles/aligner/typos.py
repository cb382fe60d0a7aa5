"""The doubt about "Net income of $7.6 billion" where the row of that very name gives 6,747.

Two digits are too few to prove that a sentence means a row, so this only warns. It asks instead for the row's exact
name, before the amount or after it, and for a difference that a slip of the finger would make.
"""

from swarm.roles.aligner import wording
from swarm.roles.aligner.entities import same_entity
from swarm.roles.aligner.expected import Expected, expected
from swarm.roles.aligner.likeness import has_scale, mistyped_digits
from swarm.roles.aligner.lines import Line, Lines
from swarm.roles.aligner.runs import Run, Said
from swarm.state.checks import Check


def likely_typo(said: Said, run: Run, lines: Lines, *, is_long: bool) -> Check | None:
    if said.is_change or said.claim.bound or not (said.claim.unit and has_scale(said.sighting)):
        return None
    if not wording.listed("turns").isdisjoint(run.earlier) or wording.words.other_basis.search(
        said.sighting.evidence.quote
    ):
        return None
    names = [run.name_after]
    if is_long:  # In a short source, two digits are enough for `repeats`.
        subject = wording.tokens(" ".join(said.claim.meaning.path))
        is_said = run.name_after or set(subject) <= set(run.clause)
        names += [run.clause if said.is_plain else [], subject if is_said else []]
    named = [
        found for name in names for found in lines.named(name, said.index) if found[0].row[0].source == said.source
    ]
    if any(option.miss(said) <= said.claim.step / 2 for line, _ in named for option in expected(said, line)):
        return None
    due = [(line, option) for line, rest in named if rest <= wording.STANDING for option in _due(said, line)]
    if not due or not all(mistyped_digits(said.claim.value, option.value, said.claim.step) > 1 for _, option in due):
        return None
    line, option = due[0]
    return option.failed(said, line, "warning")


def _due(said: Said, line: Line) -> list[Expected]:
    options = [
        option
        for option in expected(said, line)
        if same_entity(said.claim.entity, option.cells[0].claim.entity)
        and option.cells[0].claim.basis == said.claim.basis
    ]
    period = said.period or max((option.period for option in options if option.period), default=None)
    return [option for option in options if option.value and option.is_for(period)]
