"""What a number is about, from its headings, its captions and the sentences before it."""

from datetime import date
from decimal import Decimal

import pytest

import swarm
from tests.roles.aligner.test_align import sightings_in
from tests.roles.extractor.table_samples import markdown


def claims(text):
    return {sighting.evidence.text: sighting.claim for sighting in sightings_in("S1", text)}


def run(tmp_path, text):
    (tmp_path / "report.md").write_text(text, encoding="utf-8")
    return swarm.run(tmp_path / "report.md", out=tmp_path / "out")


def test_a_caption_lends_its_measure_and_unit_and_a_row_is_then_a_dimension():
    claim = claims(markdown("Site|2024\nLeeds|41,200\nYork|9,100", "Energy use by site (MWh)"))["41,200"]
    assert (claim.meaning.measure.text, claim.meaning.texts("row"), claim.unit) == ("Energy use", ["Leeds"], "MWh")


def test_a_period_has_its_dates_in_the_sources_fiscal_year():
    text = "# Report for the year ended 30 June 2024\n\n" + markdown("|2024|2023\nRevenue|120|100")
    period = claims(text)["100"].meaning.period
    assert (period.code, period.grain, period.start, period.end) == (
        "2023",
        "year",
        date(2022, 7, 1),
        date(2023, 6, 30),
    )


def test_a_change_knows_its_direction_and_what_it_is_measured_from():
    meaning = claims("In 2024, revenue fell 5% compared with 2023.")["5%"].meaning
    assert (meaning.kind, meaning.direction, str(meaning.period), str(meaning.base_period)) == (
        "change",
        "fall",
        "2024",
        "2023",
    )


def test_the_parent_companys_figures_are_not_the_groups(tmp_path):
    group, parent = (markdown(f"|2024\nCash|{cash}") for cash in ("£9,120", "£4,310"))
    result = run(tmp_path, f"## Consolidated balance sheet\n\n{group}\n\n## Company balance sheet\n\n{parent}")
    assert ({fact.basis for fact in result.facts}, result.findings) == ({None, "parent company"}, ())


def test_the_sentence_before_gives_a_scope_and_an_outlook_a_basis():
    found = claims(
        "Trading was good in the Marine segment. Revenue was $5 million.\n\n## Outlook\n\nRevenue of $9 million."
    )
    assert found["$5 million"].meaning.texts("scope") == ["Marine segment"]
    assert found["$9 million"].basis == "forecast"


@pytest.mark.parametrize(
    ("text", "number"),
    [
        ("Accounts for the year ended 31 December 2024\n\n## Staff\n\nWages were $5 million.", "$5 million"),
        ("All amounts are in thousands.\n\nTrade was brisk.\n\n## Stock\n\n" + markdown("|2024\nParts|$120"), "$120"),
        ("They agreed on $7 million after long talks.", "$7 million"),
        (markdown("|02/03/2024\nCash|$120"), "$120"),
    ],
    ids=["period", "scale", "label", "order of day and month"],
)
def test_a_guess_is_never_of_high_confidence(text, number):
    assert claims(text)[number].confidence != "high"


def test_sentences_take_the_scale_of_their_notes_only_where_they_leave_it_out_as_a_rule():
    def notes(word):
        sentences = " ".join(f"Fees of kind {kind} were ${n}{word}." for n, kind in enumerate("abcdefghi", 11))
        return claims(f"# Notes\n\n(Dollars in millions)\n\n## Fees\n\n{sentences} The limit is $250.")

    assert (notes("")["$250"].value, notes(" million")["$250"].value) == (250_000_000, 250)


@pytest.mark.parametrize(
    ("rows", "number", "value", "subject"),
    [
        ("|2024\nRevenue|$900\nLoss per share|(0.92)\nPension income|(0.11)", "(0.11)", "-0.11", "Pension income"),
        ("|2024\nDebtors, net of allowances of $12|$900", "$12", "12000000", "allowances"),
        ("|2024\nMarketing|$90\n% of revenue|5%", "5%", "5", "Marketing: % of revenue"),
        ("State|Stores|State|Stores\nOhio|70|Utah|22\nIowa|10|Maine|11", "22", "22", "Utah (Stores)"),
        ("|737|767|Total\nJets delivered|209|14|223", "14", "14000000", "Jets delivered (767)"),
        ("Kind|Group|Count\nRace|White|264\n|Black|30\n|Asian|11", "30", "30", "Black"),
    ],
)
def test_a_row_is_read_with_its_neighbours(rows, number, value, subject):
    claim = claims(markdown(rows, "(in millions)"))[number]
    assert (f"{claim.value.normalize():f}", subject in claim.subject) == (value, True), claim.subject


def test_a_section_ends_where_its_like_begins():
    rows = "|2024\nCash flows from operating activities:|\nAdjustments:|\nDepreciation|40\n"
    claim = claims(markdown(f"{rows}Cash flows from investing activities:|\nPurchases|(15)"))["(15)"]
    assert claim.subject == "Cash flows from investing activities: Purchases"


def test_a_dollar_is_the_one_that_the_source_names():
    text = "Sums are rounded to millions of dollars. All amounts are presented in Australian dollars. Rent was $5m."
    assert claims(text)["$5m"].unit == "AUD"


def test_figures_that_were_not_understood_are_counted_placed_and_a_gap(tmp_path):
    result = run(
        tmp_path, "## Sales\n\n" + markdown("|2024\nNorth|120\nSouth|1x0,5\nEast|13.0,5,\nWest|1,4000.0.\nHQ|12,34.5,6")
    )
    assert result.numbers.unread == len(result.unread) >= 3
    assert {(unread.heading, bool(unread.line)) for unread in result.unread} == {("Sales", True)}
    assert [gap.kind for gap in result.gaps] == ["unread_numbers"]
    assert "Unread numbers" in (tmp_path / "out" / "report.md").read_text(encoding="utf-8")


def test_digits_that_a_chart_left_behind_are_unread(tmp_path):
    result = run(tmp_path, "Turnout was 57% in 2020. Wages were $5 in 2020.\n\nVoters\n\n41\n\n28")
    assert [unread.text for unread in result.unread] == ["28"]


def test_another_language_has_its_tables_checked_and_a_gap(tmp_path):
    prose = "Le chiffre d'affaires de la société est en hausse dans toutes les régions, et il a atteint 4,9 millions. "
    result = run(tmp_path, prose * 2 + "\n\n" + markdown("|2024\nNord|125\nSud|213\nOuest|102\nTotal|490"))
    assert [finding.kind for finding in result.findings] == ["sum"]
    assert "sentences and scales were not read" in result.gaps[0].message
    assert {fact.confidence for fact in result.facts} == {"low"}


@pytest.mark.parametrize(
    ("caption", "basis"), [("Adjusted results", "adjusted"), ("Reported and adjusted results", None)]
)
def test_a_caption_lends_its_one_basis(caption, basis):
    assert claims(markdown("|2024\nNet income|$90", caption))["$90"].basis == basis


def test_a_year_completes_a_date_two_headers_above_it():
    rows = "|Quarter ended March 31,|Quarter ended March 31,\n|Sales|Sales\n|2023|2022\nShops|$18|$11"
    assert claims(markdown(rows))["$18"].period == "2023-03-31/3M"


def test_a_row_that_names_several_measures_is_not_per_share():
    rows = "|EBIT|EPS\nAdjusted EBITDA, EBIT, net income and EPS|505|2.44"
    assert [claim.value for claim in claims(markdown(rows, "($ million)")).values()] == [505_000_000, Decimal("2.44")]
