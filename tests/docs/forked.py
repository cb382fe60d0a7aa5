"""Runs an example's commands in forks of one process that has done the imports, which are most of their cost."""

import functools
import gc
import multiprocessing
import os
import runpy
import sys
from pathlib import Path

from swarm.worker import child, pool

IMPORTED = {
    "swarm.roles.": "reader.pdf reader.markdown extractor registry answering summarizer models.openai_api tools",
    "swarm.": "cli.audit cli.daemons cli.tasks coordinator.fleet bus.nats bus.embedded",
    "": "anyio._backends._asyncio httpcore2 jinja2 mcp openai.resources.chat pytest rich.table",
}


def start(script, args, env, box):
    """`script` is a file, or None for `swarm`. Its input and output are the files in, out and err of `box`."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload([__name__, *(a + b for a, names in IMPORTED.items() for b in names.split())])
    process = context.Process(target=_run, args=(script, args, env, box))
    process.start()
    return process


async def _in_this_process(_, call):
    """In place of a worker's child process, which would do the imports again."""
    return child.answer(call)


def _refuse_others(ports, event, args):
    """Keeps the process to the test's own servers. The folder `ports` has a file named for each."""
    if event == "socket.getaddrinfo":
        host, port = args[:2]
    elif event in ("socket.connect", "socket.sendto") and isinstance(args[1], tuple):
        host, port = args[1][:2]
    else:
        return
    if host not in ("127.0.0.1", b"127.0.0.1") or (port and not (ports / str(port)).exists()):
        (ports / "refused").write_text(f"{host} {port}")  # The example may swallow the error.
        raise ConnectionRefusedError(f"An example may not contact {host}:{port}.")


def _run(script, args, env, box):
    os.environ.clear()
    os.environ.update(env)
    os.chdir(env["PWD"])
    sys.path[:0] = [str(Path(folder).absolute()) for folder in env["PYTHONPATH"].split(os.pathsep)]
    for number, name in enumerate(("in", "out", "err")):
        os.dup2(os.open(box / name, os.O_RDWR | os.O_CREAT), number)
    sys.stdin = os.fdopen(0)
    sys.addaudithook(functools.partial(_refuse_others, Path(env["EXAMPLE_PORTS"])))
    pool.Child._exchange = _in_this_process
    gc.freeze()
    sys.argv = [str(script or "swarm"), *args]
    if script:
        runpy.run_path(str(script), run_name="__main__")
    else:
        runpy.run_module("swarm", run_name="__main__")
