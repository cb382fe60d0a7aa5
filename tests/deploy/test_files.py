"""Each file in deploy/ passes its own tool, and they agree with each other and with the command."""

import json
import re
import shlex
import sys
import tomllib
from pathlib import Path

import pytest
import yaml
from typer.main import get_command

from swarm.cli import application
from swarm.config.loader import Config
from swarm.config.models import BUILT_IN_ROLES
from tests.deploy.shipped import DEPLOY, alerts, certify, is_old, load, placed, queries, run, server_env
from tests.processes import ROOT

DRAIN_SECONDS = load("config.yaml")["worker"]["drain_seconds"]


def understood(words):
    """The role and the settings that a command line gives."""
    name, *options = [word.replace("/etc/swarm/", f"{DEPLOY}/") for word in words]
    get_command(application()).commands[name].make_context(name, list(options))
    line = " ".join(options)
    settings = Config(file=DEPLOY / "config.yaml", overrides=re.findall(r"--set[ =](\S+)", line)).settings
    return re.search(r"--role[ =](\S+)", line)[1] if name == "worker" else name, settings


def test_the_alerts_fire_when_they_should_and_each_is_tested():
    assert "SUCCESS" in run("promtool", "check", "config", DEPLOY / "prometheus/prometheus.yml")
    assert "SUCCESS" in run("promtool", "test", "rules", DEPLOY / "prometheus/alerts.test.yml")
    assert set(re.findall(r"Swarm\w+", (DEPLOY / "prometheus/alerts.test.yml").read_text())) == alerts().keys()


def test_every_query_parses():
    rules = [{"record": f"query{n}", "expr": query} for n, query in enumerate(queries())]
    Path("all.yml").write_text(yaml.safe_dump({"groups": [{"name": "all", "rules": rules}]}))
    assert f"{len(rules)} rules found" in run("promtool", "check", "rules", "all.yml")


@pytest.mark.parametrize("name", ["single-2.9.conf", "single.conf", "cluster.conf"])
def test_nats_accepts_the_config(nats_program, name, tmp_path):
    config = placed(name, tmp_path, certify(tmp_path / "tls"))
    if name != "single-2.9.conf":
        rest, count = re.subn(r"(?m)^ +sync_interval: always.*", "", config.read_text())
        assert count == 1
        if is_old(nats_program):
            config.write_text(rest)
    env = server_env(tmp_path) | {"NATS_NAME": "a", "NATS_ROUTES": "[nats://localhost:6222]"}
    assert "is valid" in run(nats_program, "-t", "-c", config, env=env)


@pytest.mark.parametrize(("kind", "instance"), [("coordinator", "9100"), ("worker", "reader"), ("web", "8750")])
def test_systemd_accepts_the_unit(kind, instance):
    text = (DEPLOY / f"systemd/swarm-{kind}@.service").read_text()
    Path(f"swarm-{kind}@.service").write_text(text.replace("/opt/swarm", sys.prefix))
    assert run("systemd-analyze", "verify", "--recursive-errors=no", f"./swarm-{kind}@{instance}.service") == ""
    unit = dict(re.findall(r"(?m)^(\w+)=(.*)", text.replace("%i", instance).replace("${METRICS_PORT}", "9101")))
    assert understood(shlex.split(unit["ExecStart"])[1:])[0] in (kind.replace("web", "serve"), instance)
    if kind == "worker":
        assert (unit["KillMode"], int(unit["TimeoutStopSec"]) > DRAIN_SECONDS) == ("mixed", True)


def test_compose_runs_every_role_and_publishes_only_on_loopback():
    names = ("CLIENT", "WORKER", "COORDINATOR", "LOG", "GRAFANA")
    Path("env").write_text("".join(f"{name}_PASSWORD=for-{name}\n" for name in names) + "OPENAI_API_KEY=a-key\n")
    options = ("-f", DEPLOY / "compose.yaml", "--env-file", "env")
    services = json.loads(run("docker-compose", *options, "config", "--format", "json"))["services"]
    [scraped] = load("prometheus/prometheus.yml")["scrape_configs"][0]["dns_sd_configs"]
    assert scraped["names"] == ["coordinator", *BUILT_IN_ROLES]
    for name in scraped["names"]:
        role, settings = understood(services[name]["command"])
        assert (role, settings.metrics.host, services[name]["command"][-1]) == (name, "0.0.0.0", str(scraped["port"]))
        given = services[name]["environment"].values()
        assert ("for-LOG" in given, "a-key" in given) == (name == "coordinator", name not in ("coordinator", "reader"))
    for name in BUILT_IN_ROLES:
        minutes, seconds = re.fullmatch(r"(\d+)m(\d+)s", services[name]["stop_grace_period"]).groups()
        assert 60 * int(minutes) + int(seconds) > DRAIN_SECONDS
    assert (understood(services["web"]["command"])[0], services["web"]["environment"]["NATS_USER"]) == (
        "serve",
        "client",
    )
    researcher = services["researcher"]
    assert {"SERPER_API_KEY", "OPENAI_BASE_URL"} <= researcher["environment"].keys()
    assert "/etc/swarm/tools" in [mount["target"] for mount in researcher["volumes"]]
    assert {port["host_ip"] for service in services.values() for port in service.get("ports", ())} == {"127.0.0.1"}
    mounts = [mount for service in services.values() for mount in service.get("volumes", ())]
    assert all(Path(mount["source"]).exists() for mount in mounts if mount["type"] == "bind")
    assert services["nats"]["environment"].keys() == server_env("").keys()


def test_kubernetes_runs_and_scales_every_role():
    Path("all.yaml").write_text(run("kustomize", "build", DEPLOY))
    found = {
        (item["kind"], item["metadata"]["name"]): item for item in yaml.safe_load_all(Path("all.yaml").read_text())
    }
    report = run("kubernetes-validate", "--strict", "all.yaml")
    assert report.count(" passed ") == len(found) - len(BUILT_IN_ROLES)  # It has no schema for KEDA's objects.
    assert understood(found["StatefulSet", "web"]["spec"]["template"]["spec"]["containers"][0]["args"])[0] == "serve"
    for name in ("coordinator", *BUILT_IN_ROLES):
        template = found["Deployment", name]["spec"]["template"]
        [container] = template["spec"]["containers"]
        words = [word.replace("$(ROLE)", template["metadata"]["labels"]["swarm-role"]) for word in container["args"]]
        role, settings = understood(words)
        assert (role, settings.metrics.host) == (name, "0.0.0.0")
        assert ("LOG_PASSWORD" in str(container), "model-keys" in str(container)) == (
            name == "coordinator",
            name not in ("coordinator", "reader"),
        )
        assert not template["metadata"]["labels"].keys() & set(re.findall(r"(\w+)[=!~]+\"", " ".join(queries())))
        if name != "coordinator":
            scaled = found["ScaledObject", name]["spec"]
            assert (scaled["scaleTargetRef"]["name"], f'"{name}"' in str(scaled["triggers"])) == (name, True)
            assert template["spec"]["terminationGracePeriodSeconds"] > DRAIN_SECONDS


def test_the_image_is_not_root_and_gets_all_that_the_package_needs():
    assert int(re.findall(r"(?m)^USER (\d+)", (DEPLOY / "Dockerfile").read_text())[-1]) > 0
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    needed = {*project["tool"]["hatch"]["build"]["targets"]["wheel"]["only-include"], project["project"]["readme"]}
    let_in = set(re.findall(r"(?m)^!(.*)", (ROOT / ".dockerignore").read_text()))
    assert let_in == needed | {"pyproject.toml", "constraints.txt", "LICENSE"}
