"""A toolbox with a folder of its own, and the test server over HTTP."""

import os
import subprocess
import sys

import anyio
import msgspec
import pytest

from swarm.config.settings import Settings
from swarm.roles.tools.toolbox import Toolbox
from swarm.state.failure import JobError
from swarm.state.tools import ToolInput
from tests.processes import PATIENCE, eventually, free_port, is_listening
from tests.roles.tools import server


class Bench:
    def __init__(self, folder, tasks):
        folder.mkdir(exist_ok=True)
        self.folder, self.tasks = folder, tasks
        self.configure()

    def configure(self, **tools):
        self.box = Toolbox(msgspec.convert({"tools": {"folder": str(self.folder), **tools}}, Settings), self.tasks)

    def file(self, name="test", **keys):
        return server.tool_file(self.folder, name, **keys)

    async def call(self, tool, arguments=None, **options):
        name = tool if "__" in tool else f"test__{tool}"
        return await self.box.call(ToolInput(tool=name, arguments=arguments or {}, **options))

    async def text(self, tool, arguments=None, **options):
        return (await self.call(tool, arguments, **options))[1].decode()

    async def failure(self, tool, arguments=None, **options):
        with pytest.raises(JobError) as raised:
            await self.call(tool, arguments, **options)
        return raised.value.failure


class HttpServer:
    def __init__(self, log, **env):
        self.log, self.port, self._env = log, free_port(), env
        self.url = f"http://127.0.0.1:{self.port}/mcp"

    def __enter__(self):
        env = os.environ | {"CALLS": str(self.log)} | self._env
        self._process = subprocess.Popen([sys.executable, server.__file__, str(self.port)], env=env)
        eventually(lambda: is_listening(self.port))
        return self

    def __exit__(self, *_):
        self._process.kill()
        self._process.wait()


def arrived(log):
    return [name for name, _ in server.calls(log)]


async def until(probe):
    with anyio.fail_after(PATIENCE):
        while not probe():  # noqa: ASYNC110
            await anyio.sleep(0.02)
