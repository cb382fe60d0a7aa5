"""Reviewing in report.html: the verdict, the whole document, and decisions that must not get lost."""

import json
import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from benchmarks.scaling import table
from tests.coordinator.scenario import Scenario
from tests.export import tabs
from tests.export.saved_pages import TWO_SUMS, saved
from tests.export.tabs import download, press, texts, visit
from tests.processes import passages, swarm, swarm_json

browser, example, tab = tabs.browser, tabs.example, tabs.tab
SOUND = TWO_SUMS.replace("52 | 38", "42 | 31")
LOOSE = "## Summary\n\nWe serve 900 towns. Staff turnover was 7%.\n\n## Detail\n\n"


def go(tab, name):
    tab.locator("#top nav").get_by_role("link", name=name).click()


@pytest.mark.parametrize(
    ("text", "tone", "headline"),
    [
        (SOUND, "good", "100% of the numbers checked: no contradiction among them"),
        (f"{SOUND}\n{passages(2)}", "", "75% of the numbers checked: no contradiction among them"),
        (f"{SOUND}\n{passages(14)}", "warning", "Only 30% of the numbers checked: no contradiction among them"),
    ],
)
def test_only_a_report_that_was_checked_passes(tab, text, tone, headline):
    saved({"a.md": text})
    visit(tab)
    assert (texts(tab, "h1"), tab.get_attribute("#verdict h1", "class") or "") == ([headline], tone)
    assert ("too few for a pass" in tab.inner_text(".lead")) == (tone == "warning")


def test_unchecked_numbers_are_stepped_through_and_ticked_off_and_the_next_draft_keeps_the_ticks(tab):
    Path("a.md").write_text(f"# Depots 😀\n\n{LOOSE}{SOUND.partition(chr(10))[2]}\nOutput was 55 tonnes.\n")
    swarm("run", "a.md", "--out", "out")
    visit(tab)
    assert texts(tab, "#unchecked-summary td:first-child") == ["900", "7%"]
    tab.get_by_role("link", name="Step through").first.click()
    expect(tab.locator(".number[aria-current]")).to_have_text("900")
    tab.keyboard.press("x")
    press(tab, "✓ Tick off")
    assert texts(tab, ".sheet [aria-current]") + texts(tab, ".sheet .ticked") == ["55 tonnes", "900", "7%"]
    assert texts(tab, ".inspector [role=status]") == ["2 of 3 unchecked numbers ticked off"]
    tab.locator(".sheet .agreed", has_text="42").click()
    assert texts(tab, ".agreement .figure") == texts(tab, ".sheet [data-related]") == ["30", "12", "42"]
    assert [tick["text"] for tick in download(tab, key="ticks")] == ["900", "7%"]

    Path("b.md").write_text(Path("a.md").read_text().replace("7%", "8%").replace("We serve", "Hello. We serve"))
    assert "A reviewer ticked off 1 more." in swarm("run", "b.md", "--out", "b", "--baseline", "decisions.json").stdout
    visit(tab, "b", "#document")
    assert texts(tab, ".sheet .ticked") == ["900"]


def test_the_document_has_every_number_once_and_a_long_one_is_drawn_as_it_is_read(tab, example):
    visit(tab, example, "#document")
    counts = json.loads((example / "result.json").read_text())["numbers"]
    assert {status: tab.locator(f".sheet .number.{status}").count() for status in counts} == counts
    tab.get_by_label("Page").first.select_option("4")
    expect(tab.locator(".sheet .disputed", has_text="85.6")).to_be_in_viewport()

    result = saved({"a.csv": table(3000)})
    last = result.facts[-1].evidence[0]
    visit(tab, link=f"#document/S1/{last.start}")
    expect(tab.locator(".sheet [aria-current]")).to_have_text(last.text)
    expect(tab.locator(".sheet [aria-current]")).to_be_in_viewport()
    assert tab.locator(".sheet .number").count() < 3000
    assert tab.locator(".sheet").last.locator("th").all_text_contents() == ["Site", "2023", "2022"]


