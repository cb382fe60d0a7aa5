"""A task is untrusted input."""

import json

import pytest

from swarm.bus.embedded import open_embedded
from swarm.config.loader import Config
from swarm.runtime.intake import open_task

pytestmark = pytest.mark.anyio
SOURCES = [{"name": "a.md", "text": "Revenue was $4 million."}]


@pytest.fixture
async def opened(tmp_path):
    async with open_embedded(tmp_path, {}) as bus:

        def open_it(task, *overrides):
            data = task if isinstance(task, bytes) else json.dumps(task).encode()
            return open_task("t", data, Config(overrides=overrides), bus, "now")

        yield open_it


@pytest.mark.parametrize(
    ("task", "cause"),
    [
        (b"", "truncated"),
        (b"\xff\xfe", "malformed"),
        (b'{"x":' * 100_000, "recursion"),
        ([], "Expected `object`"),
        ({}, "`sources`"),
        ({"sources": []}, "needs `sources` or a `question`"),
        ({"sources": [{"name": "a"}]}, "exactly one of"),
        ({"sources": [{"name": "a", "path": "notes.txt"}]}, "unknown field `path`"),
        ({"sources": [{"name": "a", "blob": "../other/abc"}]}, "blob"),
        ({"sources": SOURCES, "fields": [" "]}, "fields"),
        ({"sources": SOURCES, "budget": {"max_rounds": 0}}, "max_rounds"),
        ({"sources": SOURCES, "nats": {"url": "elsewhere"}}, "unknown field `nats`"),
        ({"sources": SOURCES, "profile": "../profiles/quick"}, "Unknown profile"),
    ],
    ids=lambda value: str(value)[:30],
)
async def test_an_invalid_task_is_opened_with_its_cause(opened, task, cause):
    failure = (await opened(task)).invalid
    assert failure.code == "invalid_task"
    assert cause in failure.message


async def test_a_task_can_lower_its_budget_but_not_raise_it(opened):
    task = {"sources": SOURCES, "budget": {"max_rounds": 99, "max_seconds": 7, "max_tokens": 50_000}}
    budget = (await opened(task, "budget.max_rounds=3")).settings.budget
    assert (budget.max_rounds, budget.max_seconds) == (3, 7)


async def test_a_task_can_choose_a_profile(opened):
    settings = (await opened({"sources": SOURCES, "profile": "quick"})).settings
    assert (settings.budget.max_rounds, settings.report.key_facts) == (1, 15)


async def test_nothing_in_a_task_is_interpolated_and_the_log_gets_no_secret(opened, monkeypatch):
    monkeypatch.setenv("NATS_URL", "nats://ann:hunter2@127.0.0.1:1")
    event = await opened({"sources": SOURCES, "fields": ["${oc.env:NATS_URL}"]})
    assert event.fields[0].name == "${oc.env:NATS_URL}"
    assert event.settings.nats.url == "nats://***@127.0.0.1:1"


async def test_inline_text_is_read_as_text_unless_its_name_says_markup(opened):
    event = await opened({"sources": [{"name": name, "text": "x"} for name in ("a.MD", "a.pdf", "Q3 v.final")]})
    assert [source.read_as for source in event.sources] == ["a.MD", "a.pdf.txt", "Q3 v.final.txt"]


async def test_a_url_needs_no_name_and_lends_no_secret_to_one(opened):
    url = "https://ann:hunter2@a.test/q3?key=hunter2"
    event = await opened({"sources": [{"url": url}, {"url": url, "name": url}, {"url": url, "name": "Q3"}]})
    assert [source.name for source in event.sources] == ["https://a.test/q3?***"] * 2 + ["Q3"]
    assert "`name`" in (await opened({"sources": [{"text": "x"}]})).invalid.message


async def test_a_tasks_profile_does_not_turn_urls_on_or_raise_their_limits(opened, own_home):
    own_home.mkdir()
    (own_home / "config.yaml").write_text("profiles: {web: {urls: {enabled: true}, limits: {max_bytes: 999999999}}}")
    settings = (await opened({"sources": SOURCES, "profile": "web"})).settings
    assert (settings.urls.enabled, settings.limits.max_bytes) == (False, 100_000_000)
