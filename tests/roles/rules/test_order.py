"""Findings rest on what the sources say: not on their order, and not on their size."""

import random
from itertools import permutations

import pytest

from tests.coordinator.scenario import Scenario

ROWS = ("Freight revenue", "Storage revenue", "Customs fees", "Charter revenue")


def report(rng, figures, year):
    """Two years of a table, and sentences about it. One number in five is wrong."""

    def printed(value):
        return f"{round(value * rng.uniform(1.05, 1.3)) if rng.random() < 0.2 else value:,}"

    rows = {name: (figures[name, year], figures[name, year - 1]) for name in ROWS}
    rows["Total revenue"] = tuple(map(sum, zip(*rows.values(), strict=True)))
    table = "".join(f"| {name} | {printed(new)} | {printed(old)} |\n" for name, (new, old) in rows.items())
    said = [f"{name} was ${printed(rows[name][0])} million in {year}." for name in rng.sample(ROWS, 2)]
    return "\n\n".join(
        [f"# Results for {year}", *said, f"| ($ millions) | {year} | {year - 1} |\n|---|---|---|\n{table}"]
    )


def sources_for(seed):
    rng = random.Random(seed)
    figures = {(name, year): rng.randrange(1200, 9000) for name in ROWS for year in (2022, 2023, 2024)}
    return {f"{name}.md": report(rng, figures, year) for name, year in (("old", 2023), ("new", 2024), ("deck", 2024))}


def verdicts(sources):
    result = Scenario(sources).finish()
    names = {source.id: source.name for source in result.sources}

    def place(evidence):
        return evidence and (names[evidence.source], evidence.start)

    return {f.id: (f.rule, f.severity, place(f.culprit), f.mend, set(map(place, f.evidence))) for f in result.findings}


@pytest.mark.parametrize("seed", range(8))
def test_the_order_of_the_sources_changes_no_finding(seed):
    first, *others = (verdicts(dict(order)) for order in permutations(sources_for(seed).items()))
    assert first
    assert others == [first] * len(others)


@pytest.mark.parametrize("seed", range(4))
def test_hundreds_of_other_numbers_change_no_finding(seed):
    text = sources_for(seed)["new.md"]
    berths = "".join(f"| Berth {chr(65 + n // 26)}x{chr(97 + n % 26)} | {10.5 + n} |\n" for n in range(400))
    assert verdicts({"a.md": f"{text}\n## Harbour\n\n| Berth | Depth (m) |\n|---|---|\n{berths}"}) == verdicts(
        {"a.md": text}
    )
