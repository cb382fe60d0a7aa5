"""Reports in memory, as published and with mistakes planted, and the checks that the roles make on them."""

import json
import pickle
import random
import re
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import xxhash
from msgspec.structs import replace

from swarm.playbooks.audit import placed_checks
from swarm.roles.aligner import align
from swarm.roles.extractor import extract
from swarm.roles.reader import READER_VERSION, SUFFIXES, read
from swarm.roles.verifier import verify
from swarm.state import work
from swarm.state.checks import PlacedCheck
from swarm.state.document import Document, Span, Unit
from swarm.state.facts import Candidate, Place, Sighting
from swarm.state.gate import Gate, Site, Writer

_DIGITS = re.compile(r"\d[\d,]*\.\d+|\d[\d,]*\d")
_SCALE = re.compile(r"[mb](?=illion)")
_PLANTED_UNITS = 0.5


@dataclass
class Passage:
    """A unit with its facts."""

    unit: Unit
    candidates: tuple[Candidate, ...]
    admitted: dict[int, list[Sighting]]
    checks: tuple[PlacedCheck, ...] | None = None


@dataclass
class Report:
    name: str
    document: Document
    passages: dict[str, Passage]
    planted: frozenset[Place] = frozenset()

    def sightings(self) -> dict[Place, Sighting]:
        found = (s for passage in self.passages.values() for group in passage.admitted.values() for s in group)
        return {s.evidence.place: s for s in sorted(found, key=lambda s: s.evidence.start)}

    def align_input(self) -> work.AlignInput:
        contexts = {key: passage.unit.context for key, passage in self.passages.items()}
        return work.AlignInput(sightings=tuple(self.sightings().values()), contexts=contexts)

    def checks(self) -> list[PlacedCheck]:
        for passage in self.passages.values():
            if passage.checks is None:
                made = verify(work.VerifyInput(unit=passage.unit, candidates=passage.candidates)).checks
                passage.checks = placed_checks(made, passage.admitted)
        job = self.align_input()
        across = placed_checks(align(job).checks, {index: [found] for index, found in enumerate(job.sightings)})
        return [*(placed for passage in self.passages.values() for placed in passage.checks or ()), *across]


def sources_in(path: Path) -> list[tuple[str, bytes]]:
    """The files in a folder, or in a .jsonl file the `text` of each line that has nothing `planted`."""
    if path.suffix != ".jsonl":
        return [(file.name, file.read_bytes()) for file in sorted(path.iterdir()) if file.suffix in SUFFIXES]
    rows = map(json.loads, filter(None, path.read_text("utf-8").split("\n")))
    return [(name_of(row), row["text"].encode()) for row in rows if not row["planted"]]


def name_of(row: dict) -> str:
    return row["id"] + (".html" if "<table" in row["text"] else ".md")


def report_of(name: str, data: bytes) -> Report:
    document = read(name, data, work.ReadLimits())
    return Report(name, document, _passages(document, document.units))


def drafts(name: str, data: bytes, cache: Path) -> list[Report]:
    """As published, and then with mistakes: once for a long report, and several times for a short one."""
    kept = cache / f"{READER_VERSION}-{xxhash.xxh3_64_hexdigest(data)}.pickle"
    if kept.exists():
        return pickle.loads(kept.read_bytes())
    found = with_drafts(report_of(name, data))
    cache.mkdir(parents=True, exist_ok=True)
    kept.write_bytes(pickle.dumps(found))
    return found


def with_drafts(report: Report) -> list[Report]:
    rounds = max(1, min(3, 200 // (len(report.passages) + 1)))
    return [report, *(_planted(report, random.Random(f"{seed} {report.name}")) for seed in range(rounds))]


def _passages(document: Document, units: dict[str, Unit]) -> dict[str, Passage]:
    sites = defaultdict(list)
    for placement in document.placements:
        sites[placement.unit].append(Site("S1", document, placement))
    passages = {}
    for key, unit in units.items():
        if candidates := extract(work.ExtractInput(unit=unit)).candidates:
            admitted, _ = Gate(unit, sites[key], Writer("extractor", "", "")).admit(candidates, {})
            passages[key] = Passage(unit, candidates, admitted)
    return passages


def _planted(report: Report, rng: random.Random) -> Report:
    text, units, places = list(report.document.text), {}, set()
    for key, passage in report.passages.items():
        chosen = [n for n in passage.admitted if _DIGITS.search(passage.candidates[n].text)]
        count = rng.choice((1, 1, 1, 2, 3)) if len(chosen) > 20 else 1
        unit = passage.unit
        for index in rng.sample(chosen, count) if chosen and rng.random() < _PLANTED_UNITS else ():
            span, wrong = passage.candidates[index].span, mistake(passage.candidates[index].text, rng)
            if wrong:
                unit = units[key] = replace(unit, text=_written(unit.text, span, wrong))
                for found in passage.admitted[index]:
                    text[found.evidence.start : found.evidence.end] = wrong
                    places.add(found.evidence.place)
    document = replace(report.document, text="".join(text))
    return Report(report.name, document, report.passages | _passages(document, units), frozenset(places))


def _written(text: str, span: Span, new: str) -> str:
    return text[: span.start] + new + text[span.end :]


def mistake(printed: str, rng: random.Random) -> str | None:
    """Of the same length: a figure from an earlier draft, a typing error, or now and then a slip of scale."""
    if _SCALE.search(printed) and rng.random() < 0.05:
        return _SCALE.sub(lambda found: "b" if found[0] == "m" else "m", printed)
    found = _DIGITS.search(printed)
    assert found
    if not (new := mistyped(re.sub(r"\D", "", found[0]), rng)):
        return None
    fresh = iter(new)
    return _written(printed, Span(*found.span()), "".join(next(fresh) if c.isdigit() else c for c in found[0]))


def mistyped(digits: str, rng: random.Random) -> str | None:
    """As many other digits, which rounding cannot explain."""
    is_typed, is_swapped = rng.random() < 0.35, rng.random() < 0.5
    for _ in range(20 if len(digits) > 1 else 1):
        at = rng.randrange(len(digits))
        if not is_typed:
            new = f"{round(int(digits) * (1 + rng.choice((-1, 1)) * 0.03 * 20 ** rng.random())):0{len(digits)}}"
        elif is_swapped and len(digits) > 1:
            at = at or 1
            new = digits[: at - 1] + digits[at] + digits[at - 1] + digits[at + 1 :]
        else:
            new = digits[:at] + rng.choice("0123456789") + digits[at + 1 :]
        if len(new) == len(digits) and abs(int(new) - int(digits)) > 2 and (new[0] == "0") == (digits[0] == "0"):
            return new
    return None
