"""The links, commands, settings and files that the manual's sentences name exist."""

import os
import re
from urllib.parse import unquote

import pytest

from swarm.config.settings import Settings
from swarm.config.validation import keys
from tests.docs import commands
from tests.docs.pages import PAGES, anchors, inline
from tests.processes import ROOT

pytestmark = pytest.mark.parametrize("page", PAGES)
FILE = r".*\.(md|yaml|json|jsonl|html|py|env|onnx)"


def links(page):
    targets = [link.attrs["href"] for link in inline(page, "link_open")] + [
        i.attrs["src"] for i in inline(page, "image")
    ]
    for file, _, anchor in (unquote(target).partition("#") for target in targets if "://" not in target):
        yield os.path.relpath((ROOT / page).parent / file, ROOT) if file else page, anchor


def code(page):
    return {token.content for token in inline(page, "code_inline")}


def test_its_links_lead_somewhere(page):
    broken = [(f, a) for f, a in links(page) if not (ROOT / f).exists() or (a and a not in anchors(f))]
    assert broken == []


def test_another_page_leads_to_it(page):
    assert page == "README.md" or any(file == page for other in PAGES if other != page for file, _ in links(other))


def test_the_commands_and_files_that_it_names_exist(page):
    for words in filter(None, map(str.split, code(page))):
        for word in words:
            commands.check_path(word)
        if words[0] == "make":
            commands.check_targets(words[1:])
        if words[0] == "swarm" and words[1:] and words[1].islower():
            command, name, rest = commands.find(words[1:])
            options = {"--help", *(word for item in command.params for word in (*item.opts, *item.secondary_opts))}
            assert name or words[1] in options, words
            assert {word for word in rest if word.startswith("--")} <= options, words


def test_the_settings_that_it_names_exist(page):
    known = [key.split(".") for key in keys()]
    for name in (re.sub(r"^--set |[=:].*", "", text) for text in code(page) if not re.fullmatch(FILE, text)):
        if (
            len(parts := name.split(".")) > 1
            and parts[0] in Settings.__struct_fields__
            and not re.search(" |<id>", name)
        ):
            pairs = (zip(parts, key, strict=False) for key in known if len(key) >= len(parts))
            assert any(all(theirs in (ours, "<name>") for ours, theirs in pair) for pair in pairs), name
