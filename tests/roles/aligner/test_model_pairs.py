import json

import msgspec
import pytest
import yaml
from msgspec.structs import replace

from swarm.config.prompts import BUNDLED, Prompt
from swarm.roles.aligner.model_pairs import ask, verdicts
from swarm.roles.models.prompts import render, wire_schema
from swarm.roles.models.replies import parse
from swarm.state.calls import BadReply
from swarm.state.severity import weigh
from tests.roles.aligner.test_align import sightings_in
from tests.roles.aligner.test_shortlist import EXPORTS, REVENUE, shortlisted


def pair(*sentences):
    return [sightings_in(f"S{n}", sentence)[0] for n, sentence in enumerate(sentences, 1)]


def judged(kind, groups, *answers):
    text = json.dumps({f"p{n}": answer for n, answer in enumerate(answers, 1)})
    return verdicts(kind, groups, parse(text, ask(kind, groups, "en").reply))


DIFFERING = pair(REVENUE, "Turnover was $4.8 million in 2023.")
AGREEING = pair(REVENUE, "Turnover was $4,210,000 in 2023.")
SCOPED = pair(REVENUE, "Turnover was $4.8 million in 2023, including joint ventures.")


@pytest.mark.parametrize("word", ["same", "conflict", " Conflict."])
def test_code_compares_the_values_whatever_the_model_thinks_of_them(word):
    passed, failed = judged("pairs", [AGREEING, DIFFERING], {"verdict": word}, {"verdict": word})
    assert (passed.passed, passed.figures) == (True, (0, 1))
    assert (failed.passed, failed.figures, failed.kind, weigh(failed)) == (False, (2, 3), "conflict", "warning")
    assert failed.message == (
        'The figure $4.2 million for "Revenue" in 2023 differs from $4.8 million for "Turnover" in 2023, '
        "a difference of 0.6 million; a model paired them as the same figure."
    )


@pytest.mark.parametrize("word", ["unrelated", "not the same", ""])
def test_any_other_word_gives_no_check(word):
    assert judged("pairs", [DIFFERING], {"verdict": word}) == []


def test_a_skipped_pair_is_a_bad_reply():
    with pytest.raises(BadReply, match="p2"):
        judged("pairs", [DIFFERING, AGREEING], {"verdict": "same"})


def test_a_basis_is_reported_in_the_words_of_the_source():
    [check] = judged("pairs", [SCOPED], {"verdict": "basis", "basis": "INCLUDING joint  ventures"})
    assert check.message.endswith('a model paired them, and "including joint ventures" may explain it.')


@pytest.mark.parametrize("basis", ["", "restated", "in 2023", "Turnover", "$4.8 million", "4.8", "join", "million"])
def test_a_basis_that_is_invented_shared_or_no_basis_gives_no_check(basis):
    assert judged("pairs", [SCOPED], {"verdict": "basis", "basis": basis}) == []


def test_a_basis_between_unlike_labels_gives_no_check():
    unlike = pair(REVENUE, "Wages were $4.8 million in 2023, including joint ventures.")
    assert judged("pairs", [unlike], {"verdict": "basis", "basis": "including joint ventures"}) == []


def test_a_label_that_a_model_wrote_is_no_evidence_and_stays_out_of_the_message():
    a, b = DIFFERING
    claim = replace(b.claim, subject="Turnover on Mars", basis="on Mars")
    group = [a, replace(b, claim=claim, evidence=replace(b.evidence, model="mock"))]
    assert judged("pairs", [group], {"verdict": "basis", "basis": "on Mars"}) == []
    [check] = judged("pairs", [group], {"verdict": "conflict", "basis": "on Mars"})
    assert "Mars" not in check.message


@pytest.mark.parametrize(("revenue", "passed"), [("120", True), ("124", True), ("126", False), ("114", False)])
def test_a_share_is_recomputed_within_rounding(revenue, passed):
    [(kind, group)] = shortlisted(EXPORTS, f"Revenue was ${revenue} million in 2023.")
    [check] = judged(kind, [group], "yes")
    assert (check.kind, check.passed, check.figures) == ("share", passed, (0, 1, 2))
    assert judged(kind, [group], "no") == []


def test_a_wrong_share_is_a_warning_that_shows_its_working():
    [(kind, group)] = shortlisted(EXPORTS, "Revenue was $150 million in 2023.")
    [check] = judged(kind, [group], "yes")
    assert weigh(check) == "warning"
    assert check.message == (
        'A share is stated as 25%, but $30 million for "Exports" in 2023 is 20.0% of $150 million for "Revenue" '
        "in 2023, a difference of 5.0 percentage points; a model paired them."
    )


@pytest.mark.parametrize(("language", "suffix"), [("en", ""), ("zh", ".zh")])
@pytest.mark.parametrize(("kind", "size"), [("pairs", 2), ("shares", 3)])
def test_a_prompt_has_a_key_for_each_pair_and_bounded_quotes(kind, size, language, suffix):
    [figure] = pair(REVENUE)
    wordy = replace(figure, evidence=replace(figure.evidence, quote="and so on " * 500 + REVENUE + " etc" * 500))
    question = ask(kind, [[wordy] * size] * 2, language)
    prompt = msgspec.convert(yaml.safe_load((BUNDLED / f"{kind}{suffix}.yaml").read_text("utf-8")), Prompt)
    system, user = render(question, prompt)
    assert "p1, p2" in system
    assert "Revenue" not in system
    assert user.count(REVENUE) == 2 * size
    assert len(user) < 2 * size * 320
    assert wire_schema(question.wire)["required"] == ["p1", "p2"]
