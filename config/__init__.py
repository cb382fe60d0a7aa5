"""Typed settings, their layered loader and the bundled profiles."""
