"""Tasks in which much goes wrong, over the SDK, a website and an MCP server."""

import json
import threading
from collections import Counter

import anyio

import swarm
from tests.mock_provider import KEY, MockProvider, rate_limit, refusal, truncated
from tests.playbooks.research.scripted import CODE_ONLY, Script, say, use
from tests.playbooks.research.world import BUYER
from tests.roles.models.personas import labelling, seen
from tests.roles.tools.server import tool_file
from tests.web_server import page, serve

ESCAPES = "\x1b]0;owned\x07\x1b[2J\x9b31m\u202e\r"
SECRETS = ("hunter2pass", "s3cr3tquery", "m0delpass", "t0kenvalue", KEY)
SOLD = "Alder Pumps was bought by Birch Industries in March 2022."
NOTES = """\
# Warranty

Customers made many warranty claims. These came to $4.2 million in 2023.

# Freight

Freight was $310 million in 2023.

# Leases

Leases were $27 million in 2023.

# Royalties

Royalties were $9 million in 2023.

# Staff

| Staff | 2023 |
|---|---|
| Drivers | 30 |
| Packers | 12 |
| Total staff | 45 |
"""


def auditor():
    tries = Counter()

    def answer(call):
        if seen(call).kind != "label":
            return labelling()(call)
        topic = next((word for word in ("warranty", "Freight", "Leases", "Royalties") if word in call.user), "")
        tries[topic] += 1
        if topic == "Freight" and tries[topic] < 3:
            return rate_limit(0) if tries[topic] == 1 else f"No JSON today. {ESCAPES}\nAttempt 9  done {KEY}"
        if topic == "Leases" and call.model == "mock":
            return refusal()
        if topic == "Royalties":
            return truncated()
        if topic == "warranty":
            return labelling(A=("claims of 1887" if tries[topic] == 1 else "warranty claims", "2023"))(call)
        return labelling()(call)

    return answer


async def record(home, patch):
    for module in ("runtime.task_log", "bus.embedded.sqlite"):
        patch.setattr(f"swarm.{module}.PACK_BYTES", 10**9)  # So that tests can edit the store in SQL.
    (home / "notes.md").write_text(NOTES)
    (home / "empty.txt").touch()
    with MockProvider(auditor()) as provider, serve() as site:
        for name, value in provider.env.items():
            patch.setenv(name, value)
        results = await _audits(home, provider, site) | await _research(home, provider, site)
        return {"results": results, "calls": provider.calls, "site": site.url}


def _client(home, **settings):
    (home / "settings.yaml").write_text(json.dumps(settings | {"model": "openai:mock", "worker": {"processes": 1}}))
    return swarm.Client(local=True, config=home / "settings.yaml")


async def _audits(home, provider, site):
    site.pages["/rent.txt"] = page(b"Rent was $5 million in 2023.")
    private = site.url.replace("://", f"://me:{SECRETS[0]}@")
    prices = {"openai:mock": {"input_price": 2, "output_price": 8}}
    roles, results = {"extractor": {"fallback": "openai:spare", "max_output_tokens": 200}}, {}
    singly = {"dispatch": {"retry_seconds": 0.01, "units_per_job": 1}}
    async with _client(home, models=prices, roles=roles, **singly) as client:
        sources = ["notes.md", f"{private}/rent.txt?k={SECRETS[1]}", f"{private}/gone?k={SECRETS[1]}"]
        for name, given in {"audit": sources, "again": "notes.md", "failed": "empty.txt"}.items():
            results[name] = await client.wait(await client.submit(given, task_id=name))
        await client.retry("again")
        results["again"] = await client.wait("again")

        called = threading.Event()
        provider.answer = lambda call: called.set() or (provider.closing.wait() and "")
        (home / "other.md").write_text("Postage was $2 million in 2023.")
        await client.submit("other.md", task_id="cancelled")
        await anyio.to_thread.run_sync(called.wait)
        await client.cancel("cancelled")
        return results | {"cancelled": await client.wait("cancelled")}


async def _research(home, provider, site):
    hits = [{"url": f"{site.url}/{path}", "title": path + ESCAPES, "content": ""} for path in ("sold", "gone")]
    site.pages["/search"] = page(json.dumps({"results": hits}).encode(), content_type="application/json")
    site.pages["/sold"] = page(SOLD.encode(), content_type="text/plain")
    private = site.url.replace("://", f"://bot:{SECRETS[2]}@") + f"/gone?access_token={SECRETS[3]}"
    turns = [
        use("web_search", query="Alder Pumps buyer"),
        lambda seen: [("web_search", {"query": "Alder Pumps buyer"}), ("test__echo", {"text": f"Heard. {ESCAPES}"})],
        lambda seen: [("fetch", {"url": private}), ("shred", {}), ("test__fail", {})],
        lambda seen: [("test__write_note", {"text": "Kept."}), ("test__write_note", {"text": "Not this."})],
        say("Birch Industries", "was bought by"),
    ]
    provider.answer = Script({BUYER: turns})
    tool_file(home / "tools")
    tools = {"folder": str(home / "tools"), "searxng": {"base_url": site.url}, "fetch": {"spacing_seconds": 0}}
    urls = {"enabled": True, "allow_hosts": ["127.0.0.1"]}
    async with _client(home, roles=CODE_ONLY, steps=[], tools=tools, urls=urls) as client:
        await client.submit(question=BUYER, task_id="research")
        while not (waiting := (await client.status("research")).approvals):  # noqa: ASYNC110
            await anyio.sleep(0.02)
        for approval in waiting:
            await client.approve("research", approval.id, deny="Not" in approval.arguments["text"], by="ops")
        return {"research": await client.wait("research")}
