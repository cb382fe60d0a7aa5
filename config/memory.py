"""The settings of memory."""

from typing import Annotated

import msgspec
from msgspec import Meta

from swarm.config.models import Word


class Memory(msgspec.Struct, frozen=True, kw_only=True):
    namespace: Word | None = None
    """With none, nothing is remembered or recalled."""
    max_entries: Annotated[int, Meta(ge=1, le=10_000)] = 1000
    """Of those that tasks add. The oldest make room."""
    recalled_passages: Annotated[int, Meta(ge=0, le=100)] = 10
    """The most that one question gets."""
    embedding_model: Annotated[str, Meta(min_length=1)] | None = None
    """A name on Hugging Face, or a folder, for [search by meaning](research.md#memory)."""
    min_similarity: Annotated[float, Meta(ge=0, le=1)] = 0.5
    """The cosine similarity that a match by meaning must exceed."""
