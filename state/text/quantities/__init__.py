"""Read the quantities that a text prints, exactly, in English and Chinese."""

from swarm.state.text.quantities.captions import find_scale, find_unit, scale_of, unit_of
from swarm.state.text.quantities.cells import read_cell
from swarm.state.text.quantities.prose import scan
from swarm.state.text.quantities.quantity import Quantity

__all__ = ["Quantity", "find_scale", "find_unit", "read_cell", "scale_of", "scan", "unit_of"]
