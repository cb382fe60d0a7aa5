from decimal import Decimal

import pytest
from msgspec.structs import replace

from swarm.roles.research.answers import fill
from swarm.roles.research.answers.index import FigureIndex
from swarm.state.dictionary import dictionary_with
from swarm.state.facts import Claim, Evidence, Sighting
from swarm.state.fields import rank_units
from swarm.state.task import Field
from tests.roles.extractor.passages import passage


def sighting(subject, period="2023", start=0, value=5, step=1, source="S1", **labels):
    labels |= {"value": Decimal(value), "step": Decimal(step)}
    claim = Claim(subject=subject, period=period, **{"unit": "USD"} | labels)
    where = {"source": source, "start": start, "end": start + 1, "context": (), "page": None}
    evidence = Evidence(**where, text="5", quote="5", by="extractor", job="j", at="")
    return Sighting(fact=str(value), claim=claim, evidence=evidence, unit="u")


def linked(field, found):
    """The figures that fill it, and their rivals."""
    found = [replace(s, evidence=replace(s.evidence, start=n)) for n, s in enumerate(found)]
    link = fill(field, FigureIndex(found, {}, {}, dictionary_with()))
    return [[start for _, start in places] for places in (link.figures, link.rivals)]


def matching(field, found):
    return [found[n] for n in linked(field, found)[0]]


def contested(field, found):
    figures, rivals = linked(field, found)
    return set() if figures else {found[n].fact for n in rivals}


@pytest.mark.parametrize(
    ("found", "fills"),
    [
        (sighting("Total Net Sales"), True),
        (sighting("net sale", "2023-12-31/12M"), True),
        (sighting("Net sales", "2023-01-28/12M"), False),
        (sighting("Net sales", "2023-01-28"), False),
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


def filling(name, found):
    return sorted(int(match.claim.value) for match in matching(Field(name=name), found))


YEARS = [
    sighting("Sales", "2024-02-03/12M", value=7412),
    sighting("Sales", "2023-01-28/12M", value=6630),
    sighting("Cash", "2024-02-03", value=95),
    sighting("Cash", "2023-07-29", value=81),
]


@pytest.mark.parametrize("name", [2023, 2024])
def test_a_year_that_ends_early_has_the_name_that_its_source_gives_it(name):
    found = [*YEARS, sighting("Total sales", str(name), value=7400, step=100)]
    assert filling(f"sales fiscal {name}", found) == [7400, 7412]
    assert filling(f"sales {name - 1}", found) == [6630]
    assert filling(f"sales {name + 1}", found) == []
    assert filling(f"cash {name}", found) == [95]


def test_a_year_that_its_own_source_never_names_fills_only_by_its_date():
    found = [*YEARS, sighting("Sales", "2023", value=7400, step=100, source="S2")]
    assert filling("sales 2023", found) == [7400]
    assert filling("sales 2024", found) == []
    assert filling("sales for the year ended February 3, 2024", found) == [7412]


def test_values_that_disagree_are_contested_and_roundings_are_not():
    exact, rounded, other = (sighting("Rent", value=v, step=s) for v, s in ((412, 1), (400, 100), (421, 1)))
    assert contested(Field(name="rent 2023"), [rounded, exact]) == set()
    assert contested(Field(name="rent 2023"), [exact, other]) == {"412", "421"}
    assert contested(Field(name="rent"), [exact, sighting("Rent", "2022", value=380)]) == set()


def test_a_row_of_the_same_name_in_some_section_gives_way_to_the_subject_itself():
    found = [sighting("Inventories", value=410), sighting("Cash flows: Inventories", value=12)]
    assert filling("inventories 2023", found) == [410]


def test_a_source_about_two_companies_fills_only_a_field_that_names_one():
    vega, lyra = sighting("Revenue", entity="Vega", value=50), sighting("Revenue", entity="Lyra", value=70)
    assert contested(Field(name="revenue 2023"), [vega, lyra]) == {"50", "70"}
    assert matching(Field(name="Lyra revenue 2023"), [vega, lyra]) == [lyra]
    apart = sighting("Revenue", entity="Lyra", value=70, source="S2")
    assert contested(Field(name="revenue 2023"), [vega, apart]) == set()
