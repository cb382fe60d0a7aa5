"""The check of figures that follow from two others by their names: margins, and the balance of trade."""

from collections import defaultdict
from collections.abc import Iterator

from swarm.roles.verifier.passages.lists import items_of, name_of, paragraphs_of
from swarm.roles.verifier.passages.ranges import range_of
from swarm.roles.verifier.passages.sentences import UNSPACED_WORDS, words_of
from swarm.roles.verifier.passages.shares import share_check
from swarm.roles.verifier.passages.verdicts import compare
from swarm.roles.verifier.scope import Scope
from swarm.state.checks import Check, Severity
from swarm.state.dictionary import MARGINS
from swarm.state.lang import Patterns
from swarm.state.lang.messages import text
from swarm.state.period import Period
from swarm.state.text.clauses import Figure

_RATIOS = MARGINS | {name: tuple(terms) for name, terms in UNSPACED_WORDS.lexicon.groups("ratios").items()}


def check_stated_margins(scope: Scope) -> Iterator[Check]:
    named: defaultdict[tuple[str, Period | None, str | None], list[tuple[Figure, int]]] = defaultdict(list)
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
            yield from share_check(ratio, part, base, "error" if is_sure else "warning")


def check_trade_balance(scope: Scope) -> Iterator[Check]:
    for paragraph in paragraphs_of(scope.sentences):
        yield from _balances([(item.figure, name_of(item.label)) for item in items_of(paragraph)], UNSPACED_WORDS)
    if spaced := [sentence for sentence in scope.sentences if sentence.grammar.spaced]:
        words, amounts = words_of(spaced[0]), [f for sentence in spaced for f in sentence.figures if f.kind == "A"]
        yield from _balances(
            [(f, m[1] if (m := words.trade_name.search(f.before[-50:])) else "") for f in amounts], words
        )


def _balances(named: list[tuple[Figure, str]], words: Patterns) -> Iterator[Check]:
    """Only three amounts in a row are surely about the same trade."""
    names = words.exports, words.imports, words.trade_balance
    for at in range(len(named) - 2):
        three = named[at : at + 3]
        found = [[figure for figure, name in three if pattern.fullmatch(name)] for pattern in names]
        if all(len(figures) == 1 and figures[0].is_like(three[0][0]) for figures in found):
            (exports,), (imports,), (balance,) = found
            how = text("gap_between", first=exports.text, second=imports.text)
            gap = abs(range_of(exports) - range_of(imports))
            severity: Severity | None = "error" if balance is three[-1][0] else None
            yield from compare("sum", balance, [gap], (exports, imports), text("the_balance"), how, severity)
