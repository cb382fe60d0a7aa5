"""Keeps every Python process of an example to the servers that its test started.

Python imports this at its start, as its folder is on PYTHONPATH. $EXAMPLE_PORTS has a file named for each port.
"""

import os
import sys


def refuse_others(event, args):
    if event == "socket.getaddrinfo":
        host, port = args[:2]
    elif event in ("socket.connect", "socket.sendto") and isinstance(args[1], tuple):
        host, port = args[1][:2]
    else:
        return
    ports = os.environ["EXAMPLE_PORTS"]
    if host not in ("127.0.0.1", b"127.0.0.1") or (port and str(port) not in os.listdir(ports)):  # noqa: PTH208
        with open(f"{ports}/refused", "a") as file:  # noqa: PTH123
            print(host, port, file=file)  # The example may swallow the error.
        raise ConnectionRefusedError(f"An example may not contact {host}:{port}.")


sys.addaudithook(refuse_others)
