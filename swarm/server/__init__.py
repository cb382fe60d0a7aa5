"""Servers that expose factswarm to other programs."""
