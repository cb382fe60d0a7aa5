"""Merge the layers of configuration. Later ones win: defaults, a profile, the user's file, overrides."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from copy import deepcopy
from functools import reduce
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path
from typing import Any, cast

import msgspec
import platformdirs
from dotenv import load_dotenv

from swarm.config.models import BUILT_IN_ROLES
from swarm.config.prompts import Prompt, bundled
from swarm.config.settings import Login, Settings
from swarm.config.validation import (
    ConfigError,
    Tree,
    check_keys,
    check_model_names,
    check_prompt_names,
    check_prompted_roles,
    checked,
    checked_prompt,
)

__all__ = ["Config", "ConfigError", "home"]
ROLES_GROUP = "factswarm.roles"
BUNDLED_PROFILES = Path(__file__).parent / "profiles"


def home() -> Path:
    """The folder of local state."""
    return Path(os.environ.get("SWARM_HOME") or platformdirs.user_data_dir("factswarm")).expanduser()


def defaults(*, interpolated: bool = False) -> Tree:
    """The lowest layer, in which the connection to NATS comes from the environment."""
    tree: Tree = msgspec.to_builtins(Settings())
    own = [
        (tree["nats"], name, f"NATS_{name.upper()}") for name in ("url", "ca", "cert", "key", *Login.__struct_fields__)
    ]
    own += [(tree["nats"]["log"], name, f"NATS_LOG_{name.upper()}") for name in Login.__struct_fields__]
    for section, name, variable in own:
        section[name] = f"${{oc.env:{variable},null}}" if interpolated else os.environ.get(variable)
    return tree


class Config:
    """The layers as they stood when they were read, and the `settings` that they add up to."""

    def __init__(self, *, profile: str | None = None, file: Path | None = None, overrides: Sequence[str] = ()) -> None:
        try:
            load_dotenv(".env", encoding="utf-8-sig")
        except (OSError, UnicodeError) as error:
            raise ConfigError("Cannot read .env in this folder: it must be a readable UTF-8 file.") from error
        if file is None and (home() / "config.yaml").is_file():
            file = home() / "config.yaml"
        own = read_mapping(file) if file else {}
        self._folder = file.parent if file else Path()
        self._profiles: dict[str, Tree | Path] = {path.stem: path for path in sorted(BUNDLED_PROFILES.glob("*.yaml"))}
        for name, body in _mapping(own.pop("profiles", None), f"`profiles` in {file}").items():
            profile_body = self._profiles[str(name)] = _mapping(body, f"The profile {name}")
            check_keys({key: value for key, value in profile_body.items() if key != "extends"}, f"the profile {name}")
        self._roles = {"roles": {found.name: {"entry": found.value} for found in _published_roles()}}
        self._above = [check_keys(own, str(file)), *(check_keys(_parse(item), "--set") for item in overrides)]
        self._profile = profile
        self._prompt_folders: dict[Path, dict[str, Prompt]] = {}
        self.settings = self.with_profile(profile)
        check_model_names(self.settings)

    def with_profile(self, profile: str | None) -> Settings:
        """The settings under another profile. The name is only ever looked up, so it may come from a task."""
        tree = _resolved([self._roles, *self._lineage(profile), *self._above])
        if isinstance(folder := tree["tools"]["folder"], str):
            tree["tools"]["folder"] = str((self._folder / Path(folder).expanduser()).absolute())
        return checked(tree)

    def over(self, stored: Settings, sections: Sequence[str], *, with_file: bool = True) -> Settings:
        """A task's stored settings, with whatever these layers set in some sections laid over them."""
        layers = *self._lineage(self._profile), *self._above[0 if with_file else 1 :]
        asked = [{k: v for k, v in layer.items() if k in sections} for layer in layers]
        return checked(_merged(msgspec.to_builtins(stored), _resolved(asked, with_defaults=False)))  # It was resolved.

    def sets(self, key: str) -> bool:
        """Whether the user's file or overrides give this setting, such as budget.max_rounds, even as its default."""
        section, _, name = key.partition(".")
        return any(section in layer and (not name or name in layer[section]) for layer in self._above)

    def prompts(self, settings: Settings) -> dict[str, Prompt]:
        """The templates that these settings can use, by file name. Those in the user's folder win."""
        check_prompted_roles(settings)
        if not settings.models_in_use():
            return {}
        found = bundled()
        if settings.prompts.folder:
            folder = self._folder / Path(settings.prompts.folder).expanduser()
            if not folder.is_dir():
                raise ConfigError(f"The setting prompts.folder names {folder}, which is not a folder.")
            if folder not in self._prompt_folders:
                self._prompt_folders[folder] = {p.stem: _read_prompt(p) for p in sorted(folder.glob("*.yaml"))}
            own = self._prompt_folders[folder]
            # A bundled variant must not win over the user's version of its prompt.
            found = {name: prompt for name, prompt in found.items() if name.partition(".")[0] not in own} | own
        check_prompt_names(settings, found.keys())
        return found

    def _lineage(self, name: str | None) -> list[Tree]:
        chain: dict[str, Tree] = {}
        while name is not None:
            if name in chain:
                raise ConfigError(f"Profiles extend each other in a circle: {' > '.join([*chain, name])}.")
            if name not in self._profiles:
                raise ConfigError(f"Unknown profile {name!r}. Choose from: {', '.join(sorted(self._profiles))}.")
            given = self._profiles[name]
            chain[name] = body = read_mapping(given) if isinstance(given, Path) else dict(given)
            parent = body.pop("extends", None)
            name = None if parent is None else str(parent)
        return list(reversed(chain.values()))


