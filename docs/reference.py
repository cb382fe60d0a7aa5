"""Write commands.md, settings.md and rules/ from the code. `make docs` runs it, and a test fails if they are stale."""

import ast
import functools
import importlib
import inspect
import itertools
import re
import textwrap
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from msgspec import inspect as kinds
from msgspec import to_builtins
from typer.main import get_command

from swarm.cli import application
from swarm.config import models
from swarm.config.settings import Settings
from swarm.config.tool_files import ToolFile
from swarm.roles.rules import rules
from swarm.roles.rules.rule import Rule

FOLDER = Path(__file__).parent
NOTICE = "<!-- `make docs` writes this page from {}. Edit the code, not the page. -->"
COLUMNS = ("Key", "Type", "Default", "Meaning")
FORMS = {
    "word": (models.Word, "a small letter, and up to 39 more, digits or `_`"),
    "model": (models.ModelName, "`PROVIDER:NAME`, such as `openai:NAME`"),
    "model or `none`": (models.ModelOrNone, ""),
    "base URL": (models.BaseUrl, "`http(s)://HOST/PATH`, with no password or query"),
    "variable": (models.Variable, "the name of an environment variable, in capitals"),
}
PATTERNS = {kinds.type_info(alias).pattern: name for name, (alias, _) in FORMS.items()}
Row = tuple[str, ...]


def pages() -> dict[str, str]:
    written = {"commands.md": _commands(), "settings.md": _settings(), "rules/README.md": _rules()}
    written |= {f"rules/{code}.md": _rule(code, rule) for code, rule in rules().items()}
    return {name: "\n\n".join(parts) + "\n" for name, parts in written.items()}


def _rules() -> Iterator[str]:
    yield NOTICE.format("roles/rules/")
    yield "# Rules"
    yield _wrap(
        "A finding's `rule` is one of these codes. [Checks](../checks.md) says how a check that fails is weighed, and "
        "how to switch a rule off."
    )
    yield _table(("Code", "Holds that"), ((f"[`{code}`]({code}.md)", _about(code)[0]) for code in rules()))


def _rule(code: str, rule: Rule) -> Iterator[str]:
    yield NOTICE.format(f"roles/rules/{code.replace('-', '_')}.py")
    yield f"# {code}"
    yield from map(_wrap, _about(code))
    for number, example in enumerate(rule.examples, 1):
        yield f"## Example {number}" if len(rule.examples) > 1 else "## Example"
        shown = example.text.strip().format(f"**{example.wrong}**").replace("$", r"\$")
        yield textwrap.indent(shown, "> ", lambda _: True).replace("> \n", ">\n")
        yield f"This fails. With `{example.right}` in place of `{example.wrong}`, there is no finding."
    yield "[All rules](README.md)"


def _about(code: str) -> list[str]:
    module = importlib.import_module(f"swarm.roles.rules.{code.replace('-', '_')}")
    return [" ".join(paragraph.split()) for paragraph in module.__doc__.split("\n\n")]


def _commands() -> Iterator[str]:
    commands = dict(_walk(get_command(application()), "swarm"))
    yield NOTICE.format("swarm/cli/")
    yield "# Commands"
    yield _wrap(
        "`swarm COMMAND --help` prints the same. [Usage](usage.md) has the output files and exit codes, and "
        "[Settings](settings.md) the keys that `--set` takes."
    )
    rows = ((f"[`{name}`](#{name.replace(' ', '-')})", _help(command)[0]) for name, command in commands.items())
    yield _table(("Command", "Does"), rows)
    for name, command in commands.items():
        parameters = [parameter for parameter in command.params if not parameter.hidden]
        needed = [
            _spelling(item, command) for item in parameters if item.required or item.param_type_name == "argument"
        ]
        yield f"## {name}"
        yield f"`{' '.join([name, *needed, '[OPTIONS]'])}`"
        yield from map(_wrap, _help(command))
        yield _table(("Argument or option", "Default", "Meaning"), _parameters(parameters, command))


def _walk(command: Any, name: str) -> Iterator[tuple[str, Any]]:
    if not hasattr(command, "commands") or command.params:
        yield name, command
    for word, inner in getattr(command, "commands", {}).items():
        if not inner.hidden:
            yield from _walk(inner, f"{name} {word}")


def _help(command: Any) -> list[str]:
    return [" ".join(paragraph.split()) for paragraph in command.help.split("\n\n")]


def _spelling(parameter: Any, command: Any) -> str:
    if parameter.param_type_name == "argument":
        name = str(parameter.metavar or parameter.name.upper())
        return (name if parameter.required else f"[{name}]") + "..." * (parameter.nargs == -1)
    return str(parameter.get_help_record(command.context_class(command))[0])


def _parameters(parameters: list[Any], command: Any) -> Iterator[Row]:
    for parameter in parameters:
        text, _, default = (parameter.help or "").partition("[default: ")
        if not default and parameter.default is not None and parameter.default is not False:
            default = str(parameter.default)
        bounds = _bounds(getattr(parameter.type, "min", None), None, getattr(parameter.type, "max", None))
        notes = [text.strip(), bounds.capitalize(), "May be repeated" * parameter.multiple]
        meaning = " ".join(note if note[-1] in '."' else f"{note}." for note in notes if note)
        if meaning or parameter.param_type_name == "option":
            yield f"`{_spelling(parameter, command)}`", default.removesuffix("]"), meaning


