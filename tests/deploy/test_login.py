"""TLS and each way to log in, against real servers on loopback."""

import base64
import binascii
import json
import secrets
import socket
from pathlib import Path
from urllib.parse import quote

import anyio
import pytest
from nacl.signing import SigningKey

from swarm import Client, SwarmError
from tests.deploy.shipped import PASSWORDS, certify
from tests.processes import PATIENCE, swarm

pytestmark = pytest.mark.anyio
SECRET = PASSWORDS["client"]


@pytest.fixture
def server_with(serve):
    def start(config):
        Path("nats.conf").write_text(f"jetstream {{store_dir: $NATS_STORE}}\n{config}\n")
        return serve("nats.conf")

    return start


@pytest.fixture
def refusal(monkeypatch):
    """Why a client with these NATS_ variables cannot list the tasks, or None if it can."""

    async def attempt(url, **variables):
        with monkeypatch.context() as patch:
            for name, value in variables.items():
                patch.setenv(f"NATS_{name.upper()}", str(value))
            try:
                async with Client(url) as client:
                    assert await client.tasks() == []
            except SwarmError as error:
                assert "p@ss" not in str(error)
                return str(error)
        return None

    return attempt


async def test_a_password_may_hold_any_character(server_with, refusal):
    server = server_with("authorization {user: me, password: $CLIENT_PASSWORD}")
    in_url = server.url.replace("//", f"//me:{SECRET.replace('%', '%25')}@")
    assert await refusal(server.url, user="me", password=SECRET) is None
    assert await refusal(in_url) is None
    assert await refusal(f"{in_url}, {in_url}", user="", password="") is None
    assert "refused the credentials" in await refusal(server.url, user="me", password=SECRET + "!")
    assert "refused the credentials" in await refusal(server.url)
    assert "nats.user and nats.password" in await refusal(server.url, password=SECRET)


async def test_a_token(server_with, refusal):
    server = server_with("authorization {token: $CLIENT_PASSWORD}")
    assert await refusal(server.url, token=SECRET) is None
    assert await refusal(server.url.replace("//", f"//{quote(SECRET)}@")) is None
    assert "refused the credentials" in await refusal(server.url, token=SECRET + "!")
    assert "nats.log" in await refusal(server.url, token=SECRET, log_token=SECRET + "!")


class Identity:
    """An NKey. Its kind is O, A or U: an operator, an account or a user."""

    def __init__(self, kind):
        self.key, prefix = SigningKey.generate(), (ord(kind) - ord("A")) << 3
        self.public = self._text(bytes([prefix]) + bytes(self.key.verify_key))
        self.seed = self._text(bytes([18 << 3 | prefix >> 5, (prefix & 31) << 3]) + bytes(self.key))

    @staticmethod
    def _text(raw):
        return base64.b32encode(raw + binascii.crc_hqx(raw, 0).to_bytes(2, "little")).decode().rstrip("=")

    def vouch(self, other, **claims):
        def part(data):
            return base64.urlsafe_b64encode(data).decode().rstrip("=")

        body = {"jti": secrets.token_hex(), "iss": self.public, "sub": other.public, "nats": claims | {"version": 2}}
        signed = ".".join(part(json.dumps(item).encode()) for item in ({"typ": "JWT", "alg": "ed25519-nkey"}, body))
        return f"{signed}.{part(self.key.sign(signed.encode()).signature)}"


async def test_a_creds_file(server_with, refusal):
    operator, system, account, user = map(Identity, "OAAU")
    unlimited = dict.fromkeys(("subs", "data", "payload"), -1)
    limits = unlimited | dict.fromkeys(("conn", "disk_storage", "streams", "consumer"), -1)
    server = server_with(f"""
        operator: {operator.vouch(operator, type="operator")}
        system_account: {system.public}
        resolver: MEMORY
        resolver_preload {{
            {system.public}: {operator.vouch(system, type="account")}
            {account.public}: {operator.vouch(account, type="account", limits=limits)}
        }}""")
    for name, seed in (("good", user.seed), ("other", Identity("U").seed), ("cut", user.seed[:20])):
        blocks = {"NATS USER JWT": account.vouch(user, type="user", **unlimited), "USER NKEY SEED": seed}
        await anyio.Path(name).write_text(
            "".join(f"-----BEGIN {k}-----\n{v}\n------END {k}------\n\n" for k, v in blocks.items())
        )
    await anyio.Path("empty").touch()
    assert await refusal(server.url, creds="good") is None
    assert "refused the credentials" in await refusal(server.url, creds="other")
    for name in ("cut", "empty", "missing"):
        assert "nats.creds" in await refusal(server.url, creds=name)


@pytest.mark.parametrize("mutual", [False, True])
async def test_tls_checks_the_authority_and_the_name(server_with, refusal, mutual):
    ours, other = certify(Path("ours")), certify(Path("other"))
    server = server_with(
        f"tls {{cert_file: ours/tls.crt, key_file: ours/tls.key, ca_file: ours/ca.crt, verify: {mutual}}}"
    )
    url, ca = f"tls://localhost:{server.port}", ours / "ca.crt"
    own = {"cert": ours / "client.crt", "key": ours / "client.key"}
    assert await refusal(url, ca=ca, **own) is None
    assert "certificate verify failed" in await refusal(url, ca=other / "ca.crt", **own)
    assert "certificate verify failed" in await refusal(url, **own)
    assert "mismatch" in await refusal(server.url, ca=ca, **own)
    if mutual:
        assert "TLS" in await refusal(url, ca=ca)
        assert "TLS" in await refusal(url, ca=ca, cert=other / "client.crt", key=other / "client.key")
    else:
        assert await refusal(url, ca=ca) is None
        assert "nats.ca" in await refusal(url, ca="missing")
        assert "nats.key" in await refusal(url, ca=ca, cert=own["cert"], key=other / "client.key")
        assert "nats.cert" in await refusal(url, key=own["key"])


@pytest.mark.parametrize(("scheme", "with_ca"), [("tls", False), ("nats", True)])
def test_tls_never_falls_back_to_plain_text(processes, monkeypatch, scheme, with_ca):
    if with_ca:
        monkeypatch.setenv("NATS_CA", str(certify(Path("ours")) / "ca.crt"))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        monkeypatch.setenv("NATS_URL", f"{scheme}://a-token@127.0.0.1:{listener.getsockname()[1]}")
        process = processes.start("ls")
        listener.settimeout(PATIENCE)
        with listener.accept()[0] as connection:
            connection.sendall(b'INFO {"auth_required": true, "max_payload": 1048576}\r\n')
            assert connection.recv(1000) == b""
    assert (process.wait(), "No TLS connection" in processes.log(process)) == (4, True)


@pytest.mark.parametrize("setting", ["password: hunter2", "password: 4242424242", "log: {token: hunter2}"])
def test_swarm_config_shows_no_secret(setting, monkeypatch):
    monkeypatch.setenv("NATS_URL", "nats://a:hunter2@localhost:1,nats://hunter2@localhost:2")
    Path("config.yaml").write_text(f"nats:\n  {setting}\n")
    done = swarm("config", "--config", "config.yaml")
    shown = done.stdout + done.stderr
    assert ("nats" in shown, "hunter2" in shown, "4242424242" in shown) == (True, False, False)
