"""Loads a benchmark's YAML. Later layers win: the default, the extended file, the file, the command line."""

import difflib
import json
import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal, get_args

import msgspec
from msgspec import Meta
from omegaconf import OmegaConf
from omegaconf.errors import OmegaConfBaseException

from swarm.config import prompts
from swarm.config.loader import read_mapping
from swarm.config.models import Count, ModelName
from swarm.config.validation import Tree, check_keys
from swarm.errors import UsageError

SHIPPED = prompts.BUNDLED.parent / "benchmarks"
JudgeName = Literal["exact", "numeric", "facts", "model"]
JUDGES = get_args(JudgeName)
# With any other value an attempt would give no answer to judge, or could take one from an earlier attempt.
FIXED = {"research.answer": "short", "cache.enabled": "false", "tools.cache_seconds": "0", "memory.namespace": "null"}
_PATHS = ("data", "config", "judge_prompt")
_MAY_BE_BLANK = ("name", "about", "prepare", "settings", "set")
_FOLDER_SETTINGS = ("prompts.folder", "tools.folder")


class Benchmark(msgspec.Struct, frozen=True, kw_only=True):
    """Its paths are absolute."""

    schema: int = 1
    name: str
    about: str = ""
    prepare: str = ""  # How to come by the data.
    data: str
    profile: str | None
    model: ModelName | None = None
    config: str | None = None
    concurrency: Annotated[int, Meta(ge=1, le=256)]
    pass_at_k: Annotated[int, Meta(ge=1, le=100)]
    judge: JudgeName
    judge_model: ModelName | None = None
    judge_prompt: str | None = None
    judge_max_tokens: Annotated[int, Meta(ge=16, le=1_000_000)] = 2000
    tolerance: Annotated[float, Meta(ge=0, lt=1)] = 0.0
    limit: Count | None = None
    by: str | None = None
    settings: dict[str, Any] = {}
    set: tuple[str, ...] = ()  # As for --set.

    def overrides(self) -> list[str]:
        nested = {key: value if isinstance(value, str) else json.dumps(value) for key, value in flat(self.settings)}
        model = [f"model={self.model}"] if self.model else []
        own = [*(f"{key}={value}" for key, value in nested.items()), *self.set, *model]
        for key, _, value in (item.partition("=") for item in own):
            if (fixed := FIXED.get(key.strip())) and value.strip().lower() != fixed:
                raise UsageError(f"An evaluation always runs with {key}={fixed}. Leave that setting out.")
        return [*own, *(f"{key}={value}" for key, value in FIXED.items())]

    def as_yaml(self) -> str:
        """An evaluation uses no fleet, so the one section that can hold a secret is left out."""
        settings = {name: section for name, section in self.settings.items() if name != "nats"}
        sets = tuple(item for item in self.set if not item.lstrip().startswith("nats."))
        return msgspec.yaml.encode(msgspec.structs.replace(self, settings=settings, set=sets)).decode()


def shipped() -> dict[str, Path]:
    return {path.stem: path for path in sorted(SHIPPED.glob("*.yaml"))}


def load(given: str, flags: Mapping[str, object] | None = None, sets: Sequence[str] = ()) -> Benchmark:
    """`given` is a shipped name, a YAML file or a data file. `sets` may have the benchmark's own keys."""
    if given.lower().endswith(".jsonl"):
        layers = [*_lineage(shipped()["default"]), _placed({"name": Path(given).stem, "data": given}, Path())]
    else:
        layers = _lineage(_find(given, Path()))
    pairs = {key.strip(): value.strip() for key, equals, value in (item.partition("=") for item in sets) if equals}
    own: Tree = {key: None if value == "null" else value for key, value in pairs.items() if key in _keys()}
    own |= {key: value for key, value in (flags or {}).items() if value is not None}
    own["set"] = [item for item in sets if "=" not in item or item.partition("=")[0].strip() not in _keys()]
    tree: Tree = {}
    for layer in (*layers, _placed(own, Path())):
        tree = _over(tree, layer, given)
    if not tree["data"]:
        raise UsageError(f"{given} names no data. Set `data` to a JSON Lines file, or give --data.")
    try:
        return msgspec.convert(tree, Benchmark, strict=False)
    except msgspec.ValidationError as error:
        problem, _, key = str(error).rstrip("`").partition(" - at `$.")
        problem = "write PROVIDER:NAME" if "regex" in problem else problem
        problem = f"choose from {', '.join(JUDGES)}" if key == "judge" else problem
        raise UsageError(f"Bad value for {key} of the benchmark {given}: {problem}.") from error


