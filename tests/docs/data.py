"""Loads a YAML or JSON example as what its keys say that it is."""

import json
from pathlib import Path

import msgspec
import yaml

from swarm.config.loader import Config
from swarm.config.settings import Settings
from swarm.config.tool_files import ToolFile, read_tool_files
from swarm.protocol import JobMessage
from swarm.state.decisions import Decisions
from swarm.state.document import Document
from swarm.state.facts import Candidate, Fact
from swarm.state.research import Answer
from swarm.state.statements import Proposal

MESSAGES = (Answer, Candidate, Decisions, Document, Fact, JobMessage, Proposal)


def _config(file):
    Config(file=file)


def _tool_file(file):
    assert isinstance(loaded := read_tool_files(file.parent)[file.stem], ToolFile), loaded


FILES = {_config: {"profiles", *Settings.__struct_fields__}, _tool_file: set(ToolFile.__struct_fields__)}


def load_yaml(text):
    (file := Path("loaded/example.yaml")).parent.mkdir(exist_ok=True)
    file.write_text(text, encoding="utf-8")
    keys = yaml.safe_load(text).keys()
    max(FILES, key=lambda load: len(keys & FILES[load]))(file)


def load_json(text):
    tree = json.loads(text)
    kind = max(MESSAGES, key=lambda kind: len(tree.keys() & set(kind.__struct_encode_fields__)))
    _check_known(tree, msgspec.json.decode(text, type=kind))


def _check_known(shown, decoded):
    """A decoder passes over a field that it does not know."""
    if isinstance(decoded, msgspec.Struct) and isinstance(shown, dict):
        fields = dict(zip(decoded.__struct_encode_fields__, msgspec.structs.astuple(decoded), strict=True))
        assert shown.keys() <= fields.keys(), f"{type(decoded).__name__} has no {shown.keys() - fields.keys()}."
        decoded = fields
    if isinstance(decoded, dict | list | tuple):
        for key in shown if isinstance(shown, dict) else range(len(shown)):
            _check_known(shown[key], decoded[key])
