"""From a question to its answer, in the pure core."""

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from swarm.coordinator.state_machine import Cancel, Tick
from swarm.playbooks import outcome
from swarm.state.calls import Fault, Reply, Tokens
from swarm.state.failure import Failure
from tests.playbooks.research.scripted import Script, claim, give_up, kind_of, say, use
from tests.playbooks.research.world import (
    BUYER,
    FIND_BUYER,
    FIND_REVENUE,
    HOPS,
    PAGES,
    QUESTION,
    REVENUE,
    SHORT,
    World,
    two_hops,
)
from tests.processes import essence


def fault(kind):
    return lambda seen: Reply(fault=kind, message="It failed.", tokens=Tokens())


def test_a_sub_question_gets_the_facts_of_the_one_it_depends_on():
    script = two_hops()
    world = World(script)
    result = world.finish()
    assert "was bought by Birch Industries" in script.seen("turn", REVENUE)[0]
    assert (result.stop, result.rounds, result.gaps) == ("goal_met", 1, ())
    assert [(source.kind, source.url) for source in result.sources] == [("web", url) for url in PAGES]
    report = world.run.report.markdown
    assert "> Alder Pumps was bought by Birch Industries in March 2022. [S1]" in report
    assert "> Revenue was $412.5 million in 2023. [S2]" in report
    assert "375" not in report


def test_a_model_that_refuses_native_tools_has_them_described():
    script, refusal = two_hops(), Reply(fault=Fault.SETTING, tokens=Tokens(), remedy="text_tools")
    result = World(lambda asked: refusal if asked.tools else script(asked)).finish()
    assert (result.stop, result.gaps, len(result.sources)) == ("goal_met", (), 2)


def test_a_sub_question_falls_with_the_one_it_depends_on():
    script = Script({BUYER: [give_up], REVENUE: FIND_REVENUE}, plans=[HOPS, []])
    result = World(script).finish()
    assert (result.fields[1].error, script.seen("turn", REVENUE)) == ("dependency", [])


def test_a_sub_question_waits_for_the_one_that_stands_in_for_what_it_depends_on():
    other = "Which firm took Alder Pumps over?"
    again = [{"id": "x", "question": REVENUE, "after": ["Q1"]}, {"id": "y", "question": other, "replaces": "Q1"}]
    script = Script({BUYER: [give_up], other: FIND_BUYER, REVENUE: FIND_REVENUE}, plans=[HOPS, again])
    assert World(script).finish().stop == "goal_met"
    assert f"Earlier: {other} Birch Industries" in script.seen("turn", REVENUE)[0]


@settings(max_examples=15, deadline=None, derandomize=True)
@given(st.randoms(use_true_random=True))
def test_the_result_depends_on_neither_the_order_of_replies_nor_restarts(random):
    def script():
        return Script({BUYER: FIND_BUYER, REVENUE: FIND_REVENUE})

    expected, world = World(script()).finish(), World(script())
    while not world.run.is_finished:
        if not world.sent:
            world.tell(Tick(), after=0.01)
        elif random.random() < 0.2 and not world.run.calls.in_flight():
            world.restart()
        else:
            world.tell(world.reply(world.sent.pop(random.randrange(len(world.sent)))))
    assert essence(msgspec.to_builtins(outcome.result(world.run))) == essence(msgspec.to_builtins(expected))


def test_only_so_many_researchers_are_at_work_at_once():
    names = [f"Who bought {name}?" for name in ("Ash", "Elm", "Fir", "Oak", "Yew", "Box")]
    world, most = World(Script(dict.fromkeys(names, (give_up,)))), 0
    while sent := world.until("researcher"):
        most = max(most, len(world.run.calls.in_flight()))
        world.tell(world.reply(sent))
    assert (most, len(world.run.research.threads)) == (4, 6)


def test_a_plan_that_leaves_something_out_is_made_again():
    script = two_hops(plans=[HOPS[:1], HOPS], missing=["its revenue"])
    assert [field.name for field in World(script).finish().fields] == [BUYER, REVENUE]
    assert "The draft leaves out: its revenue" in script.seen("plan")[1]


