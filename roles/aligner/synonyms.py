"""Loose matches between two labels, which only a model may confirm."""

from swarm.state.lang import lexicon
from swarm.state.text.labels import Terms, loose_terms

DERIVING, SCOPES, _KNOWN = (
    frozenset().union(*map(loose_terms, lexicon("measures").words(key))) for key in ("deriving", "scoping", "known")
)


def extends(a: Terms, b: Terms) -> bool:
    """Whether one says all that the other does, and nothing that makes it another kind of figure."""
    return bool(a and b) and (a <= b or b <= a) and DERIVING.isdisjoint(a ^ b)


def may_be_synonyms(a: Terms, b: Terms) -> bool:
    """For words that no list knows. Labels that share a word are more often siblings, as two regions are."""
    return a.isdisjoint(b) and DERIVING.isdisjoint(a | b) and (_KNOWN.isdisjoint(a) or _KNOWN.isdisjoint(b))