def _published_roles() -> list[EntryPoint]:
    return [found for found in entry_points(group=ROLES_GROUP) if found.name not in BUILT_IN_ROLES]


def _merged(under: Tree, over: Tree) -> Tree:
    both = (key for key, value in over.items() if isinstance(value, dict) and isinstance(under.get(key), dict))
    return under | deepcopy(over) | {key: _merged(under[key], over[key]) for key in both}


def _resolved(layers: list[Tree], *, with_defaults: bool = True) -> Tree:
    """OmegaConf is slow to import, so it is left out where nothing is interpolated."""
    is_interpolated = "${" in repr(layers)
    tree = reduce(_merged, layers, defaults(interpolated=is_interpolated) if with_defaults else {})
    if not is_interpolated:
        return tree
    from omegaconf import OmegaConf
    from omegaconf.errors import OmegaConfBaseException

    try:
        return cast(Tree, OmegaConf.to_container(OmegaConf.create(tree), resolve=True))
    except OmegaConfBaseException as error:
        is_secret = re.fullmatch(r"nats\.(log\.)?(url|password|token)", str(error.full_key))
        why = "${ starts an interpolation. Give a secret in the environment." if is_secret else str(error)
        raise ConfigError(f"Cannot resolve the setting {error.full_key}: {why.splitlines()[0]}") from None


def _mapping(value: object, what: str) -> Tree:
    if value is not None and not isinstance(value, dict):
        raise ConfigError(f"{what} must be a mapping of names to values.")
    return value or {}


def read_mapping(path: Path) -> Tree:
    import yaml  # Slow to import, and many commands read no file.

    try:
        return _mapping(yaml.safe_load(path.read_bytes()), str(path))
    except OSError as error:
        raise ConfigError(f"Cannot read the config file {path}: {error.strerror}.") from error
    except yaml.YAMLError as error:
        # The parser's own message quotes the line, which may hold a password.
        mark = getattr(error, "problem_mark", None)
        raise ConfigError(f"{path} is not valid YAML" + (f" at line {mark.line + 1}." if mark else ".")) from error


def _read_prompt(path: Path) -> Prompt:
    return checked_prompt(read_mapping(path), str(path))


def _parse(override: str) -> Tree:
    """The value stays text here; it gets its type with all the others."""
    key, equals, text = (part.strip() for part in override.partition("="))
    of_model = re.fullmatch(r"(models)\.(\S+)\.(\w+)", key)  # A model's name may have dots of its own.
    if not equals or not (of_model or re.fullmatch(r"[\w-]+(\.[\w-]+)*", key)):
        raise ConfigError("--set takes KEY=VALUE, such as budget.max_rounds=3.")
    tree: Any = None if text == "null" else text
    if text.startswith("[") or re.match(r"providers\.\w+\.body\b", key):  # No type is known for what is in a body.
        import yaml

        with suppress(yaml.YAMLError):
            tree = yaml.safe_load(text)
    for name in reversed(of_model.groups() if of_model else key.split(".")):
        tree = {name: tree}
    return dict(tree)
