"""A real Prometheus scrapes a running fleet."""

import json
import re
import subprocess
from collections import Counter
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlencode
from urllib.request import urlopen

import pytest
import yaml

from swarm.config.models import BUILT_IN_ROLES
from swarm.protocol import SHARDS
from tests.deploy.shipped import DEPLOY, program, queries
from tests.processes import EXAMPLE, eventually, free_port, passages, swarm_json
from tests.roles.models.personas import writing

USAGE = ("calls", "cached_calls", "input_tokens", "output_tokens", "cost")
PRICED = ("--set", "models.openai:mock.input_price=2", "--set", "models.openai:mock.output_price=8")


@pytest.fixture
def scraping(stack):
    """Starts Prometheus with the shipped rules, and gives a function that asks it a query."""
    binary, address = program("prometheus"), f"127.0.0.1:{free_port()}"

    def ask(query):
        with urlopen(f"http://{address}/api/v1/query?{urlencode({'query': query})}") as reply:
            return json.load(reply)["data"]["result"]

    def start(ports):
        def is_scraping():
            with suppress(OSError):
                return len(ask("up == 1")) == len(ports)

        config = {
            "global": {"scrape_interval": "1s", "evaluation_interval": "1s"},
            "rule_files": [str(DEPLOY / "prometheus/alerts.yml")],
            "scrape_configs": [
                {"job_name": "swarm", "static_configs": [{"targets": [f"127.0.0.1:{p}" for p in ports]}]}
            ],
        }
        Path("prometheus.yml").write_text(yaml.safe_dump(config))
        options = ["--config.file=prometheus.yml", "--storage.tsdb.path=tsdb", f"--web.listen-address={address}"]
        process = stack.enter_context(subprocess.Popen([binary, *options], stderr=subprocess.DEVNULL))
        stack.callback(process.kill)
        eventually(is_scraping)
        return ask

    return start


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
        "swarm_shards_held": SHARDS,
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
