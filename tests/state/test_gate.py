"""Each way in which the gate refuses, and what it lets through."""

from decimal import Decimal

import msgspec
import pytest
from msgspec.structs import replace

from swarm.roles.extractor import extract
from swarm.roles.reader import read
from swarm.state.document import Span
from swarm.state.gate import QUOTE_REACH, Gate, Site, Writer
from swarm.state.store import FactStore
from swarm.state.work import ExtractInput, ReadLimits

PROSE = "# Results\n\nRevenue was $1,204.2 million in 2023."
TABLE = "Sales (in millions):\n\n| | 2023 |\n|---|---|\n| Tools | $ 81 |\n| Toys | 19 |\n"


def judge(text, change=lambda candidate, unit: candidate, role="extractor", objections=None):
    """The verdicts on the last unit of a text, with its first candidate changed."""
    document = read("a.md", text.encode(), ReadLimits())
    placement = document.placements[-1]
    unit = document.units[placement.unit]
    first, *rest = extract(ExtractInput(unit=unit)).candidates
    gate = Gate(unit, [Site("S1", document, placement)], Writer(role, "job-1", "now"))
    admitted, pending = gate.admit([change(first, unit), *rest], objections or {})
    return [sighting for group in admitted.values() for sighting in group], pending, document


def claiming(**changes):
    return lambda candidate, unit: replace(candidate, claim=replace(candidate.claim, **changes))


def pointing_at(text, **changes):
    def change(candidate, unit):
        start = unit.text.index(text)
        return replace(claiming(**changes)(candidate, unit), span=Span(start, start + len(text)), text=text)

    return change


def test_an_admitted_fact_points_at_its_span_and_names_its_writer():
    [sighting], pending, document = judge(PROSE)
    evidence = sighting.evidence
    assert document.text[evidence.start : evidence.end] == evidence.text == "$1,204.2 million"
    assert evidence.quote == "Revenue was $1,204.2 million in 2023."
    assert (evidence.source, evidence.by, evidence.job, evidence.at, pending) == ("S1", "extractor", "job-1", "now", [])


def test_the_words_that_lend_a_scale_are_context_and_not_evidence():
    [_, toys], _, document = judge(TABLE)
    assert (toys.claim.value, toys.evidence.text) == (19_000_000, "19")
    assert all(document.text[lent.start : lent.end] == lent.text for lent in toys.evidence.context)
    assert "millions" in toys.evidence.context[0].text


@pytest.mark.parametrize(
    ("text", "change", "reason"),
    [
        (PROSE, lambda c, unit: replace(c, text="$9,204.2 million"), "span"),
        (PROSE, lambda c, unit: replace(c, span=Span(-5, -1)), "span"),
        (PROSE, lambda c, unit: replace(c, span=Span(900, 905), quote=Span(900, 905)), "span"),
        (PROSE, lambda c, unit: replace(c, quote=Span(unit.body.start, unit.body.start + 3)), "span"),
        (TABLE, lambda c, unit: replace(c, scale_from=Span(0, 9999)), "span"),
        (PROSE, claiming(value=Decimal("1204200")), "value"),
        (PROSE, claiming(value=Decimal("-1204200000")), "value"),
        (PROSE, claiming(value=Decimal("sNaN")), "value"),
        (PROSE, claiming(value_to=Decimal("2e9")), "value"),
        (PROSE, claiming(step=Decimal("1e9")), "value"),
        (PROSE, claiming(unit="EUR"), "value"),
        (PROSE, claiming(bound="about"), "value"),
        (PROSE, pointing_at("204.2 million", value=Decimal("204200000"), unit=None), "value"),
        (PROSE, pointing_at("2023", value=Decimal(2023), step=Decimal(1), unit=None), "value"),
        (TABLE, lambda c, unit: replace(c, scale_from=None), "value"),
        (TABLE, lambda c, unit: replace(c, scale_from=Span(0, 5)), "value"),
        (TABLE, lambda c, unit: replace(c, unit_from=c.scale_from), "value"),
        (TABLE, lambda c, unit: replace(c, cell=(40, 1)), "value"),
        (PROSE, claiming(subject="Revenue, up 75%"), "label"),
        (PROSE, claiming(basis="restated in 2019"), "label"),
        (PROSE, claiming(period="2011"), "label"),
        (PROSE, claiming(period="last year"), "label"),
    ],
)
def test_a_candidate_that_the_source_does_not_bear_out_waits_with_the_reason(text, change, reason):
    honest, _, _ = judge(text)
    sightings, [pending], _ = judge(text, change)
    assert (pending.reason, pending.source, sightings) == (reason, "S1", honest[1:])
    assert pending.message


