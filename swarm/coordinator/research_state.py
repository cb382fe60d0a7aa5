"""The state of a task's research: its plan, researcher threads and tool calls."""

from typing import assert_never

from msgspec import Struct, field
from msgspec.structs import replace

from swarm.coordinator import research_events as rev
from swarm.coordinator.research_events import Action
from swarm.state.failure import Failure
from swarm.state.research import Excerpt, Hints, Plan, SearchHit, SourceQuery, SubQuestion, TranscriptEntry
from swarm.state.tools import OWN_SOURCES, Hit, ToolSpec

# The statuses of a call that was not allowed, each with the error of a sub-question that needed it.
WITHHELD = {"denied": "denied", "expired": "expired", "recorded": "dry_run"}
CUT_SHORT = Failure(code="cut_short", message="The task stopped first.")


class Thread(Struct):
    """One researcher and its sub-question."""

    sub: SubQuestion
    entries: list[TranscriptEntry] = []  # The first is what it began with.
    excerpts: list[Excerpt] = []
    taken: rev.TurnTaken | None = None  # Until it is told what came of it.
    actions: list[str] | None = None  # Those of that turn, once they are made.
    wasted: int = 0  # Turns in a row whose calls were all malformed or repeats of its own.
    is_corrected: bool = False
    sheds: int = 0
    end: rev.ThreadEnded | None = None

    @property
    def is_answered(self) -> bool:
        return bool(self.end and self.end.cited)


class ResearchState(Struct):
    begun: int = 0  # The last round that got so far, here and below.
    planned: int = 0
    queued: set[str] = set()  # The jobs that were ever queued. At a barrier all have ended.

    tools: dict[str, ToolSpec] = field(default_factory=lambda: {OWN_SOURCES.name: OWN_SOURCES})
    down: dict[str, Failure] = {}
    hints: Hints = field(default_factory=Hints)
    draft: Plan | None = None
    uncovered: tuple[str, ...] = ()
    plan: Plan | None = None  # The last.
    plans: int = 0  # Since the task was opened or reopened.

    threads: dict[str, Thread] = {}
    actions: dict[str, Action] = {}
    by_key: dict[str, str] = {}
    followed: set[str] = set()  # The searches whose hits were taken up.
    hits: dict[str, Hit] = {}  # By URL.
    waiting: dict[str, None] = {}  # The actions that wait for approval, in order.
    writes: int = 0  # That have ended.

    found: dict[tuple[int, SourceQuery], tuple[SearchHit, ...]] = {}  # By sources read.

    ranked: rev.FactsRanked | None = None
    ranked_from: int = 0  # How many facts there then were.
    tries: list[rev.AnswerTried] = []

    def required(self) -> list[Thread]:
        replaced = {thread.sub.replaces for thread in self.threads.values()}
        return [thread for name, thread in self.threads.items() if name not in replaced]

    def outcome(self, action: Action) -> Action:
        return self.actions[action.same_as or action.id]

    def outcomes_of(self, thread: str) -> list[Action]:
        return [self.outcome(action) for action in self.actions.values() if action.thread == thread]

    def apply(self, event: rev.ResearchEvent, round_number: int, facts: int) -> None:
        match event:
            case rev.ResearchBegun():
                self.begun, self.draft, self.uncovered = round_number, None, ()
            case rev.ToolsListed():
                self.tools |= {tool.name: tool for tool in event.listed.tools}
                self.down = event.listed.down
            case rev.Hinted():
                self.hints = event.hints
            case rev.PlanDrafted():
                self.draft = event.plan
            case rev.PlanChecked():
                self.uncovered = event.missing
            case rev.PlanAdopted():
                self.planned, self.plan, self.plans = round_number, event.plan, self.plans + 1
                self.threads |= {sub.id: Thread(sub) for sub in event.plan.questions}
            case rev.TurnTaken():
                self.threads[event.thread].taken = event
            case rev.ActionsAsked():
                self._ask(event)
            case rev.ActionDecided():
                self.waiting.pop(event.action)
                self._change(event.action, status=event.status, by=event.by, decided_at=event.at)
            case rev.ActionEnded():
                self._change(event.action, status=event.status, output=event.output, failure=event.failure)
                self.writes += self.actions[event.action].permission != "read"
            case rev.ActionsSourced():
                for action, source in event.sources.items():
                    self._change(action, source=source)
            case rev.SourcesSearched():
                self.found |= {(event.sources, query): hits for query, hits in event.hits}
            case rev.Observed():
                thread = self.threads[event.thread]
                thread.entries.append(event.entry)
                thread.excerpts += event.excerpts
                thread.is_corrected |= event.is_correction
                thread.taken = thread.actions = None
            case rev.ContextShed():
                self.threads[event.thread].sheds += 1
            case rev.ThreadEnded():
                self.threads[event.thread].end = event
            case rev.FactsRanked():
                self.ranked, self.ranked_from = event, facts
            case rev.AnswerTried():
                self.tries.append(event)
            case _:
                assert_never(event)

    def stop(self) -> None:
        """Nothing that waits or runs outlives the task."""
        for name, thread in self.threads.items():
            thread.end = thread.end or rev.ThreadEnded(thread=name, failure=CUT_SHORT)
        for action in [action for action in self.actions.values() if action.status in ("waiting", "running")]:
            may_have_run = action.status == "running" and action.permission != "read"
            self._change(action.id, status="unknown" if may_have_run else "failed", failure=CUT_SHORT)
        self.waiting.clear()

    def reopen(self) -> None:
        """A call that failed or that nobody decided on may be asked for again."""
        self.plans, self.tries = 0, []
        self.by_key = {k: a for k, a in self.by_key.items() if self.actions[a].status not in ("failed", "expired")}

    def _ask(self, event: rev.ActionsAsked) -> None:
        thread = self.threads[event.thread]
        thread.actions = [*(thread.actions or ()), *(action.id for action in event.actions)]
        for action in event.actions:
            self.actions[action.id] = action
            if action.key and not action.same_as:
                self.by_key[action.key] = action.id
            if action.status == "waiting":
                self.waiting[action.id] = None
        if event.search:
            self.followed.add(event.search)
            found = self.outcome(self.actions[event.search]).output
            self.hits |= {hit.url: hit for hit in (found.hits if found else ())}
        else:
            own_repeats = [a for a in event.actions if a.same_as and self.outcome(a).thread == event.thread]
            is_wasted = all(action.status == "refused" or action in own_repeats for action in event.actions)
            thread.wasted = thread.wasted + 1 if is_wasted else 0

    def _change(self, action: str, **changes: object) -> None:
        self.actions[action] = replace(self.actions[action], **changes)
