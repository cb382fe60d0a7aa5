"""The pages of `swarm serve` in Chromium."""

import os
import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from swarm.roles.reader import ocr
from tests.export import tabs
from tests.export.saved_pages import TWO_SUMS
from tests.export.tabs import press, texts
from tests.processes import EXAMPLE, eventually
from tests.roles.models.personas import writing
from tests.roles.reader import test_ocr
from tests.server.served import TOKEN, serve

browser = tabs.browser
DROP = """([name, text]) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([text], name));
    document.querySelector("h1").dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true, cancelable: true}));
}"""


@pytest.fixture
def server():
    with serve() as started:
        yield started


@pytest.fixture
def open_as(browser, server):
    """Each reviewer has a browser of their own. No page may throw, or ask another server for anything."""
    contexts, trouble = [], []

    def opened(path="", name=None, **options):
        contexts.append(browser.new_context(viewport={"width": 1280, "height": 800}, **options))
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: trouble.append(error.stack))
        page.on("request", lambda asked: asked.url.startswith((server.url, "data:")) or trouble.append(asked.url))
        page.goto(f"{server.url}/{path}?token={TOKEN}")
        if name:
            page.get_by_label("Your name").fill(name)
        return page

    yield opened
    for context in contexts:
        context.close()
    assert trouble == []


def test_a_file_is_dropped_reviewed_downloaded_found_again_and_deleted(server, open_as):
    tab = open_as()
    tab.set_input_files("[name=files]", EXAMPLE)
    press(tab, "Start")
    expect(tab.locator("#verdict h1")).to_contain_text("3 errors")
    assert TOKEN not in tab.url
    press(tab, "Dismiss")
    expect(tab.get_by_role("alert")).to_contain_text("Enter your name")
    tab.get_by_label("Your name").fill("Ada")
    tab.keyboard.press("Enter")
    expect(tab.locator(".deciding p")).to_have_text(re.compile(r"Ada, \d{4}-\d\d-\d\d \d\d:\d\d"))
    tab.get_by_text("Download", exact=True).click()
    with tab.expect_download() as started:
        tab.get_by_role("link", name="annotated/annual-report.pdf").click()
    assert (started.value.suggested_filename, Path(started.value.path()).read_bytes()[:4]) == (EXAMPLE.name, b"%PDF")

    tab.get_by_role("link", name="All tasks").click()
    expect(tab.locator(".tasks tbody tr")).to_have_count(1)
    tab.evaluate(DROP, ["<img src=x>.md", TWO_SUMS])
    press(tab, "Start")
    tab.get_by_role("link", name="All tasks").click()
    expect(tab.locator(".tasks a")).to_have_text(["<img src=x>.md", EXAMPLE.name])
    tab.get_by_label("Search").fill("ANNUAL")
    expect(tab.locator(".tasks a")).to_have_text([EXAMPLE.name])
    tab.once("dialog", lambda dialog: dialog.accept())
    press(tab, "Delete")
    expect(tab.get_by_text("There is no such task.")).to_be_visible()
    assert texts(open_as(locale="zh-CN"), "h1") == ["审核报告"]


def test_a_reviewer_who_comes_second_is_asked_and_each_sees_the_others_work(server, open_as):
    task = server.submit("a.md", f"{TWO_SUMS}\nWe serve 900 towns.\n")
    ada, bo = (open_as(f"tasks/{task}/review", name) for name in ("Ada", "Bo"))
    bo.context.set_offline(True)
    bo.get_by_label("Note").fill("Only rounding")
    press(bo, "Dismiss")
    expect(bo.get_by_role("alert")).to_contain_text("does not answer")
    press(ada, "Confirm")
    eventually(lambda: server.decided(task)["decisions"])
    bo.context.set_offline(False)
    expect(bo.get_by_role("alert")).to_contain_text("Confirmed · Ada")
    assert [(said["verdict"], said["by"]) for said in server.decided(task)["decisions"]] == [("confirmed", "Ada")]
    press(bo, "Keep mine")
    bo.get_by_role("link", name="Step through").first.click()
    press(bo, "✓ Tick off")
    expect(ada.get_by_label("Note")).to_have_value("Only rounding")
    expect(ada.locator(".tile").first).to_contain_text("1 number ticked off")


def test_a_run_that_used_a_model_shows_its_summary_and_its_calls(browser, serving):
    provider = serving(writing)
    with serve("--model", "openai:m") as server, browser.new_context() as context:
        task = server.submit(EXAMPLE.name, EXAMPLE.read_bytes())
        (tab := context.new_page()).goto(f"{server.url}/tasks/{task}/review?token={TOKEN}")
        expect(tab.locator(".tile").last).to_contain_text(f"{len(provider.calls)} calls")
        tab.locator("#top nav").get_by_role("link", name="Report").click()
        tab.locator("#report h2:text-is('Summary') ~ p .cite").first.click()
        expect(tab.locator(".view:not([hidden]) .exhibit mark").first).to_be_visible()


@pytest.mark.skipif(not ocr.is_available() and "CI" not in os.environ, reason="The ocr extra is not installed.")
def test_a_scan_has_its_crop_and_its_comment(server, open_as, monkeypatch):
    monkeypatch.setattr(test_ocr, "ROWS", [*test_ocr.ROWS[:-1], ["Total", "2,800", "1,890"]])
    task = server.submit("scan.pdf", test_ocr.scan(pages=1))
    tab = open_as(f"tasks/{task}/review")
    expect(tab.locator(".crop figcaption")).to_contain_text("p. 1 (OCR)")
    assert tab.locator(".crop img").evaluate("img => img.decode().then(() => img.naturalWidth)") > 500
    assert tab.locator(".crop .box").count() == 3
    assert server.http.get(f"/tasks/{task}/files").json()["annotated"][0]["comments"] == 1
