"""What the report leads with, which facts it calls key, how it shows a change, and its sentences in Chinese."""

import ast
import re

import pytest

from swarm.cli.display import summary
from swarm.roles.reader import read
from swarm.state.lang import entries
from swarm.state.lang.translation import translated
from swarm.state.work import ReadLimits
from tests.export.saved_pages import TWO_SUMS
from tests.processes import ROOT, passages
from tests.roles.reader.office_files import memo
from tests.roles.summarizer.test_report import audited

SOUND = TWO_SUMS.replace("52 | 38", "42 | 31")


def section(markdown, heading):
    return markdown.partition(f"\n## {heading}\n")[2].partition("\n## ")[0]


def test_a_report_that_mostly_was_not_checked_is_no_pass(tmp_path):
    opening = "# Plan\n\n## Executive summary\n\nWe have two aims. Tools were 30 in 2023. We serve 900 towns.\n\n"
    result, markdown = audited({"a.md": f"{opening}{SOUND.replace('# Depots', '## Depots')}\n{passages(11)}"})
    assert markdown.split("\n\n")[1].startswith("**35% of the numbers were checked (7 of 20).** That is too few")
    assert re.findall(r"(?m)^\| (\d+) ", section(markdown, "Figures of the summary that nothing bears out")) == ["900"]
    assert ("omplete" in markdown, "against any other: 13" in section(markdown, "Gaps")) == (False, True)
    assert summary(result, tmp_path)[1:3] == [
        "Checked   35% of the numbers were checked (7 of 20), so this is no pass",
        "          Nothing bears out 1 figure in the summary: 900",
    ]
    assert "pass," not in audited({"a.md": SOUND})[1]


@pytest.mark.parametrize("heading", ["Contents", "TABLE OF CONTENTS", "T a b l e O f C o n t e n t s", "目 录"])
def test_a_list_of_contents_names_no_report_and_heads_no_table(heading):
    text = f"# {heading}\n\nSee below.\n\n{SOUND.replace('# ', '## ')}"
    document = read("a.md", text.encode(), ReadLimits())
    assert (document.title, [unit.context for unit in document.units.values() if unit.rows]) == (None, [("Depots",)])


def test_a_title_in_a_word_tables_first_row_ends_the_section_before():
    rows = (["BALANCE SHEETS"], ["(In millions)"], ["", "2023"], ["Cash", "30"], ["Stock", "12"])
    cells = ("".join(f"<w:tc><w:p><w:r><w:t>{text}</w:t></w:r></w:p></w:tc>" for text in row) for row in rows)
    before = (
        "<w:p><w:r><w:rPr><w:b/></w:rPr><w:t>Highlights</w:t></w:r></w:p><w:p><w:r><w:t>A good year.</w:t></w:r></w:p>"
    )
    body = f"{before}<w:tbl>{''.join(f'<w:tr>{row}</w:tr>' for row in cells)}</w:tbl>"
    units = read("a.docx", memo(body), ReadLimits()).units.values()
    assert [unit.context for unit in units if unit.rows] == [("BALANCE SHEETS",)]


def test_a_key_fact_has_a_label_that_says_what_it_counts():
    _, markdown = audited({"a.md": "Profit was $1 million in 2023. The target was 74 percent.\n\n77 of them.\n"})
    assert re.findall(r"(?m)^\| (\w+) \| 2023", section(markdown, "Key facts")) == ["Profit"]
    assert section(markdown, "Key facts").count("\n| ") == 3


def test_a_change_is_shown_with_what_it_is_against_and_both_its_figures():
    text = "| | 2023 | 2022 | Change |\n|---|---|---|---|\n| Net sales | $4,400 | $4,000 | 10% |\n"
    text += "| Costs | $900 | $750 | 20% |\n"
    _, markdown = audited({"a.md": text}, question="How have net sales changed over time?")
    [row] = (line for line in section(markdown, "Answer").splitlines() if "10%" in line)
    assert re.sub(r" \[S1] line \d", "", row).endswith("| 2023 | 10% | 2022 | 4,000 USD | 4,400 USD |")


@pytest.mark.parametrize(
    ("english", "chinese"),
    [
        ("Acme Inc. Report.pdf was not read. The file does not exist.", "Acme Inc. Report.pdf 未能读取。文件不存在。"),
        ("The reader took over 5 s; raise a.b.", "读取器用时超过 5 秒；可调高 a.b。"),
        ("source was not read. Who knows why.", "source 未能读取。Who knows why."),
        ("{0} has only a picture on pages 2-4.", "{0} 的第 2-4 页只有图片。"),
    ],
)
def test_a_sentence_is_translated_and_a_name_is_not(english, chinese):
    assert (translated(english, "zh"), translated(english, "en")) == (chinese, english)


def test_every_translation_is_of_words_that_the_code_still_writes():
    trees = (
        ast.parse(path.read_text())
        for part in ("swarm", "roles", "state", "config")
        for path in (ROOT / part).rglob("*.py")
    )
    written = "\n".join(
        str(node.value) for tree in trees for node in ast.walk(tree) if isinstance(node, ast.Constant)
    ).lower()
    fragments = (
        part.lower().split() for english in entries("zh", "translations") for part in re.split(r"\{!?}", english)
    )
    # A sentence may be put together from parts, so half of a fragment is enough.
    halves = ((words[: -(-len(words) // 2)], words[len(words) // 2 :]) for words in fragments)
    assert [pair for pair in halves if not any(" ".join(half).strip("(),;:") in written for half in pair)] == []
