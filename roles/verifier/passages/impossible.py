"""The check for a percentage that cannot be: a share above 100, or a fall of more than everything."""

import re
from collections.abc import Iterator

from swarm.roles.verifier.passages import chinese, english
from swarm.roles.verifier.passages.ranges import range_of
from swarm.roles.verifier.passages.sentences import Figure, Sentence
from swarm.roles.verifier.passages.verdicts import failed
from swarm.roles.verifier.scope import Scope
from swarm.state.checks import Check

_CLAUSE = re.compile(r"[;，]|, |\b(?:and|while|but)\b")


def check_possible(scope: Scope) -> Iterator[Check]:
    for sentence in scope.sentences:
        for figure in sentence.figures:
            if figure.kind != "P" or range_of(figure).low <= 100:
                continue
            if _is_share(figure, sentence):
                yield failed("impossible", [figure], figure, "warning", (
                    f"A share is stated as {figure.text}, but it cannot be more than 100%.",
                    f"文中比例为{figure.text}，但该比例不可能超过100%。",
                ))  # fmt: skip
            elif _is_fall(figure, sentence):
                yield failed("impossible", [figure], figure, "warning", (
                    f"A fall is stated as {figure.text}, but what cannot be negative cannot fall by more than 100%.",
                    f"文中降幅为{figure.text}，但不能为负的数量降幅不可能超过100%。",
                ))  # fmt: skip


def _is_share(figure: Figure, sentence: Sentence) -> bool:
    said = sentence.text[: figure.at]
    if sentence.is_chinese:
        is_share = chinese.SHARE.search(figure.before[-60:]) and not chinese.MAY_EXCEED.search(said)
        return bool(is_share or chinese.BOUNDED_RATE.search(figure.before))
    is_share = english.WHOLE_GROUP.match(figure.after) and not english.MAY_EXCEED.search(sentence.text)
    return bool(is_share or english.BOUNDED_RATE.search(english.TIME.sub("", figure.before).replace("  ", " ")))


def _is_fall(figure: Figure, sentence: Sentence) -> bool:
    words = chinese if sentence.is_chinese else english
    said = sentence.text[: figure.at]
    moves = words.MOVE.findall(said[-20:])
    if not moves or moves[-1] not in words.FALLS or not re.search(rf"{moves[-1]}(?: by| of|了)? ?\Z", said):
        return False
    # The subject is in the fall's own clause, or else in the one before.
    clauses = _CLAUSE.split(said)
    subject = clauses[-1] if words.NEVER_NEGATIVE.search(clauses[-1]) else "".join(clauses[-2:])
    return bool(words.NEVER_NEGATIVE.search(subject)) and not (
        words.NET.search(subject.replace(moves[-1], "")) or words.SIGNED.search(subject)
    )
