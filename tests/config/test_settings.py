import os
from contextlib import nullcontext
from pathlib import Path

import pytest

from swarm.config.loader import Config, ConfigError
from swarm.config.settings import Settings, mask_url


def load(text="", *overrides, profile=None):
    Path("mine.yaml").write_text(text, encoding="utf-8")
    return Config(profile=profile, file=Path("mine.yaml"), overrides=overrides).settings


def test_with_no_layer_the_defaults_stand():
    assert load() == Settings()


def test_each_layer_overrides_the_one_below():
    text = """
    profiles:
      team: {extends: strict, report: {key_facts: 7}, budget: {max_rounds: 2, max_seconds: 5}, dispatch: {window: 3}}
    budget: {max_rounds: 4, max_seconds: 6}
    """
    settings = load(text, "budget.max_rounds=9", profile="team")
    assert settings.follow_up.units_per_field == 40  # From thorough, which strict extends.
    assert (settings.review.below_completeness, settings.report.key_facts, settings.dispatch.window) == (1, 7, 3)
    assert (settings.budget.max_seconds, settings.budget.max_rounds) == (6, 9)


def test_the_file_in_the_home_folder_is_the_default(own_home):
    own_home.mkdir()
    (own_home / "config.yaml").write_bytes("report:\r\n  key_facts: 3\r\n".encode("utf-16"))
    assert Config().settings.report.key_facts == 3


def test_values_come_from_the_environment_then_dot_env_then_the_default(monkeypatch):
    monkeypatch.setattr(os, "environ", os.environ | {"ROUNDS": "2"})
    Path(".env").write_text("ROUNDS=8\nSECONDS_LEFT=30\nNATS_URL=nats://127.0.0.1:9\n", encoding="utf-8-sig")
    text = """
    budget:
      max_rounds: ${oc.env:ROUNDS,1}
      max_seconds: ${oc.env:SECONDS_LEFT,1}
    report:
      key_facts: ${oc.env:NOT_SET,11}
    """
    settings = load(text)
    assert (settings.budget.max_rounds, settings.budget.max_seconds, settings.report.key_facts) == (2, 30, 11)
    assert settings.nats.url == "nats://127.0.0.1:9"


@pytest.mark.parametrize(
    ("text", "overrides", "message"),
    [
        (
            "budget: {max_round: 2}",
            [],
            "Unknown setting budget.max_round in mine.yaml. Did you mean budget.max_rounds?",
        ),
        ("budgte: {max_rounds: 2}", [], "Did you mean budget.max_rounds?"),
        ("", ["window=2"], "Unknown setting window in --set. Did you mean dispatch.window?"),
        ("", ["zzz=2"], "`swarm config` lists them all"),
        ("profiles: {x: {reprot: {key_facts: 1}}}", [], "in the profile x"),
        ("budget.max_rounds: 2", [], "nested sections"),
        ("budget: 3", [], "must be a section with max_rounds, max_seconds"),
        ("", ["budget.max_rounds.x=1"], "must be a single value"),
        ("", ["budget.max_rounds=many"], "setting budget.max_rounds: Expected `int`"),
        ("", ["dispatch.window=0"], ">= 1"),
        ("", ["nats.prefix=a.>"], "nats.prefix"),
        ("", ["budget"], "KEY=VALUE"),
        ("report: {key_facts: '${oc.env:NOT_SET}'}", [], "report.key_facts"),
        ("report: {key_facts: 2024-01-01}", [], "report.key_facts"),
        ("- a list", [], "must be a mapping"),
        ("nats:\n  url: [hunter2", [], "not valid YAML at line 2."),
    ],
)
def test_a_mistake_is_named_with_its_place(text, overrides, message):
    with pytest.raises(ConfigError) as caught:
        load(text, *overrides)
    assert message in str(caught.value)
    assert "hunter2" not in str(caught.value)


@pytest.mark.parametrize(
    ("listed", "error"),
    [
        (["openai:gtp-4.1"], "models.openai:gtp-4.1 is not in use, and openai:gpt-4.1 is in use with no settings."),
        (["openai:GPT-4.1"], "models.openai:GPT-4.1 is not in use, and openai:gpt-4.1 is in use with no settings."),
        (["antropic:large"], "models.antropic:large has the unknown provider 'antropic'."),
        (["openai:gpt-4.1", "openai:gpt-4.2"], None),
        (["openai:gpt-4.1-mini", "anthropic:large"], None),
    ],
)
def test_a_mistyped_model_is_an_error(listed, error):
    with pytest.raises(ConfigError, match=error) if error else nullcontext():
        assert (
            list(load("model: openai:gpt-4.1", *(f"models.{name}.input_price=1" for name in listed)).models) == listed
        )


def test_profiles_must_exist_and_not_extend_in_a_circle():
    with pytest.raises(ConfigError, match="Choose from: anthropic, local, openai, quick, strict, thorough"):
        load(profile="fast")
    with pytest.raises(ConfigError, match="a > b > a"):
        load("profiles: {a: {extends: b}, b: {extends: a}}", profile="a")


def test_the_printed_config_loads_back_to_the_same_settings():
    settings = load("", "budget.max_seconds=1.5", profile="strict")
    assert load(settings.as_yaml()) == settings


@pytest.mark.parametrize(
    ("url", "shown"),
    [
        ("nats://ann:p@ss/w@127.0.0.1:4222", "nats://***@127.0.0.1:4222"),
        ("tls://token@127.0.0.1", "tls://***@127.0.0.1"),
        ("ann:pw@127.0.0.1", "***@127.0.0.1"),
        ("nats://127.0.0.1:4222", "nats://127.0.0.1:4222"),
    ],
)
def test_credentials_are_masked(url, shown):
    assert mask_url(url) == shown


def test_a_secret_that_looks_like_an_interpolation_is_not_quoted():
    with pytest.raises(ConfigError, match=r"nats\.token") as refusal:
        Config(overrides=["nats.token=${hunter2"])
    assert "hunter2" not in str(refusal.value)
