"""Fixtures and steps for report.html in Chromium.

A module that imports them has no async test, since Playwright holds this thread's event loop while it is open.
"""

import json
import os
from pathlib import Path

import pytest
from playwright.sync_api import expect

from benchmarks.page.chromium import chromium
from tests.deploy.shipped import program
from tests.processes import EXAMPLE, PATIENCE, swarm

expect.set_options(timeout=PATIENCE * 1000 / 3)


@pytest.fixture(scope="module")
def browser():
    with chromium(program("chromium")) as launched:
        yield launched


@pytest.fixture(scope="module")
def example(tmp_path_factory):
    folder = tmp_path_factory.mktemp("example")
    assert swarm("run", EXAMPLE, "--out", folder, env=os.environ | {"SWARM_HOME": str(folder / "home")}).returncode == 0
    return folder


@pytest.fixture
def tab(browser):
    """No test may make the page ask for anything, throw, or break its own policy."""
    trouble = []
    with browser.new_context(viewport={"width": 1280, "height": 800}) as context:
        page = context.new_page()
        page.on("request", lambda request: request.is_navigation_request() or trouble.append(request.url))
        page.on("console", lambda message: trouble.append(message.text))
        page.on("pageerror", lambda error: trouble.append(error.stack))
        page.trouble = trouble
        yield page
    assert [item for item in trouble if not item.startswith("data:")] == []


def visit(tab, folder="out", link=""):
    tab.goto(Path(folder, "report.html").resolve().as_uri() + link)


def texts(tab, selector):
    return tab.locator(f"{selector} >> visible=true").all_text_contents()


def press(tab, name):
    tab.get_by_role("button", name=name, exact=True).click()


def download(tab, name="decisions.json", key="decisions"):
    with tab.expect_download() as started:
        press(tab, "Save decisions")
    started.value.save_as(name)
    assert started.value.suggested_filename == "decisions.json"
    return json.loads(Path(name).read_text(encoding="utf-8"))[key]
