import pytest

from swarm.roles.aligner import align
from swarm.state.dictionary import Entry
from swarm.state.work import AlignInput
from tests.roles.aligner.test_align import aligned, failures, sightings_in
from tests.roles.extractor.table_samples import markdown

OPENINGS = [
    "# {} Annual Report\n\n",
    "# Part I\n\n## {}\n\nIt has 7 plants.\n\n# Part II\n\n",
    "LEEDS, May 2, 2024 - {} (LSE: XX) today announced its results. ",
]


@pytest.mark.parametrize("opening", OPENINGS)
def test_one_companys_files_conflict_and_two_companies_do_not(opening):
    first = "# NORWOOD CORPORATION\n\nRevenue was $412 million in 2023."
    second = opening + "Revenue was $421 million in 2023."
    assert failures(first, second.format("Norwood Corp.")) == [("error", ["$412 million", "$421 million"])]
    assert failures(first, second.format("Ashby Inc.")) == []


def test_three_months_and_nine_months_are_different_facts():
    said = "Revenue was ${} million for the {} months ended September 30, 2023."
    assert aligned(said.format(412, "three"), said.format(421, "nine")) == []


def test_a_restated_table_is_one_warning_that_shows_both():
    rows = "|{}|{}\nMarine revenue|{}\nLand revenue|{}\nAir revenue|{}"
    earlier = markdown(rows.format(2022, 2021, "75,251|60,080", "59,655|54,093", "63,364|53,915"), "(in millions)")
    later = markdown(rows.format(2023, 2022, "87,907|74,965", "54,734|59,941", "69,274|63,364"), "(in millions)")
    [(outcome, numbers, message)] = [check for check in aligned(earlier, later) if check[0] != "passed"]
    assert (outcome, numbers) == ("warning", ["75,251", "59,655", "74,965", "59,941"])
    assert "75,251 (in millions), but also as 74,965" in message


@pytest.mark.parametrize("other", ["Net sales were ${} million in 2023.", "2023年营业收入{}00万美元。"])
def test_aliases_are_one_thing(other):
    first = "Revenue was $412 million in 2023."
    assert [outcome for outcome, _, _ in aligned(first, other.format(412))] == ["passed"]
    assert [outcome for outcome, _ in failures(first, other.format(480))] == ["error"]


def test_a_source_may_mean_two_things_by_two_aliases():
    both = markdown("|2023\nNet sales|$380\nMembership fees|32\nTotal revenue|412", "(in millions)")
    assert failures(f"Net sales were $380 million in 2023.\n\n{both}", "Revenue was $412 million in 2023.") == []
    assert failures("Revenue was $412 million in 2023. Net sales were $380 million in 2023.")[0][0] == "warning"


def test_the_users_own_entries_join_names_on_their_unit_and_basis():
    def failed(second, **entry):
        found = sightings_in("S1", "Adjusted EBITDA was $41 million in 2023.") + sightings_in("S2", second)
        own = Entry(name="adjusted EBITDA", aliases=("core result",), basis="adjusted", **entry)
        return [c for c in align(AlignInput(sightings=tuple(found), dictionary=(own,))).checks if not c.passed]

    [check] = failed("The core result was $48 million in 2023.")
    assert "一处为$41 million" in check.chinese
    assert failed("The core result was $48 million in 2023.", unit="EUR") == []
    assert failed("EBITDA was $48 million in 2023.") == []


def test_the_value_stated_once_is_the_likelier_mistake():
    texts = (f"Revenue was ${value} million in 2023." for value in (412, 421, 412))
    found = [sighting for n, text in enumerate(texts) for sighting in sightings_in(f"S{n}", text)]
    failed = [check for check in align(AlignInput(sightings=tuple(found))).checks if not check.passed]
    assert [[figure for figure, _ in check.mends] for check in failed] == [[1]]


def test_a_bare_subject_may_continue_the_part_that_its_paragraph_is_about():
    part = "Marine net sales were $93 million in 2023. Net sales fell 7% in 2023 on the sale of a yard."
    assert failures(f"Net sales rose 20% in 2023.\n\n{part}") == []


def test_a_base_year_is_not_the_year_of_the_figures_after_it():
    said = "全年完成邮电业务总量（按2020年价格计算）{}亿元。全年旅游总收入{}亿元。"
    assert failures(f"{said.format('305.4', '1946.18')}\n\n{said.format('294.5', '2130.45')}") == []
