"""report.html in Chromium."""

import json
import re
from contextlib import closing
from pathlib import Path

import pypdfium2
import pytest
from playwright.sync_api import expect

from benchmarks.scaling import table
from swarm.export.page.crops import Crops
from swarm.state.decisions import Decision
from swarm.state.failure import Failure
from tests.coordinator.scenario import Scenario
from tests.export import tabs
from tests.export.saved_pages import TWO_SUMS, saved
from tests.export.tabs import download, press, texts, visit
from tests.playbooks.research.scripted import Script, claim, give_up, say, use
from tests.playbooks.research.world import BUYER, PAGES, REVENUE, World
from tests.processes import ROOT, swarm, swarm_json
from tests.roles.summarizer.test_report import HOSTILE

browser, example, tab = tabs.browser, tabs.example, tabs.tab


def test_it_opens_on_the_verdict_and_a_finding_has_its_sources_side_by_side(tab, example):
    visit(tab, example)
    assert texts(tab, "h1") == ["96% of the numbers checked: 3 errors, 0 warnings"]
    assert texts(tab, ".tile .keys a") == ["118 agreed", "12 disputed", "5 unchecked"]
    assert texts(tab, ".exhibit mark") == ["$52.4 million", "$49.2"]
    assert texts(tab, ".exhibit mark.culprit") == ["$52.4 million"]
    first, second = (tab.locator(".exhibit").nth(n).bounding_box() for n in range(2))
    assert (first["y"], first["x"] + first["width"] < second["x"]) == (second["y"], True)

    tab.locator(".entry").nth(1).click()
    expect(tab.locator(".equation")).to_have_text("61.7 + 72.4 + 85.6 + 9.1 = 228.8")
    assert texts(tab, ".source tr:has(td mark) td")[-3:] == ["Total current assets", "201.8", "177.8"]
    assert tab.locator(".crop img").evaluate("img => img.decode().then(() => img.naturalWidth)") > 500
    assert tab.locator(".crop .box").count() == 5
    before = tab.locator(".crop img").bounding_box()["width"]
    tab.locator(".paper").click()
    assert tab.locator(".crop img").bounding_box()["width"] > 1.5 * before


def test_without_scripts_it_is_the_written_report(browser, example):
    with browser.new_context(java_script_enabled=False) as context:
        visit(plain := context.new_page(), example)
        assert "61.7 + 72.4 + 85.6 + 9.1 = 228.8" in plain.inner_text("body")


def test_the_policy_refuses_a_request(tab, example):
    visit(tab, example)
    refused = """url => new Promise(done => {
        addEventListener("securitypolicyviolation", event => done(event.effectiveDirective));
        fetch(url).then(() => done("fetched"), () => {});
    })"""
    assert tab.evaluate(refused, "data:,x") == "connect-src"
    tab.trouble.clear()


def test_every_citation_in_the_report_leads_to_the_number_of_its_row(tab, example):
    visit(tab, example, "#report")
    assert tab.locator("#report .cite").count() == (example / "report.md").read_text().count("[S1]")
    followed = tab.evaluate("""async () => {
        const found = [];
        for (const link of document.querySelectorAll('#report td a[href^="#cite/"]')) {
            await new Promise(done => { addEventListener("hashchange", done, {once: true}); link.click() });
            const marks = [...document.querySelectorAll(".view:not([hidden]) .exhibit mark")];
            found.push([link.closest("tr").textContent, link.textContent, marks.map(mark => mark.textContent)]);
        }
        return found;
    }""")
    assert len(followed) > 12 + 40
    for row, cited, marks in followed:
        assert marks[0] in row
        assert len(marks) >= len(re.findall(r"\b\d+", cited))
    tab.get_by_role("link", name="Report", exact=True).click()
    tab.locator("#report h3 .cite").last.click()
    expect(tab.locator(".finding h2")).to_contain_text("Finding 3 of 3")


