import random

import pytest

from swarm.state.facts import Evidence
from swarm.state.places import where
from tests.roles.reader.helpers import document


def evidence(start=0, page=None, **marks):
    words = {"source": "S1", "text": "", "quote": "", "by": "", "job": "", "at": ""}
    return Evidence(start=start, end=start, context=(), page=page, **words, **marks)


@pytest.mark.parametrize(
    ("marks", "english", "chinese"),
    [
        ([{"sheet": "Income", "cell": "B7"}, {"sheet": "Income", "cell": "C7"}], "Income!B7, C7", "Income!B7, C7"),
        ([{"sheet": "A", "cell": "B7"}, {"sheet": "B", "cell": "B7"}], "A!B7, B!B7", "A!B7, B!B7"),
        ([{"page": 3, "slide": 3}], "slide 3", "第 3 张幻灯片"),
        ([{"line": 12}, {"line": 4}], "lines 4, 12", "第 4, 12 行"),
        ([{"page": 2, "ocr": True}], "p. 2 (OCR)", "第 2 页（OCR）"),
        ([{}], "", ""),
    ],
)
def test_a_place_is_worded_in_both_languages(marks, english, chinese):
    items = [evidence(start, **mark) for start, mark in enumerate(marks)]
    assert (where(items), where(items, "zh")) == (english, chinese)


BLOCKS = {
    "a.md": [
        "Sales were ${} in all, and\nwe sold [{} units](docs/7/8.html).",
        "- {} apples\n- {} pears",
        "| Item | Value |\n|---|---|\n| A | {} |\n| B | ({}) |",
        "```python\nx = 12\n```\n\n## Up {}% or {}%",
        '<table>\n<tr><td colspan="2">A</td><td>{}</td></tr>\n<tr><td>B</td><td>{}</td></tr></table>',
    ],
    "a.txt": ["全年收入为{}万元，比上年有所增长，其中，\n{}万元来自出口。", "Apples    {}\nPears     {}"],
    "a.csv": ['"Two\nlines",{},{}', "A,{},1\nB,{},2"],
}


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize("name", BLOCKS)
def test_each_number_knows_its_line_in_the_users_file(name, seed):
    rng = random.Random(seed)
    numbers = [str(number) for number in rng.sample(range(10_000, 99_999), 24)]
    source = "---\ntitle: Plan 5\n---\n" * (name == "a.md") + "\n\n".join(rng.choices(BLOCKS[name], k=12))
    source = source.format(*numbers)
    read = document(name, source)
    for number in numbers:
        assert read.position(read.text.index(number))["line"] == source[: source.index(number)].count("\n") + 1
