"""Follows a page as its reader would: in one shell and one folder, from top to bottom.

A real bash runs each block. Its `swarm` is a function that hands the command line to `Reader._swarm`, which fills in
the placeholder ID, makes up the reader's own files, and forks the real command.
"""

import json
import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

from swarm.cli.options import Exit
from tests.docs import commands, forked
from tests.mock_provider import MockProvider
from tests.playbooks.research.scripted import kind_of
from tests.processes import EXAMPLE, PATIENCE, ROOT, eventually, free_port
from tests.roles.models.personas import writing
from tests.web_server import page, serve

SHELL = r"""
set -eo pipefail
swarm() {
    local box=$(mktemp -d "$EXAMPLE_BOXES/XXXXXX")
    printf '%s\0' "$@" >"$box/args"; env -0 >"$box/env"; cat >"$box/in"; mkfifo "$box/done"
    echo "$box" >&3; cat "$box/done" "$box/out"
}
exec 3>&1 >>"$EXAMPLE_BOXES/printed" 2>&1
"""
REPORT = "# Alder Pumps\n\nNet sales were $4.2 million in 2023 and $3.9 million in 2022.\n"
RESEARCH = {
    "hints": {},
    "plan": {"questions": [{"question": "What is known?"}]},
    "cover": {"missing": []},
    "turn": {"answer": "", "evidence": []},
}
DAEMONS = ("coordinator", "worker")
OF_A_FLEET = (*DAEMONS, "submit", "workers", "pause")
NEVER_FILLED = {"WRITE"}  # A command with one of these is only parsed.


def model(call):
    """It writes a true summary, and as a researcher it gives up."""
    return RESEARCH[kind] if (kind := kind_of(call)) in RESEARCH else writing(call)


