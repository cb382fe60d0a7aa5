"""Every example in the manual works."""

import re
from contextlib import ExitStack

import pytest

from tests.docs import commands, data
from tests.docs.pages import PAGES, blocks, text_of
from tests.docs.reader import Reader
from tests.web_server import serve

PRINTS = {
    "docs/usage.md": ["error 4 ", "Revenue 486300000", "Revenue, 2024: 432,100,000 USD", "Answer    864200000 CNY"],
    "docs/protocol.md": ["goal_met 4200000\n"],
}


@pytest.fixture
def reader(tmp_path, request):
    with ExitStack() as stack:
        yield Reader(tmp_path, stack, lambda: request.getfixturevalue("nats_server"))


@pytest.fixture(autouse=True)
def secrets(monkeypatch):
    """Those that tool files name."""
    for name in re.findall(r"\$\{([A-Z_]+)\}", "".join(map(text_of, PAGES))):
        monkeypatch.setenv(name, "for-the-test")


def follow(reader, examples):
    printed = ""
    for block in examples:
        try:
            printed += try_out(reader, block) or ""
        except Exception as error:
            error.add_note(f"In the example at {block.place}:\n{block.text}")
            raise
    reader.check_contacts()
    return printed


def try_out(reader, block):
    if block.language == "sh":
        commands.check(block.text)
    if block.is_exempt:
        return None
    if block.file:
        reader.save(block)
    match block.language:
        case "sh":
            return reader.shell(block.text) if commands.can_run(block.text) else None
        case "python":
            return reader.python(block.text)
        case "yaml":
            return data.load_yaml(block.text)
        case "json":
            return data.load_json(block.text)
    assert block.language == "text", f"Nothing tests a block of {block.language}."
    assert not re.search(r"(?m)^(swarm|make) \w", block.text), "Mark commands as sh."
    return None


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page)])
def test_a_page_can_be_followed(page, reader):
    printed = follow(reader, blocks(page))
    assert [words for words in PRINTS.get(page, ()) if words not in printed] == [], printed


def test_the_readme_shows_what_the_demo_prints(reader):
    [recipe] = re.findall(r"(?m)^demo:.*\n\t\$\(BIN\)/(.*)", text_of("Makefile"))
    shown = next(block.text for block in blocks("README.md") if block.language == "text")
    shown, printed = (re.sub(r"-[0-9a-f]{8}\b", "", text) for text in (shown, reader.shell(recipe)))
    assert shown == printed


@pytest.mark.parametrize(
    ("language", "text", "complaint"),
    [
        ("sh", "docker exec one swarm run --fields x", "No such option"),
        ("sh", "sudo swarm worker --role all --set worker.proceses=2", "Unknown setting"),
        ("sh", "swarm audit report.pdf", "There is no command"),
        ("sh", "make demos", "demos"),
        ("sh", "swarm run examples/missing.pdf", "There is no examples/missing.pdf"),
        ("sh", "swarm status nothing", "There is no task nothing"),
        ("sh", "cp missing.txt copy.txt", "missing.txt"),
        ("sh", "sleep 1", "whether {'sleep'} can be run"),
        ("python", "import swarm; swarm.audit", "audit"),
        ("yaml", "budget: {max_round: 2}", "Unknown setting"),
        ("yaml", "command: x\npermision: read", "Unknown key"),
        ("json", '{"type": "number", "value": "1", "confidence": "high", "evidence": [], "units": "%"}', "has no"),
        ("ruby", "puts 1", "Nothing tests"),
    ],
)
def test_a_wrong_example_fails(language, text, complaint, reader):
    with pytest.raises(Exception, match=complaint) as caught:
        follow(reader, blocks("page.md", f"```{language}\n{text}\n```"))
    assert complaint in str(caught.value)


def test_an_example_reaches_no_server_but_its_own(reader):
    with serve() as other:
        script = f"import socket\nsocket.socket().connect_ex(('127.0.0.1', {other.server_port}))"
        with pytest.raises(AssertionError, match=f"tried to contact 127.0.0.1 {other.server_port}"):
            reader.python(script)
