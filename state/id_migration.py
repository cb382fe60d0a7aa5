"""Matches a decision with an earlier `id_version` to the finding that it was made on.

Such a decision has only its finding's message to go by: the numbers in it, the words of its labels, and its places.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from swarm.state.checks import Finding
from swarm.state.decisions import ID_VERSION, Decision
from swarm.state.lang import LANGUAGES, entries
from swarm.state.precompiled import compiled
from swarm.state.text.labels import Terms, terms_of

_LABEL = compiled(r'"[^"]*"|“[^”]*”')
_NUMBER = compiled(r"-?\d+(?:[.,]\d+)*")
_BLAME = [blame for language in LANGUAGES if (blame := entries(language, "identity").get("blame"))]


class _Said(NamedTuple):
    numbers: tuple[str, ...]
    labels: Terms
    places: str


def same_mistakes(decisions: Iterable[Decision], findings: Sequence[Finding]) -> list[tuple[Decision, Finding]]:
    """Each pair that has no rival on either side. Of several findings that fit, the places tell which."""
    if not (old := [decision for decision in decisions if decision.id_version < ID_VERSION and decision.message]):
        return []
    by_numbers: dict[tuple[str, ...], list[tuple[_Said, Finding]]] = {}
    for finding in findings:
        told = {said.numbers: said for said in map(_read, (*finding.also, finding.arithmetic or finding.message))}
        for said in told.values():
            by_numbers.setdefault(said.numbers, []).append((said, finding))
    pairs: dict[str, list[tuple[Decision, Finding]]] = {}
    for decision in old:
        was = _read(decision.message)
        alike = [pair for pair in by_numbers.get(was.numbers, ()) if _labels_agree(was.labels, pair[0].labels)]
        if len(alike) > 1:
            alike = [pair for pair in alike if pair[0].places == was.places]
        if len(alike) == 1 and len(was.numbers) > 1:
            pairs.setdefault(alike[0][1].id, []).append((decision, alike[0][1]))
    return [rivals[0] for rivals in pairs.values() if len(rivals) == 1]


def _labels_agree(old: Terms, new: Terms) -> bool:
    """A label may have gained or lost words, as from a caption or a header, but not both."""
    return old <= new or new <= old


def _read(message: str) -> _Said:
    for blame in _BLAME:
        message = message.partition(blame)[0]
    message, depth = message.rstrip(".。"), 0
    for at in reversed(range(len(message))):
        depth += (message[at] in ")）") - (message[at] in "(（")
        if not depth:
            break
    cut = at if message.endswith((")", "）")) else len(message)
    stated = message[:cut]
    labels = terms_of(" ".join(_LABEL.findall(stated)))
    return _Said(tuple(_NUMBER.findall(_LABEL.sub("", stated))), labels, message[cut:])