def test_only_a_proposing_role_may_write():
    sightings, [pending], _ = judge(PROSE, role="aligner")
    assert (sightings, pending.reason, pending.by) == ([], "role", "aligner")


def test_the_verifier_has_the_last_word():
    sightings, [pending], _ = judge(PROSE, objections={0: "The label is not in the quote."})
    assert (sightings, pending.reason, pending.message) == ([], "verifier", "The label is not in the quote.")


def test_the_first_check_that_fails_gives_the_reason():
    _, [pending], _ = judge(PROSE, claiming(value=Decimal(1), period="2011"), objections={0: "No."})
    assert pending.reason == "value"


def test_what_does_not_fit_the_schema_is_held_and_a_span_takes_one_fact():
    document = read("a.md", PROSE.encode(), ReadLimits())
    unit = document.units[document.placements[-1].unit]
    gate = Gate(unit, [Site("S1", document, document.placements[-1])], Writer("extractor", "job-1", "now"))
    good = msgspec.json.encode(extract(ExtractInput(unit=unit)).candidates[0])
    candidates, malformed = gate.decode(map(msgspec.Raw, [b"7", b'{"text": "4"}', good, good]))
    admitted, repeated = gate.admit(candidates, {})
    assert ([item.reason for item in malformed + repeated], list(admitted)) == (["schema", "schema", "span"], [0])


def test_the_quote_of_a_very_wide_row_is_cut_between_numbers():
    numbers = [f"{1_000_000 + n:,}" for n in range(300)]
    rows = [["Site", *(f"Kind {'x' * (n % 5 + 1)}" for n in range(300))], ["---"] * 301, ["North", *numbers]]
    sightings, _, _ = judge("\n".join(f"| {' | '.join(row)} |" for row in rows))
    quote = sightings[150].evidence.quote
    assert len(quote) <= 2 * QUOTE_REACH + len(numbers[150])
    assert set(quote.replace("|", " ").split()) < set(numbers)


def facts_of(text):
    store = FactStore()
    store.add(reversed(judge(text)[0]), [])
    return store.facts()


def test_a_second_sighting_adds_evidence_and_the_earliest_gives_the_wording():
    [fact] = facts_of("Revenue was $4.2 million in 2023. In 2023, revenue reached $4,200,000.")
    assert (fact.subject, str(fact.value)) == ("Revenue", "4200000")
    assert [evidence.text for evidence in fact.evidence] == ["$4.2 million", "$4,200,000"]


@pytest.mark.parametrize(
    "other",
    [
        "Revenue was $4.2 million in 2022.",
        "Profit was $4.2 million in 2023.",
        "Revenue was €4.2 million in 2023.",
        "Revenue was about $4.2 million in 2023.",
        "Revenue was $4.3 million in 2023.",
    ],
)
def test_any_other_difference_makes_another_fact(other):
    assert len(facts_of(f"Revenue was $4.2 million in 2023. {other}")) == 2


def test_equal_numbers_without_a_subject_never_merge():
    facts = facts_of("$4.2 million\n\n$4.2 million")
    assert [fact.subject for fact in facts] == [None, None]
