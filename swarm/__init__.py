"""Audit long reports: facts with exact sources, the numbers that contradict each other, and the gaps.

Only what is exported here is public. It is imported on first use, so that commands and workers start fast.
"""

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

# In a checkout, roles/, bus/, state/ and config/ lie beside this package; in a wheel they lie inside it.
_root = Path(__file__).resolve().parent.parent
if (_root / "pyproject.toml").is_file() and (_root / "roles" / "__init__.py").is_file():
    __path__.append(str(_root))

__all__ = ["Client", "Field", "Result", "SwarmError", "UsageError", "arun", "run"]

if TYPE_CHECKING:
    from swarm.api import arun, run
    from swarm.client import Client
    from swarm.errors import SwarmError, UsageError
    from swarm.state.result import Result
    from swarm.state.task import Field
else:
    _MODULES = {
        "Client": "client",
        "Field": "state.task",
        "Result": "state.result",
        "SwarmError": "errors",
        "UsageError": "errors",
        "arun": "api",
        "run": "api",
    }

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module 'swarm' has no attribute {name!r}")
        if _MODULES[name] in ("api", "client"):
            import_module("swarm.errors").check_platform()
        return getattr(import_module(f"swarm.{_MODULES[name]}"), name)

    def __dir__() -> list[str]:
        return __all__
