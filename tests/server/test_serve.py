"""`swarm serve` over HTTP."""

import io
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import httpx2
import jsonschema
import pikepdf
import pytest

from swarm.protocol import decode
from swarm.runtime.reviews import NAME
from swarm.state.result import Result
from swarm.state.ticks import number_ids
from tests.export.saved_pages import TWO_SUMS
from tests.processes import EXAMPLE, eventually, long_report, swarm, swarm_json
from tests.server.served import TOKEN, serve

DRAFT = f"{TWO_SUMS}\nWe serve 900 towns.\n"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with serve(
        "--local",
        "--max-upload",
        "1",
        "--allow-host",
        "Review.example",
        SWARM_HOME=str(tmp_path_factory.mktemp("home")),
    ) as started:
        yield started


def test_an_upload_is_audited_listed_downloaded_and_deleted(server):
    task = server.submit(
        "C:\\Users\\a\\../年报 2025.pdf", EXAMPLE.read_bytes(), fields="revenue 2025\r\n\r\nnet income 2024"
    )
    result = server.result(task)
    assert [(source["name"], source["location"]) for source in result["sources"]] == [("年报 2025.pdf", None)]
    assert [field["name"] for field in result["fields"]] == ["revenue 2025", "net income 2024"]
    [listed] = server.http.get("/tasks", params={"q": "年报"}).json()["tasks"]
    assert (listed["task_id"], listed["errors"], listed["numbers_checked"]) == (task, 3, 130)

    def comments():
        with pikepdf.open(io.BytesIO(server.http.get(f"/tasks/{task}/files/annotated/年报 2025.pdf").content)) as pdf:
            return sum("/Contents" in item for page in pdf.pages for item in page.Annots)

    assert comments() == 3
    server.decide(task, result["findings"][0]["id"], verdict="dismissed")
    assert comments() == 2
    assert server.http.delete(f"/tasks/{task}").status_code == 200
    assert {server.http.get(f"/tasks/{task}{path}").status_code for path in ("", "/files/result.json", "/review")} == {
        404
    }


def test_a_draft_is_tied_out_and_a_question_is_answered_from_the_files_alone(server):
    tied = server.submit(
        "a.md", "Revenue was $4.2 million in 2023.", against=[("a.md", "Revenue: $4.2 million in 2023.")]
    )
    assert [row["status"] for row in server.result(tied)["tie_out"]] == ["matched"]
    asked = server.submit("a.md", "Revenue was $4.2 million in 2023.", question="What was revenue in 2023?")
    assert server.result(asked)["fields"][0]["facts"]
    assert "tools:\n  - search_sources\n  - calculate\n" in server.http.get(f"/tasks/{asked}/files/config.yaml").text


def test_every_route_needs_the_token_a_known_host_and_its_own_origin(server):
    paths = server.http.get("/openapi.json").json()["paths"]
    routes = [
        (method, path.format(id="x", name="x", finding="x", number="x")) for path in paths for method in paths[path]
    ]
    for method, path in [*routes, ("get", "/openapi.json"), ("get", "/absent")]:
        for headers, status in (
            ({"Authorization": ""}, 401),
            ({"Authorization": f"Bearer {TOKEN}x"}, 401),
            ({"Host": "other.example"}, 403),
            ({"Origin": "http://other.example"}, 403),
            ({"Origin": "http://127.0.0.1:1"}, 403),
            ({"Origin": "null"}, 403),
        ):
            assert server.http.request(method, path, headers=headers).status_code == status
    named = {"Host": "review.example", "Origin": "https://review.example"}
    assert server.http.get("/tasks", headers=named).status_code == 200
    assert (TOKEN in server.printed, server.url.startswith("http://127.0.0.1:")) == (False, True)


def test_the_address_sets_a_cookie_that_changes_nothing_without_an_origin(server):
    with httpx2.Client(base_url=server.url, trust_env=False) as browser:
        cookie = browser.get("/", params={"token": TOKEN}).headers["set-cookie"]
        assert ("HttpOnly" in cookie, TOKEN in cookie, browser.get("/tasks").status_code) == (True, False, 200)
        assert browser.delete("/tasks/x").status_code == 401
        assert browser.delete("/tasks/x", headers={"Origin": server.url}).status_code == 404


