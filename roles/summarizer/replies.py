"""The reply schemas of the summarizer's model. Fields are in the order in which it should decide them."""

from functools import cache
from typing import Annotated, Any

import msgspec

MAX_SECTIONS = 5
MAX_FACTS, MAX_SENTENCES = 10, 6  # In a section.
FACT_IDS = Annotated[list[Annotated[str, msgspec.Meta(pattern=r"^F[0-9]{1,4}$")]], msgspec.Meta(max_length=MAX_FACTS)]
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


@cache
def bounded(reply: type[msgspec.Struct]) -> type[msgspec.Struct]:
    """The same shape, in which an id looks like one and no list can run on for ever. It is the same for every call."""
    many: Any = list
    annotated: Any = Annotated
    [items] = msgspec.structs.fields(reply)
    kinds = {"facts": FACT_IDS, "id": Annotated[str, msgspec.Meta(pattern=r"^T[0-9]{1,2}$")], "formula": _FORMULA}
    fields = [(field.name, kinds.get(field.name, str)) for field in msgspec.structs.fields(items.type.__args__[0])]
    most = {Outline: MAX_SECTIONS, Draft: MAX_SENTENCES}.get(reply, MAX_SECTIONS * MAX_FACTS)
    listed = annotated[many[msgspec.defstruct("Item", fields)], msgspec.Meta(max_length=most)]
    return msgspec.defstruct(reply.__name__, [(items.name, listed)])
