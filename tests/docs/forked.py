"""Runs an example's commands in forks of one process that has done the imports, which are most of their cost."""

import gc
import multiprocessing
import os
import runpy
import sys
from pathlib import Path

from swarm.worker import child, pool

OFFLINE = Path(__file__).parent / "offline"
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
    return child._answer(call)


def _run(script, args, env, box):
    os.environ.clear()
    os.environ.update(env | {"PYTHONPATH": os.pathsep.join([str(OFFLINE), env["PYTHONPATH"]])})
    os.chdir(env["PWD"])
    sys.path[:0] = [str(Path(folder).absolute()) for folder in os.environ["PYTHONPATH"].split(os.pathsep)]
    for number, name in enumerate(("in", "out", "err")):
        os.dup2(os.open(box / name, os.O_RDWR | os.O_CREAT), number)
    sys.stdin = os.fdopen(0)
    runpy.run_path(str(OFFLINE / "sitecustomize.py"))
    pool.Child._exchange = _in_this_process
    gc.freeze()
    sys.argv = [str(script or "swarm"), *args]
    if script:
        runpy.run_path(str(script), run_name="__main__")
    else:
        runpy.run_module("swarm", run_name="__main__")
