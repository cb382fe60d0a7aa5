"""The handler of each kind of job. A new kind needs its name in coordinator/jobs.py, a class, and a line here."""

from swarm.coordinator.playbook import CodeJob
from swarm.playbooks import audit, fields, labels, pairs, proposals, reading, steps, summary
from swarm.playbooks.prompted_call import PromptedCall
from swarm.playbooks.research import excerpts, plans, short_answer, tool_calls, turns

# By the job's kind, or by its role if it has none.
CODE_JOBS: dict[str, type[CodeJob]] = {
    "reader": reading.Read,
    "pages": reading.LayOut,
    "extractor": audit.Extract,
    "verifier": audit.Verify,
    "aligner": audit.Align,
    "summarizer": summary.Summarize,
    "link": fields.Link,
    "shortlist": pairs.Shortlist,
    "function": steps.Function,
    "search": excerpts.Search,
    "tools": tool_calls.ListTools,
    "tool": tool_calls.CallTool,
}
MODEL_CALLS: dict[str, type[PromptedCall]] = {
    "label": labels.Label,
    "propose": steps.Propose,
    "judge": proposals.Judge,
    "pairs": pairs.LinkNumbers,
    "shares": pairs.LinkNumbers,
    "explain": pairs.Explain,
    "write": summary.Write,
    "hints": plans.GiveHints,
    "plan": plans.DraftPlan,
    "cover": plans.CheckPlan,
    "turn": turns.TakeTurn,
    "answer": short_answer.GiveAnswer,
}
