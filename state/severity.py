"""Weighs a failed check's witnesses to make it an error, a warning or nothing. No rule decides that.

A check fails either because the report is wrong or because it was misread. Its rule lists the witnesses for each that
it can see in the table or sentence. Those that take the whole task to see are added here, and the weights are summed.
"""

from collections.abc import Iterator, Mapping, Sequence

from msgspec.structs import replace

from swarm.state.checks import BY_MODEL, Check, PlacedCheck, Severity, speaking
from swarm.state.culprits import Suspects
from swarm.state.facts import Place, Sighting
from swarm.state.weights import weights


def weigh(check: Check) -> Severity | None:
    table = weights()
    is_barred = any(name in table.bars for name, _ in check.witnesses)
    if check.rule is None:
        return "warning" if is_barred else check.severity
    score = score_of(check)
    if score >= table.error and not is_barred:
        return "error"
    return "warning" if score >= table.warning else None


def score_of(check: Check, rule: str | None = None) -> float:
    """The higher, the likelier that the report is wrong. `rule` is for a check that does not carry its code yet."""
    return weights().score(rule or check.rule or "", check.witnesses, check.odds)


def weighed(
    checks: Sequence[PlacedCheck], sightings: Mapping[Place, Sighting], known: Sequence[Severity | None] = ()
) -> list[PlacedCheck]:
    """In their order: those that passed, and with its severity each failed one that is worth a finding.

    `known` is what the failed ones were weighed as before. It counts if it covers them all.
    """
    kept, given = [], iter(known if len(known) == sum(not placed.check.passed for placed in checks) else ())
    for placed in witnessed(checks, sightings):
        if placed.check.passed:
            kept.append(placed)
        elif severity := next(given, weigh(placed.check)):
            kept.append(replace(placed, check=replace(placed.check, severity=severity)))
    return kept


def witnessed(checks: Sequence[PlacedCheck], sightings: Mapping[Place, Sighting]) -> Iterator[PlacedCheck]:
    """Each failed check with the witnesses that other checks and other places give. A model's vouch for none."""
    suspects = Suspects([placed for placed in checks if placed.check.rule != BY_MODEL], sightings)
    for placed in checks:
        check = placed.check
        if check.passed:
            yield placed
            continue
        found = {"recognised": any(sightings[at[0]].evidence.ocr for at in placed.places), **suspects.witnesses(placed)}
        yield replace(placed, check=replace(check, witnesses=speaking(dict(check.witnesses) | dict(speaking(found)))))
