"""Validates settings and prompts. Each error message names the setting."""

import difflib
import re
from collections import Counter
from collections.abc import Collection, Iterator
from typing import Any

import msgspec
from msgspec import inspect

from swarm.config.models import BUILT_IN_ROLES, RESEARCH_ROLES
from swarm.config.prompts import Prompt
from swarm.config.rules import rule_codes
from swarm.config.settings import Settings

Tree = dict[str, Any]
RESERVED_FIELDS = ("quote", "statement", "subject", "confidence")
_SETTINGS = inspect.type_info(Settings)


class ConfigError(Exception):
    """The configuration is wrong. The message says where."""


def check_keys(layer: Tree, origin: str) -> Tree:
    _check_keys(layer, _SETTINGS, "", origin)
    return layer


def checked(tree: Tree) -> Settings:
    try:
        settings = msgspec.convert(tree, Settings, strict=False)
    except msgspec.ValidationError as error:
        raise ConfigError(_bad_value(tree, _SETTINGS, "") or f"Bad setting: {error}.") from error
    if problem := next(_contradictions(settings), None):
        raise ConfigError(problem)
    return settings


def checked_prompt(tree: Tree, origin: str) -> Prompt:
    from jinja2 import Environment, TemplateSyntaxError

    try:
        prompt = msgspec.convert(tree, Prompt)
        for part in msgspec.structs.astuple(prompt):
            Environment().parse(part)
    except (msgspec.ValidationError, TemplateSyntaxError) as error:
        raise ConfigError(f"{origin} is not a prompt: {str(error).splitlines()[0].rstrip('.')}.") from error
    return prompt


def check_prompted_roles(settings: Settings) -> None:
    """Only for a task: a worker or `swarm ls` may share the config and not be given the model."""
    for name in (step.role for step in settings.steps):
        if settings.roles[name].prompt and not settings.role(name).model:
            raise ConfigError(f"The role {name} has a prompt and no model. Give --model, or set roles.{name}.model.")


def check_prompt_names(settings: Settings, names: Collection[str]) -> None:
    for role_name, role in settings.roles.items():
        for name in (name for pair in role.prompts.items() for name in pair if name not in names):
            known = ", ".join(sorted(name for name in names if "." not in name))
            raise ConfigError(f"roles.{role_name}.prompts names the unknown prompt {name!r}. Choose from: {known}.")


def check_model_names(settings: Settings) -> None:
    """`models` may list more than are in use, for tasks to choose."""
    used = settings.models_in_use()
    bare = {model.lower(): model for model in used if model not in settings.models}
    for model in (model for model in settings.models if model not in used):
        if close := difflib.get_close_matches(model.lower(), bare, n=1, cutoff=0.88):
            meant = bare[close[0]]
            raise ConfigError(
                f"models.{model} is not in use, and {meant} is in use with no settings. Correct the name. "
                f"If they are two models, list {meant} under models too."
            )
        if (provider := model.partition(":")[0]) not in settings.providers:
            raise ConfigError(
                f"models.{model} has the unknown provider {provider!r}. Choose from: {', '.join(settings.providers)}."
            )


def keys(kind: inspect.Type = _SETTINGS, prefix: str = "") -> Iterator[str]:
    """Every setting, with <name> where the user chooses the key."""
    kind = _section(kind) or kind
    if isinstance(kind, inspect.StructType):
        for field in kind.fields:
            yield from keys(field.type, f"{prefix}{field.name}.")
    elif isinstance(kind, inspect.DictType):
        yield from keys(kind.value_type, f"{prefix}<name>.")
    else:
        yield prefix.removesuffix(".")


def _section(kind: inspect.Type) -> inspect.StructType | inspect.DictType | None:
    choices = kind.types if isinstance(kind, inspect.UnionType) else (kind,)
    return next((choice for choice in choices if isinstance(choice, inspect.StructType | inspect.DictType)), None)


def _check_keys(value: object, kind: inspect.Type, key: str, origin: str) -> None:
    section = _section(kind)
    if isinstance(kind, inspect.AnyType) or (value is None and isinstance(kind, inspect.UnionType)):
        return
    if isinstance(kind, inspect.VarTupleType):
        if not isinstance(value, list):
            raise ConfigError(f"The setting {key} in {origin} must be a list.")
        for number, item in enumerate(value):
            _check_keys(item, kind.item_type, f"{key}[{number}]", origin)
    elif section is None:
        if isinstance(value, dict):
            raise ConfigError(f"The setting {key} in {origin} must be a single value.")
    elif not isinstance(value, dict):
        named = f" with {', '.join(f.name for f in section.fields)}" if isinstance(section, inspect.StructType) else ""
        raise ConfigError(f"The setting {key} in {origin} must be a section{named}.")
    else:
        for name, item in value.items():
            path = f"{key}.{name}".removeprefix(".")
            if "." in str(name) and key not in ("models", "dictionary"):
                raise ConfigError(f"Write {path} as nested sections in a file; dots are for --set.")
            if (inner := _inner(section, name)) is None:
                while isinstance(item, dict) and item:  # Its first leaf makes for a better suggestion.
                    name, item = next(iter(item.items()))
                    path += f".{name}"
                raise ConfigError(f"Unknown setting {path} in {origin}. {_suggest(path, section, key)}")
            _check_keys(item, inner, path, origin)


