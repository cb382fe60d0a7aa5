"""From the first ask to the finished report, with scripted models."""

import random
import re

import msgspec
import pytest
import yaml

from swarm.config.prompts import BUNDLED, Prompt
from swarm.roles.models.prompts import render, wire_schema
from swarm.roles.summarizer import summarize
from swarm.roles.summarizer.model_summary import SummaryLimits, SummaryWriter, expected
from swarm.state.calls import Fault
from swarm.state.checks import Finding
from swarm.state.result import FieldAnswer, Gap, Usage
from swarm.state.work import Report
from tests.roles.summarizer.samples import fact, job, statement

ROOM = SummaryLimits(input_bytes=8000, output_tokens=8000)
NAMES = ["Rent", "Wages", "Freight", "Fuel", "Repairs", "Postage", "Travel", "Tolls", "Storage", "Cleaning"]
NAMES += ["Insurance", "Training", "Packaging", "Software", "Advertising"]
COSTS = [fact(name, "2023", f"${101 + 13 * n} million") for n, name in enumerate(NAMES)]
JOB = job(COSTS)


def write(task, room, answers):
    writing = SummaryWriter(task, room)
    return due if isinstance(due := writing.due(answers), dict) else writing.report(task, due)


def rows(ask, kind="facts"):
    return [line.split(" | ") for line in ask.variables[kind]]


def honest(ask):
    if ask.prompt == "outline":
        ids = [row[0] for row in rows(ask)]
        return {"sections": [{"heading": "Spending", "facts": ids[n::3]} for n in range(3)]}
    if ask.prompt == "section":
        return {
            "sentences": [{"facts": [i], "text": f"{s} was {v} in {p}.", "formula": ""} for i, s, p, v in rows(ask)]
        }
    return {"sentences": []}


def finish(model, task=JOB, room=ROOM):
    answers, asks = {}, {}
    while not isinstance(due := write(task, room, answers), Report):
        assert due and not due.keys() & answers.keys()
        assert all(re.fullmatch("[a-z0-9-]+", key) for key in due)
        asks |= due
        assert len(asks) <= 24
        for key, ask in due.items():
            reply = model(ask)
            answers[key] = reply if isinstance(reply, Fault) else msgspec.json.encode(reply)
    return due, asks


def but(**changes):
    """An honest model, except for these prompts."""
    return lambda ask: changes.get(ask.prompt, honest)(ask)


def wrong_rent(ask):
    return msgspec.json.decode(msgspec.json.encode(honest(ask)).replace(b"$101", b"$999"))