def test_the_planner_sees_what_failed_and_its_new_sub_question_stands_in():
    lost = "Which firm owns the pump maker?"
    turns = {lost: [use("web_search", query="nothing"), give_up], BUYER: FIND_BUYER}
    script = Script(turns, plans=[[lost], [{"question": BUYER, "replaces": "Q1"}]])
    result = World(script).finish()
    assert 'unanswered: nothing found | tried: web_search {"query":"nothing"}' in script.seen("plan")[1]
    assert (result.stop, result.rounds, [field.name for field in result.fields]) == ("goal_met", 2, [BUYER])


def test_replanning_ends_at_its_limit_even_while_facts_keep_coming():
    words = ["ash", "elm", "fir", "oak", "yew", "box"]
    pages = {f"https://{word}.test/": f"The {word} crop was {n + 20} tonnes in 2023." for n, word in enumerate(words)}
    turns = {f"Who owns the {word} farm?": [use("web_search", query=word), give_up] for word in words}
    script = Script(turns, plans=[[sub] for sub in turns])
    result = World(script, pages=pages, research={"max_replans": 2}, budget={"max_rounds": 20}).finish()
    assert (len(script.seen("plan")), result.stop, len(result.facts)) == (3, "stalled", 3)


def test_without_hints_or_a_plan_the_question_is_its_own_sub_question():
    script = Script({QUESTION: FIND_REVENUE})
    result = World(lambda asked: script(asked) if kind_of(asked) == "turn" else "no JSON").finish()
    assert [(field.name, bool(field.facts)) for field in result.fields] == [(QUESTION, True)]
    assert [gap.message.rpartition(". ")[2] for gap in result.gaps] == ["Not done: planning."]


def test_a_typo_is_reported_and_not_corrected():
    typos = [{"written": "Alder", "meant": "Adler"}, {"written": "absent", "meant": "present"}]
    script = two_hops(hints={"typos": typos, "units": "millions of dollars"})
    [note] = World(script).finish().notes
    assert note.startswith('The question says "Alder", which may be a typo for "Adler".')
    assert "Units: millions of dollars" in script.seen("plan")[0]
    assert not any("Adler" in asked.system + asked.user for asked in script.asked)


def test_one_failed_sub_question_is_unavailable_and_the_other_goes_on():
    world = World(Script({BUYER: [fault(Fault.REFUSAL)], REVENUE: FIND_REVENUE}))
    result = world.finish()
    assert [(field.error, bool(field.facts)) for field in result.fields] == [("refusal", False), (None, True)]
    assert (result.stop, result.completeness) == ("stalled", 0.5)
    assert "Unavailable (refusal)." in world.run.report.markdown


def test_a_retry_takes_up_only_what_was_unanswered():
    script = Script({BUYER: [fault(Fault.REFUSAL)], REVENUE: FIND_REVENUE})
    world = World(script)
    world.finish()
    script.turns[BUYER] = FIND_BUYER
    assert world.retry().stop == "goal_met"
    assert len(script.seen("turn", REVENUE)) == 2


@pytest.mark.parametrize(
    "reply",
    [
        {"answer": "Cedar Group, see https://made.up/page [S9]", "evidence": ["E7"]},
        {"answer": "Cedar Group", "evidence": []},
        {"answer": "Cedar Group", "evidence": ["E1"]},
        {"answer": "Birch Industries, for $90 million", "evidence": ["E1"]},
    ],
)
def test_an_answer_that_no_retrieved_source_bears_out_is_not_reported(reply):
    script = Script({BUYER: [FIND_BUYER[0], lambda seen: reply]})
    world = World(script)
    result = world.finish()
    assert "was refused" in script.seen("turn")[-1]
    assert (result.fields[-1].error, result.cited) == ("unsupported", ())
    said = world.run.report.markdown + msgspec.json.encode(result).decode()
    assert "Nothing was found that answers the question." in said
    assert not any(word in said for word in ("Cedar", "made.up", "S9", "$90"))


@pytest.mark.parametrize("first", [give_up, lambda seen: {"answer": "Cedar Group", "evidence": []}])
def test_code_searches_for_a_researcher_that_does_not_look(first):
    world = World(Script({BUYER: [first, FIND_BUYER[1]]}))
    assert (world.finish().stop, world.used[0]) == ("goal_met", ("web_search", BUYER))


