"""What is kept, and that it comes out of the gate as it went in."""

import dataclasses
import io
import json
import random

import anyio
import msgspec
import openpyxl
import pptx
import pytest

from swarm.bus.ports import Denied, Unavailable
from swarm.config.memory import Memory
from swarm.memory import Recalled, recall, remember
from swarm.memory.entries import MAX_FACTS, Passage, Preference, Trusted, decode
from swarm.memory.excerpts import cut, join
from swarm.memory.store import Store
from swarm.state.result import Gap
from tests.memory.tasks import ACME, GLOBEX, audited, finished, text_of
from tests.processes import ROOT

pytestmark = pytest.mark.anyio
TEAM, GROUP = Memory(namespace="team"), "memory.team"
REPORT = (ROOT / "examples" / "annual-report.pdf").read_bytes()


def workbook():
    book = openpyxl.Workbook()
    book.active.append(["Notes"])
    sheet = book.create_sheet("Income")
    for row in ([], ["USD", "2023", "2022"], ["Revenue", 4200, 3900], ["Costs", 3100, 3000]):
        sheet.append(row)
    book.save(data := io.BytesIO())
    return data.getvalue()


def slides():
    deck = pptx.Presentation()
    for title, body in (("Welcome", "Good morning."), ("Results", "Revenue was $4.2 million in 2023.")):
        slide = deck.slides.add_slide(deck.slide_layouts[1])
        slide.shapes.title.text, slide.placeholders[1].text = title, body
    deck.save(data := io.BytesIO())
    return data.getvalue()


def sightings(result):
    return {
        (fact.entity, fact.subject, fact.period, fact.value, e.quote, e.page, e.sheet, e.cell, e.slide, e.line)
        for fact in result.facts
        for e in fact.evidence
    }


async def stored(bus):
    return {key: await bus.guarded.get(GROUP, key) for key in await bus.guarded.names(GROUP)}


async def labels(bus):
    entries = (await Store(bus, "team").entries()).values()
    return sorted(label for entry in entries if isinstance(entry, Passage) for label in entry.labels)


@pytest.mark.parametrize(
    ("name", "make", "field", "mark"),
    [
        ("a.pdf", lambda: REPORT, "goodwill 2025", "page"),
        ("a.md", lambda: ACME, "revenue 2023", "line"),
        ("a.xlsx", workbook, "revenue 2023", "cell"),
        ("a.pptx", slides, "revenue 2023", "slide"),
    ],
)
async def test_a_recalled_fact_passes_the_gate_again_with_its_place_and_entity(bus, name, make, field, mark):
    first, documents = finished({name: make()}, [field])
    await remember(bus, TEAM, first, documents)
    recalled = await recall(bus, TEAM, f"What was the {field}?")
    [source] = recalled.sources
    assert source.document.is_sound()
    assert (source.name, source.title, source.accessed) == (name, first.sources[0].title, first.sources[0].accessed)
    again = audited(recalled)
    [fact] = [fact for fact in again.facts if fact.id == first.fields[0].facts[0]]
    assert getattr(fact.evidence[0], mark)
    assert sightings(again) <= sightings(first)
    assert not again.pending


def test_any_choice_of_units_keeps_the_position_of_every_character():
    rng = random.Random(1)
    for document in finished({"a.pdf": REPORT, "a.md": ACME, "a.xlsx": workbook(), "a.pptx": slides()})[1].values():
        document = msgspec.structs.replace(document, ocr_pages=(2,))
        for _ in range(5):
            chosen = rng.sample(document.placements, rng.randint(1, len(document.placements)))
            joined = join(document.title, [cut(document, placement) for placement in chosen])
            assert joined.is_sound()
            for old, new in zip(sorted(chosen, key=lambda p: p.starts[-1]), joined.placements, strict=True):
                for piece, before, after in zip(document.units[old.unit].pieces, old.starts, new.starts, strict=True):
                    for step in range(piece.span.end - piece.span.start):
                        assert joined.position(after + step) == document.position(before + step)


async def test_only_facts_that_fill_a_field_or_are_cited_are_kept(bus):
    await remember(bus, TEAM, *finished({"a.md": ACME}, ["headcount 2023"], report={"key_facts": 0}))
    assert await labels(bus) == ["Headcount"]


async def test_a_task_gives_a_bounded_number_of_facts(bus):
    rows = "".join(
        f"| Site {a}{b} | {100 + n} |\n"
        for n, (a, b) in enumerate((a, b) for a in "KLM" for b in "ABCDEFGHIJKLMNOPQRST")
    )
    result, documents = finished({"a.md": f"| Site | Area 2023 |\n|---|---|\n{rows}"})
    await remember(bus, TEAM, msgspec.structs.replace(result, cited=tuple(f.id for f in result.facts)), documents)
    assert len(await labels(bus)) == MAX_FACTS < len(result.facts)


async def test_a_source_that_is_left_out_gives_neither_facts_nor_trust(bus):
    result, documents = finished({"a.md": ACME, "b.md": GLOBEX}, ["headcount 2023"], url="https://a.example/r")
    await remember(bus, TEAM, result, {"S2": documents["S2"]})
    assert [entry.source.name for entry in (await Store(bus, "team").entries()).values()] == ["b.md"]