def test_no_request_makes_it_read_a_path_or_a_url(server):
    (secret := Path("secret.md").resolve()).write_text("Sales were $77 million.")
    for named in (str(secret), f"{server.url}/openapi.json"):
        for form in ({"data": {"files": named}}, {"files": {"files": (None, named)}}, {"json": {"files": [named]}}):
            assert server.http.post("/tasks", **form).status_code == 400
    task = server.submit(str(secret), "Sales were $5 million.")
    assert [fact["value"] for fact in server.result(task)["facts"]] == ["5000000"]
    for name in (str(secret), "..%2F..%2Fhome%2Fswarm.db", "sources", ".factswarm.json", "%00"):
        assert server.http.get(f"/tasks/{task}/files/{name}").status_code == 404


def test_bad_requests_are_refused_with_the_cause(server):
    large = server.http.post("/tasks", files={"files": ("a.md", b"1" * 1_000_001)})
    assert (large.status_code, "limit of 1 MB" in large.json()["error"]) == (413, True)
    opening = b'--b\r\nContent-Disposition: form-data; name="files"; filename="a.md"\r\n\r\n'
    unsized = {
        "content": iter([opening, b"1" * 1_000_001]),
        "headers": {"Content-Type": "multipart/form-data; boundary=b"},
    }
    assert server.http.post("/tasks", **unsized).status_code == 413
    for form, words in (
        ({"files": {"file": ("a.md", "1")}}, "no part 'file'"),
        ({"files": {"files": ("a.md", "1"), "against": ("b.md", "1")}}, "both as a draft and as a source"),
        ({"files": {"files": ("a.md", "1"), "against": ("b.md", "2")}, "data": {"question": "Why?"}}, "no question"),
    ):
        assert words in server.http.post("/tasks", **form).json()["error"]
    failed = server.submit("a.doc", b"old")
    assert "save it as .docx" in server.result(failed)["reason"]
    assert server.http.get(f"/tasks/{failed}/review").status_code == 200
    assert server.decide(failed, "absent", verdict="confirmed").status_code == 404
    assert server.decide(failed, "absent", by=" ").status_code == 400


def test_two_reviewers_do_not_overwrite_each_other_and_the_answers_are_as_described(server):
    task = server.submit("two.md", TWO_SUMS.replace("Toys", "Games"))
    first, second = (finding["id"] for finding in server.result(task)["findings"])
    assert server.decide(task, first, verdict="confirmed", note="Real").status_code == 200
    assert server.decide(task, second, note="Ask", by="Bo").status_code == 200
    late = server.decide(task, first, verdict="dismissed", by="Bo")
    [standing] = late.json()["decided"]["decisions"]
    assert (late.status_code, standing["verdict"], standing["by"], len(standing["at"])) == (409, "confirmed", "Ada", 20)
    assert server.decide(task, first, verdict="dismissed", by="Bo", revision=late.json()["revisions"][first]).is_success

    Path("a.md").write_text(TWO_SUMS.replace("Toys", "Games"))
    Path("d.json").write_bytes(server.http.get(f"/tasks/{task}/files/decisions.json").content)
    [findings] = (result["findings"] for result in swarm_json("run", "a.md", "--baseline", "d.json"))
    assert (findings[0]["decision"]["by"], findings[1]["note"]["note"]) == ("Bo", "Ask")

    api = server.http.get("/openapi.json").json()
    for path in ("/tasks", "/tasks/{id}", "/tasks/{id}/files", "/tasks/{id}/decisions"):
        schema = api["paths"][path]["get"]["responses"]["200"]["content"]["application/json"]["schema"]
        jsonschema.validate(server.http.get(path.format(id=task)).json(), schema | {"components": api["components"]})


