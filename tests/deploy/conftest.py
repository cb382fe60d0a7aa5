import json
import os
import subprocess
from contextlib import ExitStack, suppress
from pathlib import Path
from urllib.parse import urlencode
from urllib.request import urlopen

import pytest
import yaml

from tests.deploy.shipped import DEPLOY, PASSWORDS, is_old, program, server_env
from tests.processes import Fleet, NatsServer, eventually, free_port


@pytest.fixture
def stack():
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def processes(stack, tmp_path):
    return Fleet(tmp_path, stack)


@pytest.fixture
def serve(nats_program, stack, tmp_path):
    """Starts a server on loopback from a config file, with variables that only it sees."""

    def start(config, *options, **env):
        server = NatsServer(nats_program, None, "-c", str(config), *options)
        with pytest.MonkeyPatch.context() as patch:
            for name, value in (server_env(tmp_path / f"store-{server.port}") | env).items():
                patch.setenv(name, value)
            server.start()
        stack.callback(server.kill)
        return server

    return start


@pytest.fixture
def become(monkeypatch):
    """Gives the commands that follow the login of one of the shipped users."""

    def login(user):
        for name in [name for name in os.environ if name.startswith("NATS_LOG_")]:
            monkeypatch.delenv(name)
        for prefix, name in {"NATS": user, "NATS_LOG": user == "coordinator" and "log"}.items():
            if name:
                monkeypatch.setenv(f"{prefix}_USER", name)
                monkeypatch.setenv(f"{prefix}_PASSWORD", PASSWORDS[name])

    return login


@pytest.fixture
def shipped_server(serve, nats_program, monkeypatch):
    server = serve(DEPLOY / "nats" / ("single-2.9.conf" if is_old(nats_program) else "single.conf"), "-m", "-1")
    monkeypatch.setenv("NATS_URL", server.url)
    return server


@pytest.fixture
def scraping(stack):
    """Starts Prometheus with the shipped rules, and gives a function that asks it a query."""
    binary, address = program("prometheus"), f"127.0.0.1:{free_port()}"

    def ask(query):
        with urlopen(f"http://{address}/api/v1/query?{urlencode({'query': query})}") as reply:
            return json.load(reply)["data"]["result"]

    def start(ports, rules=DEPLOY / "prometheus/alerts.yml"):
        def is_scraping():
            with suppress(OSError):
                return len(ask("up == 1")) == len(ports)

        config = {
            "global": {"scrape_interval": "1s", "evaluation_interval": "1s"},
            "rule_files": [str(rules)],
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
