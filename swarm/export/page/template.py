"""Assembles the page from its assets, with a content security policy that allows only those."""

import base64
import hashlib
from collections.abc import Mapping, Sequence
from functools import cache
from html import escape
from pathlib import Path
from string import Template

import msgspec

from swarm.export.page.content import content
from swarm.export.page.crops import Crops
from swarm.export.page.report_html import as_html
from swarm.protocol import Files
from swarm.state.decisions import Decision
from swarm.state.document import Document
from swarm.state.phrases import audit_title
from swarm.state.result import Result
from swarm.state.text.language import is_chinese

_STYLES = ("page.css", "evidence.css", "print.css")
# They are joined into one script, in which each may use what those before it define.
_SCRIPTS = (
    *("dom.js", "data.js", "decisions.js", "evidence.js"),
    *("tie-out.js", "verdict.js", "facts.js", "run.js", "routes.js"),
)


def render(
    result: Result, files: Files, documents: Mapping[str, Document], crops: Crops, decisions: Sequence[Decision]
) -> str:
    language = files.language or ("zh" if is_chinese(files.report) else "en")
    data = msgspec.json.encode(content(result, files, documents, crops, decisions, language)).decode()
    template, assets = _shell()
    return template.substitute(
        assets,
        language="zh-Hans" if language == "zh" else "en",
        title=escape(audit_title(result, language)),
        report=as_html(files, result),
        data=data.replace("<", "\\u003c"),  # So that no text can end its element.
    )


@cache
def _shell() -> tuple[Template, dict[str, str]]:
    style, script = _read(*_STYLES), _read(*_SCRIPTS)
    allowed = f"script-src {_digest(script)}; style-src {_digest(style)}; img-src data:"
    policy = f"default-src 'none'; {allowed}; base-uri 'none'; form-action 'none'"
    return Template(_read("page.html")), {"style": style, "script": script, "policy": policy}


def _read(*names: str) -> str:
    return "\n".join((Path(__file__).parent / "assets" / name).read_text(encoding="utf-8") for name in names)


def _digest(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"
