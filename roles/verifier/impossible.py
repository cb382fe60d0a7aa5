"""The check that no part in a table is more than its whole."""

from collections.abc import Iterator

from swarm.roles.verifier import relation_words as said
from swarm.roles.verifier.relations import both_ways
from swarm.roles.verifier.scope import Scope
from swarm.roles.verifier.shares import measure_of
from swarm.roles.verifier.wording import like, stated_as
from swarm.state.checks import Check


def check_impossible(scope: Scope) -> Iterator[Check]:
    for series in both_ways(scope.series):
        for number, track in enumerate(series.tracks):
            cells = [(item.label, t) for item in series.items if (t := item.terms.get(number)) and t.unit == "%"]
            over = [(label, term) for label, term in cells if term.value > 100 + term.step]
            if not over or said.CHANGE.search(track.label):
                continue
            # Beside a negative part, such as eliminations, the others may well come to more than the whole.
            share = said.PART_OF_WHOLE.search(track.label) and all(term.value >= 0 for _, term in cells)
            if not (share or measure_of(track.label, scope.dictionary) == "gross margin"):
                continue
            for label, term in over:
                if said.CHANGE.search(label) or (series.noun == "column" and "%" not in term.text and "%" in label):
                    continue
                english, chinese = stated_as(series, label, number, term)
                excess = like(term.value - 100, term, scope.unit.decimal_mark, "")
                yield Check(
                    kind="impossible",
                    passed=False,
                    figures=(term.figure,),
                    stated=term.figure,
                    severity="warning",
                    message=f"{english}, which is {excess} points more than the whole that it is a part of.",
                    chinese=f"{chinese}，但部分不能超过整体的 100%，此数超出 {excess} 个百分点。",
                )
