"""Assembles the page from its assets, with a content security policy that allows only those."""

import base64
import hashlib
from collections.abc import Mapping
from functools import cache
from html import escape
from pathlib import Path
from string import Template

import msgspec

from swarm.config.models import Language
from swarm.export.page.content import Served, content
from swarm.export.page.crops import Crops
from swarm.export.page.phrases import interface
from swarm.export.page.report_html import as_html
from swarm.protocol import Files
from swarm.state.convergence import Stop
from swarm.state.decisions import Decisions
from swarm.state.document import Document
from swarm.state.lang.translation import translated
from swarm.state.phrases import audit_title
from swarm.state.result import Result

_STYLES = ("page.css", "evidence.css", "document.css", "print.css")
# They are joined into one script, in which each may use what those before it define.
_SCRIPTS = (
    *("dom.js", "words.js", "data.js", "decisions.js", "storage.js", "evidence.js", "report.js", "document.js"),
    *("inspector.js", "tie-out.js", "verdict.js", "facts.js", "run.js"),
)


def render(
    result: Result,
    files: Files,
    documents: Mapping[str, Document],
    crops: Crops,
    decisions: Decisions,
    served: Served | None = None,
) -> str:
    data = content(result, files, documents, crops, decisions) | {"served": served}
    scripts = (*_SCRIPTS, *(("http.js", "served.js") if served else ()), "routes.js")
    title = audit_title(result, files.report_language)
    return _page(_STYLES, scripts, files.report_language, title, data, as_html(files, result))


def render_home(language: Language, data: dict[str, object]) -> str:
    """The first page of a server."""
    terms = {name: translated(name, language) for name in (*Stop, "queued", "running", "interrupted")}
    data |= {"words": interface(language), "terms": terms, "served": Served(root="./")}
    return _page(("page.css", "home.css"), ("dom.js", "words.js", "http.js", "home.js"), language, "factswarm", data)


def _page(
    styles: tuple[str, ...],
    scripts: tuple[str, ...],
    language: Language,
    title: str,
    data: dict[str, object],
    report: str = "",
) -> str:
    template, assets = _shell(styles, scripts)
    return template.substitute(
        assets,
        language="zh-Hans" if language == "zh" else "en",
        title=escape(title),
        report=report,
        data=msgspec.json.encode(data).decode().replace("<", "\\u003c"),  # So that no text can end its element.
    )


@cache
def _shell(styles: tuple[str, ...], scripts: tuple[str, ...]) -> tuple[Template, dict[str, str]]:
    style, script = _read(*styles), _read(*scripts)
    allowed = f"script-src {_digest(script)}; style-src {_digest(style)}; img-src data:"
    allowed += "; connect-src 'self'" * ("http.js" in scripts)
    policy = f"default-src 'none'; {allowed}; base-uri 'none'; form-action 'none'"
    return Template(_read("page.html")), {"style": style, "script": script, "policy": policy}


def _read(*names: str) -> str:
    return "\n".join((Path(__file__).parent / "assets" / name).read_text(encoding="utf-8") for name in names)


def _digest(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"