def _settings() -> Iterator[str]:
    yield NOTICE.format("config/")
    yield "# Settings"
    yield _wrap(
        "[Usage](usage.md#settings) says where to set these, and `swarm config` prints those in force. `<name>` is "
        "yours to choose. Where no default is shown, a setting is unset or empty. `$NAME` is an environment "
        "variable."
    )
    yield "\n".join(f"- A **{name}** is {meaning}." for name, (_, meaning) in FORMS.items() if meaning)
    tree = to_builtins(Settings())  # Not the loader's, which hold the logins in the environment.
    for field in kinds.type_info(Settings).fields:
        meaning, is_single = _descriptions(Settings)[field.name], isinstance(field.type, kinds.UnionType)
        yield f"## {field.name}"
        if not is_single:
            yield _wrap(meaning)
        yield _table(COLUMNS, _rows(field.name, field.type, tree[field.name], {}, meaning * is_single))
    yield "## A tool file"
    yield "One YAML file in `tools.folder` describes [an MCP server](research.md#mcp-servers)."
    fields, meanings = kinds.type_info(ToolFile).fields, _descriptions(ToolFile)
    yield _table(COLUMNS, ((f"`{f.name}`", _type(f.type), _value(f.default), meanings[f.name]) for f in fields))


def _rows(key: str, kind: kinds.Type, default: Any, built_in: dict[str, Any], meaning: str) -> Iterator[Row]:
    """`built_in` has this key's value in each entry that is there from the start, such as each built-in role."""
    inner, path = _choices(kind)[0], key
    if isinstance(inner, kinds.DictType):
        inner, path, built_in, default = inner.value_type, f"{key}.<name>", default, None
    elif isinstance(inner, kinds.VarTupleType):
        inner, path = inner.item_type, f"{key}[]"
    if not isinstance(inner, kinds.StructType):
        shown = (key, kind) if path.endswith("[]") or path == key else (path, inner)
        yield f"`{shown[0]}`", _type(shown[1]), _default(default, built_in), meaning
        return
    if meaning:
        yield f"`{path}`", "section", "", meaning
    for field in inner.fields:
        own = field.default_factory() if callable(field.default_factory) else field.default
        own = default[field.name] if isinstance(default, dict) else own
        entries = {name: entry[field.name] for name, entry in built_in.items()}
        yield from _rows(f"{path}.{field.name}", field.type, own, entries, _descriptions(inner.cls).get(field.name, ""))


@functools.cache
def _descriptions(struct: type) -> dict[str, str]:
    """The string under each field. Only the source has those, so they cost nothing at run time."""
    found = {}
    for owner in (owner for owner in struct.__mro__ if owner.__module__.startswith("swarm.")):
        for field, after in itertools.pairwise(ast.parse(inspect.getsource(owner)).body[0].body):
            if isinstance(field, ast.AnnAssign) and isinstance(after, ast.Expr):
                found[field.target.id] = " ".join(ast.literal_eval(after.value).split())
    return found


def _choices(kind: kinds.Type) -> list[kinds.Type]:
    choices = kind.types if isinstance(kind, kinds.UnionType) else [kind]
    return [choice for choice in choices if not isinstance(choice, kinds.NoneType)]


def _type(kind: kinds.Type) -> str:
    match kind:
        case kinds.UnionType() if any(isinstance(choice, kinds.StrType) for choice in kind.types):
            return _type(_choices(kind)[0])  # A number in place of text is taken as text.
        case kinds.UnionType():
            return ", or ".join(map(_type, _choices(kind)))
        case kinds.LiteralType():
            *others, last = (f"`{value}`" for value in kind.values)
            return f"{', '.join(others)} or {last}"
        case kinds.IntType() | kinds.FloatType():
            name = "integer" if isinstance(kind, kinds.IntType) else "number"
            return ", ".join(filter(None, (name, _bounds(kind.ge, kind.gt, kind.le))))
        case kinds.StrType(pattern=str(pattern)):
            return PATTERNS.get(pattern) or "text like `{}`".format(pattern.removeprefix("^").removesuffix(r"\Z"))
        case kinds.StrType():
            return "text"
        case kinds.AnyType():
            return "any value"
        case kinds.BoolType():
            return "`true` or `false`"
        case kinds.VarTupleType():
            return f"list of {_type(kind.item_type)}"
        case kinds.DictType():
            return f"names with {_type(kind.value_type)}"
    raise TypeError(f"The reference has no words for {kind}.")


def _bounds(low: float | None, above: float | None, high: float | None) -> str:
    if low is not None and high is not None:
        return f"{_value(low)} to {_value(high)}"
    ends = {"at least": low, "over": above, "up to": high}
    return " and ".join(f"{words} {_value(end)}" for words, end in ends.items() if end is not None)


def _default(default: Any, built_in: dict[str, Any]) -> str:
    others = [f"{name}: {_value(value)}" for name, value in built_in.items() if _value(value) != _value(default)]
    return "<br>".join(filter(None, [_value(default), *others]))


def _value(value: Any) -> str:
    if isinstance(value, bool):
        return f"`{str(value).lower()}`"
    if isinstance(value, int | float):
        return f"{value:,}".removesuffix(".0")
    if not value or value is kinds.NODEFAULT:
        return ""
    return "`{}`".format(re.sub(r"\{oc\.env:(\w+),null\}", r"\1", value))


def _table(header: Row, rows: Iterable[Row]) -> str:
    lines = ["| " + " | ".join(cell.replace("|", r"\|") for cell in row) + " |" for row in (header, *rows)]
    return "\n".join([lines[0], "|---" * len(header) + "|", *lines[1:]])


def _wrap(text: str) -> str:
    return textwrap.fill(text, 120, break_on_hyphens=False, break_long_words=False)


if __name__ == "__main__":
    for page, content in pages().items():
        (FOLDER / page).write_text(content, encoding="utf-8")