def test_facts_are_searched_and_filtered_and_back_returns_to_the_same_row(tab):
    saved({"a.md": "Revenue was $4,200 in 2023. Revenue was €900 in Q1 2022.", "b.md": "Margin was 7% in 2023."})
    visit(tab, link="#facts")
    for name, value, found in (
        ("source", "S2", ["7%"]),
        ("period", "2022", ["900 EUR"]),
        ("unit", "USD", ["4,200 USD"]),
    ):
        tab.select_option(f"[name={name}]", value)
        assert texts(tab, ".facts td:nth-child(3)") == found
        tab.select_option(f"[name={name}]", "")
    tab.get_by_label("Search").fill("ＲEVENUE 4200")
    assert texts(tab, "#facts [role=status]") == ["1 of 3 facts"]
    tab.reload()
    tab.locator(".facts a").click()
    expect(tab.locator(".exhibit mark")).to_have_text(["$4,200"])
    tab.go_back()
    expect(tab.locator(".facts a")).to_be_focused()
    visit(tab, link="#fact/absent")
    expect(tab.get_by_role("heading")).to_have_text("This report has nothing at that link.")


def test_a_review_by_keyboard_alone(tab, example):
    visit(tab, example)
    stops = []
    for _ in range(14):
        tab.keyboard.press("Tab")
        stops.append(
            tab.evaluate("[document.activeElement.textContent, getComputedStyle(document.activeElement).outlineStyle]")
        )
    assert [text for text, _ in stops[:3]] == ["Skip to the content", "Verdict", "Document"]
    assert {style for _, style in stops} == {"solid"}
    tab.keyboard.press("Enter")
    expect(tab.locator(".finding h2")).to_be_focused()
    tab.keyboard.press("j")
    expect(tab.locator(".finding h2")).to_contain_text("Finding 3 of 3")
    for key in ("Tab", "Tab", "k", "Tab", "Enter"):  # Past Previous to the note, and on to Confirm.
        tab.keyboard.press(key)
    assert (tab.get_by_label("Note").input_value(), texts(tab, ".entry .confirmed")) == ("k", ["Confirmed"])
    tab.reload()
    expect(tab.locator(".finding h2")).to_contain_text("Finding 3 of 3")
    tab.keyboard.press("/")
    expect(tab.get_by_label("Search")).to_be_focused()


def test_decisions_change_the_counts_survive_a_reload_and_are_honoured_by_the_next_run(tab):
    first, second = Scenario({"a.md": TWO_SUMS}).finish().findings
    absent = Decision(finding="0123", verdict="dismissed", note="from an earlier draft")
    saved({"a.md": TWO_SUMS}, decisions=[absent, Decision(finding=second.id, verdict="confirmed", note="old")])
    visit(tab)
    assert texts(tab, ".tile:nth-child(3) dd") == ["1 to review1 confirmed, 0 dismissed"]
    tab.get_by_label("Note").fill("Rounded 😀 </script>")
    press(tab, "Dismiss")
    press(tab, "Next")
    expect(tab.get_by_label("Note")).to_have_value("old")
    press(tab, "Clear")
    tab.reload()
    assert texts(tab, "h1") + texts(tab, ".saving [role=status]") == [
        "100% of the numbers checked: 0 errors, 1 warning",
        "2 unsaved changes",
    ]
    assert [(d["finding"], d["verdict"], d["note"], d["severity"]) for d in download(tab)] == [
        ("0123", "dismissed", "from an earlier draft", None),
        (first.id, "dismissed", "Rounded 😀 </script>", "warning"),
    ]

    press(tab, "Dismiss")
    download(tab)
    Path("b.md").write_text(TWO_SUMS.replace("\n\n", "\n\nA new paragraph.\n\n"))
    done = swarm("run", "b.md", "--baseline", "decisions.json", "--fail-on", "warning", "--out", "next", "--json")
    assert (done.returncode, [f["decision"]["verdict"] for f in json.loads(done.stdout)["findings"]]) == (
        0,
        ["dismissed"] * 2,
    )
    visit(tab, "next")
    assert texts(tab, "h1") == ["100% of the numbers checked: every finding is dismissed"]
    tab.get_by_role("link", name="Report", exact=True).click()
    expect(tab.locator("#report h3 .cite").first).to_have_text(re.compile(r"^\[S1] lines [\d, ]+\d$"))

    saved({"a.md": TWO_SUMS}, decisions=[Decision(finding=first.id, verdict="confirmed")], saved_at="2999-01-01")
    visit(tab)
    assert texts(tab, ".entry .tag:last-child") == ["Confirmed"]


