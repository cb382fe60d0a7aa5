"""Runs an example's commands in forks of one process that has done the imports, which are most of their cost."""

import multiprocessing
import os
import runpy
import sys
from pathlib import Path

OFFLINE = Path(__file__).parent / "offline"
IMPORTED = (
    "swarm.cli",
    "swarm.cli.audit",
    "swarm.cli.daemons",
    "swarm.cli.tasks",
    "swarm.bus.nats",
    "openai",
    "pytest",
)


def start(script, args, env, box):
    """`script` is a file, or None for `swarm`. Its input and output are the files in, out and err of `box`."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload([__name__, *IMPORTED])
    process = context.Process(target=_run, args=(script, args, env, box))
    process.start()
    return process


def _run(script, args, env, box):
    os.environ.clear()
    os.environ.update(env | {"PYTHONPATH": os.pathsep.join([str(OFFLINE), env["PYTHONPATH"]])})
    os.chdir(env["PWD"])
    sys.path[:0] = [str(Path(folder).absolute()) for folder in os.environ["PYTHONPATH"].split(os.pathsep)]
    for number, name in enumerate(("in", "out", "err")):
        os.dup2(os.open(box / name, os.O_RDWR | os.O_CREAT), number)
    sys.stdin = os.fdopen(0)
    runpy.run_path(str(OFFLINE / "sitecustomize.py"))
    sys.argv = [str(script or "swarm"), *args]
    if script:
        runpy.run_path(str(script), run_name="__main__")
    else:
        runpy.run_module("swarm", run_name="__main__")
