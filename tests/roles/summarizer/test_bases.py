"""The sections on what the figures rest on, and on the numbers that were not read. Cases are model-labelled."""

import openpyxl
import pytest
from msgspec.structs import replace

from swarm.export import folder
from swarm.roles.summarizer import summarize
from swarm.roles.summarizer.prose_checks import Checker
from swarm.roles.summarizer.replies import Sentence
from swarm.state.document import Conventions
from swarm.state.facts import Unread
from swarm.state.result import FieldAnswer, NumberCounts, PageCounts
from tests.roles.summarizer.samples import fact, job


def section(markdown, heading):
    return markdown.partition(f"\n## {heading}\n")[2].partition("\n## ")[0]


def rows(text):
    lines = [line for line in text.splitlines() if line.startswith("|")][2:]
    return [[cell.strip() for cell in line[1:-1].split("|")] for line in lines]


def assumed(item):
    return replace(item, meaning=replace(item.meaning, period_is_assumed=True))


def test_a_measure_on_several_bases_stands_side_by_side_for_its_latest_period():
    facts = [
        fact("Operating income", "2022", "$7 million"),
        fact("Operating income", "2022", "$8 million", basis="restated"),
        fact("Operating income", "2023", "$9 million"),
        fact("Adjusted operating profit", "2023", "$11 million", basis="adjusted"),
        fact("Company: Operating income", "2023", "$3 million", basis="parent company"),
        fact("Europe: Operating income", "2023", "$4 million"),
    ]
    report = summarize(job(facts))
    assert [row[:3] + row[4:] for row in rows(section(report.markdown, "Bases"))] == [
        ["Operating income", "2023", "no basis named", "$9 million", "[S1] p. 4"],
        ["", "", "adjusted", "$11 million", "[S1] p. 4"],
        ["", "", "parent company", "$3 million", "[S1] p. 4"],
        ["", "", "Europe", "$4 million", "[S1] p. 4"],
    ]
    assert set(report.cited) == {item.id for item in facts[2:]}


@pytest.mark.parametrize(
    "other",
    [
        fact("Revenue", "2022", "$8 million", basis="restated"),
        fact("Revenue change", "2023", "$1 million", basis="adjusted"),
        fact("Deferred income: Revenue", "2023", "$1 million"),
        assumed(fact("Revenue", "2023", "$8 million", basis="adjusted")),
    ],
)
def test_another_period_or_another_measure_is_no_other_basis(other):
    assert "## Bases" not in summarize(job([fact("Revenue", "2023", "$9 million"), other])).markdown


def test_a_required_field_is_a_key_measure():
    facts = [fact("Passengers", "2023", "5,100"), fact("Passengers", "2023", "5,500", basis="forecast")]
    fields = (FieldAnswer(name="passengers 2023", facts=(facts[0].id,)),)
    assert not section(summarize(job(facts)).markdown, "Bases")
    assert len(rows(section(summarize(job(facts, fields=fields)).markdown, "Bases"))) == 2


@pytest.mark.parametrize(
    ("language", "heading", "said"),
    [
        ("en", "Bases", ["German", "decimal comma", "day first", "ends in March", "thousand EUR", "truncated"]),
        ("zh", "口径", ["德语", "逗号", "日在月前", "3月", "千欧元", "截尾"]),
    ],
)
def test_a_sources_conventions_are_said(language, heading, said):
    asked = job([], language)
    own = Conventions(
        language="de",
        decimal_mark=",",
        date_order="day_first",
        year_end=3,
        scale=1000,
        currency="EUR",
        rounding="truncated",
    )
    result = replace(asked.result, sources=(replace(asked.result.sources[0], conventions=own),))
    text = section(summarize(replace(asked, result=result)).markdown, heading)
    assert [words for words in said if words not in text] == []


def test_unread_numbers_are_listed_by_page_up_to_a_limit_and_counted_in_the_coverage(tmp_path):
    pages = [*range(1, 41), 40]
    unread = tuple(
        Unread(source="S1", start=n, end=n + 1, text="1.2.3", heading="Debt", page=p) for n, p in enumerate(pages)
    )
    counts = {"numbers": NumberCounts(unread=41), "pages": (PageCounts(source="S1", page=1, unread=41),)}
    asked = job([], unread=unread, **counts)
    markdown = summarize(asked).markdown
    assert "not read, and so not checked: 41." in markdown.partition("\n## ")[0]
    listed = section(markdown, "Unread numbers")
    assert (len(rows(listed)), rows(listed)[-1]) == (30, ["[S1] p. 40", "Debt", "2", "1.2.3; 1.2.3"])
    assert "other places (10)" in listed
    assert rows(section(markdown, "Coverage")) == [["[S1]", "1", "0", "0", "0", "41"]]
    folder.write_workbook(tmp_path / "a.xlsx", asked.result)
    assert openpyxl.load_workbook(tmp_path / "a.xlsx")["Unread"].max_row == 42


def test_a_sentence_may_not_state_a_period_that_is_only_assumed():
    stores = fact("Stores", "2023", "512")
    sentence = Sentence(text="The company had 512 stores in 2023.", facts=("F1",))
    assert not isinstance(Checker([stores], "en").sentence(sentence, {"F1": stores}), str)
    assert "period" in Checker([stores], "en").sentence(sentence, {"F1": assumed(stores)})
