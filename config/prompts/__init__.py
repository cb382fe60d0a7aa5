"""Prompt templates. A file is NAME.yaml, or a variant: NAME.FAMILY.yaml, NAME.zh.yaml or NAME.FAMILY.zh.yaml."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path

import msgspec

BUNDLED = Path(__file__).parent


class Prompt(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """Jinja templates. The first three make the instruction, so they must hold no text of a document."""

    identity: str
    input: str  # What the data is.
    output: str  # The reply's shape, and what to return when nothing is found.
    data: str  # It is sent apart and fenced.


@cache
def bundled() -> dict[str, Prompt]:
    return {path.stem: msgspec.yaml.decode(path.read_bytes(), type=Prompt) for path in sorted(BUNDLED.glob("*.yaml"))}


def choose(prompts: Mapping[str, Prompt], name: str, family: str, language: str) -> Prompt:
    """`prompts` is by file name without its suffix. The language counts for more than the family."""
    variants = (f"{name}.{family}.{language}", f"{name}.{language}", f"{name}.{family}")
    return next((prompts[variant] for variant in variants if variant in prompts), None) or prompts[name]
