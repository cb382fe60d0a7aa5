"""Invented reports, and questions put to them through the real coordinator and roles."""

from functools import cache

from swarm.roles.research.answers import answer
from swarm.roles.research.answers.index import FigureIndex
from swarm.state.dictionary import dictionary_with
from tests.coordinator.scenario import Scenario


def quarterly(company, day, year, now, before):
    """`now` and `before` are the sales of pumps and of valves, in this quarter and a year earlier."""

    def row(label, figure):
        return f"| {label} | {figure(*now)} | {figure(*before)} |"

    return "\n".join(
        [
            f"# {company} Inc.\n\n## Statements of operations\n\n(In millions of dollars)\n",
            f"| | Three months ended {day}, {year} | Three months ended {day}, {year - 1} |\n|---|---|---|",
            "| Net sales: | | |",
            row("Pumps", lambda pumps, valves: pumps),
            row("Valves", lambda pumps, valves: valves),
            row("Total net sales", lambda pumps, valves: pumps + valves),
            row("Cost of sales", lambda pumps, valves: pumps - 100),
            row("Gross margin", lambda pumps, valves: valves + 100),
            row("Research and development", lambda pumps, valves: valves // 4),
            row("Selling, general and administrative", lambda pumps, valves: valves // 2),
            row("Operating income", lambda pumps, valves: valves // 4 + 100),
            row("Net income", lambda pumps, valves: valves // 4 + 71),
            row(
                "Percentage of total net sales",
                lambda pumps, valves: f"{100 * (valves // 4 + 71) // (pumps + valves)}%",
            ),
            "",
        ]
    )


SOURCES = {
    # Its year ends in September, which only the names of its files tell.
    "alder": {
        "2023 Q1.md": quarterly("Alder", "December 31", 2022, (510, 204), (410, 164)),
        "2023 Q2.md": quarterly("Alder", "March 31", 2023, (530, 224), (430, 172)),
        "2023 Q3.md": quarterly("Alder", "June 30", 2023, (570, 248), (450, 188)),
    },
    "rivals": {
        "a.md": quarterly("Alder", "June 30", 2023, (570, 248), (450, 188)),
        "b.md": quarterly("Birch", "June 30", 2023, (910, 360), (870, 320)),
    },
    "cash": {
        "2023 Q3.md": """# Alder Inc.

(In millions of dollars)

| | Nine months ended September 30, 2023 | Nine months ended September 30, 2022 |
|---|---|---|
| Net cash provided by operating activities | 640 | 590 |
| Net cash used in financing activities | (210) | (180) |

(In millions of dollars)

| | September 30, 2023 | December 31, 2022 |
|---|---|---|
| Corporate debt securities | 75 | 65 |
| Total current assets | 900 | 850 |
| Total assets | 2,400 | 2,300 |
| Long-term debt | 1,100 | 1,150 |
"""
    },
    "bulletins": {
        "a.md": "# 2022年青川市统计公报\n\n2022年，全市地区生产总值820亿元。全市粮食产量31万吨。\n",
        "b.md": "# 2023年青川市统计公报\n\n2023年，全市地区生产总值861亿元。全市粮食产量33万吨。\n",
        "c.md": "# 2023年白河市统计公报\n\n2023年，全市地区生产总值455亿元。\n",
        "d.md": "# 2023年统计公报\n\n2023年，全国粮食产量69000万吨。\n",
    },
}


@cache
def _read(folder):
    scenario = Scenario(SOURCES[folder])
    scenario.finish()
    run = scenario.run
    names = {source: f"{run.source(source).name} {read.title or ''}" for source, read in run.read.items()}
    return FigureIndex(run.store.in_order(), scenario.library.units(), names, dictionary_with())


def ask(folder, question):
    """The values of the answer, money in millions, and the sentences on what it lacks."""
    index = _read(folder)
    ranked = answer(question, index)
    chosen = [index.first[fact].claim for fact in ranked.facts]
    return [c.value / 10**6 if c.unit in ("USD", "CNY") else c.value for c in chosen], list(ranked.missing)
