"""Mock models for the aligner's step, on loopback. They show its bounds, and say nothing of any real model.

ceiling  knows the published value of each stale figure, and links it to an offered cell that has that value.
random   makes any link of any kind, and explains each warning by any words of it.
liar     links each number to the offered figure that lies nearest to it without being equal.
"""

import html
import os
import random
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from math import log
from pathlib import Path

from command import OPTIONS, Json

sys.path.append(str(Path(__file__).resolve().parents[2]))
from tests.mock_provider import Call, MockProvider

MODES = ("ceiling", "random", "liar")
KINDS = ("same", "same", "difference", "growth", "share", "sum", "ratio")
SCALES = (1, 1e3, 1e-3, 1e4, 1e-4, 1e6, 1e-6, 1e-8, 1e-9)
_DIGITS = re.compile(r"\d[\d,]*(?:\.\d+)?")


@dataclass(frozen=True)
class Stale:
    was: str
    now: str
    text: str  # That it stands in.


KNOWN: list[Stale] = []


@contextmanager
def mock_model(mode: str | None) -> Iterator[None]:
    """Gives it to the aligner of every run within."""
    if not mode:
        yield
        return
    with MockProvider(lambda call: _answer(mode, call)) as provider:
        os.environ.update(provider.env)
        OPTIONS.extra += ["--set", "roles.aligner.model=openai:mock", "--no-cache"]
        yield


def _answer(mode: str, call: Call) -> Json:
    rng = random.Random(call.user)
    if "explanations" in call.schema["properties"]:
        warnings = re.findall(r"^(W\d+):.*\n- (.*)", call.user, re.MULTILINE) * (mode != "ceiling")
        return {"explanations": [{"id": name, "words": " ".join(quote.split()[:3])} for name, quote in warnings]}
    cells = {name: _size(text) for name, text in re.findall(r"\[(C\d+)\][^\[\n]*= ([^\[\n]*)", call.user)}
    links = []
    for before, name in re.findall(r"([^\n\]]*)\[(N\d+)\]", call.user) if cells else ():
        kind, number = "same", (_DIGITS.findall(before) or ["0"])[-1]
        if mode == "random":
            kind = rng.choice(KINDS)
            chosen = rng.choices(list(cells), k=1 + (kind != "same"))
        elif mode == "liar":
            chosen = [min(cells, key=lambda cell: _miss(cells[cell], _size(number)) or 99)]
        else:
            published = [one.was for one in KNOWN if one.now == number and _stands_in(before, one)]
            chosen = [cell for cell, size in cells.items() for was in published if _rounds_to(size, was)][:1]
        links += [{"id": name, "kind": kind, "of": chosen}] * bool(chosen)
    return {"links": links}


def _size(text: str) -> float:
    return float(found[0].replace(",", "")) if (found := _DIGITS.search(text)) else 0


def _miss(size: float, number: float) -> float:
    return min(abs(log(size * scale / number)) for scale in SCALES) if size and number else 99


def _rounds_to(size: float, printed: str) -> bool:
    half = 0.5001 * 10 ** -len(printed.partition(".")[2])
    return any(abs(size * scale - _size(printed)) <= half for scale in SCALES)


def _stands_in(before: str, stale: Stale) -> bool:
    lead, text = (re.sub(r"\W", "", html.unescape(words)) for words in (before.rpartition(stale.now)[0], stale.text))
    return lead[-8:] in text
