"""The aligner: across units and sources, does the same thing have the same value?"""

from swarm.state.work import Aligned, AlignInput


def align(job: AlignInput) -> Aligned:
    from swarm.roles.registry import FACT_CHECKS  # It imports this package's modules.

    return Aligned(checks=tuple(check for run in FACT_CHECKS for check in run(job)))
