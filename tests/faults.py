"""Faults for a running fleet: its processes are killed, frozen or cut off at random, and come back."""

import signal
import subprocess
import time
from collections import Counter
from pathlib import Path

from tests.processes import eventually

HUB = "10.0.0.1"


def ip(*words, within=()):
    subprocess.run([*within, "ip", *map(str, words)], check=True)


class Network:
    """A bridge at HUB, and a namespace for each host. It refuses to run where there is a network already."""

    def __init__(self, stack, hosts):
        links = subprocess.run(["ip", "-o", "link", "show", "up"], capture_output=True, text=True, check=True).stdout
        assert not links, "run it under `unshare --net`"
        ip("link", "set", "lo", "up")
        ip("link", "add", "hub", "up", "type", "bridge")
        ip("address", "add", f"{HUB}/24", "dev", "hub")
        self.within = [self._host(stack, number) for number in range(hosts)]

    def link(self, number, state):
        ip("link", "set", f"port{number}", state)

    def _host(self, stack, number):
        holder = stack.enter_context(subprocess.Popen(["unshare", "--net", "cat"], stdin=subprocess.PIPE))
        eventually(lambda: Path(f"/proc/{holder.pid}/ns/net").readlink() != Path("/proc/self/ns/net").readlink())
        within = ["nsenter", "--target", str(holder.pid), "--net"]
        ip("link", "add", f"port{number}", "type", "veth", "peer", "name", "eth0", "netns", holder.pid)
        ip("link", "set", f"port{number}", "master", "hub", "up")
        ip("address", "add", f"10.0.0.{number + 2}/24", "dev", "eth0", within=within)
        ip("link", "set", "eth0", "up", within=within)
        return within


class Havoc:
    """`starts` has a function for each member, by name, that starts its process."""

    def __init__(self, rng, server, starts, network=None):
        self.done = Counter()
        self._rng, self._server, self._starts, self._network = rng, server, starts, network
        self.running = {name: start() for name, start in starts.items()}
        self._cures = {}  # By victim: when, and how.
        self._deck = []

    def strike(self):
        """Every kind of fault comes up once before any comes up again."""
        if not self._deck:
            self._deck = [
                (kind, how) for kind in ("worker", "worker", "coordinator", "server") for how in ("kill", "freeze")
            ]
            self._deck += [("worker", "partition")] * (3 if self._network else 0)
            self._rng.shuffle(self._deck)
        kind, how = self._deck[-1]
        names = [name for name in (*self._starts, ("server", 0)) if name[0] == kind and name not in self._cures]
        if names:
            self._deck.pop()
            self.done[f"{kind} {how}"] += 1
            victim, seconds = self._rng.choice(names), self._rng.uniform(1, 4 if kind == "server" else 14)
            self._cures[victim] = time.monotonic() + seconds, getattr(self, f"_{how}")(victim)

    def heal(self, *, everything=False):
        for victim, (due, cure) in sorted(self._cures.items(), key=lambda item: item[0][0] != "server"):
            if everything or time.monotonic() >= due:
                del self._cures[victim]
                cure()
        # As a supervisor would. 4 says that no server answered at its start.
        for name, process in self.running.items():
            if name not in self._cures and (status := process.poll()) is not None:
                assert status in (-signal.SIGKILL, 4), f"{name} ended by itself with {status}"
                self.running[name] = self._starts[name]()

    def _kill(self, victim):
        if victim[0] == "server":
            self._server.kill()
            return self._server.start
        self.running[victim].kill()
        return self.running[victim].wait

    def _freeze(self, victim):
        process = self._server.process if victim[0] == "server" else self.running[victim]
        process.send_signal(signal.SIGSTOP)
        return lambda: process.send_signal(signal.SIGCONT)

    def _partition(self, victim):
        self._network.link(victim[1], "down")
        return lambda: self._network.link(victim[1], "up")
