"""URL sources through the command. Every URL is on the test's own server."""

import json
from pathlib import Path

import nats
import pytest

from tests.processes import EXAMPLE, PATIENCE, swarm, swarm_json, texts_in
from tests.web_server import page, redirect, serve


@pytest.fixture
def site():
    with serve() as server:
        yield server


def test_a_local_run_reads_urls_tries_again_where_it_helps_and_shows_no_secret(site):
    site.pages |= {
        "/latest": redirect("/file?key=hunter2"),
        "/file": [page(status=503), page(EXAMPLE.read_bytes(), content_type="application/octet-stream")],
    }
    login = site.url.replace("//", "//ann:hunter2@")
    done = swarm("run", f"{login}/latest?key=hunter2", f"{login}/gone#hunter2", "--out", "out")
    result = json.loads(Path("out/result.json").read_text())
    read, gone = result["sources"]
    assert (read["url"], read["error"], gone["name"]) == (f"{site.url}/latest?***", None, f"{site.url}/gone")
    assert "404" in gone["error"]
    assert read["accessed"] > gone["accessed"]
    assert sum(finding["severity"] == "error" for finding in result["findings"]) == 3
    assert [path for path, _ in site.requests].count("/gone") == 1
    assert rf"{site.url}/latest?\*\*\*, accessed {read['accessed'][:10]}" in Path("out/report.md").read_text()
    saved = texts_in("out")
    assert "hunter2" not in "".join([done.stdout, done.stderr, swarm("ls", "--json").stdout, *saved])


def test_urls_that_differ_in_their_query_are_different_tasks_and_changed_content_is_read_anew(site):
    site.pages["/"] = [page(), page(b"Revenue was $5 million in 2023.")]
    results = swarm_json("run", "--each", "--id", "t", f"{site.url}?a", f"{site.url}?b", f"{site.url}?a")
    assert sorted(result["facts"][0]["value"] for result in results) == ["4200000", "5000000"]
    assert "other sources" in swarm("run", "--id", "t-1", f"{site.url}?b").stderr


def test_urls_can_be_turned_off_and_a_retry_reads_them_once_they_are_on(site):
    [result] = swarm_json("run", site.url, "--id", "t", "--set", "urls.enabled=false")
    assert ("urls.enabled" in result["gaps"][0]["message"], site.requests) == (True, [])
    assert len(swarm_json("retry", "t", "--set", "urls.enabled=true")[0]["facts"]) == 1


def test_an_estimate_reads_the_url(site):
    [found] = swarm_json("run", site.url, "--estimate", "--model", "openai:any")
    assert (found["sources"], found["estimate"]["calls"] > 0, len(site.requests)) == ([site.url], True, 1)


def test_a_fleet_reads_no_url_until_its_coordinator_allows_it(fleet, site):
    fleet.ready("coordinator")
    fleet.start("worker", "--role", "all", "--set", "urls.enabled=true", "--set", "urls.allow_hosts=[127.0.0.1]")
    [result] = swarm_json("submit", "--wait", site.url, "--set", "urls.enabled=true")
    assert (result["gaps"][0]["kind"], site.requests) == ("unread_source", [])
    assert "urls.enabled" in result["gaps"][0]["message"]


@pytest.mark.anyio
async def test_a_fleet_reaches_only_the_private_hosts_on_its_workers_own_list(fleet, nats_server, site):
    listed = f"urls.allow_hosts=['{site.url.removeprefix('http://')}']"
    processes = [
        fleet.ready("coordinator", "--set", "urls.enabled=true", "--set", "urls.allow_hosts=[127.0.0.1]"),
        fleet.start("worker", "--role", "all", "--set", listed),
    ]
    Path("private.txt").write_text("Revenue was $9 million in 2023.")  # noqa: ASYNC240
    with serve() as unlisted:
        site.pages["/go"] = redirect(f"{unlisted.url}?key=hunter2")
        urls = [f"{site.url}?key=hunter2", unlisted.url, f"{site.url}/go", (Path.cwd() / "private.txt").as_uri()]
        async with await nats.connect(nats_server.url) as plain:
            answers = await plain.subscribe("swarm.done.t")
            await plain.request("swarm.tasks.t", json.dumps({"sources": [{"url": url} for url in urls]}).encode())
            done = (await answers.next_msg(PATIENCE)).data.decode()
    read, *refused = (source["error"] for source in json.loads(done)["sources"])
    assert (read, unlisted.requests) == (None, [])
    assert ["urls.allow_hosts" in error for error in refused] == [True, True, False]
    assert "http://" in refused[2]
    assert "hunter2" not in done + "".join(map(fleet.log, processes))