def _inner(section: inspect.StructType | inspect.DictType, name: object) -> inspect.Type | None:
    if isinstance(section, inspect.DictType):
        return section.value_type
    return next((field.type for field in section.fields if field.name == name), None)


def _suggest(path: str, section: inspect.Type, key: str) -> str:
    known = list(keys(section, f"{key}." if key else ""))
    same_name = [other for other in (*known, *keys()) if other.rpartition(".")[2] == path.rpartition(".")[2]]
    close = difflib.get_close_matches(path, same_name or known, n=1, cutoff=0 if same_name else 0.6)
    return f"Did you mean {close[0]}?" if close else "`swarm config` lists them all."


def _bad_value(tree: Tree, section: inspect.Type, prefix: str) -> str | None:
    """msgspec does not say under which key of a mapping it failed, so go down to the struct that fails."""
    for name, value in tree.items():
        assert isinstance(section, inspect.StructType | inspect.DictType)
        pattern = getattr(getattr(section, "key_type", None), "pattern", None)
        if pattern and not re.search(pattern, str(name)):
            rule = "PROVIDER:NAME" if prefix == "models." else "lower-case letters, digits and _"
            return f"Bad name {name!r} under {prefix.removesuffix('.')}: write {rule}."
        inner = _section(_inner(section, name) or inspect.AnyType())
        if inner and isinstance(value, dict) and (found := _bad_value(value, inner, f"{prefix}{name}.")):
            return found
    if not isinstance(section, inspect.StructType):
        return None
    try:
        msgspec.convert(tree, section.cls, strict=False)
    except msgspec.ValidationError as error:
        problem, _, key = str(error).partition(" - at `$.")
        key = key.rstrip("`")
        if "regex" in problem:
            problem = _WANTED.get(key.rpartition(".")[2], problem)
        elif isinstance(kind := _inner(section, key), inspect.LiteralType):
            problem = f"choose from {', '.join(map(str, kind.values))}"
        return f"Bad value for the setting {prefix}{key}: {problem}."
    return None


_WANTED = {
    "model": "write PROVIDER:NAME, such as openai:NAME or anthropic:NAME",
    **dict.fromkeys(("fallback", "hints_model", "answer_model"), "write PROVIDER:NAME"),
    "base_url": "write http(s)://HOST/PATH, with no password or query",
    "key_env": "give the name of the environment variable that holds the key, in capitals",
    "approvers[...]": "give the public key that `swarm approve --new-key` prints",
    "entry": "write module:function",
}


def _contradictions(settings: Settings) -> Iterator[str]:
    for name, role in settings.roles.items():
        if name in BUILT_IN_ROLES and (role.prompt or role.fields or role.entry):
            yield f"roles.{name} is built in, so it takes no prompt, fields or entry. Use roles.{name}.prompts."
        if name not in BUILT_IN_ROLES and (role.prompt is None) == (role.entry is None):
            close = difflib.get_close_matches(name, BUILT_IN_ROLES, n=1)
            hint = f" Did you mean roles.{close[0]}?" if close else ""
            yield f"roles.{name} is not built in, so it needs either a prompt or an entry.{hint}"
        for field in role.fields.keys() & RESERVED_FIELDS:
            yield f"roles.{name}.fields cannot have {field}, which every proposal has already."
    for code in (code for code in settings.rules.ignore if code not in rule_codes()):
        yield f"rules.ignore has the unknown rule {code!r}. Choose from: {', '.join(rule_codes())}."
    stepped = [step.role for step in settings.steps]
    known = [role for role in settings.roles if role not in ("reader", *RESEARCH_ROLES)]
    for name, count in Counter(stepped).items():
        if name not in known:
            yield f"steps has the role {name!r}. Choose from: {', '.join(known)}."
        if count > 1:
            yield f"steps has the role {name} more than once."
    if "summarizer" in stepped[:-1]:
        yield "The summarizer must be the last of the steps."
    for model, roles in settings.models_in_use().items():
        if (provider := model.partition(":")[0]) not in settings.providers:
            yield f"{model} has the unknown provider {provider!r}. Choose from: {', '.join(settings.providers)}."
        options = settings.options(model)
        limits = [settings.budget.max_cost, settings.fleet.daily_cost]
        limits += (settings.role(name).budget.max_cost for name in roles)
        if None in (options.input_price, options.output_price) and any(limit is not None for limit in limits):
            yield f"A limit on cost needs prices. Set models.{model}.input_price and models.{model}.output_price."
