"""Every check that code makes. Each is one small function in a module of its own, listed here by what it looks at.

A check gives `Check`s, passed as well as failed, whose figures index the job's candidates or sightings.
"""

from collections.abc import Callable, Iterable

from swarm.roles.aligner.conflicts import check_conflicts
from swarm.roles.aligner.repeats import check_repeats
from swarm.roles.aligner.row_shares import check_row_shares
from swarm.roles.aligner.twins import check_twins
from swarm.roles.verifier.balances import check_balances
from swarm.roles.verifier.changes import check_changes
from swarm.roles.verifier.hundreds import check_hundreds
from swarm.roles.verifier.impossible import check_impossible
from swarm.roles.verifier.passages.changes import check_stated_changes
from swarm.roles.verifier.passages.formulas import check_stated_margins, check_trade_balance
from swarm.roles.verifier.passages.impossible import check_possible
from swarm.roles.verifier.passages.parts import check_parts
from swarm.roles.verifier.passages.share_lists import check_share_lists
from swarm.roles.verifier.passages.shares import check_stated_shares
from swarm.roles.verifier.rollforwards import check_rollforwards
from swarm.roles.verifier.scope import Scope
from swarm.roles.verifier.shares import check_shares
from swarm.roles.verifier.totals import check_totals
from swarm.state.checks import Check
from swarm.state.work import AlignInput

TABLE_CHECKS: tuple[Callable[[Scope], Iterable[Check]], ...] = (
    check_totals,
    check_rollforwards,
    check_balances,
    check_changes,
    check_shares,
    check_hundreds,
    check_impossible,
)

PASSAGE_CHECKS: tuple[Callable[[Scope], Iterable[Check]], ...] = (
    check_stated_changes,
    check_parts,
    check_stated_shares,
    check_share_lists,
    check_stated_margins,
    check_trade_balance,
    check_possible,
)

FACT_CHECKS: tuple[Callable[[AlignInput], Iterable[Check]], ...] = (
    check_conflicts,
    check_repeats,
    check_row_shares,
    check_twins,
)
