#!/usr/bin/env python3
"""Edit documents that have planted mistakes, and count the mistakes whose finding keeps its id.

A mistake counts where both drafts give a finding that cites the mistyped number.
"""

from __future__ import annotations

import argparse
import asyncio
import json
import os
import random
import re
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path

import pypdfium2
from plant import NUMBER, YEAR, mistype

import swarm

BREAK = '<hr style="page-break-after:always"/>'
FILLER = "The directors thank all who helped to prepare this report."
SCALES = {1: "", 10**3: " thousand", 10**6: " million", 10**9: " billion"}
MUST_CHANGE = "the wrong number changed"


@dataclass
class Draft:
    """A text as its pages, if it is HTML, or else as its paragraphs."""

    blocks: list[str]
    is_html: bool

    @classmethod
    def of(cls, text: str, *, is_html: bool) -> Draft:
        body = re.search("<body>(.*)</body>", text, re.S)[1] if is_html else text.strip()
        return cls(body.split(BREAK if is_html else "\n\n"), is_html)

    def paragraph(self, text: str) -> str:
        return f"<p>{text}</p>" if self.is_html else text

    def save(self, blocks: list[str] | None = None, name: str = "draft") -> Path:
        path = Path(tempfile.mkdtemp(dir=os.environ["SWARM_HOME"]), name + (".html" if self.is_html else ".md"))
        blocks = blocks or self.blocks
        text = f"<html><body>{BREAK.join(blocks)}</body></html>" if self.is_html else "\n\n".join(blocks)
        path.write_text(text, encoding="utf-8")
        return path


def citing(result: swarm.Result, number: str) -> list:
    return [f for f in result.findings if any(number in NUMBER.findall(e.text) for e in f.evidence)]


def retyped(blocks: list[str], numbers: dict[str, str]) -> list[str]:
    return [NUMBER.sub(lambda found: numbers.get(found[0], found[0]), block) for block in blocks]


def mentions(result: swarm.Result, wrong: list[str], *, of_wrong: bool) -> Iterator[str]:
    """For each mistake a sentence that repeats its wrong number, or another of its numbers."""
    facts = {e.place: fact for fact in result.facts for e in fact.evidence}
    for number in wrong:
        for evidence in (e for finding in citing(result, number)[:1] for e in finding.evidence):
            fact, digits = facts[evidence.place], "".join(NUMBER.findall(evidence.text)[:1])
            meaning = fact.meaning
            if (
                (digits == number) == of_wrong
                and fact.value
                and meaning.path
                and meaning.stated_period
                and fact.unit != "%"
            ):
                scale = SCALES.get(abs(fact.value) / Decimal(digits.replace(",", "")), "")
                amount = f"{'$' * (fact.unit == 'USD')}{digits}{scale}"
                yield f"{meaning.worded(meaning.path[-1:])} was {amount} in {meaning.period.year}."
                break


def edits(draft: Draft, result: swarm.Result, wrong: list[str], rng: random.Random) -> Iterator[tuple]:
    """Each as its name, its files, and the wrong numbers to follow, before and after."""
    blocks, same, text = draft.blocks, {number: number for number in wrong}, " ".join(draft.blocks)
    filler = draft.paragraph(FILLER)
    yield "file renamed", [draft.save(name="final")], same
    yield "pages or paragraphs inserted", [draft.save([blocks[0], filler, filler, *blocks[1:], filler])], same
    # A Markdown table takes its scale from the paragraphs before it, so only the first of those moves.
    cut = len(blocks) // 2 if draft.is_html else 1
    moved = [blocks[0], *blocks[cut:], *blocks[1:cut]] if draft.is_html else [*blocks[cut:], *blocks[:cut]]
    yield "sections moved", [draft.save(moved)], same
    for name, of_wrong in (("the wrong number mentioned again", True), ("a right number mentioned again", False)):
        if added := [draft.paragraph(said) for said in mentions(result, wrong, of_wrong=of_wrong)]:
            yield name, [draft.save([*blocks, *added])], same
    for number in wrong if draft.is_html else []:
        cited = [e for finding in citing(result, number) for e in finding.evidence]
        for page in sorted({e.page for e in cited}):
            here, rest = ({NUMBER.search(e.text + "0")[0] for e in cited if (e.page == page) == on} for on in (1, 0))
            if here <= rest:
                yield (
                    "a page with a mention removed",
                    [draft.save(blocks[: page - 1] + blocks[page:])],
                    {number: number},
                )
                break
    stated = [(n, e.status) for fact in result.facts for e in fact.evidence for n in NUMBER.findall(e.text)]
    for name, spared in (("unchecked numbers changed", "agreed"), ("new mistakes made", "unchecked")):
        kept = {number for number, status in stated if status in (spared, "disputed")}
        others = sorted({n for n, _ in stated if n not in kept and len(n) > 2 and not YEAR.fullmatch(n)})
        chosen = rng.sample(others, min(len(others), 10 if draft.is_html else 1))
        if changed := {number: now for number in chosen if (now := mistype(number, 2, text, rng))}:
            yield name, [draft.save(retyped(blocks, changed))], same
    again = {number: now for number in wrong if (now := mistype(number, 9, text, rng))}
    yield MUST_CHANGE, [draft.save(retyped(blocks, again))], again