def test_unsaved_work_passes_to_a_new_run_and_what_is_not_found_is_named(tab):
    Path("a.md").write_text(TWO_SUMS)
    Path("old.json").write_text('{"decisions": [{"finding": "0123", "verdict": "confirmed", "message": "Once off."}]}')
    swarm("run", "a.md", "--out", "out")
    visit(tab)
    press(tab, "Confirm")
    [result] = swarm_json("run", "a.md", "--out", "out", "--baseline", "old.json")
    tab.reload()
    visit(tab, link=f"#finding/{result['findings'][1]['id'][:8]}")
    expect(tab.locator(".detail h2")).to_contain_text("Finding 2 of 2")
    tab.get_by_label("Note").fill("Ask the treasurer")
    assert [decision["verdict"] for decision in download(tab)] == ["confirmed"] * 2
    assert texts(tab, ".saving [role=status]") == ["Downloaded as decisions.json"]
    assert texts(tab, ".absent") == ["Decided earlier, and no longer foundConfirmed Once off."]


def test_without_storage_leaving_unsaved_decisions_asks_first(tab):
    saved({"a.md": TWO_SUMS})
    tab.add_init_script("Storage.prototype.setItem = () => { throw new DOMException('full', 'QuotaExceededError') }")
    visit(tab)
    press(tab, "Confirm")
    with tab.expect_event("dialog") as asked:
        tab.close(run_before_unload=True)
    assert asked.value.type == "beforeunload"
    asked.value.accept()


def test_paper_gets_every_finding_with_its_pictures(tab, example):
    visit(tab, example)
    tab.get_by_label("Note").fill("Ask the treasurer")
    press(tab, "Confirm")
    with closing(pypdfium2.PdfDocument(tab.pdf())) as printed:
        text = " ".join(" ".join(page.get_textpage().get_text_range() for page in printed).split())
        pictures = sum(len(list(page.get_objects([pypdfium2.raw.FPDF_PAGEOBJ_IMAGE]))) for page in printed)
    assert re.findall(r"Finding (\d) of 3", text) == ["1", "2", "3"]
    assert all(words in text for words in ("Ask the treasurer", "Workshops 1,140 1,065", "Time by role"))
    assert ("Save decisions" in text, pictures) == (False, 4)


def test_a_narrow_dark_screen_never_scrolls_sideways(tab, example):
    tab.set_viewport_size({"width": 360, "height": 700})
    tab.emulate_media(color_scheme="dark")
    for view in ("verdict", "document", "report", "facts", "run"):
        visit(tab, example, f"#{view}")
        expect(tab.locator(f"#{view}")).to_be_visible()
        assert tab.evaluate("document.documentElement.scrollWidth") == 360
    assert max(map(int, re.findall(r"\d+", tab.evaluate("getComputedStyle(document.body).backgroundColor")))) < 60


def test_a_chinese_report_has_a_chinese_page_in_real_glyphs(tab):
    saved({"报告.md": (ROOT / "examples/annual-report-zh.md").read_bytes()}, language=None)
    visit(tab)
    assert texts(tab, ".exhibit mark") == ["9,860万元", "9,680"]
    assert re.fullmatch(r"已核对 \d+% 的数字：2 个错误，0 个警告", tab.inner_text("#verdict h1"))
    assert set(re.findall("[A-Za-z][A-Za-z-]+", tab.inner_text("body"))) == {
        "md",
        "CNY",
        "text-against-table",
        "table-total",
    }
    drawn = """characters => new Set([...characters].map(character => {
        const pen = document.createElement("canvas").getContext("2d");
        pen.font = getComputedStyle(document.body).font;
        pen.fillText(character, 0, 20);
        return pen.canvas.toDataURL();
    })).size"""
    assert tab.evaluate(drawn, "错误警告") == 4