def test_an_empty_retrieval_gives_no_answer_and_no_call_for_one():
    script = Script({BUYER: [use("web_search", query="zzz"), give_up]})
    result = World(script, research=SHORT).finish()
    assert (result.stop, result.answer, result.sources, script.seen("answer")) == ("stalled", None, (), [])


def test_a_page_that_cannot_be_fetched_is_its_snippet_without_the_number_that_was_cut():
    pages = {"https://birch.test/": Failure(code="http", message="Revenue was $412.5 million in 2023. Debt was $8…")}
    world = World(Script({REVENUE: FIND_REVENUE}), pages=pages)
    result = world.finish()
    assert (result.stop, [source.kind for source in result.sources]) == ("goal_met", ["snippet"])
    assert [fact.value for fact in result.facts if fact.value] == [412_500_000]
    assert "(only its search snippet)" in world.run.report.markdown


def test_a_search_fetches_only_its_first_hits_and_the_context_stays_bounded():
    filler = " ".join(f"Line {word} of the notes says little of birch." for word in map(chr, range(0x3B1, 0x3C9)))
    pages = {
        f"https://{k}{n}.test/": f"# {k} {chr(97 + n)}\n\n{filler}" for k in ("ash", "elm", "fir") for n in range(12)
    }
    script = Script({REVENUE: [*(use("web_search", query=k) for k in ("ash", "elm", "fir")), give_up]})
    world = World(script, pages=pages, research={"context_characters": 4000})
    world.finish()
    assert sum(tool == "fetch" for tool, _ in world.used) == 15
    _, first, _, last = script.seen("turn")
    assert (first.count("Not read:"), len(first) < 5 * len(filler), len(last) < 4100) == (5, True, True)
    assert '{"query":"ash"}' in last
    assert last.partition("Turn 2.")[0].count("of the notes") < first.count("of the notes") / 3


def test_a_repeated_query_comes_from_the_cache_until_five_minutes_have_passed():
    for pause, searches in ((0, 1), (301, 2)):
        script = Script({BUYER: [FIND_BUYER[0], use("web_search", query=" Alder, BUYER? "), FIND_BUYER[1]]})
        world = World(script)
        while sent := world.until("researcher"):
            world.tell(world.reply(sent), after=pause * (sent[0].id == "turn-Q1-2"))
        assert [tool for tool, _ in world.used].count("web_search") == searches
        assert ("web_search" in (told := script.seen("turn")[-1].partition("Turn 2.")[2].split("\n")[1])) is True
        assert ("You are repeating" in told) == (not pause)


def test_a_malformed_call_gets_one_correction():
    script = Script({BUYER: [use("web_search", words="alder")]})
    world = World(script)
    result = world.finish()
    assert "Error bad_arguments" in script.seen("turn")[1]
    assert (world.used, [action.status for action in result.actions]) == ([], ["refused"] * 2)
    assert result.fields[0].error == "no_answer"


def test_a_turn_has_at_most_ten_calls():
    script = Script({BUYER: [lambda seen: [("calculate", {"expression": f"{n}+1"}) for n in range(15)], give_up]})
    world = World(script)
    world.finish()
    assert len(world.used) == 10
    assert "A turn has at most 10 calls" in script.seen("turn")[1]


def test_an_overflow_sheds_turns_and_still_answers():
    script, overflowed = Script({BUYER: FIND_BUYER}), []

    def model(asked):
        if "Turn 1." in asked.user and not overflowed:
            overflowed.append(asked)
            return fault(Fault.OVERFLOW)("")
        return script(asked)

    result = World(model, BUYER).finish()
    assert (result.stop, result.lossy) == ("goal_met", True)


def test_an_agent_has_its_own_model_prompt_and_tools():
    agents = {
        "web": {"description": "Searches."},
        "clerk": {"tools": ["desk__look"], "prompt": "Be brief.", "model": "local:b"},
    }
    plan = [{"question": BUYER, "agent": "clerk"}]
    script = Script({BUYER: [FIND_BUYER[0], give_up]}, plans=[plan])
    world = World(script, research={"agents": agents}, models={"local:b": {"tool_calls": "text"}})
    world.finish()
    planning, turn = (next(a for a in script.asked if kind_of(a) == kind) for kind in ("plan", "turn"))
    assert 'The agent "web": Searches.' in planning.system
    assert (turn.model, "Be brief." in turn.system, "web_search" in turn.system) == ("local:b", True, False)
    assert world.used == []


