"""Tool files, and what their author is told about a mistake."""

from pathlib import Path

import pytest

from swarm.config.tool_files import filled, read_tool_files
from swarm.config.validation import ConfigError


def read(text, name="desk.yaml"):
    Path(name).write_text(text)
    return read_tool_files(".")[Path(name).stem]


def test_a_file_needs_only_a_command(tmp_path):
    file = read("command: desk")
    assert (file.timeout_seconds, file.retries, file.level("anything"), Path(file.cwd)) == (15, 2, "write", tmp_path)


@pytest.mark.parametrize(
    ("keys", "levels"),
    [
        ("permission: read", ["read", "read", "read"]),
        ("tools: [a, b]", ["write", "write", None]),
        ("tools: {a: read, b: }", ["read", "write", None]),
        ("tools: {a: privileged, b: }\npermission: read", ["privileged", "read", None]),
    ],
)
def test_levels(keys, levels):
    assert [*map(read(f"command: desk\n{keys}").level, "abc")] == levels


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "either the key command or the key url"),
        ("command: a\nurl: http://localhost/mcp", "either the key command or the key url"),
        ("- command", "must be a mapping"),
        ("command: [hunter2", "not valid YAML"),
        ("command: a\ntimeout: 3", "Did you mean timeout_seconds?"),
        ("command: a\n7: 3", "Choose from: command"),
        ("command: a\ntools:", "allows nothing"),
        ("command: a\ntools: {a: readonly}", "read, write or privileged"),
        ("command: a\npermission: none", "read, write or privileged"),
        ("command: a\nargs: --fast", "a list of texts"),
        ("command: a\nenv: {DEBUG: true}", "true and false in quotes"),
        ("command: a\ntimeout_seconds: 0", "> 0"),
        ("command: a\ntimeout_seconds: .nan", "timeout_seconds"),
        ("command: a\nconcurrency: 0", "concurrency"),
        ("command: a\nheaders: {A: hunter2}", "goes only with url"),
        ("url: http://localhost/mcp\nenv: {A: hunter2}", "goes only with command"),
        ("url: http://me:hunter2@localhost/mcp", "with no password"),
        ("url: ftp://localhost", "http(s)://"),
        ("command: a\nenv: {A: '${oc.env:A}'}", "as ${NAME}"),
        ("command: a\nenv: {A: '${NO_SUCH_VARIABLE}'}", "NO_SUCH_VARIABLE, which is not set"),
    ],
)
def test_a_mistake_is_named_with_its_file_and_no_value(text, words):
    error = read(text)
    assert isinstance(error, ConfigError)
    assert (words in str(error), "desk.yaml" in str(error), "hunter2" in str(error)) == (True, True, False), error


@pytest.mark.parametrize("name", ["a__b", "a_", "my desk", "x" * 33])
def test_a_name_that_would_make_a_tools_name_ambiguous_is_refused(name):
    assert str(read("command: a", f"{name}.yaml")).startswith("Rename")


def test_two_files_cannot_name_one_server():
    read("command: a")
    assert "name the same server" in str(read("command: b", "desk.yml"))


def test_other_files_are_left_alone():
    for name in ("notes.md", ".#desk.yaml", "desk.yaml~"):
        Path(name).write_text("[")
    assert read_tool_files(".") == read_tool_files(None) == {}


def test_a_missing_folder_is_an_error():
    with pytest.raises(ConfigError, match=r"Cannot read tools\.folder"):
        read_tool_files("absent")


def test_a_variable_stays_out_of_the_loaded_file(monkeypatch):
    monkeypatch.setenv("DESK_KEY", "hunter2\n")
    file = read("url: http://localhost/mcp\nheaders: {Authorization: 'Bearer ${DESK_KEY}'}")
    assert (filled(file.headers["Authorization"]), "hunter2" in repr(file)) == ("Bearer hunter2", False)
