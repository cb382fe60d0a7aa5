"""Detects hidden text.

Geometry names the suspects: text that is clipped, lies under a later shape, has the colour of its ground, or belongs
to a layer. Since bounds say little about a shape, pdfium then paints the place with and without each suspect, and a
character is hidden if that changes nothing. Text that only repeats a picture is kept: it is the work of OCR.
"""

from collections import defaultdict
from itertools import groupby
from typing import Any

from msgspec import Struct

from swarm.roles.reader.pdf import raw_calls
from swarm.roles.reader.pdf.objects import (
    Painted,
    address,
    area,
    overlap,
    switched,
)
from swarm.roles.reader.pdf.scene import MAX_TRIALS, Scene, difference, is_unpainted, part_of


class Unseen(Struct):
    hidden: list[int] = []  # Indexes of characters.
    has_ocr_layer: bool = False


def unseen(page: Any, text_page: Any, codes: list[int], objects: list[Painted]) -> Unseen:
    """`codes` has the code point of each character."""
    scene = Scene(page, objects)
    suspects = list(scene.suspects())
    if not suspects:
        return Unseen()
    characters: defaultdict[int, list[int]] = defaultdict(list)
    for index in range(len(codes)):
        characters[address(raw_calls.char_object(text_page.raw, index))].append(index)
    own = {text: [index for handle in text.handles for index in characters[address(handle)]] for text in suspects}
    own = {text: indexes for text, indexes in own.items() if indexes}
    pictured = {text for text in own if scene.is_pictured(text)}
    is_scan = 2 * sum(len(own[text]) for text in pictured) > len(codes) - len(characters[0])
    # The type of a page with a picture for its ground is there to be seen, and that of a scan is not.
    sample = next((text for text in own if text in pictured), None)
    found = Unseen(has_ocr_layer=bool(is_scan and sample and not scene.shows(sample)))
    tried = dropped = 0
    with switched(own, on=False):
        for text, indexes in own.items():
            if found.has_ocr_layer and text in pictured:
                continue
            if tried == MAX_TRIALS or not area(overlap(text.bounds, scene.bounds)):
                found.hidden += indexes if tried < MAX_TRIALS or 2 * dropped > tried else []
                continue
            if is_unpainted(text) and scene.is_lettered(text):
                found.has_ocr_layer |= text in pictured and any(0x30 <= codes[index] <= 0x39 for index in indexes)
                continue
            hidden = _hidden(scene, text, indexes, text_page, codes)
            found.hidden += hidden
            tried, dropped = tried + 1, dropped + bool(hidden)
    return found


def _hidden(scene: Scene, text: Painted, indexes: list[int], text_page: Any, codes: list[int]) -> list[int]:
    without = scene.picture(text.bounds)
    with switched([text], on=True):
        change = difference(without, scene.picture(text.bounds))
    if not change.getbbox():
        # A font that this machine lacks paints nothing either, and its text has no height.
        return indexes if area(text.bounds) or is_unpainted(text) else []
    hidden: list[int] = []
    for is_blank, run in groupby(indexes, key=lambda index: codes[index] == 0x20):
        boxes = {} if is_blank else {index: text_page.get_charbox(index) for index in run}
        lost = {index for index, box in boxes.items() if area(box) and not part_of(change, text.bounds, box).getbbox()}
        digits = {index for index in boxes if 0x30 <= codes[index] <= 0x39}
        # Part of a number would be another number, unless the rest was printed anew.
        if len(lost) == len(boxes) or (digits and digits <= lost):
            hidden += lost
        else:
            hidden += [index for index in lost if scene.is_overprinted(text, boxes[index])]
    return hidden
