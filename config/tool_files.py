"""Loads the YAML file of each MCP server: how to reach it, and which tools are allowed at what level."""

import difflib
import os
import re
from pathlib import Path
from typing import Annotated, Literal

import msgspec
from msgspec import Meta

from swarm.config.loader import read_mapping
from swarm.config.models import Count
from swarm.config.tools import Timeout
from swarm.config.validation import ConfigError

Level = Literal["read", "write", "privileged"]
Text = str | int | float  # YAML makes a number of a port.
_SERVER_NAME = re.compile(r"(?=.{1,32}\Z)[A-Za-z0-9]+([_-][A-Za-z0-9]+)*")
_VARIABLE = re.compile(r"\$\{([A-Za-z_][A-Za-z0-9_]*)\}")
_WANTED = {
    "url": "write http(s)://HOST/PATH, with no password",
    "permission": "write read, write or privileged",
    "tools": "give a list of names, or NAME: LEVEL with read, write or privileged",
    "args": "give a list of texts, with true and false in quotes",
    "env": "give NAME: TEXT, with true and false in quotes",
    "headers": "give NAME: TEXT",
}


class ToolFile(msgspec.Struct, frozen=True, kw_only=True):
    command: Annotated[str, Meta(min_length=1)] | None = None
    """The program of a stdio server. A bare name is looked for in factswarm's own Python environment, then on
    `PATH`."""
    args: tuple[Text, ...] = ()
    """Its arguments. No shell reads them, and only a leading `~/` is expanded."""
    cwd: str = "."
    """Where it runs. A relative folder starts at this file, and is absolute once it is loaded."""
    env: dict[Annotated[str, Meta(pattern=r"^[A-Za-z_][A-Za-z0-9_]*\Z")], Text] = {}
    """Its variables. It inherits only `HOME`, `LOGNAME`, `PATH`, `SHELL`, `TERM` and `USER`."""
    url: Annotated[str, Meta(pattern=r"^https?://[^\s@/]+(/\S*)?\Z")] | None = None
    """The address of an HTTP server, in place of `command`."""
    headers: dict[Annotated[str, Meta(pattern=r"^[A-Za-z0-9_-]+\Z")], Text] = {}
    """Sent with each request. There is no OAuth flow."""
    tools: tuple[str, ...] | dict[str, Level | None] | None = None
    """Those allowed: a list of names, or `NAME: LEVEL`. By default, all."""
    permission: Level = "write"
    """The [level](research.md#mcp-servers) of an allowed tool that has none of its own."""
    timeout_seconds: Timeout = 15.0
    """For one call. The wait for room and for the server to start has 25 s more."""
    retries: Annotated[int, Meta(ge=0, le=20)] = 2
    """For a read that timed out or lost its server. A write has none."""
    concurrency: Count = 4
    """Calls that one worker has open to this server."""
    max_output_bytes: Annotated[int, Meta(ge=100, le=100_000_000)] = 200_000
    """Longer text is cut, never inside a figure, and marked so. A document may have `limits.max_bytes`."""

    def level(self, tool: str) -> Level | None:
        """None for a tool that is not allowed."""
        if self.tools is not None and tool not in self.tools:
            return None
        return (self.tools[tool] if isinstance(self.tools, dict) else None) or self.permission

    def secrets(self) -> dict[str, str]:
        """The values of the variables that the file names."""
        texts = map(str, (self.url, *self.env.values(), *self.headers.values()))
        return {name: os.environ.get(name, "").strip() for text in texts for name in _VARIABLE.findall(text)}


def filled(text: Text) -> str:
    """With each ${NAME} replaced by the value of that variable."""
    return _VARIABLE.sub(lambda match: os.environ.get(match[1], "").strip(), str(text))


def read_tool_files(folder: str | Path | None) -> dict[str, ToolFile | ConfigError]:
    """By server. A bad file stands as its error, so that the others can be used. Raises ConfigError for the folder."""
    if folder is None:
        return {}
    try:
        paths = sorted(Path(folder).absolute().iterdir())
    except OSError as error:
        raise ConfigError(f"Cannot read tools.folder, {folder}: {error.strerror}.") from error
    found: dict[str, ToolFile | ConfigError] = {}
    for path in (path for path in paths if path.suffix in (".yaml", ".yml") and not path.name.startswith(".")):
        try:
            if path.stem in found:
                raise ConfigError(f"{path} and {path.stem}.yaml name the same server. Remove one.")
            found[path.stem] = _read(path)
        except ConfigError as error:
            found[path.stem] = error
    return found


def _read(path: Path) -> ToolFile:
    if not _SERVER_NAME.fullmatch(path.stem):
        raise ConfigError(
            f"Rename {path}: a server's name has up to 32 letters and digits, with single - or _ between."
        )
    tree, known = read_mapping(path), ToolFile.__struct_fields__
    for key, value in tree.items():
        if key not in known:
            close = difflib.get_close_matches(str(key), known, n=1)
            hint = f"Did you mean {close[0]}?" if close else f"Choose from: {', '.join(known)}."
            raise ConfigError(f"Unknown key {key} in {path}. {hint}")
        if key == "tools" and not value:  # With its lines commented out, it must not come to mean all.
            raise ConfigError(f"The key tools in {path} allows nothing. Name some, or leave the key out to allow all.")
        try:
            msgspec.convert({key: value}, ToolFile)
        except msgspec.ValidationError as error:
            problem = _WANTED.get(key) or str(error).partition(" - at ")[0]
            raise ConfigError(f"Bad value for the key {key} in {path}: {problem}.") from None
    file = msgspec.convert(tree, ToolFile)
    if (file.command is None) == (file.url is None):
        raise ConfigError(f"{path} needs either the key command or the key url.")
    for key in tree.keys() & (("args", "cwd", "env") if file.url else ("headers",)):
        raise ConfigError(f"The key {key} in {path} goes only with {'command' if file.url else 'url'}.")
    for key in ("url", "env", "headers"):
        if "${" in _VARIABLE.sub("", str(tree.get(key))):
            raise ConfigError(f"Bad value for the key {key} in {path}: write a variable as ${{NAME}}.")
    for name in (name for name, value in file.secrets().items() if not value):
        raise ConfigError(f"{path} needs the environment variable {name}, which is not set.")
    return msgspec.structs.replace(file, cwd=str(path.parent / os.path.expanduser(file.cwd)))  # noqa: PTH111
