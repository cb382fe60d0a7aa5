"""Writes an Office equation on one line, keeping the digits of its parts apart."""

import unicodedata
from typing import Any

from swarm.roles.reader.office.archive import tag_of
from swarm.roles.reader.office.symbols import in_font, superscript

MATH = "{http://schemas.openxmlformats.org/officeDocument/2006/math}"
_UNSEEN = ("del", "moveFrom", "phant")


def equation_text(element: Any) -> str:
    tag = tag_of(element)
    if tag == "t":
        # PowerPoint writes variables in Unicode's mathematical italics.
        letters = (unicodedata.normalize("NFKC", sign) if sign > "\uffff" else sign for sign in element.text or "")
        return in_font("".join(letters), None)
    if tag in _UNSEEN or tag.endswith("Pr"):
        return ""
    parts = [(tag_of(child), text) for child in element if (text := equation_text(child))]
    texts = [text for _, text in parts]
    match tag:
        case "sup" | "deg" if texts:
            exponent = "".join(texts)
            return up if (up := superscript(exponent)) != exponent else f"^{_grouped(exponent)} "
        case "sub" | "lim" if texts:
            return f"_{_grouped(''.join(texts))} "
        case "f":
            return f" {'/'.join(map(_grouped, texts))} "
        case "rad":
            return f" {dict(parts).get('deg', '')}√{_grouped(dict(parts).get('e', ''))} "
        case "d":
            between = _sign(element, "sepChr", "|")
            return _sign(element, "begChr", "(") + between.join(texts) + _sign(element, "endChr", ")")
        case "nary":
            return _sign(element, "chr", "∫") + "".join(texts)
        case "m" | "mr" | "eqArr" | "oMathPara":
            return "; ".join(texts)
        case "func":
            return " ".join(texts)
    return "".join(texts)


def _grouped(text: str) -> str:
    return text if text.replace(".", "").replace(",", "").isalnum() else f"({text.strip()})"


def _sign(element: Any, name: str, default: str) -> str:
    found = element.find(f"*/{MATH}{name}")
    return default if found is None else str(found.get(f"{MATH}val", ""))
