"""The tie-out in report.html, in Chromium."""

from playwright.sync_api import expect

from tests.export.saved_pages import TWO_SUMS, saved
from tests.export.test_browser import browser, press, tab, texts, visit  # noqa: F401  Two are fixtures.
from tests.playbooks.tie_out.drafts import RIGHT, STALE, scenario

# ruff: noqa: F811


def test_each_figure_stands_beside_its_source_and_a_status_filters_them(tab):
    saved(scenario())
    visit(tab)
    assert texts(tab, "h1") == ["3 figures: 1 matched, 1 different, 1 not found"]
    tab.get_by_role("link", name="1 different").click()
    expect(tab.locator(".tied")).to_have_count(1)
    assert texts(tab, ".tied mark") == ["$64.8 million", "68.4"]
    draft, source = (tab.locator(".tied .exhibit").nth(n).bounding_box() for n in range(2))
    assert (draft["y"], draft["x"] + draft["width"] < source["x"]) == (source["y"], True)

    tab.get_by_label("Status").locator("visible=true").select_option("not_found")
    assert (texts(tab, ".tied mark"), tab.url.endswith("#tie-out?status=not_found")) == (["$310 million"], True)
    tab.get_by_label("Status").locator("visible=true").select_option("")
    assert texts(tab, ".tied .status") == ["matched", "different", "not found"]
    tab.locator(".tied").get_by_role("link", name="Finding 1 of 1").click()
    expect(tab.locator("article.finding")).to_be_visible()


def test_the_headline_turns_green_only_when_nothing_is_left_open(tab):
    saved(scenario(RIGHT + STALE))
    visit(tab)
    expect(tab.locator(".lead h1")).to_have_class("error")
    press(tab, "Dismiss")
    expect(tab.locator(".lead h1")).to_have_class("good")
    saved(scenario("Nothing is counted here."))
    visit(tab)
    assert texts(tab, "h1.warning") == ["No figure was read in the draft"]


def test_it_is_in_chinese_when_the_report_is_and_an_audit_has_no_such_view(tab):
    saved(scenario(report={"language": "zh"}))
    visit(tab, link="#tie-out")
    assert (texts(tab, "h1"), texts(tab, ".tied .status")) == (["来源核对"], ["相符", "不符", "未找到"])
    saved({"a.md": TWO_SUMS})
    tab.reload()
    assert texts(tab, "h1") == ["This report has nothing at that link."]
