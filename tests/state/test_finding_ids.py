"""A finding's id outlasts edits elsewhere, and never passes to another mistake."""

import random

import pytest
from msgspec.structs import replace

from swarm.export.baseline import Baseline
from swarm.playbooks.outcome import assess
from swarm.state.decisions import Decision
from tests.coordinator.scenario import Scenario
from tests.roles.models.personas import labelling

ROWS = ("Drivers", "Packers", "Clerks", "Welders")


def table(heading, parts, total, year=2023, rows=ROWS):
    lines = (f"| {row} | {part:,} |" for row, part in zip(rows, parts, strict=False))
    return "\n".join([f"## {heading}\n", f"| Staff | {year} |", "|---|---|", *lines, f"| Total staff | {total:,} |"])


def audit(*sections, name="a.md", **settings):
    return Scenario({name: "\n\n".join(sections)}, **settings).finish()


def ids(*sections, **options):
    return {finding.id for finding in audit(*sections, **options).findings}


STAFF = table("People", (1065, 371), 1463)
CONFLICT = ("Revenue was $4,215,000 in 2023.", "Revenue was $4,815,000 in 2023.")


@pytest.mark.parametrize("seed", range(3))
def test_edits_elsewhere_change_no_id(seed):
    rng = random.Random(seed)
    parts, low, high = rng.sample(range(101, 900), rng.randint(2, 4)), rng.randint(411, 449), rng.randint(551, 599)
    total = sum(parts) + rng.randint(10, 90)
    sections = [
        table("People", parts, total),
        f"## Outlook\n\nRevenue was ${low / 10} million in 2023.",
        f"## Review\n\nRevenue was ${high / 10} million in 2023. Inventory was $7.7 million in 2023.",
    ]
    before = ids(*sections)
    edits = {
        "moved": rng.sample(sections, 3),
        "inserted": ["# Second draft", *sections[:1], "## Thanks\n\nWe thank 12 partners.", *sections[1:]],
        "retitled": [section.replace("People", "Our people").replace("Review", "Results") for section in sections],
        "unrelated": [section.replace("7.7", "8.1") for section in sections],
        "repeated": [*sections, f"Revenue was ${high / 10} million in 2023. Total staff was {total:,} in 2023."],
        "aliased": [f"Turnover was ${low / 10} million in 2023.", *sections],
        "rounded": [*sections, f"Revenue was ${round(low / 10)} million in 2023."],
        "respelled": [section.replace(f"{low / 10} million", f"{low * 100_000:,}") for section in sections],
        "mended": [*sections, f"## Summary\n\nTotal staff was {sum(parts):,} in 2023."],
    }
    assert len(before) == 2
    assert {name: ids(*edited, name="b.md") for name, edited in edits.items()} == dict.fromkeys(edits, before)


def test_neither_the_order_of_sources_nor_their_format_counts():
    one, other = CONFLICT
    orders = ({"a.md": one, "b.md": other}, {"b.html": f"<p>{other}</p>", "c.txt": one})
    assert [{f.id for f in Scenario(sources).finish().findings} for sources in orders] == [ids(*CONFLICT)] * 2


def test_a_finding_on_a_figure_that_a_model_relabelled_keeps_codes_id():
    vague = "Throughout 2023 our warranty claims kept climbing. They came in at $4.2 million."
    run = Scenario({"a.md": f"{vague}\n\n{STAFF}"}, answer=labelling(A=("warranty claims", "2023")), model="openai:m")
    result = run.finish()
    assert any(evidence.model for fact in result.facts for evidence in fact.evidence)
    assert {finding.id for finding in result.findings} == ids(vague, STAFF)
    # A label may also arrive before a later round makes the finding.
    total = run.run.store.sightings[result.findings[0].evidence[-1].place]
    claim, evidence = replace(total.claim, subject="workforce"), replace(total.evidence, model="m")
    run.run.store.add([replace(total, claim=claim, evidence=evidence)], [])
    assert assess(run.run).findings[0].id == result.findings[0].id


def test_another_mistake_has_another_id():
    drafts = [
        [STAFF],
        [table("People", (1065, 371), 1464)],
        [table("People", (1056, 371), 1463)],
        [table("People", (1065, 371), 1463, year=2022)],
        [STAFF.replace("Total staff", "Total visitors")],
        CONFLICT,
        [CONFLICT[0], CONFLICT[1].replace("815", "816")],
        [said.replace("Revenue", "Inventory") for said in CONFLICT],
        [said.replace("2023", "2022") for said in CONFLICT],
        [said.replace("in 2023", "in Q1 2023") for said in CONFLICT],
        [said.replace("in 2023", "in Q2 2023") for said in CONFLICT],
    ]
    found = [ids(*draft) for draft in drafts]
    assert [len(some) for some in found] == [1] * len(drafts)
    assert len(set().union(*found)) == len(drafts)


@pytest.mark.parametrize("fixed", [0, 1])
def test_identical_mistakes_are_one_finding_whose_decision_holds_for_the_one_that_is_left(fixed):
    twins = [table(place, (1065, 371), 1463) for place in ("Leeds", "York")]
    [both] = audit(*twins).findings
    assert [evidence.text for evidence in both.evidence].count("1,463") == 2
    known = Baseline([Decision(finding=both.id, verdict="dismissed")])
    twins[fixed] = twins[fixed].replace("1,463", "1,436")
    assert [f.is_dismissed for f in known.applied(audit(*twins)).findings if f.kind == "sum"] == [True]


def test_a_decision_that_names_a_mistake_by_its_twin_id_still_holds():
    [alone] = audit("# Report", STAFF).findings
    known = Baseline([Decision(finding=alone.twin_id, verdict="dismissed")])
    assert [finding.is_dismissed for finding in known.applied(audit("# Report", STAFF)).findings] == [True]


def test_a_mistake_that_one_passage_makes_twice_is_one_finding():
    [finding] = audit("Revenue rose 50% from $10.0 million to $12.0 million. " * 2).findings
    assert [evidence.text for evidence in finding.evidence].count("50%") == 2
