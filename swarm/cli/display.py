"""Terminal output. Text from sources is printed as plain text, never as markup or control codes."""

import sys
import time
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from swarm.export.baseline import SHORT_ID, Baseline
from swarm.protocol import TaskStatus
from swarm.runtime.progress import stage
from swarm.state.checks import Finding
from swarm.state.decisions import ReviewerNote, verdict_of
from swarm.state.facts import Evidence, Fact
from swarm.state.phrases import (
    checked,
    citation,
    clip,
    count,
    described,
    label,
    one_line,
    percent,
    severities,
    tied,
    tool_call,
)
from swarm.state.result import Gap, Result, RoleUsage, SourceInfo, TieOutRow, Usage

if TYPE_CHECKING:
    from rich.status import Status

MAX_LISTED = 10
MAX_NAMED = 3
LINE_SECONDS = 2.0


def say(*lines: str) -> None:
    print(*lines, sep="\n", flush=True)


def note(line: str) -> None:
    print(one_line(line), file=sys.stderr, flush=True)


def say_json(item: object) -> None:
    sys.stdout.buffer.write(msgspec.json.encode(item) + b"\n")
    sys.stdout.flush()


def say_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    from rich.cells import cell_len, set_cell_size

    lines = [list(header), *([one_line("" if cell is None else str(cell)) for cell in row] for row in rows)]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    say(*("  ".join(map(set_cell_size, line, widths)).rstrip() for line in lines))


def summary(
    result: Result, folder: Path, baseline: Baseline | None = None, gone: Sequence[ReviewerNote] = ()
) -> list[str]:
    if result.error and not result.sources:
        return [f"Task      {result.task_id}", f"Stopped   {result.stop}", f"          {one_line(result.reason)}"]
    about = f'"{one_line(result.question)}"' if result.question else _names(result.audited_sources)
    about += f" against {_names([source for source in result.sources if source.against])}" * result.is_tie_out
    facts = len(result.audited_facts)
    pending = f" ({count(len(result.pending), 'proposal')} held as pending)" if result.pending else ""
    numbers = result.numbers
    fields = [answer for answer in result.fields if answer.kind == "field"]
    is_short, has_failed = (any(gap.kind == kind for gap in result.gaps) for kind in ("unfunded", "model"))
    extent = f", {percent(result.completeness)} complete" * (result.completeness < 1)
    extent += ", marked for review" * result.review
    left = numbers.total - numbers.checked if not (result.question or result.is_tie_out) else 0
    none = "none among the numbers that were checked" if left else "none"
    return [
        f"Task      {result.task_id}: {about}",
        *_answer(result),
        *_tie_out(result),
        *_checked(result, baseline),
        f"Facts     {facts:,}{pending}" if facts or pending else "Facts     none; no number was read",
        f"Checks    {result.checks.passed:,} passed, {result.checks.failed:,} failed",
        f"Numbers   {numbers.agreed:,} agreed, {numbers.disputed:,} disputed, {numbers.unchecked:,} unchecked"
        + (f", {numbers.unread:,} unread" if numbers.unread else ""),
        f"Findings  {severities(result.findings) if result.findings else none}",
        *(_decided(result, baseline) if baseline else _listed([_finding(item) for item in result.findings])),
        *gone_lines(gone, result.is_all_checked),
        *([f"Fields    {sum(bool(f.facts) for f in fields)} of {len(fields)} filled"] if fields else []),
        *_listed(_still_disputed(result)),
        f"Gaps      {len(result.gaps) or 'none'}"
        + f" besides the {count(left, 'number')} that nothing checked" * bool(left),
        *_listed([gap_line(gap) for gap in result.gaps], "result.json"),
        *usage_lines(result.usage),
        f"Stopped   {result.stop} after {count(result.rounds, 'round')}{extent}",
        f"          {one_line(result.reason)}",
        f"Report    {folder / 'report.md'}{' (some material did not fit the model)' if result.lossy else ''}",
        f"Review    {folder / 'report.html'}",
        *_copies(result, folder),
        *([f"Next      swarm retry {result.task_id}{' --max-tokens N' * is_short}"] if is_short or has_failed else []),
    ]


def _checked(result: Result, baseline: Baseline | None) -> list[str]:
    """A question and a tie-out lead with their own outcome."""
    if result.question or result.is_tie_out or not result.numbers.total:
        return []
    lines = [f"Checked   {checked(result.numbers)}{', so this is no pass' * result.numbers.is_mostly_unchecked}"]
    ticked = baseline.ticked(result) if baseline else set()
    lines += [f"          A reviewer ticked off {len(ticked):,} more."] * bool(ticked)
    if figures := [item for item in result.unchecked_in_summary if item.place not in ticked]:
        shown = ", ".join(clip(item.text, 30) for item in figures[:MAX_LISTED]) + ", …" * (len(figures) > MAX_LISTED)
        lines.append(f"          Nothing bears out {count(len(figures), 'figure')} in the summary: {shown}")
    return lines


