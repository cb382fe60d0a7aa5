"""`swarm doctor`, and the profiles for providers, against a server on loopback."""

import json
import socket

import pytest
import typer

from swarm.cli.handlers.doctor import doctor
from swarm.config.loader import Config
from tests import mock_provider as mock
from tests.mock_provider import KEY, MockProvider
from tests.roles.tools.server import calls, tool_file


@pytest.fixture(autouse=True)
def server(monkeypatch):
    with MockProvider(lambda call: {"ready": True}, models=("small-one", "large-one")) as server:
        for name, value in server.env.items():
            monkeypatch.setenv(name, value)
        yield server


@pytest.fixture
def examine(capfd):
    def examine(*overrides, profile=None):
        code = 0
        try:
            doctor(lambda: Config(profile=profile, overrides=overrides), json=True)
        except typer.Exit as stop:
            code = stop.exit_code
        out, err = capfd.readouterr()
        assert KEY[-4:] not in out + err
        return code, {row["check"]: f"{row['status']}: {row['message']}" for row in map(json.loads, out.splitlines())}

    return examine


@pytest.fixture
def closed_port():
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        yield deaf.getsockname()[1]


def test_with_no_model_all_is_well_and_no_provider_is_contacted(server, capfd):
    doctor(Config, json=False)
    lines = [line.split()[:2] for line in capfd.readouterr().out.splitlines()]
    assert lines == [["ok", "config:"], ["ok", "store:"], ["ok", "models:"], ["skipped", "bus:"]]
    assert (server.calls, server.listings) == ([], 0)


@pytest.mark.parametrize(("profile", "models"), [("openai", 2), ("anthropic", 2), ("local", 1)])
def test_each_model_of_a_profile_is_sent_what_its_roles_will_send(examine, server, profile, models):
    code, checks = examine(f"providers.local.base_url={server.url}/v1", profile=profile)
    said = [checks[f"{profile}:{call.model}"] for call in server.calls]
    assert (code, len(set(said)), server.listings) == (0, models, models)
    assert sum(bool(call.tools) for call in server.calls) == (profile != "local")
    assert sum(int(line.split()[-2]) for line in set(said)) == server.billed < 1000


@pytest.mark.parametrize("api", mock.APIS)
def test_the_fix_that_it_names_for_a_rejected_parameter_works(examine, server, api):
    server.answer = lambda call: (
        mock.rejected("temperature")
        if "temperature" in call.body
        else mock.rejected("effort")
        if "high" in json.dumps(call.body)
        else {"ready": True}
    )
    model = f"{api}:small-one"
    settings = [f"model={model}", f"models.{model}.takes_temperature=true", "roles.aligner.effort=high"]
    for fix in ["roles.aligner.effort=null"]:
        code, checks = examine(*settings)
        assert code == 2
        assert f"--set {fix}" in checks[model]
        settings.append(fix)
    assert examine(*settings)[0] == 0


@pytest.mark.parametrize(
    ("outcome", "code", "words"),
    [
        (mock.bad_key(), 2, "Check OPENAI_API_KEY"),
        (mock.quota(), 2, "out of quota"),
        (mock.unknown_model(), 2, "Did you mean openai:small-one?"),
        (mock.html(), 4, "something other than a model's reply"),
        (mock.thinking(9000, "{}"), 2, "Raise models.openai:smal-one.thinking_tokens"),
        ("Sure!", 0, "not the JSON"),
        (mock.Raw(200, {"choices": [{"message": {"content": '{"ready": true}'}}]}), 0, "reports no usage"),
    ],
)
def test_what_a_provider_says_decides_the_exit_code(examine, server, outcome, code, words):
    server.answer = lambda call: outcome
    got, checks = examine("model=openai:smal-one")
    assert got == code
    assert words in checks["openai:smal-one"]


def test_every_problem_is_shown_and_the_highest_code_wins(examine, closed_port, own_home):
    own_home.write_text("not a folder")
    address = f"127.0.0.1:{closed_port}"
    code, checks = examine(
        "model=local:x", f"providers.local.base_url=http://{address}", f"nats.url=nats://{KEY}@{address}"
    )
    assert code == 4
    assert "SWARM_HOME" in checks["store"]
    assert checks["local:x"].startswith("failed: Cannot connect")
    assert checks["bus"].startswith("failed")


@pytest.mark.parametrize("setting", ["budget.max_round=3", "prompts.folder=nowhere"])
def test_bad_config_skips_what_depends_on_it(examine, server, setting):
    code, checks = examine("model=openai:small-one", setting)
    assert (code, server.calls) == (2, [])
    assert setting.partition("=")[0] in checks["config"]
    assert [line.partition(":")[0] for line in checks.values()] == ["failed", "ok", "skipped", "skipped"]


def test_it_says_who_is_alive(examine, fleet):
    assert "0 coordinator(s) and 0 worker(s) are alive, so tasks wait" in examine()[1]["bus"]
    fleet.ready("coordinator")
    code, checks = examine()
    assert (code, "1 coordinator(s) and 0 worker(s)" in checks["bus"]) == (0, True)


def test_tool_files_are_checked_and_no_tool_is_called(examine, tmp_path):
    (folder := tmp_path / "tools").mkdir()
    log = tool_file(folder)
    (folder / "typo.yaml").write_text("comand: x")
    code, checks = examine(f"tools.folder={folder}")
    assert (code, "test__echo (read)" in checks["tools"], calls(log)) == (2, True, [])
    assert "Did you mean command?" in checks["tools:typo"]
