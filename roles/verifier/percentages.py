"""Recognises the rows and columns that hold shares or margins."""

from swarm.roles.extractor.table_labels import bare_name
from swarm.roles.verifier.series import Series
from swarm.state.dictionary import Dictionary
from swarm.state.lang import patterns

words = patterns("tables")
said = patterns("relations")


def is_share(series: Series, track: int) -> bool:
    label = series.tracks[track].label
    if said.change.search(label):
        return False
    terms = [item.terms[track] for item in series.items[:40] if track in item.terms and item.terms[track].value]
    if 2 * sum(term.unit == "%" for term in terms) > len(terms):
        return bool(said.share.search(label)) or series.noun == "row" or "%" in label or bool(said.ratio.search(label))
    return bool(words.share_of.search(label)) and all(abs(term.value) <= 100 for term in terms)


def measure_of(label: str, dictionary: Dictionary) -> str | None:
    if said.tax_rate.fullmatch(name := bare_name(label).strip("% ")):
        return "tax rate"
    entry = dictionary.entry(said.of_a_margin.sub("", name))
    return entry.name if entry else None
