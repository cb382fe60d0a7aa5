"""Summarises a job's verdicts in a few words."""

from collections import Counter
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from swarm.coordinator import events as ev
from swarm.coordinator import research_events as rev
from swarm.state.checks import PlacedCheck
from swarm.state.facts import Pending
from swarm.state.phrases import count


def outcome_of(verdicts: Sequence[ev.Verdict]) -> str:
    if list(verdicts) == [ev.ProposalsJudged()]:
        return "nothing new"
    return ", ".join(words for verdict in _summed(verdicts) for words in _words(verdict))


def _summed(verdicts: Sequence[ev.Verdict]) -> Iterator[ev.Verdict]:
    """Those on the units of a batch as one."""
    if proposed := [verdict for verdict in verdicts if isinstance(verdict, ev.CandidatesProposed)]:
        yield replace(proposed[0], candidates=tuple(one for verdict in proposed for one in verdict.candidates))
    if judged := [verdict for verdict in verdicts if isinstance(verdict, ev.UnitJudged)]:
        yield ev.UnitJudged(
            unit="",
            sightings=tuple(one for verdict in judged for one in verdict.sightings),
            pending=tuple(one for verdict in judged for one in verdict.pending),
            checks=tuple(one for verdict in judged for one in verdict.checks),
        )
    yield from (verdict for verdict in verdicts if not isinstance(verdict, ev.CandidatesProposed | ev.UnitJudged))


def is_trouble(verdict: ev.Verdict) -> bool:
    match verdict:
        case ev.UnitJudged() | ev.ProposalsJudged():
            return bool(verdict.pending)
        case ev.SourceRead():
            return bool(verdict.unread_pages or verdict.omissions)
        case rev.ToolsListed():
            return bool(verdict.listed.down)
        case rev.Observed():
            return verdict.is_correction
        case rev.AnswerTried():
            return not verdict.answer
    return isinstance(verdict, ev.GivenUp | ev.ModelDown)


def _words(verdict: ev.Verdict) -> Iterator[str]:
    match verdict:
        case ev.SourceRead():
            yield count(len(verdict.units), "unit")
            yield from _some(verdict.unread_pages, "unread page")
            yield from _some(verdict.omissions, "unread part")
        case ev.CandidatesProposed():
            yield count(len(verdict.candidates), "candidate")
        case ev.UnitJudged():
            yield from _some(verdict.sightings, "number", " admitted")
            yield from _refused(verdict.pending)
            yield from _checks(verdict.checks)
        case ev.ProposalsJudged():
            yield from _some(verdict.sightings, "label", " admitted")
            yield from _some(verdict.statements, "statement", " admitted")
            yield from _refused(verdict.pending)
        case ev.JobsQueued():
            reviews = [piece.review for job in verdict.jobs for piece in job.pieces if not verdict.first]
            proposals = [item for review in filter(None, reviews) for item in (*review.labels, *review.statements)]
            yield from _some(proposals, "proposal", " sent to the verifier")
        case ev.WarningsExplained():
            yield f"{count(len(verdict.words), 'warning')} explained"
        case ev.FactsAligned() | ev.PairsJudged():
            yield from _checks(verdict.checks)
        case ev.FieldsLinked():
            yield f"{sum(bool(link.figures) for link in verdict.links):,} of {count(len(verdict.links), 'field')} found"
        case rev.FactsRanked():
            yield f"{count(len(verdict.facts), 'fact')} for the question"
        case rev.SourcesSearched():
            yield count(sum(len(hits) for _, hits in verdict.hits), "hit")
        case ev.ReportWritten():
            yield f"a report that cites {count(len(verdict.report.cited), 'fact')}"
        case ev.ModelDown():
            yield f"{verdict.model} counts as down from here on"
        case rev.ToolsListed():
            yield count(len(verdict.listed.tools), "tool")
            yield from (f"{name} is down: {why.message}" for name, why in verdict.listed.down.items())
        case rev.PlanDrafted():
            yield count(len(verdict.plan.questions), "sub-question")
        case rev.PlanChecked():
            yield from _some(verdict.missing, "part", " of the question left out")
        case rev.TurnTaken():
            yield f"asked for {count(len(verdict.turn.calls), 'tool call')}" if verdict.turn.calls else "no tool call"
        case rev.Observed() if verdict.is_correction:
            yield verdict.entry.results[0][0]
        case rev.ActionEnded(output=output) if output:
            yield from _some(output.hits, "hit")
            yield from filter(None, (output.text, "cut short" * output.is_cut, "cached" * bool(output.age_seconds)))
        case rev.AnswerTried(answer=answer):
            yield f"answer {answer.value} {answer.unit or ''}".rstrip() if answer else verdict.complaint


def _some(items: Sequence[object], noun: str, rest: str = "") -> list[str]:
    return [count(len(items), noun) + rest] if items else []


def _refused(pending: Sequence[Pending]) -> list[str]:
    reasons = Counter(item.reason for item in pending)
    return [f"{len(pending):,} refused by the gate ({', '.join(reasons)})"] if pending else []


def _checks(checks: Sequence[PlacedCheck]) -> list[str]:
    failed = sum(not placed.check.passed for placed in checks)
    return _some(checks, "check", f" ({failed:,} to weigh)" if failed else "")