def test_a_new_draft_inherits_and_keeps_what_it_inherited_after_a_restart_and_a_deletion(own_home):
    with serve() as server:
        first = server.submit("draft 1.md", DRAFT)
        result = decode(server.http.get(f"/tasks/{first}/files/result.json").content, Result)
        for finding in result.findings:
            server.decide(first, finding.id, verdict="confirmed", note=f"on {finding.id}")
        [number] = number_ids(result).values()
        assert server.http.put(f"/tasks/{first}/ticks/{number}", json={"ticked": True, "by": "Ada"}).is_success
    assert server.process.returncode == 0
    with serve(token="") as server:
        second = server.submit("final.md", DRAFT.replace("| 38 |", "| 31 |"))
        other = server.submit("draft 1.md", "We serve 900 towns.\n\nSales were $5 million.")
        assert (len(server.decided(second)["decisions"]), len(server.decided(second)["ticks"])) == (2, 1)
        assert (server.decided(other)["decisions"], server.decided(other)["ticks"]) == ([], [])
        revision = server.http.get(f"/tasks/{second}/decisions").json()["revisions"][result.findings[0].id]
        server.decide(second, result.findings[0].id, revision=revision)
        assert [len(server.decided(task)["decisions"]) for task in (first, second)] == [2, 1]
        revision = server.http.get(f"/tasks/{second}/decisions").json()["revisions"][result.findings[0].id]
        server.decide(second, result.findings[0].id, verdict="dismissed", revision=revision)
        listed = {task["task_id"]: task["dismissed"] for task in server.http.get("/tasks").json()["tasks"]}
        severities = {finding["id"]: finding["severity"] for finding in server.result(second)["findings"]}
        assert (listed[first], listed[second]) == ({}, {severities[result.findings[0].id]: 1})
        server.http.delete(f"/tasks/{first}")
        assert len(server.decided(second)["ticks"]) == 1
    swarm("rm", second)
    assert b"Ada" not in (own_home / NAME).read_bytes()
    assert (own_home / NAME).stat().st_mode & 0o077 == 0


def test_a_running_task_is_cancelled_and_one_that_a_killed_server_left_goes_on():
    def start(server):
        return server.http.post("/tasks", files={"files": ("long.md", long_report(1000))}).json()["id"]

    with serve() as server:
        task = start(server)
        assert {
            server.http.delete(f"/tasks/{task}").status_code,
            server.http.get(f"/tasks/{task}/files").status_code,
        } == {409}
        assert server.http.post(f"/tasks/{task}/cancel").is_success
        assert server.result(server.finished(task))["stop"] == "cancelled"
        task = server.http.post("/tasks", files={"files": ("a.pdf", EXAMPLE.read_bytes())}).json()["id"]
        server.process.kill()
    with serve() as server:
        assert len(server.result(server.finished(task))["findings"]) == 3


def test_with_nats_url_it_serves_the_fleet(fleet):
    fleet.ready("coordinator")
    with serve() as server:
        task = server.http.post("/tasks", files={"files": ("a.pdf", EXAMPLE.read_bytes())}).json()["id"]
        eventually(lambda: "no live worker" in (server.http.get(f"/tasks/{task}").json()["waits_for"] or ""))
        fleet.start("worker", "--role", "all")
        assert server.http.get(f"/tasks/{server.finished(task)}/files").json()["annotated"][0]["comments"] == 3
        assert [status["task_id"] for status in swarm_json("ls", "--fleet")] == [task]
        assert server.http.delete(f"/tasks/{task}").is_success


def test_a_port_in_use_and_a_later_format_are_refused_by_name(server, own_home):
    taken = swarm("serve", "--port", server.url.rpartition(":")[2])
    assert (taken.returncode, taken.stderr.count("\n"), "--port" in taken.stderr) == (2, 1, True)
    own_home.mkdir(exist_ok=True)
    with closing(sqlite3.connect(own_home / NAME)) as database:
        database.execute("PRAGMA user_version = 2")
    assert "newer version" in swarm("serve", "--port", "0").stderr


@pytest.mark.parametrize("code", ["from swarm.__main__ import main; main()", "import swarm; swarm.run"])
def test_on_windows_it_says_where_to_run(code):
    done = subprocess.run(
        [sys.executable, "-c", f"import sys; sys.platform = 'win32'; {code}"], capture_output=True, text=True
    )
    assert done.stderr.endswith("Use WSL, or open a `swarm serve` that runs on a server.\n")
    assert "swarm.run" in code or (done.returncode, done.stderr.count("\n")) == (2, 1)
