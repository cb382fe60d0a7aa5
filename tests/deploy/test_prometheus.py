"""A real Prometheus scrapes a running fleet."""

import re
from collections import Counter
from pathlib import Path

import pytest

from swarm.config.models import BUILT_IN_ROLES
from tests.deploy.shipped import queries
from tests.processes import EXAMPLE, eventually, free_port, passages, swarm_json
from tests.roles.models.personas import writing

USAGE = ("calls", "cached_calls", "input_tokens", "output_tokens", "cost")
PRICED = ("--set", "models.openai:mock.input_price=2", "--set", "models.openai:mock.output_price=8")


def test_the_counters_equal_the_results_and_every_query_finds_its_series(fleet, serving, scraping):
    provider = serving(lambda call: "Sure!" if call.ordinal == 0 else writing(call))
    ports = [free_port() for _ in range(3)]
    for port in ports[:2]:
        fleet.ready("coordinator", "--model", "openai:mock", *PRICED, "--metrics-port", port)
    fleet.ready("worker", "--role", "all", "--metrics-port", ports[2])
    ask = scraping(ports)

    def total(query):
        return sum(float(series["value"][1]) for series in ask(query))

    for n in range(1, 6):
        Path(f"{n}.md").write_text(passages(n))
    results = swarm_json("submit", EXAMPLE, *Path().glob("*.md"), "--each", "--wait")
    results += swarm_json("submit", "5.md", "--wait", "--field", "headcount 2023")
    usage = {key: sum(float(result["usage"][key]) for result in results) for key in USAGE}
    stops = Counter(result["stop"] for result in results)
    assert (len(stops), usage["calls"], usage["cached_calls"] > 0) == (2, len(provider.calls), True)
    expected = {
        **{f'swarm_tasks_total{{stop="{stop}"}}': count for stop, count in stops.items()},
        "swarm_task_seconds_count": 7,
        "swarm_rounds_total": sum(result["rounds"] for result in results),
        "swarm_findings_total": sum(len(result["findings"]) for result in results),
        "swarm_facts_accepted_total": sum(len(result["facts"]) for result in results),
        "swarm_facts_rejected_total": sum(len(result["pending"]) for result in results),
        'swarm_model_calls_total{status!="cached"}': usage["calls"],
        'swarm_model_calls_total{status="cached"}': usage["cached_calls"],
        'swarm_model_tokens_total{kind="input"}': usage["input_tokens"],
        'swarm_model_tokens_total{kind="output"}': usage["output_tokens"],
        "swarm_model_tokens_total": provider.billed,
        "swarm_model_cost_total": usage["cost"],
        "swarm_retries_total": 1,
        "swarm_takeovers_total": 0,
        "swarm_shards_held": 16,
        "max(swarm_coordinators_alive)": 2,
        "max by (role) (swarm_workers_alive)": len(BUILT_IN_ROLES),
        "swarm_queue_depth or swarm_tasks_running": 0,
    }
    ended = total("vector(time())")
    eventually(lambda: total("min(timestamp(up))") > ended + 4)  # Gauges are refreshed every few seconds.
    assert {query: total(query) for query in expected} == pytest.approx(expected)

    for query in queries():
        ask(query)
        selectors = re.findall(r"(swarm_\w+)(?:\{(.*?)\})?", query)
        assert selectors, query
        grouped = {label for labels in re.findall(r"by \((.*?)\)", query) for label in labels.split(", ")}
        for name, matchers in selectors:
            found = [series["metric"] for series in ask(name)]
            assert found and grouped <= found[0].keys(), query
            for label, values in re.findall(r'(\w+)[=!~]+"(.*?)"', matchers):
                assert set(values.split("|")) <= {labels.get(label) for labels in found}, query
