"""The check that shares which cover a whole add up to 100."""

import re
from collections.abc import Iterator
from decimal import Decimal

from swarm.roles.verifier.passages import chinese, english
from swarm.roles.verifier.passages.lists import label_of
from swarm.roles.verifier.passages.partitions import runs_in
from swarm.roles.verifier.passages.ranges import exactly, total_of
from swarm.roles.verifier.passages.sentences import Figure, Sentence
from swarm.roles.verifier.passages.verdicts import failed, passed
from swarm.roles.verifier.scope import Scope
from swarm.state.checks import Check, Severity

_RATIO = re.compile(r"(?<![A:])A(?: ?[:∶] ?A){2,}")
_TIMES = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)|quarter|prior|last|上年|去年")
_JUST_OVER = 105


def check_share_lists(scope: Scope) -> Iterator[Check]:
    for sentence in scope.sentences:
        for found in _RATIO.finditer(sentence.text) if chinese.STRUCTURE.search(sentence.text) else ():
            terms = [figure for figure in sentence.figures if found.start() <= figure.at < found.end()]
            # 1:2.5:3 is a ratio too, but not of percentages.
            is_percent = "产业" in sentence.text and total_of(terms).value > 30 and terms[0].text != "1"
            yield from _hundred(terms, "error" if is_percent else None)
        if sentence.text.count("P") > 1:
            yield from _in_chinese(sentence) if sentence.is_chinese else _in_english(sentence)


def _in_chinese(sentence: Sentence) -> Iterator[Check]:
    said = [(f, found) for f in sentence.figures if f.kind == "P" and (found := chinese.SHARE.search(f.before[-60:]))]
    shares = [figure for figure, _ in said]
    has_one_base = len({found["base"] for _, found in said if found["base"]}) <= 1
    for places, matches in runs_in([label_of(found["part"]) for _, found in said]):
        frames = {(found.string[: found.start()], found.string[found.end() :]) for found in matches}
        # Towns and villages may each have a share of their own total, as an Engel coefficient is.
        is_sure = has_one_base and len(frames) == 1 and (len(places) > 2 or frames <= {("", ""), ("", "人口")})
        yield from _hundred([shares[at] for at in places], "error" if is_sure else None)
        return
    for run in sentence.lists():
        if len(run) > 2 and run[0].kind == "P" and chinese.SHARES_IN_TURN.search(run[0].before):
            yield from _hundred(run, "error" if chinese.ALL_SECTORS.search(run[0].before) and len(run) == 3 else None)
            return
    if len(shares) > 1 and has_one_base:
        yield from _hundred(shares, _if_just_over(shares, sentence))


def _in_english(sentence: Sentence) -> Iterator[Check]:
    shares = [figure for figure in sentence.figures if figure.kind == "P"]
    is_of_one_whole = english.SHARE_VERB.search(sentence.text) or any(f.after.startswith(" of ") for f in shares)
    if not is_of_one_whole or english.MOVE.search(sentence.text):
        return
    is_closed = english.REST.search(shares[-1].before[-30:]) and not english.LIST.search(sentence.text, shares[0].at)
    is_sure = is_closed and len(_TIMES.findall(sentence.text)) < 2 and "respectively" not in sentence.text
    yield from _hundred(shares, "error" if is_sure else _if_just_over(shares, sentence))


def _if_just_over(shares: list[Figure], sentence: Sentence) -> Severity | None:
    """Shares that fall short may leave something out, and those that are far over may overlap."""
    is_one_list = (
        len(shares) > 2 and len(_TIMES.findall(sentence.text)) < 2 and "其中" not in sentence.text[shares[0].at :]
    )
    return "warning" if is_one_list and 100 < total_of(shares).value <= _JUST_OVER else None


def _hundred(shares: list[Figure], severity: Severity | None) -> Iterator[Check]:
    total = total_of(shares)
    if total.meets(exactly(100)):
        yield from passed("share", shares, None)
    elif severity:
        written = f"{' + '.join(share.text for share in shares)} = {total.value:f}"
        gap = abs(total.value - Decimal(100))
        yield failed("share", shares, None, severity, (
            f"The shares should add up to 100, but {written}, a difference of {gap:f}.",
            f"各项占比之和应为100，但{written}，相差{gap:f}。",
        ))  # fmt: skip
