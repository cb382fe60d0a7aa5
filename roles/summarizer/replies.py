"""The reply schemas of the summarizer's model. Fields are in the order in which it should decide them."""

from functools import lru_cache
from typing import Annotated, Any, Literal

import msgspec

MAX_FACTS = 10  # In a section.
_FORMULA = Annotated[str, msgspec.Meta(pattern=r"^[F0-9()+*/; -]{0,48}$")]


class Topic(msgspec.Struct, frozen=True):
    heading: str = ""
    facts: tuple[str, ...] = ()


class Outline(msgspec.Struct, frozen=True):
    sections: tuple[Topic, ...]


class Sentence(msgspec.Struct, frozen=True):
    facts: tuple[str, ...] = ()
    text: str = ""
    formula: str = ""  # One for each derived figure, parted by semicolons.


class Draft(msgspec.Struct, frozen=True):
    sentences: tuple[Sentence, ...]


class Edit(msgspec.Struct, frozen=True):
    id: str = ""
    text: str = ""


class Edits(msgspec.Struct, frozen=True):
    sentences: tuple[Edit, ...]


class Correction(msgspec.Struct, frozen=True):
    id: str = ""
    facts: tuple[str, ...] = ()
    text: str = ""
    formula: str = ""


class Corrections(msgspec.Struct, frozen=True):
    sentences: tuple[Correction, ...]


@lru_cache(maxsize=32)
def narrowed(
    reply: type[msgspec.Struct], facts: tuple[str, ...], ids: tuple[str, ...], most: int
) -> type[msgspec.Struct]:
    """The same shape, in which an id can only be one of those given, and no list can run on for ever."""
    literal: Any = Literal
    many: Any = list
    [items] = msgspec.structs.fields(reply)
    bounded: Any = Annotated
    given = facts or ("",)
    kinds = {
        "facts": bounded[many[literal[given]], msgspec.Meta(max_length=min(len(given), MAX_FACTS))],
        "id": literal[ids or ("",)],
        "formula": _FORMULA,
    }
    fields = [(field.name, kinds.get(field.name, str)) for field in msgspec.structs.fields(items.type.__args__[0])]
    return msgspec.defstruct(
        reply.__name__, [(items.name, bounded[many[msgspec.defstruct("Item", fields)], msgspec.Meta(max_length=most)])]
    )
