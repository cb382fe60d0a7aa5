"""A model that follows a script. It keeps no count of turns, so a call that is made again gets the same reply."""

import json
import re

from tests.mock_provider import tool_calls

OPENINGS = {
    "hints": ("You read a question", "你在研究开始前"),
    "plan": ("You plan research", "你为一项研究"),
    "cover": ("You check a plan", "你检查一份研究计划"),
    "turn": ("You research one part", "你借助工具"),
    "answer": ("You give the short answer", "你给出一个问题的简短答案"),
}
CODE_ONLY = {role: {"model": "none"} for role in ("extractor", "verifier", "aligner")}


def kind_of(asked):
    return next((kind for kind, openings in OPENINGS.items() if asked.system.startswith(openings)), "other")


def use(tool, **arguments):
    return lambda seen: [(tool, arguments)]


def say(answer, citing):
    """Cites the excerpts that have these words."""
    return lambda seen: {"answer": answer, "evidence": ids(seen, citing)}


def give_up(seen):
    return {"answer": "", "evidence": []}


def ids(seen, words, letter="E"):
    return list(dict.fromkeys(re.findall(rf"^({letter}\d+) .*{re.escape(words)}", seen, re.MULTILINE)))


def claim(value, citing, kind="number", **more):
    return lambda seen: {"facts": ids(seen, citing, "F"), "type": kind, "value": value, "confidence": "high", **more}


class Script:
    """`turns` has each sub-question's turns, of which the last repeats. `plans` is by default all of them at once."""

    def __init__(self, turns, *, plans=None, answers=(), hints=None, missing=()):
        self.turns, self.answers, self.hints, self.missing = turns, list(answers), hints or {}, missing
        self.plans = [list(turns)] if plans is None else list(plans)
        self.asked = []

    def seen(self, kind, sub=""):
        """What it was shown in the calls of this kind."""
        return [a.user for a in self.asked if kind_of(a) == kind and (not sub or _sub(a) == sub)]

    def __call__(self, asked):
        self.asked.append(asked)
        match kind_of(asked):
            case "hints":
                return self.hints
            case "cover":
                return {"missing": self.missing}
            case "plan":
                subs = self.plans.pop(0) if self.plans else []
                return {"questions": [{"question": sub} if isinstance(sub, str) else sub for sub in subs]}
            case "answer":
                return self.answers.pop(0)(asked.user)
            case "turn":
                return self._turn(asked)
        return {"sections": []}

    def _turn(self, asked):
        steps, taken = self.turns[_sub(asked)], max(map(int, re.findall(r"^Turn (\d+)\.", asked.user, re.M)), default=0)
        reply = steps[min(taken, len(steps) - 1)](asked.user)
        if isinstance(reply, list):
            calls = [{"tool": tool, "arguments": a if isinstance(a, str) else json.dumps(a)} for tool, a in reply]
            return tool_calls(*reply) if asked.tools else {"calls": calls}
        return tool_calls(("finish", reply)) if asked.tools and isinstance(reply, dict) else reply


def _sub(asked):
    return re.search(r"^(?:Your part: |你的部分：)(.*)", asked.system, re.MULTILINE)[1]
