"""Scripted models. Each answers a request from its text and schema alone, as a real one must."""

import re
from types import SimpleNamespace

from tests.mock_provider import fill

INVENTED = ("987,654", "987654", "9.87 billion", "1887", "ninety-seven", "九十七")


def seen(request):
    """A Request or a mock's Call, with its kind and the lines of its data."""
    schema = getattr(request, "reply_schema", None) or getattr(request, "schema", None)
    identity = request.system.partition("\n")[0]
    kinds = {
        "label": ("You label", "你为"),
        "judge": ("You check labels", "你对照"),
        "outline": ("You plan",),
        "section": ("You write one",),
        "style": ("You edit",),
        "rewrite": ("You correct",),
        "pairs": ("You check whether two",),
    }
    kind = next((kind for kind, starts in kinds.items() if identity.startswith(starts)), "other")
    return SimpleNamespace(kind=kind, schema=schema, user=request.user, lines=request.user.split("\n")[1:])


def quiet(request):
    """Adds nothing, and objects to nothing."""
    asked = seen(request)
    if asked.kind == "label":
        keys = re.findall(r"\[([A-Z])\]", asked.user)
        return {key: {"subject": "", "period": ""} for key in keys} | {"statements": []}
    if asked.kind == "judge":
        return dict.fromkeys(re.findall(r"^item\d+$", asked.user, re.MULTILINE), "supported")
    keys = re.findall(r"^p\d+$", asked.user, re.MULTILINE)
    answer = {"verdict": "unrelated", "basis": ""} if asked.kind == "pairs" else "no"
    return {"sections": [], "sentences": [], "statements": []} | dict.fromkeys(keys, answer)


def writing(request):
    """Writes a true sentence for each of a few facts."""
    asked = seen(request)
    facts = [parts for line in asked.lines if len(parts := line.split(" | ")) == 4]
    if asked.kind == "outline":
        return {"sections": [{"heading": "Figures", "facts": [parts[0] for parts in facts[:2]]}]}
    if asked.kind == "section":
        texts = {name: f"{subject} was {value} in {period}." for name, subject, period, value in facts}
        return {"sentences": [{"facts": [name], "text": text, "formula": ""} for name, text in texts.items()]}
    return quiet(request)


def labelling(statements=(), **labels):
    """Gives these labels, as (subject, period) by key, and is otherwise `writing`."""

    def answer(request):
        reply = writing(request)
        if seen(request).kind == "label":
            reply |= {key: {"subject": s, "period": p} for key, (s, p) in labels.items() if key in reply}
            reply["statements"] = [{"quote": q, "subject": s, "confidence": "high"} for q, s in statements]
        return reply

    return answer


def inventing(rng):
    """Puts a number of its own in every string that it may choose, mostly among true words, and agrees to all."""

    def spoil(value, schema):
        if isinstance(value, dict):
            return {
                key: spoil(item, schema["properties"][key])
                for key, item in value.items()
                if key in schema["properties"]
            }
        if isinstance(value, list):
            return [spoil(item, schema["items"]) for item in value]
        if "enum" in schema:
            return value
        words = value.split()
        words.insert(rng.randrange(len(words) + 1), rng.choice(INVENTED))
        return " ".join(words)

    def answer(request):
        asked = seen(request)
        if asked.kind in ("outline", "section"):
            return spoil(writing(request), asked.schema)
        words = " ".join(re.findall(r"[^\W\d]{4,}", asked.user)[2:4])
        return spoil(fill(asked.schema, words), asked.schema)

    return answer
