"""The quantity parser."""

from swarm.state.text.quantities.captions import find_scale, find_unit, is_only_a_unit, scale_of, unit_of
from swarm.state.text.quantities.cells import is_nil_mark, read_cell, read_figures
from swarm.state.text.quantities.prose import scan, unread_in
from swarm.state.text.quantities.quantity import Quantity
from swarm.state.text.quantities.vocabulary import RATIO_UNITS

__all__ = [
    "RATIO_UNITS",
    "Quantity",
    "find_scale",
    "find_unit",
    "is_nil_mark",
    "is_only_a_unit",
    "read_cell",
    "read_figures",
    "scale_of",
    "scan",
    "unit_of",
    "unread_in",
]
