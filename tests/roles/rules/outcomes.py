"""Checks as a task has them once they are weighed, for tests that call one role."""

from swarm.state.checks import PlacedCheck
from swarm.state.facts import Evidence, Sighting
from swarm.state.severity import weighed


def weighed_across(checks, sightings):
    placed = [PlacedCheck(check=c, places=tuple((sightings[n].evidence.place,) for n in c.figures)) for c in checks]
    return [one.check for one in weighed(placed, {sighting.evidence.place: sighting for sighting in sightings})]


def weighed_within(checks, candidates):
    return weighed_across(checks, list(map(_sighting, candidates)))


def _sighting(candidate):
    start, end = candidate.span.start, candidate.span.end
    blank = {"quote": "", "context": (), "page": None, "by": "", "job": "", "at": ""}
    evidence = Evidence(source="S1", start=start, end=end, text=candidate.text, **blank)
    return Sighting(fact="", claim=candidate.claim, evidence=evidence, unit="", cell=candidate.cell)
