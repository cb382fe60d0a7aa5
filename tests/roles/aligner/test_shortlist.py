from decimal import Decimal

import pytest
from msgspec.structs import replace

from swarm.roles.aligner import align
from swarm.roles.aligner.shortlist import MOST, shortlist
from swarm.state.meaning import NO_MEANING
from swarm.state.work import AlignInput, ShortlistInput
from tests.roles.aligner.test_align import sightings_in
from tests.roles.extractor.table_samples import markdown
from tests.roles.rules.outcomes import weighed_across


def shortlisted(*sources):
    """The kind and the sightings of each pair, once code has made its own checks."""
    found = [s for n, text in enumerate(sources, 1) for s in sightings_in(f"S{n}", text)]
    checks = tuple(weighed_across(align(AlignInput(sightings=tuple(found))).checks, found))
    pairs = shortlist(ShortlistInput(sightings=tuple(found), checks=checks)).pairs
    return [(pair.kind, [found[index] for index in pair.figures]) for pair in pairs]


def listed(*sources):
    return [[sighting.evidence.text for sighting in group] for _, group in shortlisted(*sources)]


REVENUE = "Revenue was $4.2 million in 2023."
EXPORTS = "Exports were $30 million in 2023, 25% of revenue."


@pytest.mark.parametrize(
    ("first", "second", "numbers"),
    [
        (REVENUE, "The top line was $4.8 million in 2023.", ["$4.2 million", "$4.8 million"]),
        (REVENUE, "The top line was $4.2 billion in 2023.", ["$4.2 million", "$4.2 billion"]),
        (REVENUE, "Takings were $4.4 million in 2023.", ["$4.2 million", "$4.4 million"]),
        (REVENUE, "The top line was $4,200,000 in 2023.", ["$4.2 million", "$4,200,000"]),
        ("Headcount was 1,240 in 2023.", "Personnel was 2,140 in 2023.", ["1,240", "2,140"]),
        ("2023年营收为12.4亿元。", "2023年营业收入为14.2亿元。", ["12.4亿元", "14.2亿元"]),
        ("Headcount was 1,240.", "Headcount was 1,310.", ["1,240", "1,310"]),  # Code gave only a warning.
    ],
)
def test_two_tries_at_one_figure_are_listed(first, second, numbers):
    assert listed(first, second) == [numbers]


@pytest.mark.parametrize(
    "other",
    [
        "Revenue was $4.8 million in 2023.",  # Code has called this an error.
        "Revenue was $4,200,000 in 2023.",  # And has passed this.
        "The top line was $4.8 million in 2022.",
        "The top line was $4.8 million in the fourth quarter of 2023.",
        "The top line was €4.8 million in 2023.",
        "The top line was $19 million in 2023.",
        "Adjusted top line was $4.8 million in 2023.",
        "Deferred revenue was $4.3 million in 2023.",
        "Product revenue was $3.9 million in 2023.",
        "Expenses were $4.1 million in 2023.",
    ],
)
def test_figures_that_code_settled_or_that_are_about_other_things_are_not(other):
    assert listed(REVENUE, other) == []


def test_a_sentence_that_a_table_bears_out_has_no_quarrel_with_its_other_rows():
    table = markdown("|2023|2022\nRevenue|$421|$387\nLicence revenue|412|300", "(in millions)")
    assert listed(f"The top line was $421 million in 2023.\n\n{table}") == [["$421 million", "$421"]]


def test_tables_are_not_listed_cell_by_cell():
    years = "|" + "|".join(map(str, range(2018, 2024)))
    first = markdown(f"{years}\nRevenue" + "".join(f"|${n}21" for n in range(1, 7)), "(in millions)")
    second = markdown(f"{years}\nTop line" + "".join(f"|${n}12" for n in range(1, 7)), "(in millions)")
    assert listed(f"{first}\n\n# Later\n\n{second}") == []
    assert len(listed(first, second)) == 2


def test_a_share_is_listed_with_its_part_and_a_base_from_elsewhere():
    table = markdown("|2023|2022\nNet sales|$150|$120", "(in millions)")
    assert listed(EXPORTS, table) == [["25%", "$30 million", "$150"]]
    assert listed("2023年出口额30亿元，增长8%，占营业收入的25%。", "2023年营收为150亿元。") == [
        ["25%", "30亿元", "150亿元"]
    ]


def test_a_share_needs_a_base_of_its_period_and_a_part_that_it_follows():
    assert listed(EXPORTS, "Revenue was $150 million in 2022.") == []
    unlinked = "Exports were $30 million in 2023, while royalties took 25% of revenue."
    assert listed(unlinked, "Revenue was $150 million in 2023.") == []


def test_the_list_is_bounded_and_puts_differences_first():
    [(_, [a, b])] = shortlisted(REVENUE, "The top line was $4.8 million in 2023.")
    found = [
        replace(side, claim=replace(side.claim, period=str(year), meaning=NO_MEANING, value=Decimal(value)))
        for year in range(1800, 2000)
        for side, value in ((a, 4_200_000), (b, 4_200_000 if year < 1900 else 4_800_000))
    ]
    pairs = shortlist(ShortlistInput(sightings=tuple(found), checks=())).pairs
    assert len(pairs) == MOST
    assert all(found[pair.figures[0]].claim.value != found[pair.figures[1]].claim.value for pair in pairs)
