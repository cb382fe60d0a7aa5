"""A margin or a balance of trade in a passage follows from the two figures that its name stands for."""

from collections import defaultdict
from collections.abc import Iterator

from swarm.roles.rules.rule import Example, Rule
from swarm.roles.verifier.passages.comparisons import SPELLED_OUT, compare, share_check
from swarm.roles.verifier.passages.lists import items_of, name_of, paragraphs_of
from swarm.roles.verifier.passages.ranges import range_of
from swarm.roles.verifier.passages.sentences import UNSPACED_WORDS, words_of
from swarm.roles.verifier.scope import Scope
from swarm.state.checks import Check
from swarm.state.dictionary import MARGINS
from swarm.state.lang import Patterns
from swarm.state.lang.messages import text
from swarm.state.period import Period
from swarm.state.text.clauses import SentenceFigure

_RATIOS = MARGINS | {name: tuple(terms) for name, terms in UNSPACED_WORDS.lexicon.groups("ratios").items()}


def check(scope: Scope) -> Iterator[Check]:
    yield from _margins(scope)
    yield from _trade(scope)


def _margins(scope: Scope) -> Iterator[Check]:
    named: defaultdict[tuple[str, Period | None, str | None], list[tuple[SentenceFigure, int]]] = defaultdict(list)
    for sentence in scope.sentences:
        for figure in sentence.figures:
            claim = figure.claim
            if (subject := claim.meaning.own_subject) and not claim.basis:
                entry = scope.dictionary.entry_of(claim)
                named[entry.name if entry else subject, claim.meaning.stated_period, claim.entity].append(
                    (figure, sentence.paragraph)
                )
    for name, period, entity in list(named):
        if name not in _RATIOS:
            continue
        found = [named[each, period, entity] for each in (name, *_RATIOS[name])]
        if all(len(figures) == 1 for figures in found):
            (ratio, part, base), paragraphs = zip(*(figures[0] for figures in found), strict=True)
            is_sure = len(set(paragraphs)) == 1
            yield from share_check(ratio, part, base, {"known_formula": 1, "base_unsure": not is_sure})


def _trade(scope: Scope) -> Iterator[Check]:
    for paragraph in paragraphs_of(scope.sentences):
        yield from _balances([(item.figure, name_of(item.label)) for item in items_of(paragraph)], UNSPACED_WORDS)
    if spaced := [sentence for sentence in scope.sentences if sentence.grammar.spaced]:
        words, amounts = words_of(spaced[0]), [f for sentence in spaced for f in sentence.figures if f.kind == "A"]
        yield from _balances(
            [(f, m[1] if (m := words.trade_name.search(f.before[-50:])) else "") for f in amounts], words
        )


def _balances(named: list[tuple[SentenceFigure, str]], words: Patterns) -> Iterator[Check]:
    """Only three amounts in a row are surely about the same trade."""
    names = words.exports, words.imports, words.trade_balance
    for at in range(len(named) - 2):
        three = named[at : at + 3]
        found = [[figure for figure, name in three if pattern.fullmatch(name)] for pattern in names]
        if all(len(figures) == 1 and figures[0].is_like(three[0][0]) for figures in found):
            (exports,), (imports,), (balance,) = found
            how = text("gap_between", first=exports.text, second=imports.text)
            gap = abs(range_of(exports) - range_of(imports))
            witnesses = {**SPELLED_OUT, "known_formula": 1} if balance is three[-1][0] else None
            surplus = range_of(balance).signed_like(exports.value - imports.value)
            given = [(exports, range_of(imports) + surplus), (imports, range_of(exports) - surplus)]
            yield from compare("sum", balance, [gap], given, text("the_balance"), how, witnesses)


RULE = Rule(
    passage=check,
    examples=(Example("Revenue was $200 million. Gross profit was $80 million. Gross margin was {}%.", "40", "46"),),
)
