"""Which answers of a researcher or a summarizer stand, and with what doubts."""

import pytest

from tests.playbooks.research.scripted import Script, claim, give_up, ids, say, use
from tests.playbooks.research.world import BUYER, FIND_BUYER, FIND_REVENUE, HOPS, REVENUE, SHORT, World, two_hops


def test_a_short_answer_is_typed_and_cited():
    world = World(two_hops(answers=[claim("412.5", "| $412.5 million", unit="million USD")]), research=SHORT)
    answer = world.finish().answer
    assert (answer.type, answer.value, answer.unit, answer.confidence) == ("number", "412.5", "million USD", "high")
    assert "**412.5** million USD [S2]" in world.run.report.markdown


def test_a_computed_answer_is_computed_again_and_a_wrong_one_goes_to_the_second_step():
    def growth(value):
        def reply(seen):
            [new], [old] = (ids(seen, f"| ${amount} million", "F") for amount in ("412.5", "375.0"))
            return {"type": "number", "value": value, "unit": "%", "formula": f"({new}-{old})/{old}*100"}

        return reply

    turns = {REVENUE: [FIND_REVENUE[0], say("$412.5 million", "Revenue was")]}
    script = Script(turns, answers=[growth("12"), growth("10")])
    answer = World(script, research=SHORT | {"answer_model": "local:second"}).finish().answer
    assert (answer.value, answer.unit, answer.formula) == ("10", "%", "(412500000-375000000)/375000000*100")
    assert script.asked[-1].model == "local:second"
    assert 'The answer "12" was refused' in script.seen("answer")[1]


@pytest.mark.parametrize(
    ("reply", "value"),
    [
        (claim("Birch Industries", "bought", "string"), "Birch Industries"),
        (claim("\\boxed{2022-03}", "bought", "date"), "2022-03"),
        (claim("Cedar Group", "bought", "string"), None),
        (claim("2021-03", "bought", "date"), None),
        (claim("412.5", "| $412.5", unit="billion USD"), None),
        (claim("420", "| $412.5", unit="million USD"), None),
    ],
)
def test_a_short_answer_stands_only_if_its_facts_say_it(reply, value):
    result = World(two_hops(answers=[reply, reply]), BUYER, research=SHORT).finish()
    assert (result.answer and result.answer.value) == value
    ending = (result.stop, result.completeness < 1, result.review, bool(result.gaps))
    assert ending == (("goal_met", False, False, False) if value else ("stalled", True, True, True))


@pytest.mark.parametrize(
    ("question", "value"),
    [
        ("What was the 2023 revenue of the company that bought Alder Pumps?", None),
        ("What was the buyer's revenue in 2023?", None),
        ("How much revenue did the buyer of Alder Pumps have?", None),
        ("What was the company that bought Alder Pumps, and has a revenue?", "Birch Industries"),
    ],
)
def test_a_name_is_no_answer_to_a_question_for_a_figure(question, value):
    name = claim("Birch Industries", "was bought by", "string")
    result = World(two_hops(answers=[name, name]), question, research=SHORT).finish()
    assert (result.answer and result.answer.value) == value


@pytest.mark.parametrize(
    ("question", "confidence"),
    [
        ("What was the buyer's revenue in 2023?", "high"),
        ("What was the buyer's revenue in 2024?", "low"),
        ("What was the revenue of the company that bought Alder Pumps in 2019?", "low"),
        ("What was the buyer's revenue in 2025?", None),
        ("What was the 2025 revenue of the buyer?", None),
        ("What was the revenue of Birch Industries in 2025?", None),
        ("What was the revenue of the firm sold in 2019?", "low"),
    ],
)
def test_a_figure_of_another_year_is_in_doubt_or_refused(question, confidence):
    figure = claim("412.5", "| $412.5 million", unit="million USD")
    answer = World(two_hops(answers=[figure, figure]), question, research=SHORT).finish().answer
    assert (answer and answer.confidence) == confidence