def test_a_tool_that_is_misspelt_or_switched_off_is_named_in_the_gaps():
    script = Script({BUYER: [use("fetch", url="https://news.test/alder"), give_up]})
    script.plans = [[{"question": BUYER, "agent": "clerk"}]]
    agents = {"clerk": {"tools": ["desk", "dsek"]}}
    result = World(script, research={"agents": agents}, urls={"enabled": False}).finish()
    assert [gap.message for gap in result.gaps if gap.kind == "tool"] == [
        "research.agents.clerk.tools names dsek, which this task lacks.",
        "A researcher asked for fetch, which is off. See urls.enabled and research.tools.",
    ]


def test_the_tasks_own_sources_are_searched_with_no_tool_job():
    table = "# Birch\n\n(in millions of dollars)\n\n| | 2023 | 2022 |\n|---|---|---|\n| Turnover | 412.5 | 375.0 |\n"
    script = Script({"How big is it?": [use("search_sources", query="turnover"), say("$412.5 million", "Turnover")]})
    world = World(script, sources={"birch.md": table})
    result = world.finish()
    assert "Turnover 2023 = $412.5 million" in script.seen("turn")[1]
    assert (result.stop, world.used, len(result.cited)) == ("goal_met", [], 2)


@pytest.mark.parametrize("stray", ["How many employees has Alder Pumps?", "What is the buyer's share price?"])
def test_a_plan_that_strays_from_the_measure_gives_way_to_the_question(stray):
    script = Script({REVENUE: FIND_REVENUE}, plans=[[{"id": "a", "question": stray}]])
    result = World(script, REVENUE).finish()
    assert (result.stop, [field.name for field in result.fields]) == ("goal_met", [REVENUE])


def test_a_run_that_is_cut_short_says_so():
    world = World(two_hops())
    while not world.run.research.threads or not world.run.research.threads["Q1"].end:
        world.tell(world.reply(world.sent.pop(0)) if world.sent else Tick())
    world.tell(Cancel())
    result = world.finish()
    assert [(bool(field.facts), field.error) for field in result.fields] == [(True, None), (False, "cut_short")]
    assert "**The research was cut short.**" in world.run.report.markdown


def test_research_stays_within_the_budget():
    result = World(two_hops(), budget={"max_tokens": 4000}).finish()
    assert result.stop == "budget_exhausted"
    assert 0 < result.usage.input_tokens + result.usage.output_tokens <= 4000


def test_a_chinese_question_is_researched_and_answered_in_chinese():
    pages = {"https://xinwen.test/": "# 收购\n\n桤木泵业于2022年被白桦工业（Birch Industries）收购。\n"}
    turns = {"谁收购了桤木泵业（Alder Pumps）？": [use("web_search", query="xinwen"), say("白桦工业", "收购。")]}
    script = Script(turns, answers=[claim("白桦工业（Birch Industries）", "收购", "string")])
    world = World(script, "谁收购了桤木泵业？", pages=pages, research=SHORT)
    assert world.finish().answer.value == "白桦工业（Birch Industries）"
    assert all(asked.system.startswith("你") for asked in script.asked)
    assert "## 回答" in world.run.report.markdown


def test_the_sources_are_searched_by_a_job_whose_failure_is_a_gap():
    sources = {"notes.md": "Alder Pumps was bought by Birch Industries in March 2022."}
    scripts = [Script({BUYER: [give_up]}, plans=[HOPS[:1]]) for _ in range(2)]
    World(scripts[0], sources=sources).finish()
    assert "was bought by Birch" in scripts[0].seen("turn", BUYER)[0]

    def lie(sent):
        hits = [[["S1", "no such unit", [0, 9]]] for _ in sent[0].queries]
        return hits and world.success(sent, msgspec.json.encode({"hits": hits}))

    world = World(scripts[1], sources=sources)
    result = world.finish(lie)
    assert "was bought by Birch" not in scripts[1].seen("turn", BUYER)[0]
    assert any("hits are not those" in gap.message for gap in result.gaps)
