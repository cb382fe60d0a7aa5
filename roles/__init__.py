"""The roles: a job's input in, its output out. They know nothing of transport."""

ROLES = ("reader", "extractor", "verifier", "aligner", "summarizer", "planner", "researcher")
