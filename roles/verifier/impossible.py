"""The check that no part in a table is more than its whole."""

from collections.abc import Iterator

from swarm.roles.verifier.relations import both_ways
from swarm.roles.verifier.scope import Scope
from swarm.roles.verifier.shares import measure_of
from swarm.roles.verifier.wording import like, stated_as
from swarm.state.checks import Check, failed
from swarm.state.lang import patterns
from swarm.state.lang.messages import text

said = patterns("relations")


def check_impossible(scope: Scope) -> Iterator[Check]:
    for series in both_ways(scope.series):
        for number, track in enumerate(series.tracks):
            cells = [(item.label, t) for item in series.items if (t := item.terms.get(number)) and t.unit == "%"]
            over = [(label, term) for label, term in cells if term.value > 100 + term.step]
            if not over or said.change.search(track.label):
                continue
            # Beside a negative part, such as eliminations, the others may well come to more than the whole.
            share = said.part_of_whole.search(track.label) and all(term.value >= 0 for _, term in cells)
            if not (share or measure_of(track.label, scope.dictionary) == "gross margin"):
                continue
            for label, term in over:
                if said.change.search(label) or (series.noun == "column" and "%" not in term.text and "%" in label):
                    continue
                excess = like(term.value - 100, term, scope.unit.decimal_mark, "")
                message = text("cell_over_whole", start=stated_as(series, label, number, term), excess=excess)
                yield failed("impossible", [term.figure], message, "warning", term.figure)
