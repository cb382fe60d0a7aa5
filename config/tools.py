"""The settings of tools. They belong to the worker that runs them."""

import msgspec


class Tools(msgspec.Struct, frozen=True, kw_only=True):
    folder: str | None = None  # Of tool files. It is absolute once it is loaded.