def test_text_stays_text_and_marks_stay_exact_after_characters_beyond_16_bits(tab):
    labels = [*HOSTILE, "</script><!--<script>", "$title ${data}", "𠮷😀 \u202egnp", "\x02\x03[S9]\x04"]
    rows = "".join(f'"{label}",{n + 11}0\n' for n, label in enumerate(labels))
    prose = "😀😀 𠮷 is here. Revenue was $4.2 million in 2023.\n\n😀 More.\n\n𠮷𠮷. Revenue was $4.8 million in 2023."
    result = saved({"<img src=x>.csv": f"Item,2023\n{rows}", "</title>.txt": prose})
    visit(tab)
    assert texts(tab, ".exhibit mark") == ["$4.2 million", "$4.8 million"]
    visit(tab, link=f"#fact/{result.facts[len(labels) - 1].id}")
    expect(tab.locator(".source mark")).to_have_text(["200"])
    assert texts(tab, ".source td.words")[:-2] == labels[:-2]
    assert "\u202e" not in tab.inner_text("body") + tab.text_content("#report")
    assert (tab.locator("script").count(), tab.locator('img, a:not([href^="#"])').count()) == (2, 0)


def test_a_foreign_report_without_citations_has_no_markup_of_its_own_and_leads_to_its_sources(tab):
    text = "# T\n\n<img src=x> [a](javascript:x) ![b](x.png) <javascript:x> Sales [S1] p. 4\n"
    saved({"a.md": TWO_SUMS}, report=text, citations=(), new_facts=(), times={}, crops=Crops(left_out=2, failed=1))
    visit(tab, link="#report")
    assert texts(tab, "#report p") == [text.splitlines()[-1]]
    tab.locator("#report a").click()
    expect(tab.locator("#facts [role=status]")).to_have_text("6 of 6 facts")
    assert tab.text_content("#run").count("Nothing was recorded.") == 2
    assert re.search("2 pictures .* left out.* 1 picture .* could not be drawn", tab.text_content(".notice"))


def test_a_long_table_shows_its_head_and_ends_and_opens_by_steps(tab):
    saved({"a.csv": table(400).replace("Total,", "Total,1")})
    visit(tab)
    assert texts(tab, ".source th") == ["Site", "2023", "2022"]
    assert (texts(tab, ".source td.words")[-1], texts(tab, ".skipped")) == ("Total", ["⋯ 359 more rows"])
    tab.locator(".skipped button").click()
    assert texts(tab, ".skipped") == ["⋯ 159 more rows"]
    visit(tab, link="#facts")
    press(tab, "Show more (702 left)")
    assert tab.locator(".facts tbody tr").count() == 200


@pytest.mark.parametrize(
    ("text", "headline", "words"),
    [
        ("", "The task failed", "the file is empty"),
        ("No figures here.", "No fact was found.", "0 checks passed"),
        ("Sales were $5 million.", "Nothing could be checked", "1 unchecked"),
    ],
)
def test_a_task_without_facts_or_checks_says_so(tab, text, headline, words):
    saved({"a.txt": text})
    visit(tab)
    assert texts(tab, "h1") == [headline]
    assert words in tab.inner_text("main").lower()


def test_research_opens_on_its_answer_and_lists_pages_calls_and_tokens(tab):
    turns = {
        BUYER: [use("web_search", query="alder buyer"), say("Birch Industries", "was bought by")],
        REVENUE: [use("web_search", query="birch results"), say("$412.5 million", "$412.5")],
        "What does the desk know?": [use("desk__look", text="<b>"), give_up],
    }
    script = Script(turns, answers=[claim("412.5", "| $412.5 million", unit="million USD")])
    broken = {"desk__look": Failure(code="server_failed", message="It said <i>`no`.")}
    result = saved(World(script, research={"answer": "short"}, broken=broken))
    visit(tab)
    assert (texts(tab, "h1"), texts(tab, ".written h3")) == (["412.5 million USD"], list(turns))
    tab.locator("#verdict blockquote .cite").first.click()
    expect(tab.locator(".exhibit mark")).to_have_text("Alder Pumps was bought by Birch Industries in March 2022.")
    assert "It said <i>`no`." in tab.text_content("#gaps")
    assert "failed (server_failed). The cause: `It said  i  no .`" in Path("out/report.md").read_text().replace(
        "\\", ""
    )
    assert tab.locator("#run a[target]").evaluate_all("links => links.map(link => link.href)") == list(PAGES)
    assert tab.locator("#run .actions tbody tr").count() == len(result.actions)
    tokens = tab.locator(".chart").nth(1).locator("td.figure").all_text_contents()
    assert tokens == [f"{use.input_tokens + use.output_tokens:,}" for use in result.usage.by_role]
