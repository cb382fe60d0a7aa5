"""Data files, and `swarm eval` in this process."""

import json
from pathlib import Path

from swarm.cli import application

REPORT = "# Alder Pumps\n\nRevenue was $4.2 million in 2023. Net income was $310,000 in 2023.\n"
REVENUE, INCOME = "What was revenue in 2023?", "What was net income in 2023?"


def row(task_id, question=REVENUE, truth="$4.2 million", file="report.md", **metadata):
    return {
        "task_id": task_id,
        "task_question": question,
        "ground_truth": truth,
        "file_path": file,
        "metadata": metadata,
    }


def write(*rows, name="cases.jsonl"):
    Path("report.md").write_text(REPORT)
    Path(name).write_text("".join(json.dumps(item, ensure_ascii=False) + "\n" for item in rows), encoding="utf-8")
    return name


def evaluate(*args):
    """The exit code."""
    return application()(["eval", *map(str, args), "--set", "worker.processes=1"], standalone_mode=False)


def results(folder="run"):
    lines = map(json.loads, Path(folder, "results.jsonl").read_bytes().splitlines())
    return {(line["task_id"], line["attempt"]): line for line in lines}


def verdicts(folder="run"):
    return {name: case["verdict"] for name, case in summary(folder)["cases"].items()}


def summary(folder="run"):
    return json.loads(Path(folder, "summary.json").read_bytes())
