"""The files in deploy/, and the programs that read them."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import yaml

from tests.processes import PATIENCE, ROOT, lacking

DEPLOY = ROOT / "deploy"
# With what the server's parser, a URL or OmegaConf would each take for their own.
PASSWORDS = {user: f'1{user} p@ss:/#%41,"${{x}}\\é' for user in ("client", "worker", "coordinator", "log")}


def program(name):
    found = shutil.which(name, path=f"{os.environ['PATH']}{os.pathsep}{Path(sys.executable).parent}")
    return found or lacking(f"{name} is not installed. .ci/run installs it.")


def run(name, *args, **options):
    """All that it printed. It must succeed."""
    command = [program(name), *map(str, args)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout + done.stderr


def load(name):
    return yaml.safe_load((DEPLOY / name).read_text())


def alerts():
    return {rule["alert"]: rule["expr"] for group in load("prometheus/alerts.yml")["groups"] for rule in group["rules"]}


def queries():
    """Of the alerts, the autoscalers and the dashboard."""
    scalers = [trigger for item in load("kubernetes/scaling.yaml")["items"] for trigger in item["spec"]["triggers"]]
    panels = json.loads((DEPLOY / "grafana/dashboard.json").read_text())["panels"]
    drawn = [re.sub(r"\$__\w+", "5m", target["expr"]) for panel in panels for target in panel.get("targets", ())]
    return [*alerts().values(), *(trigger["metadata"]["query"] for trigger in scalers), *drawn]


def server_env(store):
    return {f"{user.upper()}_PASSWORD": f"'{word}'" for user, word in PASSWORDS.items()} | {"NATS_STORE": str(store)}


def is_old(nats_program):
    return "v2.9." in run(nats_program, "--version")


def certify(folder):
    """A CA, and from it one certificate for servers on loopback and one for clients."""
    folder.mkdir()
    new = ("req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-days", 2)
    authority = ("-subj", "/CN=ca", "-addext", "keyUsage=keyCertSign")
    run("openssl", *new, *authority, "-keyout", "ca.key", "-out", "ca.crt", cwd=folder)
    for name, host in (("tls", "localhost"), ("client", "client.example")):
        signed = ("-CA", "ca.crt", "-CAkey", "ca.key", "-addext", "basicConstraints=CA:FALSE")
        named = ("-subj", f"/CN={host}", "-addext", f"subjectAltName=DNS:{host}")
        run("openssl", *new, *signed, *named, "-keyout", f"{name}.key", "-out", f"{name}.crt", cwd=folder)
    return folder


def placed(name, folder, certificates):
    """A copy of a NATS config whose certificates are not in /etc."""
    shutil.copy(DEPLOY / "nats/accounts.conf", folder)
    (folder / name).write_text((DEPLOY / "nats" / name).read_text().replace("/etc/nats-tls", str(certificates)))
    return folder / name
