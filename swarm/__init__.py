"""Audit long reports: facts with exact sources, the numbers that contradict each other, and the gaps."""

from pathlib import Path

# In a checkout, roles/, bus/, state/ and config/ lie beside this package; in a wheel they lie inside it.
_root = Path(__file__).resolve().parent.parent
if (_root / "pyproject.toml").is_file() and (_root / "roles" / "__init__.py").is_file():
    __path__.append(str(_root))
