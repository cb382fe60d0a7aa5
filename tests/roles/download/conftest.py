"""No test here can reach anything but its own server, even with a broken guard: lookup and connection are stubs."""

import socket
from types import SimpleNamespace

import anyio
import pytest

from tests.web_server import serve


@pytest.fixture(autouse=True)
def net(monkeypatch):
    """`names` has each name's addresses. Whatever address is `dialled`, the connection goes to `site`."""
    connect_tcp, connect = anyio.connect_tcp, socket.socket.connect

    def resolve(host, port, *_, **__):
        net.looked_up.append(name := host.decode())
        if isinstance(found := net.names.get(name, socket.gaierror(socket.EAI_NONAME, "unknown")), OSError):
            raise found
        return [(socket.AF_INET, socket.SOCK_STREAM, 6, "", (address, port)) for address in found]

    async def dial(remote_host, remote_port, **_):
        net.dialled.append((remote_host, remote_port))
        if remote_host in net.down:
            raise ConnectionRefusedError
        return await connect_tcp(*net.site.server_address)

    def connect_to_the_site_only(self, address):
        if address != net.site.server_address:
            pytest.fail(f"A connection to {address} went around the stub.")
        return connect(self, address)

    with serve() as site:
        names = {"public.test": ["8.8.8.8"], "other.test": ["9.9.9.9"], "wiki.test": ["10.0.0.5"]}
        net = SimpleNamespace(site=site, names=names, looked_up=[], dialled=[], down=set())
        monkeypatch.setattr(socket, "getaddrinfo", resolve)
        monkeypatch.setattr(anyio, "connect_tcp", dial)
        monkeypatch.setattr(socket.socket, "connect", connect_to_the_site_only)
        yield net
