"""The check of figures that follow from two others by their names: margins, and the balance of trade."""

import re
from collections import defaultdict
from collections.abc import Iterator

from swarm.roles.verifier.passages import chinese, english
from swarm.roles.verifier.passages.lists import items_of, name_of, paragraphs_of
from swarm.roles.verifier.passages.ranges import range_of
from swarm.roles.verifier.passages.sentences import Figure
from swarm.roles.verifier.passages.shares import share_check
from swarm.roles.verifier.passages.verdicts import compare
from swarm.roles.verifier.scope import Scope
from swarm.state.checks import Check, Severity
from swarm.state.dictionary import MARGINS

# Each ratio's part and base, by their names in the field dictionary or as written.
_RATIOS = MARGINS | {
    "资产负债率": ("total liabilities", "total assets"),
    "常住人口城镇化率": ("城镇常住人口", "常住人口"),
}


def check_stated_margins(scope: Scope) -> Iterator[Check]:
    named: defaultdict[tuple[str, str | None, str | None], list[tuple[Figure, int]]] = defaultdict(list)
    for sentence in scope.sentences:
        for figure in sentence.figures:
            claim = figure.claim
            if claim.subject and not claim.basis:
                entry = scope.dictionary.entry_of(claim)
                named[entry.name if entry else claim.subject, claim.period, claim.entity].append(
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
        yield from _balances([(item.figure, name_of(item.label)) for item in items_of(paragraph)], chinese.TRADE)
    amounts = [f for sentence in scope.sentences if not sentence.is_chinese for f in sentence.figures if f.kind == "A"]
    yield from _balances(
        [(f, m[1] if (m := english.TRADE_NAME.search(f.before[-50:])) else "") for f in amounts], english.TRADE
    )


def _balances(named: list[tuple[Figure, str]], names: tuple[str, str, str]) -> Iterator[Check]:
    """Only three amounts in a row are surely about the same trade."""
    for at in range(len(named) - 2):
        three = named[at : at + 3]
        found = [[figure for figure, name in three if re.fullmatch(pattern, name)] for pattern in names]
        if all(len(figures) == 1 and figures[0].is_like(three[0][0]) for figures in found):
            (exports,), (imports,), (balance,) = found
            how = f"the gap between {exports.text} and {imports.text} is", f"{exports.text}与{imports.text}之差为"
            gap = abs(range_of(exports) - range_of(imports))
            severity: Severity | None = "error" if balance is three[-1][0] else None
            yield from compare("sum", balance, [gap], (exports, imports), ("The balance", "差额"), how, severity)
