"""Compiles the swarm's own patterns and tables once for an installation, as Python does its source.

Those of the language packs took half of a short run. They are kept beside the bytecode, so give this no text of a
user's.
"""

import _sre  # type: ignore[import-not-found]
import atexit
import marshal
import re
from collections.abc import Callable, Hashable
from contextlib import suppress
from functools import cache, partial
from importlib import import_module
from importlib.util import cache_from_source
from pathlib import Path
from re import _compiler, _parser  # type: ignore[attr-defined]
from typing import Any, TypeVar

import xxhash

T = TypeVar("T")
_PATH = Path(cache_from_source(__file__)).with_suffix(f".{_sre.MAGIC}.data")
_MAX_KEPT = 3000  # Past this, most are those of earlier versions.
_new: dict[Hashable, bytes] = {}


@cache
def compiled(source: str, flags: int = 0) -> re.Pattern[str]:
    """As `re.compile`."""
    pattern: re.Pattern[str] = _sre.compile(source, *made_from(f"{int(flags)} {source}", partial(_code, source, flags)))
    return pattern


def read_toml(path: Path) -> dict[str, Any]:
    text = path.read_text(encoding="utf-8")
    return made_from(text, lambda: import_module("tomllib").loads(text))  # type: ignore[no-any-return]


def made_from(text: str, make: Callable[[], T]) -> T:
    """What `make` gives, which must be plain data that follows from this text alone."""
    if (data := _kept().get(key := xxhash.xxh3_128_digest(text.encode(errors="surrogatepass")))) is None:
        data = _new[key] = marshal.dumps(make())  # type: ignore[arg-type]
    made: T = marshal.loads(data)
    return made


@atexit.register
def keep() -> None:
    """Saves those that are new, unless the folder is read-only."""
    if _new:
        _kept.cache_clear()  # Another process may have saved some.
        known = _kept() if len(_kept()) < _MAX_KEPT else {}
        known |= _new
        _new.clear()
        draft = _PATH.with_suffix(f".{xxhash.xxh3_64_hexdigest(data := marshal.dumps(known))}")
        with suppress(OSError):
            draft.parent.mkdir(parents=True, exist_ok=True)
            draft.write_bytes(data)
            draft.replace(_PATH)


@cache
def _kept() -> dict[Hashable, bytes]:
    try:
        return dict(marshal.loads(_PATH.read_bytes()))
    except (OSError, EOFError, ValueError, TypeError):
        return {}


def _code(source: str, flags: int) -> tuple[Any, ...]:
    parsed = _parser.parse(source, int(flags))
    state, code = parsed.state, list(map(int, _compiler._code(parsed, int(flags))))
    names = {index: name for name, index in state.groupdict.items()}
    return int(flags | state.flags), code, state.groups - 1, state.groupdict, tuple(map(names.get, range(state.groups)))
