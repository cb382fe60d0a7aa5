"""The report's own words, from each pack's `report.toml`."""

from collections.abc import Mapping

from swarm.config.models import Language
from swarm.state.checks import Finding
from swarm.state.lang import entries


def phrase(key: str, language: Language) -> str:
    """A word that is not listed, such as a new kind of finding, stays as it is."""
    found = entries(language, "report").get(key)
    return found if isinstance(found, str) else key


def names(key: str, language: Language) -> Mapping[str, str]:
    """One of the file's tables. It is empty in a language that needs none."""
    return dict(entries(language, "report").get(key, {}))


def month_name(month: int, language: Language) -> str:
    return phrase("month names", language).split()[month - 1]


def kind_of(finding: Finding, language: Language) -> str:
    """With the code of its rule, by which it can be looked up or switched off."""
    return " · ".join(filter(None, (phrase(finding.kind, language), finding.rule)))
