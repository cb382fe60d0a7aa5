"""The aligner: runs the rules that compare figures across units and sources."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from swarm.roles.aligner.figures import as_stated, content_order
from swarm.roles.aligner.scope import TaskScope
from swarm.roles.rules import made_by, rules
from swarm.state.checks import TIE_OUT, Check
from swarm.state.dictionary import dictionary_with
from swarm.state.severity import score_of
from swarm.state.work import Aligned, AlignInput


def align(job: AlignInput) -> Aligned:
    order = content_order(job.sightings)
    sightings = as_stated(job.sightings[index] for index in order)
    scope = TaskScope(sightings, job.contexts, dictionary_with(job.dictionary), frozenset(job.against))
    found = (check for code, rule in rules().items() if rule.task for check in made_by(code, rule.task(scope)))
    return Aligned(checks=tuple(_renumbered(check, order) for check in _distinct(found)))


def _distinct(checks: Iterable[Check]) -> Iterator[Check]:
    """Two rules may come to one comparison, by its subject and by its row. It counts once. A tie-out keeps all."""
    made: defaultdict[tuple[int, bool], set[int]] = defaultdict(set)  # By figure and outcome, the checks that it is in.
    for number, check in enumerate(sorted(checks, key=lambda check: 0 if check.passed else -score_of(check))):
        if check.rule == TIE_OUT or not set.intersection(*(made[figure, check.passed] for figure in check.figures)):
            for figure in check.figures:
                made[figure, check.passed].add(number)
            yield check


def _renumbered(check: Check, order: list[int]) -> Check:
    return replace(
        check,
        figures=tuple(order[figure] for figure in check.figures),
        stated=None if check.stated is None else order[check.stated],
        mends=tuple((order[figure], mend) for figure, mend in check.mends),
    )
