"""Which of the two languages a text is in."""

import re

from swarm.state.text.folding import HAN, has_han

_SAMPLE = 200_000
_HAN, _WORDS = re.compile(f"[{HAN}]"), re.compile("[A-Za-z]{2,}")


def is_chinese(text: str) -> bool:
    """A Chinese word has about two characters."""
    return has_han(text) and len(_HAN.findall(text, 0, _SAMPLE)) > 2 * len(_WORDS.findall(text, 0, _SAMPLE))