def test_facts_are_filtered_by_page_and_found_with_a_keyboards_apostrophe(tab, example):
    visit(tab, example, "#facts?status=unchecked&page=2")
    assert 0 < len(places := texts(tab, ".facts td:nth-child(5)")) < 5
    assert set(places) == {"p. 2"}
    saved({"a.md": "| | 2023 |\n|---|---|\n| Shareholders’ equity | 30 |\n| Non‑current debt | 9 |\n\n77 of them.\n"})
    for typed, found in (("shareholders' equity", "30"), ("non-current", "9")):
        visit(tab, link=f"#facts?q={typed}")
        expect(tab.locator(".facts td:nth-child(3)")).to_have_text([found])
    visit(tab, link="#facts?q=77")
    expect(tab.locator(".facts td:first-child")).to_have_text(["77 of them."])


def test_a_note_needs_no_verdict_and_outlasts_clear(tab):
    Path("a.md").write_text(TWO_SUMS)
    swarm("run", "a.md", "--out", "out")
    visit(tab)
    tab.get_by_label("Note").fill("Ask the treasurer")
    press(tab, "Confirm")
    press(tab, "Clear")
    assert (tab.get_by_label("Note").input_value(), download(tab)) == ("Ask the treasurer", [])
    [result] = swarm_json("run", "a.md", "--out", "next", "--baseline", "decisions.json")
    assert (result["findings"][0]["decision"], result["findings"][0]["note"]["note"]) == (None, "Ask the treasurer")
    tab.evaluate("localStorage.clear()")
    visit(tab, "next")
    assert tab.get_by_label("Note").input_value() == "Ask the treasurer"


@pytest.mark.parametrize("folder", ["out", "elsewhere"])
def test_a_run_with_the_earlier_of_two_files_reverts_nothing_in_silence(tab, folder):
    Path("a.md").write_text(TWO_SUMS)
    swarm("run", "a.md", "--out", "out")
    visit(tab)
    for button, name in (("Confirm", "decisions.json"), ("Dismiss", "decisions (1).json")):
        press(tab, button)
        download(tab, name)
    assert (
        "decisions (1).json was saved after"
        in swarm("run", "a.md", "--out", folder, "--baseline", "decisions.json").stderr
    )
    tab.goto("about:blank")
    visit(tab, folder)
    assert texts(tab, ".entry .tag:last-child") == ["Dismissed"]
    assert "1 decision that was saved in this browser is newer" in tab.inner_text("[role=alert]")

    assert not swarm("run", "a.md", "--out", folder, "--baseline", "decisions (1).json").stderr.count("saved after")
    tab.reload()
    assert (texts(tab, ".entry .tag:last-child"), texts(tab, "[role=alert]")) == (["Dismissed"], [])


def test_unsaved_decisions_outlast_another_reports_turn_in_the_folder(tab):
    Path("a.md").write_text(TWO_SUMS)
    Path("b.md").write_text(TWO_SUMS.replace("| 52 | 38 |", "| 62 | 31 |"))
    for name, button in (("a.md", "Confirm"), ("b.md", "Dismiss"), ("a.md", None)):
        swarm("run", name, "--out", "out")
        visit(tab)
        button and press(tab, button)
    assert texts(tab, ".entry .tag:last-child") + texts(tab, ".saving [role=status]") == [
        "Confirmed",
        "1 unsaved change",
    ]


def test_the_verdict_keeps_its_place_and_the_report_follows_the_decisions(tab, example):
    visit(tab, example)
    press(tab, "Dismiss")
    tab.locator(".entry").nth(2).click()
    expect(tab.locator(".detail h2")).to_contain_text("Finding 3 of 3")
    press(tab, "Dismiss")
    go(tab, "Facts")
    go(tab, "Verdict")
    expect(tab.locator(".detail h2")).to_be_visible()
    expect(tab.locator(".detail h2")).to_contain_text("Finding 3 of 3")
    go(tab, "Report")
    expect(tab.locator("#report > p > strong").nth(1)).to_have_text("1 error, 0 warnings.")
    assert [text[:2] for text in texts(tab, "#report .struck")] == ["1.", "3."]