def with_blank_pages(path: Path) -> Path:
    document, copy = pypdfium2.PdfDocument(path), Path(os.environ["SWARM_HOME"], f"{path.parent.name}.pdf")
    for index in range(len(document) - 1, 0, -20):
        document.new_page(612, 792, index)
    document.save(copy)
    return copy


async def main(data: Path, *, misses: bool) -> None:
    counts: defaultdict[tuple[str, str], Counter[str]] = defaultdict(Counter)

    async def audit(*files: Path) -> swarm.Result:
        return await client.wait(await client.submit(files))

    def compare(key: tuple[str, str], before: swarm.Result, after: swarm.Result, wrong: dict[str, str]) -> None:
        for was, now in wrong.items():
            if (old := citing(before, was)) and (new := citing(after, now)):
                kept = not {f.id for f in old}.isdisjoint(f.id for f in new)
                counts[key].update(mistakes=1, kept=kept)
                if misses and kept == (key[1] == MUST_CHANGE):
                    print(*key, was, *(f"\n  {f.id} {f.message} {f.also}" for f in (*old, *new)))

    async def edit(name: str, draft: Draft, wrong: list[str]) -> swarm.Result:
        before = await audit(draft.save())
        for kind, files, followed in edits(draft, before, wrong, random.Random(wrong[0])):
            compare((name, kind), before, await audit(*files), followed)
        return before

    async with swarm.Client(local=True) as client:
        folders, all_wrong = sorted((data / "filings").iterdir()), {}
        for folder in folders:
            wrong = {e["now"]: e["now"] for e in json.loads((folder / "gold.json").read_text())["planted"]}
            page = (folder / "planted.html").read_text(encoding="utf-8")
            html, pdf = (
                await edit("filings", Draft.of(page, is_html=True), [*wrong]),
                await audit(folder / "planted.pdf"),
            )
            compare(("filings", "HTML printed to PDF"), html, pdf, wrong)
            compare(
                ("filings", "pages inserted in the PDF"),
                pdf,
                await audit(with_blank_pages(folder / "planted.pdf")),
                wrong,
            )
            all_wrong |= wrong
        both = [folder / "planted.html" for folder in folders]
        compare(("filings", "sources swapped"), await audit(*both), await audit(*reversed(both)), all_wrong)
        for line in (data / "tables.jsonl").read_text(encoding="utf-8").split("\n"):
            if line and (row := json.loads(line))["planted"]:
                await edit("tables", Draft.of(row["text"], is_html=False), [row["planted"]["now"]])
    for (name, kind), count in counts.items():
        print(f"{name:8} {kind:34} {count['kept']} of {count['mistakes']} keep their id")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder with the sets of docs/accuracy.md")
    parser.add_argument("--misses", action="store_true", help="print every case that went wrong")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as os.environ["SWARM_HOME"]:
        asyncio.run(main(options.data, misses=options.misses))
