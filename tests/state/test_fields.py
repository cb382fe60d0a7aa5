from decimal import Decimal

import pytest

from swarm.state.facts import Claim, Evidence, Sighting
from swarm.state.fields import matching, rank_units
from swarm.state.task import Field
from tests.extractor.passages import passage


def sighting(subject, period="2023", start=0, **labels):
    claim = Claim(value=Decimal(5), step=Decimal(1), subject=subject, period=period, **{"unit": "USD"} | labels)
    where = {"source": "S1", "start": start, "end": start + 1, "context": (), "page": None}
    evidence = Evidence(**where, text="5", quote="5", by="extractor", job="j", at="")
    return Sighting(fact="f", claim=claim, evidence=evidence, unit="u")


@pytest.mark.parametrize(
    ("found", "fills"),
    [
        (sighting("Total Net Sales"), True),
        (sighting("net sale", "2023-01-28/12M"), True),
        (sighting("Net sales", entity="Acme"), True),
        (sighting("Cost of sales"), False),
        (sighting("Net sales change"), False),
        (sighting("Europe: Net sales"), False),
        (sighting("Net sales", "2022"), False),
        (sighting("Net sales", "2023-Q3"), False),
        (sighting("Net sales", "2023-09-30/9M"), False),
        (sighting("Net sales", None), False),
        (sighting("Net sales", basis="forecast"), False),
        (sighting("Net sales", unit="%"), False),
        (sighting("Net sales", confidence="low"), False),
    ],
)
def test_what_fills_net_sales_2023(found, fills):
    assert bool(matching(Field(name="net sales 2023"), [found])) is fills


def test_a_field_may_name_period_unit_entity_and_basis():
    found = [sighting("EBITDA", entity="Acme", basis="adjusted")]
    assert matching(Field(name="Acme adjusted EBITDA", period="FY2023", unit="$"), found) == found
    assert not matching(Field(name="Acme adjusted EBITDA", period="2023", unit="EUR"), found)
    assert not matching(Field(name="Globex adjusted EBITDA 2023"), found)


def test_a_chinese_field():
    assert matching(
        Field(name="2024年 营业收入"), [sighting("营业收入合计", "2024"), sighting("营业收入变动", "2024")]
    ) == [sighting("营业收入合计", "2024")]


def test_an_exact_figure_comes_before_a_rough_one():
    rough, exact = sighting("Cash", "2023-12-31", bound="about"), sighting("Cash", "2023-12-31", start=9)
    assert matching(Field(name="cash 2023"), [rough, exact]) == [exact, rough]


def test_only_units_with_the_words_and_the_year_are_worth_another_look():
    units = {
        "heading": passage("It was $5 in 2023.", "Net sales"),
        "body": passage("In 2023 we booked net sales worth $5."),
        "other year": passage("Net sales were $5 in 2021."),
        "other thing": passage("Rent was $5 in 2023."),
    }
    assert rank_units(Field(name="net sales 2023"), units) == ["body", "heading"]
