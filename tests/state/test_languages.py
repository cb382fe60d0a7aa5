"""A language is one folder: its pack has its words and its corpus, and the code has neither."""

import ast
import re
from fnmatch import fnmatchcase

import pytest

from swarm.state.lang import DEFAULT, LANGUAGES, entries
from tests.processes import ROOT
from tests.roles.aligner.test_align import sightings_in

CODE = [path for name in ("state", "roles", "swarm", "bus", "config") for path in (ROOT / name).rglob("*.py")]
FIELDS = 7  # A tuple of so many may name the keys of a pack or the groups of a pattern.
ALTERNATIVES = re.compile(r"(?:(?<![\\\w<])[A-Za-z]{3,}[?a-z ]*\|){3}")
CHINESE = re.compile("[\u4e00-\u9fa5]")
WORDS = re.compile(r"[a-z]{2,}")


def corpus(key):
    return [(language, entry) for language in LANGUAGES for entry in entries(language, "corpus")[key]]


@pytest.mark.parametrize(("language", "example"), corpus("examples"))
def test_an_example_gives_its_facts(language, example):
    text, *expected = example
    claims = [sighting.claim for sighting in sightings_in("S1", text)]
    said = [f"{c.value.normalize():f} {c.unit or '-'} | {c.subject} | {c.period or '-'}" for c in claims]
    assert len(said) == len(expected), said
    assert all(map(fnmatchcase, said, expected)), said


@pytest.mark.parametrize(("language", "text"), corpus("counter_examples"))
def test_a_counter_example_gives_none(language, text):
    assert [sighting.evidence.text for sighting in sightings_in("S1", text)] == []


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_pack_words_no_message_that_the_default_pack_lacks(language):
    assert entries(language, "messages").keys() <= entries(DEFAULT, "messages").keys()


def word_lists(source, everyday):
    """Chinese characters, patterns that list words, and runs of everyday words that are split or collected."""
    tree = ast.parse(source)
    remarks = {id(node.value) for node in ast.walk(tree) if isinstance(node, ast.Expr)}
    for node in ast.walk(tree):
        listed = []
        if isinstance(node, ast.Constant) and isinstance(node.value, str) and id(node) not in remarks:
            if CHINESE.search(node.value):
                yield node.lineno
            listed = WORDS.findall(node.value) if ALTERNATIVES.search(node.value) else []
        elif isinstance(node, ast.Attribute) and node.attr == "split" and isinstance(node.value, ast.Constant):
            listed = node.value.value.split()
        elif isinstance(node, ast.Set | ast.List) or (isinstance(node, ast.Tuple) and len(node.elts) > FIELDS):
            listed = [item.value for item in node.elts if isinstance(item, ast.Constant)]
        if len(listed) > 3 and 2 * len(everyday.intersection(listed)) > len(listed):
            yield node.lineno


@pytest.fixture(scope="module")
def everyday():
    """The words that the packs read sources by."""
    topics = ("words", "sentence", "clauses", "measures", "numbers", "time", "tables", "source", "relations", "rows")
    lists = (value for language in LANGUAGES for topic in topics for value in entries(language, topic).values())
    return {word for value in lists if isinstance(value, str) for word in value.split()}


def test_no_word_list_stands_outside_the_packs(everyday):
    paths = [path for path in CODE if path != ROOT / "roles" / "models" / "faults.py"]  # It reads providers' errors.
    found = [(path.relative_to(ROOT), line) for path in paths for line in word_lists(path.read_text("utf-8"), everyday)]
    assert found == []


@pytest.mark.parametrize(
    "source",
    [
        'X = "合计"',
        'X = re.compile("rose|fell|grew|declined")',
        'X = "was were is are".split()',
        'X = {"of", "in", "at", "on"}',
    ],
)
def test_a_word_list_would_be_noticed(source, everyday):
    assert list(word_lists(source, everyday)) == [1]


def test_nothing_past_the_meaning_splits_a_subject_or_slices_a_period():
    cutting = re.compile(r"\.subject\b[^\n,]{0,8}\.r?(?:split|partition)\(\"[:(]|\bperiod\[[:0-9]|\.period or \"\"\)\[")
    assert [path.name for path in CODE if cutting.search(path.read_text("utf-8"))] == []