async def test_a_disputed_number_does_not_come_back_without_its_dispute(bus):
    both = "# Acme Corp annual report 2023\n\nRevenue was $4.2 million in 2023. Headcount was 310 in 2023.\n"
    other = "# Acme Corp annual report 2023\n\nRevenue was $5.2 million in 2023.\n\n# Rent\n\nRent was $70,000 in 2023."
    result, documents = finished({"a.md": both, "b.md": other}, ["headcount 2023", "rent 2023"])
    assert result.findings and result.fields[0].facts
    await remember(bus, TEAM, result, documents)
    assert await labels(bus) == ["Rent"]


async def test_a_passage_that_a_later_task_disputes_is_forgotten(bus):
    await remember(bus, TEAM, *finished({"a.md": ACME}))
    assert "Revenue" in await labels(bus)
    result, _ = finished({"a.md": ACME, "b.md": ACME.replace("4.2", "5.2")})
    assert [finding.severity for finding in result.findings] == ["error"]
    await remember(bus, TEAM, result, {})
    assert "Revenue" not in await labels(bus)
    assert "Headcount" in await labels(bus)


async def test_a_host_whose_passage_is_disputed_loses_only_the_trust_that_it_earned(bus):
    store = Store(bus, "team")
    await store.add(Trusted(at="2000", host="chosen.example", by_hand=True))
    for host in ("chosen.example", "found.example"):
        await remember(bus, TEAM, *finished({"a.md": ACME}, ["revenue 2023"], url=f"https://{host}/"))
    assert (await recall(bus, TEAM, "Acme revenue")).trusted == ("chosen.example", "found.example")
    await remember(bus, TEAM, *finished({"a.md": ACME, "b.md": ACME.replace("4.2", "5.2")}))
    assert (await recall(bus, TEAM, "Acme revenue")).trusted == ("chosen.example",)


@pytest.mark.parametrize(
    ("url", "title", "is_kept"),
    [
        ("https://a.example/r", "Acme", False),
        ("https://a.example/r?***", "Acme", True),
        ("https://a.example/r", "Apex", True),
    ],
)
async def test_a_page_that_is_read_again_takes_out_what_it_no_longer_says(bus, url, title, is_kept):
    await remember(bus, TEAM, *finished({"a.md": ACME}, url=url))
    await remember(bus, TEAM, *finished({"a.md": ACME.replace("4.2", "5.2").replace("Acme", title)}, url=url))
    text = text_of(await recall(bus, TEAM, "revenue"))
    assert ("4.2" in text, "5.2" in text) == (is_kept, True)


async def test_facts_that_were_never_compared_are_not_kept(bus):
    result, documents = finished({"a.md": ACME})
    gap = Gap(kind="not_compared", message="The task was cancelled.")
    await remember(bus, TEAM, msgspec.structs.replace(result, gaps=(gap,)), documents)
    assert not await stored(bus)


async def test_a_host_is_trusted_for_what_it_answered(bus):
    await remember(bus, TEAM, *finished({"a.md": ACME}, ["revenue 2023"], url="https://IR.acme.example:8443/r?***"))
    await remember(bus, TEAM, *finished({"b.md": GLOBEX}, url="https://only-cited.example/"))
    assert (await recall(bus, TEAM, "What was Acme's revenue in 2025?")).trusted == ("ir.acme.example",)
    assert (await recall(bus, TEAM, "What was Globex's revenue?")).trusted == ()
    assert (await recall(bus, TEAM, "How tall is the tower?")).trusted == ()


async def test_remembering_again_changes_nothing_and_another_task_adds_no_copy(connect):
    async with connect() as bus:
        await remember(bus, TEAM, *finished({"a.md": ACME}, ["revenue 2023"], url="https://a.example/"))
        before = await stored(bus)
        await remember(bus, TEAM, *finished({"a.md": ACME}, ["revenue 2023"], url="https://a.example/"))
        assert await stored(bus) == before
        await remember(bus, TEAM, *finished({"a.md": ACME}, ["revenue 2023"], url="https://a.example/", task_id="u"))
        entries = await Store(bus, "team").entries()
        assert entries.keys() == before.keys()
        assert {entry.tasks for entry in entries.values()} == {("t", "u")}
        assert await recall(bus, Memory(namespace="tea"), "Acme revenue") == Recalled()


async def test_passages_of_two_editions_of_a_source_are_not_joined(bus):
    await remember(bus, TEAM, *finished({"a.md": ACME}, ["revenue 2023"], report={"key_facts": 0}))
    shifted = ACME.replace("Revenue was $4.2 million in 2023.", "")
    await remember(bus, TEAM, *finished({"a.md": shifted}, ["headcount 2023"], report={"key_facts": 0}))
    recalled = await recall(bus, TEAM, "Give revenue and headcount.")
    assert len(recalled.sources) == 2
    assert {fact.value for fact in audited(recalled).facts} == {4_200_000, 310}