def _copies(result: Result, folder: Path) -> list[str]:
    names, lines = {source.id: source.name for source in result.sources}, list[str]()
    for copy in result.annotated:
        made = f"{folder / copy.file}, with {count(copy.comments, 'comment')}." if copy.file else ""
        said = " ".join(filter(None, (made or f"No copy of {names[copy.source]}.", copy.message)))
        lines.append(f"{'' if lines else 'Annotated':10}{one_line(said)}")
    return lines


def _names(sources: Sequence[SourceInfo]) -> str:
    names = ", ".join(one_line(source.name) for source in sources[:MAX_NAMED]) or "no source"
    return f"{names} and {len(sources) - MAX_NAMED:,} more" if len(sources) > MAX_NAMED else names


def _tie_out(result: Result) -> list[str]:
    if not result.is_tie_out:
        return []
    by_id = {fact.id: fact for fact in result.facts}
    unmatched = sorted((row for row in result.tie_out if row.status != "matched"), key=lambda row: row.status)
    unread = f"; {count(result.numbers.unread, 'more amount')} went unread" * bool(result.numbers.unread)
    return [f"Tie-out   {tied(result)}{unread}", *_listed([_unmatched(row, by_id[row.fact]) for row in unmatched])]


def _unmatched(row: TieOutRow, fact: Fact) -> str:
    held = f", against {', '.join(map(_placed, row.against[:MAX_NAMED]))}" if row.against else ""
    return f"{row.status.replace('_', ' ')}: {label(fact)}: {_placed(row.evidence)}{held}"


def _placed(evidence: Evidence) -> str:
    return f"{evidence.text} {citation([evidence])}"


def _finding(finding: Finding) -> str:
    said = f"{finding.severity}: {finding.message} [{finding.id[:SHORT_ID]}]"
    return f"{said} Note: {finding.review.note}" if finding.review and finding.review.note else said


def _decided(result: Result, baseline: Baseline) -> list[str]:
    groups: dict[str, list[str]] = {"new": [], "confirmed": [], "dismissed": []}
    for finding in result.findings:
        lapsed = " It was dismissed while it was only a warning." * baseline.has_lapsed(finding)
        groups[finding.decision.verdict if finding.decision else "new"].append(_finding(finding) + lapsed)
    shown = {name: items for name, items in groups.items() if items or (name == "new" and result.findings)}
    return [
        line for name, items in shown.items() for line in (f"{name.title():10}{len(items) or 'none'}", *_listed(items))
    ]


def change_lines(before: Result, after: Result, time: str) -> list[str]:
    """A finding is mended only if nothing took its place, its source is still there, and no new gap hides it."""
    if after.error:
        return [f"{time}  not audited", *_listed([gap_line(gap) for gap in after.gaps] or [one_line(after.reason)])]
    earlier, now = ({finding.id for finding in result.findings} for result in (before, after))
    new = [finding for finding in after.findings if finding.id not in earlier]
    gone = [finding for finding in before.findings if finding.id not in now]
    changed = [finding for finding in new if any(_is_same_slip(finding, old) for old in gone)]
    gone = [finding for finding in gone if not any(_is_same_slip(finding, other) for other in changed)]
    gaps = [gap_line(gap) for gap in after.gaps if gap not in before.gaps]
    kept = {source.location for source in after.sources}
    removed = {source.id: one_line(source.name) for source in before.sources if source.location not in kept}
    is_blind = any(source.error for source in after.sources) or gaps
    unseen = [finding for finding in gone if is_blind or any(e.source in removed for e in finding.evidence)]
    was = {finding.id: f"was: {finding.arithmetic or finding.message}" for finding in gone}
    groups = {
        "New": [_finding(finding) for finding in new if finding not in changed],
        "Changed": [f"still wrong: {_finding(finding)}" for finding in changed],
        "Mended": [was[finding.id] for finding in gone if finding not in unseen],
        "Not seen": [was[finding.id] for finding in unseen],
        "Removed": list(removed.values()),
        "New gaps": gaps,
    }
    lines = [line for title, items in groups.items() if items for line in (f"{title:<10}{len(items)}", *_listed(items))]
    head = f"{time}  {severities(after.findings) if after.findings else 'no findings'}; {checked(after.numbers)}"
    is_still = not lines and _tie_out(before) == _tie_out(after)
    return [head + "; nothing is new or mended" * is_still, *_tie_out(after), *lines]


