"""Which questions recall which passages."""

import random

import pytest

from swarm.config.memory import Memory
from swarm.memory import recall, remember
from swarm.memory.entries import MAX_BY_HAND, Preference
from swarm.memory.store import Store
from tests.memory.tasks import ACME, CHINESE, GLOBEX, finished, text_of

pytestmark = pytest.mark.anyio
TEAM = Memory(namespace="team")
INCOME = "# Initech Inc annual report 2023\n\nNet sales were $7.7 million in 2023.\n"
FIGURES = ("4.2", "310", "1,200", "9.1", "12.5", "3200", "7.7")


@pytest.fixture
async def filled(bus):
    for name, text in {"a.md": ACME, "b.md": GLOBEX, "c.md": CHINESE, "d.md": INCOME}.items():
        await remember(bus, TEAM, *finished({name: text}))
    return bus


@pytest.mark.parametrize(
    ("question", "figures"),
    [
        ("What was Acme's revenue in 2023?", "4.2"),
        ("Acme revenues", "4.2"),
        ("What was the revenue in 2023?", "4.2 9.1 12.5 7.7"),
        ("The floor area in 2023, please.", "1,200"),
        ("Initech turnover", "7.7"),
        ("Compare the Revenue of Acme Corp and Globex.", "4.2 9.1"),
        ("Headcount and revenue of Acme in Q4 2023, with the reasons behind them", "4.2 310"),
        ("How did Globex's revenue change in 2024?", "9.1"),
        ("How has Globex's revenue grown since 2015?", "9.1"),
        ("What were Initech's sales?", "7.7"),
        ("Tell me about Acme.", "4.2 310 1,200"),
        ("星河科技2023年的营业收入是多少？", "12.5"),
        ("请问星河科技有多少员工？", "3200"),
        ("员工总数是多少", "310 3200"),
        ("What was Acme's revenue in 2019?", ""),
        ("What was Umbrella Corp's revenue in 2023?", ""),
        ("What was Initech's net income in 2023?", ""),
        ("Who is the auditor of Acme?", ""),
        ("How much rain fell in 2023?", ""),
        ("蓝天科技2023年的营业收入是多少？", ""),
        ("星河科技2023年的营业成本是多少？", ""),
        ("", ""),
    ],
)
async def test_only_what_is_relevant_is_recalled(filled, question, figures):
    text = text_of(await recall(filled, TEAM, question))
    assert [figure for figure in FIGURES if figure in text] == figures.split()


@pytest.mark.parametrize("name", ["Zulu", "Kepi", "Borealis"])
async def test_a_name_is_found_from_its_possessive(bus, name):
    await remember(bus, TEAM, *finished({"d.md": INCOME.replace("Initech", name)}))
    assert "7.7" in text_of(await recall(bus, TEAM, f"What were {name}’s net sales?"))


async def test_a_fact_is_found_by_the_field_that_it_filled(bus):
    await remember(
        bus, TEAM, *finished({"d.md": INCOME}, ["takings 2023"], dictionary={"takings": {"aliases": ["net sales"]}})
    )
    assert "7.7" in text_of(await recall(bus, TEAM, "What were the takings of Initech?"))


async def test_what_is_recalled_is_bounded_and_preferences_always_come(filled):
    for n in range(MAX_BY_HAND + 1):
        await Store(filled, "team").add(Preference(at=f"{n:02}", text=f"Rule {n}."))
    recalled = await recall(filled, Memory(namespace="team", recalled_passages=1), "revenue")
    assert [len(source.document.units) for source in recalled.sources] == [1]
    assert recalled.preferences == tuple(f"Rule {n}." for n in range(MAX_BY_HAND))
    assert (await recall(filled, TEAM, "?")).preferences == recalled.preferences


async def test_a_question_is_never_taken_as_a_query(filled, caplog):
    rng = random.Random(3)
    parts = [*"\"'*^:(){}-+\0\n\ud800²Ⅻǅİ的收", " ", " ", "AND", "NEAR", "NOT", "words", "Acme", "2023", "公司", "A's"]
    for _ in range(100):
        question = "".join(rng.choices(parts, k=rng.randint(1, 12)))
        assert all(source.document.is_sound() for source in (await recall(filled, TEAM, question)).sources)
    assert "4.2" in text_of(await recall(filled, TEAM, 'revenue" OR (' + " x" * 100_000))
    assert not caplog.text
