"""What can be told about a shell example without running it."""

import functools
import importlib.util
import itertools
import re
import shlex

from typer.main import get_command

from swarm.cli import application
from swarm.config.loader import Config
from swarm.evaluation import benchmark
from tests.processes import ROOT

# A block is run if it has only the first kind of program. It is only parsed if it has one of the second, which need
# another machine, a registry, root or many minutes. Any other program must be added to one of the two.
RUN = {"swarm", "export", "cd", "cp", "mkdir", "cat", "echo", "head", "grep", "sqlite3"}
PARSED = {"docker", "kubectl", "systemctl", "sudo", "make", "pip", "npm", "python", "python3"}
FOLDERS = ("benchmarks", "bus", "config", "deploy", "docs", "examples", "roles", "state", "swarm", "tests", ".ci")


def simple_commands(text):
    """The words of each, without the assignments before them and the redirections after."""
    for line in text.replace("\\\n", " ").splitlines():
        lexer = shlex.shlex(line, posix=True, punctuation_chars=True)
        lexer.whitespace_split = True
        for is_between, words in itertools.groupby(lexer, lambda word: word in ("&&", "||", "|", ";", "&", "(", ")")):
            words = itertools.dropwhile(lambda word: re.match(r"\w+=", word), words)
            if not is_between and (
                words := list(itertools.takewhile(lambda word: word not in ("<", ">", ">>"), words))
            ):
                yield words


def can_run(text):
    commands = list(simple_commands(text))
    if (programs := {words[0] for words in commands}) & PARSED:
        return False
    assert programs <= RUN, f"Say in {__file__} whether {programs - RUN} can be run."
    assert not re.search(r"(?<![^\s=<>\"'])/(?!dev/null)\w", text), "It must stay in its scratch folder."
    return True


def check(text):
    for words in simple_commands(text):
        if words[0] == "make":
            check_targets(words[1:])
        for number, word in enumerate(words):
            check_path(word)
            is_name = number and words[number - 1] in ("-n", "-u", "namespace")  # Of a user or a namespace.
            if (word == "swarm" or word.endswith("/bin/swarm")) and not is_name:
                name, given = parse(words[number + 1 :])
                sets = given.get("sets") or ()
                Config(overrides=benchmark.load("bundled", sets=sets).overrides() if name == "eval" else sets)


def check_targets(words):
    targets = re.search(r"(?m)^\.PHONY:(.*)", (ROOT / "Makefile").read_text())[1].split()
    assert {word for word in words if "=" not in word} <= set(targets), f"The Makefile lacks {words}."


def check_path(word):
    if re.fullmatch(r"(benchmarks|tests)(\.\w+)+", word):  # A module, for `python -m`.
        assert importlib.util.find_spec(word), f"There is no {word}."
    if word.startswith(tuple(f"{folder}/" for folder in FOLDERS)):
        assert any(ROOT.glob(word.rstrip("/"))), f"There is no {word}."


@functools.cache
def program():
    return get_command(application())


def find(words):
    """The command that the first words name, its name, and the rest."""
    command, taken = program(), 0
    while taken < len(words) and words[taken] in getattr(command, "commands", ()):
        command, taken = command.commands[words[taken]], taken + 1
    return command, " ".join(words[:taken]), list(words[taken:])


def parse(words):
    """The command's name and parameters. It raises what the real command line would."""
    command, name, rest = find(words)
    assert not hasattr(command, "commands"), f"There is no command {shlex.join(['swarm', *words])}."
    return name, command.make_context(name, rest).params
