"""A share in a passage is its part over its base, where the passage gives all three."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from swarm.roles.rules.rule import Example, Rule
from swarm.roles.verifier.passages.comparisons import SPELLED_OUT, share_check
from swarm.roles.verifier.passages.lists import REACH, ListItem, items_of, label_of, name_of, paragraphs_of
from swarm.roles.verifier.passages.sentences import UNSPACED_WORDS, forms_of, words_of
from swarm.roles.verifier.scope import Scope
from swarm.state.checks import Check
from swarm.state.lang import UNSPACED
from swarm.state.text.clauses import Sentence, SentenceFigure, grammar
from swarm.state.text.labels import terms_of


def check(scope: Scope) -> Iterator[Check]:
    amounts = [figure for sentence in scope.sentences for figure in sentence.figures if figure.kind == "A"]
    for sentence in scope.sentences:
        for strand in sentence.strands() if "P" in sentence.text and sentence.grammar.spaced else ():
            yield from _in_one_phrase(strand)
            yield from _of_a_named_base(strand, amounts)
    for paragraph in paragraphs_of(scope.sentences):
        items = items_of(paragraph)
        for number, part in enumerate(paragraph):
            for figure in part.figures:
                if figure.kind == "P" and (said := UNSPACED_WORDS.share.search(figure.before[-60:])):
                    earlier = [item for item in items if item.figure.index < figure.index][-REACH:]
                    yield from _in_unspaced(figure, said, earlier, number)


def _in_one_phrase(sentence: Sentence) -> Iterator[Check]:
    at = {figure.at: figure for figure in sentence.figures}
    for pattern in forms_of(sentence, "shares"):
        for found in pattern.finditer(sentence.text):
            share, part, base = (at[found.start(name)] for name in ("share", "part", "base"))
            is_sure = not sentence.grammar.patterns.move.search(found[0] + part.before[-20:] + base.after[:12])
            yield from share_check(share, part, base, SPELLED_OUT if is_sure else None)
    for pattern in forms_of(sentence, "rates"):
        for found in pattern.finditer(sentence.text):
            # Such a rate may leave some of its base out, as those who could not be reached.
            share, part, base = (at[found.start(name)] for name in ("share", "part", "base"))
            yield from share_check(share, part, base, {**SPELLED_OUT, "may_be_missing": 1})


def _of_a_named_base(sentence: Sentence, amounts: list[SentenceFigure]) -> Iterator[Check]:
    """ "Revenue was $120 million. Research cost $30 million, or 25% of revenue." """
    at = {figure.at: figure for figure in sentence.figures}
    for found in words_of(sentence).share_of_a_name.finditer(sentence.text):
        share, part, name = at[found.start("share")], at[found.start("part")], terms_of(found["name"])
        bases = [
            f for f in amounts if f.index != part.index and name and terms_of(f.claim.meaning.own_subject or "") == name
        ]
        fitting = [check for base in bases for check in share_check(share, part, base, None)]
        yield from fitting[:1]
        period = part.claim.meaning.stated_period
        dated = [base for base in bases if (base.claim.meaning.stated_period, base.claim.basis) == (period, None)]
        is_current = period or part.index == sentence.figures[0].index
        if (
            not fitting
            and len(dated) == 1
            and is_current
            and not sentence.grammar.patterns.move.search(part.before[-20:])
        ):
            # The base may be a segment's and the share the company's, so only a near miss is sure.
            is_near = 1 < 200 * abs(part.value) / (dated[0].value * share.value or 1) < 4
            yield from share_check(share, part, dated[0], {**SPELLED_OUT, "base_unsure": not is_near})


def _in_unspaced(share: SentenceFigure, said: re.Match[str], earlier: list[ListItem], sentence: int) -> Iterator[Check]:
    subject = name_of(label_of(said["part"]))
    if subject:
        parts = [item for item in earlier if item.name.startswith(subject)][-1:]
    else:
        parts = [item for item in earlier[-1:] if item.sentence == sentence and ";" not in share.before]
    if not parts:
        return
    part = parts[0]
    others = [item for item in earlier if item is not part and item.figure.is_like(part.figure)]
    name = name_of(label_of(said["base"] or ""))
    named = [item for item in others if name and item.name == name]
    # A share in whole percent fits some amount by chance too easily.
    for base in named or (others[::-1] if share.claim.step < 1 else others[-1:]):
        if fitting := share_check(share, part.figure, base.figure, None):
            yield from fitting
            return
    # A city's share of "the whole province" is not a share of the city's own total, although both have one name.
    scope = UNSPACED_WORDS.scope.search(said["base"] or "")
    is_plain = part.name == subject if subject else _is_about(share, part)
    if len(named) == 1 and is_plain and part.name != name and (not scope or scope[0] in named[0].figure.before):
        yield from share_check(share, part.figure, named[0].figure, SPELLED_OUT)
    elif not name and not scope and is_plain and part.is_of_which and len(others) == 1:
        yield from share_check(share, part.figure, others[0].figure, {**SPELLED_OUT, "base_unsure": 1})


def _is_about(share: SentenceFigure, part: ListItem) -> bool:
    """Whether nothing but the part's own growth stands between it and the share."""
    return part.figure.after == share.before or bool(grammar(UNSPACED).link(replace(share, before=part.figure.after)))


RULE = Rule(
    passage=check, examples=(Example("Exports were $30 million, or {}% of sales of $120 million.", "25", "35"),)
)
