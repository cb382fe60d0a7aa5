"""The setting that switches rules off, and the codes that it takes."""

from importlib.resources import files

import msgspec


class Rules(msgspec.Struct, frozen=True, kw_only=True):
    ignore: tuple[str, ...] = ()
    """Codes of [rules](rules/README.md) to leave out. The numbers that only they cover count as unchecked."""


def rule_codes() -> list[str]:
    """From the names of the files in roles/rules/, so that checking a setting imports no rule."""
    names = (path.name for path in (files("swarm.roles") / "rules").iterdir())
    modules = {name.removesuffix(".py") for name in names if name.endswith(".py") and name[0] != "_"} - {"rule"}
    return sorted(name.replace("_", "-") for name in modules)