async def test_without_a_namespace_the_bus_is_not_used():
    await remember(None, Memory(), *finished({"a.md": ACME}))
    assert await recall(None, Memory(), "Acme revenue") == Recalled()


async def test_coordinators_that_write_at_once_lose_nothing_and_keep_the_limit(connect):
    async def at_once(memory, tasks):
        async with anyio.create_task_group() as group:
            for n, task in enumerate(tasks):
                group.start_soon(remember, (one, two)[n % 2], memory, *task)

    async with connect() as one, connect() as two:
        store = Store(one, "team")
        await store.add(Preference(at="2000", text="Be brief."))
        await at_once(TEAM, [finished({"b.md": GLOBEX}, task_id=name) for name in "abcdef"])
        _, passage = (await store.entries()).values()
        assert sorted(passage.tasks) == list("abcdef")
        await at_once(Memory(namespace="team", max_entries=4), [finished({f"{n}.md": GLOBEX}) for n in range(8)])
        entries = await store.entries()
        assert [type(entry) for entry in entries.values()] == [Preference] + [Passage] * 4
        assert passage.id not in entries


async def test_a_passage_that_is_too_large_is_left_out_with_a_warning(bus, caplog):
    await remember(dataclasses.replace(bus, inline_bytes=500), TEAM, *finished({"b.md": GLOBEX}))
    assert not await stored(bus)
    assert "the limit is 500" in caplog.text


@pytest.mark.parametrize(
    ("spoil", "why"),
    [
        (lambda data: data.replace(b"$4.2", b"$5.2"), "checksum"),
        (lambda data: data[:90], "damaged"),
        (lambda data: b"", "damaged"),
        (lambda data: b'{"schema": 2}', "schema 2"),
    ],
)
async def test_an_unreadable_entry_is_skipped_and_left_as_it_is(bus, caplog, spoil, why):
    task = finished({"a.md": ACME})
    await remember(bus, TEAM, *task)
    [(key, data)] = [item for item in (await stored(bus)).items() if b"$4.2" in item[1]]
    await bus.guarded.put(GROUP, key, spoil(data))
    text = text_of(await recall(bus, TEAM, "Give the revenue and headcount of Acme."))
    assert "310" in text and "million" not in text
    assert key in caplog.text and why in caplog.text
    await remember(bus, Memory(namespace="team", max_entries=1), *task)
    await Store(bus, "team").trim(1)
    assert await bus.guarded.get(GROUP, key) == spoil(data)


async def test_no_change_of_one_byte_alters_what_is_recalled(bus):
    await remember(bus, TEAM, *finished({"b.md": GLOBEX}))
    [(key, data)], rng = (await stored(bus)).items(), random.Random(2)
    whole = await recall(bus, TEAM, "revenue")
    assert whole.sources
    for _ in range(100):
        at = rng.randrange(len(data))
        await bus.guarded.put(GROUP, key, data[:at] + rng.randbytes(1) + data[at + 1 :])
        assert await recall(bus, TEAM, "revenue") in (whole, Recalled())


@pytest.mark.parametrize("failing", ["names", "get"])
async def test_only_an_outage_is_raised(bus, monkeypatch, caplog, failing):
    task = finished({"a.md": ACME})
    await remember(bus, TEAM, *task)

    async def fail(*args):
        raise error

    monkeypatch.setattr(bus.guarded, failing, fail)
    error = Unavailable("No answer.")
    for call in (lambda: recall(bus, TEAM, "revenue"), lambda: remember(bus, TEAM, *task)):
        with pytest.raises(Unavailable):
            await call()
    error = Denied("Not this login.")
    await remember(bus, TEAM, *task)
    assert await recall(bus, TEAM, "revenue") == Recalled()
    assert caplog.text.count("Not this login.") == 2


async def test_entries_of_schema_1_are_still_recalled(connect):
    """A sample is never rewritten: a new format gets a new one."""
    async with connect() as bus:
        for line in (ROOT / "tests" / "data" / "memory-1.jsonl").read_text(encoding="utf-8").splitlines():
            key, text = json.loads(line)
            assert decode(text.encode()).id == key
            await bus.guarded.put(GROUP, key, text.encode())
        recalled = await recall(bus, TEAM, "What was Acme's revenue in 2023?")
    assert (recalled.trusted, recalled.preferences) == (
        ("stats.example", "ir.acme.example"),
        ("Prefer audited figures.",),
    )
    [fact] = audited(recalled).facts
    assert (fact.entity, fact.value, fact.evidence[0].line) == ("Acme", 4_200_000, 5)


@pytest.mark.parametrize(("kind", "kept"), [("web", 1), ("snippet", 0), ("tool", 0), ("memory", 0)])
async def test_only_a_whole_source_is_remembered(bus, kind, kept):
    result, documents = finished({"b.md": GLOBEX}, ["revenue 2023"])
    sources = tuple(msgspec.structs.replace(info, kind=kind) for info in result.sources)
    await remember(bus, TEAM, msgspec.structs.replace(result, sources=sources), documents)
    assert len(await Store(bus, "team").entries()) == kept