def flat(tree: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in tree.items():
        if isinstance(value, dict):
            yield from flat(value, f"{prefix}{name}.")
        else:
            yield f"{prefix}{name}", value


def guess(word: str, choices: Sequence[str]) -> str:
    close = difflib.get_close_matches(word.lower(), choices, n=1)
    return f"Did you mean {close[0]}?" if close else f"Choose from: {', '.join(choices)}."


def _keys() -> list[str]:
    return [key for key in Benchmark.__struct_fields__ if key not in ("schema", "settings", "set")]


def _find(given: str, folder: Path) -> Path:
    if given in shipped():
        return shipped()[given]
    if os.path.isfile(path := folder / os.path.expanduser(given)):  # noqa: PTH111, PTH113  These never raise.
        return path
    raise UsageError(f"{given} is neither a file nor a shipped benchmark. {guess(given, list(shipped()))}")


def _lineage(path: Path, below: tuple[Path, ...] = ()) -> list[Tree]:
    if path.resolve() in below:
        raise UsageError(f"Benchmarks extend each other in a circle: {' > '.join(p.name for p in (*below, path))}.")
    body = read_mapping(path)
    if body.get("schema", 1) != 1:
        raise UsageError(f"{path} has the schema {body['schema']}, from a newer factswarm. This one reads 1.")
    parent = str(body.pop("extends", None) or "default")
    for key in body:
        if key not in Benchmark.__struct_fields__:
            raise UsageError(f"Unknown key {key} in {path}. {guess(str(key), [*_keys(), 'extends', 'settings'])}")
    body = {key: value for key, value in body.items() if value is not None or key not in _MAY_BE_BLANK}
    if not isinstance(body.get("settings", {}), dict) or not isinstance(body.get("set", []), list):
        raise UsageError(f"In {path}, `settings` must be sections as in a config file, and `set` a list of KEY=VALUE.")
    for key, _ in flat(check_keys(body.get("settings", {}), str(path))):
        if " " in key:
            raise UsageError(f"{key} in {path} has a space in its name. Put it in a file, and name that as `config`.")
    # A shipped benchmark that comes without its data looks for it in the current folder.
    is_bare = path.parent == SHIPPED and not (SHIPPED / str(body.get("data"))).exists()
    layer = _placed({"name": path.stem} | body, Path() if is_bare else path.parent)
    if path == shipped()["default"]:
        return [layer]
    return [*_lineage(_find(parent, path.parent), (*below, path.resolve())), layer]


def _placed(layer: Tree, folder: Path) -> Tree:
    def absolute(path: object) -> str:
        return os.path.abspath(folder / os.path.expanduser(str(path)))  # noqa: PTH100, PTH111

    layer = layer | {key: absolute(layer[key]) for key in _PATHS if isinstance(layer.get(key), str | Path)}
    for key, value in flat(layer.get("settings", {})):
        if key in _FOLDER_SETTINGS and isinstance(value, str) and "${" not in value:
            layer["settings"][key.partition(".")[0]]["folder"] = absolute(value)
    return layer


def _over(tree: Tree, layer: Tree, given: str) -> Tree:
    try:
        settings = OmegaConf.to_container(OmegaConf.merge(tree.get("settings", {}), layer.get("settings", {})))
    except OmegaConfBaseException as error:
        raise UsageError(f"Bad value for the setting {error.full_key} of the benchmark {given}.") from None
    sets = {str(item).partition("=")[0]: item for item in (*tree.get("set", ()), *layer.get("set", ()))}
    other_data = {"about": ""} if layer.get("data") not in (None, tree.get("data")) else {}
    return tree | other_data | layer | {"settings": settings, "set": list(sets.values())}
