"""A real `swarm serve`, and a client of its HTTP API."""

import os
import re
import subprocess
from contextlib import contextmanager

import httpx2

from tests.processes import PATIENCE, SWARM, eventually

TOKEN = "a-token-for-tests"


class Server:
    def __init__(self, process, printed, http):
        self.process, self.printed, self.http = process, printed, http
        self.url = str(http.base_url).rstrip("/")

    def submit(self, name, content, **form):
        """Its id, once it has finished."""
        files = [("files", (name, content)), *(("against", file) for file in form.pop("against", ()))]
        answer = self.http.post("/tasks", files=files, data=form)
        assert answer.status_code == 200, answer.text
        return self.finished(answer.json()["id"])

    def finished(self, task):
        eventually(lambda: self.http.get(f"/tasks/{task}").json()["state"] == "finished")
        return task

    def result(self, task):
        return self.http.get(f"/tasks/{task}/files/result.json").json()

    def decided(self, task):
        return self.http.get(f"/tasks/{task}/decisions").json()["decided"]

    def decide(self, task, finding, **edit):
        return self.http.put(f"/tasks/{task}/decisions/{finding}", json={"by": "Ada"} | edit)


@contextmanager
def serve(*options, token=TOKEN, **env):
    env = os.environ | env | {"SWARM_SERVE_TOKEN": token}
    with subprocess.Popen(
        [*SWARM, "serve", "--port", "0", *options], stdout=subprocess.PIPE, text=True, env=env
    ) as process:
        try:
            url, shown = re.fullmatch(r"(\S+)/\?token=(\S+)\n", printed := process.stdout.readline()).groups()
            headers = {"Authorization": f"Bearer {token or shown}"}
            with httpx2.Client(base_url=url, headers=headers, timeout=PATIENCE, trust_env=False) as http:
                yield Server(process, printed, http)
        finally:
            process.terminate()
