"""What a model returns when it writes the summary. Fields are in the order in which it should decide them."""

from collections.abc import Iterable
from typing import Any, Literal

import msgspec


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


def narrowed(reply: type[msgspec.Struct], facts: Iterable[str], ids: Iterable[str] = ()) -> type[msgspec.Struct]:
    """The same shape, in which an id can only be one of those given."""
    literal: Any = Literal
    many: Any = list
    [items] = msgspec.structs.fields(reply)
    kinds = {"facts": many[literal[tuple(facts) or ("",)]], "id": literal[tuple(ids) or ("",)]}
    fields = [(field.name, kinds.get(field.name, str)) for field in msgspec.structs.fields(items.type.__args__[0])]
    return msgspec.defstruct(reply.__name__, [(items.name, many[msgspec.defstruct("Item", fields)])])
