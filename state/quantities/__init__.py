"""Read the quantities that a text prints, exactly, in English and Chinese."""

from swarm.state.quantities.captions import find_scale, find_unit, scale_of, unit_of
from swarm.state.quantities.cells import read_cell
from swarm.state.quantities.prose import scan
from swarm.state.quantities.quantity import Quantity

__all__ = ["Quantity", "find_scale", "find_unit", "read_cell", "scale_of", "scan", "unit_of"]
