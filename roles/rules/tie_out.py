"""Each figure of a draft stands in one of the sources that the draft is held against, or follows from two there.

It applies only to [a tie-out](../review.md#tie-out). The linker looks for what a sentence or a row of the draft means
in the sources. Failing that, a source may print the same digits under like words. A value alone never makes a match.
"""

from collections.abc import Iterator

from msgspec.structs import replace

from swarm.roles.aligner.directions import wrong_direction
from swarm.roles.aligner.disputes import KINDS, dispute, is_about_another
from swarm.roles.aligner.figures import AlignerFigure
from swarm.roles.aligner.linker import Linker
from swarm.roles.aligner.linker.echoes import Echo
from swarm.roles.aligner.linker.links import Links
from swarm.roles.aligner.linker.options import Option
from swarm.roles.aligner.linker.phrases import NumberPhrase
from swarm.roles.aligner.messages import against_source, formula
from swarm.roles.aligner.scope import TaskScope
from swarm.roles.aligner.value_lookup import Equals
from swarm.roles.rules.rule import Rule
from swarm.state.checks import Check
from swarm.state.facts import Claim


def check(scope: TaskScope) -> Iterator[Check]:
    if not (scope.against and scope.drafts):
        return
    linker = Linker(scope.sightings, scope.contexts, scope.dictionary, scope.drafts, scope.against)
    linked = {links.phrase.index: links for links in linker.links()}
    mentions = [AlignerFigure(index, sighting, sighting.claim) for index, sighting in enumerate(scope.sightings)]
    equals = Equals((one for one in mentions if one.source in scope.against), linker.lines)
    for mention in (one for one in mentions if one.source in scope.drafts):
        links = linked.get(mention.index)
        if links and (turned := wrong_direction(links)):
            yield _led_by(mention.index, turned)
            continue
        found = _borne_out(links) if links else None
        is_direct = found and len(found.figures) == 2
        if found and links and is_direct and _is_one_off(mention.claim, mentions[found.figures[1]].claim):
            is_direct, found = False, _one_off(links, found)
        if not is_direct and (equal := equals.of(mention)):
            found = Check(kind="conflict", passed=True, figures=(mention.index, equal.index))
        if found and links and _takes_a_part_for_the_year(links.phrase, mentions[found.figures[1]]):
            continue
        if found := found or (_different(links) if links else None):
            yield found


def _borne_out(links: Links) -> Check | None:
    phrase, option, echo = links.phrase, links.agreeing(links.options), links.agreeing(links.echoes)
    if option and not (_is_misdated(option) or is_about_another(phrase, option) or option.is_turned_by(phrase)):
        said, figures = formula(option), (phrase.index, *(cell.index for cell in option.cells))
        return Check(kind=KINDS[option.form], passed=True, figures=figures, message=said.en, chinese=said.zh)
    if echo and not _is_misdated(echo) and phrase.way * echo.other.way >= 0 and echo.features["same_basis"]:
        return Check(kind="conflict", passed=True, figures=(phrase.index, echo.other.index))
    return None


def _is_one_off(draft: Claim, source: Claim) -> bool:
    """Their ranges of rounding touch, but one value is not printed as both 14 and 15."""
    is_exact = not (draft.is_vague or source.is_vague)
    return is_exact and draft.step == source.step and abs(abs(draft.value) - abs(source.value)) == draft.step


def _one_off(links: Links, found: Check) -> Check:
    cells = ((option.odds, option.cells[0]) for option in links.options)
    linked = [*cells, *((echo.odds, echo.other) for echo in links.echoes)]
    odds, other = next(pair for pair in linked if pair[1].index == found.figures[1])
    said = against_source(links.phrase, other)
    return replace(found, passed=False, odds=odds, message=said.en, chinese=said.zh)


def _takes_a_part_for_the_year(phrase: NumberPhrase, source: AlignerFigure) -> bool:
    """A sentence that names a year is not borne out by the figure for a quarter or a half of it."""
    own, theirs = phrase.period, source.period
    return bool(own and own.is_year and own.year in phrase.years and theirs and theirs.grain in ("quarter", "half"))


def _is_misdated(candidate: Option | Echo) -> bool:
    return candidate.features["same_period"] < -1


def _is_of_the_same_time(phrase: NumberPhrase, rival: Option | Echo) -> bool:
    """Last year's report has the same rows, and says nothing of this year's figures."""
    seen = rival.features
    if not phrase.in_table or seen["same_period"] > 0:
        return seen["same_period"] >= 0
    is_alone = seen["figures"] == 1 and (isinstance(rival, Echo) or seen["row_lines"] == seen["periods"] == 1)
    return seen["same_period"] == 0 and is_alone


def _different(links: Links) -> Check | None:
    rival = links.rival
    if not (rival and _is_of_the_same_time(links.phrase, rival) and (found := dispute(links))):
        return None
    if len(found.figures) == 2:
        said = against_source(links.phrase, rival.other if isinstance(rival, Echo) else rival.cells[0])
        found = replace(found, message=said.en, chinese=said.zh)
    witnesses = tuple(pair for pair in found.witnesses if pair[0] != "other_source")
    return _led_by(links.phrase.index, replace(found, witnesses=witnesses))


def _led_by(own: int, found: Check) -> Check:
    return replace(found, figures=(own, *(figure for figure in found.figures if figure != own)))


RULE = Rule(task=check, examples=())
