"""The page's interface text, from each pack's `page.toml`."""

from functools import cache

from swarm.config.models import Language
from swarm.state.lang import entries
from swarm.state.phrases import phrase

_OF_THE_REPORT = (
    *("error", "warning", "findings", "no findings", "no facts", "nothing found", "gaps", "sources", "none"),
    *("answer", "summary", "actions", "confidence", "high", "medium", "low", "not read", "legend", "no label"),
    *("finding columns", "fact columns", "action columns", "snippet source", "tool source", "memory source"),
    *("unread numbers", "tie-out", "about tie-out", "against source", "full stop", "no pass", "unchecked summary"),
    *("figure columns", "decisions heading"),
)


@cache
def interface(language: Language) -> dict[str, str]:
    return entries(language, "page") | {key: phrase(key, language) for key in _OF_THE_REPORT}
