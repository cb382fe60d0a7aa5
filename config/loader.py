"""Merge the layers of configuration. Later ones win: defaults, a profile, the user's file, overrides."""

import difflib
import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import msgspec
import platformdirs
import yaml
from dotenv import load_dotenv
from omegaconf import OmegaConf
from omegaconf.errors import OmegaConfBaseException

from swarm.config.settings import Settings

Tree = dict[str, Any]
BUNDLED_PROFILES = Path(__file__).parent / "profiles"


class ConfigError(Exception):
    """The configuration is wrong. The message says where."""


def home() -> Path:
    """The folder of local state."""
    return Path(os.environ.get("SWARM_HOME") or platformdirs.user_data_dir("factswarm")).expanduser()


class Config:
    """The layers as they stood when they were read, and the `settings` that they add up to."""

    def __init__(self, *, profile: str | None = None, file: Path | None = None, overrides: Sequence[str] = ()) -> None:
        try:
            load_dotenv(".env", encoding="utf-8-sig")
        except (OSError, UnicodeError) as error:
            raise ConfigError("Cannot read .env in this folder: it must be a readable UTF-8 file.") from error
        if file is None and (home() / "config.yaml").is_file():
            file = home() / "config.yaml"
        own = _read(file) if file else {}
        self._profiles = {path.stem: _read(path) for path in sorted(BUNDLED_PROFILES.glob("*.yaml"))}
        for name, body in _mapping(own.pop("profiles", None), f"`profiles` in {file}").items():
            self._profiles[str(name)] = _mapping(body, f"The profile {name}")
        self._defaults: Tree = msgspec.to_builtins(Settings())
        self._defaults["nats"]["url"] = "${oc.env:NATS_URL,null}"
        for name, body in self._profiles.items():
            self._check({key: value for key, value in body.items() if key != "extends"}, f"the profile {name}")
        self._above = [self._check(own, str(file)), *(self._check(_parse(item), "--set") for item in overrides)]
        self.settings = self.with_profile(profile)

    def with_profile(self, profile: str | None) -> Settings:
        """The settings under another profile. The name is only ever looked up, so it may come from a task."""
        try:
            merged = OmegaConf.merge(self._defaults, *self._lineage(profile), *self._above)
            return msgspec.convert(OmegaConf.to_container(merged, resolve=True), Settings, strict=False)
        except OmegaConfBaseException as error:
            raise ConfigError(f"Cannot resolve the setting {error.full_key}: {str(error).splitlines()[0]}") from error
        except msgspec.ValidationError as error:
            problem, _, key = str(error).partition(" - at `$.")
            raise ConfigError(f"Bad value for the setting {key.rstrip('`')}: {problem}.") from error

    def _lineage(self, name: str | None) -> list[Tree]:
        chain: dict[str, Tree] = {}
        while name is not None:
            if name in chain:
                raise ConfigError(f"Profiles extend each other in a circle: {' > '.join([*chain, name])}.")
            if name not in self._profiles:
                raise ConfigError(f"Unknown profile {name!r}. Choose from: {', '.join(sorted(self._profiles))}.")
            chain[name] = body = dict(self._profiles[name])
            parent = body.pop("extends", None)
            name = None if parent is None else str(parent)
        return list(reversed(chain.values()))

    def _check(self, layer: Tree, origin: str) -> Tree:
        known = dict(_walk(self._defaults))
        for key, value in _walk(layer):
            if key not in known:
                if isinstance(value, dict) and value:
                    continue  # Its first leaf names the mistake in full, which makes for a better suggestion.
                raise ConfigError(f"Unknown setting {key} in {origin}. {_suggest(key, list(known))}")
            if isinstance(known[key], dict) != isinstance(value, dict):
                shape = f"a section with {', '.join(known[key])}" if isinstance(known[key], dict) else "a single value"
                raise ConfigError(f"The setting {key} in {origin} must be {shape}.")
        return layer


def _walk(tree: Tree, prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in tree.items():
        if "." in str(name):
            raise ConfigError(f"Write {prefix}{name} as nested sections in a file; dots are for --set.")
        yield f"{prefix}{name}", value
        if isinstance(value, dict):
            yield from _walk(value, f"{prefix}{name}.")


def _suggest(key: str, known: list[str]) -> str:
    same_name = [other for other in known if other.rpartition(".")[2] == key.rpartition(".")[2]]
    close = difflib.get_close_matches(key, same_name or known, n=1, cutoff=0 if same_name else 0.6)
    return f"Did you mean {close[0]}?" if close else "`swarm config` lists them all."


def _mapping(value: object, what: str) -> Tree:
    if value is not None and not isinstance(value, dict):
        raise ConfigError(f"{what} must be a mapping of names to values.")
    return value or {}


def _read(path: Path) -> Tree:
    try:
        return _mapping(yaml.safe_load(path.read_bytes()), str(path))
    except OSError as error:
        raise ConfigError(f"Cannot read the config file {path}: {error.strerror}.") from error
    except yaml.YAMLError as error:
        # The parser's own message quotes the line, which may hold a password.
        mark = getattr(error, "problem_mark", None)
        raise ConfigError(f"{path} is not valid YAML" + (f" at line {mark.line + 1}." if mark else ".")) from error


def _parse(override: str) -> Tree:
    """The value stays text here; it gets its type with all the others."""
    key, equals, text = override.partition("=")
    if not equals or not re.fullmatch(r"[\w-]+(\.[\w-]+)*", key.strip()):
        raise ConfigError("--set takes KEY=VALUE, such as budget.max_rounds=3.")
    tree: Any = None if text.strip() == "null" else text.strip()
    for name in reversed(key.strip().split(".")):
        tree = {name: tree}
    return dict(tree)