class Reader:
    def __init__(self, folder, stack, start_nats):
        self._stack, self._start_nats, self._nats_url, self._daemons = stack, start_nats, None, []
        self._boxes, self._ports, self._home, self.folder = (
            folder / name for name in ("boxes", "ports", "home", "own")
        )
        for made in (self._boxes, self._ports, self._home, self.folder):
            made.mkdir()
        shutil.copytree(ROOT / "examples", self.folder / "examples", ignore=shutil.ignore_patterns("node_modules"))
        self._provider, self._site = stack.enter_context(MockProvider(model)), stack.enter_context(serve())
        self._site.pages["/search"] = page(b'{"results": []}', content_type="application/json")
        self._site.pages["/annual-report.pdf"] = page(EXAMPLE.read_bytes())
        self._allow(self._provider.url, self._site.url)
        in_place_of_defaults = {
            "providers": {"local": {"base_url": f"{self._provider.url}/v1"}},
            "tools": {"serper": {"base_url": self._site.url}},
        }
        (self._home / "config.yaml").write_text(json.dumps(in_place_of_defaults))
        self._env = self._provider.env | {
            "PATH": os.environ["PATH"],
            "PYTHONPATH": str(ROOT),
            "PWD": str(self.folder),
            "HOME": str(self.folder),
            "SWARM_HOME": str(self._home),
            "EXAMPLE_BOXES": str(self._boxes),
            "EXAMPLE_PORTS": str(self._ports),
        }

    def save(self, block):
        (path := Path(self._env["PWD"], block.file)).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(self._redirected(block.text), encoding="utf-8")

    def python(self, text):
        box = Path(tempfile.mkdtemp(dir=self._boxes))
        (box / "example.py").write_text(self._redirected(text), encoding="utf-8")
        if "nats://" in text:
            self._fleet()
        assert self._finish(forked.start(box / "example.py", [], self._env, box)) == 0, _printed(box)
        assert not (box / "err").read_text()
        return _printed(box)

    def shell(self, text):
        (printed := self._boxes / "printed").write_text("")
        script = f'{SHELL}{self._redirected(text)}\nwait; env -0 >"$EXAMPLE_BOXES/env"'
        codes = {0, *map(int, re.findall(r"#.*exits with (\d)", text))}
        options = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "text": True, "start_new_session": True}
        with subprocess.Popen(["bash", "-c", script], cwd=self._env["PWD"], env=self._env, **options) as bash:
            try:
                for box in (Path(line.strip()) for line in bash.stdout):
                    (box / "out").touch()
                    self._swarm(_words(box / "args"), _environment(box / "env"), box, codes)
                    (box / "done").write_text("")
            except BaseException:
                os.killpg(bash.pid, 9)
                raise
        assert bash.returncode == 0, printed.read_text(encoding="utf-8")
        self._env = _environment(self._boxes / "env")
        return printed.read_text(encoding="utf-8")

    def _swarm(self, words, env, box, codes):
        words = [self._result()["task_id"] if word == "ID" else word for word in words]
        name, given = commands.parse(words)
        if name in ("up", "submit"):  # `swarm up` would start nine programs. tests/e2e/test_fleet.py runs it.
            self._fleet()
        if name in OF_A_FLEET or (name == "status" and not given["task_id"]) or given.get("local") is False:
            env = {"NATS_URL": self._nats()} | env  # In place of the default address.
        for source in (*(given.get("sources") or ()), *(given.get("against") or ())):
            _make_up(Path(env["PWD"]), source)
        if name in DAEMONS:
            self._daemon(words, env, box)
        elif name not in ("up", "serve") and not NEVER_FILLED & set(words):
            code = self._finish(forked.start(None, words, env, box))
            if code == Exit.INCOMPLETE and given.get("question") and given.get("model"):  # Our model gives up.
                assert not {gap["kind"] for gap in self._result()["gaps"]} & {"unread_source", "model"}, _printed(box)
            elif not (code == Exit.FINDING and (given.get("fail_on") or given.get("live") or name == "diff")):
                assert code in codes, f"swarm {' '.join(words)} exited with {code}: {_printed(box)}"

    def _result(self):
        """Of the latest task. If the page has run none, it takes the example report as audited."""
        if not (saved := list(self.folder.parent.rglob("result.json"))):
            box = Path(tempfile.mkdtemp(dir=self._boxes))
            self._swarm(["run", str(EXAMPLE)], self._env, box, {0})
            return self._result()
        return json.loads(max(saved, key=lambda path: path.stat().st_mtime_ns).read_bytes())

    def _finish(self, process):
        self._stack.callback(_stop, process)
        process.join(PATIENCE)
        self.check_contacts()
        return process.exitcode

    def check_contacts(self):
        refused = self._ports / "refused"
        assert not refused.exists(), f"The example tried to contact {refused.read_text()}"

    def _daemon(self, words, env, box):
        (box / "err").touch()
        process = forked.start(None, words, env, box)
        self._stack.callback(_stop, process)
        eventually(lambda: "is ready" in _printed(box) or not process.is_alive())
        assert process.is_alive(), _printed(box)
        self._daemons.append(words[0])

    def _fleet(self):
        for words in (["coordinator"], ["worker", "--role", "all"]):
            if words[0] not in self._daemons:
                box = Path(tempfile.mkdtemp(dir=self._boxes))
                (box / "out").touch()
                self._daemon(words, self._env | {"NATS_URL": self._nats()}, box)

    def _nats(self):
        if not self._nats_url:
            self._nats_url = self._start_nats().url
            self._allow(self._nats_url)
        return self._nats_url

    def _allow(self, *urls):
        for url in urls:
            (self._ports / url.rpartition(":")[2]).touch()

    def _redirected(self, text):
        text = re.sub(r"(?:nats|tls)://[\w.:-]+", lambda _: self._nats(), text)
        text = re.sub(
            r"https?://[\w.:-]+(/v1)?", lambda url: self._provider.url + url[1] if url[1] else self._site.url, text
        )
        return re.sub(r"(?<=port )\d+", lambda _: str(free_port()), text)


def _make_up(folder, source):
    """A file or a folder that the reader is meant to have."""
    if "://" in source or (path := folder / source).exists():
        return
    if source.endswith("/"):
        path /= "report.md"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(EXAMPLE.read_bytes() if path.suffix == ".pdf" else REPORT.encode())


def _stop(process):
    process.kill()
    process.join()


def _printed(box):
    return "".join((box / name).read_text(encoding="utf-8") for name in ("out", "err"))


def _words(file):
    return file.read_text(encoding="utf-8").split("\0")[:-1]


def _environment(file):
    return dict(item.split("=", 1) for item in _words(file))
