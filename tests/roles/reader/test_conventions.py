import pytest

from swarm.roles.reader.conventions import notation_of


@pytest.mark.parametrize(("text", "currency"), [("Fees were COP 5,000.", "COP"), ("Patients had COPD.", None)])
def test_a_currency_is_implied_only_by_a_whole_word(text, currency):
    assert notation_of(text, [], None).currency == currency


@pytest.mark.parametrize(
    ("text", "day_first"),
    [("On 31/01/2024.", True), ("On 1/31/24.", False), ("Part 131/01/2024.", None), ("Item 41/01/2024.", None)],
)
def test_the_order_of_dates_is_told_only_by_dates(text, day_first):
    assert notation_of(text, [], None).day_first is day_first
