"""Conversion factors between units."""

from swarm.state.lang import COMMON, entries

_SIZES: dict[str | None, tuple[str, float]] = {
    unit: (dimension, size)
    for dimension, sizes in entries(COMMON, "numbers")["sizes"].items()
    for unit, size in sizes.items()
}


def conversion(unit: str | None, into: str | None) -> float | None:
    """The factor from one to the other, or None if either has no known size, or they measure different things."""
    first, second = _SIZES.get(unit), _SIZES.get(into)
    return float(f"{first[1] / second[1]:.0e}") if first and second and first[0] == second[0] else None
