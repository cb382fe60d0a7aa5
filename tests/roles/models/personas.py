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
        "links": ("You find the figures", "你找出"),
        "explain": ("You review warnings", "你复核"),
    }
    kind = next((kind for kind, starts in kinds.items() if identity.startswith(starts)), "other")
    return SimpleNamespace(kind=kind, schema=schema, user=request.user, lines=request.user.split("\n")[1:])


def quiet(request):
    """Adds nothing, and objects to nothing."""
    asked = seen(request)
    if asked.kind == "label":
        return {"labels": [], "statements": []}
    if asked.kind == "judge":
        return verdicts(request, "supported")
    return {key: [] for key in ("sections", "sentences", "statements", "links", "explanations")}


def verdicts(request, word):
    return {"verdicts": [{"id": item, "verdict": word} for item in re.findall(r"^item\d+", request.user, re.MULTILINE)]}


def linking(kind, *terms):
    """Links each number to the offered figures that are printed so, and is otherwise `quiet`."""

    def answer(request):
        if seen(request).kind != "links":
            return quiet(request)
        patterns = (rf"\[(C\d+)\][^\[\n]*= {re.escape(t)}(?:;|\n)|{re.escape(t)}\[(C\d+)\]" for t in terms)
        of = [found[1] or found[2] for pattern in patterns if (found := re.search(pattern, request.user))]
        return {"links": [{"id": name, "kind": kind, "of": of} for name in re.findall(r"\[(N\d+)\]", request.user)]}

    return answer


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
            reply["labels"] = [{"id": key, "subject": s, "period": p} for key, (s, p) in labels.items()]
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
        if asked.kind == "judge":
            return verdicts(request, "supported")
        if asked.kind == "label":
            reply = spoil(fill(asked.schema, words), asked.schema)
            return reply | {"labels": [reply["labels"][0] | {"id": k} for k in re.findall(r"\[([A-Z]+)\]", asked.user)]}
        return spoil(fill(asked.schema, words), asked.schema)

    return answer
