"""Shares that a sentence gives for all the parts of a whole add up to 100."""

from collections.abc import Iterator
from decimal import Decimal

from swarm.roles.rules.rule import Example, Rule
from swarm.roles.verifier.passages.comparisons import SPELLED_OUT, failed_in_text, passed_in_text
from swarm.roles.verifier.passages.lists import label_of
from swarm.roles.verifier.passages.partitions import runs_in
from swarm.roles.verifier.passages.ranges import range_of, total_of
from swarm.roles.verifier.passages.sentences import UNSPACED_WORDS, words_of
from swarm.roles.verifier.scope import Scope
from swarm.state.checks import Check, Witnesses
from swarm.state.interval import exactly
from swarm.state.lang.messages import text
from swarm.state.precompiled import compiled
from swarm.state.text.clauses import Sentence, SentenceFigure

_RATIO = compiled(r"(?<![A:])A(?: ?[:∶] ?A){2,}")
_JUST_OVER = 105
_CLOSED = {**SPELLED_OUT, "closed_list": 1}


def check(scope: Scope) -> Iterator[Check]:
    for sentence in scope.sentences:
        for found in _RATIO.finditer(sentence.text) if UNSPACED_WORDS.structure.search(sentence.text) else ():
            terms = [figure for figure in sentence.figures if found.start() <= figure.at < found.end()]
            # 1:2.5:3 is a ratio too, but not of percentages.
            is_percent = (
                UNSPACED_WORDS.sector.search(sentence.text) and total_of(terms).value > 30 and terms[0].text != "1"
            )
            yield from _hundred(terms, _CLOSED if is_percent else None)
        if sentence.text.count("P") > 1:
            yield from _in_spaced(sentence) if sentence.grammar.spaced else _in_unspaced(sentence)


def _in_unspaced(sentence: Sentence) -> Iterator[Check]:
    said = [
        (f, found) for f in sentence.figures if f.kind == "P" and (found := UNSPACED_WORDS.share.search(f.before[-60:]))
    ]
    shares = [figure for figure, _ in said]
    has_one_base = len({found["base"] for _, found in said if found["base"]}) <= 1
    for places, matches in runs_in([label_of(found["part"]) for _, found in said]):
        frames = {(found.string[: found.start()], found.string[found.end() :]) for found in matches}
        # Towns and villages may each have a share of their own total, as an Engel coefficient is.
        is_of_people = all(not before and not UNSPACED_WORDS.population.sub("", after) for before, after in frames)
        is_sure = has_one_base and len(frames) == 1 and (len(places) > 2 or is_of_people)
        yield from _hundred([shares[at] for at in places], _CLOSED if is_sure else None)
        return
    for run in sentence.lists():
        if len(run) > 2 and run[0].kind == "P" and UNSPACED_WORDS.shares_in_turn.search(run[0].before):
            yield from _hundred(
                run, _CLOSED if UNSPACED_WORDS.all_sectors.search(run[0].before) and len(run) == 3 else None
            )
            return
    if len(shares) > 1 and has_one_base:
        yield from _hundred(shares, _if_just_over(shares, sentence))


def _in_spaced(sentence: Sentence) -> Iterator[Check]:
    shares, words = [figure for figure in sentence.figures if figure.kind == "P"], words_of(sentence)
    own = sentence.grammar.patterns
    is_of_one_whole = words.share_verb.search(sentence.text) or any(words.of.match(f.after) for f in shares)
    if not is_of_one_whole or own.move.search(sentence.text):
        return
    is_closed = words.rest.search(shares[-1].before[-30:]) and not words.list.search(sentence.text, shares[0].at)
    is_sure = is_closed and len(sentence.times) < 2 and not own.respectively.search(sentence.text)
    yield from _hundred(shares, _CLOSED if is_sure else _if_just_over(shares, sentence))


def _if_just_over(shares: list[SentenceFigure], sentence: Sentence) -> Witnesses | None:
    """Shares that fall short may leave something out, and those that are far over may overlap."""
    is_one_list = (
        len(shares) > 2
        and max(share.value for share in shares) < 100
        and len(sentence.times) < 2
        and not words_of(sentence).of_which.search(sentence.text, shares[0].at)
    )
    return {**SPELLED_OUT, "open_list": 1} if is_one_list and 100 < total_of(shares).value <= _JUST_OVER else None


def _hundred(shares: list[SentenceFigure], witnesses: Witnesses | None) -> Iterator[Check]:
    total = total_of(shares)
    if total.meets(exactly(100)):
        yield from passed_in_text("share", shares, None)
    elif witnesses:
        written = f"{' + '.join(share.text for share in shares)} = {total.value:f}"
        gap = abs(total.value - Decimal(100))
        given = [(share, range_of(share) + exactly(100 - total.value)) for share in shares]
        yield failed_in_text("share", given, None, witnesses, text("not_a_hundred", written=written, gap=f"{gap:f}"))


RULE = Rule(
    passage=check,
    examples=(
        Example("Shops accounted for 48% of sales, the web for {}% and trade for the remaining 17%.", "35", "45"),
    ),
)