def _is_same_slip(a: Finding, b: Finding) -> bool:
    """The same check of the same numbers, but for one that was typed anew."""
    texts = [Counter(evidence.text for evidence in finding.evidence) for finding in (a, b)]
    return a.rule == b.rule and (texts[0] - texts[1]).total() <= 1 and bool(texts[0] & texts[1])


def gone_lines(gone: Sequence[ReviewerNote], is_all_checked: bool) -> list[str]:
    items = [f"{verdict_of(item) or 'noted'}: {item.message} [{item.finding[:SHORT_ID]}]" for item in gone]
    number = count(len(gone), "decided finding")
    head = f"Gone      {number}" if is_all_checked else f"Unknown   {number} not seen, but not everything was checked"
    return [head, *_listed(items, "the baseline")] if gone else []


def _still_disputed(result: Result) -> list[str]:
    dismissed = {e.place for f in result.findings if f.is_dismissed and f.severity == "error" for e in f.evidence}
    facts = (
        {fact.id for fact in result.facts if any(e.place in dismissed for e in fact.evidence)} if dismissed else set()
    )
    unfilled = (field for field in result.fields if not field.facts and facts.intersection(field.disputed))
    return [f'"{field.name}" stays disputed: dismissing an error does not fill a field.' for field in unfilled]


def _answer(result: Result) -> list[str]:
    if not result.question:
        return []
    by_id, answer = {fact.id: fact for fact in result.facts}, result.answer
    fields = [field for field in result.fields if field.kind != "field"]
    ids = dict.fromkeys(answer.evidence if answer else (fact for field in fields for fact in field.facts))
    disputed = dict.fromkeys(fact for field in fields for fact in field.disputed if not answer)
    head = f"from {count(len(ids | disputed), 'fact')}" if ids or disputed else "none was found"
    head += f", {len(disputed):,} disputed" * bool(disputed)
    cited = [f"{'disputed: ' * (fact in disputed)}{described(by_id[fact])}" for fact in disputed | ids]
    if answer:
        head = f"{' '.join(filter(None, (answer.value, answer.unit)))}, with {answer.confidence} confidence"
    nearest = [described(by_id[fact]) for field in fields for fact in field.nearest]
    unmade = [action for action in result.actions if action.status in ("recorded", "denied", "expired")]
    uses = Counter(action.status for action in result.actions)
    return [
        f"Answer    {one_line(head)}",
        *_listed([*cited, *(answer.doubts if answer else ())]),
        *([f"Nearest   {count(len(nearest), 'fact')}", *_listed(nearest)] if nearest else []),
        *(f"Note      {one_line(text)}" for text in result.notes),
        *([f"Tools     {', '.join(f'{number:,} {status}' for status, number in uses.items())}"] if uses else []),
        *_listed([f"{a.status}: {tool_call(a.tool, a.arguments)}" for a in unmade]),
    ]


def gap_line(gap: Gap) -> str:
    lead = "The cause" if gap.kind == "tool" else "The provider said"
    return f"{gap.message} {lead}: {gap.detail}" if gap.detail else gap.message


def usage_lines(usage: Usage) -> list[str]:
    if not usage.by_role:
        return []
    return [f"Models    {_use(usage)}", *(f"          - {row.role}, {row.model}: {_use(row)}" for row in usage.by_role)]


def _use(use: Usage | RoleUsage) -> str:
    cached = f" and {use.cached_calls:,} from the cache" if use.cached_calls else ""
    unconfirmed = f", {use.unconfirmed_tokens:,} unconfirmed" if use.unconfirmed_tokens else ""
    cost = "" if use.cost is None else f", cost {use.cost:,.4f}"
    tokens = f"{use.input_tokens:,} tokens in, {use.output_tokens:,} out"
    return f"{count(use.calls, 'call')}{cached}, {tokens}{unconfirmed}{cost}"


def _listed(items: Sequence[str], whole: str = "the report") -> list[str]:
    rest = [f"          … and {len(items) - MAX_LISTED:,} more in {whole}"] if len(items) > MAX_LISTED else []
    return [f"          - {one_line(item)}" for item in items[:MAX_LISTED]] + rest


class Progress:
    """On stderr: a spinner on a terminal, otherwise a line now and then."""

    def __init__(self) -> None:
        self.prefix = ""
        self._spinner: Status | None = None
        self._last = ("", -LINE_SECONDS)

    def show(self, status: TaskStatus) -> None:
        line = f"{self.prefix}{status.task_id}: {stage(status)}"
        if self._spinner:
            from rich.text import Text

            self._spinner.update(Text(line))
        elif line != self._last[0] and time.monotonic() >= self._last[1] + LINE_SECONDS:
            self._last = line, time.monotonic()
            note(line)

    @contextmanager
    def showing(self) -> Iterator[None]:
        if not sys.stderr.isatty():
            yield
            return
        from rich.console import Console

        with Console(stderr=True).status("") as self._spinner:
            yield
