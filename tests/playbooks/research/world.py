"""The pure coordinator with a question, a small web and a few tools, all in memory."""

import msgspec
from omegaconf import OmegaConf

from swarm.bus.ports import sha256
from swarm.config.settings import Settings
from swarm.coordinator.state_machine import Tick
from swarm.playbooks.research import approvals
from swarm.protocol import Control
from swarm.roles.tools.builtin import BuiltIn
from swarm.roles.tools.builtin.arithmetic import evaluate
from swarm.state.failure import Failure
from swarm.state.tools import Hit, Listed, ToolOutput, ToolSpec
from tests.coordinator.scenario import Scenario
from tests.playbooks.research.scripted import CODE_ONLY, Script, say, use

MODEL = "local:scripted"
QUESTION = "What was the 2023 revenue of the company that bought Alder Pumps?"
BUYER, REVENUE = "Who bought Alder Pumps?", "What was the buyer's revenue in 2023?"
PAGES = {
    "https://news.test/alder": "# Alder Pumps is sold\n\nAlder Pumps was bought by Birch Industries in March 2022.\n",
    "https://birch.test/results": "# Birch Industries results\n\nRevenue was $412.5 million in 2023. Revenue was $375.0 million in 2022.\n",  # noqa: E501
}
TEXT = {"type": "object", "properties": {"text": {"type": "string"}}, "required": ["text"]}
TOOLS = (
    *BuiltIn(msgspec.convert({"tools": {"serper": {"key_env": "KEY"}}}, Settings)).specs(),
    *(
        ToolSpec(name=f"desk__{name}", server="desk", description=name, input_schema=TEXT, permission=level)
        for name, level in (("look", "read"), ("note", "write"), ("erase", "privileged"))
    ),
)
SHORT = {"answer": "short"}
FIND_BUYER = [use("web_search", query="alder buyer"), say("Birch Industries", "was bought by")]
FIND_REVENUE = [use("web_search", query="birch results"), say("$412.5 million", "$412.5")]
HOPS = [{"id": "a", "question": BUYER}, {"id": "b", "question": REVENUE, "after": ["a"]}]


def two_hops(**more):
    return Script({BUYER: FIND_BUYER, REVENUE: FIND_REVENUE}, **{"plans": [HOPS], **more})


class World(Scenario):
    """`pages` maps a URL to its Markdown or to a Failure. A search finds those that share a word with the query."""

    def __init__(self, script, question=None, *, pages=PAGES, sources=None, broken=None, **settings):
        if question is None:  # A plan that never gets to the revenue would be dropped.
            question = QUESTION if REVENUE in getattr(script, "turns", [REVENUE]) else BUYER
        self.pages, self.broken, self.used = pages, broken or {}, []
        usual = {
            "model": MODEL,
            "roles": CODE_ONLY,
            "models": {MODEL: {"tool_calls": "text"}},
            "urls": {"enabled": True},
        }
        usual["steps"] = [{"role": "summarizer"}] if settings.get("research", {}).get("answer") else []
        settings = OmegaConf.to_container(OmegaConf.merge(usual, settings))
        super().__init__(sources or {}, answer=script, question=question, **settings)

    def reply(self, sent):
        job, attempt, payload = sent
        if job.kind == "tools":
            return self.success(sent, msgspec.json.encode(Listed(tools=TOOLS)))
        if job.kind == "tool":
            wanted = msgspec.json.decode(payload)
            self.used.append((wanted["tool"], *wanted["arguments"].values()))
            output = self.broken.get(wanted["tool"]) or self._output(*self.used[-1])
            is_failure = isinstance(output, Failure)
            return self.failure(sent, output) if is_failure else self.success(sent, msgspec.json.encode(output))
        if job.role == "reader" and (wanted := msgspec.json.decode(payload))["text"]:
            sent = job, attempt, msgspec.json.encode(wanted | {"blob": self._stored(wanted["text"])})
        return super().reply(sent)

    def waiting(self):
        """Run until all that is left waits for approval."""
        self.tell(Tick())
        while self.sent:
            self.tell(self.reply(self.sent.pop(0)))
            self.tell(Tick())
        return approvals.waiting(self.run)

    def decide(self, approval, action="approve", **more):
        return self.tell(Control(action=action, approval=approval.id, by="someone", **more))

    def _output(self, tool, argument):
        if tool == "web_search":
            found = (url for url in self.pages if any(word in url for word in argument.lower().split()))
            return ToolOutput(hits=tuple(Hit(url=url, title=url, snippet=self._snippet(url)) for url in found))
        if tool == "calculate":
            return ToolOutput(text=f"{argument} = {evaluate(argument):f}")
        text = self.pages[argument] if tool == "fetch" else f"The desk has taken {argument}."
        return text if isinstance(text, Failure) else ToolOutput(blob=self._stored(text), suffix=".md")

    def _snippet(self, url):
        return page.message if isinstance(page := self.pages[url], Failure) else ""

    def _stored(self, text):
        self.blobs[sha256(text.encode())] = text.encode()
        return sha256(text.encode())
