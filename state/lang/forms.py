"""Traditional and simplified Chinese characters, from OpenCC's table. The packs are written in simplified ones."""

import re
from functools import cache

from swarm.state.precompiled import compiled, made_from

HAN = "\u3400-\u9fff"
_HAS_HAN = compiled(f"[{HAN}]")
_CLASS_OR_CHARACTER = compiled(rf"\\.|\[\^?\]?(?:\\.|[^\]\\])*\]|[{HAN}]")


def has_han(text: str) -> bool:
    return not text.isascii() and _HAS_HAN.search(text) is not None


@cache
def simplified() -> dict[int, str]:
    """A table for `str.translate`, which keeps the length of a text."""
    return made_from("the table from Traditional to simplified characters", _simplified)


def _simplified() -> dict[int, str]:
    import opencc

    characters = list(map(chr, range(0x4E00, 0xA000)))
    # With spaces between them, so that each is converted alone and not as part of a phrase.
    converted = opencc.OpenCC("t2s").convert(" ".join(characters)).split(" ")
    return {ord(old): new for old, new in zip(characters, converted, strict=True) if old != new and has_han(new)}


def printed_forms(text: str) -> dict[int, str]:
    """A table for `str.translate` that gives words cut from this text, once folded, their Traditional forms back."""
    table = simplified() if has_han(text) else {}
    return {ord(table[ord(character)]): character for character in text if ord(character) in table} if table else {}


@cache
def _variants() -> dict[str, str]:
    variants: dict[str, str] = {}
    for code, simple in simplified().items():
        variants[simple] = variants.get(simple, "") + chr(code)
    return variants


def with_traditional(pattern: str) -> str:
    """The regular expression, made to match each of its Chinese characters in its Traditional forms too."""

    def widened(found: re.Match[str]) -> str:
        more = "".join(_variants().get(character, "") for character in found[0])
        if not more:
            return found[0]
        return f"[{found[0]}{more}]" if len(found[0]) == 1 else f"{found[0][:-1]}{more}]"

    if not has_han(pattern):
        return pattern
    return made_from(f"Traditional {pattern}", lambda: _CLASS_OR_CHARACTER.sub(widened, pattern))
