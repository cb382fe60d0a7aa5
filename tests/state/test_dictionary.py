import pytest

from swarm.state.dictionary import Entry, dictionary_with
from swarm.state.task import Field
from tests.coordinator.scenario import Scenario
from tests.roles.aligner.test_align import sightings_in
from tests.roles.research.test_fields import matching


@pytest.mark.parametrize("label", ["Net sales", "Total revenues", "TURNOVER", "营业收入"])
def test_aliases_lead_to_one_entry(label):
    assert dictionary_with().entry(label).name == "revenue"


@pytest.mark.parametrize("label", ["Deferred revenue", "Revenue change", "Total", ""])
def test_a_longer_or_an_empty_name_is_not_an_alias(label):
    assert dictionary_with().entry(label) is None


def test_a_users_entry_adds_to_a_built_in_one_and_may_take_an_alias_from_it():
    own = Entry(name="revenue", aliases=("takings",)), Entry(name="staff churn", aliases=("turnover",), unit="%")
    dictionary = dictionary_with(own)
    assert [dictionary.entry(n).name for n in ("takings", "net sales", "turnover")] == ["revenue"] * 2 + ["staff churn"]


def test_a_field_is_filled_under_an_alias():
    result = Scenario({"a.md": "Net sales were $412 million in 2023."}, ["营业收入 2023"]).finish()
    assert (result.completeness, result.gaps) == (1, ())


def test_a_fields_own_name_wins_in_a_source_that_has_it():
    found = sightings_in("S1", "Net sales were $380 million in 2023. Revenue was $412 million in 2023.")
    assert [s.evidence.text for s in matching(Field(name="revenue 2023"), found)] == ["$412 million"]


def test_an_alias_in_another_unit_does_not_fill_a_field():
    assert matching(Field(name="revenue 2023"), sightings_in("S1", "Turnover was 12% in 2023.")) == []


@pytest.mark.parametrize(
    ("amount", "is_money"),
    [("${} million", True), ("¥{} million", True), ("Rs {} crore", True), ("{} MW", False), ("{} GB", False)],
)
def test_aliases_of_an_amount_of_money_hold_in_any_currency_and_in_no_other_unit(amount, is_money):
    sales, revenue = f"Sales were {amount.format(512)} in 2023.", f"Revenue was {amount.format(521)} in 2023."
    assert bool(matching(Field(name="revenue 2023"), sightings_in("S1", sales))) == is_money
    found = Scenario({"a.md": sales, "b.md": revenue}).finish().findings
    assert ([finding.severity for finding in found] == ["error"]) == is_money


def test_a_sign_that_has_no_code_holds_down_its_column():
    table = "(in millions)\n\n| | 2023 |\n|-|-|\n| Net sales | ¥512 |\n| Costs | 300 |"
    assert [(f.value, f.unit) for f in Scenario({"a.md": table}).finish().facts] == [(512e6, "¥"), (300e6, "¥")]
