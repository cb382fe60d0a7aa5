"""The server's pages and report.html in Firefox, as it comes and with storage and cookies off."""

import json
from pathlib import Path

import pytest

from benchmarks.page.firefox import NO_STORAGE, firefox
from tests.deploy.shipped import program
from tests.processes import EXAMPLE, eventually
from tests.server.served import TOKEN, serve


@pytest.mark.parametrize("preferences", [{}, NO_STORAGE], ids=["plain", "no storage"])
def test_a_report_is_uploaded_and_reviewed_on_the_server_and_then_as_a_file(preferences, tmp_path):
    downloads = {"browser.download.folderList": 2, "browser.download.dir": str(tmp_path)}
    with serve() as server, firefox(tmp_path / "profile", preferences | downloads, program("firefox-esr")) as tab:
        tab.visit(f"{server.url}/?token={TOKEN}")
        tab.type("[name=files]", str(EXAMPLE))
        tab.click("[type=submit]")
        assert tab.text("#verdict h1") == "96% of the numbers checked: 3 errors, 0 warnings"
        eventually(lambda: tab.evaluate("document.querySelector('.crop img').naturalWidth") > 500)
        tab.type(".name", "Ada")
        tab.type(".deciding textarea", "See the ledger")
        tab.click(".dismiss")
        tab.click(".lead a[href^='#document']")
        tab.click(".tick-off:not([hidden])")
        [task] = (line["task_id"] for line in server.http.get("/tasks").json()["tasks"])
        decided = eventually(lambda: (now := server.decided(task))["ticks"] and now)
        assert [(said["verdict"], said["note"], said["by"]) for said in decided["decisions"]] == [
            ("dismissed", "See the ledger", "Ada")
        ]
        assert (TOKEN in tab.evaluate("location.href")) == bool(preferences)
        tab.click(".downloads summary")
        tab.click(".downloads a[href*='report.html']")
        eventually(lambda: Path("report.html").exists() and Path("report.html").read_text().endswith("</html>\n"))

        tab.visit(Path("report.html").resolve().as_uri())
        assert tab.text("#verdict h1").endswith("2 errors, 0 warnings")
        tab.click(".confirm")
        tab.click(".saving button")
        saved = json.loads(eventually(lambda: Path("decisions.json").exists() and Path("decisions.json").read_text()))
    assert ([said["verdict"] for said in saved["decisions"]], len(saved["ticks"])) == (["confirmed"], 1)