@pytest.mark.parametrize("kind", ["number", "string"])
@pytest.mark.parametrize(
    ("question", "stands"),
    [
        ("Who founded Birch Industries?", False),
        ("Birch Industries 是谁创办的？", False),
        ("Who bought Alder Pumps, and what was its revenue?", True),
    ],
)
def test_an_amount_is_no_answer_to_a_question_for_a_name(question, stands, kind):
    figure = claim("$412.5 million", "412", kind)
    result = World(two_hops(answers=[figure, figure]), question, research=SHORT).finish()
    assert (bool(result.answer), bool(result.gaps)) == (stands, not stands)


@pytest.mark.parametrize(
    ("question", "value"),
    [("Who bought Alder Pumps?", None), ("Who was bought, Alder Pumps or Birch Industries?", "Alder Pumps")],
)
def test_a_name_from_the_question_answers_only_a_choice(question, value):
    name = claim("Alder Pumps", "was bought by", "string")
    result = World(two_hops(answers=[name, name]), question, research=SHORT).finish()
    assert (result.answer and result.answer.value) == value


@pytest.mark.parametrize(("year", "error"), [(2023, None), (2024, None), (2026, "unsupported")])
def test_a_researchers_figure_of_another_year_is_sent_back_and_fills_nothing(year, error):
    question = f"What was the {year} revenue of Birch Industries?"
    script = Script({question: [*FIND_REVENUE, FIND_REVENUE[1]]}, plans=[[question], []])
    result = World(script, question).finish()
    assert (result.fields[-1].error, result.stop == "goal_met") == (error, not error)
    assert ("are for 2023, and the question asks about 2026" in script.seen("turn", question)[-1]) == bool(error)


@pytest.mark.parametrize(
    ("search", "answer", "quote", "error"),
    [
        ("alder buyer", "Birch Industries", "was bought by", None),
        ("alder buyer", "it was birch industries, in March 2022", "was bought by", None),
        ("alder buyer", "Alder Pumps", "was bought by", "unsupported"),
        ("alder buyer", "Alder Pumps was bought in March 2022.", "was bought by", "unsupported"),
        ("birch results", "$412.5 million", "$412.5", "unsupported"),
        ("birch results", "Revenue was $412.5 million in 2023.", "$412.5", "unsupported"),
    ],
)
def test_a_researchers_answer_to_who_must_name_somebody(search, answer, quote, error):
    script = Script({BUYER: [use("web_search", query=search), *[say(answer, quote)] * 2]}, plans=[[BUYER], []])
    result = World(script, BUYER).finish()
    assert (result.fields[-1].error, result.stop == "goal_met") == (error, not error)


def test_an_answer_is_in_doubt_while_a_sub_question_has_none_and_shows_no_placeholder():
    def name(seen):
        return claim("Birch Industries", "was bought by", "string")(seen) | {"doubts": ["<none>"]}

    script = Script({BUYER: FIND_BUYER, REVENUE: [give_up]}, plans=[HOPS, []], answers=[name])
    answer = World(script, BUYER, research=SHORT).finish().answer
    assert (answer.confidence, answer.doubts) == ("medium", (f"Part of the question found no answer: {REVENUE}",))


@pytest.mark.parametrize(("said", "value"), [("Some text", "600000000"), ("", None)])
def test_codes_sure_figure_outlasts_an_unfounded_answer_but_not_a_denial(said, value):
    question, reply = "What was revenue in 2025?", claim(said, "$600 million", "string")
    script = Script(
        {question: [give_up, give_up]}, plans=[[{"id": "a", "question": question}], []], answers=[reply] * 2
    )
    world = World(script, question, sources={"a.md": "Revenue was $600 million in 2025."}, pages={}, research=SHORT)
    result = world.finish()
    assert (result.answer and result.answer.value) == value
    assert not any("no answer in the sources" in gap.message for gap in result.gaps)
