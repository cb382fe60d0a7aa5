"""The check for a percentage that cannot be: a share above 100, or a fall of more than everything."""

from collections.abc import Iterator

from swarm.roles.verifier.passages.ranges import range_of
from swarm.roles.verifier.passages.sentences import words_of
from swarm.roles.verifier.passages.verdicts import failed
from swarm.roles.verifier.scope import Scope
from swarm.state.checks import Check
from swarm.state.lang.messages import text
from swarm.state.text.clauses import Figure, Sentence


def check_possible(scope: Scope) -> Iterator[Check]:
    for sentence in scope.sentences:
        for figure in sentence.figures:
            if figure.kind != "P" or range_of(figure).low <= 100:
                continue
            if (
                key := "share_over_whole"
                if _is_share(figure, sentence)
                else _is_fall(figure, sentence) and "fall_over_whole"
            ):
                yield failed("impossible", [figure], figure, "warning", text(key, value=figure.text))


def _is_share(figure: Figure, sentence: Sentence) -> bool:
    words = words_of(sentence)
    is_share = words.share.search(figure.before[-60:]) or words.whole_group.match(figure.after)
    may_exceed = words.may_exceed.search(sentence.text if sentence.grammar.spaced else sentence.text[: figure.at])
    return bool((is_share and not may_exceed) or words.bounded_rate.search(figure.before))


def _is_fall(figure: Figure, sentence: Sentence) -> bool:
    words, said = words_of(sentence), sentence.text[: figure.at]
    moves = list(sentence.grammar.patterns.move.finditer(said, max(0, len(said) - 20)))
    if (
        not moves
        or sentence.grammar.way(move := moves[-1][0]) >= 0
        or not words.fall_before.match(said, moves[-1].end())
    ):
        return False
    # The subject is in the fall's own clause, or else in the one before.
    clauses = words.clause_break.split(said)
    subject = clauses[-1] if words.never_negative.search(clauses[-1]) else "".join(clauses[-2:])
    is_signed = words.net.search(subject.replace(move, "")) or words.signed.search(subject)
    return bool(words.never_negative.search(subject)) and not is_signed
