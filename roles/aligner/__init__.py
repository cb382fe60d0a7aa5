"""The aligner: across units and sources, does the same thing have the same value?"""

from collections import defaultdict

from msgspec.structs import replace

from swarm.roles.aligner.mentions import as_stated
from swarm.state.checks import Check
from swarm.state.work import Aligned, AlignInput


def align(job: AlignInput) -> Aligned:
    from swarm.roles.registry import FACT_CHECKS  # It imports this package's modules.

    job = replace(job, sightings=as_stated(job.sightings))
    checks: list[Check] = []
    made: defaultdict[int, set[int]] = defaultdict(set)  # By figure, the checks that it is in.
    found = (check for run in FACT_CHECKS for check in run(job))
    for check in sorted(found, key=lambda check: check.severity != "error"):
        # Two checks may come to one comparison, by its subject and by its row. It counts once.
        covering = set.intersection(*(made[figure] for figure in check.figures))
        if not any(checks[n].passed == check.passed for n in covering):
            for figure in check.figures:
                made[figure].add(len(checks))
            checks.append(check)
    return Aligned(checks=tuple(checks))