@pytest.mark.parametrize("height", [800, 620])
def test_choosing_a_finding_shows_the_wrong_number_and_the_list_has_its_page(tab, example, height):
    tab.set_viewport_size({"width": 1280, "height": height})
    visit(tab, example)
    assert [text.partition(" ·")[0] for text in texts(tab, ".entry .quiet")] == ["p. 1", "p. 4", "p. 5"]
    for index in (2, 0, 1):
        tab.locator(".entry").nth(index).click()
        expect(tab.locator(".detail h2")).to_contain_text(f"Finding {index + 1}")
        expect(tab.locator(".detail .box.culprit")).to_be_in_viewport(ratio=1)


def test_on_a_phone_a_crop_grows_and_citations_stay_on_the_screen(tab, example):
    tab.set_viewport_size({"width": 390, "height": 800})
    visit(tab, example)
    before = tab.locator(".crop img").first.bounding_box()["width"]
    tab.locator(".paper").first.click()
    assert tab.locator(".crop img").first.bounding_box()["width"] > 2 * before
    expect(tab.locator(".box.culprit")).to_be_in_viewport()
    go(tab, "Report")
    expect(tab.locator("#report")).to_be_visible()
    edges = tab.locator("#report td .cite").evaluate_all("links => links.map(a => a.getBoundingClientRect().right)")
    assert 0 < max(edges) <= 390


def test_the_rows_of_a_folded_table_stand_under_their_own_year(tab):
    def block(year, total):
        rows = "".join(f"| Depot {name} | {10 + n} | {20 + n} |\n" for n, name in enumerate("ABCDEFGHIJKLMNOP"))
        return f"| Year ended December 31, {year} | Tools | Toys |\n{rows}| Total | {total} | 440 |\n"

    header, _, body = block(2023, 280).partition("\n")
    result = saved({"a.md": f"{header}\n|---|---|---|\n{body}{block(2022, 280)}"})
    fact = [fact for fact in result.facts if "Depot M" in fact.evidence[-1].quote][-1]
    visit(tab, link=f"#fact/{fact.id}")
    rows = tab.locator(".source tr").all_text_contents()
    marked = max(n for n, row in enumerate(rows) if "Depot M" in row)
    assert [row for row in rows[:marked] if "Year" in row][-1].startswith("Year ended December 31, 2022")


def test_on_paper_a_chinese_table_keeps_its_labels_whole_and_clear_of_the_crop(tab):
    from tests.roles.reader.pdf_builder import CHINESE, Sheet

    sheet = Sheet(CHINESE)
    sheet.lines("本公司各项费用的情况如下表所示，所有金额均未经审计。")
    sheet.row("项目", "2021年", "2022年", "2023年", "2024年")
    for label, value in (("销售及市场推广费用", "1,111,111.11"), ("管理及行政办公费用", "2,222,222.22")):
        sheet.row(label, *[value] * 4)
    sheet.row("合计", "3,333,333.33", "3,333,333.33", "3,333,333.33", "3,833,333.33")
    Path("a.pdf").write_bytes(sheet.data())
    swarm("run", "a.pdf", "--out", "out")
    tab.set_viewport_size({"width": 690, "height": 1000})  # A4, less its margins.
    visit(tab)
    tab.emulate_media(media="print")
    tab.evaluate("dispatchEvent(new Event('beforeprint'))")
    crop, rows, label = (
        tab.locator(f".on-paper {part}").first.bounding_box() for part in (".crop", ".source", "td.words")
    )
    assert crop["y"] + crop["height"] <= rows["y"]
    assert (rows["x"] + rows["width"] <= 690, label["width"] > 3 * label["height"]) == (True, True)


def test_a_chinese_page_has_its_stop_its_roles_and_its_gaps_in_chinese(tab):
    task = Scenario({"甲.md": "2023年营业收入为900万元，同比增长5%。" * 3, "乙.txt": ""}, fields=["净利润"])
    saved(task)
    for view in ("gaps", "run"):
        visit(tab, link=f"#{view}")
        expect(tab.locator(f"#{view}")).to_be_visible()
        shown = tab.inner_text(f"#{view}").replace(task.run.task_id, "")
        assert set(re.findall("[A-Za-z]{2,}", shown)) <= {"md", "txt", "CNY"}
    assert "文件为空" in Path("out/report.md").read_text()
