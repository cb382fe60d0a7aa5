"""A share or a gross margin is at most 100%, and what cannot be negative falls by at most 100%.

Deductions elsewhere may make such a figure right, so this is at most a warning.
"""

from collections.abc import Iterator

from swarm.roles.rules.rule import Example, Rule
from swarm.roles.verifier.messages import like, stated_as
from swarm.roles.verifier.passages.ranges import range_of
from swarm.roles.verifier.passages.sentences import words_of
from swarm.roles.verifier.percentages import measure_of
from swarm.roles.verifier.relations import both_ways
from swarm.roles.verifier.scope import Scope
from swarm.state.checks import Check, failed
from swarm.state.lang import patterns
from swarm.state.lang.messages import text
from swarm.state.text.clauses import Sentence, SentenceFigure

said = patterns("relations")

_MAY_EXCEED = {"may_exceed": 1}


def in_table(scope: Scope) -> Iterator[Check]:
    for series in both_ways(scope.series):
        for number, track in enumerate(series.tracks):
            cells = [(item.label, t) for item in series.items if (t := item.terms.get(number)) and t.unit == "%"]
            over = [(label, term) for label, term in cells if term.value > 100 + term.step]
            if not over or said.change.search(track.label):
                continue
            # Beside a negative part, such as eliminations, the others may well come to more than the whole.
            share = said.part_of_whole.search(track.label) and all(term.value >= 0 for _, term in cells)
            if not (share or measure_of(track.label, scope.dictionary) == "gross margin"):
                continue
            for label, term in over:
                if said.change.search(label) or (series.noun == "column" and "%" not in term.text and "%" in label):
                    continue
                excess = like(term.value - 100, term, scope.unit.decimal_mark, "")
                message = text("cell_over_whole", start=stated_as(series, label, number, term), excess=excess)
                yield failed("impossible", [term.index], message, _MAY_EXCEED, stated=term.index)


def in_passage(scope: Scope) -> Iterator[Check]:
    for sentence in scope.sentences:
        for figure in sentence.figures:
            if figure.kind != "P" or range_of(figure).low <= 100:
                continue
            if (
                key := "share_over_whole"
                if _is_share(figure, sentence)
                else _is_fall(figure, sentence) and "fall_over_whole"
            ):
                yield failed(
                    "impossible", [figure.index], text(key, value=figure.text), _MAY_EXCEED, stated=figure.index
                )


def _is_share(figure: SentenceFigure, sentence: Sentence) -> bool:
    words = words_of(sentence)
    is_share = words.share.search(figure.before[-60:]) or words.whole_group.match(figure.after)
    may_exceed = words.may_exceed.search(sentence.text if sentence.grammar.spaced else sentence.text[: figure.at])
    return bool((is_share and not may_exceed) or words.bounded_rate.search(figure.before))


def _is_fall(figure: SentenceFigure, sentence: Sentence) -> bool:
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


RULE = Rule(table=in_table, passage=in_passage, examples=(Example("Sales fell by {}% in 2024.", "14", "140"),))
