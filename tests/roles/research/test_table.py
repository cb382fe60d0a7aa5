"""The answer as the report shows it."""

from swarm.roles.summarizer.answer import answer_table
from swarm.roles.summarizer.citations import unmarked
from tests.coordinator.scenario import Scenario
from tests.roles.research.reports import SOURCES


def shown(sources, question, language="en"):
    result = Scenario(sources, question=question).finish()
    facts, [field] = {fact.id: fact for fact in result.facts}, result.fields
    section = answer_table([facts[fact] for fact in (*field.facts, *field.disputed)], result, language)
    assert list(result.cited[: len(section.cited)]) == section.cited
    return unmarked("\n".join(section.blocks))[0]


def test_one_measure_is_a_cited_list_from_the_earliest_period():
    text = shown(SOURCES["alder"], "What was revenue in the last two quarters?")
    earlier, later = (line for line in text.splitlines() if "Total net sales" in line)
    assert all(part in earlier for part in ("2023-03-31", "754,000,000 USD", "[S2]"))
    assert all(part in later for part in ("2023-06-30", "818,000,000 USD", "[S3]"))


def test_several_measures_in_several_periods_are_a_grid():
    text = shown(SOURCES["alder"], "What were revenue and net income in the last two quarters?")
    assert "| Subject | 3 months to 2023-03-31 | 3 months to 2023-06-30 |" in text
    [row] = (line for line in text.splitlines() if "Net income" in line)
    assert row.index("127,000,000 USD [S2]") < row.index("133,000,000 USD [S3]")


def test_what_the_answer_lacks_stands_above_it():
    text = shown(SOURCES["alder"], "What was the revenue of Alder and Cedar in Q3 2023?")
    assert text.startswith('**No source is about "Cedar".**\n|')


def test_a_figure_that_its_table_contradicts_is_marked():
    slipped = {"a.md": SOURCES["rivals"]["a.md"].replace("| 818 |", "| 881 |")}
    assert "881,000,000 USD **(disputed)**" in shown(slipped, "What was revenue in the latest quarter?")