def test_a_summary_stands_after_the_findings_with_codes_citations():
    report, asks = finish(honest)
    assert list(asks) == ["outline", "section-1", "section-2", "section-3", "style"]
    assert re.findall("^## (.*)", report.markdown, re.M) == ["Findings", "Summary", "Key facts", "Gaps", "Sources"]
    assert "Rent was $101 million in 2023. [S1] p. 4" in report.markdown
    assert "Sentences dropped: 0." in report.markdown
    assert (len(report.cited), report.lossy) == (len(COSTS) * 4 // 5, False)


@pytest.mark.parametrize("language", ["en", "zh"])
def test_every_ask_renders_with_facts_only_in_its_data_and_the_caps_fit_the_room(language):
    _, asks = finish(but(section=wrong_rent), job(COSTS, language))
    assert {ask.prompt for ask in asks.values()} == {"outline", "section", "style", "rewrite"}
    assert sum(ask.max_output_tokens for ask in asks.values()) <= ROOM.output_tokens
    for ask in [*asks.values(), *expected(job(COSTS, language), ROOM)]:
        path = BUNDLED / f"{ask.prompt}{'.zh' * (language == 'zh')}.yaml"
        system, user = render(ask, msgspec.convert(yaml.safe_load(path.read_text(encoding="utf-8")), Prompt))
        assert any(name in user for name in NAMES)
        assert not any(name in system for name in [*NAMES, "Spending"])
        assert "maxItems" in str(wire_schema(ask.wire))


def test_required_facts_come_first_disputed_ones_never_and_the_lines_fit():
    wrong = Finding(id="x", kind="sum", severity="error", message="No.", evidence=COSTS[0].evidence)
    task = job(COSTS, findings=(wrong,), fields=(FieldAnswer(name="ads", facts=(COSTS[-1].id,), disputed=()),))
    lines = write(task, SummaryLimits(150, 8000), {})["outline"].variables["facts"]
    assert lines[0] == "F1 | Advertising | 2023 | $283 million"
    assert 110 < len("\n".join(lines)) <= 150
    assert "Rent" not in str(write(task, ROOM, {})["outline"].variables)


@pytest.mark.parametrize(("value", "dropped"), [("$101", 0), ("$998", 1)])
def test_a_failed_sentence_is_rewritten_once_and_then_dropped(value, dropped):
    fixed = {"sentences": [{"id": "T1", "facts": ["F1"], "text": f"Rent came to {value} million.", "formula": ""}]}
    report, asks = finish(but(section=wrong_rent, rewrite=lambda ask: fixed))
    [(name, _, why)] = rows(asks["rewrite"], "sentences")
    assert (name, why[:14]) == ("T1", '"$999 million"')
    assert ("Rent came to" in report.markdown, COSTS[0].id in report.cited) == (not dropped, not dropped)
    assert f"Sentences dropped: {dropped}." in report.markdown


def test_the_style_pass_is_checked_too_and_a_bad_edit_leaves_the_draft():
    edits = [{"id": "T1", "text": "Rent *was* <>only $101 million."}, {"id": "T2", "text": "Fuel was $777 million."}]
    report, _ = finish(but(style=lambda ask: {"sentences": edits}))
    assert r"Rent \*was\* &lt;&gt;only $101 million. [S1]" in report.markdown
    assert "777" not in report.markdown
    assert "Sentences dropped: 0." in report.markdown


@pytest.mark.parametrize("prompt", ["outline", "section", "style"])
@pytest.mark.parametrize("fault", [Fault.OVERFLOW, Fault.TRUNCATED])
def test_what_does_not_fit_is_halved_and_the_report_is_lossy(prompt, fault):
    faults = [fault]
    report, asks = finish(but(**{prompt: lambda ask: faults.pop() if faults else honest(ask)}))
    [again] = [key for key in asks if "shed" in key]
    kind = "sentences" if prompt == "style" else "facts"
    whole, half = (rows(asks[key], kind) for key in (again.removesuffix("-shed-1"), again))
    assert half == whole[: len(whole) // 2]
    assert report.lossy


@pytest.mark.parametrize("prompt", ["outline", "section"])
@pytest.mark.parametrize("reply", [Fault.REFUSAL, Fault.OVERFLOW, {"sections": [], "sentences": []}, {"other": 1}])
def test_without_an_outline_or_a_sentence_the_report_is_codes(prompt, reply):
    assert finish(but(**{prompt: lambda ask: reply}))[0] == msgspec.structs.replace(summarize(JOB), unwritten=True)


def test_a_failed_section_style_pass_or_rewrite_leaves_the_rest():
    def section(ask):
        return Fault.TIMEOUT if "Wages" in str(ask.variables) else wrong_rent(ask)

    report, _ = finish(but(section=section, style=lambda ask: Fault.UNFUNDED, rewrite=lambda ask: Fault.QUOTA))
    assert "Sentences dropped: 1. Sections that the model failed to write: 1." in report.markdown
    assert len(report.cited) == 7


def test_figures_that_no_label_tells_apart_are_not_offered():
    twins = [fact("Rent", "2023", "$55 million"), fact("Wages", "2023", "$114.2 million")]
    lines = str(write(job([*COSTS, *twins]), ROOM, {})["outline"].variables)
    assert ("Rent" in lines, "Wages" in lines) == (False, True)


def test_with_no_facts_nothing_is_asked():
    assert "No fact was found." in write(job([]), ROOM, {}).markdown
    assert expected(job([]), ROOM) == []


@pytest.mark.parametrize("seed", range(60))
def test_no_invented_number_reaches_the_report_and_cited_is_what_it_shows(seed):
    chance, invented = random.Random(seed), set()

    def number():
        n, word = chance.randrange(3001, 9999), chance.choice(["seventeen", "forty", "七十", "玖", "Q3", "1987"])
        core = chance.choice([str(n), f"{n:,}", f"{n / 100:.2f}", "".join(chr(ord(d) + 0xFEE0) for d in str(n)), word])
        invented.add(core)
        return chance.choice(["{}", "${} million", "{}%", "({})", "note {}", "in {}", "{}万元", "x{}", "[{}]"]).format(
            core
        )

    def spoiled(value):
        if isinstance(value, dict):
            return {key: spoiled(item) for key, item in value.items()}
        if isinstance(value, list):
            return [spoiled(item) for item in value]
        if chance.random() > (0.1 if re.fullmatch(r"[FT]\d+", value) else 0.5):
            return value
        parts = value.split(" ")
        at = chance.randrange(len(parts) + 1)
        parts[at : at + chance.randrange(2)] = [number()]
        return " ".join(parts)

    def liar(ask):
        if ask.prompt in ("outline", "section"):
            return spoiled(honest(ask))
        ids = [f"F{n}" for n in range(1, 13) if f"F{n} |" in str(ask.variables["facts"])]
        items = [{"id": i, "text": text, "facts": ids, "formula": "F1-F4"} for i, text, *_ in rows(ask, "sentences")]
        return spoiled({"sentences": items})

    report, _ = finish(liar, job(COSTS, chance.choice(["en", "zh"])))
    assert invented
    assert not [text for text in invented if text in report.markdown]
    summary = "".join(line for line in report.markdown.splitlines() if "[S1]" in line)
    assert set(report.cited) == {cost.id for cost in COSTS if cost.subject in summary}
    assert report.cited


def test_statements_have_a_section_of_their_own_and_are_offered_in_the_sources_words():
    risks = [statement(f"Floods may close depot {n}.", by="risks", attributes={"level": "*high*"}) for n in range(25)]
    plan = statement("We will open a depot.")
    task = msgspec.structs.replace(job([COSTS[0], plan, *risks]), key_facts=40)
    report = summarize(task)
    key_facts, statements = report.markdown.split("## Statements")
    assert "depot" not in key_facts
    assert re.findall("### (.*)", statements) == ["Proposed by extractor", "Proposed by risks"]
    assert "| We will open a depot. |  | [S1] p. 4 |" in statements
    assert statements.count(r"level: \*high\*") == len(report.cited) - 2 == 20
    assert 'F2 | "We will open a depot."' in write(task, ROOM, {})["outline"].variables["facts"]


def test_a_chinese_report_has_no_english_of_its_own_and_no_providers_words():
    facts = [fact("营业收入", "2023-09-30/9M", "12.5亿元", model="m", bound="about"), fact("员工", "2023", "12人")]
    task = job(
        [*facts, statement("公司计划扩建。", by="风险")],
        "zh",
        findings=(Finding(id="x", kind="sum", severity="error", message="不符。", evidence=facts[1].evidence),),
        fields=(FieldAnswer(name="收入", facts=(facts[0].id,), disputed=()),),
        gaps=(Gap(kind="model", message="失败。", detail="secret"),),
    )
    assert set(re.findall("[A-Za-z.]{2,}", summarize(task).markdown)) == {"a.md", "facts.csv", "CNY"}


def test_a_models_label_is_marked_whatever_the_usage():
    facts = [COSTS[0], fact("Fees", "2023", "$5", model="m")]
    paid, cached = (msgspec.structs.replace(job(facts, usage=Usage(calls=n)), key_facts=5) for n in (9, 0))
    assert summarize(paid) == summarize(cached)
    assert re.findall(r"(\w*)†", summarize(paid).markdown) == ["Fees", ""]
    assert "†" not in summarize(msgspec.structs.replace(JOB, key_facts=5)).markdown
